// Vector compares. The opcode table says which relations hold for each, so they share one
// definition.
#include "frame.h"

// A lane that's off gives 0, so v_cmpx can only narrow EXEC.
DEFINE(comparison)
{
    const Inst *inst = l->inst;
    uint64_t flags = opcode_info(inst->opcode)->flags;
    Value holds = flags & OPF_CLASS ? float_class(l->in.format, a, b)
                  : type_is_float(inst->src[0].type)
                      ? f_cmp(l->in, flags & OPF_RELATION, a, b)
                      : compare_integers(flags & OPF_RELATION, has(l, SIGNED), a, b);
    Value mask = ballot(l, band(holds, l->enable));
    write_operand(l, &inst->sdst, mask);
    if (flags & OPF_WRITES_EXEC)
        set_scalar(l, REG_EXEC, mask);
    return NO_VALUE;
}

const Definition *compare_definition(Opcode opcode)
{
    static const char to_mask[] =
        "compares in each active lane, and sets a mask's bit where that holds";
    static const char to_exec[] =
        "compares in each active lane, and turns off those where that fails";
    static const Definition definitions[2][2] = {
        {{comparison, to_mask, 0, 0}, {comparison, to_mask, 0, SIGNED}},
        {{comparison, to_exec, 0, 0}, {comparison, to_exec, 0, SIGNED}},
    };
    static const Definition classes[2] = {
        {comparison,
         "sets a mask's bit in each active lane where a is of a float class that b names"},
        {comparison, "turns off the lanes where a is of no float class that b names"},
    };
    const OpcodeInfo *info = opcode_info(opcode);
    bool is_signed = info->src[0] == T_I16 || info->src[0] == T_I32 || info->src[0] == T_I64;
    if (opcode == OP_INVALID || info->encoding != ENC_VOPC)
        return NULL;
    bool writes_exec = opcode_has(opcode, OPF_WRITES_EXEC);
    return opcode_has(opcode, OPF_CLASS) ? &classes[writes_exec]
                                         : &definitions[writes_exec][is_signed];
}
