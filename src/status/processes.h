/* The speculation state of processes, written out. */
#pragma once

#include "machine/process.h"
#include "status/page.h"

json_t *status_process_to_json(const struct process *process);
void status_page_process(const struct page *page, const struct process *process);
void status_page_processes(const struct page *page, const struct processes *processes);
