#include "reader/tools/form.h"

#include "base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct field_span {
    char kind; /* the letter after its % */
    const char *start;
    size_t length;
};

struct suffix {
    const char *spellings;
    double factor;
};

static const struct suffix multiples[] = {{"k K", 1e3}, {"M", 1e6}, {"G", 1e9}, {0}};

static const struct suffix sizes[] = {
    {"B b bytes", 1},      {"KB Kb kB KiB", 0x1p10}, {"MB Mb MiB", 0x1p20},
    {"GB Gb GiB", 0x1p30}, {"TB Tb TiB", 0x1p40},    {0},
};

static const struct suffix times[] = {
    {"ns nsec", 1e-9},
    {"us usec usecs micros", 1e-6},
    {"ms msec msecs millis", 1e-3},
    {"s sec secs seconds", 1},
    {"m min mins", 60},
    {"h hour hours", 3600},
    {"day days", 86400},
    {0},
};

static bool is_digit(char byte)
{
    return isdigit((unsigned char)byte);
}

static size_t number_length(const char *text)
{
    size_t length = strspn(text, DIGITS);

    if (length && length <= 3 && *text != '0')
        while (text[length] == ' ' && strspn(text + length + 1, DIGITS) == 3)
            length += 4;
    while (length && text[length] && strchr(".,'", text[length]) && is_digit(text[length + 1]))
        length += 1 + strspn(text + length + 1, DIGITS);
    if (length && tolower((unsigned char)text[length]) == 'e') {
        size_t digits = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');

        if (is_digit(text[digits]))
            length = digits + strspn(text + digits, DIGITS);
    }
    return length;
}

/* The length of the whole word at `text` if it is one of the suffixes, else 0. */
static size_t suffix_length(const struct suffix *suffixes, const char *text, double *factor)
{
    size_t space = *text == ' ' && suffixes != multiples;
    OWNED_MEMORY char *word = xmemdup(text + space, strspn(text + space, LETTERS));

    for (; suffixes->spellings; suffixes++) {
        if (text_has_word(suffixes->spellings, word)) {
            *factor = suffixes->factor;
            return space + strlen(word);
        }
    }
    return 0;
}

static size_t quantity_length(const struct suffix *suffixes, const char *text, double *factor)
{
    size_t number = number_length(text);
    size_t suffix = number ? suffix_length(suffixes, text + number, factor) : 0;

    return suffix ? number + suffix : 0;
}

/* Whole days, hours and minutes may each be followed by a smaller unit. */
static size_t time_length(const char *text)
{
    double factor = 0;
    size_t length = quantity_length(times, text, &factor);

    while (length && factor >= 60 && strspn(text, DIGITS) == number_length(text)) {
        size_t next = length + (text[length] == ' ');
        double larger = factor;
        size_t more = quantity_length(times, text + next, &factor);

        if (!more || factor >= larger)
            break;
        length = next + more;
    }
    return length;
}

static size_t clock_length(const char *text)
{
    size_t length = strspn(text, DIGITS);

    while (length && text[length] == ':' && is_digit(text[length + 1]))
        length += 1 + strspn(text + length + 1, DIGITS);
    if (length && (text[length] == '.' || text[length] == ',') && is_digit(text[length + 1]))
        length += 1 + strspn(text + length + 1, DIGITS);
    return length;
}

/* How much of `text` looks like a field of this kind; 0 for none. */
static size_t field_length(char kind, const char *text)
{
    double factor;

    switch (kind) {
    case 'i':
        return strspn(text, DIGITS);
    case 'k':
        return quantity_length(multiples, text, &factor) ?: number_length(text);
    case 'b':
        return quantity_length(sizes, text, &factor);
    case 's':
        return time_length(text);
    case 'c':
        return clock_length(text);
    default:
        return number_length(text);
    }
}

static bool parse_number(const char *text, size_t length, enum number_style style,
                         struct number *number, struct error *err)
{
    OWNED_MEMORY char *digits = xmemdup(text, length);

    return number_parse_as(digits, style, number, err);
}

/* The sum of one or more numbers with suffixes. The last one's digits give the step. */
static bool parse_quantities(const struct field_span *span, const struct suffix *suffixes,
                             enum number_style style, struct number *sum, struct error *err)
{
    *sum = (struct number){0};
    for (const char *at = span->start; at < span->start + span->length; at += *at == ' ') {
        size_t length = number_length(at);
        double factor = 1;
        struct number part;

        if (!parse_number(at, length, style, &part, err))
            return false;
        at += length + suffix_length(suffixes, at + length, &factor);
        *sum = (struct number){sum->value + part.value * factor, part.step * factor};
    }
    return true;
}

