// Program control: branches, calls, hardware registers, messages, and what only hardware needs.
#include "frame.h"

static Value flow(Lift *l, UopKind kind)
{
    emit(l, kind, TYPE_VOID, 0, 0, NULL);
    return NO_VALUE;
}

static uint64_t branch_target(const Lift *l)
{
    return next_address(l) + 4 * (int64_t)l->inst->simm16;
}

static Value branch_if(Lift *l, Value condition)
{
    emit(l, UOP_BRANCH, TYPE_VOID, branch_target(l), VALUES(condition));
    return NO_VALUE;
}

static Value jump_to(Lift *l, Value address)
{
    emit(l, UOP_JUMP, TYPE_VOID, 0, VALUES(address));
    return NO_VALUE;
}

static Value return_address(Lift *l)
{
    return constant(l->uops, TYPE_B64, next_address(l));
}

DEFINE(flow_change)
{
    return flow(l, l->param);
}

DEFINE(branch)
{
    return branch_if(l, truth(l, l->param));
}

// param: the register that's tested.
DEFINE(branch_on)
{
    Value set = l->param == REG_SCC ? get_scalar(l, REG_SCC, TYPE_BOOL)
                                    : ne(get_scalar(l, l->param, TYPE_MASK), 0);
    return branch_if(l, has(l, INVERT_A) ? bnot(set) : set);
}

// Gives the return address, after jumping where the instruction has somewhere to go.
DEFINE(link)
{
    if (l->inst->encoding == ENC_SOPK)
        branch_if(l, truth(l, true));
    else if (a.list)
        jump_to(l, a);
    return return_address(l);
}

// The lower half runs first, while the register keeps the upper half of EXEC.
DEFINE(subvector_begin)
{
    Value low = get_scalar(l, REG_EXEC, TYPE_B32), high = get_scalar(l, REG_EXEC + 1, TYPE_B32);
    Value none = eq(bor(low, high), 0), upper_only = eq(low, 0);
    set_scalar(l, REG_EXEC + 1, pick(upper_only, high, 0));
    branch_if(l, none);
    return pick(none, read_dword(l, &l->inst->dst, 0), pick(upper_only, 0, high));
}

DEFINE(subvector_end)
{
    Value low = get_scalar(l, REG_EXEC, TYPE_B32), high = get_scalar(l, REG_EXEC + 1, TYPE_B32);
    Value saved = read_dword(l, &l->inst->dst, 0);
    Value was_upper = ne(high, 0), again = band(bnot(was_upper), ne(saved, 0));
    set_scalar(l, REG_EXEC, pick(was_upper, saved, pick(again, 0, low)));
    set_scalar(l, REG_EXEC + 1, pick(again, saved, high));
    branch_if(l, again);
    return pick(again, low, saved);
}

// ---- Hardware registers

enum {
    HW_MODE = 1,
    HW_STATUS,
    HW_TRAPSTS,
    HW_MEM_BASES = 15,
    HW_FLAT_SCR_LO = 20,
    HW_FLAT_SCR_HI,
    HW_CYCLES = 29
};

static Value set_field(Lift *l, unsigned reg, unsigned low, unsigned width, Value value)
{
    uint32_t mask = low_bits(width) << low;
    set_scalar(l, reg, bor(band(get_scalar(l, reg, TYPE_B32), ~mask), band(shl(value, low), mask)));
    return NO_VALUE;
}

// Where a writable hardware register is kept, or 0.
static unsigned backing_register(const Lift *l, unsigned id)
{
    if (flat_scratch_is_address(l->rules) && (id == HW_FLAT_SCR_LO || id == HW_FLAT_SCR_HI))
        return REG_FLAT_SCRATCH + id - HW_FLAT_SCR_LO;
    return id == HW_MODE ? REG_MODE : id == HW_TRAPSTS ? REG_TRAPSTS : 0;
}

static Value read_clock(Lift *l)
{
    Value now = add(get_scalar(l, REG_CLOCK, TYPE_B32), 1);
    set_scalar(l, REG_CLOCK, now);
    return now;
}

