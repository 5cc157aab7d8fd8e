/* What a machine's state means for a deployment that has certain attack vectors. */
#pragma once

#include "machine/exposure.h"

struct threat {
    struct deployment deployment;
    struct strlist guarding; /* active mechanisms that guard one of its vectors */
    struct strlist idle;     /* the other active ones */
    struct strlist gaps;     /* vulnerabilities that are open, or may be, along one of them */
    struct strlist other_gaps;
    char *boot_line;          /* NULL where it cannot be told; a note then says why */
    struct strlist gaps_left; /* those that may be open after booting that line */
    struct strlist given_up;  /* closed now, and opened by that line */
    unsigned given_up_vectors;
    struct openings open; /* the vectors of all gaps */
    struct strlist notes;
};

void threat_assess(const struct machine *machine, const struct deployment *deployment,
                   struct threat *threat);
/* The vectors that an active mechanism guards on this machine. */
unsigned threat_guarded_by(const struct machine *machine, const char *mechanism);
/* Whether some state comes from the kernel's log, which does not show all that is open. */
bool threat_rests_on_log(const struct machine *machine);
json_t *threat_to_json(const struct threat *threat);
void threat_clear(struct threat *threat);

/*
 * Boot parameters that open none of `vectors` beyond what is open now. Asking again after booting
 * with them gives the same answer. NULL where there are none; a note then says why.
 */
char *advice_boot_line(const struct machine *machine, unsigned vectors, struct strlist *notes);
/* The vectors whose mitigations must stay on if these are to stay closed. */
unsigned advice_vectors_to_keep(unsigned threat);
