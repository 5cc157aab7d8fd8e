/* A machine from text that someone pasted. Nothing here does I/O. */
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "machine/machine.h"

#define PASTE_LIMIT ((size_t)16 << 20)

/* `bytes` are UTF-8, in any form that docs/status.md lists, such as one line of Phoronix's security
 * notes. The machine is the caller's to clear, after a failure too. */
bool paste_read(const char *bytes, size_t length, struct machine *machine,
                struct warnings *warnings, struct error *err);
