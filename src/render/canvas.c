#include "render/canvas.h"

#include <ctype.h>
#include <string.h>

#include "render/markup.h"

#define HEADING_FONT 15.0

/* In ems, after the widest of the common sans-serif faces. */
static double byte_width(char byte)
{
    if (byte & 0x80)
        return (byte & 0xc0) == 0xc0 ? 1.1 : 0;
    if (strchr(" .,:;'|!/()[]-fijlrt", byte))
        return 0.42;
    if (strchr("mwMW%@", byte))
        return 1;
    return isdigit(byte) || islower(byte) ? 0.64 : 0.84;
}

double canvas_text_width(const char *text)
{
    double ems = 0;

    for (; *text; text++)
        ems += byte_width(*text);
    return ems * CANVAS_FONT;
}

/* How many bytes fit. It never parts a letter, whose later bytes have no width. */
static size_t fit(const char *text, double ems)
{
    size_t length = 0;

    while (text[length] && (ems -= byte_width(text[length])) >= -1e-6)
        length++;
    return length;
}

void canvas_text(struct canvas *canvas, double x, double y, const char *anchor, double room,
                 const char *text)
{
    bool whole = !text[fit(text, room / CANVAS_FONT)];
    OWNED_MEMORY char *shown =
        whole ? xstrdup(text) : xmemdup(text, fit(text, room / CANVAS_FONT - 1));

    buffer_format(&canvas->body, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x,
                  y + CANVAS_FONT / 3, anchor);
    markup_add(&canvas->body, "", shown, whole ? "</text>\n" : "…</text>\n");
}

void canvas_paragraph(struct canvas *canvas, bool is_heading, const char *text)
{
    double font = is_heading ? HEADING_FONT : CANVAS_FONT;

    while (*text) {
        size_t length = fit(text, canvas->width / font / (is_heading ? 1.12 : 1));
        const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
        OWNED_MEMORY char *line = xmemdup(text, space ? (size_t)(space - text) : length);

        buffer_format(&canvas->body, "<text y=\"%.1f\" font-size=\"%.0f\" %s>", canvas->y + font,
                      font, is_heading ? "font-weight=\"600\"" : "opacity=\".72\"");
        markup_add(&canvas->body, "", line, "</text>\n");
        canvas->y += 1.5 * font;
        text += strlen(line);
        text += strspn(text, " ");
    }
}

void canvas_rule(struct canvas *canvas, double x1, double y1, double x2, double y2, double opacity)
{
    buffer_format(&canvas->body,
                  "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"currentColor\" opacity=\"%.2f\"/>\n",
                  x1, y1, x2, y2, opacity);
}

void canvas_clear(struct canvas *canvas)
{
    buffer_clear(&canvas->body);
}
