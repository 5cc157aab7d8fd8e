/* Bare `spectax`: a few short runs that write no file, and what to try next. */
#include <math.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/estimate/workload.h"
#include "cli/run/planning.h"
#include "machine/system.h"
#include "plan/build.h"
#include "render/figures.h"
#include "report/formats.h"
#include "report/observed/observed.h"
#include "report/report.h"
#include "runner/runner.h"
#include "status/formats.h"

#define PRICE_BUDGET_S 1.0
#define SWITCH_BUDGET_S 2.5

struct demo {
    const char *key;
    const char *title;
    const char *workload;
    const char *param;
};

static const struct demo prices[] = {
    {"syscall", "a system call", "syscall", "calls=30000"},
    {"context_switch", "a context switch between two threads", "pingpong", "work=1"},
};

static const struct demo loads[] = {
    {"computation", "two threads that write and read memory in a loop", "pingpong", "work=65536"},
    {"messaging", "a group of processes that pass messages", "messaging", "groups=1"},
};

struct tour {
    struct site site;
    struct style style;
    struct buffer text;
    json_t *prices;
    json_t *costs;
    json_t *unavailable;
    struct cost_estimate *estimate;
    const char *switchable; /* the first factor that is */
};

static void tour_clear(struct tour *tour)
{
    site_clear(&tour->site);
    buffer_clear(&tour->text);
    json_decref(tour->prices);
    json_decref(tour->costs);
    json_decref(tour->unavailable);
    cost_estimate_free(tour->estimate);
}

static struct writer *measure(struct site *site, const struct demo *demo, const char *factor,
                              struct error *err)
{
    OWNED(plan) *plan = plan_new();
    OWNED_MEMORY char *levels = xformat("%s=off,on", factor ?: "");

    plan->rule.budget_s = factor ? SWITCH_BUDGET_S : PRICE_BUDGET_S;
    if (!plan_use_workload(plan, demo->workload, false, err) ||
        !plan_add_axis(plan, demo->param, false, err) ||
        (factor && !plan_add_axis(plan, levels, true, err)) ||
        !study_settle(plan, site, NULL, false, err))
        return NULL;

    OWNED(writer) *writer = study_in_memory(plan, site, err);
    return writer && runner_resume(writer, site, &host_venue, &console_progress, err) ? TAKE(writer)
                                                                                      : NULL;
}

static bool add_price(struct tour *tour, const struct demo *demo, struct error *err)
{
    OWNED(writer) *writer = measure(&tour->site, demo, NULL, err);
    if (!writer)
        return false;

    OWNED(report) *report = report_new(writer->result);
    struct interval time = report_center(report, 0, report->plan->headline);
    if (report->plan->metrics[report->plan->headline].better == BETTER_HIGHER)
        time = (struct interval){1 / time.value, 1 / time.high, time.low > 0 ? 1 / time.low : NAN};

    OWNED_MEMORY char *value = units_value(time.value, "s");
    OWNED_MEMORY char *range = figures_value_range(time, "s");
    layout_paragraph(&tour->text, &tour->style, TONE_PLAIN, 4, "  %s takes %s (%s)", demo->title,
                     value, range);
    json_object_set_new(tour->prices, demo->key, figures_json("seconds", time));
    return true;
}

static bool add_cost(struct tour *tour, const struct demo *demo, const char *factor,
                     struct error *err)
{
    OWNED(writer) *writer = measure(&tour->site, demo, factor, err);
    if (!writer)
        return false;

    OWNED(report) *report = report_new(writer->result);
    OWNED_MEMORY char *sentence = sentence_closing(report);
    layout_paragraph(&tour->text, &tour->style, TONE_PLAIN, 4, "  - %s", sentence);
    json_array_append_new(tour->costs, report_to_json(report));
    return true;
}

static bool add_factor(struct tour *tour, const char *factor, struct error *err)
{
    struct error cause = {0};

    if (!study_can_switch(factor, &tour->site, &cause)) {
        *err = cause;
        layout_paragraph(&tour->text, &tour->style, TONE_FAINT, 4, "  %s", cause.message);
        json_object_set_new(tour->unavailable, factor, json_text(cause.message));
        return cause.kind == ERROR_UNAVAILABLE;
    }
    if (!tour->switchable)
        layout_paragraph(&tour->text, &tour->style, TONE_PLAIN, 2,
                         "  Two small tests measure them: %s is %s, and %s is %s.",
                         loads[0].workload, loads[0].title, loads[1].workload, loads[1].title);
    tour->switchable = tour->switchable ?: factor;
    /* IBPB runs between processes, and the first load has only threads. */
    size_t first = text_equal(factor, "ib") && machine_ib_is_ibpb_alone(&tour->site.machine);
    for (size_t i = first; i < COUNT(loads); i++)
        if (!add_cost(tour, &loads[i], factor, err))
            return false;
    return true;
}

