#include "base/text.h"
#include "catalog/vulnerabilities.h"
#include "paste/readers.h"

struct section {
    char cve[24];
    bool has_kernel_text;
    /* Early versions give the kernel's answer and not its words. */
    const char *kernel_confirms;
};

static size_t cve_length(const char *text)
{
    const char *rest = text_after(text, "CVE-");
    size_t length = rest ? strspn(rest, "0123456789-") : 0;

    return length >= 9 && length <= 16 ? length + 4 : 0;
}

static bool starts_new_finding(const char *text)
{
    return *text == '*' || *text == '`' || cve_length(text) || strstr(text, "STATUS:") ||
           strstr(text, "SUMMARY:");
}

static int open_brackets(const char *text)
{
    int depth = 0;

    for (; *text; text++)
        depth += (*text == '(') - (*text == ')');
    return depth;
}

/* The rest of row `at`, with the rows that a mailer has wrapped it onto. */
static char *whole_answer(const struct rows *rows, size_t at, const char *rest)
{
    char *answer = text_trim(xmemdup(rest, strnlen(rest, LONGEST_VALUE)));

    while (++at < rows->count && strlen(answer) < LONGEST_VALUE &&
           !starts_new_finding(rows->items[at].text) &&
           (open_brackets(answer) > 0 || !*answer ||
            (!strchr(answer, '(') && (*rows->items[at].text == '(' || text_equal(answer, "NOT")))))
        memory_replace(&answer, catalog_unwrap(answer, rows->items[at].text));
    return answer;
}

static char *in_brackets(const char *answer)
{
    const char *open = strchr(answer, '(');
    const char *close = open ? strrchr(open, ')') : NULL;

    return !open   ? xstrdup("")
           : close ? xmemdup(open + 1, (size_t)(close - open - 1))
                   : xstrdup(open + 1);
}

static void add_kernel_text(struct gathering *gathering, struct section *section, const char *words)
{
    const struct known_vulnerability *known = catalog_find_vulnerability(section->cve);

    if (!known || !catalog_has_lead(words))
        return;
    gathering_add_kernel_text(gathering, known->name, words, true);
    section->has_kernel_text = true;
}

static void read_kernel_answer(struct gathering *gathering, struct section *section,
                               const char *answer)
{
    OWNED_MEMORY char *words = in_brackets(answer);
    const struct vulnerability *l1tf = machine_find(gathering->machine, "l1tf");

    /* Version 0.40 gives l1tf's text in two halves. */
    if (text_after(answer, "VMX:") && l1tf && !strstr(l1tf->raw, "VMX")) {
        memory_replace(&words, xformat("%s; %s", l1tf->raw, answer));
        add_kernel_text(gathering, section, words);
    } else if (text_after(words, "kernel confirms")) {
        section->kernel_confirms = strstr(words, "unaffected") ? "Not affected"
                                   : text_after(answer, "NO")  ? "Vulnerable"
                                                               : NULL;
    } else {
        add_kernel_text(gathering, section, catalog_has_lead(answer) ? answer : words);
    }
}

static void read_verdict(struct gathering *gathering, struct section *section, const char *answer)
{
    OWNED_MEMORY char *info = in_brackets(answer);
    enum state state = STATE_UNKNOWN;

    if (text_after(answer, "NOT VULNERABLE") || text_after(answer, "OK"))
        state = verdicts_state_of_ok(info);
    else if (text_after(answer, "VULN"))
        state = STATE_VULNERABLE;
    /* The checker often passes the kernel's words on as its reason. */
    if (!section->has_kernel_text)
        add_kernel_text(gathering, section, info);
    if (!section->has_kernel_text && section->kernel_confirms)
        add_kernel_text(gathering, section, section->kernel_confirms);
    gathering_add_verdict(gathering, section->cve, state, *info ? info : answer, false);
    *section = (struct section){0};
}

static void read_summary(struct gathering *gathering, const char *text)
{
    for (; (text = strstr(text, "CVE-")) && !gathering->failed; text++) {
        size_t length = cve_length(text);
        OWNED_MEMORY char *cve = xmemdup(text, length);

        if (text_after(text + length, ":OK"))
            gathering_add_verdict(gathering, cve, STATE_MITIGATED,
                                  "OK in the summary, which may also mean not affected", true);
        else if (text_after(text + length, ":KO"))
            gathering_add_verdict(gathering, cve, STATE_VULNERABLE, "KO in the summary", true);
        else if (text_after(text + length, ":??"))
            gathering_add_verdict(gathering, cve, STATE_UNKNOWN, "?? in the summary", true);
    }
}

static const char *after(const char *text, const char *marker)
{
    const char *found = strstr(text, marker);

    return found ? found + strlen(marker) : NULL;
}

static char *label_value(const char *text, const char *opening)
{
    const char *value = after(text, opening) ?: "";

    return xmemdup(value, strcspn(value, "\""));
}

