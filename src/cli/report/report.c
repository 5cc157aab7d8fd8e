/* `spectax report`: a pure function of a result file. */
#include "assess/studies.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/report/show.h"
#include "fleet/fleet.h"
#include "result/read.h"
#include "result/saved.h"

#define MOST_RESULTS 100

static int show_fleet(const char *directory, const struct request *request,
                      const struct show_options *show)
{
    struct error err = {0};

    for (size_t i = 0; i < request->option_count; i++) {
        if (request->options[i].table != &show_question_options &&
            request->options[i].table != &show_decision_options &&
            request->options[i].table != &gate_plan_options)
            continue;
        error_set(&err, ERROR_USAGE, "%s is for one result, not for a directory",
                  request->options[i].row->name);
        return console_fail(&err);
    }

    OWNED(fleet) *fleet = fleet_open(directory, &err);
    return fleet && show_view(fleet_view(fleet), NULL, show, NULL, &err) ? EXIT_DONE
                                                                         : console_fail(&err);
}

static bool add_study(struct studies *studies, const char *path, struct result **result,
                      struct error *err)
{
    if (!text_equal(path, "-") && file_is_directory(path))
        return fail(err, ERROR_USAGE, "%s is a directory, and must be given alone", path);
    *result = result_open(path, err);
    if (!*result)
        return false;
    result_mask(*result);
    return studies_add(studies, *result, err) || fail_within(err, "%s", path);
}

static int show_several(const struct request *request, const struct show_options *show)
{
    struct result *results[MOST_RESULTS] = {0};
    struct studies studies = {.questions = show->questions};
    struct error err = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < request->option_count; i++)
        ok = (request->options[i].table != &show_question_options &&
              request->options[i].table != &gate_plan_options) ||
             fail(&err, ERROR_USAGE, "%s is for one result, not for several",
                  request->options[i].row->name);
    for (size_t i = 0; ok && i < request->operands.count; i++)
        ok = add_study(&studies, request->operands.items[i], &results[i], &err);
    if (ok)
        studies_settle(&studies);
    ok = ok && show_view(studies_view(&studies), &studies.warnings, show, NULL, &err);
    studies_clear(&studies);
    for (size_t i = 0; i < COUNT(results); i++)
        result_free(results[i]);
    return ok ? EXIT_DONE : console_fail(&err);
}

static int command_report(struct request *request)
{
    struct show_options show = {0};
    struct error err = {0};

    if (!show_read_options(request, &show, &err))
        return console_fail(&err);

    if (request->operands.count > 1)
        return show_several(request, &show);

    OWNED_MEMORY char *path = request->operands.count ? xstrdup(request->operands.items[0])
                                                      : result_find_newest(false, &err);
    if (path && !text_equal(path, "-") && file_is_directory(path))
        return show_fleet(path, request, &show);

    OWNED(result) *result = path ? result_open(path, &err) : NULL;
    show.result_path = result && !text_equal(path, "-") ? path : NULL;
    return result ? show_result(result, &show, NULL) : console_fail(&err);
}

const struct command report_command = {
    .name = "report",
    .operands = "[RESULT... | DIR]",
    .most_operands = MOST_RESULTS,
    .options = OPTION_TABLES(&show_format_options, &show_file_options, &show_question_options,
                             &show_decision_options, &gate_plan_options),
    .run = command_report,
    .summary = "show one machine's results (default: the newest), or merge a directory of results "
               "from many hosts",
    .examples = LIST("spectax report", "spectax report study.jsonl -o study.html",
                     "spectax report study.jsonl --baseline pti=on,ibrs=off --ascii",
                     "spectax report study.jsonl --threat single-tenant --servers 200",
                     "spectax report study.jsonl --format csv --samples",
                     "spectax report spectax-results/ -o fleet.html"),
};
