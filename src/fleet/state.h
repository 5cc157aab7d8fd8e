/* A host's mitigation state, and how it differs from its group's. */
#pragma once

#include "fleet/fleet.h"

/*
 * What a fleet keeps of machine_to_json's document: `cpu`, `microcode`, `kernel`, `boot_words`, and
 * under `state` a text for each aspect. NULL when the document describes no machine.
 */
json_t *fleet_machine(const json_t *document);
/* The list of a machine's CPU, microcode and kernel. It takes NULL. */
json_t *fleet_machine_identity(const json_t *machine);
/* Fills the group's `usual`, and its hosts' `differences`. */
void fleet_compare_states(struct fleet *fleet, struct fleet_group *group);
