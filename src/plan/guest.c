#include "plan/guest.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/parse.h"
#include "base/text.h"

const char *const plan_accel_names[] = {
    [ACCEL_AUTO] = "auto",
    [ACCEL_KVM] = "kvm",
    [ACCEL_TCG] = "tcg",
    NULL,
};

#define MOST_VCPUS 254
#define LEAST_MEMORY_MIB 16
#define MOST_MEMORY_MIB (16 << 20)
#define LONGEST_BOOT_S 86400

enum {
    GUEST,
    KERNEL,
    ACCEL,
    GUEST_CPU,
    STAGE,
    VCPUS,
    MEMORY,
    NETWORK,
    BOOT_TIMEOUT,
};

static const struct option_row rows[] = {
    {"--guest", NULL, GUEST,
     "run in temporary QEMU virtual machines that can read this machine's files"},
    {"--kernel", "K", KERNEL,
     "the guest's kernel: an image with its modules, a build tree, a .deb, or "
     "debian:PACKAGE[/SUITE]"},
    {"--accel", "HOW", ACCEL, "auto (default), kvm, or tcg to emulate"},
    {"--guest-cpu", "MODEL", GUEST_CPU,
     "the guest's CPU model (default: host under KVM, Haswell under emulation)"},
    {"--stage", "DIR", STAGE, "copy a directory to a guest disk and mount it at the same path"},
    {"--vcpus", "N", VCPUS, "the number of guest CPUs (default 1, or 2 for smt); --cpus pins them"},
    {"--guest-memory", "SIZE", MEMORY, "the guest's memory, as in 512M or 4G (default 2G)"},
    {"--guest-network", NULL, NETWORK,
     "give the guest network access; this machine is at 10.0.2.2"},
    {"--boot-timeout", "T", BOOT_TIMEOUT,
     "restart a guest once if it prints nothing for this long (default 60s)"},
    {0},
};

/* A bare number is MiB, as for QEMU. */
static bool read_memory(const char *text, size_t *mib, struct error *err)
{
    size_t digits = strspn(text, "0123456789.");
    const char *unit = text + digits + (text[digits] == ' ');
    const char *scale = *unit ? strchr("MGT", toupper((unsigned char)*unit)) : "MGT";
    char *end;
    double size = strtod(text, &end);

    if (digits && end == text + digits && scale &&
        (!*unit || !unit[1] || !strcasecmp(unit + 1, "B") || !strcasecmp(unit + 1, "iB"))) {
        size *= *scale == 'M' ? 1 : *scale == 'G' ? 1 << 10 : 1 << 20;
        if (size >= LEAST_MEMORY_MIB && size <= MOST_MEMORY_MIB) {
            *mib = (size_t)size;
            return true;
        }
    }
    return fail(err, ERROR_USAGE,
                "'%s' is not a size of memory from %dM to 16T, such as 512M or 4G", text,
                LEAST_MEMORY_MIB);
}

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct guest_plan *guest = target;
    uint64_t count = 0;

    switch (key) {
    case KERNEL:
    case GUEST_CPU:
        memory_replace(key == KERNEL ? &guest->kernel : &guest->cpu, xstrdup(value));
        return true;
    case ACCEL:
        guest->accel = (enum accel)text_index(plan_accel_names, value);
        return parse_choice(plan_accel_names, value, err);
    case STAGE:
        strlist_add(&guest->stages, value);
        return true;
    case VCPUS:
        if (!parse_whole(value, 1, MOST_VCPUS, &count, err))
            return false;
        guest->vcpus = (size_t)count;
        return true;
    case MEMORY:
        return read_memory(value, &guest->memory_mib, err);
    case NETWORK:
        guest->network = true;
        return true;
    case BOOT_TIMEOUT:
        return parse_duration(value, &guest->boot_timeout_s, err) &&
               (guest->boot_timeout_s <= LONGEST_BOOT_S ||
                fail(err, ERROR_USAGE, "'%s' is more than a day", value));
    default:
        guest->enabled = true;
        return true;
    }
}

const struct option_table guest_plan_options = {rows, apply};

bool guest_plan_check(const struct guest_plan *guest, struct error *err)
{
    if (!guest->enabled && (guest->kernel || guest->cpu || guest->accel || guest->stages.count))
        return fail(err, ERROR_USAGE, "--kernel, --accel, --guest-cpu and --stage need --guest");
    if (!guest->enabled &&
        (guest->vcpus || guest->memory_mib || guest->network || guest->boot_timeout_s > 0))
        return fail(err, ERROR_USAGE,
                    "--vcpus, --guest-memory, --guest-network and --boot-timeout need --guest");
    if (guest->stages.count > PLAN_MOST_STAGES)
        return fail(err, ERROR_USAGE, "at most %d directories may be staged", PLAN_MOST_STAGES);
    return true;
}

json_t *guest_plan_to_json(const struct guest_plan *guest)
{
    if (!guest->enabled)
        return json_null();
    return json_pack("{so ss so so so so sf sb sb sb}", "kernel", json_path(guest->kernel), "accel",
                     plan_accel_names[guest->accel], "cpu", json_bytes(guest->cpu), "stage",
                     json_bytes_list(&guest->stages), "vcpus", json_count(guest->vcpus),
                     "memory_mib", json_count(guest->memory_mib), "boot_timeout_s",
                     guest->boot_timeout_s, "network", guest->network, "real_features",
                     guest->real_features, "siblings", guest->siblings);
}

bool guest_plan_from_json(struct guest_plan *guest, const json_t *object)
{
    int accel = text_index(plan_accel_names, json_text_at(object, "accel", ""));

    guest->enabled = json_is_object(object);
    if (!guest->enabled)
        return true;
    guest->kernel = json_to_path(json_object_get(object, "kernel"));
    guest->cpu = json_to_bytes(json_object_get(object, "cpu"));
    guest->network = json_is_true(json_object_get(object, "network"));
    guest->real_features = json_is_true(json_object_get(object, "real_features"));
    guest->siblings = json_is_true(json_object_get(object, "siblings"));
    guest->boot_timeout_s =
        fmin(json_number_value(json_object_get(object, "boot_timeout_s")), LONGEST_BOOT_S);
    if ((json_object_get(object, "vcpus") &&
         !json_index_at(object, "vcpus", MOST_VCPUS + 1, &guest->vcpus)) ||
        (json_object_get(object, "memory_mib") &&
         !json_index_at(object, "memory_mib", MOST_MEMORY_MIB + 1, &guest->memory_mib)))
        return false;
    if (accel < 0 || !json_to_bytes_list(json_object_get(object, "stage"), &guest->stages) ||
        guest->stages.count > PLAN_MOST_STAGES)
        return false;
    guest->accel = (enum accel)accel;
    return true;
}

void guest_plan_clear(struct guest_plan *guest)
{
    strlist_clear(&guest->stages);
    free(guest->kernel);
    free(guest->cpu);
}
