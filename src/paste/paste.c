#include "paste/paste.h"

#include <stdlib.h>

#include "base/text.h"
#include "paste/readers.h"

bool paste_read(const char *bytes, size_t length, struct machine *machine, struct strlist *warnings,
                struct error *err)
{
    SCOPED(gathering) gathering = {.machine = machine, .warnings = warnings, .err = err};
    SCOPED(rows) rows = {0};
    OWNED_MEMORY char *clean = rows_clean(bytes, length);

    machine_begin(machine);
    rows_split(documents_take(&gathering, clean), &rows);
    facts_read(&gathering, &rows);
    listing_read(&gathering, &rows);
    checker_read(&gathering, &rows);
    return gathering_finish(&gathering);
}
