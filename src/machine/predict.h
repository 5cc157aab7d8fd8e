/* What a machine would report after booting another line. Callers use machine/exposure.h. */
#pragma once

#include "machine/boot_options.h"
#include "machine/inference.h"

/* Each bit settles facts that the present state may hide. With none set, the likelier holds. */
enum guess {
    GUESS_OLD_MICROCODE = 1 << 0,
    GUESS_RARE_MODEL = 1 << 1,
    GUESS_EIBRS = 1 << 2,
    GUESS_NO_SIBLINGS = 1 << 3,
    GUESS_AMD = 1 << 4,
    GUESS_OLD_KERNEL = 1 << 5,
    GUESS_NEW_KERNEL = 1 << 6,
    GUESS_LIMIT = 1 << 7,
};

struct guesses {
    unsigned chosen;
    unsigned needed; /* the bits that a prediction has looked at */
};

/* One run of a kernel's selection. */
struct selection {
    const struct machine *machine;
    struct guesses *guesses;
    unsigned version;
    struct boot_options options;
    bool smt; /* on at first if the CPU has it; this and the rest are the outcome */
    bool pti;
    char **texts; /* by the machine's vulnerabilities; NULL where no rule applies */
};

/*
 * Fills `booted`, which lists the same vulnerabilities in the same order. A text that the line
 * does not change is the machine's own, unless `model_only`.
 */
void predict_boot(const struct machine *machine, const char *line, struct guesses *guesses,
                  bool model_only, struct machine *booted);

/* For the rules of each architecture. */
bool selection_guess(struct selection *selection, enum guess guess);
/* Does nothing unless the kernel lists the vulnerability as affecting this CPU. */
void selection_report(struct selection *selection, const char *name, const char *format, ...)
    PRINTF(3, 4);
void predict_x86(struct selection *selection);
