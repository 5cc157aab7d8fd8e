/* A POSIX extended regex, with GNU's escapes, compiled into instructions. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Both count the copies that a repetition such as {100} makes. */
#define REGEX_MOST_INSTRUCTIONS 10000
#define REGEX_DEEPEST 100
/* Groups after \9 cannot be referred to, so their positions are not kept. */
#define REGEX_KEPT_GROUPS 10

enum regex_op {
    REGEX_BYTE,
    REGEX_SET,     /* the argument indexes `sets` */
    REGEX_ANCHOR,  /* the argument is one of ^ $ < > b B ` ' */
    REGEX_SAVE,    /* the argument is twice the group's number, plus 1 at its end */
    REGEX_BACKREF, /* the argument is the group's number */
    REGEX_JUMP,    /* by the argument, from this instruction */
    REGEX_SPLIT,   /* tries the next instruction first, and then jumps */
    REGEX_MATCH,
};

struct regex_instruction {
    enum regex_op op;
    int32_t argument;
    uint32_t split; /* its number among the program's splits */
};

struct regex_set {
    bool has[256];
};

struct pattern {
    struct regex_instruction *code;
    size_t length;
    struct regex_set *sets;
    size_t set_count;
    size_t split_count;
    size_t group_count;
    bool has_backrefs;
};

/* `program` is zero-initialised, and needs freeing after a failure too. */
bool regex_program_compile(const char *regex, struct pattern *program, struct error *err);
/* The length of the bracket expression's next piece: a byte, or a class such as [:digit:]. */
size_t regex_bracket_piece(const char *at);
