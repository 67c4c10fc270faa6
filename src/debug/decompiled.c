// A session's program as GLSL for a person.
#include "debug/decompiled.h"

#include "decompile/decompile.h"
#include "invent/invent.h"

bool session_decompile(const Session *session, SpirvListing *lines, Error *error)
{
    Machine *machine = machine_create(&session->launch, error);
    Decompiled decompiled = {0};
    const Usage *usage = session->invention ? invent_usage(session->invention) : NULL;
    bool ok = machine && decompile(machine, usage, &decompiled, error);
    if (ok) {
        *lines = decompiled.lines;
        decompiled.lines = (SpirvListing){0};
    }
    decompiled_free(&decompiled);
    machine_free(machine);
    return ok;
}
