/* The jobs of a group run at once, so their rates add up. Groups may run one after another, so
 * only the last is read. */
#include <stdlib.h>

#include "base/text.h"
#include "reader/tools/documents.h"
#include "reader/tools/readers.h"

enum {
    IOPS,
    READ_IOPS,
    WRITE_IOPS,
    BYTE_RATE,
    LATENCY,
    ERRORS,
    TRIM_IOPS = FIRST_OWN_FACT,
    MIXED_IOPS,
    GROUP,
    JOB_ERROR,
    DIRECTIONS, /* a bit for each that the current job has shown */
    WEIGHT,     /* the IOPS to which the next latency belongs */
    WEIGHTS,
    FIRST_PID,
    SUMMED_UP, /* the totals that close a run have come */
};

static const struct tool_metric metrics[] = {
    [IOPS] = {RATE_METRIC("iops")},
    [READ_IOPS] = {RATE_METRIC("read_iops")},
    [WRITE_IOPS] = {RATE_METRIC("write_iops")},
    [BYTE_RATE] = {BYTE_RATE_METRIC},
    [LATENCY] = {TIME_METRIC("latency")},
    [ERRORS] = {COUNT_METRIC(METRIC_ERRORS)},
    {0},
};

static const struct {
    const char *name;
    int fact;
} directions[] = {
    {"read", READ_IOPS},
    {"write", WRITE_IOPS},
    {"trim", TRIM_IOPS},
    {"mixed", MIXED_IOPS},
};

static void begin_job(struct scan *scan, double group, double error)
{
    if (scan_has(scan, SUMMED_UP))
        scan_next_run(scan);
    if (scan_has(scan, GROUP) && scan->facts[GROUP].value != group) {
        struct number earlier_error = scan->facts[JOB_ERROR];

        scan_forget_all(scan);
        scan->facts[JOB_ERROR] = earlier_error;
        scan_warn(scan, "fio ran several groups of jobs; only the last was read (--section picks "
                        "one)");
    }
    scan_set(scan, GROUP, group);
    scan_forget(scan, DIRECTIONS);
    if (error != 0)
        scan_set(scan, JOB_ERROR, error);
}

static void add_direction(struct scan *scan, size_t direction, struct number iops,
                          struct number byte_rate)
{
    unsigned seen = (unsigned)scan_or_zero(scan, DIRECTIONS);

    scan_forget(scan, WEIGHT);
    /* With unified_rw_reporting=both, "mixed" repeats the others. */
    if (seen && directions[direction].fact == MIXED_IOPS && !(seen >> direction))
        return;
    if (seen & 1U << direction) {
        scan_next_run(scan);
        seen = 0;
    }
    scan_set(scan, DIRECTIONS, seen | 1U << direction);
    scan_set(scan, WEIGHT, iops.value);
    scan_add(scan, IOPS, iops);
    scan_add(scan, directions[direction].fact, iops);
    if (!isnan(byte_rate.value))
        scan_add(scan, BYTE_RATE, byte_rate);
}

static void add_latency(struct scan *scan, struct number seconds)
{
    double weight = scan_or_zero(scan, WEIGHT);

    if (weight > 0) {
        scan_add(scan, LATENCY, number_scaled(seconds, weight));
        scan_add(scan, WEIGHTS, (struct number){weight, 0});
    }
    scan_forget(scan, WEIGHT);
}

static bool take_job(struct scan *scan)
{
    /* A client of several servers ends with their sum. */
    if (scan_line_has(scan, "All clients:"))
        scan_forget_all(scan);
    /* With --status-interval, the same process is reported again. */
    const char *pid_text = strstr(scan->line, " pid=");
    double pid = pid_text ? strtod(pid_text + strlen(" pid="), NULL) : NAN;
    scan->is_interim = scan_has(scan, SUMMED_UP) && scan->facts[FIRST_PID].value == pid;
    begin_job(scan, scan->fields.numbers[0].value, scan->fields.numbers[2].value);
    if (!scan_has(scan, FIRST_PID))
        scan_set(scan, FIRST_PID, pid);
    return true;
}

