/*
 * What spectax asks of its agent, and the raw facts that come back. The host interprets them.
 * The inner structs travel as they are, so they hold only 64-bit numbers and bytes.
 */
#pragma once

#include <sys/resource.h>

#include "agent/wire.h"
#include "base/strlist.h"

#define HEARTBEAT_S 5
/* Of each output stream, this much of the start and this much of the end come back. */
#define OUTPUT_END_BYTES ((size_t)64 << 10)
/* prctl's PR_SPEC_STORE_BYPASS, PR_SPEC_INDIRECT_BRANCH and PR_SPEC_L1D_FLUSH. */
#define SPECULATION_CONTROLS 3

enum {
    STREAM_OUT,
    STREAM_ERR,
    STREAMS,
};

/* What holds for every job of one agent. */
struct context {
    struct strlist environment;
    char *directory;
    char *cpus;    /* NULL: any */
    char *scratch; /* a directory that the last agent to hold it removes, or NULL */
};

enum job_kind {
    JOB_COMMAND,
    JOB_BUILTIN,       /* argv is a built-in workload and its settings */
    JOB_HOOK,          /* what it leaves running stays, until the agent ends */
    JOB_PROBE,         /* only makes the prctls and reads them back */
    JOB_SERVICE_START, /* from then on, the levels in an outcome are the server's */
    JOB_SERVICE_LOOK,  /* waits up to the timeout for the server to end */
    JOB_SERVICE_STOP,  /* asks, and waits a moment; repeat it until the state is SERVICE_NONE */
    JOB_DROP_FILES,    /* argv is paths, whose files leave the page cache */
    JOB_DROP_CACHES,   /* argv is the system's drop_caches file */
};

enum sink {
    SINK_PIPE,
    SINK_NULL,    /* stdout only: stderr still explains a failure */
    SINK_INHERIT, /* the agent's own stdout and stderr */
    SINK_FORWARD, /* a pipe, also sent on as it arrives */
};

/* A time for which a job may run, before it is paused for another's sake. */
struct turn_request {
    int64_t length_ns; /* 0: the job runs to its end */
    int64_t cpu;       /* where the turn before ended, or -1 */
};

struct turn_report {
    int64_t cpu;          /* that of the only thread that was running, or -1 */
    int64_t was_waiting;  /* no thread was running */
    int64_t is_unstopped; /* a process could not be paused, as when it is another user's */
};

struct job {
    struct {
        int64_t kind;
        int64_t sink;
        int64_t timeout_ns;                        /* 0: none */
        int64_t speculation[SPECULATION_CONTROLS]; /* a value to set; 0 leaves it */
        int64_t pti;                               /* FreeBSD's, as an enum pti */
        int64_t watch_tree;      /* look at every thread's state while it runs; spoils the timing */
        int64_t find_allocators; /* when watching, and in a server */
        int64_t port;            /* for JOB_SERVICE_LOOK, or 0 */
        int64_t uid;             /* 0: the agent's own user */
        int64_t gid;
        struct turn_request first_turn;
    } how;
    struct strlist argv;
    struct strlist environment; /* on top of the context's */
    struct strlist unset;       /* glob patterns for variables of the context's to leave out */
    char *cpus;                 /* a server's own, or NULL */
    struct buffer observe;      /* what to count or sample meanwhile */
    char *input;                /* NULL: /dev/null */
    char *counters;             /* a file to read before and after, or NULL */
};

static inline bool job_sets_speculation(const struct job *job)
{
    for (int which = 0; which < SPECULATION_CONTROLS; which++)
        if (job->how.speculation[which])
            return true;
    return false;
}

enum ending {
    ENDED_BY_ITSELF,
    ENDED_NO_INPUT,   /* status is an errno */
    ENDED_NO_PROGRAM, /* status is an errno */
    ENDED_TIMEOUT,
    ENDED_STOPPED, /* status is the signal that stopped it */
    ENDED_NO_USER, /* status is an errno */
    ENDED_NO_CPUS,
    ENDED_WITH_SERVICE,
};

enum service_state {
    SERVICE_NONE,
    SERVICE_RUNNING,
    SERVICE_STOPPING,
    SERVICE_DIED,
    SERVICE_DETACHED, /* its first process exited with 0, and left others behind */
};

struct stream_ends {
    struct buffer head;
    struct buffer tail;
};

struct outcome {
    struct {
        int64_t ending;
        int64_t status; /* as wait gives it */
        int64_t wall_ns;
        int64_t user_ns;
        int64_t system_ns;
        int64_t max_rss_bytes;
        int64_t context_switches;
        int64_t page_faults;
        int64_t leftovers;                         /* processes that had to be ended */
        int64_t speculation[SPECULATION_CONTROLS]; /* as read in the child, or -errno */
        int64_t pti;                               /* likewise */
        int64_t dropped_bytes[STREAMS];            /* between head and tail */
        int64_t
            share_wait_ns; /* the least that it waited for the host's files; the venue adds it */
    } facts;
    struct {
        int64_t state;
        int64_t status; /* of its first process, as wait gives it */
        int64_t listens;
        int64_t cpu_ns;      /* during the job */
        int64_t cpu_step_ns; /* how coarsely that was counted */
    } service;
    struct buffer service_log; /* its end */
    struct strlist allocators; /* as allocator_note gives them; a command's own comes first */
    struct stream_ends streams[STREAMS];
    struct strlist speculation_lines; /* of /proc/PID/status, at the end and while watching */
    struct buffer counters_before;
    struct buffer counters_after;
    struct buffer observed;
};

/* How a guest gets the host's files. */
enum share {
    SHARE_NONE, /* a built-in workload needs no file */
    SHARE_9P,
    SHARE_VIRTIOFS,
    SHARE_COPIES, /* only the command, its libraries and the staged directories */
};

/* What a guest's first process sets up before it takes jobs. */
struct guest_setup {
    struct {
        int64_t share;
        int64_t network;
        int64_t uid;
        int64_t gid;
        int64_t umask;
        struct rlimit open_files;
        struct rlimit stack_bytes;
    } how;
    struct buffer groups;      /* gid_t */
    struct strlist stages;     /* mount points of /dev/vda, /dev/vdb, ... */
    struct buffer stage_modes; /* mode_t, one for each */
    char *host_name;
};

struct hello {
    int64_t share_request_ns; /* one round trip to the host's files; 0 outside a guest */
};

#define GUEST_SETUP_PATH "/setup"
#define GUEST_MODULES_PATH "/modules"
#define GUEST_SHARE_TAG "host"
/* Starts the console line on which a guest reports why it failed. */
#define GUEST_FAILURE_MARK "spectax guest: "

_Static_assert(sizeof(rlim_t) == sizeof(int64_t), "a 32-bit guest reads the host's limits");

void context_encode(const struct context *value, struct buffer *message);
void context_decode(const struct buffer *message, struct context *value);
void context_clear(struct context *value);

void job_encode(const struct job *value, struct buffer *message);
void job_decode(const struct buffer *message, struct job *value);
void job_clear(struct job *value);

void outcome_encode(const struct outcome *value, struct buffer *message);
void outcome_decode(const struct buffer *message, struct outcome *value);
void outcome_clear(struct outcome *value);

void guest_setup_encode(const struct guest_setup *value, struct buffer *message);
void guest_setup_decode(const struct buffer *message, struct guest_setup *value);
void guest_setup_clear(struct guest_setup *value);
