#include "catalog/vulnerabilities.h"

#include "base/text.h"
#include "catalog/boot_parameters.h"
#include "catalog/factors.h"

static const struct named_subissue subissues[] = {
    {"bhi", "spectre_v2", SUBISSUE_BHI},
    {"spectre-bhi", "spectre_v2", SUBISSUE_BHI},
    {"spectre-bhb", "spectre_v2", SUBISSUE_BHI},
    {"CVE-2022-0001", "spectre_v2", SUBISSUE_BHI},
    /* Intra-mode BTI is wider than BHI, but no other field bears on it. */
    {"CVE-2022-0002", "spectre_v2", SUBISSUE_BHI},
    {"CVE-2024-2201", "spectre_v2", SUBISSUE_BHI},
    {"CVE-2022-23960", "spectre_v2", SUBISSUE_BHI},
    {"pbrsb", "spectre_v2", SUBISSUE_PBRSB},
    {"CVE-2022-26373", "spectre_v2", SUBISSUE_PBRSB},
    {"spectre-v2-user", "spectre_v2", SUBISSUE_IBPB},
    {"swapgs", "spectre_v1", SUBISSUE_SWAPGS},
    {"CVE-2019-1125", "spectre_v1", SUBISSUE_SWAPGS},
    {"CVE-2018-3646", "l1tf", SUBISSUE_VMX},
    /* The attack on SGX, which microcode fixes. */
    {"CVE-2018-3615", "l1tf", SUBISSUE_COUNT},
};

/* Boot parameters that turn something off, beside the one in each vulnerability's row. */
static const struct {
    const char *word;
    const char *turns_off;
} other_off_parameters[] = {
    {"mitigations=off", "every optional mitigation"},
    {"nopti", "meltdown"},
    {"kpti=off", "meltdown"},
    {"nospec_store_bypass_disable", "spec_store_bypass"},
    {"spectre_v2_user=off", "ibpb and stibp"},
    {"spectre_bhi=off", "bhb-clear and bhi-dis"},
    {"nospectre_bhb", "bhb-clear"},
    {"kvm_intel.vmentry_l1d_flush=never", "l1d-flush"},
    {"no_rfi_flush", "rfi-flush"},
    {"no_stf_barrier", "stf-barrier"},
    {"no_entry_flush", "the L1 flush on kernel entry"},
    {"no_uaccess_flush", "the L1 flush after user accesses"},
    {"nobp=0", "limited branch prediction"},
    {"noibrs", "ibrs"},
    {"noibpb", "ibpb"},
    {"nosmt", "SMT"},
    {"nosmt=force", "SMT"},
    {"nopcid", "PCID"},
    {"noinvpcid", "INVPCID"},
    {"tsx=off", "TSX"},
};

const struct known_vulnerability *catalog_vulnerability(const char *name)
{
    for (size_t i = 0; i < catalog_vulnerability_count; i++)
        if (text_equal(catalog_vulnerabilities[i].name, name))
            return &catalog_vulnerabilities[i];
    return NULL;
}

static bool alike(const char *left, const char *right)
{
    for (;; left++, right++) {
        left += strspn(left, "-_ ");
        right += strspn(right, "-_ ");
        if (tolower((unsigned char)*left) != tolower((unsigned char)*right))
            return false;
        if (!*left)
            return true;
    }
}

static bool any_alike(const char *const *names, const char *text)
{
    for (; names && *names; names++)
        if (alike(*names, text))
            return true;
    return false;
}

static const struct known_vulnerability *find_among(const struct known_vulnerability *rows,
                                                    size_t count, const char *text)
{
    for (const struct known_vulnerability *one = rows; one < rows + count; one++)
        if (alike(one->name, text) || any_alike(one->aliases, text) || any_alike(one->cves, text))
            return one;
    return NULL;
}

const struct known_vulnerability *catalog_find_vulnerability(const char *text)
{
    return find_among(catalog_vulnerabilities, catalog_vulnerability_count, text);
}

const struct known_vulnerability *catalog_find_unreported(const char *text)
{
    return find_among(catalog_unreported, catalog_unreported_count, text);
}

const struct named_subissue *catalog_find_subissue(const char *text)
{
    for (size_t i = 0; i < COUNT(subissues); i++)
        if (alike(subissues[i].name, text))
            return &subissues[i];
    return NULL;
}

const struct mechanism *catalog_find_mechanism(const char *text)
{
    for (size_t i = 0; i <= catalog_mechanism_count; i++) {
        const struct mechanism *one =
            i < catalog_mechanism_count ? &catalog_mechanisms[i] : &catalog_smt;

        if (alike(one->name, text) || any_alike(one->aliases, text))
            return one;
    }
    return NULL;
}

/* Counts through both tables, and gives NULL after them. */
static const struct known_vulnerability *row_at(size_t index)
{
    if (index < catalog_vulnerability_count)
        return &catalog_vulnerabilities[index];
    index -= catalog_vulnerability_count;
    return index < catalog_unreported_count ? &catalog_unreported[index] : NULL;
}

unsigned catalog_protected_vectors(const char *word)
{
    for (size_t i = 0; row_at(i); i++)
        for (const struct protecting_parameter *one = row_at(i)->protecting; one && one->start;
             one++)
            if (text_after(word, one->start))
                return one->vectors ?: row_at(i)->vectors;
    return text_after(word, "nosmt") ? CROSS_THREAD : 0;
}

