/* Seeded properties of the paste reader: how a machine's state was printed changes nothing. */
#include "support/check.h"

#include "base/text.h"
#include "paste/paste.h"

#define FOLDER "/sys/devices/system/cpu/vulnerabilities/"
#define ROUNDS 3000

static const struct {
    const char *name;
    const char *label;
    const char *const *texts;
} files[] = {
    {"gather_data_sampling", "Gather data sampling",
     LIST("Mitigation: Microcode (locked)", "Unknown: Dependent on hypervisor status",
          "Mitigation: AVX disabled, no microcode")},
    {"indirect_target_selection", "Indirect target selection",
     LIST("Mitigation: Aligned branch/return thunks", "Mitigation: Vulnerable, KVM: Not affected")},
    {"itlb_multihit", "Itlb multihit",
     LIST("KVM: Mitigation: Split huge pages", "KVM: Vulnerable", "Processor vulnerable")},
    {"l1tf", "L1tf",
     LIST("Mitigation: PTE Inversion", "Mitigation: PTE Inversion; VMX: vulnerable",
          "Mitigation: PTE Inversion; VMX: conditional cache flushes, SMT vulnerable")},
    {"mds", "Mds",
     LIST("Mitigation: Clear CPU buffers; SMT vulnerable", "Vulnerable; SMT disabled",
          "Vulnerable: Clear CPU buffers attempted, no microcode; SMT Host state unknown")},
    {"meltdown", "Meltdown", LIST("Mitigation: PTI", "Vulnerable")},
    {"retbleed", "Retbleed",
     LIST("Mitigation: IBRS", "Mitigation: Enhanced IBRS",
          "Mitigation: untrained return thunk; SMT enabled with STIBP protection")},
    {"spec_rstack_overflow", "Spec rstack overflow",
     LIST("Mitigation: safe RET, no microcode", "Mitigation: Safe RET", "Mitigation: IBPB",
          "Vulnerable: Microcode, no safe RET", "Mitigation: IBPB on VMEXIT only")},
    {"spec_store_bypass", "Spec store bypass",
     LIST("Mitigation: Speculative Store Bypass disabled",
          "Mitigation: Speculative Store Bypass disabled via prctl and seccomp")},
    {"spectre_v2", "Spectre v2",
     LIST("Mitigation: Enhanced / Automatic IBRS + Retpolines; IBPB: conditional; RSB filling; "
          "PBRSB-eIBRS: Not affected; BHI: SW loop, KVM: SW loop",
          "Mitigation: Full generic retpoline, IBPB: disabled, IBRS_FW, STIBP: forced - vulnerable "
          "module loaded",
          "Vulnerable; IBPB: disabled; STIBP: disabled; PBRSB-eIBRS: Vulnerable; BHI: Vulnerable",
          "Mitigation: CSV2, but not BHB")},
    {"tsa", "Tsa", LIST("Mitigation: Clear CPU buffers: VM", "Mitigation: Clear CPU buffers")},
};

enum shape {
    GREP,
    TAIL,
    CAT,
    LOOP,
    LSCPU_FLAT,
    LSCPU_NESTED,
    LSCPU_FRENCH,
    LSCPU_JSON,
    SHAPES
};
enum wrap {
    WHOLE,
    IN_COLUMN,
    IN_COLUMN_UNINDENTED,
    BY_WORDS,
    FILLED, /* as prose: lines are joined as well as broken */
    WRAPS
};

static unsigned seed;

static size_t below(size_t limit)
{
    return (size_t)rand_r(&seed) % limit;
}

static char *as_lscpu(const char *text)
{
    struct buffer out = {0};
    const char *rest = text_after(text, "Mitigation:");

    buffer_add_text(&out, rest ? "Mitigation;" : text);
    for (; rest && *rest; rest++)
        buffer_add(&out, rest, *rest != ':');
    return buffer_take(&out);
}

