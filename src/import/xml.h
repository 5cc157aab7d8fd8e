/* XML as a tree of elements, in bounded time and memory. Attributes are left out. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct xml {
    char *name;
    struct buffer text;
    struct xml *parent;
    struct xml *child; /* the first */
    struct xml *last_child;
    struct xml *next;
};

/* `text` is UTF-8, whatever it declares. A DOCTYPE is refused, and so no entity can be defined. */
struct xml *xml_parse(const char *text, struct error *err);
void xml_free(struct xml *element);
DEFINE_OWNED(xml)

/* The first element with that name, from `element` on among its siblings; or NULL. */
const struct xml *xml_find(const struct xml *element, const char *name);
/* The same among its children. `parent` may be NULL. */
const struct xml *xml_child(const struct xml *parent, const char *name);
/* That child's text without the white space around it, or "". */
const char *xml_text(const struct xml *parent, const char *name);
