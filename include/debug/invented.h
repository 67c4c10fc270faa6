// Invented state in a session.
#pragma once

#include "debug/session.h"
#include "invent/invent.h"

// Goes back to set-up with the state of this seed, in place of any earlier one. The search is made
// once, and again only when the program or its launch's shape has changed.
bool session_invent(Session *session, uint64_t seed, Error *error);

// Whether the search's other states can stand in for this one. They can't once the user has changed
// the run itself.
bool session_has_other_states(const Session *session);
