#include "cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"

/* Drawing makes the terminal work while a sample runs, so it is rare. */
#define REDRAW_NS (250 * NS_PER_MS)
#define NARROWEST 20

static bool json_wanted;
static int results_fd = STDOUT_FILENO;
static int write_failure;

static struct {
    char *text;
    double left_s;
    bool at_most;
    int64_t since_ns;
    int64_t drawn_ns;
    bool visible;
    bool off;
} shown;

static bool is_terminal(int fd)
{
    return isatty(fd) && !text_equal(getenv("TERM") ?: "", "dumb");
}

static struct style style_of(int fd)
{
    struct winsize window = {0};
    long columns = strtol(getenv("COLUMNS") ?: "", NULL, 10);
    struct style style = {.colour = is_terminal(fd) && !*(getenv("NO_COLOR") ?: "")};

    if (columns > 0)
        style.width = (size_t)columns;
    else if (ioctl(fd, TIOCGWINSZ, &window) == 0)
        style.width = window.ws_col;
    if (style.width && style.width < NARROWEST)
        style.width = NARROWEST;
    return style;
}

struct style console_style(void)
{
    struct style style = style_of(results_fd);

    style.width = style.width ?: CONSOLE_DEFAULT_WIDTH;
    return style;
}

static void erase_progress(void)
{
    if (shown.visible)
        file_write_all(STDERR_FILENO, "\r\033[K", 4);
    shown.visible = false;
}

static void draw_progress(void)
{
    if (!shown.text || clock_now_ns() - shown.drawn_ns < REDRAW_NS)
        return;

    double left_s = shown.left_s - clock_seconds_since(shown.since_ns);
    OWNED_MEMORY char *left = units_duration(ceil(left_s));
    OWNED_MEMORY char *lead =
        left_s > 0 ? xformat("[%s %s left] ", shown.at_most ? "at most" : "about", left)
                   : xstrdup("");
    SCOPED(buffer) line = {0};
    struct style style = {.width = (style_of(STDERR_FILENO).width ?: CONSOLE_DEFAULT_WIDTH) - 1};

    layout_paragraph(&line, &style, TONE_PLAIN, 0, "%s%s", lead, shown.text);
    OWNED_MEMORY char *drawn = xformat("\r%.*s\033[K", (int)strcspn(line.data, "\n"), line.data);
    file_write_all(STDERR_FILENO, drawn, strlen(drawn));
    shown.drawn_ns = clock_now_ns();
    shown.visible = true;
}

static bool is_progress_shown(void)
{
    shown.off = shown.off || (!shown.text && !is_terminal(STDERR_FILENO));
    return !shown.off;
}

static void show_progress(const char *text, double left_s, bool at_most)
{
    if (!is_progress_shown())
        return;
    memory_replace(&shown.text, xstrdup(text));
    shown.left_s = left_s;
    shown.at_most = at_most;
    shown.since_ns = clock_now_ns();
    draw_progress();
}

void console_hide_progress(void)
{
    shown.off = true;
}

static void say(enum tone tone, const char *lead, const char *text)
{
    struct style style = style_of(STDERR_FILENO);
    SCOPED(buffer) out = {0};

    erase_progress();
    layout_paragraph(&out, &style, tone, 2, "%s%s", lead, text);
    file_write_all(STDERR_FILENO, out.data, out.length);
}

static void show_note(const char *text)
{
    say(TONE_PLAIN, "spectax: ", text);
}

static void show_output(int stream, const char *bytes, size_t length)
{
    file_write_all(stream ? STDERR_FILENO : STDOUT_FILENO, bytes, length);
}

const struct progress console_progress = {show_note, show_progress, draw_progress, show_output,
                                          is_progress_shown};

void console_warn(const char *text)
{
    say(TONE_NOTICE, "spectax: warning: ", text);
}

void console_note(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    OWNED_MEMORY char *text = xvformat(format, arguments);
    va_end(arguments);
    show_note(text);
}

void console_use_json(void)
{
    int kept = json_wanted ? -1 : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

    /* Whatever else writes to stdout, such as the workload, now lands on stderr. */
    if (kept >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        results_fd = kept;
    json_wanted = true;
}

bool console_is_json(void)
{
    return json_wanted;
}

bool console_streams_are_one(void)
{
    struct stat out;
    struct stat other;

    return fstat(results_fd, &out) == 0 && fstat(STDERR_FILENO, &other) == 0 &&
           out.st_dev == other.st_dev && out.st_ino == other.st_ino;
}

void console_print(const struct buffer *text)
{
    erase_progress();
    if (!file_write_all(results_fd, text->data, text->length))
        write_failure = errno;
}

void console_print_json(json_t *document)
{
    OWNED_JSON json_t *whole = json_pack("{si}", "format", JSON_OUTPUT_FORMAT);
    SCOPED(buffer) text = {0};

    json_object_update_new(whole, document);
    json_add_line(&text, whole, JSON_INDENT(2));
    console_print(&text);
}

static int status_of(const struct error *err)
{
    static const enum exit_status statuses[] = {
        [ERROR_NONE] = EXIT_FAILED,         [ERROR_FAILED] = EXIT_FAILED,
        [ERROR_USAGE] = EXIT_USAGE,         [ERROR_UNAVAILABLE] = EXIT_UNAVAILABLE,
        [ERROR_THRESHOLD] = EXIT_THRESHOLD,
    };

    return err->kind == ERROR_INTERRUPTED ? EXIT_SIGNAL + interrupt_signal()
                                          : (int)statuses[err->kind];
}

int console_explain(const struct error *err)
{
    SCOPED(strlist) lines = {0};

    say(TONE_BAD, "spectax: ", err->message);
    strlist_split(&lines, err->output, "\n");
    if (lines.count)
        say(TONE_PLAIN, "  ", "its output ends with:");
    for (size_t i = 0; i < lines.count; i++)
        say(TONE_PLAIN, "  | ", lines.items[i]);
    if (*err->hint)
        say(TONE_PLAIN, "  hint: ", err->hint);
    return status_of(err);
}

json_t *console_error_json(const struct error *err)
{
    /* A sample's failure goes on into reports, while `read` only quotes the text it was given. */
    OWNED_MEMORY char *message =
        err->cell_number ? error_public_message(err) : xstrdup(err->message);

    return json_pack("{ss si so so so}", "kind", error_kind_name(err->kind), "status",
                     status_of(err), "message", json_text(message), "hint",
                     json_text(*err->hint ? err->hint : NULL), "output",
                     json_text(*err->output ? err->output : NULL));
}

int console_fail(const struct error *err)
{
    if (json_wanted)
        console_print_json(json_pack("{so}", "error", console_error_json(err)));
    return console_explain(err);
}

int console_finish(int status)
{
    erase_progress();
    /* A reader such as `head` may leave when it has seen enough. */
    if (!write_failure || write_failure == EPIPE)
        return status;
    console_note("cannot write to standard output: %s", strerror(write_failure));
    return status ? status : EXIT_FAILED;
}
