#include "reader/regex_program.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

#define UNBOUNDED (-1)

struct compiler {
    const char *at;
    struct pattern *program;
    struct error *err;
    size_t emitted;         /* also those that {0} dropped again */
    unsigned closed_groups; /* a bit for each that a back-reference may name */
};

static bool refuse(const struct compiler *compiler, const char *cause)
{
    return fail(compiler->err, ERROR_USAGE, "%s", cause);
}

static bool insert(struct compiler *compiler, size_t place, enum regex_op op, size_t argument)
{
    struct pattern *program = compiler->program;

    if (++compiler->emitted > REGEX_MOST_INSTRUCTIONS) {
        error_hint(compiler->err, "write + or * in place of a large count in braces");
        return fail(compiler->err, ERROR_USAGE,
                    "with its repetitions written out, it is past the limit of %d elements",
                    REGEX_MOST_INSTRUCTIONS);
    }
    APPEND(program->code, program->length);
    memmove(&program->code[place + 1], &program->code[place],
            (program->length - 1 - place) * sizeof(*program->code));
    program->code[place] = (struct regex_instruction){.op = op, .argument = (int32_t)argument};
    return true;
}

static bool emit(struct compiler *compiler, enum regex_op op, size_t argument)
{
    return insert(compiler, compiler->program->length, op, argument);
}

/* The C library decides which bytes belong, so ranges, classes and backslashes keep its meaning. */
static bool emit_set(struct compiler *compiler, size_t length)
{
    struct pattern *program = compiler->program;
    OWNED_MEMORY char *text = xmemdup(compiler->at, length);
    regex_t compiled;
    int code = regcomp(&compiled, text, REG_EXTENDED | REG_NEWLINE | REG_NOSUB);

    if (code) {
        char cause[128];

        regerror(code, &compiled, cause, sizeof(cause));
        return refuse(compiler, cause);
    }

    struct regex_set *set = APPEND(program->sets, program->set_count);
    for (size_t byte = 1; byte < COUNT(set->has); byte++)
        set->has[byte] = regexec(&compiled, (char[]){(char)byte, '\0'}, 0, NULL, 0) == 0;
    regfree(&compiled);
    compiler->at += length;
    return emit(compiler, REGEX_SET, program->set_count - 1);
}

size_t regex_bracket_piece(const char *at)
{
    bool opens = at[0] == '[' && at[1] && strchr(":.=", at[1]);
    const char closing[] = {opens ? at[1] : '\0', ']', '\0'};
    const char *end = opens ? strstr(at + 2, closing) : NULL;

    return end ? (size_t)(end - at) + 2 : 1;
}

static size_t bracket_length(const char *start)
{
    const char *at = start + 1;

    at += *at == '^';
    at += *at == ']';
    while (*at && *at != ']')
        at += regex_bracket_piece(at);
    return (size_t)(at - start) + (*at == ']');
}

static bool compile_escape(struct compiler *compiler)
{
    unsigned char letter = (unsigned char)compiler->at[1];

    if (!letter)
        return refuse(compiler, "it ends with a backslash");
    if (strchr("wWsS", letter))
        return emit_set(compiler, 2);
    compiler->at += 2;
    if (letter < '1' || letter > '9')
        return emit(compiler, strchr("<>bB`'", letter) ? REGEX_ANCHOR : REGEX_BYTE, letter);
    if (!(compiler->closed_groups & 1U << (letter - '0')))
        return refuse(compiler, "a back-reference names no earlier group");
    compiler->program->has_backrefs = true;
    return emit(compiler, REGEX_BACKREF, (size_t)(letter - '0'));
}

static long read_count(struct compiler *compiler, long otherwise)
{
    long count = 0;

    if (!isdigit((unsigned char)*compiler->at))
        return otherwise;
    for (; isdigit((unsigned char)*compiler->at); compiler->at++)
        if (count <= REGEX_MOST_INSTRUCTIONS)
            count = count * 10 + (*compiler->at - '0');
    return count;
}

static bool read_bounds(struct compiler *compiler, long *least, long *most)
{
    char mark = *compiler->at++;

    *least = mark == '+';
    *most = mark == '?' ? 1 : UNBOUNDED;
    if (mark != '{')
        return true;

    const char *start = compiler->at;
    *most = *least = read_count(compiler, 0);
    if (*compiler->at == ',') {
        compiler->at++;
        *most = read_count(compiler, UNBOUNDED);
    }
    if (compiler->at == start || *compiler->at != '}' || (*most != UNBOUNDED && *most < *least))
        return refuse(compiler, "'{' starts no valid count; for the character itself, write '\\{'");
    compiler->at++;
    return true;
}

