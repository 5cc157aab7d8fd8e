/* Sections of the status page that other commands show too. */
#pragma once

#include "machine/machine.h"
#include "status/page.h"

void status_page_heading(const struct page *page, const struct machine *machine);
void status_page_mechanisms(const struct page *page, const struct machine *machine);
