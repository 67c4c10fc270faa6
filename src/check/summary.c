// Summing an instruction up once, so that most steps cost the listeners little.
#include "checker.h"

unsigned register_number(const Uop *op)
{
    if (op->kind == UOP_GET_SCALAR || op->kind == UOP_SET_SCALAR)
        return MIN(FIRST_SCALAR + op->imm, FOLLOWED_REGISTERS);
    bool is_vector = op->kind == UOP_GET_VECTOR || op->kind == UOP_SET_VECTOR;
    return is_vector && op->imm < VGPR_COUNT ? op->imm : FOLLOWED_REGISTERS;
}

unsigned register_dwords(const UopList *uops, const Uop *op)
{
    UopType type =
        op->kind == UOP_SET_SCALAR ? uops->ops.items[uop_arg(uops, op, 0)].type : op->type;
    return uop_width(uops, type) == 64 ? 2 : 1;
}

static void add_registers(RegisterSet *set, unsigned first, unsigned count)
{
    for (unsigned number = first; number < MIN(first + count, FOLLOWED_REGISTERS); number++)
        set_add(set, number);
}

static void add_op(Summary *summary, const UopList *uops, const Uop *op)
{
    const Uop *ops = uops->ops.items;
    UopClass class = uop_class(op->kind);
    bool ignores_exec = op->kind == UOP_SET_VECTOR && op->imm < VGPR_COUNT &&
                        ops[uop_arg(uops, op, 1)].kind != UOP_ACTIVE;
    if (is_access(op))
        VEC_PUSH(&summary->accesses, (AccessOp){op - ops, NULL});
    if (op->kind == UOP_GET_SCALAR || op->kind == UOP_GET_VECTOR)
        add_registers(&summary->reads, register_number(op), register_dwords(uops, op));
    else if (op->kind == UOP_SET_SCALAR || (op->kind == UOP_SET_VECTOR && !ignores_exec))
        add_registers(&summary->writes, register_number(op), register_dwords(uops, op));
    else if (class == CLASS_READ || class == CLASS_WRITE || op->kind == UOP_SHUFFLE)
        summary->is_plain = false;
}

static void release(Summary *summary)
{
    VEC_FREE(&summary->accesses);
    VEC_FREE(&summary->may_not_port);
}

void summarize(Summary *summary, const Lifted *lifted)
{
    release(summary);
    *summary = (Summary){lifted, lifted->address, lifted->mode, .is_plain = true};
    memcpy(summary->words, lifted->inst.words, sizeof summary->words);
    add_registers(&summary->reads, FIRST_SCALAR + REG_EXEC, lifted->uops.wave_size / 32);
    VEC_EACH (op, &lifted->uops.ops)
        add_op(summary, &lifted->uops, op);
    Opcode opcode = lifted->inst.opcode;
    summary->meets = opcode == OP_s_barrier || opcode_has(opcode, OPF_END);
    summary->must_be_seen = !summary->is_plain || summary->meets || summary->accesses.count;
}

void summary_discard(void *summary)
{
    release(summary);
    free(summary);
}

bool stretch_add(Stretch *stretch, const Summary *summary)
{
    StretchMember member = stretch->members.count
                               ? VEC_LAST(&stretch->members)
                               : (StretchMember){.allowance = summary->waits.allowance};
    if (summary->must_be_seen || set_has(&member.written, FIRST_SCALAR + REG_EXEC) ||
        set_has(&member.written, FIRST_SCALAR + REG_EXEC + 1))
        return false;
    RegisterSet inputs = summary->reads;
    set_remove_all(&inputs, &member.written);
    set_add_all(&stretch->inputs, &inputs);
    set_add_all(&stretch->reads, &summary->reads);
    member.summary = summary;
    set_add_all(&member.written, &summary->writes);
    member.allowance.vmcnt = MIN(member.allowance.vmcnt, summary->waits.allowance.vmcnt);
    member.allowance.lgkmcnt = MIN(member.allowance.lgkmcnt, summary->waits.allowance.lgkmcnt);
    VEC_PUSH(&stretch->members, member);
    return true;
}
