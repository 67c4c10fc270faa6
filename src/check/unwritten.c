// Values from registers or LDS that were never written, where they reach an address, a branch or an
// output. Copying one, through LDS and scratch too, is no fault.
#include "taint.h"

typedef struct {
    WaveTaint waves[MAX_WAVES];
    EntryTaint entries[MAX_WAVES];
    MemoryTaint memory;
    size_t next_edit;
    VEC(OpTaint) ops;
} State;

static void start_wave(void *context, Checker *checker, const Wave *wave)
{
    State *state = context;
    EntryTaint *entry = &state->entries[wave->index];
    WaveTaint *taint = &state->waves[wave->index];
    if (!checker->machine->group_index)
        find_entry_taint(checker->machine->launch, wave, entry);
    if (!wave->index)
        start_memory_taint(&state->memory, checker->machine);
    memcpy(taint->scalars, entry->scalars, sizeof taint->scalars);
    if (taint->has_scalar_sources)
        memset(taint->scalar_sources, 0, sizeof taint->scalar_sources);
    taint->has_scalar_sources = false;
    taint->touched = (RegisterSet){0};
    taint->doubtful = entry->doubtful;
    EACH_SHARED (reg, &entry->doubtful, &entry->given_vectors)
        clean_lanes(taint, reg, entry->vectors[reg]);
}

// ---- The usual step, in which nothing is unknown, only makes its results known.

// The lanes in which a register has unknown bits. If there are none it's no longer in doubt.
static uint64_t unknown_lanes(WaveTaint *wave, const Step *step, unsigned number)
{
    uint64_t lanes = all_lanes(step);
    if (number < FIRST_SCALAR) {
        const VectorTaint *vector = touch_vector(wave, number);
        lanes &= vector->whole | vector->partly;
    } else if (!wave->scalars[number - FIRST_SCALAR]) {
        lanes = 0;
    }
    if (!lanes)
        set_remove(&wave->doubtful, number);
    return lanes;
}

OUT_OF_LINE static bool lanes_are_known(WaveTaint *wave, const Step *step,
                                        const RegisterSet *registers)
{
    EACH_SHARED (number, &wave->doubtful, registers)
        if (unknown_lanes(wave, step, number) & (number < FIRST_SCALAR ? step->exec : 1))
            return false;
    return true;
}

static inline bool are_known(WaveTaint *wave, const Step *step, const RegisterSet *registers)
{
    return !sets_meet(&wave->doubtful, registers) || lanes_are_known(wave, step, registers);
}

OUT_OF_LINE static void make_lanes_known(WaveTaint *wave, const Step *step,
                                         const RegisterSet *registers)
{
    EACH_SHARED (number, &wave->doubtful, registers) {
        if (number < FIRST_SCALAR)
            clean_lanes(wave, number, step->exec);
        else
            wave->scalars[number - FIRST_SCALAR] = 0;
        unknown_lanes(wave, step, number);
    }
}

static inline void make_known(WaveTaint *wave, const Step *step, const RegisterSet *registers)
{
    if (active_lanes(step) == all_lanes(step))
        set_remove_all(&wave->doubtful, registers);
    else
        make_lanes_known(wave, step, registers);
}

// What the user sets in mid-run is known from then on.
OUT_OF_LINE static void apply_edits(State *state, const TaintFlow *f)
{
    const Machine *machine = f->step->machine;
    for (size_t *next = &state->next_edit;
         *next < machine->edits.count && machine->edits.items[*next].step <= f->step->step;
         ++*next) {
        const Edit *edit = &machine->edits.items[*next];
        WaveTaint *wave = &state->waves[edit->wave];
        for (size_t n = 0;
             edit->at.in == IN_SCALAR && n < edit->bytes.count / 4 && edit->at.first + n <= REG_SCC;
             n++)
            wave->scalars[edit->at.first + n] = 0;
        for (size_t n = 0; edit->at.in == IN_VECTOR && n * 4 * MAX_LANES < edit->bytes.count &&
                           edit->at.first + n < VGPR_COUNT;
             n++)
            clean_lanes(wave, edit->at.first + n, edit->lanes);
        for (size_t n = 0; edit->at.in == IN_LDS && n < edit->bytes.count; n++)
            store_taint(f, SPACE_LDS, edit->at.first + n, 1, 0, (TaintSource){0});
    }
}

static inline TaintFlow begin_step(State *state, Checker *checker, const Step *step)
{
    TaintFlow flow = {
        checker, step, &state->waves[step->wave->index], &state->memory, active_lanes(step), NULL};
    if (state->next_edit < step->machine->edits.count)
        apply_edits(state, &flow);
    return flow;
}

static void after(void *context, Checker *checker, const Step *step)
{
    State *state = context;
    const Summary *summary = checker->summary;
    TaintFlow flow = begin_step(state, checker, step);
    if (summary->is_plain && are_known(flow.wave, step, &summary->reads) &&
        access_only_known(&flow)) {
        make_known(flow.wave, step, &summary->writes);
        return;
    }
    VEC_RESERVE(&state->ops, step->lifted->uops.ops.count);
    flow.ops = state->ops.items;
    follow_taint(flow);
}

static unsigned admit(void *context, Checker *checker, Stretch *stretch, const Step *first)
{
    WaveTaint *wave = begin_step(context, checker, first).wave;
    if (are_known(wave, first, &stretch->inputs))
        return stretch->members.count;
    for (unsigned i = 0;; i++) {
        RegisterSet inputs = stretch->members.items[i].summary->reads;
        if (i)
            set_remove_all(&inputs, &stretch->members.items[i - 1].written);
        if (!are_known(wave, first, &inputs))
            return i;
    }
}

static void pass(void *context, const Stretch *stretch, const Step *first, unsigned steps)
{
    make_known(&((State *)context)->waves[first->wave->index], first,
               &stretch->members.items[steps - 1].written);
}

static void finish(void *context)
{
    State *state = context;
    memory_taint_free(&state->memory);
    VEC_FREE(&state->ops);
}

const Listener unwritten_listener = {sizeof(State),    start_wave,     after,
                                     .finish = finish, .admit = admit, .pass = pass};
