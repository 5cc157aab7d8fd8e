/* Any bytes as the output of a tool: a reading is sound, or there is an error that says why. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "fuzz/target.h"
#include "reader/tools/tools.h"

static bool is_sound(const struct tool_reader *reader, const struct reading *reading)
{
    double headline = reading->values[reading->headline].value;

    for (size_t i = 0; reader->metrics[i].name; i++) {
        struct number number = reading->values[i];

        if (!isnan(number.value) && !(isfinite(number.value) && number.value >= 0 &&
                                      isfinite(number.step) && number.step >= 0))
            return false;
    }
    return !isnan(headline) && reading->requests != 0 &&
           (reading->warnings.texts.count || (headline > 0 && reading->errors == 0));
}

static bool are_sound(const struct benchmarks *set)
{
    for (size_t i = 0; i < set->sample_count; i++) {
        struct number headline = set->samples[i].values[set->headline];

        if (set->samples[i].benchmark >= set->names.count || isinf(headline.value) ||
            headline.value < 0)
            return false;
    }
    return set->sample_count > 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    OWNED_MEMORY char *text = text_plain((const char *)data, size);
    SCOPED(reading) reading = {0};
    struct error err = {0};
    size_t count = 1;

    while (tool_readers[count])
        count++;

    /* The last byte picks the reader: all of them on every input would be too slow. */
    const struct tool_reader *reader = tool_readers[size ? data[size - 1] % count : 0];
    if (tool_read(reader, text, &reading, &err) ? !is_sound(reader, &reading) : !*err.message)
        abort();

    SCOPED(benchmarks) set = {0};
    err = (struct error){0};
    if (tool_read_all(reader, text, &set, &err) ? !are_sound(&set) : !*err.message)
        abort();

    /* A seed reaches its own reader whatever its last byte is. */
    reader = size % 2 ? tool_recognise(text) : NULL;
    if (reader && tool_read(reader, text, &reading, &err) && !is_sound(reader, &reading))
        abort();
    return 0;
}
