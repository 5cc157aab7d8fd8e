/* The instruction at which the plugin logs its totals: a long NOP that no compiler emits. */
#pragma once

#define MARKER_BYTES 0x0f, 0x1f, 0x80, 0x53, 0x50, 0x54, 0x58

static inline void marker_run(void)
{
#define TEXT_OF(...) #__VA_ARGS__
#define EXPANDED_TEXT_OF(...) TEXT_OF(__VA_ARGS__)
    __asm__ volatile(".byte " EXPANDED_TEXT_OF(MARKER_BYTES) : : : "memory");
}
