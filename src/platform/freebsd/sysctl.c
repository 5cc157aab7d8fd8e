#include "platform/sysctl.h"

#include <cpuid.h>
#include <kenv.h>
#include <stdlib.h>
#include <sys/types.h>
/* After the types, which it needs. */
#include <sys/sysctl.h>

#include "base/buffer.h"
#include "base/text.h"

#define LONGEST_VALUE 1024
#define CPUID_7_EDX_MD_CLEAR (1U << 10)

const bool platform_is_freebsd = true;

static char *read_md_clear(void)
{
    unsigned ignored;
    unsigned edx = 0;

    __get_cpuid_count(7, 0, &ignored, &ignored, &ignored, &edx);
    return xstrdup(edx & CPUID_7_EDX_MD_CLEAR ? "1" : "0");
}

static char *read_load(void)
{
    double load;

    return getloadavg(&load, 1) == 1 ? xformat("%.2f", load) : NULL;
}

/* One of CTLTYPE_*, or 0. */
static unsigned type_of(const char *name)
{
    int query[CTL_MAXNAME + 2] = {CTL_SYSCTL, CTL_SYSCTL_OIDFMT};
    size_t length = CTL_MAXNAME;
    unsigned kind_and_format[32];
    size_t size = sizeof(kind_and_format);

    if (sysctlnametomib(name, query + 2, &length) < 0 ||
        sysctl(query, (unsigned)length + 2, kind_and_format, &size, NULL, 0) < 0)
        return 0;
    return kind_and_format[0] & CTLTYPE;
}

char *platform_read_sysctl(const char *name)
{
    union {
        unsigned char bytes[LONGEST_VALUE];
        int ints[LONGEST_VALUE / sizeof(int)];
        long longs[LONGEST_VALUE / sizeof(long)];
    } value;
    size_t size = sizeof(value);
    SCOPED(buffer) text = {0};

    if (text_equal(name, MD_CLEAR_NAME))
        return read_md_clear();
    if (text_equal(name, "vm.loadavg"))
        return read_load();

    unsigned type = type_of(name);
    if (!type || sysctlbyname(name, &value, &size, NULL, 0) < 0)
        return NULL;
    /* The state strings come with no NUL. */
    if (type == CTLTYPE_STRING)
        return xmemdup(value.bytes, size);
    if (type == CTLTYPE_INT || type == CTLTYPE_UINT)
        for (size_t i = 0; i < size / sizeof(int); i++)
            buffer_format(&text, "%s%d", i ? " " : "", value.ints[i]);
    else if (type == CTLTYPE_LONG || type == CTLTYPE_ULONG)
        for (size_t i = 0; i < size / sizeof(long); i++)
            buffer_format(&text, "%s%ld", i ? " " : "", value.longs[i]);
    else
        for (size_t i = 0; i < size; i++)
            buffer_format(&text, size == 1 ? "%u" : "%02x", value.bytes[i]);
    return xstrdup(buffer_text(&text));
}

bool platform_write_sysctl(const char *name, int value)
{
    return sysctlbyname(name, NULL, NULL, &value, sizeof(value)) == 0;
}

char *platform_read_kenv(const char *name)
{
    char value[KENV_MVALLEN + 1] = "";

    return kenv(KENV_GET, name, value, KENV_MVALLEN) < 0 ? NULL : xstrdup(value);
}
