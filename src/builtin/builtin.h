/*
 * The built-in workloads, which run inside the agent's program. Each but the suite does a fixed
 * amount of work, so that `wall` and `cpu` compare too. catalog/workloads.c describes them to the
 * rest of spectax.
 */
#pragma once

#include <stdint.h>
#include <sys/syscall.h>

#include "base/buffer.h"
#include "base/error.h"

/* On i386 the plain name is a 16-bit relic that a kernel may leave out. */
#ifdef SYS_getuid32
#define NULL_CALL SYS_getuid32
#else
#define NULL_CALL SYS_getuid
#endif

bool builtin_exists(const char *name);
/* `argv` is a name, then NAME=VALUE settings. `report` gets a NAME=VALUE line for each result. */
bool builtin_run(const char *const *argv, struct buffer *report, struct error *err);

/* "" when the setting is absent. */
const char *builtin_setting(const char *const *settings, const char *name);
bool builtin_number(const char *const *settings, const char *name, uint64_t *value,
                    struct error *err);
/* The same CPU in every sample: the last one allowed, as the first takes most interrupts. */
bool builtin_pin_to_one_cpu(void);

bool builtin_syscall(const char *const *settings, struct buffer *report, struct error *err);
bool builtin_messaging(const char *const *settings, struct buffer *report, struct error *err);
bool builtin_pingpong(const char *const *settings, struct buffer *report, struct error *err);
bool builtin_suite(const char *const *settings, struct buffer *report, struct error *err);