static Value read_status(Lift *l)
{
    enum { SCC = 1 << 0, EXECZ = 1 << 9, VCCZ = 1 << 10, VALID = 1 << 16 };
    Value status = pick(get_scalar(l, REG_SCC, TYPE_BOOL), VALID | SCC, VALID);
    status = bor(status, pick(eq(get_scalar(l, REG_EXEC, TYPE_MASK), 0), EXECZ, 0));
    return bor(status, pick(eq(get_scalar(l, REG_VCC, TYPE_MASK), 0), VCCZ, 0));
}

static Value read_hardware_register(Lift *l, unsigned id)
{
    if (backing_register(l, id))
        return get_scalar(l, backing_register(l, id), TYPE_B32);
    if (id == HW_STATUS)
        return read_status(l);
    if (id == HW_CYCLES && l->rules->hardware_registers >> id & 1)
        return ubits(read_clock(l), 0, 20);
    return number(l, id == HW_MEM_BASES && l->rules->has_apertures
                         ? l->rules->shared_aperture | l->rules->private_aperture >> 16
                         : 0);
}

DEFINE(get_register)
{
    unsigned field = (uint16_t)l->inst->simm16;
    return ubits(read_hardware_register(l, field & 63), field >> 6 & 31, (field >> 11) + 1);
}

DEFINE(set_register)
{
    unsigned field = (uint16_t)l->inst->simm16, reg = backing_register(l, field & 63);
    return reg ? set_field(l, reg, field >> 6 & 31, (field >> 11) + 1, a) : NO_VALUE;
}

DEFINE(set_mode_nibble)
{
    return set_field(l, REG_MODE, l->param, 4, number(l, l->inst->simm16));
}

DEFINE(set_vskip)
{
    return set_field(l, REG_MODE, __builtin_ctz(LIFT_MODE_VSKIP), 1, shr(a, b));
}

DEFINE(clock_value)
{
    return zext64(read_clock(l));
}

DEFINE(wave_index)
{
    return get_scalar(l, REG_WAVE_INDEX, TYPE_B32);
}

// ---- The branch stack: entries of {EXEC, PC} from s0 up, with their count in MODE

enum { STACK_POINTER_BIT = 29, STACK_POINTER_WIDTH = 3 };

static Value stack_pointer(Lift *l)
{
    return shr(get_scalar(l, REG_MODE, TYPE_B32), STACK_POINTER_BIT);
}

// The side with fewer lanes goes first, and the other is pushed.
DEFINE(fork_branch)
{
    Value target =
        l->inst->encoding == ENC_SOPK ? constant(l->uops, TYPE_B64, branch_target(l)) : b;
    Value exec = get_scalar(l, REG_EXEC, TYPE_B64), pass = band(exec, a), rest = bxor(exec, pass);
    Value splits = band(ne(pass, 0), ne(rest, 0));
    Value taken = pick(splits, ule(count_ones(pass), count_ones(rest)), eq(rest, 0));
    Value later_exec = pick(taken, rest, pass), later_pc = pick(taken, return_address(l), target);
    Value entry[] = {low32(later_exec), high32(later_exec), low32(later_pc), high32(later_pc)};
    Value index = pick(splits, mul(stack_pointer(l), 4), SGPR_COUNT);
    for (unsigned n = 0; n < COUNT_OF(entry); n++)
        emit(l, UOP_SET_SCALAR_AT, TYPE_VOID, n, VALUES(entry[n], index));
    set_field(l, REG_MODE, STACK_POINTER_BIT, STACK_POINTER_WIDTH,
              add(stack_pointer(l), pick(splits, 1, 0)));
    set_scalar(l, REG_EXEC, pick(taken, pass, rest));
    return jump_to(l, pick(taken, target, return_address(l)));
}

DEFINE(join_branch)
{
    Value pops = ne(stack_pointer(l), a), top = band(sub(stack_pointer(l), pick(pops, 1, 0)), 7);
    Value index = mul(top, 4), entry[4];
    for (unsigned n = 0; n < COUNT_OF(entry); n++)
        entry[n] = emit(l, UOP_GET_SCALAR_AT, TYPE_B32, n, VALUES(index));
    set_field(l, REG_MODE, STACK_POINTER_BIT, STACK_POINTER_WIDTH, top);
    set_scalar(l, REG_EXEC,
               pick(pops, pair(entry[0], entry[1]), get_scalar(l, REG_EXEC, TYPE_B64)));
    return jump_to(l, pick(pops, pair(entry[2], entry[3]), return_address(l)));
}

