/* Operations on memory, signals, timers, threads and processes. */
#include <asm/prctl.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "measure.h"

#define HANDOVERS 500
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

static void measure_queries(void)
{
    const char *subject = "query";
    cpu_set_t cpus;

    MEASURE(subject, syscall(SYS_getuid));
    MEASURE(subject, syscall(SYS_geteuid));
    MEASURE(subject, syscall(SYS_getgid));
    MEASURE(subject, syscall(SYS_getegid));
    MEASURE(subject, syscall(SYS_getpid));
    MEASURE(subject, syscall(SYS_getppid));
    MEASURE(subject, syscall(SYS_gettid));
    MEASURE(subject, syscall(SYS_getpgrp));
    MEASURE(subject, syscall(SYS_umask, 022));
    MEASURE(subject, syscall(SYS_uname, payload));
    MEASURE(subject, syscall(SYS_sysinfo, payload));
    MEASURE(subject, syscall(SYS_times, payload));
    MEASURE(subject, syscall(SYS_getrusage, RUSAGE_SELF, payload));
    MEASURE(subject, syscall(SYS_gettimeofday, payload, NULL));
    MEASURE(subject, syscall(SYS_clock_gettime, CLOCK_MONOTONIC, payload));
    MEASURE(subject, syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, payload));
    MEASURE(subject, syscall(SYS_prlimit64, 0, RLIMIT_STACK, NULL, payload));
    MEASURE(subject, prctl(PR_GET_NAME, payload));
    MEASURE(subject, sched_getaffinity(0, sizeof(cpus), &cpus));
    MEASURE(subject, getrandom(payload, 16, 0));
    MEASURE(subject, sched_yield());
}

/* Every program makes these at its start, and they would otherwise share the cost of execve. */
static void measure_start(void)
{
    static int tid;
    void *list;
    size_t size;

    MUST(syscall(SYS_get_robust_list, 0, &list, &size));
    MEASURE("start", syscall(SYS_set_robust_list, list, size));
    MEASURE("start", syscall(SYS_set_tid_address, &tid));
    MEASURE("start", syscall(SYS_arch_prctl, ARCH_GET_FS, payload));
    MEASURE("start", FAILS(syscall(SYS_rseq, NULL, 0, 0, 0), EINVAL));
}

static char *map(size_t size, int protection, int flags, int fd)
{
    char *start = mmap(NULL, size, protection, flags, fd, 0);

    MUST(start);
    return start;
}

static long touch(char *start, size_t size, bool writes)
{
    for (volatile char *at = start; at < start + size; at += PAGE)
        if (writes)
            *at = 1;
        else
            (void)*at;
    return 0;
}

/* The unmapping is included, as every page that is mapped has to be given back. */
static long use_mapping(size_t size, int flags, int fd, bool writes)
{
    char *start = map(size, READ_WRITE, flags, fd);

    touch(start, size, writes);
    return munmap(start, size);
}

static long use_heap(size_t size)
{
    char *start = sbrk((intptr_t)size);

    MUST(start);
    touch(start, size, true);
    return brk(start);
}

