// Names the instructions that a module gets wrong.
//
// Outputs decide whether, and values decide where: the guest's run is walked back from a wrong
// output to the results that the module lacks. Each suspect is then changed, or given the module's
// value, until the guest does just as the module does.
#pragma once

#include "match/matching.h"
#include "pair/pair.h"

// Appends a divergence for each independent fault of a checked pair, the worst first; at least one
// if any state has a wrong output. `matching` may be NULL. It is found with the faults repaired, so
// it goes on past them, and for a pair that agrees it is all that is found.
bool match_pair(Pair *pair, Divergences *found, Matching *matching, Error *error);
