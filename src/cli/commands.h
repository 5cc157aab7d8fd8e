/* Each returns the exit status. */
#pragma once

#include "cli/options.h"

int command_tour(struct request *request);
int command_status(struct request *request);
int command_explain(struct request *request);
int command_factors(struct request *request);
int command_workloads(struct request *request);
int command_run(struct request *request);
int command_resume(struct request *request);
int command_report(struct request *request);
