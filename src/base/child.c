// Child processes that can be timed out and interrupted.
#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/progress.h"

enum { OUTPUT_KEPT = 1 << 20, TICK_MS = 20 };

// The child leads a process group, so that its own children can be killed with it.
static int spawn(const char *const argv[], const char *folder, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    if (folder)
        posix_spawn_file_actions_addchdir_np(&actions, folder);

    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETSIGMASK);

    int code = posix_spawnp(pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

// This limit has to stand before the program starts, which posix_spawn can't arrange.
static int spawn_sealed(const char *const argv[], const char *folder, const char *input, int output,
                        pid_t *pid)
{
    enum { STANDARD_FILES = 3, CANT_START = 127 };
    if ((*pid = fork()))
        return *pid < 0 ? errno : 0;
    sigset_t none;
    sigemptyset(&none);
    bool ready = !setpgid(0, 0) && dup2(output, STDOUT_FILENO) >= 0 &&
                 dup2(output, STDERR_FILENO) >= 0 &&
                 dup2(open(input, O_RDONLY), STDIN_FILENO) >= 0 && !(folder && chdir(folder)) &&
                 !sigprocmask(SIG_SETMASK, &none, NULL);
    close(STANDARD_FILES);
    if (ready &&
        !setrlimit(RLIMIT_NOFILE, &(struct rlimit){STANDARD_FILES + 1, STANDARD_FILES + 1}))
        execv(argv[0], (char *const *)argv);
    _exit(CANT_START);
}

// False if nothing came in time. At the end of the output, stops watching it.
static bool collect(struct pollfd *watched, int wait_ms, Text *output)
{
    if (poll(watched, 1, watched->fd < 0 ? 1 : wait_ms) <= 0)
        return false;
    char chunk[16384];
    ssize_t length = read(watched->fd, chunk, sizeof chunk);
    if (length <= 0) {
        watched->fd = -1;
        return false;
    }
    if (output->length < OUTPUT_KEPT)
        text_append(output, chunk, length);
    return true;
}

// A lower limit that the user has set stays.
static void cap(pid_t pid, int resource, size_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur > most)
        prlimit(pid, resource, &(struct rlimit){most, most}, NULL);
}

// Closes `output`.
static bool await_child(const char *name, pid_t pid, int output, double timeout_seconds,
                        ChildResult *result, Error *error)
{
    struct pollfd watched = {.fd = output, .events = POLLIN};
    double deadline = clock_seconds() + timeout_seconds;
    bool wanted = true, late = false;
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        collect(&watched, TICK_MS, &result->output);
        wanted = wanted && progress_tick(name, 0, 0, error);
        late = clock_seconds() > deadline;
        if (!wanted || late)
            kill(-pid, SIGKILL);
    }
    while (result->output.length < OUTPUT_KEPT && watched.fd >= 0 &&
           collect(&watched, 0, &result->output))
        continue;
    close(output);

    result->end = WIFEXITED(status) ? CHILD_EXITED : late ? CHILD_TIMED_OUT : CHILD_SIGNALLED;
    result->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    if (!wanted)
        text_free(&result->output);
    return wanted;
}

bool child_run(const char *const argv[], const char *folder, double timeout_seconds,
               ChildResult *result, Error *error)
{
    return child_run_capped(argv, folder, timeout_seconds, (ChildCaps){SIZE_MAX, NULL}, result,
                            error);
}

bool child_run_capped(const char *const argv[], const char *folder, double timeout_seconds,
                      ChildCaps caps, ChildResult *result, Error *error)
{
    *result = (ChildResult){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, ERROR_INPUT, "can't start %s: %s", argv[0], strerror(errno));
    pid_t pid;
    int code = caps.sealed_input ? spawn_sealed(argv, folder, caps.sealed_input, ends[1], &pid)
                                 : spawn(argv, folder, ends[1], &pid);
    close(ends[1]);
    if (code) {
        close(ends[0]);
        return fail(error, ERROR_INPUT, "can't start %s: %s", argv[0], strerror(code));
    }
    cap(pid, RLIMIT_DATA, caps.most_bytes);
    cap(pid, RLIMIT_FSIZE, caps.most_bytes);

    return await_child(argv[0], pid, ends[0], timeout_seconds, result, error);
}

bool child_call(const char *name, int (*function)(void *context), void *context,
                double timeout_seconds, ChildResult *result, Error *error)
{
    *result = (ChildResult){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(error, ERROR_INPUT, "can't start %s: %s", name, strerror(errno));
    pid_t pid = fork();
    int problem = errno;
    if (!pid) {
        for (int number = 1; number < NSIG; number++) // ours would reset the terminal
            signal(number, SIG_DFL);
        setpgid(0, 0);
        cap(0, RLIMIT_CORE, 0);
        cap(0, RLIMIT_CPU, (size_t)timeout_seconds + 1); // should it outlive us
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        _exit(function(context));
    }
    close(ends[1]);
    if (pid > 0)
        return await_child(name, pid, ends[0], timeout_seconds, result, error);
    close(ends[0]);
    return fail(error, ERROR_INPUT, "can't start %s: %s", name, strerror(problem));
}
