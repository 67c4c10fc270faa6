// Follows one wave through calls, loops and source lines.
#include "stride.h"

#include "base/bits.h"

static bool is_call(Opcode opcode)
{
    return opcode == OP_s_swappc_b64 || opcode == OP_s_call_b64;
}

// 1 for a call and -1 for a return, which is a jump to just after a call. Other jumps are long
// branches or tail calls.
static int depth_change(const Step *step)
{
    Opcode opcode = step->lifted->inst.opcode;
    uint8_t bytes[4];
    Inst before;
    if (opcode != OP_s_setpc_b64)
        return is_call(opcode);
    return -(memory_read(step->machine->memory, step->wave->address - 4, bytes, 4) &&
             isa_decode(step->machine->context.target, bytes, 4, &before) &&
             is_call(before.opcode));
}

static uint64_t line_at(const Program *program, uint64_t address)
{
    uint64_t pc = program_pc(program, address);
    const LineRow *row = pc < program->code_size ? program_line_at(program, pc) : NULL;
    return row && row->line ? (uint64_t)row->file << 32 | row->line : 0;
}

static bool is_by_line(const Stride *stride)
{
    return stride->move->kind == MOVE_STEP_LINE || stride->move->kind == MOVE_NEXT_LINE;
}

static void begin_at(Stride *stride, uint64_t address)
{
    stride->moved = false;
    stride->depth = 0;
    stride->start_address = address;
    stride->line = stride->move->reverse ? 0 : line_at(stride->program, address);
}

Stride stride_begin(const Session *session, const Move *move)
{
    const Machine *machine = session->machine;
    const Wave *wave = session_wave(session);
    bool gone = move->reverse ? machine->finished : wave->status == WAVE_ENDED;
    Stride stride = {.move = move,
                     .program = session->program,
                     .left = move->count,
                     .wave = gone ? ANY_WAVE : (int)session->wave,
                     .group_index = machine->group_index};
    begin_at(&stride, wave->address);
    return stride;
}

static bool arrives_at(const Stride *stride, uint64_t address)
{
    const Move *move = stride->move;
    if (is_by_line(stride)) {
        uint64_t line = line_at(stride->program, address);
        return line && line != stride->line && (move->kind == MOVE_STEP_LINE || stride->depth <= 0);
    }
    VEC_EACH (target, &move->addresses)
        if (*target == address)
            return true;
    bool past = move->reverse ? address < stride->start_address : address > stride->start_address;
    switch (move->kind) {
    case MOVE_NEXT: return stride->depth <= 0;
    case MOVE_FINISH: return stride->depth < 0;
    case MOVE_UNTIL:
        return !move->addresses.count && (stride->depth < 0 || (!stride->depth && past));
    default: return true;
    }
}

// The wave has no more steps in this direction. That ends a stride, unless it has a place to reach.
static void leave_wave(Stride *stride)
{
    stride->left -= stride->moved && !stride->move->addresses.count;
    stride->wave = ANY_WAVE;
}

// ---- Forwards.

static bool before_step(void *context, const Machine *machine, const Wave *wave,
                        const Lifted *lifted)
{
    (void)machine;
    Stride *stride = context;
    if (stride->wave == ANY_WAVE) {
        stride->wave = (int)wave->index;
        if (!stride->move->addresses.count)
            begin_at(stride, lifted->address);
    }
    if ((int)wave->index == stride->wave && stride->moved && arrives_at(stride, lifted->address)) {
        stride->left--;
        begin_at(stride, lifted->address);
    }
    return stride->left;
}

static bool after_step(void *context, const Step *step)
{
    Stride *stride = context;
    if ((int)step->wave->index != stride->wave)
        return true;
    stride->moved = true;
    stride->group_index = step->machine->group_index;
    stride->depth += depth_change(step);
    const Uop *flow = uop_flow(&step->lifted->uops);
    if (flow && flow->kind == UOP_END)
        leave_wave(stride);
    return stride->left;
}

