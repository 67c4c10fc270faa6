// The `set`s of set-up, which wait for the machine since set-up comes in any order.
#pragma once

#include "debug/session.h"

// Makes the machine of a prepared launch. A preset that can't be applied is an error, and is
// dropped so that the session can go on.
bool presets_start_machine(Session *session, Error *error);

void preset_free(Preset *preset);
