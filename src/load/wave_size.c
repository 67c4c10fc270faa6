// Tells a program's wave size from how its code handles lane masks.
//
// VCC is a poor guide: both sizes keep numbers in its halves, and wave32 keeps masks in either.
#include "isa/target_rules.h"
#include "loaders.h"
#include "surveyor.h"

static const struct {
    unsigned wave_size;
    const char *reason;
} signs[] = {
    [SIGN_HIGH_EXEC] = {64, "it uses exec_hi"},
    [SIGN_EXEC_64] = {64, "it uses EXEC as 64 bits"},
    [SIGN_EXEC_32] = {32, "it uses EXEC as 32 bits"},
    [SIGN_ODD_MASK] = {32, "it keeps a lane mask in an odd register"},
    [SIGN_MASK_64] = {64, "it combines lane masks as 64 bits"},
    [SIGN_HIGH_LANES] = {64, "it counts the lanes above 31"},
    [SIGN_MASK_32] = {32, "it combines lane masks as 32 bits"},
    [SIGN_NUMBER_BESIDE_MASK] = {32, "it keeps a number in the register above a lane mask"},
    [SIGN_GROUP_OF_32] = {32, "its groups are 32 threads wide"},
    [SIGN_NONE] = {0, "the code shows no sign of its size; --wave gives it"},
};

static void watch_operand(MaskWatch *watch, const Inst *inst, const Operand *operand)
{
    if (operand->kind != OPERAND_SGPR)
        return;
    bool scalar = inst->encoding <= ENC_SOPC, is_source = operand != &inst->dst;
    if (operand->type == T_MASK)
        watch->seen[SIGN_ODD_MASK] |= operand->reg % 2;
    else if (operand->reg == REG_EXEC + 1)
        watch->seen[SIGN_HIGH_EXEC] = true;
    else if (operand->reg == REG_EXEC)
        watch->seen[operand->dwords == 1 ? SIGN_EXEC_32 : SIGN_EXEC_64] = true;
    else if (scalar && is_source && watch->holds_mask[operand->reg])
        watch->seen[operand->dwords == 1 ? SIGN_MASK_32 : SIGN_MASK_64] = true;
    else if (is_source && watch->holds_mask[operand->reg])
        watch->reads_mask_as_number = true;
    else if (is_source && operand->reg % 2 && watch->holds_mask[operand->reg - 1])
        watch->seen[SIGN_NUMBER_BESIDE_MASK] |= watch->holds_number[operand->reg];
}

void mask_watch_instruction(MaskWatch *watch, const Inst *inst)
{
    const Operand *operands[] = {&inst->dst, &inst->sdst, &inst->src[0], &inst->src[1],
                                 &inst->src[2]};
    for (size_t i = 0; i < COUNT_OF(operands); i++)
        watch_operand(watch, inst, operands[i]);
    bool saves_exec = inst->encoding == ENC_SOP1 && opcode_has(inst->opcode, OPF_WRITES_EXEC);
    if (saves_exec)
        watch->seen[inst->dst.dwords == 1 ? SIGN_EXEC_32 : SIGN_EXEC_64] = true;
    watch->seen[SIGN_HIGH_LANES] |= inst->opcode == OP_v_mbcnt_hi_u32_b32;
    watch->seen[SIGN_GROUP_OF_32] |= // the thread's number in the dispatch
        inst->opcode == OP_v_lshl_add_u32 && inst->src[0].kind == OPERAND_SGPR &&
        inst->src[1].value == 5 && inst->src[2].kind == OPERAND_VGPR && !inst->src[2].reg;

    if (inst->dst.kind == OPERAND_SGPR) {
        watch->writes_narrow_exec |=
            inst->dst.dwords == 1 && (saves_exec || inst->dst.reg == REG_EXEC);
        memset(&watch->holds_mask[inst->dst.reg], 0, inst->dst.dwords);
        memset(&watch->holds_number[inst->dst.reg], true, inst->dst.dwords);
    }
    if (inst->sdst.kind == OPERAND_SGPR)
        watch->holds_mask[inst->sdst.reg] = true;
}

static WaveSign weightiest_sign(const MaskWatch *watch)
{
    WaveSign sign = 0;
    while (sign < SIGN_NONE && !watch->seen[sign])
        sign++;
    return sign;
}

void mask_watch_conclude(MaskWatch *watch, Survey *survey)
{
    watch->seen[SIGN_NUMBER_BESIDE_MASK] &= !watch->reads_mask_as_number; // then both are halves
    survey->compiled_wave_sign = weightiest_sign(watch);
    // Code written by hand for wave64 may well read half of a mask; it seldom writes half of EXEC.
    watch->seen[SIGN_EXEC_32] = watch->writes_narrow_exec;
    memset(&watch->seen[SIGN_MASK_32], 0, SIGN_NONE - SIGN_MASK_32);
    survey->handwritten_wave_sign = weightiest_sign(watch);
}

unsigned survey_wave_size(const Program *program, const char **reason)
{
    Survey survey = survey_program(program);
    WaveSign sign = program->is_dump || program->reasons.arch ? survey.compiled_wave_sign
                                                              : survey.handwritten_wave_sign;
    *reason = signs[sign].reason;
    return signs[sign].wave_size;
}

void infer_wave_size(Loader *loader)
{
    Program *program = loader->program;
    if (loader->wave_stated || program->kernel || !target_rules(program->target.arch)->has_wave32)
        return;
    program_keep_survey(program);
    const char *reason;
    unsigned size = survey_wave_size(program, &reason);
    if (!size && loader->hinted_wave_size) {
        size = loader->hinted_wave_size;
        reason = "by the module beside it";
    }
    loader_state_wave_size(loader, size ?: program->target.wave_size, reason);
}