/* Whether `word`, which may be NULL, is "PARAMETER" or "PARAMETER=VALUE". */
static bool sets_parameter(const char *word, const char *parameter)
{
    const char *rest = word && *parameter ? text_after(word, parameter) : NULL;

    return rest && (!*rest || *rest == '=');
}

/* Whether some row of the catalog names this parameter, which is given without its value. */
static bool bears_on_mitigations(const char *parameter)
{
    for (size_t i = 0; i < COUNT(other_off_parameters); i++)
        if (sets_parameter(other_off_parameters[i].word, parameter))
            return true;
    for (size_t i = 0; row_at(i); i++) {
        const struct known_vulnerability *row = row_at(i);

        if (sets_parameter(row->switches.x86_off, parameter) ||
            sets_parameter(row->switches.arm64_off, parameter))
            return true;
        for (const struct protecting_parameter *one = row->protecting; one && one->start; one++)
            if (sets_parameter(one->start, parameter))
                return true;
    }
    for (size_t i = 0; i < catalog_mechanism_count; i++) {
        const struct factor *factor = catalog_mechanisms[i].factor;

        for (const struct level *level = factor ? factor->levels : NULL; level && level->name;
             level++)
            if (sets_parameter(level->boot, parameter) ||
                sets_parameter(level->boot_arm64, parameter))
                return true;
    }
    return false;
}

char *catalog_filter_boot_line(const char *line)
{
    SCOPED(strlist) words = {0};
    SCOPED(strlist) kept = {0};

    cmdline_split(line, &words);
    /* What follows "--" is for init, not for the kernel. */
    for (size_t i = 0; i < words.count && !text_equal(words.items[i], "--"); i++) {
        OWNED_MEMORY char *name = xmemdup(words.items[i], strcspn(words.items[i], "="));

        /* The kernel takes '-' and '_' in a parameter's name as the same. */
        for (char *dash = name; (dash = strchr(dash, '-'));)
            *dash = '_';
        if (bears_on_mitigations(name))
            strlist_add(&kept, words.items[i]);
    }
    return cmdline_join(&kept);
}

static bool is_off_parameter(const char *word, const struct known_vulnerability *one)
{
    return alike(one->switches.x86_off ?: "", word) || alike(one->switches.arm64_off ?: "", word);
}

bool catalog_parameter_turns_off(const char *word, const struct known_vulnerability *one)
{
    for (size_t i = 0; i < COUNT(other_off_parameters); i++)
        if (alike(other_off_parameters[i].word, word))
            return text_equal(other_off_parameters[i].turns_off, one->name) ||
                   text_equal(word, "mitigations=off");
    return is_off_parameter(word, one);
}

static void add_phrase(struct strlist *phrases, enum phrasing phrasing, const char *what,
                       const char *word)
{
    bool is_spelt_out = phrasing == PHRASING_PLAIN && catalog_vulnerability(what);

    strlist_format(phrases, "%s%s (%s)", is_spelt_out ? "the mitigation for " : "", what, word);
}

static void add_turned_off(const char *word, enum phrasing phrasing, struct strlist *phrases)
{
    SCOPED(strlist) vectors = {0};
    SCOPED(strlist) boundaries = {0};

    for (size_t i = 0; i < catalog_vulnerability_count; i++)
        if (is_off_parameter(word, &catalog_vulnerabilities[i]))
            add_phrase(phrases, phrasing, catalog_vulnerabilities[i].name, word);
    for (size_t i = 0; i < COUNT(other_off_parameters); i++)
        if (alike(other_off_parameters[i].word, word))
            add_phrase(phrases, phrasing, other_off_parameters[i].turns_off, word);
    catalog_vector_names(ANY_VECTOR, &vectors);
    catalog_vector_boundaries(ANY_VECTOR, &boundaries);
    for (size_t i = 0; i < vectors.count && text_after(word, "mitigations="); i++) {
        OWNED_MEMORY char *option = xformat(",no_%s", vectors.items[i]);

        if (strstr(word, option) && phrasing == PHRASING_PLAIN)
            strlist_format(phrases, "the protection of %s (%s)", boundaries.items[i], option + 1);
        else if (strstr(word, option))
            strlist_format(phrases, "the vector %s (%s)", vectors.items[i], option + 1);
    }
    if (strstr(word, ",nosmt"))
        strlist_format(phrases, "SMT where the CPU needs that (%s)", word);
}

static bool overrides(const char *later, const char *earlier, bool cumulative)
{
    const char *global = text_after(later, "mitigations=");

    if (strncmp(earlier, later, strcspn(earlier, "=") + 1) != 0)
        return false;
    if (!global || text_equal(later, earlier) || text_equal(global, "off"))
        return true;
    return !cumulative && text_index(LIST("auto", "auto,nosmt"), global) >= 0;
}

void catalog_parameters_in_force(const char *boot_params, bool cumulative, struct strlist *in_force)
{
    SCOPED(strlist) words = {0};

    cmdline_split(boot_params, &words);
    for (size_t i = 0; i < words.count; i++) {
        bool repeated = false;

        for (size_t later = i + 1; later < words.count && !repeated; later++)
            repeated = overrides(words.items[later], words.items[i], cumulative);
        if (!repeated)
            strlist_add(in_force, words.items[i]);
    }
}

void catalog_boot_turns_off(const char *boot_params, bool cumulative, enum phrasing phrasing,
                            struct strlist *phrases)
{
    SCOPED(strlist) words = {0};

    catalog_parameters_in_force(boot_params, cumulative, &words);
    for (size_t i = 0; i < words.count; i++)
        add_turned_off(words.items[i], phrasing, phrases);
}
