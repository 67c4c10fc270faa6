// The operands and modifiers that an ALU instruction is tried with, one at a time. A change that an
// opcode doesn't allow is dropped by plan_offer.
#include "base/bits.h"
#include "trial.h"

enum { SCALAR = 1, SHORT = 2, LONG = 4, PACKED = 8, SDWA = 16, DPP = 32, DPP8 = 64 };
enum { ANY_SOURCE = SCALAR | SHORT | LONG | PACKED };

static unsigned form_of(const Inst *inst)
{
    if (inst->extension)
        return SDWA << (inst->extension - EXTENSION_SDWA);
    if (inst->encoding <= ENC_SOPP)
        return SCALAR;
    return inst->encoding == ENC_VOP3P ? PACKED : inst->encoding == ENC_VOP3 ? LONG : SHORT;
}

static bool is_narrow(OperandType type)
{
    return type == T_U16 || type == T_I16 || type == T_F16 || (type >= T_2U16 && type <= T_2F16);
}

// The sources that are neither a mask nor implied.
#define EACH_SOURCE(source, inst)                                                                  \
    for (Operand *source = (inst)->src; source < (inst)->src + 3; source++)                        \
        if (source->kind && source->type != T_MASK &&                                              \
            !(source == (inst)->src + 2 && opcode_has((inst)->opcode, OPF_TIED)))

#define CHANGE(name) static void name(Inst *inst, unsigned value)

CHANGE(use_register)
{
    if (inst->src[0].kind)
        inst->src[0] = sgpr(value);
}

enum { INLINE_INTEGER, INLINE_FLOAT, LITERAL, SECOND_LITERAL };

CHANGE(use_constant)
{
    static const uint64_t bits[][4] = {
        // 16 bits, 32 bits, a 64-bit integer, a double
        [INLINE_INTEGER] = {0xFFFD, 0xFFFFFFFD, -3ULL, -3ULL},
        [INLINE_FLOAT] = {0xC000, 0xC0000000, 0xC000000000000000, 0xC000000000000000},
        [LITERAL] = {0xC248, 0xC0490FDB, 0x40490FDB, 0xC00921FB00000000},
    };
    Operand *source = &inst->src[value == SECOND_LITERAL];
    const Operand plain = *source;
    OperandType type = source->type;
    unsigned width = type == T_F64 ? 3 : source->dwords == 2 ? 2 : !is_narrow(type);
    if (source->kind && (value != INLINE_FLOAT || type_is_float(type) || width))
        *source = immediate(bits[MIN(value, (unsigned)LITERAL)][width]);
    // As a float, -3 is a NaN and 3 a denormal, so those would only repeat the edge values.
    if (value == INLINE_INTEGER && type_is_float(type))
        *source = strstr(opcode_info(inst->opcode)->name, "add_f") ? immediate(3) : plain;
}

CHANGE(overwrite_source)
{
    if (inst->dst.kind == inst->src[value].kind && inst->dst.type > T_F16 &&
        !opcode_has(inst->opcode, OPF_TIED | OPF_RELATIVE))
        inst->src[value].reg = inst->dst.reg;
}

CHANGE(set_immediate)
{
    if (inst->encoding == ENC_SOPK && inst->opcode != OP_s_getreg_b32)
        inst->simm16 = (int16_t)value;
}

static bool takes_sign(const Inst *inst, const Operand *source)
{
    return type_is_float(source->type) || inst->opcode == OP_v_cndmask_b32;
}

// These two take a bit for each source.
CHANGE(negate)
{
    EACH_SOURCE(source, inst)
    source->neg = takes_sign(inst, source) && value >> (source - inst->src) & 1;
}

CHANGE(take_magnitude)
{
    EACH_SOURCE(source, inst)
    source->abs = takes_sign(inst, source) && value >> (source - inst->src) & 1;
}

CHANGE(negate_magnitude)
{
    negate(inst, value);
    take_magnitude(inst, 7);
}

CHANGE(set_clamp)
{
    inst->clamp = value && inst->dst.kind;
}

CHANGE(set_omod)
{
    inst->omod = value;
}

CHANGE(set_op_sel)
{
    inst->op_sel = value & (inst->src[2].kind ? 0xF : 0xB);
}

CHANGE(flip_op_sel_hi)
{
    inst->op_sel_hi ^= value & (inst->src[2].kind ? 7 : 3);
}

// Only a float's own width of it means anything.
static bool can_select(OperandType type, Select select)
{
    return !type_is_float(type) || (type == T_F16 && select >= SEL_WORD0);
}

CHANGE(select_sources)
{
    EACH_SOURCE(source, inst)
    {
        Select select = source == inst->src ? value : value ^ 1;
        if (can_select(source->type, select))
            source->select = select;
    }
}

CHANGE(extend_sources)
{
    select_sources(inst, value);
    EACH_SOURCE(source, inst)
    source->sext = !type_is_float(source->type);
}

