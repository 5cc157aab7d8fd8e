#include "render/prometheus.h"

#include <math.h>

#include "base/text.h"

void prometheus_add_family(struct buffer *out, const char *name, const char *help)
{
    buffer_format(out, "# HELP spectax_%s %s\n# TYPE spectax_%s gauge\n", name, help, name);
}

void prometheus_add_sample(struct buffer *out, const char *name, const char *const *labels,
                           double value)
{
    if (!isfinite(value))
        return;
    buffer_format(out, "spectax_%s{", name);
    for (; *labels; labels += 2) {
        OWNED_MEMORY char *text = text_printable(labels[1]);

        buffer_format(out, "%s=\"", labels[0]);
        for (const char *at = text; *at; at++)
            buffer_format(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
        buffer_add_text(out, labels[2] ? "\"," : "\"");
    }
    buffer_format(out, "} %.12g\n", value);
}
