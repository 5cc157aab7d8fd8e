#include "base/progress.h"

static void drop_text(const char *text)
{
    (void)text;
}

static void drop_output(int stream, const char *bytes, size_t length)
{
    (void)stream;
    (void)bytes;
    (void)length;
}

static void drop_progress(const char *text, double left_s, bool at_most)
{
    (void)text;
    (void)left_s;
    (void)at_most;
}

static void drop_tick(void)
{
}

static bool never_shown(void)
{
    return false;
}

const struct progress progress_silent = {drop_text, drop_progress, drop_tick, drop_output,
                                         never_shown};

void progress_note(const struct progress *progress, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    progress->note(text);
}
