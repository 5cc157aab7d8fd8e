/* Random machines, boot lines and threats, on the model of the kernel. */
#pragma once

#include "support/check.h"

#include "base/random.h"
#include "machine/machine.h"
#include "support/kernel_model.h"

struct subject {
    struct cpu cpu;
    int version;
    bool shows_flags;
    bool shows_line;
    bool shows_version;
};

/* Seed it before each round. */
extern struct random dice;

bool one_in(size_t count);
struct subject make_subject(void);
char *make_line(void);
unsigned make_threat(void);
/* Boots the model, and gives spectax what a user would paste. Returns that text. */
char *boot(const struct subject *subject, const char *line, struct booted *booted,
           struct machine *machine);
/* A sysctl that no paste shows makes eIBRS count as vulnerable, and only eIBRS reveals it. */
bool is_hidden_ebpf(const struct subject *subject, const char *paste, enum bug bug);

/* cmocka cuts a long message short. */
#define assert_in(story, condition, ...) \
    assert_that((condition) || fprintf(stderr, "%s\n", story) < 0, __VA_ARGS__)
