// A session's program as GLSL for a person.
#pragma once

#include "debug/session.h"
#include "glsl/listing.h"

// The session is started. It takes the program as the run starts with it, before any `patch`.
bool session_decompile(const Session *session, SpirvListing *lines, Error *error);
