// Gives a session one invented state after another.
#include "debug/invented.h"

#include "base/progress.h"
#include "debug/module.h"

// The presets need a prepared launch, so the session is left started.
static Invention *search(Session *session, Pair **pair, Error *error)
{
    if (!session_start(session, error))
        return NULL;
    Launch given = session->launch;
    if (session->default_threads)
        memset(given.threads, 0, sizeof given.threads);
    Invention *found = session_invent_for_module(session, &given, pair)
                           ?: invent_search(&given, session->program, &(InventOptions){0}, error);
    // A pair keeps its failure, which must not be that it was stopped.
    if (progress_tick("inventing", 0, 0, error))
        return found;
    invention_free(found);
    return NULL;
}

// A search that is stopped leaves the old states, or later verdicts would rest on zeros.
static bool replace_invention(Session *session, Pair **pair, Error *error)
{
    Invention *old = session->invention;
    if (old)
        invent_withdraw(old, &session->launch);
    session->invention = NULL;
    session->invented = false;
    session->invention = search(session, pair, error);
    session->outdates_invention = !session->invention;
    if (session->invention || !old || progress_tick("inventing", 0, 0, &(Error){0})) {
        invention_free(old);
        return session->invention;
    }
    session_restart(session);
    session->invention = old;
    session->invented =
        invent_apply(old, session->seed, &session->launch, &(Error){0}) && !invent_is_empty(old);
    return false;
}

bool session_invent(Session *session, uint64_t seed, Error *error)
{
    if (session->trace)
        return session_change_set_up(session, error);
    session_restart(session);
    bool searches = !session->invention || session->outdates_invention ||
                    !invent_suits(session->invention, &session->launch);
    Pair *pair = NULL;
    if ((searches && !replace_invention(session, &pair, error)) ||
        !invent_apply(session->invention, seed, &session->launch, error)) {
        session->pair = pair;
        session_forget_pair(session);
        return false;
    }
    session->default_threads = false;
    session_restart(session);
    session->pair = pair;
    session->seed = seed;
    session->invented = !invent_is_empty(session->invention);
    return true;
}

bool session_has_other_states(const Session *session)
{
    const Machine *machine = session->machine;
    bool is_edited = machine && machine->edits.count && VEC_LAST(&machine->edits).step;
    return session->invented && !is_edited && !session->outdates_invention &&
           invent_suits(session->invention, &session->launch);
}
