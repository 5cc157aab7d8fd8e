/* `top` watches processes, which only Linux can, so this build needs no terminal library. */
#include "cli/estimate/top_screen.h"

bool top_screen_open(struct error *err)
{
    return fail(err, ERROR_UNAVAILABLE, "top is Linux-only");
}

void top_screen_update(struct top_screen *screen, struct cost_estimate *estimate)
{
    (void)screen;
    cost_estimate_free(estimate);
}

bool top_screen_refresh(struct top_screen *screen)
{
    (void)screen;
    return false;
}

void top_screen_clear(struct top_screen *screen)
{
    (void)screen;
}
