#include "catalog/wordings.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"
#include "catalog/rows.h"

const char *const catalog_state_names[] = {
    [STATE_NOT_AFFECTED] = "not-affected",
    [STATE_MITIGATED] = "mitigated",
    [STATE_VULNERABLE] = "vulnerable",
    [STATE_UNKNOWN] = "unknown",
    NULL,
};

static const struct lead {
    const char *words;
    enum state state;
} leads[] = {
    {"Not affected", STATE_NOT_AFFECTED},       {"Mitigation", STATE_MITIGATED},
    {"Vulnerable", STATE_VULNERABLE},           {"Unknown", STATE_UNKNOWN},
    {"KVM: Mitigation", STATE_MITIGATED},       {"KVM: Vulnerable", STATE_VULNERABLE},
    {"Processor vulnerable", STATE_VULNERABLE},
};

/* Fields that may stand in any file. A vulnerability's own rows come before these. */
static const struct wording common[] = {
    {"SMT vulnerable", OPENS(CROSS_THREAD)},
    {"SMT Host state unknown", OPENS(CROSS_THREAD)},
    {"SMT disabled", FREE},
    {"SMT mitigated", FREE},
    {"No microcode", FREE},
    {"no microcode", FREE},
    {"TSX disabled", FREE},
    {"None", .effect = WORDING_REFUTES},
    {"Dependent on hypervisor status",
     .remark = "the mitigation is in the host's microcode, so this virtual machine can neither see "
               "nor switch it, but may be slowed by it"},
    {"RFI Flush", RUNS("rfi-flush")},
    {"L1D private per thread", FREE},
    {0},
};

#define IGNORED " :"

static const char *skip_ignored(const char *text)
{
    while (*text == ' ' || *text == ':')
        text++;
    return text;
}

/* Moves both on for as long as they agree. */
static void skip_common(const char **text, const char **known)
{
    for (;; ++*text, ++*known) {
        const char *left = skip_ignored(*text);

        *known = skip_ignored(*known);
        if (!**known || *left != **known)
            return;
        *text = left;
    }
}

static bool is_blank(const char *text)
{
    return !*skip_ignored(text);
}

/* Whether `text` is `known`, or, if it may have been cut, the start of it. */
static bool spells(const char *text, const char *known, bool may_be_cut)
{
    skip_common(&text, &known);
    return is_blank(text) && (may_be_cut || !*known);
}

static const struct lead *find_lead(const char *text, const char **rest)
{
    for (const struct lead *lead = leads; lead < leads + COUNT(leads); lead++) {
        const char *known = lead->words;

        *rest = text;
        skip_common(rest, &known);
        if (!*known && !text_is_word_byte(**rest))
            return lead;
    }
    return NULL;
}

bool catalog_has_lead(const char *text)
{
    const char *rest;

    return isupper((unsigned char)*text) && find_lead(text, &rest);
}

static void split_fields(const char *rest, struct strlist *fields)
{
    OWNED_MEMORY char *text = xstrdup(rest);
    SCOPED(strlist) pieces = {0};

    for (char *dash = text; (dash = strchr(dash, '-')); dash++)
        if (dash[1 + strspn(dash + 1, " ")] == 'v' || (dash > text && dash[-1] == ' ' && !dash[1]))
            *dash = ';';
    strlist_split(&pieces, text, ";,+");
    for (size_t i = 0; i < pieces.count; i++)
        if (!is_blank(pieces.items[i]))
            strlist_add(fields, text_trim(pieces.items[i] + strspn(pieces.items[i], IGNORED)));
}

/* Walks a vulnerability's own rows and then the common ones. Start with NULL. */
static const struct wording *next_row(const char *vulnerability, const struct wording *row)
{
    if (!row) {
        const struct known_vulnerability *known = catalog_vulnerability(vulnerability);

        return known && known->wordings ? known->wordings : common;
    }
    row++;
    return row->field ? row : row == &common[COUNT(common) - 1] ? NULL : common;
}

static bool row_fits(const struct wording *row, const char *field, bool may_be_cut)
{
    return *field == *row->field && spells(field, row->field, may_be_cut);
}

static bool has_field(const struct strlist *fields, const char *known)
{
    for (size_t i = 0; i < fields->count; i++)
        if (spells(fields->items[i], known, false))
            return true;
    return false;
}

/* Predictions ask thousands of times, and this settles most without splitting the text. */
static bool has_letters_in_order(const char *raw, const char *known)
{
    for (; raw && *(known = skip_ignored(known)); known++)
        raw = strchr(raw, *known);
    return raw;
}

bool catalog_has_field(const char *raw, const char *field)
{
    SCOPED(strlist) fields = {0};
    const char *rest;

    if (has_letters_in_order(raw, field) && find_lead(raw, &rest))
        split_fields(rest, &fields);
    return has_field(&fields, field);
}

