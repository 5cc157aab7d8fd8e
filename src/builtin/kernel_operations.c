/* Operations that enter the kernel. catalog/workloads.c has each one's calls, faults and switches.
 */
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/operations.h"
#include "platform/operations.h"
#include "platform/process.h"

#define SMALL_BYTES 64
#define CACHE_LINE_BYTES 64
#define FAULTS_PER_PASS 256
#define MAPPED_PAGES 16
#define POLLED_FILES 512

static struct {
    size_t page_bytes;
    volatile char *pages;
    size_t page_count;
    int in;
    int out;
    atomic_int *turn;
    struct pollfd polled[POLLED_FILES];
    char bytes[SMALL_BYTES];
} state;

static void *map(size_t bytes, int sharing)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

/* The offset moves from page to page, or all loads would share one cache set. */
static volatile char *byte_of(size_t page)
{
    return state.pages + page * state.page_bytes +
           (page * CACHE_LINE_BYTES & (state.page_bytes - 1));
}

static bool map_pages(size_t count)
{
    state.page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    state.page_count = count;
    state.pages = map(count * state.page_bytes, MAP_PRIVATE);
    if (state.pages)
        platform_avoid_huge_pages((void *)state.pages, count * state.page_bytes);
    return state.pages != NULL;
}

static void write_pages(void)
{
    for (size_t page = 0; page < state.page_count; page++)
        *byte_of(page) = 1;
}

static bool fill_pages(size_t count)
{
    if (!map_pages(count))
        return false;
    write_pages();
    return true;
}

static bool call_and_load(uint64_t passes)
{
    while (passes--) {
        syscall(NULL_CALL);
        for (size_t page = 0; page < state.page_count; page++)
            (void)*byte_of(page);
    }
    return true;
}

static bool fault(uint64_t passes)
{
    while (passes--) {
        write_pages();
        if (!platform_discard_pages((void *)state.pages, state.page_count * state.page_bytes))
            return false;
    }
    return true;
}

static bool map_and_unmap(uint64_t passes)
{
    size_t bytes = state.page_count * state.page_bytes;

    while (passes--) {
        void *memory = map(bytes, MAP_PRIVATE);

        if (!memory || munmap(memory, bytes) < 0)
            return false;
    }
    return true;
}

static bool write_small(uint64_t passes)
{
    while (passes--)
        if (pwrite(state.in, state.bytes, SMALL_BYTES, 0) != SMALL_BYTES)
            return false;
    return true;
}

static bool read_small(uint64_t passes)
{
    while (passes--)
        if (pread(state.in, state.bytes, SMALL_BYTES, 0) != SMALL_BYTES)
            return false;
    return true;
}

static bool open_file(size_t size)
{
    (void)size;
    state.in = memfd_create("suite", 0);
    return state.in >= 0 && write_small(1);
}

/* It shares this process's one CPU, and ends with it. */
static bool start_partner(void (*serve)(void))
{
    pid_t pid = fork();

    if (pid == 0) {
        platform_die_with_parent();
        serve();
        _exit(0);
    }
    return pid > 0;
}

static void echo(void)
{
    while (read(state.in, state.bytes, 1) == 1 && write(state.out, state.bytes, 1) == 1)
        continue;
}

static bool start_echo(int far_in, int far_out, int in, int out)
{
    state.in = far_in;
    state.out = far_out;
    if (!start_partner(echo))
        return false;
    /* So that the partner's death is an end of file here. */
    close(far_out);
    state.in = in;
    state.out = out;
    return true;
}

static bool open_pipes(size_t size)
{
    int there[2];
    int back[2];

    (void)size;
    return pipe(there) == 0 && pipe(back) == 0 && start_echo(there[0], back[1], back[0], there[1]);
}

static bool open_sockets(size_t size)
{
    int ends[2];

    (void)size;
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
           start_echo(ends[1], ends[1], ends[0], ends[0]);
}

static bool send_and_receive(uint64_t passes)
{
    while (passes--)
        if (write(state.out, state.bytes, 1) != 1 || read(state.in, state.bytes, 1) != 1)
            return false;
    return true;
}

