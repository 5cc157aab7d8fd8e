/* What `run` is to run: a workload, an experiment file, a command, or several to compare. */
#pragma once

#include "cli/request.h"
#include "experiment/experiment.h"

bool operands_choose_workload(const struct request *request, struct draft *draft,
                              struct overrides *overrides, struct error *err);