static void add_value(struct buffer *out, const char *value, enum wrap wrap, size_t width)
{
    while (wrap != WHOLE && strlen(value) > width) {
        size_t length = width;

        while (wrap == BY_WORDS && value[length] && value[length] != ' ')
            length++;
        buffer_format(out, "%.*s\n%*s", (int)length, value, wrap == IN_COLUMN ? 30 : 0, "");
        value += length;
    }
    buffer_format(out, "%s\n", value);
}

static void add_file(struct buffer *out, size_t file, const char *text, enum shape shape,
                     enum wrap wrap, size_t width)
{
    static const char *const around[SHAPES][2] = {
        [GREP] = {FOLDER, ":"},
        [TAIL] = {"\n==> " FOLDER, " <==\n"},
        [CAT] = {"me@box:~$ cat " FOLDER, "\n"},
        [LOOP] = {"", ": "},
        [LSCPU_FLAT] = {"Vulnerability ", ":   "},
        [LSCPU_NESTED] = {"  ", ":   "},
        [LSCPU_FRENCH] = {"Vulnérabilité ", "\xc2\xa0:  "},
    };
    OWNED_MEMORY char *value = shape >= LSCPU_FLAT ? as_lscpu(text) : xstrdup(text);
    const char *name = shape >= LSCPU_FLAT ? files[file].label : files[file].name;

    if (shape == LSCPU_JSON) {
        buffer_format(out, "%s{\n\"field\": \"%s:\",\n\"data\": \"%s\"}\n", file ? "," : "", name,
                      value);
        return;
    }
    buffer_format(out, "%s%s%s", around[shape][0], name, around[shape][1]);
    add_value(out, value, wrap, width);
}

static char *fill(const char *text, size_t width)
{
    SCOPED(strlist) words = {0};
    struct buffer out = {0};
    size_t line = 0;

    strlist_split(&words, text, " \n");
    for (size_t i = 0; i < words.count; i++) {
        bool breaks = out.length - line + strlen(words.items[i]) >= width;

        buffer_separate(&out, breaks ? "\n" : " ");
        line = breaks ? out.length : line;
        buffer_add_text(&out, words.items[i]);
    }
    return buffer_take(&out);
}

static char *decorate(const char *text, bool is_json)
{
    static const char *const margins[] = {"",           "> ",       "> > ",
                                          "#> ",        "    ",     "\t",
                                          "## ",        "\033[32m", "2024-05-01T10:00:00.1Z ",
                                          "[  12.345] "};
    static const char *const ends[] = {"\n", "\r\n", "\n\n", "  \n", "\033[0m\r\n", "\r"};
    const char *margin = margins[below(COUNT(margins) - (is_json ? 2 : 0))];
    const char *end = ends[below(COUNT(ends))];
    SCOPED(strlist) lines = {0};
    struct buffer out = {0};

    strlist_split(&lines, text, "\n");
    buffer_add_text(&out, below(2) ? "Hello, is meltdown slowing us?\n```console\n" : "");
    for (size_t i = 0; i < lines.count; i++)
        buffer_format(&out, "%s%s%s", margin, lines.items[i], end);
    buffer_add_text(&out, below(2) ? "```\n" : "Thanks\n");
    return buffer_take(&out);
}

/* All that is concluded from the text, which must be read without a warning. */
static char *conclusions(const char *text)
{
    SCOPED(machine) machine = {0};
    SCOPED(warnings) warnings = {0};
    struct error err = {0};
    struct buffer out = {0};

    assert_that(paste_read(text, strlen(text), &machine, &warnings, &err), "%s\n%s", err.message,
                text);
    assert_that(!warnings.texts.count, "%s\n%s", warnings.texts.items[0], text);
    for (size_t i = 0; i < machine.vulnerability_count; i++) {
        const struct vulnerability *one = &machine.vulnerabilities[i];
        OWNED_MEMORY char *always = strlist_join(&one->meaning.always, " ");
        OWNED_MEMORY char *conditional = strlist_join(&one->meaning.conditional, " ");

        assert_that(!one->meaning.unrecognised.count, "'%s' in\n%s", one->raw, text);
        buffer_format(&out, "%s %d [%s] [%s] %zu\n", one->name, one->state, always, conditional,
                      one->meaning.exposures.count);
    }
    return buffer_take(&out);
}

