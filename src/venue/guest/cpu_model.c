/*
 * QEMU's emulator drops a model's speculation controls, and most models predate the microcode that
 * added them. Forced back on, they are accepted and do nothing, which lets a kernel select its
 * mitigations as on the real CPU.
 */
#include "venue/guest/cpu_model.h"

#include <stdlib.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "catalog/mechanisms.h"
#include "machine/snapshot.h"

#define INTEL_SANDY_BRIDGE 42
#define INTEL_SKYLAKE_SERVER 85 /* Cascade Lake from stepping 5 */
#define INTEL_ICE_LAKE 106
#define INTEL_KNIGHTS_MILL 133
#define AMD_BULLDOZER 0x15
#define AMD_ZEN 0x17

/* Those that are safe to force. With any other, the guest would use what is not emulated. */
static const char *const harmless[] = {
    "spec-ctrl", "stibp",    "ssbd",      "md-clear",        "flush-l1d", "ibpb",    "ibrs",
    "amd-stibp", "amd-ssbd", "virt-ssbd", "stibp-always-on", "amd-psfd",  "topoext", NULL};

struct facts {
    bool is_intel;
    json_int_t family;
    json_int_t model;
    json_int_t stepping;
    struct strlist unavailable;
};

static void facts_clear(struct facts *facts)
{
    strlist_clear(&facts->unavailable);
}

static bool ask_qemu(const char *option, const struct target *target, struct facts *facts,
                     struct error *err)
{
    OWNED_MEMORY char *path = target_find_qemu(target, err);
    OWNED_JSON json_t *answers = json_object();
    SCOPED(buffer) questions = {0};
    SCOPED(buffer) output = {0};
    SCOPED(strlist) lines = {0};

    buffer_add_text(&questions, "{'execute':'qmp_capabilities'}\n");
    for (const char *const *name =
             LIST("vendor", "family", "model", "stepping", "unavailable-features");
         *name; name++)
        buffer_format(&questions,
                      "{'execute':'qom-get','id':'%s','arguments':"
                      "{'path':'/machine/unattached/device[0]','property':'%s'}}\n",
                      *name, *name);
    buffer_add_text(&questions, "{'execute':'quit'}\n");

    OWNED_FD int input = file_in_memory("questions", questions.data, questions.length);
    if (!path ||
        !child_run_tool(
            &(struct tool){.argv = LIST(target->qemu, "-nodefaults", "-no-user-config", "-display",
                                        "none", "-S", "-machine", target->machine, "-accel", "tcg",
                                        "-cpu", option, "-qmp", "stdio"),
                           .path = path,
                           .input_fd = &input,
                           .output = &output},
            err))
        return false;

    strlist_split(&lines, buffer_text(&output), "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        OWNED_JSON json_t *answer = json_loads(lines.items[i], 0, NULL);

        json_object_set(answers, json_text_at(answer, "id", ""), json_object_get(answer, "return"));
    }
    facts->is_intel = text_equal(json_text_at(answers, "vendor", ""), "GenuineIntel");
    facts->family = json_integer_value(json_object_get(answers, "family"));
    facts->model = json_integer_value(json_object_get(answers, "model"));
    facts->stepping = json_integer_value(json_object_get(answers, "stepping"));

    const json_t *unavailable = json_object_get(answers, "unavailable-features");
    return (unavailable && json_to_bytes_list(unavailable, &facts->unavailable)) ||
           fail(err, ERROR_FAILED, "QEMU does not say which features it cannot emulate");
}

/* What current microcode gives the real CPU. */
static const char *microcode_features(const struct facts *facts)
{
    if (facts->is_intel)
        return facts->family == 6 && facts->model >= INTEL_SANDY_BRIDGE
                   ? ",spec-ctrl=on,stibp=on,ssbd=on,md-clear=on"
                   : "";
    return facts->family >= AMD_ZEN         ? ",ibpb=on,amd-stibp=on,amd-ssbd=on"
           : facts->family >= AMD_BULLDOZER ? ",ibpb=on,virt-ssbd=on"
                                            : "";
}

