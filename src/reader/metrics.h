/* From the agent's raw facts to a sample's metrics. */
#pragma once

#include "agent/protocol.h"
#include "reader/number.h"
#include "reader/pattern.h"
#include "reader/unit.h"

#define METRIC_SERVER_CPU "server_cpu"
#define METRIC_SERVER_CPU_PER_REQUEST "server_cpu_per_request"
/* A metric of this name that the user gives counts the requests of a sample. */
#define METRIC_REQUESTS "requests"
/* The requests that failed, as a tool's reader or the user's own metric counts them. */
#define METRIC_ERRORS "errors"

/* Those that every sample has. */
struct usage_metric {
    const char *name;
    const char *unit;
};

extern const struct usage_metric metrics_of_usage[];
extern const size_t metrics_of_usage_count;

/* NaN for another name. */
double metrics_usage_value(const struct outcome *outcome, const char *name);

/* Why a number that was read may not be the one that was meant. */
enum doubt {
    DOUBT_NONE,
    DOUBT_PART_OF_NUMBER,
    DOUBT_UNSEEN_MIDDLE,
    DOUBT_BOTH_STREAMS,
    DOUBT_SEVERAL_VALUES,
};

struct printed_value {
    struct number number;
    struct printed_unit unit;
    enum doubt doubt;
};

/* Searches stdout, then stderr. */
bool metrics_read(const struct outcome *outcome, const struct pattern *pattern,
                  enum number_style style, struct printed_value *value, struct error *err);
const char *metrics_doubt_text(enum doubt doubt);
/* Whether the middle of a stream was too long to keep. */
bool metrics_output_has_gap(const struct outcome *outcome);
/* The whole lines of stdout, then of stderr, as plain text. */
char *metrics_output_text(const struct outcome *outcome);
/* Adds the end of both streams to an error. */
void metrics_show_output(const struct outcome *outcome, struct error *err);
