#include "plan/boots.h"

#include <stdlib.h>

#include "base/text.h"

static char *boot_words(const struct plan *plan, size_t cell)
{
    struct buffer words = {0};

    for (size_t axis = 0; axis < plan->axis_count; axis++) {
        const struct level *level = plan_level(plan, cell, axis);

        if (!level || !level->boot)
            continue;
        buffer_separate(&words, " ");
        buffer_add_text(&words, level->boot);
    }
    return buffer_take(&words);
}

void boots_list(const struct plan *plan, struct boots *boots)
{
    for (size_t cell = 0; cell < plan->cell_count; cell++) {
        OWNED_MEMORY char *words = boot_words(plan, cell);
        size_t at = 0;

        while (at < boots->count && !text_equal(boots->items[at].words, words))
            at++;
        if (at == boots->count)
            APPEND(boots->items, boots->count)->words = TAKE(words);
        *APPEND(boots->items[at].cells, boots->items[at].cell_count) = cell;
    }
}

void boots_clear(struct boots *boots)
{
    for (size_t i = 0; i < boots->count; i++) {
        free(boots->items[i].words);
        free(boots->items[i].cells);
    }
    free(boots->items);
    *boots = (struct boots){0};
}
