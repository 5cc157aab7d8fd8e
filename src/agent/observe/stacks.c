#include "agent/observe/stacks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/observe/request.h"
#include "agent/observe/symbols.h"
#include "agent/observe/tally.h"
#include "base/file.h"
#include "base/proc.h"
#include "base/text.h"

/* An answer must fit one message and one line of a result. Past this, stacks lose their callers. */
#define MOST_STACK_BYTES ((size_t)6 << 20)
#define KERNEL_IMAGE 0

struct image {
    char *path;
    bool loaded;
    struct symbols symbols;
};

struct mapping {
    uint64_t start;
    uint64_t length;
    uint64_t offset;
    size_t image;
};

struct process {
    uint32_t pid;
    char *name;
    struct mapping *mappings; /* a later one covers an earlier one */
    size_t mapping_count;
};

struct stacks {
    bool with_chains;
    struct image *images;
    size_t image_count;
    struct process *processes;
    size_t process_count;
    struct tally folded;
    size_t folded_bytes;
    struct tally spots; /* "IMAGE ADDRESS" */
    uint64_t lost;
};

static size_t image_for(struct stacks *stacks, const char *path)
{
    for (size_t i = KERNEL_IMAGE + 1; i < stacks->image_count; i++)
        if (text_equal(stacks->images[i].path, path))
            return i;
    APPEND(stacks->images, stacks->image_count)->path = xstrdup(path);
    return stacks->image_count - 1;
}

static const struct symbols *symbols_for(struct stacks *stacks, size_t index)
{
    struct image *image = &stacks->images[index];

    if (!image->loaded && index == KERNEL_IMAGE)
        symbols_of_kernel(&image->symbols, stacks->with_chains);
    else if (!image->loaded)
        symbols_of_file(&image->symbols, image->path);
    image->loaded = true;
    return &image->symbols;
}

static struct process *new_process(struct stacks *stacks, uint32_t pid)
{
    struct process *process = APPEND(stacks->processes, stacks->process_count);

    *process = (struct process){.pid = pid, .name = xstrdup("?")};
    return process;
}

/* The newest with that id, since ids are reused. */
static struct process *process_for(struct stacks *stacks, uint32_t pid)
{
    for (size_t i = stacks->process_count; i--;)
        if (stacks->processes[i].pid == pid)
            return &stacks->processes[i];
    return new_process(stacks, pid);
}

static void read_running(struct stacks *stacks, pid_t pid)
{
    struct process *process = new_process(stacks, (uint32_t)pid);
    OWNED_MEMORY char *name = proc_read("/proc/%d/comm", pid);
    OWNED_MEMORY char *maps = proc_read("/proc/%d/maps", pid);
    SCOPED(strlist) lines = {0};

    if (*name)
        memory_replace(&process->name, xstrdup(text_trim(name)));
    strlist_split(&lines, maps, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        struct proc_mapping one = proc_parse_mapping(lines.items[i]);

        if (one.is_executable)
            *APPEND(process->mappings, process->mapping_count) =
                (struct mapping){one.start, one.end - one.start, one.offset,
                                 image_for(stacks, *one.name ? one.name : "//anon")};
    }
}

struct stacks *stacks_new(const struct sampler *sampler, const struct tracker *tracker)
{
    struct stacks *stacks = xcalloc(1, sizeof(*stacks));

    stacks->with_chains = sampler->with_chains;
    APPEND(stacks->images, stacks->image_count)->path = xstrdup("kernel");
    for (size_t i = 0; stacks->with_chains && i < tracker->member_count; i++)
        read_running(stacks, tracker->members[i].pid);
    return stacks;
}

void stacks_free(struct stacks *stacks)
{
    if (!stacks)
        return;
    for (size_t i = 0; i < stacks->image_count; i++) {
        free(stacks->images[i].path);
        if (stacks->images[i].loaded)
            symbols_clear(&stacks->images[i].symbols);
    }
    for (size_t i = 0; i < stacks->process_count; i++) {
        free(stacks->processes[i].name);
        free(stacks->processes[i].mappings);
    }
    free(stacks->images);
    free(stacks->processes);
    tally_clear(&stacks->folded);
    tally_clear(&stacks->spots);
    free(stacks);
}

