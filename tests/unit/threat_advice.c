/* Threat advice and exposure on generated machines, judged by an independent model of the kernel.
 */
#include "support/check.h"

#include "base/text.h"
#include "status/threat.h"
#include "support/generated_machine.h"

#define ROUNDS 80

TEST(advice_opens_no_vector_of_the_threat_and_following_it_changes_nothing)
{
    unsigned refused = 0;
    unsigned relaxed = 0;

    for (unsigned round = 0; round < test_rounds(ROUNDS); round++) {
        dice = random_stream(1, round);

        struct subject subject = make_subject();
        struct deployment deployment = {"generated", make_threat(), ""};
        OWNED_MEMORY char *line = make_line();
        SCOPED(booted) before = {0};
        SCOPED(booted) after = {0};
        SCOPED(machine) machine = {0};
        SCOPED(machine) rebooted = {0};
        SCOPED(threat) first = {0};
        SCOPED(threat) second = {0};
        OWNED_MEMORY char *paste = boot(&subject, line, &before, &machine);

        threat_assess(&machine, &deployment, &first);
        refused += !first.boot_line;
        if (!first.boot_line)
            continue;

        OWNED_MEMORY char *next = boot(&subject, first.boot_line, &after, &rebooted);
        OWNED_MEMORY char *story = xformat("round %u, threat %#x, '%s' to '%s'\n%s\n%s", round,
                                           deployment.vectors, line, first.boot_line, paste, next);
        bool opened_other = false;
        for (enum bug bug = 0; bug < BUG_COUNT; bug++) {
            unsigned opened = after.open[bug] & ~before.open[bug];

            assert_in(story, !(opened & deployment.vectors) || is_hidden_ebpf(&subject, paste, bug),
                      "%s (%d) opens", bug_files[bug], bug);
            opened_other |= opened != 0;
        }
        relaxed += opened_other;
        if (!subject.shows_line)
            continue;
        assert_in(story,
                  !(deployment.vectors & CROSS_THREAD && after.smt && text_has_word(line, "nosmt")),
                  "nosmt is dropped");
        threat_assess(&rebooted, &deployment, &second);
        assert_in(story, second.boot_line && text_equal(second.boot_line, first.boot_line),
                  "then '%s'", second.boot_line ?: "");
    }
    /* Advice that refused, or never turned anything off, would pass all of the above. */
    print_message("%u refused, %u turned something off\n", refused, relaxed);
    assert_true(refused < test_rounds(ROUNDS) / 25 && relaxed > test_rounds(ROUNDS) / 4);
}

TEST(what_a_line_opens_is_never_missed)
{
    unsigned exact = 0;

    for (unsigned round = 0; round < test_rounds(ROUNDS); round++) {
        dice = random_stream(2, round);

        struct subject subject = make_subject();
        OWNED_MEMORY char *line = make_line();
        OWNED_MEMORY char *other = make_line();
        SCOPED(booted) before = {0};
        SCOPED(booted) after = {0};
        SCOPED(machine) machine = {0};
        SCOPED(openings) now = {0};
        SCOPED(openings) then = {0};
        SCOPED(openings) beyond = {0};
        bool is_exact = true;

        subject.shows_line = true;

        OWNED_MEMORY char *paste = boot(&subject, line, &before, &machine);
        kernel_boot(&subject.cpu, subject.version, other, &after);
        exposure_of(&machine, NULL, &now);
        exposure_of(&machine, other, &then);
        exposure_beyond(&machine, other, NULL, &beyond);

        OWNED_MEMORY char *story =
            xformat("round %u, to '%s'\n%s\n%s", round, other, paste, buffer_text(&after.sysfs));
        for (enum bug bug = 0; bug < BUG_COUNT; bug++) {
            const char *file = bug_files[bug];
            unsigned really = 0;

            for (enum bug same = 0; same < BUG_COUNT; same++)
                really |= text_equal(bug_files[same], file) ? after.open[same] : 0;
            is_exact &= really == openings_vectors(&then, file);
            if (is_hidden_ebpf(&subject, paste, bug))
                continue;
            assert_in(story, !(before.open[bug] & ~openings_vectors(&now, file)),
                      "%s (%d) is open now", file, bug);
            assert_in(story, !(after.open[bug] & ~openings_vectors(&then, file)),
                      "%s (%d) would be open", file, bug);
            assert_in(story,
                      !(after.open[bug] & ~before.open[bug] & ~openings_vectors(&beyond, file)) ||
                          !(after.open[bug] & ~openings_vectors(&now, file)),
                      "%s (%d) would be opened", file, bug);
        }
        exact += is_exact;
    }
    /* Calling everything open would pass all of the above. */
    print_message("%u exact\n", exact);
    assert_true(exact > test_rounds(ROUNDS) / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(advice_opens_no_vector_of_the_threat_and_following_it_changes_nothing),
        cmocka_unit_test(what_a_line_opens_is_never_missed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