/* The rule's `into` says which field is the IOPS, and which the bandwidth if there is one. */
static bool take_direction(struct scan *scan)
{
    struct number iops = {0};
    struct number byte_rate = {NAN, 0};

    for (size_t i = 0; i < scan->fields.count; i++) {
        if (scan->rule->into[i] == IOPS)
            iops = scan->fields.numbers[i];
        else if (scan->rule->into[i] == BYTE_RATE)
            byte_rate = scan->fields.numbers[i];
    }
    /* With kb_base=1000 the binary units are those in brackets. */
    if (scan->fields.count == 3 && strstr(scan->line, "iB/s)"))
        byte_rate = scan->fields.numbers[2];
    for (size_t i = 0; i < COUNT(directions); i++) {
        OWNED_MEMORY char *label = xformat("%s :", directions[i].name);

        if (scan_line_has(scan, label)) {
            add_direction(scan, i, iops, byte_rate);
            break;
        }
    }
    return true;
}

static bool take_latency(struct scan *scan)
{
    add_latency(scan, number_scaled(scan->fields.numbers[0], scan->rule->unit));
    return true;
}

static const struct setting settings[] = {
    {"load", "rw="},
    {0},
};

static const struct rule rules[] = {
    {"terminating on signal", .act = rule_refuse},
    {"Starting %i process", rule_start, .into = {UNUSED}},
    {"Starting %i thread", rule_start, .into = {UNUSED}},
    {"(groupid=%i, jobs=%i): err= %i", .act = take_job},
    {": IOPS=%k, BW=%b/s (%b/s)", take_direction, .into = {IOPS, BYTE_RATE, UNUSED}},
    {": IOPS=%k,", take_direction, .into = {IOPS}},
    /* Version 2. */
    {": io=*bw= %b/s, iops= %k ,", take_direction, .into = {BYTE_RATE, IOPS}},
    {": IOPS=", rule_refuse, .text = "a job's IOPS cannot be read"},
    {": io=*iops=", rule_refuse, .text = "a job's IOPS cannot be read"},
    {"lat (nsec): min=*avg= %n,", take_latency, .unit = 1e-9},
    {"lat (usec): min=*avg= %n,", take_latency, .unit = 1e-6},
    {"lat (msec): min=*avg= %n,", take_latency, .unit = 1e-3},
    {"issued*total=%i,%i,%i", rule_add, .into = {REQUESTS, REQUESTS, REQUESTS}},
    {"issued*total=r=%i/w=%i/d=%i", rule_add, .into = {REQUESTS, REQUESTS, REQUESTS}},
    {"errors : total=%i", rule_add, .into = {ERRORS}},
    {"Run status group", rule_count, .into = {SUMMED_UP}},
    {0},
};

static bool add_json_job(struct scan *scan, const json_t *job)
{
    if (text_equal(json_text_at(job, "jobname", ""), "All clients"))
        scan_forget_all(scan);
    for (const char *const *option = LIST("rw", "bs", "iodepth"); *option; option++)
        scan_describe(scan, *option,
                      json_text_at(json_object_get(job, "job options"), *option, ""));
    begin_job(scan, fmax(document_number(job, "groupid"), 0),
              fmax(document_number(job, "error"), 0));
    for (size_t i = 0; i < COUNT(directions); i++) {
        const json_t *part = json_object_get(job, directions[i].name);
        double iops = document_number(part, "iops");
        double bytes = document_number(part, "bw_bytes");
        double latency = document_number(json_object_get(part, "lat_ns"), "mean") * 1e-9;

        if (part && isnan(iops))
            return fail(scan->err, ERROR_FAILED, "in fio's JSON, a job's %s iops is not a number",
                        directions[i].name);
        if (!(iops > 0))
            continue;
        add_direction(
            scan, i, (struct number){iops, 0},
            (struct number){isnan(bytes) ? document_number(part, "bw") * 1024 : bytes, 0});
        if (scan_has(scan, WEIGHT) && document_number(part, "total_ios") > 0)
            scan_add(scan, REQUESTS, (struct number){document_number(part, "total_ios"), 0});
        if (isnan(latency))
            latency = document_number(json_object_get(part, "lat"), "mean") * 1e-6;
        if (latency > 0)
            add_latency(scan, (struct number){latency, 0});
    }
    scan_add(scan, IOPS, (struct number){0});
    if (!isnan(document_number(job, "total_err")))
        scan_add(scan, ERRORS, (struct number){document_number(job, "total_err"), 0});
    return true;
}

