/* Pauses a guest, and with it the guest's clock, through QEMU's monitor protocol (QMP). */
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/cpus.h"
#include "base/interrupt.h"
#include "base/proc.h"
#include "venue/guest/qemu.h"

/* Pausing waits for the guest's disk requests. */
#define ANSWER_WAIT_S 60

static bool await_answer(struct qemu *qemu, struct error *err)
{
    SCOPED(buffer) text = {0};

    /* Events come between the answers, and the rest of this answer's line before the next one. */
    for (int waited_s = 0; !strstr(buffer_text(&text), "{\"return\"");) {
        struct pollfd watched[] = {{qemu->monitor, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};
        char chunk[1024];

        poll(watched, COUNT(watched), 1000);
        if (!interrupt_check(err))
            return false;
        qemu->link.fell_silent = !watched[0].revents && ++waited_s == ANSWER_WAIT_S;
        if (qemu->link.fell_silent)
            return fail(err, ERROR_FAILED, "QEMU did not respond for %d s", ANSWER_WAIT_S);
        if (!watched[0].revents)
            continue;

        ssize_t got = read(qemu->monitor, chunk, sizeof(chunk));
        qemu->link.closed = got <= 0;
        if (qemu->link.closed)
            return false;
        buffer_add(&text, chunk, (size_t)got);
        if (strstr(buffer_text(&text), "{\"error\""))
            return fail(err, ERROR_FAILED, "QEMU refused to pause or continue the guest");
    }
    return true;
}

static bool execute(struct qemu *qemu, const char *command, struct error *err)
{
    OWNED_MEMORY char *line = xformat("{\"execute\": \"%s\"}\n", command);

    /* If this fails, the answer is the end of the stream. */
    send(qemu->monitor, line, strlen(line), MSG_NOSIGNAL);
    return await_answer(qemu, err) || qemu_explain(qemu, err);
}

bool monitor_open(struct qemu *qemu, struct error *err)
{
    return execute(qemu, "qmp_capabilities", err);
}

bool monitor_pause(struct qemu *qemu, int *cpu, struct error *err)
{
    struct proc_stat stat;

    if (cpu)
        *cpu = proc_read_thread_stat(qemu->pid, qemu->lone_vcpu, &stat) ? stat.cpu : -1;
    return execute(qemu, "stop", err);
}

bool monitor_continue(struct qemu *qemu, int cpu, struct error *err)
{
    struct cpu_steering steering = cpus_steer(qemu->lone_vcpu, cpu);
    bool done = execute(qemu, "cont", err);

    cpus_end_steering(&steering);
    return done;
}