static void apply(const struct wording *row, bool bare_metal, struct meaning *meaning)
{
    if (row->effect == WORDING_RUNS || (row->effect == WORDING_RUNS_IN_GUEST && !bare_metal))
        strlist_add_once(&meaning->always, row->mechanism);
    if (row->effect == WORDING_MAY_RUN)
        strlist_add_once(&meaning->conditional, row->mechanism);
    /* The first row is the most exact. */
    if (row->effect == WORDING_EXPOSES && strlist_add_once(&meaning->exposures, row->field))
        meaning->open[row->subissue] |= row->vectors;
    if (row->effect == WORDING_CLOSES)
        meaning->closed |= row->vectors;
    meaning->has_field[row->subissue] = true;
    meaning->hides_fields |= row->hides_fields;
    if (row->effect == WORDING_REFUTES && meaning->state == STATE_MITIGATED)
        meaning->state = STATE_VULNERABLE;
    meaning->remark = row->remark ?: meaning->remark;
}

void catalog_interpret(const char *vulnerability, const char *raw, bool bare_metal,
                       struct meaning *meaning)
{
    const char *rest;
    const struct lead *lead = find_lead(raw, &rest);
    SCOPED(strlist) fields = {0};

    *meaning = (struct meaning){.state = lead ? lead->state : STATE_UNKNOWN};
    if (lead)
        split_fields(rest, &fields);
    else if (*raw)
        strlist_add(&meaning->unrecognised, raw);
    /* No kernel says only this, and the missing words could reverse it. */
    if (meaning->state == STATE_MITIGATED && !fields.count) {
        meaning->state = STATE_UNKNOWN;
        strlist_add(&meaning->unrecognised, raw);
    }
    for (size_t i = 0; i < fields.count; i++) {
        bool known = false;

        for (const struct wording *row = NULL; (row = next_row(vulnerability, row));) {
            if (!row_fits(row, fields.items[i], false) ||
                (row->unless && has_field(&fields, row->unless)))
                continue;
            known = true;
            apply(row, bare_metal, meaning);
        }
        if (!known)
            strlist_add(&meaning->unrecognised, fields.items[i]);
    }
    meaning->hides_fields &=
        !meaning->has_field[SUBISSUE_IBPB] && !meaning->has_field[SUBISSUE_BHI];
}

void meaning_clear(struct meaning *meaning)
{
    strlist_clear(&meaning->always);
    strlist_clear(&meaning->conditional);
    strlist_clear(&meaning->exposures);
    strlist_clear(&meaning->unrecognised);
}

static bool is_known(const char *vulnerability, const char *field, bool may_be_cut)
{
    for (const struct wording *row = NULL; (row = next_row(vulnerability, row));)
        if (row_fits(row, field, may_be_cut))
            return true;
    return false;
}

bool catalog_continues(const char *vulnerability, const char *start, const char *more)
{
    OWNED_MEMORY char *joined = catalog_unwrap(start, more);
    SCOPED(strlist) before = {0};
    SCOPED(strlist) after = {0};
    const char *rest;

    for (size_t i = 0; i < COUNT(leads); i++)
        if (spells(joined, leads[i].words, true))
            return true;
    if (find_lead(start, &rest))
        split_fields(rest, &before);

    const struct lead *lead = find_lead(joined, &rest);
    if (!lead || lead->state == STATE_NOT_AFFECTED)
        return false;
    split_fields(rest, &after);
    for (size_t i = before.count - !!before.count; i < after.count; i++)
        if ((i >= before.count || !text_equal(before.items[i], after.items[i])) &&
            !is_known(vulnerability, after.items[i], i + 1 == after.count))
            return false;
    return true;
}

static bool has_word_start(const char *phrase, const char *word, bool may_be_cut)
{
    for (const char *at = phrase; (at = strstr(at, word)); at++)
        if ((at == phrase || at[-1] == ' ') && (may_be_cut || !text_is_word_byte(at[strlen(word)])))
            return true;
    return false;
}

static bool is_known_word(const char *word, bool may_be_cut)
{
    for (size_t i = 0; i <= catalog_vulnerability_count; i++) {
        const struct wording *row =
            i < catalog_vulnerability_count ? catalog_vulnerabilities[i].wordings : common;

        for (; row && row->field; row++)
            if (has_word_start(row->field, word, may_be_cut))
                return true;
    }
    for (size_t i = 0; i < COUNT(leads); i++)
        if (has_word_start(leads[i].words, word, may_be_cut))
            return true;
    return false;
}

char *catalog_unwrap(const char *start, const char *more)
{
    size_t head = strlen(start);
    size_t tail = strcspn(more, " ;,:");

    while (head && !strchr(" ;,:", start[head - 1]))
        head--;

    OWNED_MEMORY char *word = xformat("%s%.*s", start + head, (int)tail, more);
    bool glued = !tail || !*start || (start[head] && is_known_word(word, !more[tail]));

    return xformat("%s%s%s", start, glued ? "" : " ", more);
}

char *catalog_squeeze(const char *text)
{
    struct buffer kept = {0};

    for (; *text; text++)
        if (!strchr(IGNORED ";,", *text))
            buffer_add(&kept, text, 1);
    return buffer_take(&kept);
}
