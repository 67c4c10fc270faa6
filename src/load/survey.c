// What one pass over a program's instructions says about it.
#include "load/survey.h"

#include "base/bits.h"
#include "isa/target_rules.h"
#include "surveyor.h"

static bool names_sgpr(const Operand *operand, unsigned reg)
{
    return operand->kind == OPERAND_SGPR && operand->reg <= reg &&
           reg < operand->reg + operand->dwords;
}

static void note_stage(Survey *survey, const Inst *inst)
{
    enum { MSG_GS_ALLOC_REQ = 9 };
    survey->interpolates |= opcode_has(inst->opcode, OPF_INTERPOLATES);
    survey->allocates_vertices |=
        inst->opcode == OP_s_sendmsg && (inst->simm16 & 0xF) == MSG_GS_ALLOC_REQ;
    if (inst->encoding == ENC_EXP)
        survey->exports |= UINT64_C(1) << inst->export.target;
    survey->passes_primitives |= inst->encoding == ENC_EXP && inst->export.target == EXPORT_PRIM &&
                                 !inst->src[0].reg && !survey->writes_v0;
    survey->writes_v0 |= inst->dst.kind == OPERAND_VGPR && !inst->dst.reg;
    bool reaches_memory = opcode_has(inst->opcode, OPF_LOAD | OPF_STORE | OPF_ATOMIC) &&
                          inst->encoding != ENC_DS && inst->encoding != ENC_SCRATCH;
    survey->needs_state |= reaches_memory || inst->encoding == ENC_MIMG || survey->interpolates;
}

static void survey_instruction(Survey *survey, const TargetRules *rules, const Inst *inst)
{
    survey->ends |= inst->opcode == OP_s_endpgm;
    survey->may_use_scratch |= inst->encoding == ENC_FLAT || inst->encoding == ENC_SCRATCH;
    survey->names_flat_scratch |= names_sgpr(&inst->dst, rules->flat_scratch) ||
                                  names_sgpr(&inst->dst, rules->flat_scratch + 1);
    survey->knows_own_address |= inst->opcode == OP_s_getpc_b64;
    note_stage(survey, inst);
    if (inst->opcode == OP_s_setpc_b64 && inst->src[0].kind == OPERAND_SGPR &&
        survey->jump_sgpr < 0)
        survey->jump_sgpr = inst->src[0].reg;
    if (inst->opcode == OP_s_swappc_b64 && inst->src[0].kind == OPERAND_SGPR &&
        survey->call_sgpr < 0)
        survey->call_sgpr = inst->src[0].reg;
}

Surveyor surveyor_start(Target target)
{
    return (Surveyor){target, .survey = {.call_sgpr = -1, .jump_sgpr = -1}};
}

void surveyor_add(Surveyor *surveyor, const Inst *inst)
{
    Survey *survey = &surveyor->survey;
    survey->instructions++;
    if (inst->opcode != OP_INVALID) {
        survey_instruction(survey, target_rules(surveyor->target.arch), inst);
        mask_watch_instruction(&surveyor->masks, inst);
    } else if (!survey->invalid_words++) {
        survey->first_invalid = surveyor->pc;
    }
    surveyor->pc += MAX(inst->size, 1);
}

Survey surveyor_finish(Surveyor *surveyor, const Program *program)
{
    while ((surveyor->pc = program_skip_data(program, surveyor->pc)) < program->code_size) {
        Inst inst;
        program_decode(program, surveyor->pc, &inst);
        surveyor_add(surveyor, &inst);
    }
    mask_watch_conclude(&surveyor->masks, &surveyor->survey);
    return surveyor->survey;
}

Survey survey_program(const Program *program)
{
    if (program->survey)
        return *program->survey;
    Surveyor surveyor = surveyor_start(program->target);
    return surveyor_finish(&surveyor, program);
}

void program_keep_survey(Program *program)
{
    if (!program->survey)
        program->survey = alloc_copy((Survey[]){survey_program(program)}, sizeof(Survey));
}

void program_forget_survey(Program *program)
{
    free(program->survey);
    program->survey = NULL;
}

uint32_t program_instruction_count(const Program *program)
{
    return survey_program(program).instructions;
}

Survey survey_code(Target target, const uint8_t *code, size_t size)
{
    return survey_program(
        &(Program){target, .image = {(uint8_t *)code, size, size}, .code_size = size});
}

bool is_fetch_prologue(const Program *program)
{
    enum { MAIN_PART_SGPR = 6 };
    if (!program->is_dump || !target_rules(program->target.arch)->merges_stages)
        return false;
    Survey survey = survey_program(program);
    return !survey.ends && survey.jump_sgpr == MAIN_PART_SGPR;
}

Stage survey_stage(const Program *program, const char **reason)
{
    Survey survey = survey_program(program);
    bool merges = target_rules(program->target.arch)->merges_stages;
    const struct {
        bool holds;
        Stage stage;
        const char *reason;
    } signs[] = {
        {merges && (survey.allocates_vertices || survey.exports >> EXPORT_PRIM & 1), STAGE_MERGED,
         "it sends out its own primitives"},
        {survey.interpolates, STAGE_PIXEL, "it interpolates"},
        {survey.exports >> EXPORT_POS0, STAGE_VERTEX, "it exports positions or parameters"},
        {survey.exports, STAGE_PIXEL, "it exports to a render target"},
        {is_fetch_prologue(program), STAGE_MERGED, "it is a fetch prologue"},
        {true, STAGE_COMPUTE, "it exports nothing"},
    };
    size_t sign = 0;
    while (!signs[sign].holds)
        sign++;
    *reason = signs[sign].reason;
    return signs[sign].stage;
}
