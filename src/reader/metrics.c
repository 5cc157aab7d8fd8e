#include "reader/metrics.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"

const struct usage_metric metrics_of_usage[] = {
    {"wall", "s"},
    {"cpu", "s"},
    {"user", "s"},
    {"system", "s"},
    {"max_rss", "bytes"},
    {"context_switches", "count"},
    {"page_faults", "count"},
};

const size_t metrics_of_usage_count = COUNT(metrics_of_usage);

double metrics_usage_value(const struct outcome *outcome, const char *name)
{
    const double values[COUNT(metrics_of_usage)] = {
        clock_seconds(outcome->facts.wall_ns),
        clock_seconds(outcome->facts.user_ns + outcome->facts.system_ns),
        clock_seconds(outcome->facts.user_ns),
        clock_seconds(outcome->facts.system_ns),
        (double)outcome->facts.max_rss_bytes,
        (double)outcome->facts.context_switches,
        (double)outcome->facts.page_faults,
    };

    for (size_t i = 0; i < COUNT(values); i++)
        if (text_equal(metrics_of_usage[i].name, name))
            return values[i];
    return NAN;
}

/*
 * Adds a stream's bytes to `end`. If its middle was dropped, those before the gap go to `start`,
 * and the lines that touch the gap are left out, since a number in them may be cut.
 */
static void add_whole_lines(const struct outcome *outcome, int stream, struct buffer *start,
                            struct buffer *end)
{
    const struct buffer *head = &outcome->streams[stream].head;
    const struct buffer *tail = &outcome->streams[stream].tail;
    bool has_gap = outcome->facts.dropped_bytes[stream];
    size_t head_end = head->length;
    size_t tail_start = 0;

    while (has_gap && head_end && !strchr("\r\n", head->data[head_end - 1]))
        head_end--;
    while (has_gap && tail_start < tail->length && !strchr("\r\n", tail->data[tail_start]))
        tail_start++;
    buffer_add(has_gap ? start : end, head->data, head_end);
    buffer_add(end, buffer_text(tail) + tail_start, tail->length - tail_start);
}

static bool is_part_of_number(const char *text, struct match match)
{
    const char *before = match.start;
    const char *after = match.start + match.length;

    if (before - text > 1 && strchr(".,", before[-1]))
        before--;
    if (*after == 'e' || *after == 'E')
        after += after[1] == '+' || after[1] == '-' ? 2 : 1;
    else if (*after == '.' || *after == ',')
        after++;
    return (before > text && isdigit((unsigned char)before[-1])) || isdigit((unsigned char)*after);
}

/* The last match in one stream. */
struct found {
    char *text; /* NULL: there is none */
    struct printed_unit unit;
    enum doubt doubt;
};

static void found_clear(struct found *found)
{
    memory_replace(&found->text, NULL);
}

static bool search(const struct pattern *pattern, const struct buffer *bytes, struct found *found,
                   struct error *err)
{
    OWNED_MEMORY char *text = text_plain(bytes->data, bytes->length);
    struct match match;

    if (!pattern_find_last(pattern, text, &match, err))
        return false;
    if (!match.start)
        return true;
    found->text = xmemdup(match.start, match.length);
    found->unit = unit_after(match.start + match.length);
    if (match.earlier_differ)
        found->doubt = DOUBT_SEVERAL_VALUES;
    if (is_part_of_number(text, match)) {
        found->doubt = DOUBT_PART_OF_NUMBER;
        /* The unit comes after the digits that the regex left out. */
        found->unit = unit_after(match.start + match.length +
                                 strspn(match.start + match.length, "0123456789.,"));
    }
    return true;
}

bool metrics_output_has_gap(const struct outcome *outcome)
{
    return outcome->facts.dropped_bytes[STREAM_OUT] || outcome->facts.dropped_bytes[STREAM_ERR];
}

char *metrics_output_text(const struct outcome *outcome)
{
    SCOPED(buffer) all = {0};

    for (int stream = 0; stream < STREAMS; stream++) {
        add_whole_lines(outcome, stream, &all, &all);
        buffer_add_text(&all, "\n");
    }
    return text_plain(all.data, all.length);
}

static bool search_stream(const struct outcome *outcome, int stream, const struct pattern *pattern,
                          struct found *found, struct error *err)
{
    SCOPED(buffer) start = {0};
    SCOPED(buffer) end = {0};
    SCOPED(found) early = {0};

    add_whole_lines(outcome, stream, &start, &end);
    if (!search(pattern, &end, found, err) || !search(pattern, &start, &early, err))
        return false;
    if (early.text && !found->text)
        *found = (struct found){TAKE(early.text), early.unit, DOUBT_UNSEEN_MIDDLE};
    else if (early.text && !found->doubt &&
             (early.doubt == DOUBT_SEVERAL_VALUES || !text_equal(early.text, found->text)))
        found->doubt = DOUBT_SEVERAL_VALUES;
    return true;
}

bool metrics_read(const struct outcome *outcome, const struct pattern *pattern,
                  enum number_style style, struct printed_value *value, struct error *err)
{
    SCOPED(found) out = {0};
    SCOPED(found) other = {0};

    if (!search_stream(outcome, STREAM_OUT, pattern, &out, err) ||
        !search_stream(outcome, STREAM_ERR, pattern, &other, err))
        return false;

    const struct found *found = out.text ? &out : &other;
    *value = (struct printed_value){.unit = found->unit, .doubt = found->doubt};
    if (out.text && other.text && !text_equal(out.text, other.text))
        value->doubt = DOUBT_BOTH_STREAMS;
    if (found->text)
        return number_parse_as(found->text, style, &value->number, err);
    if (metrics_output_has_gap(outcome))
        error_hint(err, "only the first and last %zu KiB of stdout and of stderr are searched",
                   OUTPUT_END_BYTES >> 10);
    return fail(err, ERROR_FAILED, "the command printed no match");
}

const char *metrics_doubt_text(enum doubt doubt)
{
    static const char *const texts[] = {
        [DOUBT_NONE] = "",
        [DOUBT_PART_OF_NUMBER] = "its regex seems to catch only a part of a longer number",
        [DOUBT_UNSEEN_MIDDLE] = ("it was found near the start of an output too long to keep whole, "
                                 "so a later match may have been missed"),
        [DOUBT_BOTH_STREAMS] =
            "stdout and stderr match with different values; the value from stdout is used",
        [DOUBT_SEVERAL_VALUES] = ("its regex matches several different values in one output, and "
                                  "only the last one counts"),
    };

    return texts[doubt];
}

void metrics_show_output(const struct outcome *outcome, struct error *err)
{
    for (int stream = 0; stream < STREAMS; stream++) {
        const struct stream_ends *ends = &outcome->streams[stream];
        SCOPED(buffer) joined = {0};

        buffer_add(&joined, ends->head.data, ends->head.length);
        buffer_add(&joined, ends->tail.data, ends->tail.length);
        error_add_output(err, joined.data, joined.length);
    }
}
