// Watches a replay of the latest steps.
#include "view/recent_steps.h"

#include "base/bits.h"
#include "cpu/access.h"

typedef struct {
    RecentSteps *recent;
    const Disassembly *code;
    uint32_t group[3], wave;
    uint64_t last_step;
} Follower;

uint64_t wave_mask(const Wave *wave, Target target, unsigned reg)
{
    return wave_pair(wave, reg) & low_bits(target.wave_size);
}

static bool is_followed(const Follower *follower, const Wave *wave)
{
    return wave->index == follower->wave &&
           !memcmp(wave->group, follower->group, sizeof wave->group);
}

static bool before_step(void *context, const Machine *machine, const Wave *wave,
                        const Lifted *lifted)
{
    Follower *follower = context;
    if (machine->step == follower->last_step && is_followed(follower, wave)) {
        follower->recent->before = *wave;
        follower->recent->inst = lifted->inst;
    }
    return true;
}

static void find_waiting(const Disassembly *code, const Wave *wave, RecentStep *step)
{
    const OutlineEntry *entry = disassembly_entry(code, step->address);
    const MaskScope *scopes = code->outline.scopes.items;
    uint64_t off = ~step->exec;
    for (uint32_t scope = entry ? entry->scope_after : 0; scope; scope = scopes[scope].parent) {
        if (scopes[scope].reg < 0)
            continue;
        uint64_t kept = wave_mask(wave, code->target, scopes[scope].reg) & off;
        EACH_BIT (lane, kept)
            step->waits[lane] = scopes[scope].depth;
        off &= ~kept;
    }
}

static void find_touches(RecentSteps *recent, const Step *step)
{
    const UopList *uops = &step->lifted->uops;
    VEC_EACH (op, &uops->ops) {
        if (op->kind != UOP_LOAD && op->kind != UOP_STORE && op->kind != UOP_ATOMIC)
            continue;
        EACH_BIT (lane, step_acting_lanes(step, op)) {
            uint64_t address = step_value(step, uop_arg(uops, op, ACCESS_ADDRESS), lane);
            VEC_PUSH(&recent->touches, (Touch){op->access.space, address & ADDRESS_MASK,
                                               op->access.bytes, op->kind != UOP_LOAD});
        }
    }
}

static void put(ScalarSet *set, unsigned reg, bool is_in)
{
    uint64_t bit = UINT64_C(1) << reg % 64;
    if (reg < SGPR_COUNT)
        set->bits[reg / 64] = is_in ? set->bits[reg / 64] | bit : set->bits[reg / 64] & ~bit;
}

static bool works_on_bits(Opcode opcode)
{
    static const char *const stems[] = {"s_mov_", "s_cmov_", "s_cselect_", "s_and",
                                        "s_or",   "s_xor",   "s_nand",     "s_nor",
                                        "s_xnor", "s_not_",  "s_wqm_",     "s_bfm_"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (starts_with(opcode_info(opcode)->name, stems[i]))
            return true;
    return false;
}

// A mask is made from masks or constants, by moves and logic as wide as the wave.
static bool gives_mask(const Follower *follower, const Lifted *lifted)
{
    const RecentSteps *recent = follower->recent;
    const OutlineEntry *entry = disassembly_entry(follower->code, lifted->address);
    const Inst *inst = &lifted->inst;
    bool reads_mask = strstr(opcode_info(inst->opcode)->name, "exec"), reads_register = false;
    for (const Operand *source = inst->src; source < inst->src + 2; source++) {
        if (source->kind != OPERAND_SGPR)
            continue;
        reads_register = true;
        reads_mask |= source->reg == REG_EXEC || scalar_set_has(&recent->masks, source->reg) ||
                      (entry && scalar_set_has(&entry->masks, source->reg) &&
                       !scalar_set_has(&recent->numbers, source->reg));
    }
    return works_on_bits(inst->opcode) &&
           inst->dst.dwords * 32U == follower->code->target.wave_size &&
           (reads_mask || !reads_register);
}

static void note_scalar_result(RecentSteps *recent, const Operand *result, bool is_mask)
{
    for (unsigned n = 0; result->kind == OPERAND_SGPR && n < result->dwords; n++) {
        put(&recent->masks, result->reg + n, is_mask);
        put(&recent->numbers, result->reg + n, !is_mask);
    }
}

static bool after_step(void *context, const Step *step)
{
    Follower *follower = context;
    RecentSteps *recent = follower->recent;
    if (!is_followed(follower, step->wave))
        return true;
    RecentStep record = {.step = step->step,
                         .address = step->lifted->address,
                         .exec = wave_mask(step->wave, follower->code->target, REG_EXEC)};
    find_waiting(follower->code, step->wave, &record);
    VEC_PUSH(&recent->steps, record);
    const Operand *result = &step->lifted->inst.dst;
    for (unsigned n = 0; result->kind == OPERAND_VGPR && n < result->dwords; n++)
        recent->written_as[result->reg + n] = n ? T_NONE : result->type;
    note_scalar_result(recent, result, gives_mask(follower, step->lifted));
    note_scalar_result(recent, &step->lifted->inst.sdst, true);
    if (step->step == follower->last_step) {
        recent->took_last = true;
        recent->after = *step->wave;
        find_touches(recent, step);
    }
    return true;
}

void recent_steps_follow(RecentSteps *recent, Session *session, const Disassembly *code)
{
    recent->steps.count = recent->touches.count = 0;
    recent->took_last = false;
    recent->masks = recent->numbers = (ScalarSet){0};
    memset(recent->written_as, T_NONE, sizeof recent->written_as);
    uint64_t now = session->machine->step;
    if (!now)
        return;
    const Wave *wave = session_wave(session);
    Follower follower = {recent, code, .wave = wave->index, .last_step = now - 1};
    memcpy(follower.group, wave->group, sizeof wave->group);
    Observer observer = {.before = before_step, .after = after_step, .context = &follower};
    Error ignored; // an interrupted replay only leaves the trail short
    machine_replay(session->machine, now - MIN(now, TRAIL_STEPS), &observer, &ignored);
}

void recent_steps_free(RecentSteps *recent)
{
    VEC_FREE(&recent->steps);
    VEC_FREE(&recent->touches);
}