static void measure_memory(void)
{
    static char *maps[TIMES];
    int file = MUST_FD(open("/var/lib/data/file", O_RDONLY));
    int shared = MUST_FD(memfd_create("shared", 0));
    char *area = map(256 * KIB, READ_WRITE, ANONYMOUS, -1);

    MEASURE("anonymous", maps[i] = map(4 * PAGE, i % 2 ? PROT_READ : READ_WRITE, ANONYMOUS, -1));
    MEASURE("anonymous", munmap(maps[i], 4 * PAGE));
    MEASURE("file", maps[i] = map(4 * PAGE, PROT_READ, MAP_PRIVATE, file));
    MEASURE("file", mprotect(maps[i], PAGE, READ_WRITE));
    MEASURE("file", munmap(maps[i], 4 * PAGE));
    MEASURE("anonymous", mprotect(area, 256 * KIB, i % 2 ? READ_WRITE : PROT_READ));
    MEASURE("anonymous", madvise(area, PAGE, MADV_DONTNEED));
    MEASURE_TIMES(8, "anonymous",
                  touch(area, 256 * KIB, true) + madvise(area, 256 * KIB, MADV_DONTNEED));
    MEASURE("anonymous",
            area = mremap(area, (i % 2 ? 128 : 256) * KIB, (i % 2 ? 256 : 128) * KIB, 0));
    MEASURE("heap", syscall(SYS_brk, 0L));
    MEASURE_TIMES(16, "heap", use_heap(4 * PAGE));
    MEASURE_TIMES(8, "heap", use_heap(128 * KIB));
    MEASURE_TIMES(16, "anonymous", use_mapping(4 * PAGE, ANONYMOUS, -1, true));
    MEASURE_TIMES(4, "anonymous", use_mapping(1024 * KIB, ANONYMOUS, -1, true));
    MEASURE_TIMES(4, "zero page", use_mapping(1024 * KIB, ANONYMOUS, -1, false));
    MEASURE_TIMES(16, "file", use_mapping(4 * PAGE, MAP_PRIVATE, file, false));
    MEASURE_TIMES(4, "file", use_mapping(1024 * KIB, MAP_PRIVATE, file, false));
    MEASURE_TIMES(4, "copy of a file", use_mapping(1024 * KIB, MAP_PRIVATE, file, true));
    MEASURE_TIMES(4, "new shared memory",
                  use_mapping(1024 * KIB, MAP_SHARED | MAP_ANONYMOUS, -1, true));
    MUST(fallocate(shared, 0, 0, 1024 * KIB));
    MUST(use_mapping(1024 * KIB, MAP_SHARED, shared, true));
    MEASURE_TIMES(4, "shared memory", use_mapping(1024 * KIB, MAP_SHARED, shared, true));
    munmap(area, 256 * KIB);
    close(shared);
    close(file);
}

static void on_signal(int number)
{
    (void)number;
}

static long compute(long steps)
{
    for (volatile long step = 0; step < steps; step++)
        ;
    return 0;
}

static void measure_signals_and_timers(void)
{
    struct sigaction action = {.sa_handler = on_signal};
    struct timespec pause = {.tv_nsec = 20000};
    int timer = MUST_FD(timerfd_create(CLOCK_MONOTONIC, 0));
    pid_t self = getpid();
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    MEASURE("signal", sigaction(SIGUSR1, &action, NULL));
    MEASURE("signal", sigprocmask(i % 2 ? SIG_UNBLOCK : SIG_BLOCK, &set, NULL));
    MEASURE("signal", sigaltstack(NULL, &(stack_t){0}));
    MEASURE("signal", kill(self, SIGURG));
    MEASURE("signal", kill(self, SIGUSR1));
    MEASURE("signal", tgkill(self, self, SIGUSR1));
    MEASURE("timer",
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {i % 2 ? 0 : 9}}, NULL));
    MEASURE("timer", timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {9}}, NULL));
    close(timer);
    /* Most of a workload's timers are ticks, so these have several rows. */
    for (int row = 0; row < 4; row++)
        MEASURE_TIMES(1, "timer ticks", compute(10000000));

    pid_t spinner = spinner_start();
    MEASURE("sleep", nanosleep(&pause, NULL));
    MEASURE("sleep", syscall(SYS_nanosleep, &pause, NULL));
    MEASURE("sleep",
            FAILS(syscall(SYS_futex, &(int){0}, FUTEX_WAIT_PRIVATE, 0, &pause), ETIMEDOUT));
    spinner_stop(spinner);
}

static void *answer_semaphore(void *argument)
{
    sem_t *pair = argument;

    for (int i = 0; i < HANDOVERS; i++) {
        MUST(sem_wait(&pair[0]));
        MUST(sem_post(&pair[1]));
    }
    return NULL;
}

static void *yield_often(void *argument)
{
    for (int i = 0; i < HANDOVERS; i++)
        sched_yield();
    return argument;
}

