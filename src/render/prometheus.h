/* Prometheus's text format. Every metric is a gauge, and its name gets "spectax_" before it. */
#pragma once

#include "base/buffer.h"

void prometheus_add_family(struct buffer *out, const char *name, const char *help);
/*
 * `labels` holds names and values in turn, and ends with NULL. Control characters and invalid UTF-8
 * are replaced. A value that is not finite adds nothing.
 */
void prometheus_add_sample(struct buffer *out, const char *name, const char *const *labels,
                           double value);
