// Summing an instruction up once, so that most steps cost the listeners little.
#include "checker.h"

// Whether the instruction would mean the same if each lane had only its own bit of a mask.
static bool treats_bits_apart(const Uop *op)
{
    static const UopKind kinds[] = {UOP_CONST, UOP_GET_SCALAR, UOP_SET_SCALAR, UOP_AND,    UOP_OR,
                                    UOP_XOR,   UOP_NOT,        UOP_SELECT,     UOP_EQ,     UOP_NE,
                                    UOP_PAIR,  UOP_LOW,        UOP_HIGH,       UOP_TO_MASK};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (op->kind == kinds[i])
            return true;
    return false;
}

static void add_registers(Summary *summary, RegisterList *list, unsigned first, unsigned count,
                          unsigned limit)
{
    for (unsigned reg = first; reg < first + count; reg++)
        if (reg < limit && list->count < COUNT_OF(list->numbers))
            list->numbers[list->count++] = reg;
        else
            summary->is_plain = false;
}

static void add_op(Summary *summary, const UopList *uops, const Uop *op)
{
    const Uop *ops = uops->ops.items;
    UopType type = op->kind == UOP_SET_SCALAR ? ops[uop_arg(uops, op, 0)].type : op->type;
    unsigned dwords = uop_width(uops, type) == 64 ? 2 : 1;
    UopClass class = uop_class(op->kind);
    summary->treats_bits_apart &= treats_bits_apart(op);
    summary->accesses_memory |= is_access(op);
    bool shifts = op->kind >= UOP_SHL && op->kind <= UOP_SAR;
    const Uop *count = shifts ? &ops[uop_arg(uops, op, 1)] : NULL;
    summary->may_not_port |=
        class == CLASS_FLOAT || op->kind == UOP_SHUFFLE ||
        (shifts && (count->kind != UOP_CONST || count->imm >= uop_width(uops, type)));
    if (op->kind == UOP_GET_SCALAR)
        add_registers(summary, &summary->scalars_read, op->imm, dwords, REG_SCC + 1);
    else if (op->kind == UOP_SET_SCALAR)
        add_registers(summary, &summary->scalars_written, op->imm, dwords, REG_SCC + 1);
    else if (op->kind == UOP_GET_VECTOR)
        add_registers(summary, &summary->vectors_read, op->imm, 1, VGPR_COUNT);
    else if (op->kind == UOP_SET_VECTOR && ops[uop_arg(uops, op, 1)].kind == UOP_ACTIVE)
        add_registers(summary, &summary->vectors_written, op->imm, 1, VGPR_COUNT);
    else if (class == CLASS_READ || class == CLASS_WRITE || op->kind == UOP_SHUFFLE)
        summary->is_plain = false;
}

const Summary *summarize(Checker *checker, const Lifted *lifted)
{
    Summary *summary = &checker->summaries[lifted->address / 4 % COUNT_OF(checker->summaries)];
    if (summary->lifted == lifted && summary->address == lifted->address &&
        summary->mode == lifted->mode &&
        !memcmp(summary->words, lifted->inst.words, sizeof summary->words))
        return summary;
    *summary = (Summary){lifted, lifted->address, lifted->mode, .is_plain = true,
                         .treats_bits_apart = true};
    memcpy(summary->words, lifted->inst.words, sizeof summary->words);
    VEC_EACH (op, &lifted->uops.ops)
        add_op(summary, &lifted->uops, op);
    Opcode opcode = lifted->inst.opcode;
    summary->treats_bits_apart |= opcode == OP_s_wqm_b32 || opcode == OP_s_wqm_b64;
    summary->meets = opcode == OP_s_barrier || opcode_has(opcode, OPF_END);
    return summary;
}
