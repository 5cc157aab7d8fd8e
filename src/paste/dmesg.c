/* The kernel's log, from dmesg, the journal or syslog. Its lines are put into the words of the
 * sysfs files. It never says "Not affected", and is silent on much that is off, so only what it
 * says counts. */
#include <stdlib.h>

#include "base/text.h"
#include "machine/inference.h"
#include "paste/readers.h"

#define V2 "spectre_v2"
#define SRSO "spec_rstack_overflow"
#define LONGEST_LINE 4096

/* Each is followed by the first part of that file's text. */
static const struct {
    const char *prefix;
    const char *name;
} subjects[] = {
    {"Spectre V1 : ", "spectre_v1"},
    {"Spectre V2 : ", V2},
    {"Spectre V2 mitigation: ", V2},
    {"RETBleed: ", "retbleed"},
    {"Speculative Store Bypass: ", "spec_store_bypass"},
    {"MDS: ", "mds"},
    {"TAA: ", "tsx_async_abort"},
    {"MMIO Stale Data: ", "mmio_stale_data"},
    {"Register File Data Sampling: ", "reg_file_data_sampling"},
    {"SRBDS: ", "srbds"},
    {"GDS: ", "gather_data_sampling"},
    {"ITS: ", "indirect_target_selection"},
    {"Speculative Return Stack Overflow: ", SRSO},
    {"Transient Scheduler Attacks: ", "tsa"},
    {"VMSCAPE: ", "vmscape"},
};

/* Messages that stand for a whole text, or for one more field of it. A later row's text wins, and
 * an earlier row's field. */
static const struct note {
    const char *words;
    const char *name;
    const char *meaning;
} notes[] = {
    {"page tables isolation: enabled", "meltdown", "Mitigation: PTI"},
    {"x86/pti: Unmapping kernel while in userspace", "meltdown", "Mitigation: PTI"},
    {"detected: Kernel page table isolation (KPTI)", "meltdown", "Mitigation: PTI"},
    {"page tables isolation: disabled on command line", "meltdown", "Vulnerable"},
    {"L1TF mitigation not effective", "l1tf", "Vulnerable"},
    {"No mitigation for L1TF", "l1tf", "Vulnerable"},
    {"x86/CPU: Running old microcode", "old_microcode", "Vulnerable"},
    {"Retbleed mitigation updated to stuffing", "retbleed", "Mitigation: Stuffing"},
    {"thunk mitigation is only effective on AMD", "retbleed",
     "Vulnerable: untrained return thunk / IBPB on non-AMD based uarch"},
    {"IBPB-extending microcode not applied", SRSO, "no microcode"},
    {"eBPF is enabled with eIBRS on", V2, "Vulnerable: eIBRS with unprivileged eBPF"},
    {"eBPF is enabled with eIBRS+LFENCE", V2,
     "Vulnerable: eIBRS+LFENCE with unprivileged eBPF and SMT"},
    {"Enabling conditional Indirect Branch Prediction", V2, "IBPB: conditional"},
    {"Enabling always-on Indirect Branch Prediction", V2, "IBPB: always-on"},
    {"Enabling Indirect Branch Prediction", V2, "IBPB"},
    {"Enabling Restricted Speculation for firmware", V2, "IBRS_FW"},
    {"User space: Vulnerable", V2, "STIBP: disabled"},
    {"User space: Mitigation: STIBP protection", V2, "STIBP: forced"},
    {"User space: Mitigation: STIBP always-on", V2, "STIBP: always-on"},
    {"User space: Mitigation: STIBP via", V2, "STIBP: conditional"},
    {"Filling RSB on context switch", V2, "RSB filling"},
    {"Retire a single CALL on VMEXIT", V2, "PBRSB-eIBRS: SW sequence"},
    {"SW BHB clearing on syscall", V2, "BHI: SW loop, KVM: SW loop"},
    {"SW BHB clearing on VM exit only", V2, "BHI: Vulnerable, KVM: SW loop"},
    {"SW BHB clearing on vm exit", V2, "BHI: Vulnerable, KVM: SW loop"},
    {"System may be vulnerable to spectre v2", V2, "vulnerable module loaded"},
};

struct boot {
    json_t *texts; /* by the vulnerability's name */
    bool has_note[COUNT(notes)];
    bool has_new_warning[COUNT(notes)]; /* since the latest state */
    char *version;
    struct buffer command_lines;
    char *early_command_line; /* as the boot loader gave it */
    enum answer smt;
    bool is_virtual;
    /* Of the latest state, to notice a new boot in an excerpt. */
    const char *name;
    double uptime;
    char *minute;
};

struct log {
    struct gathering *gathering;
    struct boot boot;
    bool has_begun;
    size_t earlier_boots;
    char *host;
    char *cpu;
};

static void boot_clear(struct boot *boot)
{
    json_decref(boot->texts);
    free(boot->version);
    buffer_clear(&boot->command_lines);
    free(boot->early_command_line);
    free(boot->minute);
    *boot = (struct boot){.smt = ANSWER_UNKNOWN};
}

static void log_clear(struct log *log)
{
    boot_clear(&log->boot);
    free(log->host);
    free(log->cpu);
}