static bool parse_clock(const struct field_span *span, struct number *sum, struct error *err)
{
    const char *end = span->start + span->length;
    size_t parts = 0;

    *sum = (struct number){0};
    for (const char *at = span->start; at < end; parts++) {
        const char *colon = memchr(at, ':', (size_t)(end - at)) ?: end;
        struct number part;

        if (!parse_number(at, (size_t)(colon - at), NUMBER_UNGROUPED, &part, err))
            return false;
        /* Rounding makes some tools print 60 seconds. */
        if (parts > 2 || (parts && (part.value > 60 || strspn(at, DIGITS) != 2)))
            return fail(err, ERROR_FAILED, "%s is not a time",
                        error_quote(err, span->start, span->length));
        *sum = (struct number){sum->value * 60 + part.value, part.step};
        at = colon + (colon < end);
    }
    return true;
}

static bool field_parse(const struct field_span *span, struct number *number, struct error *err)
{
    switch (span->kind) {
    case 'd':
    case 'i':
        return parse_number(span->start, span->length, NUMBER_COUNT, number, err);
    case 't':
        return parse_number(span->start, span->length, NUMBER_UNGROUPED, number, err);
    case 'k':
        return parse_quantities(span, multiples, NUMBER_ANY, number, err);
    case 'b':
        return parse_quantities(span, sizes, NUMBER_ANY, number, err);
    case 's':
        return parse_quantities(span, times, NUMBER_UNGROUPED, number, err);
    case 'c':
        return parse_clock(span, number, err);
    default:
        return parse_number(span->start, span->length, NUMBER_ANY, number, err);
    }
}

void form_tidy_line(const char *line, size_t length, struct buffer *tidy)
{
    OWNED_MEMORY char *plain = text_plain_spaces(xmemdup(line, length));
    bool spaced = false;

    buffer_truncate(tidy, 0);
    for (const char *at = plain; *at; at++) {
        if (*at == ' ' || *at == '\t' || *at == '\f') {
            spaced = tidy->length > 0;
        } else if (*at != '`' && (tidy->length || *at != '>')) {
            if (spaced)
                buffer_add(tidy, " ", 1);
            buffer_add(tidy, at, 1);
            spaced = false;
        }
    }
}

char *form_tidy_text(const char *text)
{
    SCOPED(buffer) line = {0};
    struct buffer tidy = {0};

    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        form_tidy_line(text, length, &line);
        buffer_add(&tidy, buffer_text(&line), line.length);
        buffer_add_text(&tidy, "\n");
    }
    return buffer_take(&tidy);
}

static bool is_alnum(char byte)
{
    return isalnum((unsigned char)byte);
}

/* A field's text is only parsed once the whole form is known to fit. */
struct spans {
    struct field_span items[FORM_MOST_FIELDS];
    size_t count;
};

static bool starts_word(const char *line, const char *at, bool number)
{
    if (at == line)
        return true;
    if (number)
        return !is_alnum(at[-1]) && !strchr(".,:'-_", at[-1]);
    return !is_alnum(*at) || (!is_alnum(at[-1]) && at[-1] != '_');
}

static bool is_field(const char *form)
{
    return form[0] == '%' && isalpha((unsigned char)form[1]);
}

static bool fits_here(const char *form, const char *line, const char *at, struct spans *spans);

static bool fits_later(const char *form, const char *line, const char *at, struct spans *spans)
{
    size_t count = spans->count;
    bool literal = !strchr("%$ *|", *form);

    for (; !literal || (at = strchr(at, *form)); at++) {
        spans->count = count;
        if (starts_word(line, at, is_field(form)) && fits_here(form, line, at, spans))
            return true;
        if (!*at)
            break;
    }
    return false;
}

static bool fits_here(const char *form, const char *line, const char *at, struct spans *spans)
{
    for (; *form; form++) {
        if (is_field(form)) {
            size_t length = field_length(*++form, at);

            if (!length || spans->count == FORM_MOST_FIELDS || (!form[1] && is_alnum(at[length])))
                return false;
            spans->items[spans->count++] = (struct field_span){*form, at, length};
            at += length;
        } else if (*form == ' ') {
            at += *at == ' ';
        } else if (*form == '*') {
            return fits_later(form + 1, line, at, spans);
        } else if (*form == '|') {
            if (is_alnum(*at) || *at == '-' || *at == '_')
                return false;
        } else if (*form == '$') {
            return !*at;
        } else {
            form += *form == '%';
            if (*at++ != *form)
                return false;
        }
    }
    return true;
}

enum form_match form_find(const char *form, const char *line, struct fields *fields,
                          struct error *err)
{
    struct spans spans = {0};

    if (*form == '^' ? !fits_here(form + 1, line, line, &spans)
                     : !fits_later(form, line, line, &spans))
        return FORM_ABSENT;
    *fields = (struct fields){.count = spans.count};
    for (size_t i = 0; i < spans.count; i++)
        if (!field_parse(&spans.items[i], &fields->numbers[i], err))
            return FORM_BAD_NUMBER;
    return FORM_FOUND;
}
