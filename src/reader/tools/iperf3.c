/* What arrived decides, so the main metric is the receiver's. A summary has a line for each stream
 * and side, and with several streams their sum. */
#include "base/text.h"
#include "reader/tools/documents.h"
#include "reader/tools/readers.h"
#include "reader/unit.h"

enum {
    RECEIVED,
    SENT,
    RETRANSMITS,
    JITTER,
    LOST,
    /* Each of these is followed by the same for the sender. */
    LAST_STREAM = FIRST_OWN_FACT,
    STREAMS_SEEN = LAST_STREAM + 2,
    UNSUMMED = STREAMS_SEEN + 2, /* the streams since the last sum */
    UNSUMMED_RATE = UNSUMMED + 2,
    CONNECTED = UNSUMMED_RATE + 2,
    REVERSE,
    BOTH_WAYS,
    SERVERS_COPY, /* --get-server-output repeats the summary */
};

static const struct tool_metric metrics[] = {
    [RECEIVED] = {RATE_METRIC("bits_per_second")}, [SENT] = {RATE_METRIC("sent_bits_per_second")},
    [RETRANSMITS] = {COUNT_METRIC("retransmits")}, [JITTER] = {TIME_METRIC("jitter")},
    [LOST] = {COUNT_METRIC("lost_datagrams")},     {0},
};

/* Its multiples of bits are powers of 1000, and those of bytes are powers of 1024. */
static double bits_of(const char *unit)
{
    static const char prefixes[] = "BKMGT";
    const char *prefix = strchr(prefixes, *unit);

    if (prefix && text_ends_with(unit, "Bytes/sec"))
        return 8 * pow(1024, (double)(prefix - prefixes));
    return text_ends_with(unit, "bits/sec") ? unit_factor(unit, "bits/sec") : NAN;
}

/* After the rate: a count of retransmits, or "0.056 ms 3/763 (0.39%)". */
static void take_details(struct scan *scan, int side, const char *rest)
{
    struct fields fields;
    struct error ignored = {0};

    if (side == SENT && form_find("^ %i sender", rest, &fields, &ignored) == FORM_FOUND)
        scan_add(scan, RETRANSMITS, fields.numbers[0]);
    if (side == RECEIVED && form_find("^ %t ms %i/", rest, &fields, &ignored) == FORM_FOUND) {
        scan_keep_largest(scan, JITTER, number_scaled(fields.numbers[0], 1e-3));
        scan_add(scan, LOST, fields.numbers[1]);
    }
}

static bool take_summary(struct scan *scan)
{
    int side = scan->rule->into[0];
    const char *after = strstr(scan->line, " sec ");
    const char *sum = strstr(scan->line, "[SUM]");
    struct fields id;
    SCOPED(strlist) words = {0};
    struct number rate;

    if (!after || scan_has(scan, SERVERS_COPY) ||
        (!sum && form_find("[ %i]", scan->line, &id, scan->err) != FORM_FOUND))
        return true;
    strlist_split(&words, after, " ");
    if (words.count < 6 || isnan(bits_of(words.items[4])) ||
        !number_parse(words.items[3], &rate, scan->err) || rate.value < 0)
        return scan_refuse(scan, "the bitrate cannot be read");
    rate = number_scaled(rate, bits_of(words.items[4]));

    /* An excerpt may have nothing between its runs. */
    bool is_two_way = strstr(scan->line, "][RX-") || strstr(scan->line, "][TX-");
    if (sum ? !is_two_way && scan_has(scan, side)
            : id.numbers[0].value <= scan->facts[LAST_STREAM + side].value)
        scan_next_run(scan);
    if (is_two_way)
        scan_set(scan, BOTH_WAYS, 1);
    if (!sum || !scan_has(scan, STREAMS_SEEN + side))
        take_details(scan, side, strstr(after, "/sec") + strlen("/sec"));
    if (sum) {
        scan_add(scan, side, rate);
        scan_forget(scan, UNSUMMED + side);
        scan_forget(scan, UNSUMMED_RATE + side);
        return true;
    }
    scan->facts[LAST_STREAM + side] = id.numbers[0];
    scan_add(scan, STREAMS_SEEN + side, (struct number){1, 0});
    scan_add(scan, UNSUMMED + side, (struct number){1, 0});
    scan_add(scan, UNSUMMED_RATE + side, rate);
    return true;
}

static bool take_accepted(struct scan *scan)
{
    return scan_has(scan, SERVERS_COPY) || rule_start(scan);
}

static bool take_connected(struct scan *scan)
{
    return scan_has(scan, SERVERS_COPY) || rule_count(scan);
}