// ---- Events

static Value record(Lift *l, EventKind kind, Value value)
{
    emit(l, UOP_EVENT, TYPE_VOID, kind, VALUES(value));
    return NO_VALUE;
}

DEFINE(event)
{
    return record(l, l->param, number(l, (uint16_t)l->inst->simm16));
}

DEFINE(event_from_m0)
{
    return record(l, l->param, get_scalar(l, REG_M0, TYPE_B32));
}

DEFINE(message)
{
    record(l, EVENT_MESSAGE, number(l, (uint16_t)l->inst->simm16));
    return record(l, EVENT_MESSAGE_DATA, get_scalar(l, REG_M0, TYPE_B32));
}

DEFINE(kill_wave)
{
    return l->inst->simm16 & 1 ? flow(l, UOP_END) : NO_VALUE;
}

// clang-format off
#define WAIT(name) [OP_##name] = {define_nothing, "waits for earlier results, which here are always ready"}
#define HINT(name, what) [OP_##name] = {define_nothing, what ", which changes nothing here"}
#define DEBUG_BRANCH(name) [OP_##name] = {define_nothing, "branches under a hardware debugger, so never here"}

const Definition control_definitions[OP_COUNT] = {
    [OP_s_endpgm] =                 {flow_change, "ends the wave", UOP_END},
    [OP_s_endpgm_saved] =           {flow_change, "ends the wave", UOP_END},
    [OP_s_endpgm_ordered_ps_done] = {flow_change, "ends the wave", UOP_END},
    [OP_s_setkill] =                {kill_wave,   "ends the wave if its operand is odd"},
    [OP_s_barrier] =                {flow_change, "waits until the group's other waves arrive or end", UOP_BARRIER},
    [OP_s_sleep] =                  {flow_change, "lets the group's next wave run", UOP_YIELD},

    [OP_s_branch] =         {branch,    "branches", true},
    [OP_s_cbranch_scc0] =   {branch_on, "branches if SCC is clear", REG_SCC, INVERT_A},
    [OP_s_cbranch_scc1] =   {branch_on, "branches if SCC is set", REG_SCC},
    [OP_s_cbranch_vccz] =   {branch_on, "branches if no lane's VCC bit is set", REG_VCC, INVERT_A},
    [OP_s_cbranch_vccnz] =  {branch_on, "branches if any lane's VCC bit is set", REG_VCC},
    [OP_s_cbranch_execz] =  {branch_on, "branches if no lane is active", REG_EXEC, INVERT_A},
    [OP_s_cbranch_execnz] = {branch_on, "branches if any lane is active", REG_EXEC},
    [OP_s_getpc_b64] =      {link, "takes the next instruction's address"},
    [OP_s_setpc_b64] =      {link, "jumps to an address"},
    [OP_s_rfe_b64] =        {link, "returns from a trap handler to an address"},
    [OP_s_swappc_b64] =     {link, "calls an address, saving the return address"},
    [OP_s_call_b64] =       {link, "calls a label, saving the return address"},
    [OP_s_cbranch_i_fork] = {fork_branch, "sends the lanes of a mask to a label, pushing the larger side"},
    [OP_s_cbranch_g_fork] = {fork_branch, "sends the lanes of a mask to an address, pushing the larger side"},
    [OP_s_cbranch_join] =   {join_branch, "runs the other side of a fork, unless that's done"},
    [OP_s_subvector_loop_begin] = {subvector_begin, "starts running the wave's halves one after the other"},
    [OP_s_subvector_loop_end] =   {subvector_end,   "repeats for the upper half, or restores EXEC"},
    DEBUG_BRANCH(s_cbranch_cdbgsys),
    DEBUG_BRANCH(s_cbranch_cdbguser),
    DEBUG_BRANCH(s_cbranch_cdbgsys_or_user),
    DEBUG_BRANCH(s_cbranch_cdbgsys_and_user),

    [OP_s_getreg_b32] =       {get_register,    "reads a hardware register; those that describe the chip are 0"},
    [OP_s_setreg_b32] =       {set_register,    "writes a field of MODE, TRAPSTS or FLAT_SCRATCH; the others ignore it"},
    [OP_s_setreg_imm32_b32] = {set_register,    "writes a field of MODE, TRAPSTS or FLAT_SCRATCH; the others ignore it"},
    [OP_s_round_mode] =       {set_mode_nibble, "sets the rounding modes", MODE_ROUND_SHIFT},
    [OP_s_denorm_mode] =      {set_mode_nibble, "sets the denormal modes", MODE_DENORM_SHIFT},
    [OP_s_setvskip] =         {set_vskip,       "skips vector instructions from now on if bit b of a is set"},
    [OP_s_memtime] =          {clock_value,     "reads the clock, which here counts the wave's reads of it", 0, FIXED},
    [OP_s_memrealtime] =      {clock_value,     "reads the clock, which here counts the wave's reads of it", 0, FIXED},
    [OP_s_get_waveid_in_workgroup] = {wave_index, "takes the wave's number in its group"},

    [OP_s_sendmsg] =        {message,       "sends a message with M0, which is recorded", 0, RECORDED},
    [OP_s_sendmsghalt] =    {message,       "sends a message with M0, which is recorded", 0, RECORDED},
    [OP_s_trap] =           {event,         "is recorded, and goes on as with no trap handler", EVENT_TRAP, RECORDED},
    [OP_s_sethalt] =        {event,         "is recorded, and goes on as if resumed", EVENT_HALT, RECORDED},
    [OP_s_ttracedata] =     {event_from_m0, "records M0 as trace data", EVENT_TRACE_DATA, RECORDED},
    [OP_s_ttracedata_imm] = {event,         "records a constant as trace data", EVENT_TRACE_DATA, RECORDED},

    [OP_s_nop] = {define_nothing, "does nothing"},
    WAIT(s_waitcnt),
    WAIT(s_waitcnt_vscnt),
    WAIT(s_waitcnt_vmcnt),
    WAIT(s_waitcnt_expcnt),
    WAIT(s_waitcnt_lgkmcnt),
    WAIT(s_waitcnt_depctr),
    WAIT(s_wait_idle),
    HINT(s_setprio,        "sets the wave's priority"),
    HINT(s_wakeup,         "wakes sleeping waves"),
    HINT(s_clause,         "groups the instructions that follow"),
    HINT(s_inst_prefetch,  "steers instruction prefetch"),
    HINT(s_version,        "names the code's version"),
    HINT(s_incperflevel,   "raises a performance counter"),
    HINT(s_decperflevel,   "lowers a performance counter"),
    HINT(s_icache_inv,     "empties the instruction cache"),
    HINT(s_dcache_inv,     "empties the scalar cache"),
    HINT(s_dcache_inv_vol, "empties the scalar cache's volatile lines"),
    HINT(s_dcache_wb,      "writes the scalar cache back"),
    HINT(s_dcache_discard, "discards a scalar cache line"),
    HINT(s_dcache_discard_x2, "discards two scalar cache lines"),
    HINT(s_gl1_inv,        "empties the L1 cache"),
    HINT(s_atc_probe,      "prefetches an address translation"),
    HINT(s_atc_probe_buffer, "prefetches an address translation"),
    HINT(buffer_wbinvl1,   "empties the vector cache"),
    HINT(buffer_wbinvl1_vol, "empties the vector cache's volatile lines"),
    HINT(buffer_gl0_inv,   "empties the L0 cache"),
    HINT(buffer_gl1_inv,   "empties the L1 cache"),
    HINT(v_pipeflush,      "flushes the vector pipeline"),
    HINT(v_clrexcp,        "clears the vector unit's exception state"),
    [OP_v_nop] =  {define_nothing, "does nothing"},
    [OP_ds_nop] = {define_nothing, "does nothing"},
};
// clang-format on