static const char *any_text(size_t file)
{
    size_t count = 0;

    while (files[file].texts[count])
        count++;
    return files[file].texts[below(count + 1)] ?: "Not affected";
}

TEST(the_shape_of_a_paste_changes_nothing)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        seed = round;

        enum shape shape = (enum shape)below(SHAPES);
        enum wrap wrap = (enum wrap)below(WRAPS);
        size_t width = 14 + below(60);
        bool filled =
            wrap == FILLED && (shape == GREP || shape == LSCPU_FLAT || shape == LSCPU_NESTED);
        SCOPED(buffer) plain = {0};
        SCOPED(buffer) shaped = {0};
        buffer_add_text(&shaped, shape == LSCPU_JSON ? "{\"lscpu\": [\n" : "");
        for (size_t file = 0; file < COUNT(files); file++) {
            const char *text = any_text(file);

            add_file(&plain, file, text, GREP, WHOLE, 0);
            add_file(&shaped, file, text, shape, wrap == FILLED ? WHOLE : wrap, width);
        }
        buffer_add_text(&shaped, shape == LSCPU_JSON ? "]}\n" : "");

        OWNED_MEMORY char *laid_out = filled ? fill(shaped.data, 46 + width) : xstrdup(shaped.data);
        OWNED_MEMORY char *pasted = decorate(laid_out, shape == LSCPU_JSON);
        OWNED_MEMORY char *expected = conclusions(plain.data);
        OWNED_MEMORY char *actual = conclusions(pasted);
        assert_that(text_equal(expected, actual), "round %u: expected\n%s\nand got\n%s", round,
                    expected, actual);
    }
}

enum retelling {
    PHORONIX_LIST,
    PHORONIX_LINE,
    INXI,
    EXPORTER,
    RETELLINGS
};

/* As these tools change the kernel's text. */
static void add_retold(struct buffer *out, const char *name, const char *text, enum retelling how)
{
    static const char *const changes[][2] = {
        {"Mitigation: ", "Mitigation of "},
        {"Speculative Store Bypass", "SSB"},
        {" + ", " plus "},
        {" CPU", ""},
        {"Processor ", ""},
        {",", ""},
        {" - ", " "},
    };
    OWNED_MEMORY char *value = xstrdup(text);
    OWNED_MEMORY char *state = text_lower(text);

    for (size_t i = 0; i < COUNT(changes) && how <= PHORONIX_LINE; i++)
        memory_replace(&value, text_replace(value, changes[i][0], changes[i][1]));
    if (how <= PHORONIX_LINE) {
        buffer_format(out, "%s + %s: %s", how == PHORONIX_LIST ? "\n    " : "", name, value);
    } else if (how == INXI) {
        memory_replace(&value, text_replace(text, "Mitigation: ", ""));
        buffer_format(out, "  Type: %s %s: %s\n", name,
                      text_after(text, "Mitigation:") ? "mitigation" : "status", value);
    } else {
        bool is_whole = *text == 'K' || *text == 'P';

        state[strcspn(state, ":;")] = '\0';
        buffer_format(out,
                      "node_cpu_vulnerabilities_info{codename=\"%s\",mitigation=\"%s\","
                      "state=\"%s\"} 1\n",
                      name, is_whole ? text : text + strlen(state) + (text[strlen(state)] ? 2 : 0),
                      is_whole ? "unknown" : state);
    }
}

