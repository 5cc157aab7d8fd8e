#include "status/page.h"

#include <ctype.h>

#include "base/text.h"

static void add_escaped(struct buffer *out, const char *text)
{
    OWNED_MEMORY char *printable = text_printable(text);

    for (const char *at = printable; *at; at++) {
        /* Inside a word it marks nothing, and names stay searchable. */
        bool inert = *at == '_' && at > printable && isalnum((unsigned char)at[-1]) &&
                     isalnum((unsigned char)at[1]);

        if (*at == '<' || *at == '>' || *at == '&')
            buffer_add_text(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            buffer_format(out, "%s%c", strchr("\\`*_[]|~#$", *at) && !inert ? "\\" : "", *at);
    }
}

void page_paragraph(const struct page *page, enum tone tone, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    if (page->style) {
        layout_paragraph(page->out, page->style, tone, 2, "%s", text);
        return;
    }
    page_break(page);
    buffer_add_text(page->out, tone == TONE_STRONG ? "### " : "");
    add_escaped(page->out, text);
    buffer_add_text(page->out, "\n\n");
}

void page_bullets(const struct page *page, const struct strlist *texts)
{
    for (size_t i = 0; i < texts->count; i++) {
        if (page->style) {
            layout_paragraph(page->out, page->style, TONE_PLAIN, 2, "- %s", texts->items[i]);
            continue;
        }
        buffer_add_text(page->out, "- ");
        add_escaped(page->out, texts->items[i]);
        buffer_add_text(page->out, "\n");
    }
}

void page_table(const struct page *page, const struct table *table)
{
    if (!table->entry_count || !table->column_count)
        return;
    if (page->style) {
        table_render(table, page->style, page->out);
        return;
    }
    page_break(page);
    for (size_t i = 0; i < table->column_count; i++)
        buffer_format(page->out, "| %s ", table->columns[i].title);
    buffer_add_text(page->out, "|\n");
    for (size_t i = 0; i < table->column_count; i++)
        buffer_add_text(page->out, "|---");
    for (size_t i = 0; i < table->entry_count; i++) {
        buffer_add_text(page->out, i % table->column_count ? "| " : "|\n| ");
        add_escaped(page->out, table->entries[i].text);
        buffer_add_text(page->out, " ");
    }
    buffer_add_text(page->out, "|\n\n");
}

void page_break(const struct page *page)
{
    if (page->out->length && !text_ends_with(page->out->data, "\n\n"))
        buffer_add_text(page->out, "\n");
}

void page_end(const struct page *page)
{
    if (text_ends_with(buffer_text(page->out), "\n\n"))
        buffer_truncate(page->out, page->out->length - 1);
}
