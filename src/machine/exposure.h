/*
 * What is open on a machine, along which attack vectors, under a command line. Whatever advises a
 * user or asks for consent gets its answer here. There is no I/O, so a recorded machine serves too.
 *
 * A `line` is a whole kernel command line: a parameter of the present one that it lacks is taken
 * away, and "" gives the kernel's defaults. NULL means the machine as it runs now. On FreeBSD a
 * line holds settings such as "hw.ibrs_disable=1", and one that it does not name keeps its value.
 *
 * What is not known to be closed is open. Where the present state hides a fact, such as the
 * microcode under mitigations=off, every case is tried and the answers are joined. Except in
 * exposure_unlisted, only the vulnerabilities that the machine lists are judged.
 */
#pragma once

#include "base/strlist.h"
#include "machine/inference.h"

struct opening {
    const char *name; /* of a vulnerability; it belongs to the machine */
    unsigned vectors; /* of enum vector, and never 0 */
};

/* Sorted by name. */
struct openings {
    struct opening *items;
    size_t count;
};

/* A protection that each task may ask for counts as closed. */
void exposure_of(const struct machine *machine, const char *line, struct openings *openings);
/*
 * What `line` opens that `base` does not. This sees more than the difference of two exposure_of
 * answers: one field of spectre_v2 lost while another was open already, a protection for all tasks
 * reduced to those that ask, and the loss of a mitigation that the kernel calls incomplete.
 */
void exposure_beyond(const struct machine *machine, const char *line, const char *base,
                     struct openings *openings);
/* The same, as names added to a list. Returns the vectors. */
unsigned exposure_list(const struct machine *machine, const char *line, const char *base,
                       struct strlist *names);

/*
 * A mechanism also guards against what is newer than the kernel, as IBRS did against Retbleed. This
 * adds each vulnerability that it serves, that the machine does not list, and that `line` opens
 * beyond `base` on a common CPU of the same vendor. It sorts `names`, and returns the vectors.
 */
unsigned exposure_unlisted_for(const struct machine *machine, const struct mechanism *mechanism,
                               const char *line, const char *base, struct strlist *names);
/* The same for each mechanism that runs under `base`. */
unsigned exposure_unlisted(const struct machine *machine, const char *line, const char *base,
                           struct strlist *names);

/* The vectors along which one vulnerability is open, or with NULL any. */
unsigned openings_vectors(const struct openings *openings, const char *name);
/* Adds each that is open along one of `vectors`, unless the list has it. */
void openings_names(const struct openings *openings, unsigned vectors, struct strlist *names);
void openings_clear(struct openings *openings);

/*
 * The machine as it would most likely describe itself after booting `line`: ask it with
 * machine_runs, or read its `mechanisms` and `smt`. Clear it with machine_clear. Where a fact is
 * hidden this assumes current microcode, so never conclude from it that something is closed.
 */
void exposure_predict(const struct machine *machine, const char *line, struct machine *booted);

/*
 * `line` with `words` in place of whatever it says about the same parameters: "pti=on" replaces
 * "nopti" too. Only parameters that affect mitigations are kept of `line`.
 */
char *exposure_apply_words(const char *line, const char *words);

/*
 * exposure_list for common affected CPUs, where the real one is unknown, as in an import. `arch` is
 * an enum arch. Unless `is_amd` is unknown, only that vendor counts.
 */
unsigned typical_exposure(unsigned arch, enum answer is_amd, const char *line, const char *base,
                          struct strlist *names);