static void note_fork(struct stacks *stacks, uint32_t pid, uint32_t parent_pid)
{
    struct process parent = *process_for(stacks, parent_pid);
    struct process *child = new_process(stacks, pid);

    memory_replace(&child->name, xstrdup(parent.name));
    for (size_t i = 0; i < parent.mapping_count; i++)
        *APPEND(child->mappings, child->mapping_count) = parent.mappings[i];
}

/* A semicolon would split the frame. */
static void add_frame_text(struct buffer *stack, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        buffer_add(stack, text[i] == ';' ? ":" : &text[i], 1);
}

/* An address with no symbol is named by its file, as "[libc.so.6]". */
static void add_frame(struct stacks *stacks, size_t image, uint64_t address, struct buffer *stack)
{
    const struct symbols *symbols = symbols_for(stacks, image);
    const struct symbol *symbol = symbols_find(symbols, address);
    const char *file = file_base_name(stacks->images[image].path);

    file = text_after(file, "memfd:") ?: text_after(file, "[") ?: file;
    buffer_separate(stack, ";");
    if (symbol) {
        const char *name = symbols_name(symbols, symbol);

        add_frame_text(stack, name, strlen(name));
    } else {
        buffer_add_text(stack, "[");
        add_frame_text(stack, file, strcspn(file, " ]"));
        buffer_add_text(stack, "]");
    }
    if (image == KERNEL_IMAGE)
        buffer_add_text(stack, KERNEL_FRAME_MARK);
}

/* Turns a process's address into its file's. False outside every mapping. */
static bool locate(struct stacks *stacks, const struct process *process, uint64_t *address,
                   size_t *image)
{
    for (size_t i = process->mapping_count; i--;) {
        const struct mapping *mapping = &process->mappings[i];

        if (*address - mapping->start >= mapping->length)
            continue;
        *image = mapping->image;
        *address = symbols_address_of(symbols_for(stacks, *image),
                                      *address - mapping->start + mapping->offset);
        return true;
    }
    return false;
}

static void add_callers(struct stacks *stacks, const struct process *process,
                        const struct sampler_record *record, struct buffer *stack)
{
    const uint64_t *chain = record->sample.chain;
    size_t user_from = 0;

    while (user_from < record->sample.depth && chain[user_from] != (uint64_t)PERF_CONTEXT_USER)
        user_from++;
    /* A marker comes first, then the sampled address itself. */
    for (size_t i = (size_t)record->sample.depth; i-- > 2;) {
        /* A return address may lie just past its function's end. */
        uint64_t address = chain[i] - 1;
        size_t image = KERNEL_IMAGE;

        /* Code with no frame pointers leaves stray numbers in the chain. */
        if (chain[i] < (uint64_t)PERF_CONTEXT_MAX &&
            (i < user_from || locate(stacks, process, &address, &image)))
            add_frame(stacks, image, address, stack);
    }
}

static void note_sample(struct stacks *stacks, const struct sampler_record *record)
{
    bool in_kernel = sampler_is_in_kernel(record);
    uint64_t address = record->sample.address;
    size_t image = KERNEL_IMAGE;
    SCOPED(buffer) stack = {0};
    bool located = in_kernel;

    if (stacks->with_chains) {
        const struct process *process = process_for(stacks, record->sample.pid);

        add_frame_text(&stack, process->name, strlen(process->name));
        if (stacks->folded_bytes < MOST_STACK_BYTES)
            add_callers(stacks, process, record, &stack);
        else
            buffer_add_text(&stack, ";[callers left out]");
        located = in_kernel || locate(stacks, process, &address, &image);
    }
    if (located) {
        add_frame(stacks, image, address, &stack);
    } else {
        buffer_separate(&stack, ";");
        buffer_add_text(&stack, USER_FRAME);
    }
    /* Two names that are the same once escaped must share one key. */
    for (size_t i = 0; i < stack.length; i++)
        if (stack.data[i] < ' ' || stack.data[i] > '~')
            stack.data[i] = '?';
    if (tally_add(&stacks->folded, buffer_text(&stack)) == 1)
        stacks->folded_bytes += stack.length;

    if (located && stacks->with_chains) {
        OWNED_MEMORY char *spot = xformat("%zx %" PRIx64, image, address);

        tally_add(&stacks->spots, spot);
    }
}

