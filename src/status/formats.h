/* What `status` and `explain` print. */
#pragma once

#include "machine/process.h"
#include "render/format.h"
#include "status/audit.h"

struct view status_view(const struct audit *audit);
/* The `describe` of that view. */
void status_describe(const void *subject, const struct printer *printer, struct document *document);
/* The machine and its active mitigations alone, for the tour. */
void status_describe_briefly(const struct machine *machine, struct document *document);

/* A table whose columns have these titles, and a bulleted list. */
struct table *status_add_table(struct document *document, const char *const *titles);
void status_add_items(struct document *document, const struct strlist *texts);

struct view status_process_view(const struct process *process);
struct view status_processes_view(const struct processes *processes);

/* `name` is a name, an alias or a CVE. NULL when the catalog does not have it. */
json_t *explain_to_json(const char *name, const struct machine *machine, struct error *err);
void explain_to_text(const json_t *explanation, const struct style *style, struct buffer *out);
