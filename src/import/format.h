/* A kind of file that can be imported. The table of them is in import.c. */
#pragma once

#include "import/dataset.h"

struct import_input {
    const struct import_options *options;
    const struct buffer *bytes;
    const char *text; /* in UTF-8, with plain newlines and spaces */
    json_t *json;     /* the document that the text starts with, or NULL */
    bool is_json;     /* it starts like one, even if that is damaged */
};

struct import_format {
    /* It is asked only if no earlier format has taken the file. */
    bool (*recognises)(const struct import_input *input);
    /* Adds the samples. The file's labels are in place already. */
    bool (*read)(struct dataset *dataset, const struct import_input *input, struct error *err);
    /* As in "read as ...". NULL if `read` says it, or if there is nothing to say. */
    const char *title;
    bool is_json;  /* `recognises` looks at `json`, which must then be the whole file */
    bool is_table; /* --metric, --rate, --level and --block apply */
};