static void note(void *context, const struct sampler_record *record)
{
    struct stacks *stacks = context;
    uint32_t type = record->header.type;

    if (type == PERF_RECORD_SAMPLE && record->sample.pid != (uint32_t)getpid()) {
        note_sample(stacks, record);
    } else if (type == PERF_RECORD_LOST) {
        stacks->lost += record->lost.count;
    } else if (type == PERF_RECORD_FORK && record->forked.pid != record->forked.parent) {
        note_fork(stacks, record->forked.pid, record->forked.parent);
    } else if (type == PERF_RECORD_COMM && record->named.pid == record->named.thread) {
        struct process *process = process_for(stacks, record->named.pid);

        memory_replace(&process->name, xstrdup(record->named.name));
    } else if (type == PERF_RECORD_MMAP) {
        struct process *process = process_for(stacks, record->mapped.pid);

        *APPEND(process->mappings, process->mapping_count) =
            (struct mapping){record->mapped.start, record->mapped.length, record->mapped.offset,
                             image_for(stacks, record->mapped.path)};
    }
}

void stacks_digest(struct stacks *stacks, struct sampler *sampler)
{
    sampler_replay(sampler, note, stacks);
}

static void answer_spot(struct stacks *stacks, const struct tally_slot *slot, struct buffer *answer)
{
    char *rest;
    size_t image = strtoul(slot->text, &rest, 16);
    uint64_t address = strtoull(rest, NULL, 16);
    const struct symbols *symbols = symbols_for(stacks, image);
    const struct symbol *symbol = symbols_find(symbols, address);
    unsigned char code[2 * SPOT_CODE_BYTES];
    SCOPED(buffer) frame = {0};
    SCOPED(buffer) hex = {0};

    if (!symbol)
        return;
    if (symbols_read_code(symbols, address - SPOT_CODE_BYTES, code, sizeof(code)))
        for (size_t i = 0; i < sizeof(code); i++)
            buffer_format(&hex, "%02x", code[i]);
    add_frame(stacks, image, address, &frame);
    answer_open(answer, NULL, "[");
    answer_text(answer, NULL, buffer_text(&frame));
    answer_number(answer, NULL, (double)(address - symbol->address));
    answer_number(answer, NULL, (double)slot->count);
    answer_text(answer, NULL, buffer_text(&hex));
    answer_close(answer, "]");
}

void stacks_answer(struct stacks *stacks, const struct sampler *sampler, struct buffer *answer)
{
    answer_open(answer, "samples", "{");
    answer_text(answer, "clock", sampler->by_cycles ? "cycles" : "timer");
    answer_text(answer, "kernel",
                !sampler->sees_kernel                             ? "unseen"
                : symbols_for(stacks, KERNEL_IMAGE)->table.length ? "named"
                                                                  : "unnamed");
    answer_number(answer, "per_s", (double)sampler->per_s);
    answer_number(answer, "lost", (double)stacks->lost + (sampler->dropped_bytes > 0));
    answer_open(answer, "stacks", "{");
    for (size_t i = 0; i < stacks->folded.capacity; i++)
        if (stacks->folded.slots[i].text)
            answer_number(answer, stacks->folded.slots[i].text,
                          (double)stacks->folded.slots[i].count);
    answer_close(answer, "}");
    /* An address that was hit once says little, and most are. */
    answer_open(answer, "spots", "[");
    for (size_t i = 0; i < stacks->spots.capacity; i++)
        if (stacks->spots.slots[i].count > 1)
            answer_spot(stacks, &stacks->spots.slots[i], answer);
    answer_close(answer, "]");
    answer_close(answer, "}");
}