CHANGE(select_result)
{
    Select select = value == UNUSED_SEXT ? SEL_BYTE1 : SEL_WORD1;
    if (inst->dst.kind && can_select(inst->dst.type, select)) {
        inst->dst.select = select;
        inst->unused = value;
    }
}

CHANGE(redirect_mask)
{
    if (inst->sdst.kind)
        inst->sdst = sgpr(value);
}

enum { UNBOUND = 1 << 12, INACTIVE = 1 << 13, BANKS = 1 << 14, ROWS = 1 << 15 };

CHANGE(set_dpp)
{
    if (value % UNBOUND)
        inst->dpp.control = value % UNBOUND;
    inst->dpp.bound_ctrl &= !(value & UNBOUND);
    inst->dpp.fetch_inactive = value & INACTIVE;
    inst->dpp.bank_mask = value & BANKS ? 0x5 : 0xF;
    inst->dpp.row_mask = value & ROWS ? 0xA : 0xF;
}

static const struct {
    const char *name;
    unsigned forms;
    void (*change)(Inst *inst, unsigned value);
    unsigned value;
    Opcode only; // where the opcode can have no bearing on it
} variants[] = {
    {"sgpr", SHORT | LONG | PACKED | SDWA, use_register, S_A},
    {"m0", SCALAR, use_register, REG_M0, OP_s_mov_b32},
    {"inline-integer", ANY_SOURCE, use_constant, INLINE_INTEGER},
    {"inline-float", ANY_SOURCE, use_constant, INLINE_FLOAT},
    {"literal", ANY_SOURCE, use_constant, LITERAL},
    {"second-literal", SCALAR, use_constant, SECOND_LITERAL},
    {"in-place", ANY_SOURCE, overwrite_source, 0},
    {"negative", SCALAR, set_immediate, 0x8000},
    {"neg", LONG | PACKED, negate, 5},
    {"abs", LONG | PACKED, take_magnitude, 7},
    {"neg-abs", LONG | SDWA | DPP, negate_magnitude, 2},
    {"clamp", LONG | PACKED | SDWA, set_clamp, true},
    {"mul2", LONG, set_omod, 1},
    {"mul4", SDWA, set_omod, 2},
    {"div2", LONG, set_omod, 3},
    {"op_sel", LONG | PACKED, set_op_sel, 1},
    {"op_sel-rest", LONG | PACKED, set_op_sel, 6},
    {"op_sel-second", LONG, set_op_sel, 2, OP_v_permlane16_b32},
    {"op_sel-result", LONG, set_op_sel, 8},
    {"op_sel_hi", PACKED, flip_op_sel_hi, 5},
    {"bytes", SDWA, select_sources, SEL_BYTE3},
    {"words", SDWA, select_sources, SEL_WORD1},
    {"sext", SDWA, extend_sources, SEL_BYTE1},
    {"dst-pad", SDWA, select_result, UNUSED_PAD},
    {"dst-sext", SDWA, select_result, UNUSED_SEXT},
    {"dst-preserve", SDWA, select_result, UNUSED_PRESERVE},
    {"sdst", SDWA, redirect_mask, S_MASK},
    {"no-bound_ctrl", DPP, set_dpp, UNBOUND | 0x111},
    {"bank_mask", DPP, set_dpp, BANKS},
    {"row_mask", DPP, set_dpp, ROWS, OP_v_mov_b32},
    {"fi", DPP | DPP8, set_dpp, INACTIVE, OP_v_mov_b32},
    {"row_shl", DPP, set_dpp, 0x102, OP_v_mov_b32},
    {"row_shr", DPP, set_dpp, 0x112, OP_v_mov_b32},
    {"row_ror", DPP, set_dpp, 0x121, OP_v_mov_b32},
    {"row_mirror", DPP, set_dpp, 0x140, OP_v_mov_b32},
    {"row_half_mirror", DPP, set_dpp, 0x141, OP_v_mov_b32},
    {"row_share", DPP, set_dpp, 0x152, OP_v_mov_b32},
    {"row_xmask", DPP, set_dpp, 0x163, OP_v_mov_b32},
};

void plan_add_modifiers(Plan *plan, int parent)
{
    Inst plain = plan->trials.items[parent].subject;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        if (!(variants[i].forms & form_of(&plain)) ||
            (variants[i].only && variants[i].only != plain.opcode))
            continue;
        // What a float constant is as an f16 is unknown where nothing else computes with those.
        if (variants[i].change == use_constant && plain.src[0].type == T_F16 &&
            !opcode_exists(OP_v_add_f16, plan->target.arch))
            continue;
        AuditTrial trial = plan_child(plan, parent, variants[i].name, 0.2F);
        variants[i].change(&trial.subject, variants[i].value);
        if (plain.opcode == OP_v_cndmask_b32 &&
            (trial.subject.src[0].abs || trial.subject.src[0].neg))
            memset(trial.setup.types, T_F32, sizeof trial.setup.types);
        trial.in_place = variants[i].change == overwrite_source;
        plan_offer(plan, trial);
    }
}
