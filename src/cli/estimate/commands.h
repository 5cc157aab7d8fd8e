/* Commands that price a workload without switching anything. */
#pragma once

#include "cli/commands.h"