static bool add_estimate(struct tour *tour, const struct demo *demo, struct error *err)
{
    tour->estimate = workload_estimate_builtin(&tour->site, demo->workload, demo->param, err);
    if (!tour->estimate)
        return false;

    OWNED_MEMORY char *finding = observed_estimate_finding(tour->estimate);
    bool is_counted = !isnan(tour->estimate->whole.calls.value);
    layout_paragraph(&tour->text, &tour->style, TONE_PLAIN, 4, "  - %s%s", finding,
                     is_counted ? "" : " Counting system calls needs root.");
    return true;
}

/* Each part is shown as soon as it is known. */
static void flush(struct tour *tour)
{
    if (!console_is_json())
        console_print(&tour->text);
    buffer_truncate(&tour->text, 0);
}

static void begin_part(struct tour *tour, const char *title)
{
    flush(tour);
    buffer_add_text(&tour->text, "\n");
    layout_paragraph(&tour->text, &tour->style, TONE_STRONG, 0, "%s", title);
}

static bool measure_all(struct tour *tour, struct error *err)
{
    begin_part(tour, "Basic operations on this machine (with 95% confidence intervals):");
    for (size_t i = 0; i < COUNT(prices); i++)
        if (!add_price(tour, &prices[i], err))
            return false;
    begin_part(tour, "Mitigations that a process can turn on for itself:");
    const struct factor *one;
    for (size_t i = 0; (one = catalog_factor_at(i)); i++)
        if (switch_kinds_of(one, &tour->site) & SWITCH_TASK && !one->takes_paths &&
            !one->prctl_needs_word && !add_factor(tour, one->name, err))
            return false;
    if (!machine_require_linux("estimate", &(struct error){0}))
        return true;
    begin_part(tour, "Mitigations that only a reboot can turn off, estimated for the built-in "
                     "messaging test from its work in the kernel and from timings on this CPU:");
    return add_estimate(tour, &loads[1], err);
}

static int command_tour(struct request *request)
{
    SCOPED(tour)
    tour = {
        .style = console_style(),
        .prices = json_object(),
        .costs = json_array(),
        .unavailable = json_object(),
    };
    const struct machine *machine = &tour.site.machine;
    SCOPED(strlist) next = {0};
    SCOPED(document) status = {0};
    struct error err = {0};

    (void)request;
    interrupt_install();
    site_open(&tour.site);
    if (machine_require_linux("assess", &(struct error){0})) {
        strlist_add(&next, "sudo spectax assess");
        layout_paragraph(&tour.text, &tour.style, TONE_STRONG, 0,
                         "To see what this machine pays today, and what to do about it, run:");
        layout_command(&tour.text, &tour.style, next.items[0]);
        buffer_add_text(&tour.text, "\n");
    }
    status_describe_briefly(machine, &status);
    text_format.render(&status, &tour.style, &tour.text);
    if (!measure_all(&tour, &err))
        return console_fail(&err);

    if (tour.switchable)
        strlist_format(&next, "spectax run --vary %s -- YOUR COMMAND", tour.switchable);
    strlist_add(&next, tour.estimate ? "sudo spectax estimate -p PID"
                                     : "sudo spectax run --change-system --vary pti --vary ibrs "
                                       "--vary verw=off,on,software syscall");
    /* Without KVM a guest is emulated, and its costs support no decision. */
    if (tour.estimate && site_has_kvm(&tour.site))
        strlist_add_all(&next, LIST("spectax run --guest --vary pti syscall",
                                    "spectax run --guest --vary mitigations -- YOUR COMMAND"));
    begin_part(&tour, "Try next:");
    for (size_t i = 0; i < next.count; i++)
        layout_command(&tour.text, &tour.style, next.items[i]);
    flush(&tour);
    if (console_is_json())
        console_print_json(json_pack(
            "{so ss sO sO sO so so}", "machine", machine_to_json(machine), "basis",
            machine->stand_in              ? BASIS_STAND_IN
            : machine_is_emulated(machine) ? "emulated"
                                           : "measured",
            "prices", tour.prices, "costs", tour.costs, "unavailable", tour.unavailable, "estimate",
            tour.estimate ? cost_estimate_to_json(tour.estimate) : json_null(), "next",
            json_text_list(&next)));
    return EXIT_DONE;
}

const struct command tour_command = {
    .name = "",
    .operands = "",
    .run = command_tour,
    .summary = "show this machine's mitigations and measure a few of them",
    .examples = LIST("sudo spectax assess", "spectax run --vary ssbd -- make -B",
                     "spectax run --guest --vary pti syscall"),
};
