/* Walks every row of the catalog's tables, so that a new one is checked unasked. */
#include "support/check.h"

#include "base/text.h"
#include "catalog/factors.h"
#include "catalog/knobs.h"
#include "catalog/vulnerabilities.h"

TEST(every_name_alias_and_cve_finds_its_own_row)
{
    for (size_t i = 0; i < catalog_vulnerability_count; i++) {
        const struct known_vulnerability *one = &catalog_vulnerabilities[i];
        SCOPED(strlist) names = {0};

        assert_true(one->title && one->summary && one->arch && one->vectors);
        strlist_add(&names, one->name);
        strlist_add_all(&names, one->aliases);
        strlist_add_all(&names, one->cves);
        for (size_t at = 0; at < names.count; at++) {
            assert_ptr_equal(catalog_find_vulnerability(names.items[at]), one);
            assert_null(catalog_find_mechanism(names.items[at]));
        }
    }
}

TEST(every_mechanism_serves_known_vulnerabilities_and_has_a_switch)
{
    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const struct mechanism *one = &catalog_mechanisms[i];

        assert_ptr_equal(catalog_find_mechanism(one->name), one);
        assert_true(one->pays && one->vectors && one->arch);
        assert_true(one->switches.x86 || one->switches.arm64 || one->switches.other);
        for (const char *const *name = one->serves; *name; name++)
            assert_non_null(catalog_vulnerability(*name));
        assert_true(!one->factor || catalog_factor(one->name) == one->factor);
        assert_true(!one->process_factor || catalog_factor(one->process_factor));
        assert_true(!(one->taxes & (EVENT_RETURN | EVENT_BRANCH)) || one->symbols ||
                    one->is_hardware_setting);
        assert_true(!(one->taxes & EVENT_RETURN) == !one->return_thunk.timed_as);
    }
}

TEST(every_wording_names_a_known_mechanism)
{
    for (size_t i = 0; i < catalog_vulnerability_count; i++)
        for (const struct wording *row = catalog_vulnerabilities[i].wordings; row && row->field;
             row++)
            assert_true(!row->mechanism || catalog_mechanism(row->mechanism));
}

TEST(turning_verw_off_names_every_vulnerability_that_uses_it)
{
    const struct mechanism *verw = catalog_mechanism("verw");

    for (const char *const *name = verw->serves; *name; name++)
        assert_true(text_has_word(catalog_level(verw->factor, "off")->boot,
                                  catalog_vulnerability(*name)->switches.x86_off));
}

TEST(a_mechanism_and_its_vulnerability_agree_on_the_parameter_that_turns_it_off)
{
    /* These guard one part of spectre_v2, and have a parameter of their own. */
    const char *const *partial = LIST("ibpb", "stibp", "bhb-clear", "bhi-dis");

    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const struct mechanism *one = &catalog_mechanisms[i];
        const struct switches *switches = &catalog_vulnerability(one->serves[0])->switches;

        if (!one->factor || text_index(partial, one->name) >= 0)
            continue;

        const struct level *off = catalog_level(one->factor, "off");
        assert_true(!off->boot || text_has_word(off->boot, switches->x86_off));
        assert_true(!off->boot_arm64 || text_has_word(off->boot_arm64, switches->arm64_off));
    }
}

TEST(every_off_word_is_kept_in_a_boot_line_and_named)
{
    for (size_t i = 0; i < 2 * catalog_vulnerability_count; i++) {
        const struct known_vulnerability *one = &catalog_vulnerabilities[i / 2];
        const char *word = i % 2 ? one->switches.arm64_off : one->switches.x86_off;
        SCOPED(strlist) phrases = {0};

        if (!word)
            continue;
        assert_made(catalog_filter_boot_line(word), word);
        catalog_boot_turns_off(word, false, PHRASING_PLAIN, &phrases);
        assert_int_equal(phrases.count, 1);
        assert_contains(phrases.items[0], one->name);
    }
}

TEST(every_knob_names_known_things)
{
    for (size_t i = 0; i < catalog_knob_value_count; i++) {
        const struct knob_value *row = &catalog_knob_values[i];

        assert_non_null(catalog_vulnerability(row->vulnerability));
        assert_true(!row->mechanism || catalog_mechanism(row->mechanism));
        assert_ptr_equal(catalog_knob_value(row->knob, row->value), row);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_alias_and_cve_finds_its_own_row),
        cmocka_unit_test(every_mechanism_serves_known_vulnerabilities_and_has_a_switch),
        cmocka_unit_test(every_wording_names_a_known_mechanism),
        cmocka_unit_test(turning_verw_off_names_every_vulnerability_that_uses_it),
        cmocka_unit_test(
            a_mechanism_and_its_vulnerability_agree_on_the_parameter_that_turns_it_off),
        cmocka_unit_test(every_off_word_is_kept_in_a_boot_line_and_named),
        cmocka_unit_test(every_knob_names_known_things),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
