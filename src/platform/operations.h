/* The steps of the built-in suite that each kernel spells in its own way. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Keeps private memory in small pages, as far as the kernel lets a process choose. */
void platform_avoid_huge_pages(void *memory, size_t bytes);
/* The next write to each page of this private memory is a fault. */
bool platform_discard_pages(void *memory, size_t bytes);

/* On a word that processes share. The wait ends at once unless the word holds `value`. */
void platform_wake_one(atomic_int *word);
void platform_wait_while(atomic_int *word, int value);
/* The caller and its children no longer preempt a task that wakes them, where that can be asked. */
void platform_run_as_batch(void);

/* Lets a UDP socket keep only datagrams whose first byte is 0. */
bool platform_filter_datagrams(int fd);
