/* Names for addresses, and the code that is there: of the kernel, or of one ELF file. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

struct symbol {
    uint64_t address;
    uint32_t size; /* 0: up to the next */
    uint32_t name; /* its place in `names` */
};

struct symbols {
    struct buffer table; /* struct symbol, by address */
    struct buffer names;
    struct buffer segments; /* ElfW(Phdr) */
    int fd;                 /* the file, or /proc/kcore; -1 when the code cannot be read */
};

/* Both leave the table empty where there is nothing to read. Call symbols_clear after either. */
void symbols_of_kernel(struct symbols *symbols, bool with_code);
void symbols_of_file(struct symbols *symbols, const char *path);
/* Adds the code symbols in the text of /proc/kallsyms. Hidden addresses add none. */
void symbols_parse_kallsyms(struct symbols *symbols, const char *text);
void symbols_clear(struct symbols *symbols);

/* The address that the symbols give to an offset in the file, or 0. */
uint64_t symbols_address_of(const struct symbols *symbols, uint64_t offset);
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
const char *symbols_name(const struct symbols *symbols, const struct symbol *symbol);
bool symbols_read_code(const struct symbols *symbols, uint64_t address, void *code, size_t length);
