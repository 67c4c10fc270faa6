// Gives a session one invented state after another.
#include "debug/invented.h"

#include "debug/module.h"

// The presets need a prepared launch, so the session is left started.
static bool search(Session *session, Pair **pair, Error *error)
{
    if (session->invention)
        invent_withdraw(session->invention, &session->launch);
    invention_free(session->invention);
    session->invention = NULL;
    session->invented = false;
    if (!session_start(session, error))
        return false;
    Launch given = session->launch;
    if (session->default_threads)
        memset(given.threads, 0, sizeof given.threads);
    session->invention = session_invent_for_module(session, &given, pair)
                             ?: invent_search(&given, session->program, &(InventOptions){0}, error);
    session->outdates_invention = false;
    return session->invention;
}

bool session_invent(Session *session, uint64_t seed, Error *error)
{
    if (session->trace)
        return session_change_set_up(session, error);
    session_restart(session);
    bool searches = !session->invention || session->outdates_invention ||
                    !invent_suits(session->invention, &session->launch);
    Pair *pair = NULL;
    if ((searches && !search(session, &pair, error)) ||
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
