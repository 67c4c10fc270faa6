// Keeps what is shown in step with the session, redoing only what a command has made stale.
#include "view/viewer.h"

#include "base/bits.h"
#include "base/hash.h"
#include "translations.h"

Viewer *viewer_create(Session *session)
{
    Viewer *viewer = NEW(Viewer);
    viewer->session = session;
    viewer->translations = NEW(Translations);
    return viewer;
}

void viewer_free(Viewer *viewer)
{
    if (!viewer)
        return;
    disassembly_free(&viewer->code);
    source_file_free(&viewer->source);
    reach_free(&viewer->profiled);
    if (viewer->recent)
        recent_steps_free(viewer->recent);
    free(viewer->recent);
    translations_free(viewer->translations);
    free(viewer);
}

// Of the edits made so far: all of them, or only those to code.
static uint64_t edits_key(const Session *session, bool only_code)
{
    uint64_t key = hash_mix(session->code_version + 1);
    VEC_EACH (edit, &session->machine->edits) {
        if (edit->step > session->machine->step || (only_code && !edit->is_patch))
            continue;
        uint64_t facts[] = {edit->step, edit->at.in, edit->wave, edit->at.first, edit->lanes};
        key =
            hash_bytes(hash_bytes(key, facts, sizeof facts), edit->bytes.items, edit->bytes.count);
    }
    return key;
}

// A module has no registers. But just after a fault, its values for that result are known.
static void follow_module_fault(Viewer *viewer, const Divergence *fault)
{
    Wave **faulty = &viewer->translations->faulty_wave;
    free(*faulty);
    *faulty = NULL;
    if (!fault || !viewer->session->module || fault->certainty == CERTAINTY_GUESS || fault->also ||
        !location_is_register(fault->at) || fault->wave != viewer->session->wave ||
        viewer->session->machine->finished)
        return;
    if (!(*faulty = aligned_alloc(_Alignof(Wave), sizeof(Wave))))
        abort();
    **faulty = *session_wave(viewer->session);
    for (unsigned n = 0; n < MIN(fault->at.count, 2); n++) {
        if (fault->at.in == IN_SCALAR)
            (*faulty)->scalar[fault->at.first + n] = fault->actual[0] >> 32 * n;
        EACH_BIT (lane, fault->at.in == IN_VECTOR ? fault->lanes : 0)
            (*faulty)->vector[fault->at.first + n][lane] = fault->actual[lane] >> 32 * n;
    }
}

bool viewer_update(Viewer *viewer, Error *error)
{
    Session *session = viewer->session;
    if (!session_start(session, error))
        return false;
    const Wave *wave = session_wave(session);
    // With the device's values in sight, the instruction that made them differ is the one to show.
    const Divergence *culprit = viewer_device(viewer) || session->module
                                    ? viewer_divergence_before(viewer, session->machine->step)
                                    : NULL;
    uint64_t facts[] = {session->machine->step, session->wave, wave->address, culprit != NULL};
    uint64_t moment = hash_bytes(0, facts, sizeof facts), code_key = edits_key(session, true);
    bool stale = code_key != viewer->code_key;
    if (stale || (moment != viewer->moment && !disassembly_holds(&viewer->code, wave->address) &&
                  wave->status != WAVE_ENDED)) {
        disassembly_free(&viewer->code);
        disassembly_make(&viewer->code, session, wave->address);
        translations_outdate(viewer->translations);
        reach_free(&viewer->profiled);
        viewer->profiled = (CodeReach){0};
        source_file_free(&viewer->source);
    }
    if (moment != viewer->moment || !disassembly_holds(&viewer->code, viewer->cursor))
        viewer->cursor = culprit ? program_address(session->program, culprit->pc) : wave->address;
    const Disassembly *code = &viewer->code;
    if (!disassembly_holds(code, viewer->cursor) && code->bytes.count) // past the last
        viewer->cursor = code->address + VEC_LAST(&code->outline.entries).offset;
    follow_module_fault(viewer, culprit);
    viewer->moment = moment;
    viewer->code_key = code_key;
    return true;
}

const RecentSteps *viewer_trail(Viewer *viewer)
{
    uint64_t key = viewer->moment ^ edits_key(viewer->session, false);
    if (viewer->recent && key == viewer->trail_key)
        return viewer->recent;
    if (!viewer->recent) {
        viewer->recent = aligned_alloc(_Alignof(RecentSteps), sizeof(RecentSteps));
        if (!viewer->recent)
            abort();
        memset(viewer->recent, 0, sizeof(RecentSteps));
    }
    recent_steps_follow(viewer->recent, viewer->session, &viewer->code);
    viewer->trail_key = key;
    return viewer->recent;
}

const Wave *viewer_wave_before(Viewer *viewer)
{
    const RecentSteps *recent = viewer_trail(viewer);
    return recent->took_last ? &recent->before : NULL;
}

const Machine *viewer_device(const Viewer *viewer)
{
    return session_gpu_here(viewer->session);
}

const Wave *viewer_device_wave(const Viewer *viewer)
{
    if (viewer->session->module)
        return viewer->translations->faulty_wave;
    const Machine *device = viewer_device(viewer);
    return device ? &device->waves[viewer->session->wave] : NULL;
}

const Divergence *viewer_divergence_before(const Viewer *viewer, uint64_t step)
{
    VEC_EACH (divergence, &viewer->session->comparison.divergences)
        if (divergence->step + 1 == step)
            return divergence;
    return NULL;
}

unsigned viewer_lane(const Viewer *viewer)
{
    if (viewer->session->lane != NO_LANE)
        return viewer->session->lane;
    return viewer_exec(viewer) ? __builtin_ctzll(viewer_exec(viewer)) : 0;
}

const OutlineEntry *viewer_selected(const Viewer *viewer, Inst *inst)
{
    const OutlineEntry *entry = disassembly_entry(&viewer->code, viewer->cursor);
    if (entry)
        disassembly_decode(&viewer->code, entry, inst);
    return entry;
}
