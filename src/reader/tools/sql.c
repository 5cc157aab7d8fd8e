/* The SQL shells time each statement. A script's time is their sum. */
#include "base/text.h"
#include "reader/tools/readers.h"

enum {
    ELAPSED,
    ERRORS,
    SERVER_TIME = FIRST_OWN_FACT,
    ERROR_CODES,
    SO_FAR, /* what the current statement's earlier results took, where it can have several */
};

static const struct tool_metric metrics[] = {
    [ELAPSED] = {TIME_METRIC("elapsed")},
    [ERRORS] = {COUNT_METRIC(METRIC_ERRORS)},
    {0},
};

static bool take_time(struct scan *scan)
{
    scan_add(scan, REQUESTS, (struct number){1, 0});
    return rule_add(scan);
}

static bool conclude(struct scan *scan)
{
    if (scan_or_zero(scan, REQUESTS) > 1)
        scan_warn(scan, "elapsed is the sum of the times of several statements");
    if (scan_or_zero(scan, ERRORS) > 0 && !scan_has(scan, REQUESTS))
        scan_set(scan, REQUESTS, 0);
    scan_add(scan, ERRORS, (struct number){0});
    return true;
}

/* For the shells that also time a statement that fails. */
static bool conclude_with_failures_timed(struct scan *scan)
{
    conclude(scan);
    if (scan_has(scan, REQUESTS))
        scan_set(scan, REQUESTS, fmax(0, scan->facts[REQUESTS].value - scan->facts[ERRORS].value));
    return true;
}

#define PSQL_TIME(form) "^" form, take_time, .into = {ELAPSED}, .unit = 1e-3

/* The server's word for an error opens the line, or follows the place in a file. */
static bool count_psql_error(struct scan *scan)
{
    const char *word = strstr(scan->line, scan->rule->form);

    if (word == scan->line || text_after(scan->line, "psql:"))
        return rule_count(scan);
    return true;
}

#define PSQL_ERROR(word) word, count_psql_error, .into = {ERRORS}

static const struct rule psql_rules[] = {
    {"ERROR: canceling statement", .act = rule_refuse},
    {"^FATAL:", .act = rule_refuse},
    {"^psql:*FATAL:", .act = rule_refuse},
    {"^psql: error:", .act = rule_refuse},
    {"server closed the connection unexpectedly", .act = rule_refuse},
    {"connection to server was lost", .act = rule_refuse},
    {PSQL_ERROR("ERROR:")},
    {PSQL_ERROR("FEHLER:")},
    {PSQL_ERROR("ERREUR:")},
    {PSQL_ERROR("ERRORE:")},
    {PSQL_ERROR("FEL:")},
    {PSQL_ERROR("ОШИБКА:")},
    {PSQL_ERROR("ПОМИЛКА:")},
    {PSQL_ERROR("错误:")},
    {PSQL_ERROR("오류:")},
    {PSQL_TIME("Time: %t ms")},
    {PSQL_TIME("Zeit: %t ms")},
    {PSQL_TIME("Temps : %t ms")},
    {PSQL_TIME("Durée : %t ms")},
    {PSQL_TIME("Duración: %t ms")},
    {PSQL_TIME("Tempo: %t ms")},
    {PSQL_TIME("Tid: %t ms")},
    {PSQL_TIME("Время: %t мс")},
    {PSQL_TIME("Час: %t мс")},
    {PSQL_TIME("Čas: %t ms")},
    {PSQL_TIME("Χρόνος: %t ms")},
    {PSQL_TIME("작업시간: %t ms")},
    {PSQL_TIME("時間: %t ミリ秒")},
    {PSQL_TIME("时间：%t ms")},
    {"^Time:*ms$", rule_refuse, .text = "a statement's time cannot be read"},
    {"^Execution Time: %t ms", rule_add, .into = {SERVER_TIME}, .unit = 1e-3},
    {"^Execution time: %t ms", rule_add, .into = {SERVER_TIME}, .unit = 1e-3},
    {"^Total runtime: %t ms", rule_add, .into = {SERVER_TIME}, .unit = 1e-3},
    {0},
};

static bool conclude_psql(struct scan *scan)
{
    if (!scan_has(scan, ELAPSED) && scan_has(scan, SERVER_TIME)) {
        scan->facts[ELAPSED] = scan->facts[SERVER_TIME];
        scan_warn(scan, "\\timing was off, so elapsed is the sum of the execution times that "
                        "EXPLAIN ANALYZE gives");
    }
    return conclude_with_failures_timed(scan);
}

const struct tool_reader psql_reader = {
    .name = "psql",
    .summary = "PostgreSQL's shell, with \\timing on",
    .metrics = metrics,
    .needs_whole_output = true,
    .rules = psql_rules,
    .conclude = conclude_psql,
    .sought = "line 'Time: ... ms'",
    .hint = "turn timing on, in English: LC_MESSAGES=C psql -c '\\timing on' -f FILE",
    .failed = "failed statements",
};

