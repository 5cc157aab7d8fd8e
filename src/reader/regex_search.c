/*
 * Runs a compiled regex over a text, for one leftmost-longest match after another. Without
 * back-references the time is linear in the text. It is always bounded, and can be interrupted.
 */
#include <stdlib.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "reader/pattern.h"
#include "reader/regex_program.h"

/* For all matches in one text; about half a second. */
#define REGEX_MOST_STEPS 50000000

#define UNSET UINT32_MAX
#define GROUP_REGISTERS ((size_t)2 * REGEX_KEPT_GROUPS)
#define MOST_CHOICES ((size_t)4 << 20)
#define STEPS_PER_CHECK 65536

/* An untried branch, or with `restores` the value that a register had before. */
struct choice {
    uint32_t place; /* an instruction or a register */
    uint32_t position;
    bool restores;
};

struct regex_search {
    const struct pattern *program;
    const unsigned char *text;
    uint32_t length;
    /* For each position a row of bits: the splits that were tried there, and need no second try. */
    unsigned char *tried;
    size_t row_bytes;
    /* The groups' positions, and then where the current path last passed each split. */
    uint32_t *registers;
    struct choice *choices;
    size_t choice_count;
    size_t choice_capacity;
    size_t steps;
    size_t next_check;
    uint32_t best_end;    /* UNSET: no match from this start so far */
    uint32_t group_start; /* of the first group, in that match */
    uint32_t group_end;
};

static void regex_search_clear(struct regex_search *search)
{
    free(search->tried);
    free(search->registers);
    free(search->choices);
}

static void push(struct regex_search *search, struct choice choice)
{
    if (search->choice_count == search->choice_capacity) {
        search->choice_capacity = search->choice_capacity * 2 + 64;
        search->choices = xrealloc(search->choices, search->choice_capacity, sizeof(choice));
    }
    search->choices[search->choice_count++] = choice;
}

static void set_register(struct regex_search *search, size_t place, uint32_t position)
{
    push(search, (struct choice){(uint32_t)place, search->registers[place], true});
    search->registers[place] = position;
}

static bool anchor_holds(const struct regex_search *search, int32_t anchor, uint32_t position)
{
    char before = (char)(position ? search->text[position - 1] : '\n');
    char after = (char)search->text[position];

    switch (anchor) {
    case '^':
        return before == '\n';
    case '$':
        return after == '\n' || !after;
    case '<':
        return !text_is_word_byte(before) && text_is_word_byte(after);
    case '>':
        return text_is_word_byte(before) && !text_is_word_byte(after);
    case 'b':
        return text_is_word_byte(before) != text_is_word_byte(after);
    case 'B':
        return text_is_word_byte(before) == text_is_word_byte(after);
    case '`':
        return !position;
    default:
        return !after;
    }
}

static bool match_backref(struct regex_search *search, size_t group, uint32_t *position)
{
    uint32_t start = search->registers[2 * group];
    uint32_t end = search->registers[2 * group + 1];

    if (end == UNSET || end < start || end - start > search->length - *position)
        return false;
    search->steps += (end - start) / 16;
    *position += end - start;
    return memcmp(search->text + start, search->text + *position - (end - start), end - start) == 0;
}

/* With back-references, what follows depends on the path, so only a loop in place is cut short. */
static bool enter_split(struct regex_search *search, uint32_t split, uint32_t position)
{
    unsigned char *byte = &search->tried[position * search->row_bytes + split / 8];
    unsigned char bit = (unsigned char)(1U << split % 8);

    if (!search->program->has_backrefs) {
        bool is_new = !(*byte & bit);

        *byte |= bit;
        return is_new;
    }
    if (search->registers[GROUP_REGISTERS + split] == position)
        return false;
    set_register(search, GROUP_REGISTERS + split, position);
    return true;
}

/* Of the paths to the longest match, the first one gives the group. */
static void note_match(struct regex_search *search, uint32_t position)
{
    if (search->best_end != UNSET && position <= search->best_end)
        return;
    search->best_end = position;
    search->group_start = search->registers[2];
    search->group_end = search->registers[3];
}

/* Runs one instruction. Returns false where the path ends. */
static bool step(struct regex_search *search, struct choice *path)
{
    const struct regex_instruction *one = &search->program->code[path->place++];
    uint32_t target = path->place - 1 + (uint32_t)one->argument;

    switch (one->op) {
    case REGEX_BYTE:
        return search->text[path->position++] == one->argument;
    case REGEX_SET:
        return search->program->sets[one->argument].has[search->text[path->position++]];
    case REGEX_ANCHOR:
        return anchor_holds(search, one->argument, path->position);
    case REGEX_SAVE:
        set_register(search, (size_t)one->argument, path->position);
        return true;
    case REGEX_BACKREF:
        return match_backref(search, (size_t)one->argument, &path->position);
    case REGEX_JUMP:
        path->place = target;
        return true;
    case REGEX_SPLIT:
        if (!enter_split(search, one->split, path->position))
            return false;
        push(search, (struct choice){target, path->position, false});
        return true;
    default:
        note_match(search, path->position);
        return false;
    }
}

static bool check_limits(struct regex_search *search, struct error *err)
{
    search->next_check = search->steps + STEPS_PER_CHECK;
    if (search->steps < REGEX_MOST_STEPS && search->choice_count < MOST_CHOICES)
        return interrupt_check(err);
    error_hint(err, "simplify it: back-references and large counts in braces cost the most");
    return fail(err, ERROR_FAILED, "matching it against this output is past the limit of %s",
                search->steps < REGEX_MOST_STEPS ? "memory" : "50 million steps");
}

static bool try_start(struct regex_search *search, uint32_t start, struct error *err)
{
    search->best_end = UNSET;
    push(search, (struct choice){0, start, false});
    while (search->choice_count) {
        struct choice path = search->choices[--search->choice_count];

        if (path.restores) {
            search->registers[path.place] = path.position;
            continue;
        }
        do {
            if (++search->steps >= search->next_check && !check_limits(search, err))
                return false;
        } while (step(search, &path));
    }
    return true;
}

static void keep_group(const struct regex_search *search, struct match *match)
{
    const char *start = (const char *)search->text + search->group_start;
    size_t length = search->group_end - search->group_start;

    if (match->start && (length != match->length || memcmp(match->start, start, length) != 0))
        match->earlier_differ = true;
    match->start = start;
    match->length = length;
}

bool pattern_find_last(const struct pattern *pattern, const char *text, struct match *match,
                       struct error *err)
{
    size_t registers = GROUP_REGISTERS + pattern->split_count;
    SCOPED(regex_search) search = {.program = pattern, .text = (const unsigned char *)text};

    search.length = (uint32_t)strlen(text);
    search.row_bytes = pattern->split_count / 8 + 1;
    search.tried = xcalloc((size_t)search.length + 1, search.row_bytes);
    search.registers = xcalloc(registers, sizeof(uint32_t));
    memset(search.registers, 0xff, registers * sizeof(uint32_t));
    *match = (struct match){0};
    for (uint32_t from = 0; from < search.length;) {
        if (!try_start(&search, from++, err))
            return false;
        if (search.best_end == UNSET)
            continue;
        /* What was tried beyond the match's end has failed, but what was tried there has not. */
        memset(&search.tried[search.best_end * search.row_bytes], 0, search.row_bytes);
        from = search.best_end > from ? search.best_end : from;
        if (search.group_end != search.group_start)
            keep_group(&search, match);
    }
    return true;
}
