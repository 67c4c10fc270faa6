// How long work stays visible and stoppable. An interrupt reaches the whole process; the listener
// and the deadline belong to a thread.
#pragma once

#include <stdint.h>

#include "base/error.h"

// `total` is 0 where it isn't known.
typedef void ProgressListener(void *context, const char *what, uint64_t done, uint64_t total);

void progress_listen(ProgressListener *listener, void *context);

// Long work calls this at least every 50 ms, and gives up when it returns false: the user
// interrupted, or the deadline passed.
bool progress_tick(const char *what, uint64_t done, uint64_t total, Error *error);

void progress_interrupt(void); // safe in a signal handler
bool progress_interrupted(void);
void progress_allow(double seconds);         // sets the deadline; 0 for none
void progress_reset(double seconds_allowed); // the same, and forgets an interrupt

double clock_seconds(void); // monotonic
