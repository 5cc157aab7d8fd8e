/* The kernel's attack vectors, and the kinds of deployment that have them. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

enum vector {
    USER_KERNEL = 1 << 0,
    USER_USER = 1 << 1,
    GUEST_HOST = 1 << 2,
    GUEST_GUEST = 1 << 3,
    CROSS_THREAD = 1 << 4,

    TO_KERNEL = USER_KERNEL | GUEST_HOST,
    FROM_USER = USER_KERNEL | USER_USER,
    FROM_GUEST = GUEST_HOST | GUEST_GUEST,
    ANY_DOMAIN = FROM_USER | FROM_GUEST,
    ANY_VECTOR = ANY_DOMAIN | CROSS_THREAD,
};

struct deployment {
    const char *name;
    unsigned vectors;
    const char *assumes;
};

/* Adds their names, spelt as in `mitigations=auto,no_user_kernel`. */
void catalog_vector_names(unsigned vectors, struct strlist *names);
/* Adds what a mitigation for each one protects, such as "the kernel from processes". */
void catalog_vector_boundaries(unsigned vectors, struct strlist *phrases);
/* The vector that an option such as "no_user_kernel" names, or 0. */
unsigned catalog_dropped_vector(const char *option);
/* A kind of deployment, or a list of vectors. */
bool catalog_parse_deployment(const char *text, struct deployment *deployment, struct error *err);
