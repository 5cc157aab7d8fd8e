#include "cli/estimate/top_screen.h"

#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/console.h"
#include "machine/machine.h"
#include "render/figures.h"
#include "report/observed/observed.h"

#define LEAST_COLUMNS 80
#define LEAST_LINES 10
#define HEADER_LINE 4
#define ESCAPE 27
#define ESCAPE_WAIT_MS 50

#define LEAST_NAME_WIDTH 20
#define MOST_NAME_WIDTH 44
/* From the kind to the range, and then each mechanism's column. */
#define FIGURES_WIDTH 47
#define MECHANISM_WIDTH 11

static SCREEN *terminal;

bool top_screen_open(struct error *err)
{
    setlocale(LC_CTYPE, "");
    terminal = newterm(NULL, stdout, stdin);
    if (!terminal || !tigetstr("cup")) {
        top_screen_clear(&(struct top_screen){0});
        error_hint(err, "set TERM to your terminal's type, or use 'spectax assess'");
        return fail(err, ERROR_USAGE, "top cannot draw on this terminal (TERM=%s)",
                    getenv("TERM") ?: "");
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_WAIT_MS);
    return true;
}

void top_screen_clear(struct top_screen *screen)
{
    if (terminal) {
        endwin();
        delscreen(TAKE(terminal));
    }
    cost_estimate_free(screen->estimate);
    free(screen->selected);
}

static int compare_services(const void *left_item, const void *right_item, void *order_item)
{
    const struct cost_sheet *left = left_item;
    const struct cost_sheet *right = right_item;
    enum top_order order = *(const enum top_order *)order_item;
    double difference = order == ORDER_BY_COST
                            ? right->total.value * right->cpu_s - left->total.value * left->cpu_s
                        : order == ORDER_BY_SHARE ? right->total.value - left->total.value
                        : order == ORDER_BY_CPU   ? right->cpu_s - left->cpu_s
                                                  : 0;

    return difference > 0 ? 1 : difference < 0 ? -1 : strcmp(left->name, right->name);
}

static void sort(struct top_screen *screen)
{
    struct cost_estimate *estimate = screen->estimate;

    if (estimate && estimate->service_count)
        qsort_r(estimate->services, estimate->service_count, sizeof(*estimate->services),
                compare_services, &screen->order);
}

void top_screen_update(struct top_screen *screen, struct cost_estimate *estimate)
{
    cost_estimate_free(screen->estimate);
    screen->estimate = estimate;
    sort(screen);
}

static int service_count(const struct top_screen *screen)
{
    return screen->estimate ? (int)screen->estimate->service_count : 0;
}

/* The first row until the user has chosen one, and -1 if the chosen one has not run lately. */
static int selected_row(const struct top_screen *screen)
{
    for (int row = 0; row < service_count(screen); row++) {
        const struct cost_sheet *service = &screen->estimate->services[row];

        if (!screen->selected ||
            (service->kind == screen->selected_kind && text_equal(service->name, screen->selected)))
            return row;
    }
    return -1;
}

static int within(int value, int least, int most)
{
    return value > most ? (most > least ? most : least) : value < least ? least : value;
}

static void move_by(struct top_screen *screen, int rows)
{
    if (screen->shows_detail) {
        screen->first_row += rows;
    } else if (service_count(screen)) {
        const struct cost_sheet *service =
            &screen->estimate
                 ->services[within(selected_row(screen) + rows, 0, service_count(screen) - 1)];

        memory_replace(&screen->selected, xstrdup(service->name));
        screen->selected_kind = service->kind;
    }
}

