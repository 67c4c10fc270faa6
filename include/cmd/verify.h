// --gpu and --check: whatever a case executes, by any move, is compared or checked as well.
#pragma once

#include "cmd/console.h"

// Deals with the steps that are still owed. If the case never moved, that is the whole program.
bool console_verify_case(Console *console, Styled *out, Error *error);
