/* Commands that change the machine, or put it back. */
#pragma once

#include "cli/commands.h"
