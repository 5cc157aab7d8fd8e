/* Nested JSON as a flat object of texts, which can be listed and compared. */
#pragma once

#include "base/json.h"

/* Keys are paths, as in "ssbd status". What is null or empty is left out. */
json_t *facts_flatten(const json_t *object);
/* Removes what `other` does not say as well. */
void facts_keep_shared(json_t *facts, const json_t *other);
/* What a machine's record says that bears on a measurement. */
json_t *facts_of_machine(const json_t *machine);
