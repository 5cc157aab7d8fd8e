/* Timestamp-counter cycles of each primitive on real CPUs. docs/estimate.md has the source. */
#include "estimate/model.h"

#include "base/text.h"

#define INTEL "GenuineIntel"
#define AMD "AuthenticAMD"

#define SKYLAKE_CYCLES \
    { \
        84, 191, 518, 4537, 130, 19, 570, 0 \
    }

/*
 * In the order of enum primitive. IBRS added 2.9 unmitigated calls' time to a call on Skylake, in
 * the figures posted with call depth tracking. eIBRS adds 210 cycles to one entry in 8 to 20.
 */
static const struct generation {
    const char *name;
    const char *vendor;
    int family;
    int models[4][2]; /* first and last */
    int steppings[2];
    double cycles[PRIMITIVES]; /* 0: not needed on that CPU at the time */
} generations[] = {
    {"Broadwell",
     INTEL,
     6,
     {{0x3d, 0x3d}, {0x47, 0x47}, {0x4f, 0x4f}, {0x56, 0x56}},
     {0, 15},
     {89, 206, 610, 5573, 130, 28, 0, 0}},
    {"Skylake",
     INTEL,
     6,
     {{0x4e, 0x4e}, {0x5e, 0x5e}, {0x8e, 0x8e}, {0x9e, 0x9e}},
     {0, 15},
     SKYLAKE_CYCLES},
    {"Skylake", INTEL, 6, {{0x55, 0x55}}, {0, 4}, SKYLAKE_CYCLES},
    {"Cascade Lake", INTEL, 6, {{0x55, 0x55}}, {5, 7}, {113, 0, 458, 340, 120, 49, 0, 15}},
    {"Ice Lake client", INTEL, 6, {{0x7d, 0x7e}}, {0, 15}, {50, 0, 0, 2455, 40, 21, 0, 15}},
    {"Ice Lake server",
     INTEL,
     6,
     {{0x6a, 0x6a}, {0x6c, 0x6c}},
     {0, 15},
     {77, 0, 0, 836, 69, 50, 0, 15}},
    {"Zen", AMD, 0x17, {{0x01, 0x2f}}, {0, 15}, {116, 0, 0, 7370, 114, 25, 0, 0}},
    {"Zen 2",
     AMD,
     0x17,
     {{0x30, 0x4f}, {0x60, 0x7f}, {0x90, 0xaf}},
     {0, 15},
     {99, 0, 0, 1088, 68, 14, 0, 0}},
    {"Zen 3", AMD, 0x19, {{0x01, 0x0f}, {0x20, 0x5f}}, {0, 15}, {138, 0, 0, 808, 94, 13, 0, 0}},
};

static bool is_between(double value, const int ends[2])
{
    return value >= ends[0] && value <= ends[1];
}

static bool is_of(const struct generation *generation, const json_t *cpu)
{
    if (!text_equal(json_text_at(cpu, "vendor", ""), generation->vendor) ||
        number_at(cpu, "family") != generation->family ||
        !is_between(number_at(cpu, "stepping"), generation->steppings))
        return false;
    for (size_t i = 0; i < COUNT(generation->models) && generation->models[i][0]; i++)
        if (is_between(number_at(cpu, "model"), generation->models[i]))
            return true;
    return false;
}

struct interval published_cycles(const json_t *cpu, enum primitive primitive,
                                 const char **generation)
{
    struct interval span = RANGE_UNKNOWN;

    *generation = NULL;
    for (const struct generation *row = generations; row < generations + COUNT(generations);
         row++) {
        double cycles = row->cycles[primitive];

        if (cycles <= 0)
            continue;
        if (is_of(row, cpu)) {
            *generation = row->name;
            return range_exact(cycles);
        }
        span.low = fmin(span.low, cycles);
        span.high = fmax(span.high, cycles);
    }
    span.value = sqrt(span.low * span.high);
    return span;
}
