/* What an auditor asks: on which machine, and how is it known that each level held? */
#include "base/text.h"
#include "report/change.h"
#include "report/sections/sections.h"

static void add_facts(const char *caption, const json_t *facts, struct document *document)
{
    SCOPED(strlist) unaffected = {0};
    struct table *table = document_table(document, caption);
    const char *name;
    json_t *value;

    table_add_column(table, "", COLUMN_LEFT);
    table_add_column(table, "", COLUMN_CODE);
    json_object_foreach ((json_t *)facts, name, value) {
        if (text_equal(json_string_value(value), "Not affected")) {
            strlist_add(&unaffected, text_after(name, "vulnerabilities ") ?: name);
            continue;
        }
        table_add(table, TONE_FAINT, name);
        table_add(table, TONE_PLAIN, json_string_value(value));
    }
    if (unaffected.count) {
        table_add(table, TONE_FAINT, "not affected by");
        table_adopt(table, TONE_PLAIN, strlist_join(&unaffected, ", "));
    }
}

void section_machine(const struct report *report, struct document *document)
{
    OWNED_JSON json_t *facts = facts_of_machine(report->result->machine);

    if (!json_object_size(facts))
        return;
    document_section(document, SECTION_DETAIL, "The machine");
    add_facts(report->sides[0]                        ? "After"
              : plan_venue(report->plan)->is_isolated ? "The guests' host"
                                                      : "",
              facts, document);
}

/* What all the cells of one level agree on. */
struct proof_of_level {
    json_t *facts; /* NULL until a cell has run */
    size_t cells;
    size_t verified;
};

static void add_level(struct table *table, const struct axis *axis, size_t value,
                      const struct proof_of_level *proof, const json_t *common)
{
    struct buffer text = {0};
    const char *name;
    json_t *fact;

    json_object_foreach (proof->facts, name, fact) {
        if (json_object_get(common, name))
            continue;
        buffer_separate(&text, "; ");
        buffer_format(&text, "%s: %s", text_after(name, "vulnerabilities ") ?: name,
                      json_string_value(fact));
    }
    table_adopt(table, TONE_STRONG, xformat("%s=%s", axis->name, axis->values.items[value]));
    table_adopt(table, proof->verified == proof->cells ? TONE_GOOD : TONE_BAD,
                proof->verified == proof->cells ? xstrdup("yes")
                : proof->verified
                    ? xformat("%zu of %zu configurations", proof->verified, proof->cells)
                    : xstrdup("no"));
    table_adopt(table, TONE_PLAIN, buffer_take(&text));
}

/* With `axis` NOT_FOUND, all cells go into the first proof. */
static void gather(const struct report *report, size_t axis, struct proof_of_level *proofs)
{
    for (size_t cell = 0; cell < report->plan->cell_count; cell++) {
        const struct cell_result *recorded = &report->result->cells[cell];
        struct proof_of_level *proof =
            &proofs[axis == NOT_FOUND ? 0 : plan_cell(report->plan, cell)[axis]];

        if (recorded->skipped)
            continue;

        OWNED_JSON json_t *facts = facts_flatten(recorded->evidence);
        proof->facts = proof->facts ?: json_copy(facts);
        facts_keep_shared(proof->facts, facts);
        proof->cells++;
        proof->verified += result_is_verified(report->result, cell);
    }
}

static void add_levels(const struct report *report, const json_t *common, struct document *document)
{
    const struct plan *plan = report->plan;
    struct table *table = document_table(document, "What spectax read back to verify each setting");

    table_add_columns(table, LIST("level", "verified"), COLUMN_LEFT);
    table_add_column(table, "evidence", COLUMN_CODE);
    for (size_t i = 0; i < plan->axis_count; i++) {
        const struct axis *axis = &plan->axes[i];
        OWNED_MEMORY struct proof_of_level *proofs = xcalloc(axis->values.count, sizeof(*proofs));

        if (!axis->is_factor && !catalog_factor(axis->name))
            continue;
        gather(report, i, proofs);
        for (size_t value = 0; value < axis->values.count; value++) {
            if (proofs[value].cells)
                add_level(table, axis, value, &proofs[value], common);
            json_decref(proofs[value].facts);
        }
    }
    document_drop_empty_table(document);
}

void section_evidence(const struct report *report, struct document *document)
{
    struct proof_of_level all = {0};

    if (result_is_imported(report->result) || !report->result->blocks)
        return;
    gather(report, NOT_FOUND, &all);
    document_section(document, SECTION_DETAIL, "Evidence");
    add_levels(report, all.facts, document);
    if (json_object_size(all.facts))
        add_facts("In every configuration", all.facts, document);
    json_decref(all.facts);
}
