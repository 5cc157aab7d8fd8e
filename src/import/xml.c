#include "import/xml.h"

#include <expat.h>
#include <limits.h>
#include <stdlib.h>

#include "base/text.h"

#define DEEPEST 64
#define MOST_ELEMENTS 1000000
/* Expat gathers all of a tag's attributes before it calls back, in several times their size. */
#define LONGEST_TAG 65536

/* Expat 2.9 deprecates the shorter one. */
#if XML_MAJOR_VERSION > 2 || XML_MINOR_VERSION >= 9
#define XML_GetCurrentLineNumber XML_GetCurrentLineNumber64
#endif

struct builder {
    XML_Parser parser;
    struct xml *root;
    struct xml *open;
    size_t depth;
    size_t count;
    const char *refusal;
};

static void refuse(struct builder *builder, const char *reason)
{
    builder->refusal = reason;
    XML_StopParser(builder->parser, XML_FALSE);
}

static void start_doctype(void *builder, const char *name, const char *system, const char *public,
                          int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    refuse(builder, "has a DOCTYPE, which could define entities and which no result needs");
}

static void start_element(void *context, const char *name, const char **attributes)
{
    struct builder *builder = context;
    struct xml *element = xcalloc(1, sizeof(*element));
    struct xml *parent = builder->open;

    (void)attributes;
    *element = (struct xml){.name = xstrdup(name), .parent = parent};
    if (parent) {
        *(parent->child ? &parent->last_child->next : &parent->child) = element;
        parent->last_child = element;
    } else {
        builder->root = element;
    }
    builder->open = element;
    if (++builder->depth > DEEPEST)
        refuse(builder, "is nested deeper than the limit of 64");
    if (++builder->count > MOST_ELEMENTS)
        refuse(builder, "has more elements than the limit of 1,000,000");
}

static void end_element(void *context, const char *name)
{
    struct builder *builder = context;
    struct buffer *text = &builder->open->text;

    (void)name;
    while (text->length && isspace((unsigned char)text->data[text->length - 1]))
        buffer_truncate(text, text->length - 1);
    builder->open = builder->open->parent;
    builder->depth--;
}

static void add_text(void *context, const char *text, int length)
{
    struct builder *builder = context;

    for (; length && !builder->open->text.length && isspace((unsigned char)*text); length--)
        text++;
    if (length)
        buffer_add(&builder->open->text, text, (size_t)length);
}

/* Without a '<' in between, a long tag and a long text differ in that attributes need a '='. */
static bool has_long_tag(const char *text)
{
    for (const char *tag = strchr(text, '<'); tag; tag = strchr(tag + 1, '<'))
        if (strcspn(tag + 1, "<") > LONGEST_TAG && memchr(tag, '=', strcspn(tag + 1, "<>")))
            return true;
    return false;
}

struct xml *xml_parse(const char *text, struct error *err)
{
    struct builder builder = {.parser = XML_ParserCreate("UTF-8")};
    size_t length = strlen(text);

    if (!builder.parser || length > INT_MAX || has_long_tag(text)) {
        XML_ParserFree(builder.parser);
        error_set(err, ERROR_USAGE, "its XML is too large, or has a tag of more than 64 KiB");
        return NULL;
    }
    XML_SetUserData(builder.parser, &builder);
    XML_SetStartDoctypeDeclHandler(builder.parser, start_doctype);
    XML_SetElementHandler(builder.parser, start_element, end_element);
    XML_SetCharacterDataHandler(builder.parser, add_text);
    if (XML_Parse(builder.parser, text, (int)length, XML_TRUE) != XML_STATUS_OK) {
        if (builder.refusal)
            error_set(err, ERROR_USAGE, "its XML %s", builder.refusal);
        else
            error_set(err, ERROR_USAGE, "its XML is damaged or cut off, at line %lu: %s",
                      (unsigned long)XML_GetCurrentLineNumber(builder.parser),
                      XML_ErrorString(XML_GetErrorCode(builder.parser)));
        xml_free(TAKE(builder.root));
    }
    XML_ParserFree(builder.parser);
    return builder.root;
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it */
void xml_free(struct xml *element)
{
    for (struct xml *next; element; element = next) {
        next = element->next;
        xml_free(element->child);
        buffer_clear(&element->text);
        free(element->name);
        free(element);
    }
}

const struct xml *xml_find(const struct xml *element, const char *name)
{
    while (element && !text_equal(element->name, name))
        element = element->next;
    return element;
}

const struct xml *xml_child(const struct xml *parent, const char *name)
{
    return parent ? xml_find(parent->child, name) : NULL;
}

const char *xml_text(const struct xml *parent, const char *name)
{
    const struct xml *child = xml_child(parent, name);

    return child ? buffer_text(&child->text) : "";
}