TEST(another_tools_retelling_changes_nothing)
{
    for (unsigned round = 0; round < test_rounds(400); round++) {
        seed = round;

        enum retelling how = (enum retelling)below(RETELLINGS);
        SCOPED(buffer) plain = {0};
        SCOPED(buffer) retold = {0};
        buffer_add_text(&retold, how <= PHORONIX_LINE ? "Security Notes: SELinux" : "");
        for (size_t file = 0; file < COUNT(files); file++) {
            const char *text = any_text(file);

            add_file(&plain, file, text, GREP, WHOLE, 0);
            add_retold(&retold, files[file].name, text, how);
        }

        bool filled = how == PHORONIX_LINE && below(2);
        OWNED_MEMORY char *laid_out =
            filled ? fill(retold.data, 60 + below(40)) : xstrdup(retold.data);
        OWNED_MEMORY char *pasted = decorate(laid_out, filled);
        OWNED_MEMORY char *expected = conclusions(plain.data);
        OWNED_MEMORY char *actual = conclusions(pasted);
        assert_that(text_equal(expected, actual), "%s\nexpected\n%s\nand got\n%s", pasted, expected,
                    actual);
    }
}

TEST(a_log_gives_the_states_of_its_last_boot_and_no_others)
{
    static const char *const lines[][2] = {
        {"Spectre V1 : ", "spectre_v1"},
        {"Spectre V2 : ", "spectre_v2"},
        {"MDS: ", "mds"},
        {"TAA: ", "tsx_async_abort"},
        {"SRBDS: ", "srbds"},
        {"GDS: ", "gather_data_sampling"},
    };
    static const char *const margins[] = {"[    0.100000] ", "May 01 10:00:00 db1 kernel: ",
                                          "2024-05-01T10:00:00.1+02:00 db1 kernel: [    0.1] ",
                                          "[Wed May  1 10:00:00 2024] "};
    static const char *const texts[] = {NULL, "Vulnerable", "Mitigation: TSX disabled"};

    for (unsigned round = 0; round < test_rounds(400); round++) {
        seed = round;

        const char *margin = margins[below(COUNT(margins))];
        size_t boots = 1 + below(3);
        size_t chosen[COUNT(lines)] = {0};
        size_t named = 0;
        SCOPED(buffer) log = {0};
        for (size_t boot = 0; boot < boots; boot++) {
            buffer_format(&log, "%sLinux version 6.%zu.0 (a@b) #1 SMP\n", margin, boot);
            for (size_t i = 0; i < COUNT(lines); i++)
                if ((chosen[i] = below(COUNT(texts))))
                    buffer_format(&log, "%s%s%s\n", margin, lines[i][0], texts[chosen[i]]);
        }

        SCOPED(machine) machine = {0};
        SCOPED(warnings) warnings = {0};
        bool read = paste_read(log.data, log.length, &machine, &warnings, &(struct error){0});
        for (size_t i = 0; i < COUNT(lines); i++) {
            const struct vulnerability *one = machine_find(&machine, lines[i][1]);

            assert_string_equal(one ? one->raw : "", texts[chosen[i]] ?: "");
            named += chosen[i] != 0;
        }
        assert_true(read == (named > 0) && machine.vulnerability_count == named);
        assert_true(warnings_has(&warnings, "several-boots") == (boots > 1));
    }
}

TEST(two_machines_are_never_merged)
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        seed = round;

        size_t file = below(COUNT(files));
        const char *first = any_text(file);
        const char *second = any_text(file);
        SCOPED(buffer) text = {0};
        SCOPED(machine) machine = {0};
        SCOPED(warnings) warnings = {0};
        struct error err = {0};
        add_file(&text, file, first, (enum shape)below(SHAPES), WHOLE, 0);
        add_file(&text, file, second, (enum shape)below(SHAPES), WHOLE, 0);

        bool read = paste_read(text.data, text.length, &machine, &warnings, &err);
        assert_that(read == text_equal(first, second), "%s\n%s", text.data, err.message);
        if (!read)
            assert_contains(err.message, "two machines");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shape_of_a_paste_changes_nothing),
        cmocka_unit_test(another_tools_retelling_changes_nothing),
        cmocka_unit_test(a_log_gives_the_states_of_its_last_boot_and_no_others),
        cmocka_unit_test(two_machines_are_never_merged),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
