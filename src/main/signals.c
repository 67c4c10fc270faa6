// What the program does about signals, until the screen takes them over.
#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/progress.h"

enum { GRACE_SECONDS = 3 }; // for work that can't be interrupted, such as a library's

static atomic_int ending;

static void interrupt(int number)
{
    (void)number;
    progress_interrupt();
}

static void end_now(int number)
{
    (void)number;
    signals_obey();
}

static void end_soon(int number)
{
    if (atomic_compare_exchange_strong(&ending, &(int){0}, number))
        alarm(GRACE_SECONDS);
    progress_interrupt();
}

// One that was ignored when the program started, as under nohup, stays so.
static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction before;
    sigaction(number, NULL, &before);
    if (before.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

void signals_catch(bool debugging)
{
    handle(SIGINT, interrupt, SA_RESTART | (debugging ? 0 : (int)SA_RESETHAND));
    // With no SA_RESTART, these also end a wait for input.
    handle(SIGTERM, end_soon, 0);
    handle(SIGHUP, end_soon, 0);
    handle(SIGPIPE, end_soon, 0);
    handle(SIGALRM, end_now, 0);
    signal(SIGXFSZ, SIG_IGN); // a write past `ulimit -f` then fails, as on a full disk
}

int signals_ending(void)
{
    return ending;
}

void signals_obey(void)
{
    if (!ending)
        return;
    signal(ending, SIG_DFL);
    raise(ending);
}
