/* A factor or parameter of the user's own. Its value replaces {NAME}, and nothing else is known. */
#include "switch/switch.h"

static bool own_offer(const struct factor *factor, const char *level, const struct site *site,
                      struct refusal *refusal)
{
    (void)factor;
    (void)level;
    (void)site;
    (void)refusal;
    return true;
}

/* The plan expands every axis in the commands, whatever its switch. */
static void own_ask(const struct factor *factor, const char *level, struct settings *settings)
{
    (void)factor;
    (void)level;
    (void)settings;
}

static char *own_prove(const struct factor *factor, const char *level,
                       const struct readback *readback, struct evidence *evidence)
{
    (void)readback;
    json_object_set_new(json_object_get(evidence->facts, "substituted"), factor->name,
                        json_text(level));
    return NULL;
}

static void own_hint(const struct factor *factor, const struct site *site, struct error *err)
{
    (void)factor;
    (void)site;
    (void)err;
}

const struct switch_ops own_switch = {
    .scope = SCOPE_TEXT,
    .offer = own_offer,
    .ask = own_ask,
    .prove = own_prove,
    .hint = own_hint,
};