static bool emit_copies(struct compiler *compiler, const struct regex_instruction *body,
                        size_t length, size_t copies)
{
    for (size_t i = 0; i < copies * length; i++)
        if (!emit(compiler, body[i % length].op, (size_t)body[i % length].argument))
            return false;
    return true;
}

/* Repeats the code from `start` on. Jumps are relative, so a copy needs no fixing up. */
static bool compile_repetition(struct compiler *compiler, size_t start)
{
    struct pattern *program = compiler->program;
    size_t length = program->length - start;
    OWNED_MEMORY struct regex_instruction *body = xcalloc(length + 1, sizeof(*body));
    long least;
    long most;

    memcpy(body, &program->code[start], length * sizeof(*body));
    program->length = start;
    if (!read_bounds(compiler, &least, &most) ||
        !emit_copies(compiler, body, length, (size_t)least))
        return false;
    if (most == UNBOUNDED)
        return emit(compiler, REGEX_SPLIT, length + 2) && emit_copies(compiler, body, length, 1) &&
               emit(compiler, REGEX_JUMP, -(length + 1));

    /* As in glibc, the largest number of copies that fits wins. */
    size_t optional = (size_t)(most - least);
    for (size_t left = optional; left; left--)
        if (!emit(compiler, REGEX_SPLIT, left * (length + 1)))
            return false;
    return emit_copies(compiler, body, length, optional);
}

/* NOLINTBEGIN(misc-no-recursion): REGEX_DEEPEST bounds it */
static bool compile_alternatives(struct compiler *compiler, size_t depth);

static bool compile_group(struct compiler *compiler, size_t depth)
{
    size_t group = ++compiler->program->group_count;
    size_t slot = group < REGEX_KEPT_GROUPS ? 2 * group : 0;

    if (depth == REGEX_DEEPEST)
        return fail(compiler->err, ERROR_USAGE, "its groups are nested deeper than the limit of %d",
                    REGEX_DEEPEST);
    compiler->at++;
    if (!emit(compiler, REGEX_SAVE, slot) || !compile_alternatives(compiler, depth + 1))
        return false;
    if (*compiler->at != ')')
        return refuse(compiler, "a '(' has no ')'");
    compiler->at++;
    compiler->closed_groups |= 1U << slot / 2;
    return emit(compiler, REGEX_SAVE, slot + 1);
}

static bool compile_atom(struct compiler *compiler, size_t depth)
{
    unsigned char first = (unsigned char)*compiler->at;

    if (strchr("*+?{", first))
        return fail(compiler->err, ERROR_USAGE, "'%c' follows nothing that can be repeated", first);
    if (first == '(')
        return compile_group(compiler, depth);
    if (first == '\\')
        return compile_escape(compiler);
    if (first == '[' || first == '.')
        return emit_set(compiler, first == '.' ? 1 : bracket_length(compiler->at));
    compiler->at++;
    return emit(compiler, first == '^' || first == '$' ? REGEX_ANCHOR : REGEX_BYTE, first);
}

static bool compile_branch(struct compiler *compiler, size_t depth)
{
    const struct pattern *program = compiler->program;

    /* Outside any group, a ')' is an ordinary character. */
    while (*compiler->at && *compiler->at != '|' && (*compiler->at != ')' || !depth)) {
        size_t start = program->length;

        if (!compile_atom(compiler, depth))
            return false;

        bool can_repeat = program->code[start].op != REGEX_ANCHOR;
        while (can_repeat && *compiler->at && strchr("*+?{", *compiler->at))
            if (!compile_repetition(compiler, start))
                return false;
    }
    return true;
}

static bool compile_alternatives(struct compiler *compiler, size_t depth)
{
    struct pattern *program = compiler->program;
    size_t start = program->length;

    if (!compile_branch(compiler, depth))
        return false;
    while (*compiler->at == '|') {
        size_t middle = program->length;

        compiler->at++;
        if (!compile_branch(compiler, depth))
            return false;

        size_t second = program->length - middle;
        /* As in glibc, an empty first branch is tried last. */
        if (!(middle == start ? insert(compiler, start, REGEX_SPLIT, second + 1)
                              : insert(compiler, middle, REGEX_JUMP, second + 1) &&
                                    insert(compiler, start, REGEX_SPLIT, middle - start + 2)))
            return false;
    }
    return true;
}
/* NOLINTEND(misc-no-recursion) */

bool regex_program_compile(const char *regex, struct pattern *program, struct error *err)
{
    struct compiler compiler = {.at = regex, .program = program, .err = err};

    if (!compile_alternatives(&compiler, 0) || !emit(&compiler, REGEX_MATCH, 0))
        return false;
    for (size_t i = 0; i < program->length; i++)
        if (program->code[i].op == REGEX_SPLIT)
            program->code[i].split = (uint32_t)program->split_count++;
    return true;
}
