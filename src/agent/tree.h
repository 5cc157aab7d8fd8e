/* The processes below the agent. As a subreaper it inherits every one that loses its parent. */
#pragma once

#include <sys/types.h>

#include "agent/protocol.h"
#include "platform/process.h"

struct tree {
    struct platform_process *items;
    size_t count;
};

void tree_clear(struct tree *list);
/* Makes this process the reaper of all that it starts from now on. None of them is spared yet. */
void tree_begin(void);
/* Adds all descendants of a process, except the spared ones and their descendants. */
void tree_list(pid_t parent, struct tree *found);

void tree_spare(pid_t pid);
/* Exempts the agent's current descendants from being killed until tree_end_all. */
void tree_spare_children(void);
/* Collects a child that has ended or stopped. */
void tree_reap(pid_t pid);
/* Kills every process that is not spared, and returns how many were still alive. */
size_t tree_end_leftovers(void);
/* Asks every process to end, and kills those that do not. */
void tree_end_all(void);

/* Adds the distinct speculation lines of a process's status. */
void tree_note_speculation(pid_t pid, struct strlist *lines);
/* Does the same for every thread below `root`, and notes allocators, if the job sets those. */
void tree_note_levels(pid_t root, const struct job *job, struct outcome *outcome);
