/* `spectax report DIR`: the hosts of a fleet, merged. */
#pragma once

#include "cli/report/show.h"
#include "cli/request.h"

/* Returns the exit status. */
int show_folder(const char *folder, const struct request *request, const struct showing *showing);