/* Each result of a CALL shows the time since the statement began. */
static bool take_mysql_time(struct scan *scan)
{
    struct number time = scan->fields.numbers[scan->fields.count - 1];
    double so_far = scan->facts[SO_FAR].value;

    if (scan_has(scan, SO_FAR))
        scan_set(scan, SO_FAR, time.value);
    if (so_far >= 0 && so_far <= time.value) {
        scan->facts[ELAPSED].value += time.value - so_far;
        return true;
    }
    scan_add(scan, ELAPSED, time);
    scan_add(scan, REQUESTS, (struct number){1, 0});
    return true;
}

static bool begin_statement(struct scan *scan)
{
    scan_set(scan, SO_FAR, -1);
    return true;
}

/* A line typed at the prompt may hold several statements, each with its own time. */
static bool take_prompt(struct scan *scan)
{
    scan_forget(scan, SO_FAR);
    if (scan_line_has(scan, "> call|") || scan_line_has(scan, "> CALL|"))
        return begin_statement(scan);
    return true;
}

static const struct rule mysql_rules[] = {
    /* Interrupted, timed out (MariaDB, MySQL), killed, and the connection lost. */
    {"^ERROR 1317|", .act = rule_refuse},
    {"^ERROR 1969|", .act = rule_refuse},
    {"^ERROR 3024|", .act = rule_refuse},
    {"^ERROR 1927|", .act = rule_refuse},
    {"^ERROR 2006|", .act = rule_refuse},
    {"^ERROR 2013|", .act = rule_refuse},
    {"-- query aborted", .act = rule_refuse},
    {"-- query killed", .act = rule_refuse},
    {"^ERROR %i", rule_count, .into = {ERRORS}},
    {"^--------------$", .act = begin_statement},
    {"^mysql>", .act = take_prompt},
    {"^MariaDB [*]>", .act = take_prompt},
    {"^MySQL [*]>", .act = take_prompt},
    {"^%d row in set*(%s)", .act = take_mysql_time},
    {"^%d rows in set*(%s)", .act = take_mysql_time},
    {"^Empty set*(%s)", .act = take_mysql_time},
    {"^Query OK,*(%s)", .act = take_mysql_time},
    {0},
};

const struct tool_reader mysql_reader = {
    .name = "mysql",
    .summary = "the shell of MySQL or MariaDB, with -vvv or at its prompt",
    .metrics = metrics,
    .needs_whole_output = true,
    .rules = mysql_rules,
    .conclude = conclude,
    .sought = "line like '1 row in set (0.12 sec)'",
    .hint = "away from a terminal, mysql and mariadb print times only with -vvv",
    .failed = "failed statements",
};

static bool take_clock(struct scan *scan)
{
    const struct number *parts = scan->fields.numbers;
    struct number time = {parts[0].value * 3600 + parts[1].value * 60 + parts[2].value,
                          parts[2].step};

    if (time.step >= 1)
        return fail(scan->err, ERROR_FAILED, "the time is cut off before its fraction");
    scan_add(scan, REQUESTS, (struct number){1, 0});
    scan_add(scan, ELAPSED, time);
    return true;
}

#define SQLPLUS_TIME(label) label " : %i :%i :%t$", .act = take_clock

static const struct rule sqlplus_rules[] = {
    /* Cancelled, killed, and the connection lost. */
    {"^ORA-01013:", .act = rule_refuse},
    {"^ORA-00028:", .act = rule_refuse},
    {"^ORA-03113:", .act = rule_refuse},
    {"^ORA-03114:", .act = rule_refuse},
    {"^ERROR at line", rule_count, .into = {ERRORS}},
    {"^ERROR:", rule_count, .into = {ERRORS}},
    {"^ORA-%i:", rule_count, .into = {ERROR_CODES}},
    {"SP2-%i:", rule_warn, .text = "SQL*Plus refused one of its own commands (SP2-...)"},
    {SQLPLUS_TIME("Elapsed")},
    {SQLPLUS_TIME("Abgelaufen")},
    {SQLPLUS_TIME("Ecoulé")},
    {SQLPLUS_TIME("Transcurrido")},
    {SQLPLUS_TIME("Decorrido")},
    {SQLPLUS_TIME("経過")},
    {SQLPLUS_TIME("已用时间")},
    {SQLPLUS_TIME("经过时间")},
    {"^Elapsed: %i:", rule_refuse, .text = "a statement's time cannot be read"},
    {0},
};

static bool conclude_sqlplus(struct scan *scan)
{
    /* One failure may list many codes, under a heading in the user's language. */
    if (scan_has(scan, ERROR_CODES) && !scan_has(scan, ERRORS))
        scan_set(scan, ERRORS, 1);
    return conclude_with_failures_timed(scan);
}

const struct tool_reader sqlplus_reader = {
    .name = "sqlplus",
    .summary = "Oracle's shell, with SET TIMING ON",
    .metrics = metrics,
    .needs_whole_output = true,
    .rules = sqlplus_rules,
    .conclude = conclude_sqlplus,
    .sought = "line 'Elapsed: 00:00:00.00'",
    .hint = "start the script with SET TIMING ON",
    .failed = "failed statements",
};
