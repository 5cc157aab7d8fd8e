/* The results that this user has saved: those in the state directory, and links to those elsewhere.
 */
#pragma once

#include <sys/types.h>

#include "result/result.h"

struct saved_result {
    char *path;
    char created[sizeof("2000-01-01T00:00:00Z")];
    off_t size;
    struct timespec modified;
};

struct saved_results {
    struct saved_result *items; /* newest first */
    size_t count;
};

/* Reads only the first bytes of each file, so some may turn out not to be results. */
void saved_results_find(struct saved_results *list);
void saved_results_clear(struct saved_results *list);
/* Lets saved_results_find find a result that -o named. It is no error if that cannot be done. */
void saved_results_link(const char *path);

/* The path of the newest result in the state directory, or of the newest that is unfinished. */
char *result_find_newest(bool unfinished, struct error *err);
/* The path of the result that was written to last, also if -o put it elsewhere. */
char *result_find_last_written(struct error *err);
