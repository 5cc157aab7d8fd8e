/* Any text as /proc/PID/cgroup. */
#include <stdlib.h>

#include "base/text.h"
#include "estimate/service_name.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    OWNED_MEMORY char *text = xmemdup(data, size);
    enum service_kind kind;

    /* No file of this machine's is read. */
    setenv("SPECTAX_ROOT", "/dev/null", 0);

    OWNED(service_namer) *namer = service_namer_new();
    OWNED_MEMORY char *name = service_name_of(namer, text, &kind);
    OWNED_MEMORY char *printable = text_printable(name ?: "");
    if ((name == NULL) != (kind == SERVICE_PROGRAM) ||
        (name && (!*name || !text_equal(name, printable))))
        abort();
    return 0;
}
