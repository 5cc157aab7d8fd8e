#include "reader/metrics.h"

#include <ctype.h>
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

static void join_ends(const struct outcome *outcome, int stream, struct buffer *joined)
{
    const struct stream_ends *ends = &outcome->streams[stream];

    buffer_add(joined, ends->head.data, ends->head.length);
    buffer_add(joined, ends->tail.data, ends->tail.length);
}

static bool is_digit(char byte)
{
    return isdigit((unsigned char)byte);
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
    return (before > text && is_digit(before[-1])) || is_digit(*after);
}

static char *search(const struct pattern *pattern, const char *bytes, size_t length,
                    enum doubt *doubt)
{
    OWNED_MEMORY char *text = text_plain(bytes, length);
    struct match match;

    if (!pattern_find_last(pattern, text, &match))
        return NULL;
    if (is_part_of_number(text, match))
        *doubt = DOUBT_PART_OF_NUMBER;
    return xmemdup(match.start, match.length);
}

/* The lines that touch the gap are cut, and so may a number be. */
static void find_whole_lines(const struct buffer *joined, size_t gap, size_t *head_end,
                             size_t *tail)
{
    for (*tail = gap; *tail < joined->length && !strchr("\r\n", joined->data[*tail]);)
        ++*tail;
    for (*head_end = gap; *head_end && !strchr("\r\n", joined->data[*head_end - 1]);)
        --*head_end;
}

bool metrics_output_has_gap(const struct outcome *outcome)
{
    return outcome->facts.dropped_bytes[STREAM_OUT] || outcome->facts.dropped_bytes[STREAM_ERR];
}

char *metrics_output_text(const struct outcome *outcome)
{
    SCOPED(buffer) all = {0};

    for (int stream = 0; stream < STREAMS; stream++) {
        SCOPED(buffer) joined = {0};
        size_t head_end = 0;
        size_t tail = 0;

        join_ends(outcome, stream, &joined);
        if (outcome->facts.dropped_bytes[stream])
            find_whole_lines(&joined, outcome->streams[stream].head.length, &head_end, &tail);
        buffer_add(&all, buffer_text(&joined), head_end);
        buffer_add(&all, buffer_text(&joined) + tail, joined.length - tail);
        buffer_add_text(&all, "\n");
    }
    return text_plain(all.data, all.length);
}

static char *search_stream(const struct outcome *outcome, int stream, const struct pattern *pattern,
                           enum doubt *doubt)
{
    SCOPED(buffer) joined = {0};

    join_ends(outcome, stream, &joined);
    if (!outcome->facts.dropped_bytes[stream])
        return search(pattern, joined.data, joined.length, doubt);

    size_t gap;
    size_t tail;
    find_whole_lines(&joined, outcome->streams[stream].head.length, &gap, &tail);
    char *found = search(pattern, joined.data + tail, joined.length - tail, doubt);
    if (found)
        return found;

    found = search(pattern, joined.data, gap, doubt);
    if (found)
        *doubt = DOUBT_UNSEEN_MIDDLE;
    return found;
}

bool metrics_read(const struct outcome *outcome, const struct pattern *pattern,
                  struct number *number, enum doubt *doubt, struct error *err)
{
    enum doubt doubts[STREAMS] = {DOUBT_NONE, DOUBT_NONE};
    OWNED_MEMORY char *out = search_stream(outcome, STREAM_OUT, pattern, &doubts[STREAM_OUT]);
    OWNED_MEMORY char *other = search_stream(outcome, STREAM_ERR, pattern, &doubts[STREAM_ERR]);

    *doubt = doubts[out ? STREAM_OUT : STREAM_ERR];
    if (out && other && !text_equal(out, other))
        *doubt = DOUBT_BOTH_STREAMS;
    if (out || other)
        return number_parse(out ? out : other, number, err);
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
        [DOUBT_BOTH_STREAMS] = "stdout and stderr match with different values; stdout's counts",
    };

    return texts[doubt];
}

void metrics_show_output(const struct outcome *outcome, struct error *err)
{
    for (int stream = 0; stream < STREAMS; stream++) {
        SCOPED(buffer) joined = {0};

        join_ends(outcome, stream, &joined);
        error_add_output(err, joined.data, joined.length);
    }
}
