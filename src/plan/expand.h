/* Puts a cell's values where {NAME} stands. A value stays one word, whatever it holds. */
#pragma once

#include "plan/plan.h"

/* "SPECTAX_NAME". */
char *expand_variable_name(const char *name);
/* Whether the text has {NAME} or names its variable. */
bool expand_uses(const char *text, const char *name);
bool expand_names_variable(const char *text, const char *name);
/* Adds every NAME that stands in braces, declared or not. */
void expand_list_placeholders(const char *text, struct strlist *names);

enum users {
    USED_BY_SAMPLE = 1 << 0,  /* the command, its input or --prepare */
    USED_BY_SERVICE = 1 << 1, /* the server, its check or its files */
    USED_AT_ENDS = 1 << 2,    /* --setup or --cleanup */
};

/* Also through what the hook names: a file of the plan's, a script, or a variable of --env. */
bool expand_hook_uses(const struct plan *plan, const char *script, const char *name);
/* Which parts of the plan use a name; 0 if none does. */
unsigned expand_users(const struct plan *plan, const char *name);

/* For an argument that no shell will see. */
char *expand_word(const struct plan *plan, size_t cell, const char *word);
/* For sh -c, with the cell's variables in its environment. */
char *expand_script(const struct plan *plan, size_t cell, const char *script);
/* Adds the words that the cell's samples run. */
void expand_command(const struct plan *plan, size_t cell, struct strlist *words);
/* Refuses a plan whose texts would be too large with their values put in. */
bool expand_check_size(const struct plan *plan, struct error *err);
bool expand_environment_uses(const struct plan *plan, const char *name);
/* Whether the value reaches the command only through what --prepare leaves behind. */
bool expand_is_passed_by_prepare(const struct plan *plan, const char *name);
