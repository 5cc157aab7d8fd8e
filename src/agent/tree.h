/* The processes below the agent. As a subreaper it inherits every one that loses its parent. */
#pragma once

#include <sys/types.h>

#include "base/strlist.h"

/* Lets the agent's present children, and theirs, live until tree_end_all. */
void tree_spare_children(void);
/* Collects a child that has ended or stopped. */
void tree_reap(pid_t pid);
/* Kills every process that is not spared, and returns how many were still alive. */
size_t tree_end_leftovers(void);
/* Asks every process to end, and kills those that do not. */
void tree_end_all(void);

/* Adds the distinct speculation lines of a process's status. */
void tree_note_speculation(pid_t pid, struct strlist *lines);
/* The same for every thread of every process that is not spared. */
void tree_note_all_speculation(struct strlist *lines);
