/* The parts of a report's document. Each adds nothing where it does not apply. */
#pragma once

#include "render/document.h"
#include "report/report.h"

void section_heading(const struct report *report, struct document *document);
/* pingpong's sweep. Returns whether it takes the place of the usual tables. */
bool section_toggle(const struct report *report, struct document *document);
/* The same for the benchmarks of an import. */
bool section_benchmarks(const struct report *report, struct document *document);
void section_systems(const struct report *report, struct document *document);
void section_cells(const struct report *report, enum section_kind kind, struct document *document);
void section_effects(const struct report *report, struct document *document);
/* Returns whether it shows every cell. */
bool section_matrix(const struct report *report, struct document *document);
void section_additivity(const struct report *report, struct document *document);
void section_sweep(const struct report *report, struct document *document);
void section_change(const struct report *report, struct document *document);
void section_decision(const struct report *report, struct document *document);
void section_metrics(const struct report *report, struct document *document);
void section_samples(const struct report *report, struct document *document);
void section_machine(const struct report *report, struct document *document);
void section_evidence(const struct report *report, struct document *document);
void section_notes(const struct report *report, bool with_warnings, struct document *document);
void section_repeat(const struct report *report, struct document *document);

/* Columns that several tables share. Each pair adds the titles, and then a row's entries. */
/* "time added", "throughput lost" or "cost": never one for another. */
const char *columns_cost_title(const struct metric *metric);
/* Its name, or "wall time" and "CPU time" for the two that every run has. */
const char *columns_metric_title(const struct metric *metric);
enum tone columns_tone(enum verdict verdict);
/* "pti=on", or for an interaction "pti=on + ibrs=on". */
char *columns_comparison_name(const struct plan *plan, const struct comparison *comparison);

/* The first `count` axes. */
void columns_add_axes(struct table *table, const struct plan *plan, size_t count);
void columns_fill_axes(struct table *table, const struct plan *plan, size_t count, size_t cell);

/* The headline's cost, its interval, verdict and bar. NOT_FOUND is a baseline. */
void columns_add_cost(struct table *table, const struct report *report);
void columns_fill_cost(struct table *table, const struct report *report, size_t comparison);
