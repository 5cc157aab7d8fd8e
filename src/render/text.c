/* A document for a terminal or a mail. */
#include "render/format.h"

static void add_part(const struct part *part, const struct style *style, struct buffer *out)
{
    if (part->kind == PART_PARAGRAPH) {
        layout_paragraph(out, style, part->tone,
                         part->is_item || part->section == SECTION_NOTES ? 2 : 0, "%s%s",
                         part->is_item ? "- " : "", part->text);
    } else if (part->kind == PART_CODE) {
        SCOPED(strlist) lines = {0};

        strlist_split(&lines, part->text, "\n");
        for (size_t i = 0; i < lines.count; i++)
            layout_command(out, style, lines.items[i]);
    } else {
        if (*part->text)
            layout_paragraph(out, style, TONE_PLAIN, 0, "%s:", part->text);
        table_render(&part->table, style, out);
    }
}

static void render(const struct document *document, const struct style *style, struct buffer *out)
{
    const struct part *section = NULL; /* whose heading waits for something to stand over */
    const struct part *before = NULL;

    layout_paragraph(out, style, TONE_STRONG, 2, "%s", document->title);
    for (size_t i = 0; i < document->byline.count; i++)
        layout_paragraph(out, style, TONE_PLAIN, 2, "%s", document->byline.items[i]);
    for (size_t i = 0; i < document->part_count; i++) {
        const struct part *part = document->parts[i];

        if (part->kind == PART_SECTION)
            section = part;
        if (part->kind == PART_SECTION || part->kind == PART_PLOT ||
            (part->section == SECTION_DETAIL && !style->in_full))
            continue;
        if (section || !before || before->kind != PART_PARAGRAPH || part->kind == PART_TABLE)
            buffer_add_text(out, "\n");
        if (section && section->section != SECTION_NOTES)
            layout_paragraph(out, style, TONE_STRONG, 0, "%s", section->text);
        add_part(part, style, out);
        section = NULL;
        before = part;
    }
    if (*document->finding) {
        buffer_add_text(out, "\n");
        layout_paragraph(out, style, TONE_STRONG, 0, "%s", document->finding);
    }
    if (document->gate)
        layout_paragraph(out, style, TONE_STRONG, 0, "%s", document->gate);
}

const struct format text_format = {"text", .render = render, .is_brief = true};
