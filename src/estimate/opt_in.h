/* Prices the mitigations that a process can turn on for itself, by turning them on in a child. */
#pragma once

#include "estimate/observations.h"

/*
 * Adds to the observations' primitives the prices that the workload needs, or that `with` names:
 * "ssbd", "stibp" and "ibpb_curve". Each takes under a second once, and is then cached for this
 * CPU, microcode and kernel. One that cannot be measured here is left out.
 */
void opt_in_add_prices(struct observations *observations, const struct strlist *with);

/*
 * Varied pieces of ordinary library and kernel code. The first OPT_IN_SHORT_PIECES run little of
 * their code twice, and the others are computations.
 */
#define OPT_IN_SHORT_PIECES 8
extern void (*const opt_in_pieces[])(void);
extern const size_t opt_in_piece_count;

/* The share of their time that a speculation control takes: [lowest, mean, highest]. Or NULL. */
json_t *opt_in_measure_slowdown(unsigned long control);
/* Pairs of the time between two processes' switches and what IBPB adds to it. Or NULL. */
json_t *opt_in_measure_ibpb(void);