static bool has_enhanced_ibrs(const struct facts *facts)
{
    if (!facts->is_intel || facts->family != 6)
        return strlist_has(&facts->unavailable, "auto-ibrs");
    return facts->model == INTEL_SKYLAKE_SERVER
               ? facts->stepping >= 5
               : facts->model >= INTEL_ICE_LAKE && facts->model != INTEL_KNIGHTS_MILL;
}

static bool add_real_features(struct cpu_model *model, const struct target *target,
                              struct error *err)
{
    SCOPED(facts) facts = {0};
    struct buffer option = {0};
    int length = (int)strcspn(model->name, ",");

    if (!ask_qemu(model->name, target, &facts, err))
        return false;
    /* The user's own features come later, and so win. */
    buffer_format(&option, "%.*s%s%s", length, model->name, microcode_features(&facts),
                  model->name + length);
    for (size_t i = 0; i < facts.unavailable.count; i++)
        if (text_index(harmless, facts.unavailable.items[i]) < 0)
            buffer_format(&option, ",-%s", facts.unavailable.items[i]);
    /* With IBPB and one thread a core, Linux 6.1 would stop using Safe RET on Zen 1 and 2. */
    if (!facts.is_intel && facts.family == AMD_ZEN && !strcasestr(model->name, "ibpb"))
        buffer_add_text(&option, ",-ibpb");
    buffer_add_text(&option, ",x-force-features=on");
    memory_replace(&model->option, buffer_take(&option));
    /* Not every QEMU can announce these two. Kernels before 6.15 ignore the parameter. */
    if (has_enhanced_ibrs(&facts))
        model->boot_words =
            facts.is_intel ? "setcpuid=ibrs_enhanced,flush_l1d" : "setcpuid=ibrs_enhanced";
    else if (facts.is_intel && *microcode_features(&facts))
        model->boot_words = "setcpuid=flush_l1d";
    return true;
}

/*
 * By default QEMU hides the features that it has no name for, such as Automatic IBRS in 7.2. With
 * invtsc the guest would use a clock that runs on while it is paused. An AMD guest sees sibling
 * threads only with topoext.
 */
static char *pass_host_through(const char *own_features)
{
    OWNED_MEMORY char *cpuinfo = machine_read("/proc/cpuinfo");

    return xformat("host,migratable=off,invtsc=off%s%s",
                   text_has_word(cpuinfo, "topoext") ? ",topoext=on" : "", own_features);
}

bool cpu_model_explain(const char *qemu_output, struct error *err)
{
    if (!strstr(qemu_output, "unable to find CPU model"))
        return false;
    error_hint(err, "QEMU's -cpu help lists them for each architecture");
    return fail(err, ERROR_USAGE, "--guest-cpu: QEMU has no such model for this kernel");
}

bool cpu_model_settle(struct cpu_model *model, const char *name, const struct guest_plan *guest,
                      const struct target *target, struct error *err)
{
    int length = (int)strcspn(name, ",");
    OWNED_MEMORY char *base = xmemdup(name, (size_t)length);
    bool is_host = text_equal(base, "host");

    *model = (struct cpu_model){xstrdup(name), xstrdup(name), ""};
    if (is_host && guest->accel != ACCEL_KVM) {
        error_hint(err, "under emulation, name a model such as Skylake-Server or EPYC-Milan");
        return fail(err, ERROR_UNAVAILABLE, "the CPU model host needs KVM");
    }
    if (target->arch != ARCH_X86 || !guest->real_features || strstr(name, "x-force-features"))
        return true;
    if (guest->accel != ACCEL_KVM)
        return add_real_features(model, target, err) || cpu_model_explain(err->output, err);
    if (is_host)
        memory_replace(&model->option, pass_host_through(name + length));
    return true;
}

void cpu_model_clear(struct cpu_model *model)
{
    free(model->name);
    free(model->option);
    *model = (struct cpu_model){0};
}
