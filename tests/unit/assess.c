/* An assessment's advice on generated machines, judged by an independent model of the kernel. */
#include "support/check.h"

#include "assess/assessment.h"
#include "base/text.h"
#include "support/generated_machine.h"

#define ROUNDS 100
#define SHARE 0.03

/* Every mechanism that may run costs the same. */
static json_t *record_of(const struct machine *machine)
{
    json_t *costs = json_array();

    for (const struct mechanism *one = catalog_mechanisms;
         one < catalog_mechanisms + catalog_mechanism_count; one++)
        if (machine_runs(machine, one->name) ||
            strlist_has(&machine->conditional_mechanisms, one->name))
            json_array_append_new(costs, json_pack("{ss sf sf sf}", "mechanism", one->name, "share",
                                                   SHARE, "low", SHARE / 2, "high", SHARE * 2));
    return json_pack("{ss sf sf so so}", "kind", "assess", "cpu_seconds", 10.0, "wall_seconds",
                     10.0, "costs", costs, "machine", machine_to_json(machine));
}

struct trial {
    struct subject subject;
    char *line;
    char *paste;
    struct booted before;
    struct machine machine;
    json_t *record;
    struct assessment *assessment;
};

static void trial_begin(struct trial *trial, bool has_threat, unsigned vectors)
{
    static const char *const strict[] = {"pti=on", "spectre_v2=ibrs",
                                         "spectre_v2=retpoline,generic", "retbleed=ibpb", "tsx=on"};

    trial->subject = make_subject();
    trial->subject.shows_line = trial->subject.shows_version = true;
    trial->line = make_line();
    /* Few machines have a cheaper level unless they were booted with a needlessly strict one. */
    if (one_in(3))
        memory_replace(&trial->line, exposure_apply_words(
                                         trial->line, strict[random_below(&dice, COUNT(strict))]));
    trial->paste = boot(&trial->subject, trial->line, &trial->before, &trial->machine);
    trial->record = record_of(&trial->machine);
    trial->assessment =
        assessment_new(trial->record, &(struct questions){.has_threat = has_threat,
                                                          .threat = {"generated", vectors, ""}});
}

static void trial_clear(struct trial *trial)
{
    assessment_free(trial->assessment);
    json_decref(trial->record);
    machine_clear(&trial->machine);
    booted_clear(&trial->before);
    free(trial->line);
    free(trial->paste);
}

/* One boot loader appends the parameters, and another replaces those of the same name. */
static void assert_opens_none_of(const struct trial *trial, const char *words, unsigned vectors)
{
    char *lines[] = {xformat("%s %s", trial->line, words),
                     exposure_apply_words(trial->line, words)};

    for (size_t i = 0; i < COUNT(lines); i++) {
        SCOPED(booted) after = {0};

        kernel_boot(&trial->subject.cpu, trial->subject.version, lines[i], &after);
        for (enum bug bug = 0; bug < BUG_COUNT; bug++)
            assert_in(trial->paste,
                      !(after.open[bug] & ~trial->before.open[bug] & vectors) ||
                          is_hidden_ebpf(&trial->subject, trial->paste, bug),
                      "'%s' opens %s (%d) along %#x", lines[i], bug_files[bug], bug, vectors);
        free(lines[i]);
    }
}

TEST(what_is_not_to_be_kept_opens_no_vector_of_the_threat_alone_or_together)
{
    unsigned considered = 0;

    for (unsigned round = 0; round < test_rounds(ROUNDS); round++) {
        dice = random_stream(3, round);

        /* Most threats need everything, so those with one vector come more often. */
        unsigned vectors = one_in(2) ? make_threat() : 1U << random_below(&dice, 4);
        SCOPED(trial) trial = {0};
        SCOPED(buffer) all = {0};

        trial_begin(&trial, true, vectors);
        for (size_t i = 0; i < trial.assessment->choice_count; i++) {
            const struct choice *one = &trial.assessment->choices[i];

            if (!one->change.words)
                continue;
            /* Whatever the advice, the risk names every vector that opens. */
            assert_opens_none_of(&trial, one->change.words, ~one->exposure.vectors);
            if (one->advice == ADVICE_KEEP)
                continue;
            assert_opens_none_of(&trial, one->change.words, vectors);
            buffer_format(&all, " %s", one->change.words);
            considered++;
        }
        assert_opens_none_of(&trial, buffer_text(&all), vectors);
    }
    /* Keeping everything would pass all of the above. */
    print_message("%u considered\n", considered);
    assert_true(considered > test_rounds(ROUNDS) / 20);
}

TEST(with_no_threat_all_is_kept_and_a_cheaper_level_opens_nothing)
{
    unsigned cheaper = 0;

    for (unsigned round = 0; round < test_rounds(ROUNDS); round++) {
        dice = random_stream(4, round);

        SCOPED(trial) trial = {0};
        trial_begin(&trial, false, 0);
        for (size_t i = 0; i < trial.assessment->choice_count; i++)
            assert_int_equal(trial.assessment->choices[i].advice, ADVICE_KEEP);
        for (size_t i = 0; i < trial.assessment->saving_count; i++) {
            const char *words = trial.assessment->savings[i].words;

            if (words)
                assert_opens_none_of(&trial, words, ANY_VECTOR);
            cheaper += words != NULL;
        }
    }
    print_message("%u cheaper levels\n", cheaper);
    assert_true(cheaper > test_rounds(ROUNDS) / 40);
}

TEST(the_parameters_stop_what_they_are_said_to_and_never_take_an_opt_in_away)
{
    unsigned without_a_way = 0;
    unsigned count = 0;

    for (unsigned round = 0; round < test_rounds(ROUNDS); round++) {
        dice = random_stream(5, round);

        SCOPED(trial) trial = {0};
        trial_begin(&trial, true, 0);
        for (size_t i = 0; i < trial.assessment->choice_count; i++, count++) {
            const struct choice *one = &trial.assessment->choices[i];
            SCOPED(booted) after = {0};
            SCOPED(machine) rebooted = {0};

            assert_int_equal(one->advice, ADVICE_CONSIDER);
            assert_false(one->is_opt_in && one->change.words);
            without_a_way += !one->instructions.apply.count;
            if (!one->change.words)
                continue;

            OWNED_MEMORY char *line = xformat("%s %s", trial.line, one->change.words);
            OWNED_MEMORY char *story = boot(&trial.subject, line, &after, &rebooted);
            assert_in(story, !machine_runs(&rebooted, one->mechanism->name), "%s still runs",
                      one->mechanism->name);
            assert_near(one->change.gain.value, SHARE * (double)one->change.stopped.count, 1e-9);
        }
    }
    print_message("%u of %u have no way\n", without_a_way, count);
    assert_true(without_a_way < count / 10);
}

TEST(a_wrapped_command_breaks_only_between_words)
{
    SCOPED(strlist) lines = {0};

    instructions_wrap("echo 'one two three' it\\'s | sudo tee -a file", 24, &lines);
    instructions_wrap("# the service's own settings", 24, &lines);
    assert_made(strlist_join(&lines, "\n"),
                "echo 'one two three' \\\n  it\\'s \\\n  | sudo tee -a file\n"
                "# the service's own\n# settings");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_to_be_kept_opens_no_vector_of_the_threat_alone_or_together),
        cmocka_unit_test(with_no_threat_all_is_kept_and_a_cheaper_level_opens_nothing),
        cmocka_unit_test(the_parameters_stop_what_they_are_said_to_and_never_take_an_opt_in_away),
        cmocka_unit_test(a_wrapped_command_breaks_only_between_words),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