static void *ask_semaphore(void *argument)
{
    sem_t *pair = argument;

    for (int i = 0; i < HANDOVERS; i++) {
        MUST(sem_post(&pair[0]));
        MUST(sem_wait(&pair[1]));
    }
    return NULL;
}

static void *do_nothing(void *argument)
{
    return argument;
}

static void *write_payload(void *argument)
{
    touch(payload, sizeof(payload), true);
    return argument;
}

typedef void *task(void *argument);

static long with_thread(task *ours, task *theirs, void *argument)
{
    pthread_t thread;

    errno = pthread_create(&thread, NULL, theirs, argument);
    MUST(-errno);
    ours(argument);
    return -pthread_join(thread, NULL);
}

static int end_thread(void *argument)
{
    (void)argument;
    return 0;
}

/* As Go, musl and older versions of glibc start a thread: with the call that also serves fork. */
static long with_cloned_thread(void)
{
    static pid_t tid;
    int flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    long started = MUST(clone(end_thread, payload + 64 * KIB, flags, NULL, &tid, NULL, &tid));

    while (__atomic_load_n(&tid, __ATOMIC_ACQUIRE))
        syscall(SYS_futex, &tid, FUTEX_WAIT, started, NULL);
    return 0;
}

static long reap(pid_t child)
{
    int status;

    MUST(waitpid(child, &status, 0));
    return -status;
}

static long with_process(task *ours, task *theirs, void *argument)
{
    pid_t child = (pid_t)MUST(fork());

    (child ? ours : theirs)(argument);
    if (!child)
        _exit(0);
    return reap(child);
}

enum start {
    BY_FORK,
    BY_VFORK,
    BY_SPAWN,
};

/* Each of these programs prints nothing. */
static long run(enum start start, char *program, char *argument)
{
    char *argv[] = {program, argument, NULL};
    pid_t child = -1;

    if (start == BY_SPAWN)
        MUST(-posix_spawn(&child, program, NULL, NULL, argv, environ));
    else if (start == BY_VFORK)
        child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    else
        child = fork();
    if (!child) {
        execv(program, argv);
        _exit(1);
    }
    return reap((pid_t)MUST(child));
}

static void measure_tasks(void)
{
    sem_t *pair = (void *)map(PAGE, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1);

    MEASURE("futex", syscall(SYS_futex, pair, FUTEX_WAKE_PRIVATE, 1));
    MEASURE("no child", FAILS(waitpid(-1, NULL, WNOHANG), ECHILD));
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        MUST(sem_init(&pair[0], is_shared, 0));
        MUST(sem_init(&pair[1], is_shared, 0));
        MEASURE_TIMES(1, "threads", with_thread(ask_semaphore, answer_semaphore, pair));
    }
    MEASURE_TIMES(1, "processes", with_process(ask_semaphore, answer_semaphore, pair));
    MEASURE_TIMES(1, "threads", with_thread(yield_often, yield_often, NULL));
    MEASURE_TIMES(1, "processes", with_process(yield_often, yield_often, NULL));
    munmap(pair, PAGE);
    MEASURE_TIMES(32, "thread", with_thread(do_nothing, do_nothing, NULL));
    MEASURE_TIMES(32, "thread", with_cloned_thread());
    MEASURE_TIMES(8, "process", with_process(do_nothing, do_nothing, NULL));
    MEASURE_TIMES(8, "copy on write", with_process(do_nothing, write_payload, NULL));
    MEASURE("search of PATH", FAILS(execl("/usr/sbin/missing", "missing", NULL), ENOENT));
    for (enum start start = BY_FORK; start <= BY_SPAWN; start++) {
        MEASURE_TIMES(4, "program", run(start, "/usr/bin/cat", "/dev/null"));
        MEASURE_TIMES(4, "program", run(start, "/usr/bin/ls", "/run"));
    }
}

void measure_processes(void)
{
    measure_queries();
    measure_start();
    measure_memory();
    measure_signals_and_timers();
    measure_tasks();
}
