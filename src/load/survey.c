// What one pass over a program's instructions says about it.
#include "load/survey.h"

#include "base/bits.h"
#include "isa/inst.h"

static bool names_sgpr(const Operand *operand, unsigned reg)
{
    return operand->kind == OPERAND_SGPR && operand->reg <= reg &&
           reg < operand->reg + operand->dwords;
}

// A mask of 64 lanes is in an even pair of registers, and that of EXEC has a high half.
static void note_mask_width(Survey *survey, const Inst *inst)
{
    const Operand *operands[] = {&inst->dst, &inst->sdst, &inst->src[0], &inst->src[1],
                                 &inst->src[2]};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        const Operand *operand = operands[i];
        bool odd_mask =
            operand->kind == OPERAND_SGPR && operand->type == T_MASK && operand->reg % 2;
        if (odd_mask || (names_sgpr(operand, REG_EXEC) && operand->dwords == 1))
            survey->has_narrow_masks = true;
        else if (names_sgpr(operand, REG_EXEC + 1))
            survey->has_wide_masks = true;
    }
    if (inst->encoding == ENC_SOP1 && opcode_info(inst->opcode)->flags & OPF_WRITES_EXEC)
        *(inst->dst.dwords == 1 ? &survey->has_narrow_masks : &survey->has_wide_masks) = true;
}

static void survey_instruction(Survey *survey, const Inst *inst)
{
    survey->ends |= inst->opcode == OP_s_endpgm;
    survey->may_use_scratch |= inst->encoding == ENC_FLAT || inst->encoding == ENC_SCRATCH;
    survey->names_flat_scratch |= names_sgpr(&inst->dst, REG_GCN_FLAT_SCRATCH) ||
                                  names_sgpr(&inst->dst, REG_GCN_FLAT_SCRATCH + 1);
    note_mask_width(survey, inst);
    if (inst->opcode == OP_s_swappc_b64 && inst->src[0].kind == OPERAND_SGPR &&
        survey->call_sgpr < 0)
        survey->call_sgpr = inst->src[0].reg;
}

Survey survey_code(Target target, const uint8_t *code, size_t size)
{
    Survey survey = {.call_sgpr = -1};
    Inst inst;
    for (size_t pc = 0; pc < size; pc += MAX(inst.size, 1)) {
        if (isa_decode(target, code + pc, size - pc, &inst))
            survey_instruction(&survey, &inst);
        else if (!survey.invalid_words++)
            survey.first_invalid = pc;
    }
    return survey;
}