static bool handle_key(struct top_screen *screen, int key)
{
    static const char order_keys[] = "mscn";
    const char *order = key > 0 && key < 128 ? strchr(order_keys, key) : NULL;

    if (order) {
        screen->order = (enum top_order)(order - order_keys);
        sort(screen);
    } else if (key == KEY_UP || key == 'k' || key == KEY_DOWN || key == 'j') {
        move_by(screen, key == KEY_UP || key == 'k' ? -1 : 1);
    } else if (key == KEY_PPAGE || key == KEY_NPAGE) {
        move_by(screen, (key == KEY_PPAGE ? -1 : 1) * (LINES - HEADER_LINE - 2));
    } else if (key == '\n' || key == '\r' || key == KEY_ENTER || key == ESCAPE) {
        move_by(screen, 0);
        screen->shows_detail = key != ESCAPE && !screen->shows_detail && screen->selected;
        screen->first_row = 0;
    }
    return key != 'q';
}

/* Whatever is too long runs into the next line, which is drawn after it. */
static void put_line(int line, const char *text)
{
    move(line, 0);
    clrtoeol();
    addstr(text);
}

static void draw_summary(const struct cost_estimate *estimate)
{
    const struct cost_sheet *whole = &estimate->whole;
    OWNED_MEMORY char *finding = observed_estimate_finding(estimate);
    const char *warning =
        warnings_has(&whole->warnings, "calls-not-counted")
            ? " System calls were not counted (that needs root), so the ranges are wide."
            : "";
    SCOPED(buffer) text = {0};
    SCOPED(strlist) wrapped = {0};

    buffer_format(&text,
                  "spectax top: %.2f CPUs busy in the last %.1f s, %.2f of them with mitigations\n",
                  whole->cpu_s / whole->wall_s, whole->wall_s,
                  whole->total.value * whole->cpu_s / whole->wall_s);
    if (isnan(whole->total.value))
        buffer_truncate(&text, 0);
    layout_paragraph(&text, &(struct style){.width = (size_t)COLS - 1}, TONE_PLAIN, 0, "%s%s",
                     whole->cpu_s > 0 ? finding : "The machine is idle.",
                     whole->cpu_s > 0 ? warning : "");
    strlist_split(&wrapped, buffer_text(&text), "\n");
    for (int line = 0; line < HEADER_LINE; line++)
        put_line(line, (size_t)line < wrapped.count ? wrapped.items[line] : "");
}

/* The name is cut where the figures begin, by drawing them over it. */
static void put_row(int line, const char *name, int name_width, const char *figures, attr_t look)
{
    attrset((int)look);
    put_line(line, name);
    mvprintw(line, name_width, "%-*s", COLS - name_width, figures);
    mvchgat(line, 0, -1, look, 0, NULL);
    attrset(A_NORMAL);
}

static char *figures_of(const struct cost_sheet *service, const struct cost_sheet *whole,
                        size_t mechanisms)
{
    double busy = service->cpu_s / whole->wall_s;
    OWNED_MEMORY char *share = figures_percent(service->total.value, false);
    OWNED_MEMORY char *marked = xformat("%s%s", service->is_floor ? ">" : "", share);
    OWNED_MEMORY char *range = figures_percent_range(service->total, false);
    struct buffer text = {0};

    buffer_format(&text, " %-9s %6.1f %6.1f %7s %14s", service_kind_names[service->kind],
                  100 * busy, 100 * busy * service->total.value, marked, range);
    for (size_t i = 0; i < mechanisms; i++) {
        const struct priced *one = cost_sheet_find(service, whole->priced[i].mechanism);
        OWNED_MEMORY char *part = figures_percent(one ? one->share.value : NAN, false);

        buffer_format(&text, "%*s", MECHANISM_WIDTH, part);
    }
    return buffer_take(&text);
}

