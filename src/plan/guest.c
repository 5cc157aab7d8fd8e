#include "plan/guest.h"

#include <stdlib.h>

#include "base/parse.h"
#include "base/text.h"

const char *const plan_accel_names[] = {
    [ACCEL_AUTO] = "auto",
    [ACCEL_KVM] = "kvm",
    [ACCEL_TCG] = "tcg",
    NULL,
};

enum {
    GUEST,
    KERNEL,
    ACCEL,
    GUEST_CPU,
    STAGE,
};

static const struct option_row rows[] = {
    {"--guest", NULL, GUEST, "use throw-away QEMU guests that see this machine's files"},
    {"--kernel", "K", KERNEL, "an image with its modules, a .deb, or debian:PACKAGE"},
    {"--accel", "HOW", ACCEL, "auto (default), kvm, or tcg to emulate"},
    {"--guest-cpu", "MODEL", GUEST_CPU, "QEMU's CPU (default: host, or Haswell emulated)"},
    {"--stage", "DIR", STAGE, "copy a folder to a guest disk, at the same path"},
    {0},
};

static bool apply(void *target, int key, const char *value, struct error *err)
{
    struct guest_plan *guest = target;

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
    if (guest->stages.count > PLAN_MOST_STAGES)
        return fail(err, ERROR_USAGE, "at most %d folders may be staged", PLAN_MOST_STAGES);
    return true;
}

struct guest_plan guest_plan_copy(const struct guest_plan *guest)
{
    return (struct guest_plan){
        .enabled = guest->enabled,
        .kernel = guest->kernel ? xstrdup(guest->kernel) : NULL,
        .cpu = guest->cpu ? xstrdup(guest->cpu) : NULL,
        .accel = guest->accel,
    };
}

json_t *guest_plan_to_json(const struct guest_plan *guest)
{
    if (!guest->enabled)
        return json_null();
    return json_pack("{so ss so so}", "kernel", json_path(guest->kernel), "accel",
                     plan_accel_names[guest->accel], "cpu", json_bytes(guest->cpu), "stage",
                     json_bytes_list(&guest->stages));
}

bool guest_plan_from_json(struct guest_plan *guest, const json_t *object)
{
    int accel = text_index(plan_accel_names, json_text_at(object, "accel", ""));

    guest->enabled = json_is_object(object);
    if (!guest->enabled)
        return true;
    guest->kernel = json_to_path(json_object_get(object, "kernel"));
    guest->cpu = json_to_bytes(json_object_get(object, "cpu"));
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
