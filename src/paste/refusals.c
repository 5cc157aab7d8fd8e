/* Says what a text without any mitigation state is, and what to paste instead. */
#include "base/text.h"
#include "paste/readers.h"

#define SYSFS "the output of 'grep . /sys/devices/system/cpu/vulnerabilities/*'"

static const struct {
    const char *const *signs; /* any one of them */
    const char *cause;
    const char *hint;
} kinds[] = {
    {LIST("Speculation control settings for", "BTIHardwarePresent", "KVAShadowRequired",
          "Windows OS support for "),
     "this is the output of Windows' Get-SpeculationControlSettings, and spectax knows only the "
     "mitigations of Linux and FreeBSD",
     "from a Linux machine, or a Linux guest of this one, paste " SYSFS},
    {LIST("\nbugs :", " bugs :", "\nbugs:"),
     "this is /proc/cpuinfo, whose 'bugs' line names the flaws of the CPU but not whether they are "
     "mitigated",
     "paste " SYSFS ", or of lscpu"},
    {LIST("node_cpu_seconds_total", "node_exporter_build_info", "node_uname_info"),
     "these are the node exporter's metrics, without node_cpu_vulnerabilities_info",
     "start a recent exporter with --collector.cpu_vulnerabilities, or paste " SYSFS},
    {LIST("Security Notes", "OPERATING SYSTEM:", "<PhoronixTestSuite"),
     "this is from the Phoronix Test Suite, but has no security notes that name a vulnerability",
     "paste the output of 'phoronix-test-suite system-info' from a recent version, or " SYSFS},
    {LIST(" inxi: ", " Speed (MHz):", " Speed (MHz) :"),
     "this is the output of inxi, without the CPU's vulnerabilities",
     "paste the output of 'inxi -Ca', or " SYSFS},
    {LIST(" kernel: ", "] Linux version ", "Kernel command line:", " 0.000000]"),
     "this is a kernel's log, but its last boot has no line with a mitigation's state, as under "
     "mitigations=off or when the start of the log is lost",
     "paste " SYSFS},
};

/* With a line end in front, and one space for each run of them. */
static char *single_spaced(const char *text)
{
    struct buffer out = {0};

    buffer_add_text(&out, "\n");
    for (size_t length; *text; text += length + strspn(text + length, " ")) {
        length = strcspn(text, " ");
        buffer_add(&out, text, length);
        buffer_add_text(&out, " ");
    }
    return buffer_take(&out);
}

bool refusals_explain(const struct gathering *gathering, const char *text)
{
    OWNED_MEMORY char *plain = single_spaced(text);
    struct error *err = gathering->err;

    for (size_t i = 0; i < COUNT(kinds) && !gathering->nameless && !gathering->broken_json; i++) {
        for (const char *const *sign = kinds[i].signs; *sign; sign++) {
            if (strstr(plain, *sign)) {
                error_hint(err, "%s", kinds[i].hint);
                return fail(err, ERROR_USAGE, "%s", kinds[i].cause);
            }
        }
    }
    error_hint(err,
               "paste " SYSFS ", of lscpu or of spectre-meltdown-checker; on RHEL 7, of 'grep . "
               "/sys/kernel/debug/x86/*_enabled'; on FreeBSD, of 'sysctl vm.pmap.pti "
               "machdep.mitigations'");
    if (gathering->nameless)
        return fail(err, ERROR_USAGE,
                    "this text has mitigation states without the names of their files, as 'cat' "
                    "prints them, and the set of files differs between kernels");
    return fail(err, ERROR_USAGE, "this text holds no mitigation state%s",
                gathering->broken_json ? ": its JSON is broken or cut short" : "");
}
