// A session whose other side is someone else's translator.
#pragma once

#include "base/bits.h"
#include "debug/session.h"

// Its context is a started session. The module runs on the SPIR-V interpreter.
Side translator_side;

// Whether the user has asked for the device, and not only for a comparison.
static inline bool session_confirms(const Session *session)
{
    return session->settings.gpu && !session->settings.gpu_is_implied;
}
