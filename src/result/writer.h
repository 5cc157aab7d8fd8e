/* Appends records to a result. After any failure or kill, the file still opens. */
#pragma once

#include "reader/number.h"
#include "result/result.h"

struct writer {
    struct result *result;
    char *path; /* NULL: in memory only */
    int fd;
    size_t length;
    int64_t synced_ns;
    bool accepts_changes; /* samples may be added although the program or the machine has changed */
};

bool writer_check_unused(const char *path, struct error *err);
/* With no path, a new file in the state directory. An existing file is never touched. */
struct writer *writer_create(const char *path, const struct plan *plan, json_t *machine,
                             struct error *err);
/* The same for numbers from elsewhere. Nothing is known of their machine. */
struct writer *writer_create_imported(const char *path, const struct plan *plan, bool paired,
                                      struct error *err);
struct writer *writer_in_memory(const struct plan *plan, json_t *machine, struct error *err);
/* Locks the file against a second run, and drops a last line that was cut off. */
struct writer *writer_reopen(const char *path, struct error *err);
/* The same for a result that may be finished. It refuses one that cannot be extended. */
struct writer *writer_reopen_to_extend(const char *path, struct error *err);
/* Removes what was written after the file had that length. The result in memory is stale then. */
bool writer_cut_back(struct writer *writer, size_t length, struct error *err);
/* Removes a file that holds nothing worth keeping. */
void writer_discard(struct writer *writer);
void writer_free(struct writer *writer);
DEFINE_OWNED(writer)

/* `format` and what follows are json_pack's, for the record's keys besides its kind. */
bool writer_add(struct writer *writer, struct error *err, const char *kind, const char *format,
                ...);
/* Each distinct text is written once. */
bool writer_warn(struct writer *writer, struct error *err, const char *code, const char *format,
                 ...) PRINTF(4, 5);
bool writer_warn_all(struct writer *writer, const struct warnings *warnings, struct error *err);
/* What the cause quotes of a program's output is left out. */
bool writer_add_failure(struct writer *writer, const struct error *cause, struct error *err);
bool writer_add_extension(struct writer *writer, struct extension more, struct error *err);
bool writer_add_end(struct writer *writer, enum stop stop, struct error *err);
bool writer_sync(struct writer *writer, struct error *err);

/* Records the unit that a metric was first printed in, unless it has one. */
bool printed_units_record(struct writer *writer, size_t metric, const char *unit,
                          struct error *err);
/* Records the warning `unit-changed`, which takes the metric's verdicts away. */
bool printed_units_warn(struct writer *writer, size_t metric, const char *unit, struct error *err);
/* Converts a number that was printed in `unit` to that first unit, or warns that it cannot. */
bool printed_units_convert(struct writer *writer, size_t metric, const char *unit,
                           struct number *number, struct error *err);
