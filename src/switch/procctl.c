/* FreeBSD's procctl, by which root turns PTI off for one process at its next exec. */
#include <errno.h>

#include "base/text.h"
#include "platform/speculation.h"
#include "switch/switch.h"

static bool procctl_offer(const struct factor *factor, const char *level, const struct site *site,
                          struct refusal *refusal)
{
    (void)factor;
    (void)level;
    return !site->venue->boots_kernels ||
           switch_refuse(refusal, REFUSAL_OTHER_SWITCH,
                         "with --reboot, the whole kernel is switched");
}

static enum pti pti_of(const struct factor *factor, const char *level)
{
    return catalog_level(factor, level)->protects ? PTI_ON : PTI_OFF;
}

static void procctl_ask(const struct factor *factor, const char *level, struct settings *settings)
{
    settings->pti = pti_of(factor, level);
}

static char *procctl_prove(const struct factor *factor, const char *level,
                           const struct readback *readback, struct evidence *evidence)
{
    int64_t state = readback->outcome->facts.pti;
    enum pti wanted = pti_of(factor, level);

    if (readback->stage == STAGE_START)
        return NULL;
    if (state == -EPERM)
        return xstrdup("only root may switch PTI for a process");
    if (state < 0)
        return xformat("the kernel refuses procctl (%s)", strerror((int)-state));
    if (state != wanted)
        return xstrdup(wanted == PTI_ON ? "the kernel booted without PTI, so no process can have it"
                                        : "the kernel ignored procctl");
    json_object_set_new(evidence->facts, factor->name,
                        json_pack("{ss}", "procctl", state == PTI_ON ? "on" : "off"));
    return NULL;
}

static void procctl_hint(const struct factor *factor, const struct site *site, struct error *err)
{
    (void)factor;
    (void)site;
    error_hint(err, "run it as root on a kernel with vm.pmap.pti=1, or add --reboot");
}

const struct switch_ops procctl_switch = {
    .scope = SCOPE_PROCESS,
    .offer = procctl_offer,
    .ask = procctl_ask,
    .prove = procctl_prove,
    .hint = procctl_hint,
};
