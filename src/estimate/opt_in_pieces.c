/*
 * The code that opt_in_measure.c times. It alternates between libraries and the kernel, as servers
 * do, and touches nothing outside the process. Results are of no interest.
 */
#include "estimate/opt_in.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <yaml.h>
#include <zlib.h>

#include "base/file.h"

#define SAMPLE_BYTES 4096

static char text[256];
static volatile double sink;

static void format_text(void)
{
    time_t now = time(NULL);
    struct tm parts;

    strftime(text, sizeof(text), "%a, %d %b %Y %T", gmtime_r(&now, &parts));
    sink = snprintf(text, sizeof(text), "%-8s %5d %#lx %.3f", "row", parts.tm_sec, (long)now, 2.5);
}

static void pass_message(void)
{
    static int ends[2] = {-1, -1};

    if (ends[0] < 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0)
        return;
    if (send(ends[0], text, 100, 0) > 0 && poll(&(struct pollfd){ends[1], POLLIN, 0}, 1, 0) > 0)
        sink = (double)recv(ends[1], text, 100, 0);
}

static void parse_json(void)
{
    OWNED_JSON json_t *value = json_loads("{\"id\": 17, \"tags\": [\"a\", 2.5, null]}", 0, NULL);
    OWNED_MEMORY char *again = json_dumps(value, 0);

    sink = again != NULL;
}

static void look_up_file(void)
{
    OWNED_FD int fd = open("/etc/passwd", O_RDONLY | O_CLOEXEC);
    struct stat status;

    if (fd >= 0 && fstat(fd, &status) == 0)
        sink = (double)read(fd, text, 64);
}

static void parse_yaml(void)
{
    static const unsigned char document[] = "a: [1, 'b']\n";
    yaml_parser_t parser;
    yaml_document_t tree;

    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, document, sizeof(document) - 1);
    if (yaml_parser_load(&parser, &tree))
        yaml_document_delete(&tree);
    yaml_parser_delete(&parser);
}

static void map_memory(void)
{
    char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (page == MAP_FAILED)
        return;
    *page = 1;
    munmap(page, 1);
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void sort_and_match(void)
{
    const char *words[] = {"delta", "alpha", "echo",    "golf",
                           "bravo", "hotel", "foxtrot", "charlie"};

    qsort(words, COUNT(words), sizeof(*words), compare_words);
    sink = fnmatch("[a-f]*o?", words[5], 0) + strtod("1234.5e-3", NULL);
}

static void decompress(void)
{
    static const char plain[] =
        "GET /index.html HTTP/1.1, Host: example, Accept: text/html, text/*";
    static unsigned char packed[2 * sizeof(plain)];
    static uLongf packed_size;
    uLongf size = sizeof(text);

    if (!packed_size) {
        packed_size = sizeof(packed);
        compress(packed, &packed_size, (const unsigned char *)plain, sizeof(plain));
    }
    sink = uncompress((unsigned char *)text, &size, packed, packed_size);
}

/* Words of three letters from a small alphabet: text that neither repeats nor is random. */
static const char *sample_text(void)
{
    static char words[SAMPLE_BYTES];
    uint32_t state = 1;

    for (size_t i = 0; !words[SAMPLE_BYTES - 2] && i < SAMPLE_BYTES - 1; i++) {
        state = state * 1103515245U + 12345U;
        words[i] = "etaoinsr "[i % 4 == 3 ? 8 : state >> 29];
    }
    return words;
}

static void deflate_text(void)
{
    static unsigned char packed[2 * SAMPLE_BYTES];
    uLongf size = sizeof(packed);

    sink = compress(packed, &size, (const unsigned char *)sample_text(), SAMPLE_BYTES);
}

static void count_words(void)
{
    OWNED_JSON json_t *counts = json_object();

    for (size_t i = 0; i < SAMPLE_BYTES / 4; i += 4) {
        char word[4] = {0};

        memcpy(word, sample_text() + i, 3);
        tally_add(counts, word, 1);
    }
    sink = (double)json_object_size(counts);
}

static void sort_suffixes(void)
{
    const char *suffixes[256];

    for (size_t i = 0; i < COUNT(suffixes); i++)
        suffixes[i] = sample_text() + i;
    qsort(suffixes, COUNT(suffixes), sizeof(*suffixes), compare_words);
    sink = *suffixes[0];
}

/* A stack machine, as in an interpreter, keeps loading what it has just stored. */
static void interpret(void)
{
    volatile unsigned stack[16] = {1};
    unsigned top = 0;

    for (const char *code = sample_text(); *code; code++) {
        unsigned value = stack[top % COUNT(stack)];

        top += *code & 1 ? 1U : 15U;
        stack[(top + value) % COUNT(stack)] += value * 3 + (unsigned char)*code;
    }
    sink = stack[0];
}

void (*const opt_in_pieces[])(void) = {
    pass_message,   format_text, parse_json,   look_up_file, parse_yaml,    map_memory,
    sort_and_match, decompress,  deflate_text, count_words,  sort_suffixes, interpret,
};

const size_t opt_in_piece_count = COUNT(opt_in_pieces);
