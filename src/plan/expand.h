/* Puts a cell's values where {NAME} stands. A value stays one word, whatever it holds. */
#pragma once

#include "plan/plan.h"

/* "SPECTAX_NAME". */
char *expand_variable_name(const char *name);
/* Whether the text has {NAME} or names its variable. */
bool expand_uses(const char *text, const char *name);
bool expand_any_uses(const struct strlist *texts, const char *name);
bool expand_names_variable(const char *text, const char *name);
/* Adds every NAME that stands in braces, declared or not. */
void expand_list_placeholders(const char *text, struct strlist *names);

/* For an argument that no shell will see. */
char *expand_word(const struct plan *plan, size_t cell, const char *word);
/* For sh -c, with the cell's variables in its environment. */
char *expand_script(const struct plan *plan, size_t cell, const char *script);