/* Not sched_yield, which the scheduler may answer with the same task for a whole time slice. */
static void hand_turn_to(int other)
{
    atomic_store_explicit(state.turn, other, memory_order_relaxed);
    platform_wake_one(state.turn);
    while (atomic_load_explicit(state.turn, memory_order_relaxed) == other)
        platform_wait_while(state.turn, other);
}

static void hand_back_for_ever(void)
{
    for (;;)
        hand_turn_to(0);
}

/* A batch task does not preempt the one that wakes it, so a turn is two calls and one switch. */
static bool start_turns(size_t size)
{
    (void)size;
    platform_run_as_batch();
    state.turn = map(sizeof(*state.turn), MAP_SHARED);
    return state.turn && start_partner(hand_back_for_ever);
}

static bool switch_there_and_back(uint64_t passes)
{
    while (passes--)
        hand_turn_to(1);
    return true;
}

static bool ended_well(pid_t pid)
{
    int status;

    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

static bool fork_and_wait(uint64_t passes)
{
    while (passes--) {
        pid_t pid = fork();

        if (pid == 0)
            _exit(0);
        if (!ended_well(pid))
            return false;
    }
    return true;
}

static bool exec_and_wait(uint64_t passes)
{
    char name[] = BUILTIN_NOTHING;

    while (passes--) {
        pid_t pid;

        errno = posix_spawn(&pid, platform_own_program(), NULL, NULL, (char *[]){name, NULL},
                            (char *[]){NULL});
        if (errno || !ended_well(pid))
            return false;
    }
    return true;
}

static bool open_idle_files(size_t size)
{
    int ends[2];

    (void)size;
    if (pipe(ends) < 0)
        return false;
    for (size_t i = 0; i < POLLED_FILES; i++) {
        state.polled[i] = (struct pollfd){.fd = dup(ends[0]), .events = POLLIN};
        if (state.polled[i].fd < 0)
            return false;
    }
    return true;
}

static bool poll_all(uint64_t passes)
{
    while (passes--)
        if (poll(state.polled, POLLED_FILES, 0) != 0)
            return false;
    return true;
}

/* A loopback socket that is connected to itself, and keeps datagrams whose first byte is 0. */
static bool open_filtered_socket(size_t size)
{
    struct timeval timeout = {.tv_sec = 5};
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof(address);
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    (void)size;
    state.in = state.out = fd;
    return fd >= 0 && platform_filter_datagrams(fd) &&
           setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) == 0 &&
           bind(fd, (struct sockaddr *)&address, length) == 0 &&
           getsockname(fd, (struct sockaddr *)&address, &length) == 0 &&
           connect(fd, (struct sockaddr *)&address, length) == 0;
}

#define SWEEP(pages) \
    { \
        "null_" #pages, fill_pages, call_and_load, .size = (pages), .is_entry = true \
    }

const struct operation kernel_operations[] = {
    {"null", NULL, call_and_load, .is_entry = true},
    SWEEP(8),
    SWEEP(32),
    SWEEP(128),
    SWEEP(512),
    SWEEP(2048),
    {"read", open_file, read_small, .is_entry = true},
    {"write", open_file, write_small, .is_entry = true},
    {"pipe", open_pipes, send_and_receive, .is_entry = true},
    {"socket", open_sockets, send_and_receive, .is_entry = true},
    {"context_switch", start_turns, switch_there_and_back, .per_pass = 2, .is_entry = true},
    {"page_fault", map_pages, fault, .size = FAULTS_PER_PASS, .per_pass = FAULTS_PER_PASS,
     .is_entry = true},
    {"mmap", map_pages, map_and_unmap, .size = MAPPED_PAGES, .is_entry = true},
    {"poll", open_idle_files, poll_all, .is_entry = true, .optional = true},
    {"udp_filter", open_filtered_socket, send_and_receive, .is_entry = true, .optional = true},
    {"fork", NULL, fork_and_wait, .size = 0},
    {"exec", NULL, exec_and_wait, .size = 0},
    {0},
};