static void begin_boot(struct log *log)
{
    log->earlier_boots += log->has_begun;
    log->has_begun = false;
    boot_clear(&log->boot);
    log->boot.texts = json_object();
}

/* What follows `prefix`, if only a log's margin stands before it, and no sentence. */
static const char *message_after(const char *line, const char *prefix)
{
    const char *at = strstr(line, prefix);
    const char *before = at;

    while (at && before > line && before[-1] == ' ')
        before--;
    return at && (before == line || strchr("]:;>|#\"Z0123456789", before[-1])) ? at + strlen(prefix)
                                                                               : NULL;
}

/* The seconds in "[    0.238555]", or -1. */
static double uptime_of(const char *line)
{
    for (const char *at = line; (at = strchr(at, '[')); at++) {
        char *end;
        double seconds = strtod(at + 1, &end);

        if (*end == ']' && end > at + 1)
            return seconds;
    }
    return -1;
}

/* In "Jan 31 10:04:59 web1 kernel: ", the host. The time up to its minute goes to `minute`. */
static char *read_syslog_margin(const char *line, char **minute)
{
    const char *end = strstr(line, " kernel: ");
    const char *start = end;

    if (!end)
        return NULL;
    while (start > line && start[-1] != ' ')
        start--;

    for (const char *colon = line; colon + 3 < start; colon++) {
        if (*colon == ':' && isdigit((unsigned char)colon[1]) && colon[3] == ':') {
            *minute = xmemdup(line, (size_t)(colon + 3 - line));
            return xmemdup(start, (size_t)(end - start));
        }
    }
    return NULL;
}

/* Where only a state shows the new boot, the warnings just before it may belong to either boot. */
static void begin_unmarked_boot(struct log *log)
{
    bool has_warning[COUNT(notes)];

    memcpy(has_warning, log->boot.has_new_warning, sizeof(has_warning));
    begin_boot(log);
    memcpy(log->boot.has_note, has_warning, sizeof(has_warning));
}

static void take_state(struct log *log, const char *line, const char *name, const char *text)
{
    struct boot *boot = &log->boot;
    const char *earlier = json_text_at(boot->texts, name, NULL);
    OWNED_MEMORY char *minute = NULL;
    OWNED_MEMORY char *host = read_syslog_margin(line, &minute);
    double uptime = uptime_of(line);

    if (host && log->host && !text_equal(host, log->host))
        gathering_conflict(log->gathering, "the host", log->host, host);
    log->host = log->host ?: TAKE(host);
    /* Two log files that were merged have each line twice. */
    if (earlier && name == boot->name && text_equal(earlier, text))
        return;
    /* RHEL 7 chooses again when it loads microcode late. */
    bool is_update = boot->version && uptime > boot->uptime + 1;
    if ((earlier && !is_update) || (uptime >= 0 && uptime < boot->uptime) ||
        (!boot->version && minute && boot->minute && !text_equal(minute, boot->minute)))
        begin_unmarked_boot(log);
    memset(boot->has_new_warning, 0, sizeof(boot->has_new_warning));
    json_object_set_new(boot->texts, name, json_text(text));
    boot->name = name;
    boot->uptime = uptime;
    memory_replace(&boot->minute, TAKE(minute));
}

/* Returns the message's lines: 2 if a mailer has wrapped it, and 0 if it is no state. */
static size_t read_state(struct log *log, const char *line, const char *next)
{
    for (size_t i = 0; i < COUNT(subjects); i++) {
        const char *rest = message_after(line, subjects[i].prefix);
        if (!rest)
            continue;

        OWNED_MEMORY char *text = text_trim(xmemdup(rest, strcspn(rest, "\"`|<")));
        bool is_wrapped = *next && catalog_continues(subjects[i].name, text, next);
        if (is_wrapped)
            memory_replace(&text, catalog_unwrap(text, next));
        /* "GDS: Mitigation locked. Disable failed." is no state. */
        if (!text_after(text, "Mitigation:") && !text_after(text, "Vulnerable") &&
            !text_after(text, "Unknown:"))
            return 0;
        take_state(log, line, subjects[i].name, text);
        return 1 + is_wrapped;
    }
    return 0;
}

static bool read_note(struct log *log, const char *line, const char *next)
{
    OWNED_MEMORY char *joined = xformat("%s %s", line, strstr(line, "Spectre V2") ? next : "");

    for (size_t i = 0; i < COUNT(notes); i++) {
        const char *found = strstr(joined, notes[i].words);

        if (!found || (size_t)(found - joined) >= strlen(line) || strstr(line, "grep "))
            continue;
        if (text_equal(notes[i].name, "meltdown")) {
            take_state(log, line, notes[i].name, notes[i].meaning);
        } else {
            log->boot.has_note[i] = true;
            log->boot.has_new_warning[i] =
                text_after(notes[i].meaning, "Vulnerable") || text_equal(notes[i].name, SRSO);
        }
        return true;
    }
    return false;
}

static bool has_command_line(const struct boot *boot)
{
    return boot->command_lines.length || boot->early_command_line;
}