static const struct rule rules[] = {
    {"iperf3: interrupt", .act = rule_refuse},
    {"iperf3: error", .act = rule_refuse},
    {"iperf3: the client has", .act = rule_refuse},
    {"Connecting to host", .act = rule_start},
    {"Reverse mode, remote host", rule_count, .into = {REVERSE}},
    {"Server output:", rule_count, .into = {SERVERS_COPY}},
    {"Accepted connection from", .act = take_accepted},
    {"] local*connected to", take_connected, .into = {CONNECTED}},
    {"receiver$", take_summary, .into = {RECEIVED}},
    {"sender$", take_summary, .into = {SENT}},
    {0},
};

static void add_known(struct scan *scan, int fact, double value)
{
    if (!isnan(value))
        scan_add(scan, fact, (struct number){value, 0});
}

static void add_direction(struct scan *scan, const json_t *end, const char *suffix)
{
    OWNED_MEMORY char *received_key = xformat("sum_received%s", suffix);
    OWNED_MEMORY char *sent_key = xformat("sum_sent%s", suffix);
    OWNED_MEMORY char *udp_key = xformat("sum%s", suffix);
    const json_t *received = json_object_get(end, received_key);
    const json_t *udp = json_object_get(end, udp_key);
    const json_t *sent = json_object_get(end, sent_key) ?: udp;
    double rate = document_number(received, "bits_per_second");

    if (udp && !received) {
        rate = document_number(udp, "bits_per_second") *
               fmax(0, 1 - document_number(udp, "lost_percent") / 100);
        scan_warn(scan, "this iperf3 does not give the rate at which UDP arrived, so it is the "
                        "sender's rate less the loss");
    }
    add_known(scan, RECEIVED, rate);
    add_known(scan, SENT, document_number(sent, "bits_per_second"));
    add_known(scan, RETRANSMITS, document_number(sent, "retransmits"));
    add_known(scan, LOST, document_number(udp, "lost_packets"));
    scan_keep_largest(scan, JITTER, (struct number){document_number(udp, "jitter_ms") * 1e-3, 0});
    if (*suffix && sent)
        scan_set(scan, BOTH_WAYS, 1);
}

/* One document for each run, or with --json-stream one for each event. */
static bool read_document(void *context, json_t *document)
{
    struct scan *scan = context;
    const char *event = json_text_at(document, "event", NULL);
    OWNED_JSON json_t *wrapped =
        event ? json_pack("{sO*}", event, json_object_get(document, "data")) : NULL;
    const json_t *run = wrapped ?: document;
    const json_t *start = json_object_get(json_object_get(run, "start"), "test_start");
    const json_t *end = json_object_get(run, "end");
    const char *error = json_text_at(run, "error", NULL);

    if (error)
        return fail(scan->err, ERROR_FAILED, "the run was aborted: %s",
                    error_quote(scan->err, error, strlen(error)));
    if (start || (json_is_object(end) && scan_has(scan, RECEIVED)))
        scan_next_run(scan);
    add_known(scan, STREAMS_SEEN, document_number(start, "num_streams"));
    if (document_number(start, "reverse") > 0)
        scan_set(scan, REVERSE, 1);
    add_direction(scan, end, "");
    add_direction(scan, end, "_bidir_reverse");
    return true;
}

static bool read_json(struct scan *scan, const char *text)
{
    OWNED_MEMORY char *tidy = form_tidy_text(text);

    return documents_read(tidy, "iperf3", "\"connected\"", read_document, scan, scan->err);
}

static bool conclude(struct scan *scan)
{
    double ways = 1 + scan_or_zero(scan, BOTH_WAYS);
    OWNED_MEMORY char *streams = xformat("%.0f", scan_or_zero(scan, STREAMS_SEEN));

    if (scan->facts[UNSUMMED].value > ways ||
        scan->facts[STREAMS_SEEN].value < scan->facts[CONNECTED].value)
        return fail(scan->err, ERROR_FAILED, "the summary ends before the sum of its streams");
    for (int side = RECEIVED; side <= SENT; side++)
        if (scan_has(scan, UNSUMMED_RATE + side))
            scan_add(scan, side, scan->facts[UNSUMMED_RATE + side]);
    if (ways > 1)
        scan_warn(scan, "with --bidir, the rates of the two directions were added up");
    scan_describe(scan, "protocol", scan_has(scan, JITTER) ? "UDP" : "TCP");
    scan_describe(scan, "streams", streams);
    scan_describe(scan, "direction",
                  ways > 1                  ? "both"
                  : scan_has(scan, REVERSE) ? "reverse"
                                            : "forward");
    return true;
}

const struct tool_reader iperf3_reader = {
    .name = "iperf3",
    .summary = "TCP and UDP throughput, as text or JSON",
    .metrics = metrics,
    .signs = LIST("iperf Done.", "\"test_start\"", "iperf3: "),
    .rules = rules,
    .read_otherwise = read_json,
    .conclude = conclude,
    .sought = "summary line that ends in 'receiver'",
    .hint =
        "give the client's output, which has both sides' figures; progress lines are not enough",
};
