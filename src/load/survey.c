// What one pass over a program's instructions says about it.
#include "survey.h"

#include "base/bits.h"
#include "isa/inst.h"

static bool names_sgpr(const Operand *operand, unsigned reg)
{
    return operand->kind == OPERAND_SGPR && operand->reg <= reg &&
           reg < operand->reg + operand->dwords;
}

static void count_exec_write(Survey *survey, const Inst *inst)
{
    if (inst->encoding != ENC_SOP1 && inst->encoding != ENC_SOP2)
        return;
    bool saves = inst->encoding == ENC_SOP1 && strstr(opcode_info(inst->opcode)->name, "exec_b");
    if (names_sgpr(&inst->dst, REG_EXEC + 1) || (saves && inst->dst.dwords == 2))
        survey->exec_writes_64++;
    else if (names_sgpr(&inst->dst, REG_EXEC) || saves)
        survey->exec_writes_32++;
}

static void survey_instruction(Survey *survey, const Inst *inst)
{
    survey->instructions++;
    survey->ends |= inst->opcode == OP_s_endpgm;
    survey->may_use_scratch |= inst->encoding == ENC_FLAT || inst->encoding == ENC_SCRATCH;
    survey->names_flat_scratch |= names_sgpr(&inst->dst, REG_GCN_FLAT_SCRATCH) ||
                                  names_sgpr(&inst->dst, REG_GCN_FLAT_SCRATCH + 1);
    count_exec_write(survey, inst);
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