/* The kernel lists the parameters that it passes on to init, and those are not the whole line. */
static bool lists_parameters_of_init(const struct boot *boot, const char *line)
{
    const char *image = strstr(line, "BOOT_IMAGE=");

    return image && (strstr(line, "Unknown kernel command line parameters") ||
                     (has_command_line(boot) && !strchr(image, ' ')));
}

/* Returns whether other readers must not see the line. */
static bool read_fact(struct log *log, const char *line)
{
    struct boot *boot = &log->boot;
    bool is_stamped = uptime_of(line) >= 0 || strstr(line, "kernel: ") || strstr(line, "] Linux");
    const char *version = is_stamped ? message_after(line, "Linux version ") : NULL;
    const char *words = message_after(line, "Kernel command line:");
    const char *early_words = message_after(line, "Command line: BOOT_IMAGE=");
    const char *cpu = message_after(line, "smpboot: CPU0: ");
    const char *marker = line + rows_margin(line);

    /* In an excerpt, a boot with mitigations off may show nothing but its command line. */
    bool is_next_line = (words || early_words) && boot->name &&
                        !text_equal(boot->name, "meltdown") &&
                        (has_command_line(boot) || strstr(line, "=off"));
    if (version || is_next_line || text_after(marker, "-- Boot ") ||
        text_after(marker, "-- Reboot --"))
        begin_boot(log);
    if (version)
        boot->version = xstrdup(version);
    if (words)
        buffer_format(&boot->command_lines, "\nKernel command line:%s\n", words);
    if (early_words)
        memory_replace(&boot->early_command_line, xstrdup(early_words));
    if (cpu && strstr(cpu, " (fam")) {
        OWNED_MEMORY char *name = xmemdup(cpu, (size_t)(strstr(cpu, " (fam") - cpu));

        gathering_add_fact(log->gathering, "the CPU", &log->cpu, name);
    }
    if (strstr(line, "CPU bug present and SMT on") || strstr(line, "VMSCAPE: SMT on"))
        boot->smt = ANSWER_YES;
    if (message_after(line, "SMT: disabled") || message_after(line, "SMT: Force disabled"))
        boot->smt = ANSWER_NO;
    boot->is_virtual |= message_after(line, "Hypervisor detected: ") != NULL;
    return version || words || early_words;
}

static void add_notes(struct boot *boot)
{
    for (const struct note *note = notes; note < notes + COUNT(notes); note++) {
        const char *text = json_text_at(boot->texts, note->name, "Unknown");
        OWNED_MEMORY char *field = xmemdup(note->meaning, strcspn(note->meaning, ":"));

        if (!boot->has_note[note - notes])
            continue;
        if (catalog_has_lead(note->meaning))
            json_object_set_new(boot->texts, note->name, json_string(note->meaning));
        else if (!strcasestr(text, field))
            json_object_set_new(boot->texts, note->name,
                                json_sprintf("%s; %s", text, note->meaning));
    }
}

static void end_log(struct log *log, struct buffer *rest)
{
    struct gathering *gathering = log->gathering;
    struct boot *boot = &log->boot;

    add_notes(boot);
    gathering->logged = json_incref(boot->texts);
    gathering->logged_smt = boot->smt;
    gathering_offer_cpu(gathering, log->cpu);
    if (boot->is_virtual)
        gathering->machine->virtual = gathering->machine->virtual_known = true;
    if (boot->version)
        buffer_format(rest, "\nLinux version %s\n", boot->version);
    if (boot->early_command_line && !boot->command_lines.length)
        buffer_format(rest, "\nBOOT_IMAGE=%s\n", boot->early_command_line);
    buffer_add_text(rest, buffer_text(&boot->command_lines));
    if (log->earlier_boots)
        warnings_add(gathering->warnings, "several-boots",
                     "the log holds %zu boots, and only the last one in the text was read",
                     log->earlier_boots + 1);
}

static char *copy_line(const char *text)
{
    size_t length = strcspn(text, "\n");

    return text_trim(xmemdup(text, length < LONGEST_LINE ? length : LONGEST_LINE));
}

static const char *after_line(const char *text)
{
    text += strcspn(text, "\n");
    return text + (*text != '\0');
}

char *dmesg_take(struct gathering *gathering, const char *text)
{
    SCOPED(log) log = {.gathering = gathering, .cpu = xstrdup("")};
    struct buffer rest = {0};

    begin_boot(&log);
    while (*text && !gathering->failed) {
        const char *end = after_line(text);
        OWNED_MEMORY char *line = copy_line(text);
        OWNED_MEMORY char *next = copy_line(end + rows_margin(end));
        size_t taken = 0;

        if (strpbrk(line, ":-") || strstr(line, "Linux"))
            taken = read_state(&log, line, next)
                        ?: read_note(&log, line, next) || read_fact(&log, line);
        log.has_begun |= taken > 0;
        if (!taken && !lists_parameters_of_init(&log.boot, line))
            buffer_add(&rest, text, (size_t)(end - text));
        text = taken == 2 ? after_line(end) : end;
    }
    end_log(&log, &rest);
    return buffer_take(&rest);
}
