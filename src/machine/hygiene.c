/* Checks for what may disturb a measurement on this machine. None of them waits or samples. */
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "base/text.h"
#include "machine/process.h"
#include "machine/system.h"

#define CPU_DIRECTORY "/sys/devices/system/cpu/"
/* Runnable tasks for each CPU. */
#define BUSY_LOAD 0.5
#define SPOILING_LOAD 4.0
#define NOTABLE_STEAL 0.02
#define SPOILING_STEAL 0.2
#define DEBUG_NOTE "debug options slow the kernel, so costs differ from a production kernel's"

enum level {
    FINE,
    NOTE,
    SPOILS,
};

/* Options that slow the kernel even when unused, and a file that reveals each one if the
 * configuration cannot be read. */
static const struct {
    const char *name;
    const char *trace;
} debug_options[] = {
    {"LOCKDEP", "/proc/lockdep"},
    {"PROVE_LOCKING", "/proc/lockdep_chains"},
    {"LOCK_STAT", "/proc/lock_stat"},
    {"KASAN_GENERIC", NULL},
    {"KASAN_SW_TAGS", NULL},
    {"KASAN", NULL},
    {"KCSAN", "/sys/module/kcsan"},
    {"KMSAN", NULL},
    {"DEBUG_KMEMLEAK", "/sys/module/kmemleak"},
    {"DEBUG_PAGEALLOC_ENABLE_DEFAULT", NULL},
    {"DEBUG_OBJECTS", NULL},
    {"DEBUG_SPINLOCK", NULL},
    {"DEBUG_MUTEXES", NULL},
    {"DEBUG_ATOMIC_SLEEP", NULL},
    {"SLUB_DEBUG_ON", NULL},
    {"GCOV_PROFILE_ALL", NULL},
    {"KCOV_INSTRUMENT_ALL", NULL},
};

static void add(json_t *checks, const char *key, const char *value, enum level level,
                const char *note)
{
    static const char *const names[] = {[FINE] = "fine", [NOTE] = "note", [SPOILS] = "spoils"};
    OWNED_MEMORY char *printable = text_printable(value);

    if (*value)
        json_object_set_new(checks, key,
                            json_pack("{ss ss ss?}", "value", printable, "level", names[level],
                                      "note", level == FINE ? NULL : note));
}

static enum level grade(double value, double notable, double spoiling)
{
    return value >= spoiling ? SPOILS : value >= notable ? NOTE : FINE;
}

static bool read_config(const char *path, struct strlist *options)
{
    OWNED_MEMORY char *whole = machine_path(path);
    gzFile file = gzopen(whole, "rbe");
    char line[256];
    bool any = false;

    if (!file)
        return false;
    while (gzgets(file, line, sizeof(line))) {
        const char *name = text_after(line, "CONFIG_");

        any |= name != NULL;
        for (size_t i = 0; name && i < COUNT(debug_options); i++)
            if (*name == *debug_options[i].name &&
                text_after(text_after(name, debug_options[i].name) ?: "", "=y"))
                strlist_add_once(options, debug_options[i].name);
    }
    gzclose(file);
    return any;
}

static void check_debug_options(const struct machine *machine, json_t *checks)
{
    OWNED_MEMORY char *installed = xformat("/boot/config-%s", machine->kernel);
    OWNED_MEMORY char *boot_line = os_linux.command_line();
    SCOPED(strlist) options = {0};
    bool configured = read_config("/proc/config.gz", &options) || read_config(installed, &options);

    for (size_t i = 0; i < COUNT(debug_options); i++) {
        OWNED_MEMORY char *trace = machine_path(debug_options[i].trace ?: "");

        if (debug_options[i].trace && access(trace, F_OK) == 0)
            strlist_add_once(&options, debug_options[i].name);
    }
    for (const char *const *word = LIST("slub_debug", "slab_debug", "debug_pagealloc=on"); *word;
         word++)
        if (text_has_word(boot_line, *word))
            strlist_add(&options, *word);

    OWNED_MEMORY char *found = strlist_join(&options, ", ");
    if (options.count)
        add(checks, "debug_options", found, SPOILS, DEBUG_NOTE);
    else
        add(checks, "debug_options", configured ? "none" : "unknown", configured ? FINE : NOTE,
            "the kernel's configuration is in neither /proc/config.gz nor /boot");
}

static void check_frequency(json_t *checks)
{
    SCOPED(strlist) paths = {0};
    SCOPED(strlist) governors = {0};
    OWNED_MEMORY char *no_turbo = machine_read(CPU_DIRECTORY "intel_pstate/no_turbo");
    OWNED_MEMORY char *boost = machine_read(CPU_DIRECTORY "cpufreq/boost");
    bool turbo = *no_turbo ? text_equal(no_turbo, "0") : text_equal(boost, "1");

    machine_glob(CPU_DIRECTORY "cpu[0-9]*/cpufreq/scaling_governor", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        OWNED_MEMORY char *one = machine_read(paths.items[i]);

        if (*one)
            strlist_add_once(&governors, one);
    }

    OWNED_MEMORY char *governor = strlist_join(&governors, ", ");
    add(checks, "governor", governor, text_equal(governor, "performance") ? FINE : NOTE,
        "the CPU frequency changes with the load, which adds noise; the 'performance' governor "
        "keeps it constant");
    if (*no_turbo || *boost)
        add(checks, "turbo", turbo ? "on" : "off", turbo ? NOTE : FINE,
            "the CPU frequency depends on temperature and on the other cores, which adds noise");
}