static void draw_list(struct top_screen *screen)
{
    static const char *const orders[] = {"%MITIG", "SHARE", "%CPU", "name"};
    const struct cost_sheet *whole = &screen->estimate->whole;
    int rows = LINES - HEADER_LINE - 2;
    int mechanisms = within((COLS - LEAST_NAME_WIDTH - FIGURES_WIDTH) / MECHANISM_WIDTH, 0,
                            (int)whole->priced_count);
    int name_width =
        within(COLS - FIGURES_WIDTH - mechanisms * MECHANISM_WIDTH - 1, 0, MOST_NAME_WIDTH);
    int selected = selected_row(screen);
    SCOPED(buffer) header = {0};

    draw_summary(screen->estimate);
    buffer_format(&header, " %-9s %6s %6s %7s %14s", "KIND", "%CPU", "%MITIG", "SHARE", "RANGE");
    for (int i = 0; i < mechanisms; i++)
        buffer_format(&header, "%*.*s", MECHANISM_WIDTH, MECHANISM_WIDTH - 1,
                      whole->priced[i].mechanism);
    put_row(HEADER_LINE, "SERVICE", name_width, header.data, A_REVERSE);

    screen->first_row = within(screen->first_row, 0, service_count(screen) - rows);
    if (selected >= 0)
        screen->first_row = within(screen->first_row, selected - rows + 1, selected);
    for (int row = screen->first_row; row < screen->first_row + rows && row < service_count(screen);
         row++) {
        const struct cost_sheet *service = &screen->estimate->services[row];
        OWNED_MEMORY char *figures = figures_of(service, whole, (size_t)mechanisms);

        put_row(HEADER_LINE + 1 + row - screen->first_row, service->name, name_width, figures,
                row == selected ? A_BOLD | A_UNDERLINE : A_NORMAL);
    }

    OWNED_MEMORY char *keys =
        xformat("By %s. Sort: m %%MITIG, s SHARE, c %%CPU, n name. Enter: details. q: quit",
                orders[screen->order]);
    put_line(LINES - 1, keys);
}

/* The service as `spectax estimate` would show it alone. */
static void describe_service(const struct cost_estimate *estimate, int row, struct buffer *text)
{
    struct cost_estimate alone = {.subject = estimate->services[row].name,
                                  .basis = estimate->basis,
                                  .machine = estimate->machine,
                                  .whole = estimate->services[row],
                                  .entry = estimate->entry};
    alone.whole.name = NULL;

    OWNED_JSON json_t *record = cost_estimate_to_json(&alone);
    struct style style = {.width = (size_t)COLS - 1, .ascii = console_style().ascii};

    format_write(&text_format, observed_estimate_view(record),
                 &(struct printer){.text = text, .style = style});
}

static void draw_detail(struct top_screen *screen)
{
    SCOPED(buffer) text = {0};
    int line_count = 0;

    if (selected_row(screen) < 0)
        buffer_format(&text, "%s used no CPU time since the last update.\n", screen->selected);
    else
        describe_service(screen->estimate, selected_row(screen), &text);
    for (size_t i = 0; i < text.length; i++)
        line_count += text.data[i] == '\n';
    screen->first_row = within(screen->first_row, 0, line_count - (LINES - 1));

    char *rest = text.data;
    for (int line = -screen->first_row; rest && line < LINES - 1; line++) {
        const char *next = strsep(&rest, "\n");

        if (line >= 0)
            put_line(line, next);
    }
    attrset(A_REVERSE);
    put_line(LINES - 1, "Arrow keys: scroll. Enter or Esc: back to the list. q: quit");
    attrset(A_NORMAL);
}

bool top_screen_refresh(struct top_screen *screen)
{
    for (int key; (key = getch()) != ERR;)
        if (!handle_key(screen, key))
            return false;
    erase();
    if (COLS < LEAST_COLUMNS || LINES < LEAST_LINES)
        printw("spectax top needs a window of %d columns and %d lines. q: quit", LEAST_COLUMNS,
               LEAST_LINES);
    else if (!screen->estimate)
        addstr("Watching this machine...");
    else if (screen->shows_detail)
        draw_detail(screen);
    else
        draw_list(screen);
    refresh();
    /* A terminal that has hung up is always readable, and has no keys. */
    return isatty(STDIN_FILENO);
}
