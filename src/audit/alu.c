// The code that puts one ALU instruction or branch on trial.
#include "base/bits.h"
#include "coder.h"

enum { RELATIVE_SPAN = 4, V_MARK = V_TEMPORARY };

static bool is_scalar(const Inst *inst)
{
    return inst->encoding <= ENC_SOPP;
}

static bool swaps(const Inst *inst)
{
    return inst->opcode == OP_v_swap_b32 || inst->opcode == OP_v_swaprel_b32;
}

static bool is_mask(const AuditTrial *trial, const Operand *operand)
{
    return operand->kind == OPERAND_SGPR && (operand->type == T_MASK || trial->on_masks);
}

// The registers, from the result's first, that the instruction may write.
static unsigned result_span(const Inst *inst)
{
    if (!inst->dst.kind)
        return 0;
    return opcode_has(inst->opcode, OPF_RELATIVE) || swaps(inst) ? RELATIVE_SPAN : inst->dst.dwords;
}

static bool replaces_whole_result(const AuditTrial *trial)
{
    const Inst *inst = &trial->subject;
    return !is_scalar(inst) && !trial->masked && !inst->extension && !swaps(inst) &&
           inst->dst.type >= T_U32 && inst->dst.type < T_2U16 &&
           !opcode_has(inst->opcode, OPF_TIED | OPF_LANE_SELECT | OPF_RELATIVE | OPF_MIX);
}

static void prepare_result(Coder *coder, const AuditTrial *trial)
{
    const Inst *inst = &trial->subject;
    bool in_vgprs = inst->dst.kind == OPERAND_VGPR;
    Operand result = in_vgprs ? vgpr(V_RESULT) : sgpr(S_RESULT),
            inputs = in_vgprs ? vgpr(V_INPUTS) : sgpr(S_INPUTS);
    unsigned span = result_span(inst);
    if (span && trial->on_masks) {
        make_mask(coder, S_RESULT, INPUT_OLD);
    } else if (trial->in_place) {
        copy_registers(coder, result, inputs, MAX(span, (unsigned)inst->src[0].dwords));
    } else if (!replaces_whole_result(trial)) {
        inputs.reg += span > 2 ? INPUT_C : INPUT_OLD;
        copy_registers(coder, result, inputs, span);
    }
}

static void prepare_sources(Coder *coder, const AuditTrial *trial)
{
    const Inst *inst = &trial->subject;
    bool is_relative = opcode_has(inst->opcode, OPF_RELATIVE);
    // A mask that is written elsewhere must leave VCC alone.
    if (inst->sdst.kind && inst->sdst.reg != REG_VCC)
        make_mask(coder, REG_VCC, INPUT_OLD);
    for (unsigned i = 0; i < COUNT_OF(inst->src); i++)
        if (is_mask(trial, &inst->src[i]))
            make_mask(coder, inst->src[i].reg, trial->on_masks && i ? INPUT_B : INPUT_PICK);
    if (is_relative || (inst->src[0].kind == OPERAND_SGPR && inst->src[0].reg == REG_M0))
        copy_registers(coder, sgpr(REG_M0), sgpr(is_relative ? S_ADDRESS : S_A), 1);
    if (is_relative && !is_scalar(inst))
        coder->inputs |= low_bits(RELATIVE_SPAN);
    if (is_scalar(inst))
        make_scc(coder);
}

// A branch or jump skips a move. An address is kept as a distance, so the code can lie anywhere.
static void write_flow(Coder *coder, const AuditTrial *trial)
{
    enum { PAST_THE_MOVE = 12 };
    const Inst *inst = &trial->subject;
    const char *name = opcode_info(inst->opcode)->name;
    put_op(coder, OP_v_mov_b32, vgpr(V_MARK), immediate(0), no_operand);
    open_mask(coder, trial);
    if (strstr(name, "vcc") && trial->on_masks)
        make_mask(coder, REG_VCC, INPUT_PICK);
    else if (strstr(name, "vcc"))
        put_op(coder, OP_v_cmp_gt_i32, sgpr(REG_VCC), immediate(0), sgpr(S_INPUTS + INPUT_PICK));
    if (strstr(name, "scc"))
        make_scc(coder);
    if (opcode_has(inst->opcode, OPF_JUMP)) {
        put_op(coder, OP_s_getpc_b64, sgpr(S_TEMPORARY), no_operand, no_operand);
        put_op(coder, OP_s_add_u32, sgpr(S_TEMPORARY), sgpr(S_TEMPORARY), immediate(PAST_THE_MOVE));
    }
    put_subject(coder, *inst);
    put_op(coder, OP_v_mov_b32, vgpr(V_MARK), immediate(1), no_operand);
    close_mask(coder, trial);
    keep_registers(coder, vgpr(V_MARK), 1);
    if (!inst->dst.kind)
        return;
    put_op(coder, OP_s_getpc_b64, sgpr(S_TEMPORARY), no_operand, no_operand);
    put_op(coder, OP_s_sub_u32, sgpr(S_RESULT), sgpr(S_TEMPORARY), sgpr(S_RESULT));
    keep_registers(coder, sgpr(S_RESULT), 1);
}

void write_alu(Coder *coder, const AuditTrial *trial)
{
    const Inst *inst = &trial->subject;
    if (opcode_has(inst->opcode, OPF_BRANCH | OPF_JUMP) || inst->opcode == OP_s_getpc_b64)
        return write_flow(coder, trial);
    // The lanes that are on afterwards leave a mark.
    bool writes_exec = opcode_has(inst->opcode, OPF_WRITES_EXEC);
    prepare_result(coder, trial);
    if (writes_exec)
        put_op(coder, OP_v_mov_b32, vgpr(V_MARK), immediate(0), no_operand);
    if (writes_exec && !trial->masked)
        move_mask(coder, S_SAVED, REG_EXEC);
    open_mask(coder, trial);
    prepare_sources(coder, trial);
    put_subject(coder, *inst);
    if (writes_exec)
        put_op(coder, OP_v_mov_b32, vgpr(V_MARK), immediate(1), no_operand);
    if (writes_exec || trial->masked)
        move_mask(coder, REG_EXEC, S_SAVED);

    keep_registers(coder, vgpr(V_MARK), writes_exec);
    if (is_mask(trial, &inst->dst))
        keep_mask(coder, inst->dst.reg);
    else
        keep_registers(coder, inst->dst, result_span(inst));
    if (inst->sdst.kind)
        keep_mask(coder, inst->sdst.reg);
    if (inst->sdst.kind && inst->sdst.reg != REG_VCC)
        keep_mask(coder, REG_VCC);
    if (is_scalar(inst) && !trial->hides_scc)
        keep_scc(coder);
}
