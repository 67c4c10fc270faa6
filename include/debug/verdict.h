// Which side a session is held against, and the verdict of doing that.
#pragma once

#include "debug/session.h"

// Settles the other side: what was named, or else the emulator's module beside a dump, or else our
// own translation. It never falls back from one to the next, but fails. Afterwards the side is the
// session's module if it has one, or else its translator if it has one.
bool session_choose_side(Session *session, Error *error);

// That side's name: "own", a module's path or a translator's command. The caller frees it.
char *session_name_side(const Session *session, AgainstKind *kind);

// For work that can use only our own translation. `what` names it.
bool session_require_own(const Session *session, const char *what, Error *error);

// Adds the session's last comparison to `verdict`. False if the user interrupted.
bool session_add_comparison(const Session *session, Verdict *verdict, Error *error);

// Compares up to `step`, which is UINT64_MAX for the end, and fills in a zeroed `verdict`. On a
// failure the verdict has the reason too.
bool session_judge(Session *session, uint64_t step, Verdict *verdict, Error *error);
