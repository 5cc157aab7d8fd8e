/* An assessment's headline, and the phrases that its formats share. */
#include "assess/internal.h"

#include "base/text.h"
#include "catalog/factors.h"
#include "catalog/vulnerabilities.h"
#include "render/figures.h"
#include "report/observed/observed.h"

#define LONGEST_NAME 36
#define NAME_END 12
#define ROUNDING_ERROR 1e-6

char *sentences_titles(const struct strlist *mechanisms, const char *except)
{
    SCOPED(strlist) titles = {0};

    for (const char *const *name = strlist_view(mechanisms); *name; name++)
        if (!except || !text_equal(*name, except))
            strlist_add(&titles, catalog_title(*name) ?: *name);
    return strlist_join_and(&titles);
}

static size_t character_start(const char *text, size_t at)
{
    while (at && ((unsigned char)text[at] & 0xc0) == 0x80)
        at--;
    return at;
}

/* The end stays, since it tells the replicas of a pod apart. */
char *sentences_short_name(const char *name)
{
    size_t length = strlen(name);

    if (length <= LONGEST_NAME)
        return xstrdup(name);
    return xformat("%.*s...%s", (int)character_start(name, LONGEST_NAME - NAME_END - strlen("...")),
                   name, name + character_start(name, length - NAME_END));
}

void sentences_add_cves(const char *vulnerability, struct strlist *cves)
{
    const struct known_vulnerability *known =
        catalog_vulnerability(vulnerability) ?: catalog_find_unreported(vulnerability);

    for (const char *const *cve = known ? known->cves : NULL; cve && *cve; cve++)
        strlist_add_once(cves, *cve);
}

char *sentences_gap_risk(const struct assessment *assessment, const char *vulnerability)
{
    const struct threat *threat = &assessment->threat;

    return catalog_describe_risk(LIST(vulnerability),
                                 openings_vectors(&threat->open, vulnerability) &
                                     threat->deployment.vectors);
}

static int decimals_for(double value)
{
    return value >= 10 ? 0 : value >= 1 ? 1 : 2;
}

static void say_machines(const struct assessment *assessment, struct buffer *text)
{
    struct interval machines = assessment_machines(assessment);
    int decimals = decimals_for(machines.value);
    double scale = pow(10, decimals);

    buffer_format(text, "%.*f of %zu such servers (range: %.*f to %.*f)", decimals, machines.value,
                  assessment->questions.servers, decimals,
                  floor(machines.low * scale + ROUNDING_ERROR) / scale, decimals,
                  ceil(machines.high * scale - ROUNDING_ERROR) / scale);
}

static void say_cost(const struct assessment *assessment, struct buffer *text)
{
    const struct cost_sheet *whole = &assessment->estimate->whole;
    OWNED_MEMORY char *share = figures_percent(whole->total.value, false);
    OWNED_MEMORY char *range = figures_percent_range(whole->total, false);
    double cores = assessment_cores(assessment).value;
    double busy = whole->cpu_s / whole->wall_s;

    buffer_format(
        text,
        "Protection against CPU security flaws takes %s %s of the CPU time in use (range: %s).",
        whole->is_floor ? "at least" : "an estimated", share, range);
    if (assessment->is_idle || !isfinite(cores))
        return;
    buffer_format(text, " That is %s %.*f of the %.*f busy cores",
                  whole->is_floor ? "at least" : "about", decimals_for(cores), cores,
                  decimals_for(busy), busy);
    if (assessment->questions.servers) {
        buffer_add_text(text, ", or ");
        say_machines(assessment, text);
    }
    buffer_add_text(text, ".");
}

static void say_headline(const struct assessment *assessment, struct buffer *text)
{
    const struct cost_sheet *whole = &assessment->estimate->whole;
    SCOPED(strlist) unpriced = {0};

    for (size_t i = 0; i < whole->unpriced_count; i++)
        if (!whole->unpriced[i].is_conditional)
            strlist_add(&unpriced, whole->unpriced[i].mechanism);

    OWNED_MEMORY char *left_out = sentences_titles(&unpriced, NULL);
    if (assessment->is_idle)
        buffer_add_text(text, "This machine was idle, so its shares mean little. ");
    if (isnan(whole->total.value))
        buffer_format(text, "There is no total, because the cost%s%s could not be estimated.",
                      *left_out ? " of " : "", left_out);
    else if (!assessment->machine.vulnerability_count)
        buffer_add_text(text, "This kernel does not report its mitigations against CPU flaws, so "
                              "their cost may be missing.");
    else if (!whole->priced_count)
        buffer_add_text(text, "No mitigation that this machine reports slows what runs on it.");
    else
        say_cost(assessment, text);
    if (*left_out && !isnan(whole->total.value))
        buffer_format(text,
                      " It leaves out %s, whose cost could not be estimated and may be large.",
                      left_out);
}

static void say_advice(const struct assessment *assessment, struct buffer *text)
{
    enum {
        MOST_NAMED = 3
    };
    const char *threat = assessment->questions.threat.name;
    SCOPED(strlist) considered = {0};
    size_t count = 0;
    size_t kept = 0;

    for (size_t i = 0; i < assessment->choice_count; i++) {
        kept += assessment->choices[i].advice == ADVICE_KEEP;
        if (assessment->choices[i].advice == ADVICE_CONSIDER && count++ < MOST_NAMED)
            strlist_add(&considered, assessment->choices[i].mechanism->name);
    }
    if (count > MOST_NAMED)
        strlist_format(&considered, "%zu more", count - MOST_NAMED);

    OWNED_MEMORY char *titles = sentences_titles(&considered, NULL);
    if (!assessment->choice_count || assessment->is_idle)
        return;
    if (!assessment->questions.has_threat)
        buffer_add_text(
            text, " Keep the mitigations on, unless you know that all code here can be trusted.");
    else if (count)
        buffer_format(text, " Consider turning off %s, which a '%s' machine does not need.", titles,
                      threat);
    else
        buffer_format(text, " Keep the mitigations on: a '%s' machine needs %s.", threat,
                      kept == assessment->choice_count ? "all of them"
                      : kept ? "some, and the others cost too little to matter"
                             : "none, but they cost too little to matter");
}

char *assessment_summary(const struct assessment *assessment)
{
    size_t gaps = assessment->threat.gaps.count;
    struct buffer text = {0};

    if (assessment->is_by_assess) {
        say_headline(assessment, &text);
        if (isnan(assessment->estimate->whole.calls.value) && !assessment->is_idle)
            buffer_add_text(&text, " This is rough, because system calls could not be counted, "
                                   "which needs root and BPF.");
    } else {
        OWNED_MEMORY char *finding = observed_estimate_finding(assessment->estimate);

        buffer_add_text(&text, finding);
        if (!isnan(assessment_machines(assessment).value)) {
            buffer_format(&text, " That is %s ",
                          assessment->estimate->whole.is_floor ? "at least" : "about");
            say_machines(assessment, &text);
            buffer_add_text(&text, ".");
        }
    }
    say_advice(assessment, &text);
    if (gaps)
        buffer_format(&text, " %zu known flaw%s not fully mitigated.", gaps,
                      gaps > 1 ? "s are" : " is");
    if (assessment->is_by_assess && text_equal(assessment->estimate->basis, BASIS_STAND_IN))
        buffer_add_text(&text, " " STAND_IN_NOTICE ".");
    return buffer_take(&text);
}
