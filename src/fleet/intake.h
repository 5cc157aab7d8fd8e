/* Tells what a file is from what it holds, and gives it to its host. */
#pragma once

#include <stdio.h>

#include "fleet/fleet.h"

#define FLEET_NOTE_ENDING ".failed"

/* `path` is as the report shows it. The stream must be one that can be rewound. */
void fleet_add_file(struct fleet *fleet, const char *host, const char *path, FILE *stream);
/* A file that should have been a host's. */
void fleet_add_damaged(struct fleet *fleet, const char *host, const char *path, const char *reason);
/* One that is nobody's. */
void fleet_add_foreign(struct fleet *fleet, const char *path, const char *reason);