/* --batch prometheus: a sample's labels hold what a section would. */
static void read_sample(struct gathering *gathering, const char *text)
{
    OWNED_MEMORY char *cve = label_value(text, "cve=\"");
    OWNED_MEMORY char *status = label_value(text, "status=\"");
    OWNED_MEMORY char *info = label_value(text, "info=\"");
    OWNED_MEMORY char *answer = xformat("%s (%s)", status, info);
    struct section section = {0};

    memcpy(section.cve, cve, cve_length(cve));
    if (*section.cve)
        read_verdict(gathering, &section, answer);
}

/* From version 26, the sample's value is the verdict. */
static void read_gauge(struct gathering *gathering, const char *text, bool saw_hardware)
{
    OWNED_MEMORY char *cve = label_value(text, "cve=\"");

    if (!cve_length(cve))
        return;
    if (text_ends_with(text, "} 1"))
        gathering_add_verdict(gathering, cve, STATE_VULNERABLE, "its metric says vulnerable", true);
    else if (!text_ends_with(text, "} 0"))
        gathering_add_verdict(gathering, cve, STATE_UNKNOWN, "its metric says unknown", true);
    else if (saw_hardware && strstr(text, "cpu_affected=\"false\""))
        gathering_add_verdict(gathering, cve, STATE_NOT_AFFECTED, "the CPU is not affected", true);
    else
        gathering_add_verdict(gathering, cve, STATE_MITIGATED, "its metric says not vulnerable",
                              true);
}

/* --batch nrpe names only what is vulnerable. */
static void read_alert(struct gathering *gathering, const char *text)
{
    for (size_t length; (length = cve_length(text)) && !gathering->failed;
         text += length + strspn(text + length, " ")) {
        OWNED_MEMORY char *cve = xmemdup(text, length);

        gathering_add_verdict(gathering, cve, STATE_VULNERABLE, "named as vulnerable", true);
    }
}

/* Returns the verdict, if it stands on the same line as under --batch text. */
static const char *read_heading(const char *text, struct section *section)
{
    const char *cve = strstr(text, "CVE-");
    size_t length = cve ? cve_length(cve) : 0;

    /* The hardware check lists CVEs too, as "* Affected by CVE-...". */
    if (!length || (cve - text > 4 && text_after(cve - 4, " by ")) || strstr(text, "STATUS:") ||
        strstr(text, "ulnerable to CVE"))
        return NULL;

    const char *rest = cve + length;
    bool batch =
        text_after(rest, ": OK (") || text_after(rest, ": VULN (") || text_after(rest, ": UNK (");
    if (!batch && !text_after(rest, " aka") && !text_after(rest, " ["))
        return NULL;
    *section = (struct section){0};
    memcpy(section->cve, cve, length);
    return batch ? rest + 2 : NULL;
}

void checker_read(struct gathering *gathering, const struct rows *rows)
{
    struct section section = {0};
    bool saw_hardware = true;

    for (size_t i = 0; i < rows->count && !gathering->failed; i++) {
        const char *text = rows->items[i].text;
        const char *verdict = read_heading(text, &section) ?: after(text, "STATUS:");
        const char *kernel = after(text, "/sys interface:");
        const char *pti = after(text, "PTI enabled and active:");

        if (strstr(text, "SUMMARY:") || cve_length(text))
            read_summary(gathering, text);
        if (text_after(text, "specex_vuln_status{"))
            read_sample(gathering, text);
        saw_hardware &= !strstr(text, "mode=\"no-hw\"");
        if (text_after(text, "smc_vulnerability_status{"))
            read_gauge(gathering, text, saw_hardware);
        read_alert(gathering, text_after(text, "Vulnerable: ") ?: "");
        if (!*section.cve || !(verdict || kernel || pti))
            continue;

        OWNED_MEMORY char *answer = whole_answer(rows, i, verdict ?: kernel ?: pti);
        if (verdict)
            read_verdict(gathering, &section, answer);
        else if (kernel)
            read_kernel_answer(gathering, &section, answer);
        else if (text_after(answer, "YES") && !section.has_kernel_text)
            strlist_add_once(&gathering->machine->mechanisms, "pti");
    }
}

char *checker_take_debug(struct gathering *gathering, const char *text)
{
    struct buffer rest = {0};

    (void)gathering;
    for (const char *debug; (debug = strstr(text, "(debug) "));) {
        const char *before = debug;

        buffer_add(&rest, text, (size_t)(debug - text));
        while (before > text && before[-1] == ' ')
            before--;

        /* One that comes between a question and its answer has broken their line. */
        bool is_inside = before > text
                             ? before[-1] == ':'
                             : rest.length && rest.data[rest.length - 1] != '\n' && before == debug;
        text = debug + strcspn(debug, "\n");
        text += is_inside && *text;
    }
    buffer_add_text(&rest, text);
    return buffer_take(&rest);
}
