/* Which system this machine runs, and the facts that Linux and FreeBSD keep in different places. */
#pragma once

#include "base/error.h"

/* Where a stand-in has a file for each sysctl. A snapshot uses the same paths. */
#define SYSCTL_FOLDER "/sysctl/"

/* A stand-in is FreeBSD when it has the sysctl kern.ostype, whatever system spectax runs on. */
bool machine_is_freebsd(void);
/* On FreeBSD, fails with "`what` is Linux-only". */
bool machine_require_linux(const char *what, struct error *err);

/* Trimmed, or NULL with the cause in errno. */
char *machine_sysctl(const char *name);

/* These are "" where the kernel does not say. */
char *machine_release(void);
char *machine_boot_id(void);
/* FreeBSD has no line: there, the loader's variables for PTI and for a trial, in Linux's words. */
char *machine_boot_line(void);