static bool read_document(void *context, json_t *document)
{
    struct scan *scan = context;
    json_t *jobs = json_object_get(document, "jobs") ?: json_object_get(document, "client_stats");
    size_t index;
    json_t *job;

    if (jobs)
        scan_next_run(scan);
    json_array_foreach (jobs, index, job) {
        if (!add_json_job(scan, job))
            return false;
        /* --status-interval reports on jobs that are still running. */
        scan->is_interim |= document_number(job, "eta") > 0;
    }
    return true;
}

/* A job's line: the version, fio's version, name, group and error, then a part for each direction
 * that opens with KiB, KiB/s and IOPS. */
static bool read_terse_line(struct scan *scan, const char *line)
{
    size_t width = *line == '5' ? 47 : 41;
    size_t parts = *line == '3' ? 2 : 3;
    SCOPED(strlist) columns = {0};
    struct number group;
    struct number error;

    strlist_split(&columns, line, ";");
    /* With unified_rw_reporting there is one part, and then the CPU's use in percent. */
    bool is_unified = columns.count > 5 + width && text_ends_with(columns.items[5 + width], "%");
    parts = is_unified ? 1 : parts;
    if (columns.count < 5 + parts * width)
        return fail(scan->err, ERROR_FAILED, "fio's terse line is cut off");
    if (!number_parse(columns.items[3], &group, scan->err) ||
        !number_parse(columns.items[4], &error, scan->err))
        return false;
    if (scan->facts[GROUP].value == group.value)
        scan_warn(scan, "several terse lines were added up as the jobs of one run");
    begin_job(scan, group.value, error.value);
    for (size_t i = 0; i < parts; i++) {
        struct number rate;
        struct number iops;

        if (!number_parse(columns.items[6 + i * width], &rate, scan->err) ||
            !number_parse(columns.items[7 + i * width], &iops, scan->err))
            return false;
        if (iops.value > 0 && rate.value >= 0)
            add_direction(scan, is_unified ? COUNT(directions) - 1 : i, iops,
                          (struct number){rate.value * 1024, 1024});
    }
    scan_add(scan, IOPS, (struct number){0});
    return true;
}

static bool read_json_or_terse(struct scan *scan, const char *text)
{
    SCOPED(buffer) line = {0};
    SCOPED(buffer) others = {0};

    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        form_tidy_line(text, length, &line);
        if (!line.length)
            continue;
        if (!strchr("345", *line.data) || !text_after(line.data + 1, ";fio-"))
            buffer_format(&others, "%s\n", line.data);
        else if (!read_terse_line(scan, line.data))
            return false;
    }
    return documents_read(buffer_text(&others), "fio", "\"fio version\"", read_document, scan,
                          scan->err);
}

static bool conclude(struct scan *scan)
{
    struct number *latency = &scan->facts[LATENCY];
    double weights = scan->facts[WEIGHTS].value;

    /* With continue_on_error a job goes on, and counts its errors. */
    if (scan_has(scan, JOB_ERROR) && scan_or_zero(scan, ERRORS) == 0)
        return fail(scan->err, ERROR_FAILED, "a job was aborted by error %.0f",
                    scan->facts[JOB_ERROR].value);
    if (scan_has(scan, GROUP))
        scan_add(scan, ERRORS, (struct number){0});
    *latency = (struct number){latency->value / weights, latency->step / weights};
    /* The mean of only some directions or jobs is not that of the run. */
    if (weights != scan->facts[IOPS].value)
        scan_forget(scan, LATENCY);
    return true;
}

const struct tool_reader fio_reader = {
    .name = "fio",
    .summary = "disk I/O, as text, JSON or terse lines",
    .metrics = metrics,
    .needs_whole_output = true,
    .signs = LIST("\"fio version\"", "(groupid="),
    .settings = settings,
    .rules = rules,
    .read_otherwise = read_json_or_terse,
    .conclude = conclude,
    .sought = "line with a job's IOPS",
    .hint = "fio prints it on stdout when a run ends; progress lines are not enough",
    .failed = "failed I/Os",
};
