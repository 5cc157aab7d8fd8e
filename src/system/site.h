/* Where a study runs and what it may do there. A command makes one site, and passes it on. */
#pragma once

#include "agent/protocol.h"
#include "machine/machine.h"
#include "system/user.h"

/* What the rest of spectax needs to know of a venue. How it runs samples is in venue/venue.h. */
struct venue_kind {
    const char *name;
    const char *flag;   /* the option that selects it, or NULL for the default */
    const char *basis;  /* of its figures */
    unsigned switches;  /* the enum switch_kind values that work in it */
    bool boots_kernels; /* every block boots kernels of its own */
    /* Samples run under another kernel than spectax does, so the host's state is not theirs. */
    bool is_isolated;
    bool restarts_host; /* the study goes on in other processes, after reboots */
    const char *hint;   /* what to try when a boot does not give a level */
};

/* The first is the host as it stands. The table ends with a NULL name. */
extern const struct venue_kind venue_kinds[];

const struct venue_kind *venue_kind_named(const char *name);

enum consent {
    CONSENT_CHANGE_SYSTEM = 1 << 0,
    CONSENT_REBOOT = 1 << 1,
};

struct site {
    const struct venue_kind *venue;
    unsigned consent;
    struct identity user;
    struct machine machine; /* the host, with its hygiene surveyed */
    /* What PR_GET_SPECULATION_CTRL tells spectax itself, or -errno. A workload inherits this. */
    int64_t speculation[SPECULATION_CONTROLS];
};

/* Describes this machine. The site starts as the host, with no consent. */
void site_open(struct site *site);
void site_clear(struct site *site);
/* Whether a guest would probably run on the real CPU. Only starting one proves it. */
bool site_has_kvm(const struct site *site);