Observer stride_observer(Stride *stride)
{
    return (Observer){.before = before_step, .after = after_step, .context = stride};
}

// ---- Backwards.

typedef struct {
    uint64_t address, group_index;
    int wave, depth_change;
} Footprint;

// The footprints of the steps from `first` on.
typedef struct {
    Machine *machine;
    uint64_t first, window;
    VEC(Footprint) prints;
} StepLog;

uint64_t next_window(uint64_t window)
{
    return window ? 4 * window : 16;
}

static bool leave_footprint(void *context, const Step *step)
{
    StepLog *log = context;
    VEC_PUSH(&log->prints, (Footprint){step->lifted->address, step->machine->group_index,
                                       (int)step->wave->index, depth_change(step)});
    return true;
}

// Runs the steps up to `step` again, unless the log has them.
static const Footprint *footprint_of(StepLog *log, uint64_t step, Error *error)
{
    enum { LONGEST_LOG = 1 << 18 };
    if (step - log->first >= log->prints.count) {
        log->window = MIN(next_window(log->window), LONGEST_LOG);
        log->first = step + 1 - MIN(step + 1, log->window);
        log->prints.count = 0;
        Observer observer = {.after = leave_footprint, .context = log};
        RunPlan plan = {.until_step = step + 1, .observers = &observer, .observer_count = 1};
        if (stop_is_error(machine_seek(log->machine, log->first, error)) ||
            stop_is_error(machine_run(log->machine, &plan, error)))
            return NULL;
    }
    return &log->prints.items[step - log->first];
}

// Takes one stride back from `*step`. By line, it ends at the first step of the line before.
static bool stride_back_once(Stride *stride, StepLog *log, uint64_t *step, Error *error)
{
    for (uint64_t at = *step; at-- > 0;) {
        const Footprint *print = footprint_of(log, at, error);
        if (!print)
            return false;
        if (stride->wave == ANY_WAVE) {
            stride->wave = print->wave;
            stride->group_index = print->group_index;
            begin_at(stride, print->address + 1);
        }
        if (print->group_index != stride->group_index)
            break;
        if (print->wave != stride->wave)
            continue;
        stride->moved = true;
        stride->depth -= print->depth_change;
        bool arrived = arrives_at(stride, print->address), by_line = is_by_line(stride);
        if (arrived && by_line && !stride->line) {
            stride->line = line_at(stride->program, print->address);
            arrived = false;
        }
        if (!by_line || (stride->line && line_at(stride->program, print->address) == stride->line))
            *step = at;
        if (arrived) {
            stride->left--;
            begin_at(stride, print->address);
            return true;
        }
    }
    leave_wave(stride);
    return true;
}

bool stride_back(Stride *stride, Machine *machine, uint64_t *step, Error *error)
{
    StepLog log = {.machine = machine};
    bool ok = true;
    for (*step = machine->step; ok && stride->left && *step;)
        ok = stride_back_once(stride, &log, step, error);
    VEC_FREE(&log.prints);
    return ok;
}

bool session_call_stack(Session *session, Addresses *calls, Error *error)
{
    Machine *machine = session->machine;
    uint64_t now = machine->step, group_index = machine->group_index;
    if (session_wave(session)->status == WAVE_ENDED)
        return true;
    machine_keep_history(machine);
    StepLog log = {.machine = machine};
    bool ok = true;
    int depth = 0;
    for (uint64_t at = now; at-- > 0;) {
        const Footprint *print = footprint_of(&log, at, error);
        ok = print;
        if (!print || print->group_index != group_index)
            break;
        if (print->wave == (int)session->wave && (depth -= print->depth_change) < 0) {
            VEC_PUSH(calls, print->address);
            depth = 0;
        }
    }
    VEC_FREE(&log.prints);
    return ok && !stop_is_error(machine_seek(machine, now, error));
}
