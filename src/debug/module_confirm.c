// Has the session's device confirm what the SPIR-V interpreter made of a module.
#include "base/progress.h"
#include "debug/module.h"
#include "pair/confirm.h"

static PairState *state_to_confirm(const Pair *pair)
{
    VEC_EACH (state, &pair->states)
        if (state->wrong.count)
            return state;
    return pair->states.items;
}

bool session_confirm_module(Session *session, bool is_optional, Verdict *verdict, Error *error)
{
    Device *device = session->settings.device;
    const DeviceInfo *info = device_info(device, error);
    PairState *state = state_to_confirm(session->pair);
    Comparison comparison = {.end = COMPARED_TO_END};
    bool ok = info && pair_confirm(session->pair, state, device, &comparison, error);
    free(verdict->runs_on);
    verdict->runs_on = alloc_string(ok ? info->name : "the SPIR-V interpreter");
    if (!ok && is_optional && !progress_interrupted()) {
        text_printf(&comparison.notes, "Not confirmed on a device: %s.\n", error->message);
        ok = true;
    }
    session->module->device_lacks = !ok && info && error->kind == ERROR_DEVICE;
    if (ok) {
        verdict_add(verdict, &comparison, state->seed);
        verdict->states--; // it's one that has been counted
    }
    comparison_free(&comparison);
    return ok;
}
