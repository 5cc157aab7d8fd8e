#include "runner/fingerprint.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/cpus.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/text.h"
#include "plan/expand.h"

#define MOST_PROGRAMS 256
/* Reading a larger file would take seconds, and push the workload's data out of the page cache. */
#define LARGEST_CHECKSUMMED ((off_t)256 << 20)

/* Code that an interpreter runs need not be executable. */
static const char *const code_endings[] = {
    ".sh",  ".bash", ".py",  ".js", ".mjs", ".jar",  ".rb", ".pl",
    ".php", ".lua",  ".sql", ".so", ".dll", ".wasm", NULL,
};

static bool is_code(const char *path)
{
    for (const char *const *ending = code_endings; *ending; ending++)
        if (text_ends_with(path, *ending))
            return true;
    return false;
}

/* NULL for what is not a regular file. */
static json_t *stamp_of(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;
    return json_sprintf("%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                        (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* NULL when it cannot be read. It guards against accidents only, so a CRC is enough. */
static json_t *checksum_of(const char *path)
{
    OWNED_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    OWNED_JSON json_t *stamp = stamp_of(path);
    unsigned char chunk[65536];
    uLong sum = 0;
    size_t size = 0;
    ssize_t got = -1;
    struct stat status;

    if (fstat(fd, &status) == 0 && status.st_size > LARGEST_CHECKSUMMED)
        return TAKE(stamp);

    while (fd >= 0 && stamp && (got = read(fd, chunk, sizeof(chunk))) > 0) {
        sum = crc32(sum, chunk, (uInt)got);
        size += (size_t)got;
    }
    return got == 0 ? json_sprintf("%zu:%08lx", size, sum) : NULL;
}

/* The file that a word of a command names, if that is a program. */
static char *find_program(const char *word)
{
    if (is_code(word) && access(word, R_OK) == 0)
        return xstrdup(word);

    OWNED_MEMORY char *path = file_find_program(word, getenv("PATH"));
    return path && access(path, X_OK) == 0 ? TAKE(path) : NULL;
}

struct search {
    const struct plan *plan;
    json_t *seen;
    json_t *stamps;
};

static void add_word(struct search *search, const char *word)
{
    if (json_object_get(search->seen, word) || json_object_size(search->stamps) == MOST_PROGRAMS ||
        !text_is_utf8(word))
        return;
    json_object_set_new(search->seen, word, json_true());

    OWNED_MEMORY char *path = find_program(word);
    json_t *stamp = path ? stamp_of(path) : NULL;
    if (stamp)
        json_object_set_new(search->stamps, word, stamp);
}

/* Any word may be a program: a launcher's argument, or a part of a script. */
static void add_text(struct search *search, const char *text)
{
    SCOPED(strlist) words = {0};
    bool varies = false;

    for (size_t axis = 0; axis < search->plan->axis_count; axis++)
        varies |= expand_uses(text, search->plan->axes[axis].name);
    for (size_t cell = 0; cell < (varies ? search->plan->cell_count : 1); cell++) {
        OWNED_MEMORY char *expanded = expand_word(search->plan, cell, text);

        add_word(search, expanded);
        strlist_split(&words, expanded, " \t\n;&|()<>'\"`=");
        for (size_t i = 0; i < words.count; i++)
            add_word(search, words.items[i]);
        strlist_clear(&words);
    }
}

json_t *fingerprint_stamps(const struct plan *plan)
{
    OWNED_JSON json_t *seen = json_object();
    struct search search = {plan, seen, json_object()};

    for (size_t i = 0; !plan->workload && i < plan->command.count; i++)
        add_text(&search, plan->command.items[i]);
    for (const char *const *command = plan_commands(plan); *command; command++)
        add_text(&search, *command);
    if (plan->service.script)
        add_text(&search, plan->service.script);
    return search.stamps;
}

bool fingerprint_record(json_t *stamps, struct writer *writer, struct error *err)
{
    /* A --prepare hook may have rebuilt a program since the attempt began. */
    if (!fingerprint_check(writer, err))
        return false;

    OWNED_MEMORY char *cpus = cpus_allowed();
    json_t *programs = json_object();
    const char *word;
    json_t *before;
    json_object_foreach (stamps, word, before) {
        OWNED_MEMORY char *path = find_program(word);
        OWNED_MEMORY char *name = home_abbreviate(word);
        OWNED_JSON json_t *now = path ? stamp_of(path) : NULL;
        json_t *checksum = path && json_equal(before, now) ? checksum_of(path) : NULL;

        if (checksum)
            json_object_set_new(programs, name, checksum);
    }
    return writer_add(writer, err, "fingerprint", "{so ss}", "programs", programs, "cpus", cpus);
}

bool fingerprint_note_change(struct writer *writer, const char *change, struct error *err)
{
    if (writer->accepts_changes)
        return !writer->result->blocks ||
               writer_warn(writer, err, "program-changed",
                           "the run continued after round %zu although %s, so the figures mix "
                           "samples from before and after that change",
                           writer->result->blocks, change);
    error_hint(err,
               "start a new run, or give 'resume --force' to mix the old samples with new ones");
    return fail(err, ERROR_USAGE, "%s, so new samples would not be like those in the result",
                change);
}

bool fingerprint_check(struct writer *writer, struct error *err)
{
    const struct result *result = writer->result;
    const char *cpus_then = json_text_at(result->fingerprint, "cpus", NULL);
    OWNED_MEMORY char *cpus = cpus_allowed();
    const char *name;
    json_t *then;

    if (!result->blocks)
        return true;
    json_object_foreach (json_object_get(result->fingerprint, "programs"), name, then) {
        OWNED_MEMORY char *word = home_expand(name);
        OWNED_MEMORY char *path = find_program(word);
        OWNED_JSON json_t *now = path ? checksum_of(path) : NULL;
        OWNED_MEMORY char *change = xformat("the program %s has changed", name);

        /* One that is missing may be built by --prepare; otherwise its sample will fail. */
        if (now && !json_equal(then, now) && !fingerprint_note_change(writer, change, err))
            return false;
    }
    /* A trial boot may well have other CPUs than the usual one. */
    if (!cpus_then || result->plan->cpus || plan_venue(result->plan)->restarts_host ||
        text_equal(cpus_then, cpus))
        return true;

    OWNED_MEMORY char *change =
        xformat("the CPUs that spectax may use have changed from %s to %s", cpus_then, cpus);
    return fingerprint_note_change(writer, change, err);
}
