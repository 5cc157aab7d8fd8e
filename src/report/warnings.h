/* What a reader must know before trusting the numbers. */
#pragma once

#include "report/report.h"

/* Those that the run recorded, then those that its numbers give. */
void warnings_list(const struct report *report, struct strlist *warnings);
