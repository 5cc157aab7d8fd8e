/* What `spectax top` draws, and what its keys do. */
#pragma once

#include "estimate/cost_estimate.h"

enum top_order {
    ORDER_BY_COST,
    ORDER_BY_SHARE,
    ORDER_BY_CPU,
    ORDER_BY_NAME,
};

/* Zero-initialise it. */
struct top_screen {
    struct cost_estimate *estimate; /* NULL until the first has been taken */
    enum top_order order;
    char *selected; /* a service's name, which holds while the rows move */
    enum service_kind selected_kind;
    bool shows_detail;
    int first_row; /* that is in view, of the list or of the detail */
};

/* Takes over the terminal, until top_screen_clear gives it back. */
bool top_screen_open(struct error *err);
/* Takes over the estimate. */
void top_screen_update(struct top_screen *screen, struct cost_estimate *estimate);
/* Handles the keys that are waiting, and draws. Returns false if the user quits. */
bool top_screen_refresh(struct top_screen *screen);
void top_screen_clear(struct top_screen *screen);
