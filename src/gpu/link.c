// Starting the worker, exchanging batches with it, and saying how it died.
#include "link.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/progress.h"
#include "worker.h"

enum { TICK_MS = 25, LOG_TAIL = 600 };

// The worker is this executable run again. Taking it over before `main` lets any program that uses
// a device be its own worker, which a bare fork can't do safely once there are threads.
__attribute__((constructor)) static void become_worker_if_named_so(void)
{
    if (strcmp(program_invocation_name, WORKER_NAME) == 0)
        worker_main();
}

void batch_add(RequestBatch *batch, const void *bytes, size_t size)
{
    static const uint8_t padding[REQUEST_ALIGNMENT];
    VEC_APPEND(&batch->requests, bytes, size);
    VEC_APPEND(&batch->requests, padding, round_up(size, REQUEST_ALIGNMENT) - size);
}

void batch_request(RequestBatch *batch, RequestKind kind, uint64_t object, const void *bytes,
                   size_t size)
{
    batch_add(batch, &(Request){kind, object}, sizeof(Request));
    batch_add(batch, bytes, size);
}

void batch_free(RequestBatch *batch)
{
    VEC_FREE(&batch->requests);
    VEC_FREE(&batch->reads);
    *batch = (RequestBatch){0};
}

// In a process group of its own, the worker doesn't get the terminal's Ctrl-C.
static int spawn_worker(Link *link, int its_socket)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, link->log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, link->log, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&actions, its_socket, WORKER_SOCKET);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    char *argv[] = {WORKER_NAME, NULL};
    int code = posix_spawn(&link->pid, "/proc/self/exe", &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

bool link_start(Link *link, Error *error)
{
    int ends[2] = {-1, -1};
    link->log = memfd_create("driver-log", MFD_CLOEXEC);
    bool ready = link->log >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    int code = ready ? spawn_worker(link, ends[1]) : errno;
    link->socket = ends[0];
    close(ends[1]);
    if (!code)
        return true;
    close(link->socket);
    close(link->log);
    link->pid = 0;
    return fail(error, ERROR_DEVICE, "can't start the process that runs Vulkan: %s",
                strerror(code));
}

// Gives the worker's wait status.
static int reap(Link *link)
{
    int status = 0;
    kill(link->pid, SIGKILL);
    while (waitpid(link->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(link->socket);
    close(link->log);
    link->pid = 0;
    return status;
}

void link_stop(Link *link)
{
    if (link->pid)
        reap(link);
}

static bool report_death(Link *link, const char *what, Error *error)
{
    char tail[LOG_TAIL + 1] = "";
    off_t length = lseek(link->log, 0, SEEK_END);
    ssize_t kept = pread(link->log, tail, LOG_TAIL, MAX(length - LOG_TAIL, 0));
    while (kept > 0 && tail[kept - 1] == '\n')
        tail[--kept] = '\0';

    int status = reap(link);
    Text message = {0};
    text_printf(&message, "the Vulkan driver crashed while %s (", what);
    if (WIFSIGNALED(status))
        text_printf(&message, "%s)", sigdescr_np(WTERMSIG(status)));
    else
        text_printf(&message, "exit status %d)", WEXITSTATUS(status));
    if (kept > 0) {
        text_add(&message, "; its last output was:\n");
        text_add_printable(&message, tail);
    }
    fail(error, ERROR_FAILED, "%s", text_string(&message));
    text_free(&message);
    return false;
}

typedef struct {
    Link *link;
    const char *what;
    double patience, waited;
    Error *error;
} Exchange;

// Waiting is counted in ticks, so that time spent suspended by Ctrl-Z isn't taken for a hang.
static bool await(Exchange *x, short event)
{
    struct pollfd watched = {.fd = x->link->socket, .events = event};
    while (poll(&watched, 1, TICK_MS) <= 0) {
        if (!progress_tick(x->what, 0, 0, x->error))
            return false;
        x->waited += TICK_MS / 1000.0;
        if (x->waited > x->patience)
            return fail(x->error, ERROR_FAILED,
                        "the Vulkan driver hung while %s: no answer in %g s", x->what, x->patience);
    }
    return true;
}

// Sends for POLLOUT, and receives for POLLIN.
static bool move_bytes(Exchange *x, short direction, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        uint8_t *at = (uint8_t *)bytes + done;
        ssize_t moved = direction == POLLOUT
                            ? send(x->link->socket, at, size - done, MSG_DONTWAIT | MSG_NOSIGNAL)
                            : recv(x->link->socket, at, size - done, MSG_DONTWAIT);
        if (moved > 0)
            done += moved;
        else if (moved == 0 || errno != EAGAIN)
            return report_death(x->link, x->what, x->error);
        else if (!await(x, direction))
            return false;
    }
    return true;
}

static bool receive_reads(Exchange *x, const RequestBatch *batch)
{
    VEC_EACH (read, &batch->reads) {
        uint8_t padding[TRANSFER_ALIGNMENT];
        if (!move_bytes(x, POLLIN, read->into, read->size) ||
            !move_bytes(x, POLLIN, padding, round_up(read->size, TRANSFER_ALIGNMENT) - read->size))
            return false;
    }
    return true;
}

static bool exchange(Exchange *x, const RequestBatch *batch, Bytes *answers)
{
    BatchHeader header = {batch->requests.count, batch->read_bytes, batch->write_bytes};
    ReplyHeader reply;
    if (!move_bytes(x, POLLOUT, &header, sizeof header) ||
        !move_bytes(x, POLLOUT, batch->requests.items, batch->requests.count) ||
        !move_bytes(x, POLLIN, &reply, sizeof reply))
        return false;
    VEC_RESERVE(answers, reply.answer_bytes);
    answers->count = reply.answer_bytes;
    if (!move_bytes(x, POLLIN, answers->items, answers->count))
        return false;
    if (reply.error)
        return fail(x->error, reply.error, "%.*s", (int)answers->count, answers->items);
    if (!reply.reads_are_zero)
        return receive_reads(x, batch);
    VEC_EACH (read, &batch->reads)
        if (read->size)
            memset(read->into, 0, read->size);
    return true;
}

bool link_exchange(Link *link, RequestBatch *batch, const char *what, double patience,
                   Bytes *answers, Error *error)
{
    Bytes unwanted = {0};
    Exchange x = {.link = link, .what = what, .patience = patience, .error = error};
    bool ok = exchange(&x, batch, answers ? answers : &unwanted);
    VEC_FREE(&unwanted);
    batch_free(batch);
    if (!ok)
        link_stop(link);
    return ok;
}