static void check_load(const struct machine *machine, json_t *checks)
{
    OWNED_MEMORY char *text = os_read(FACT_LOAD);
    double each = strtod(text, NULL) / (double)(machine->cpu_count ?: 1);

    text[strcspn(text, " ")] = '\0';
    add(checks, "load", text, grade(each, BUSY_LOAD, SPOILING_LOAD),
        "other work competed for the CPUs in the last minute");
}

static void check_steal(json_t *checks)
{
    struct cpu_ticks ticks = os_linux.cpu_ticks();
    double total = ticks.busy + ticks.idle + ticks.io_wait + ticks.stolen;

    if (!(total > 0))
        return;

    double share = ticks.stolen / total;
    OWNED_MEMORY char *value = xformat("%.1f%% since boot", 100 * share);
    add(checks, "steal", value, grade(share, NOTABLE_STEAL, SPOILING_STEAL),
        "the hypervisor has been giving these CPUs' time to other virtual machines");
}

static void check_battery(json_t *checks)
{
    SCOPED(strlist) paths = {0};
    const char *value = "";

    machine_glob("/sys/class/power_supply/*/status", &paths);
    for (size_t i = 0; i < paths.count && !text_equal(value, "discharging"); i++) {
        OWNED_MEMORY char *state = machine_read(paths.items[i]);
        OWNED_MEMORY char *supply = file_parent(paths.items[i]);
        OWNED_MEMORY char *scope_path = xformat("%s/scope", supply);
        OWNED_MEMORY char *scope = machine_read(scope_path);

        /* A mouse has a battery too. */
        if (!text_equal(scope, "Device"))
            value = text_equal(state, "Discharging") ? "discharging" : "on mains";
    }
    add(checks, "battery", value, text_equal(value, "discharging") ? SPOILS : FINE,
        "on battery the firmware limits the CPU frequency; plug the machine in");
}

static void check_clock_source(json_t *checks)
{
    OWNED_MEMORY char *source = os_read(FACT_CLOCK_SOURCE);
    bool slow = text_index(LIST("hpet", "acpi_pm", "pit", "jiffies", "refined-jiffies", "ACPI-fast",
                                "ACPI-safe", "i8254"),
                           source) >= 0;

    add(checks, "clock_source", source, slow ? SPOILS : FINE,
        "reading the time needs a system call with this clock source, so mitigations cost more "
        "than on other machines");
}

static void check_inheritance(const struct machine *machine, json_t *checks)
{
    SCOPED(process) self = {0};
    struct error ignored = {0};

    if (!process_read(machine, "self", &self, &ignored))
        return;
    add(checks, "seccomp", self.filtered ? "a filter is inherited" : "none",
        self.filtered ? NOTE : FINE, "every system call runs the filter, in the baseline too");
    for (size_t i = 0; i < COUNT(self.controls); i++) {
        const struct cause *cause = self.controls[i].cause;
        OWNED_MEMORY char *key = xformat("inherited_%s", process_control_names[i]);

        if (cause && !cause->machine_wide)
            add(checks, key, cause->name, SPOILS,
                cause->forced
                    ? "it is forced on for every process that spectax starts, so the baseline "
                      "includes its cost too; 'spectax status --processes' shows how to fix that"
                    : "it is on for every process that spectax starts, unless it is the factor "
                      "that is varied");
    }
}

static void survey_linux(const struct machine *machine, json_t *checks)
{
    check_debug_options(machine, checks);
    check_frequency(checks);
    add(checks, "core_types", machine->mixed_cores ? "mixed" : "one",
        machine->mixed_cores ? NOTE : FINE,
        "timings may fall into two clusters: choose one type with --cpus");
    check_load(machine, checks);
    check_steal(checks);
    check_battery(checks);
    check_clock_source(checks);
    check_inheritance(machine, checks);
}

static void survey_freebsd(const struct machine *machine, json_t *checks)
{
    /* Each sysctl exists only in a kernel that was built with the option. */
    OWNED_MEMORY char *witness = machine_sysctl("debug.witness.watch");
    OWNED_MEMORY char *invariants = machine_sysctl("kern.features.invariants");
    const char *found = witness && invariants ? "WITNESS, INVARIANTS"
                        : witness             ? "WITNESS"
                        : invariants          ? "INVARIANTS"
                                              : NULL;

    add(checks, "debug_options", found ?: "none", found ? SPOILS : FINE, DEBUG_NOTE);
    check_load(machine, checks);
    check_clock_source(checks);
}

char *hygiene_title(const char *key)
{
    static const char *const titles[] = {"load average", "steal time", "CPU frequency governor",
                                         "kernel debug options"};
    int index = text_index(LIST("load", "steal", "governor", "debug_options"), key);

    return text_replace(index < 0 ? key : titles[index], "_", " ");
}

json_t *hygiene_survey(const struct machine *machine)
{
    static void (*const surveys[])(const struct machine *, json_t *) = {
        [OS_LINUX] = survey_linux,
        [OS_FREEBSD] = survey_freebsd,
    };
    json_t *checks = json_object();

    surveys[machine->os](machine, checks);
    return checks;
}
