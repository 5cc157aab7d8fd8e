/* Operations on pipes and sockets, and the ways to wait for them. */
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

/* Enough to outweigh starting the other process. */
#define ROUND_TRIPS 300

enum kind {
    PIPE,
    UNIX,
    TCP,
    UDP,
};
static const char *const kind_names[] = {"pipe", "Unix socket", "TCP", "UDP"};

enum wait {
    IN_READ,
    IN_POLL,
    IN_SELECT,
    IN_EPOLL,
};
static const char *const wait_names[] = {"read", "poll", "select", "epoll"};

/* The two descriptors are the same unless they are pipes. */
struct end {
    int in;
    int out;
};

static int bind_to_loopback(int type, struct sockaddr_in *address)
{
    int fd = MUST_FD(socket(AF_INET, type, 0));

    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    MUST(bind(fd, (void *)address, sizeof(*address)));
    MUST(getsockname(fd, (void *)address, &(socklen_t){sizeof(*address)}));
    return fd;
}

static void connect_ends(enum kind kind, struct end ends[2])
{
    struct sockaddr_in addresses[2];
    int fds[2];
    int back[2];

    if (kind == PIPE) {
        MUST(pipe(fds));
        MUST(pipe(back));
        ends[0] = (struct end){back[0], fds[1]};
        ends[1] = (struct end){fds[0], back[1]};
        return;
    }
    if (kind == UNIX) {
        MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, fds));
    } else {
        for (int i = 0; i < 2; i++)
            fds[i] = bind_to_loopback(kind == TCP ? SOCK_STREAM : SOCK_DGRAM, &addresses[i]);
        MUST(kind == TCP ? listen(fds[1], 1)
                         : connect(fds[1], (void *)&addresses[0], sizeof(*addresses)));
        MUST(connect(fds[0], (void *)&addresses[1], sizeof(*addresses)));
    }
    if (kind == TCP) {
        int listener = fds[1];

        fds[1] = MUST_FD(accept(listener, NULL, NULL));
        close(listener);
    }
    for (int i = 0; i < 2; i++) {
        if (kind == TCP)
            MUST(setsockopt(fds[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
        ends[i] = (struct end){fds[i], fds[i]};
    }
}

static void close_ends(const struct end ends[2])
{
    for (int i = 0; i < 2; i++) {
        close(ends[i].in);
        if (ends[i].out != ends[i].in)
            close(ends[i].out);
    }
}

static long read_all(int fd, size_t size)
{
    while (size)
        size -= (size_t)MUST(read(fd, payload, size));
    return 0;
}

/* With no waiting: as many messages as the buffer holds are sent, and then received. */
static void measure_transfers(enum kind kind, size_t size)
{
    int times = size > KIB ? (int)(48 * KIB / size) : 32;
    struct iovec halves[] = {{payload, size / 2}, {payload, size / 2}};
    struct msghdr message = {.msg_iov = halves, .msg_iovlen = 2};
    struct end ends[2];
    char subject[64];

    snprintf(subject, sizeof(subject), "%s, %zu bytes", kind_names[kind], size);
    connect_ends(kind, ends);

    int out = ends[0].out;
    int in = ends[1].in;
    MEASURE_TIMES(times, subject, write(out, payload, size));
    MEASURE_TIMES(times, subject, read(in, payload, size));
    MEASURE_TIMES(times, subject, writev(out, halves, 2));
    MEASURE_TIMES(times, subject, readv(in, halves, 2));
    if (kind != PIPE) {
        MEASURE_TIMES(times, subject, send(out, payload, size, 0));
        MEASURE_TIMES(times, subject, recv(in, payload, size, 0));
        MEASURE_TIMES(times, subject, sendmsg(out, &message, 0));
        MEASURE_TIMES(times, subject, recvmsg(in, &message, 0));
    }
    if (kind == TCP) {
        int file = MUST_FD(open("/var/lib/data/file", O_RDONLY));

        MEASURE_TIMES(times, subject, sendfile(out, file, &(off_t){0}, size));
        close(file);
    }
    close_ends(ends);
}

static void exchange(const struct end *end, enum wait wait, size_t size, bool starts)
{
    bool is_socket = end->in == end->out;
    struct epoll_event event = {.events = EPOLLIN};
    int epoll = wait == IN_EPOLL ? MUST_FD(epoll_create1(0)) : -1;
    fd_set set;

    if (wait == IN_EPOLL)
        MUST(epoll_ctl(epoll, EPOLL_CTL_ADD, end->in, &event));
    for (int turn = !starts; turn < 2 * ROUND_TRIPS + !starts; turn++) {
        /* One end uses the calls for sockets, and the other the general ones. */
        if (turn % 2 == 0) {
            MUST(is_socket && starts ? send(end->out, payload, size, 0)
                                     : write(end->out, payload, size));
            continue;
        }
        FD_ZERO(&set);
        FD_SET(end->in, &set);
        if (wait == IN_POLL)
            MUST(poll(&(struct pollfd){end->in, POLLIN, 0}, 1, starts ? -1 : 10000));
        if (wait == IN_SELECT)
            MUST(select(end->in + 1, &set, NULL, NULL, NULL));
        if (wait == IN_EPOLL)
            MUST(epoll_wait(epoll, &event, 1, starts ? -1 : 10000));
        MUST(is_socket && starts ? recv(end->in, payload, size, MSG_WAITALL)
                                 : read_all(end->in, size));
    }
    if (epoll >= 0)
        close(epoll);
}

static void measure_round_trips(enum kind kind, enum wait wait, size_t size)
{
    struct end ends[2];
    char subject[64];

    snprintf(subject, sizeof(subject), "%s, %zu bytes, waiting in %s", kind_names[kind], size,
             wait_names[wait]);
    connect_ends(kind, ends);
    measure_begin();

    pid_t child = (pid_t)MUST(fork());
    exchange(&ends[!child], wait, size, child);
    if (!child)
        _exit(0);
    MUST(waitpid(child, NULL, 0));
    measure_end(subject, "round trip", ROUND_TRIPS);
    close_ends(ends);
}

static void measure_polling(enum kind kind)
{
    const char *subject = kind_names[kind];
    struct epoll_event event = {.events = EPOLLIN};
    int epoll = MUST_FD(epoll_create1(0));
    struct timespec now = {0};
    struct end ends[2];
    fd_set set;

    connect_ends(kind, ends);
    MUST(write(ends[0].out, payload, 1));

    int ready = ends[1].in;
    struct pollfd both[] = {{ends[0].in, POLLIN, 0}, {ready, POLLIN, 0}};
    FD_ZERO(&set);
    FD_SET(ready, &set);
    MEASURE(subject, poll(both, 2, 0));
    MEASURE(subject, ppoll(both, 2, &now, NULL));
    MEASURE(subject, syscall(SYS_select, ready + 1, &set, NULL, NULL, NULL));
    MEASURE(subject, pselect(ready + 1, &set, NULL, NULL, &now, NULL));
    MEASURE(subject, epoll_wait(epoll, &event, 1, 0));
    MEASURE(subject, epoll_ctl(epoll, i % 2 ? EPOLL_CTL_DEL : EPOLL_CTL_ADD, ready, &event));
    MUST(epoll_ctl(epoll, EPOLL_CTL_ADD, ready, &event));
    MEASURE(subject, epoll_ctl(epoll, EPOLL_CTL_MOD, ready, &event));
    MEASURE(subject, epoll_wait(epoll, &event, 1, 1000));
    MEASURE(subject, epoll_pwait(epoll, &event, 1, 1000, NULL));
    MEASURE(subject, ioctl(ready, FIONREAD, &(int){0}));
    MUST(fcntl(ends[0].in, F_SETFL, O_NONBLOCK));
    MEASURE(subject, FAILS(read(ends[0].in, payload, 1), EAGAIN));
    close(epoll);
    close_ends(ends);
}

static void measure_connections(enum kind kind)
{
    const char *subject = kind_names[kind];
    struct sockaddr_storage address = {.ss_family = AF_UNIX};
    struct sockaddr *name = (void *)&address;
    socklen_t length = sizeof(address);
    int listener = kind == TCP ? bind_to_loopback(SOCK_STREAM, (void *)name)
                               : MUST_FD(socket(AF_UNIX, SOCK_STREAM, 0));
    int clients[TIMES];
    int servers[TIMES];

    /* With no name given, the kernel chooses one. */
    if (kind == UNIX)
        MUST(bind(listener, name, sizeof(sa_family_t)));
    MUST(getsockname(listener, name, &length));
    MUST(listen(listener, TIMES));
    MEASURE(subject, clients[i] = socket(address.ss_family, SOCK_STREAM, 0));
    MEASURE(subject, connect(clients[i], name, length));
    MEASURE_TIMES(TIMES / 2, subject, servers[i] = accept(listener, NULL, NULL));
    MEASURE_TIMES(TIMES / 2, subject, servers[TIMES / 2 + i] = accept4(listener, NULL, NULL, 0));
    MEASURE(subject, setsockopt(servers[i], SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int)));
    MEASURE(subject, getsockopt(clients[i], SOL_SOCKET, SO_ERROR, payload, &(socklen_t){4}));
    MEASURE(subject, getsockname(clients[i], name, &(socklen_t){sizeof(address)}));
    MEASURE(subject, getpeername(clients[i], name, &(socklen_t){sizeof(address)}));
    MEASURE_TIMES(TIMES / 2, subject, shutdown(clients[i], SHUT_WR));
    MEASURE(subject, MUST(close(clients[i])) + close(servers[i]));
    close(listener);
}

static long use_pair(long result, const int fds[2])
{
    return MUST(result) + MUST(close(fds[0])) + close(fds[1]);
}

void measure_sockets(void)
{
    int counter = MUST_FD(eventfd(0, EFD_SEMAPHORE));
    int fds[2];

    for (enum kind kind = PIPE; kind <= TCP; kind++) {
        measure_transfers(kind, 128);
        measure_transfers(kind, PAGE);
        measure_transfers(kind, 16 * KIB);
        measure_polling(kind);
        for (enum wait wait = IN_READ; wait <= IN_EPOLL; wait++)
            measure_round_trips(kind, wait, 128);
        measure_round_trips(kind, IN_READ, 32 * KIB);
    }
    measure_transfers(UDP, 512);
    measure_round_trips(UDP, IN_READ, 512);
    measure_connections(UNIX);
    measure_connections(TCP);
    MEASURE("pipe", use_pair(pipe2(fds, O_CLOEXEC), fds));
    MEASURE("Unix socket", use_pair(socketpair(AF_UNIX, SOCK_STREAM, 0, fds), fds));
    MEASURE("epoll", close(MUST_FD(epoll_create1(0))));
    MEASURE("eventfd", close(MUST_FD(eventfd(0, 0))));
    MEASURE("eventfd", eventfd_write(counter, 1));
    MEASURE("eventfd", eventfd_read(counter, &(eventfd_t){0}));
    close(counter);
}
