// The patterns in which compilers use masks and branches.
#include "base/bits.h"
#include "isa/target_rules.h"
#include "trial.h"

// Operands are spelled here as numbers, and a branch counts instructions, not words. An opcode that
// ends in _b64 is as wide as the wave.
typedef struct {
    Opcode opcode;
    int result, a, b, c;
} Line;

enum { SCALAR = 0x1000, VECTOR = 0x2000, NUMBER = 0x4000, SPECIAL = 0x8000, VALUE = 0xFFF };
#define S(reg) (SCALAR | (reg))
#define V(reg) (VECTOR | (reg))
#define N(value) (NUMBER | ((value)&VALUE))
enum { VCC = S(REG_VCC), EXEC = S(REG_EXEC), MASK = S(S_MASK), SAVED = S(S_MASK + 2) };
enum { A = V(V_A), B = V(V_B), C = V(V_C), R = V(V_RESULT), R1, R2 };

typedef struct {
    const char *name;
    Line lines[12];
    bool alone;
} Idiom;

// clang-format off
static const Idiom idioms[] = {
    {"if", {
        {OP_v_cmp_lt_u32, VCC, A, B}, {OP_s_and_saveexec_b64, SAVED, VCC},
        {OP_s_cbranch_execz, 1}, {OP_v_mov_b32, R, A}, {OP_s_or_b64, EXEC, EXEC, SAVED},
        {OP_v_mov_b32, R1, B}}},
    {"if-else", {
        {OP_v_cmp_lt_u32, VCC, A, B}, {OP_s_and_saveexec_b64, SAVED, VCC}, {OP_v_mov_b32, R, A},
        {OP_s_andn2_b64, EXEC, SAVED, EXEC}, {OP_v_mov_b32, R, B}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"if-else-by-xor", {
        {OP_v_cmp_lt_u32, VCC, A, B}, {OP_s_and_saveexec_b64, SAVED, VCC},
        {OP_s_xor_b64, SAVED, EXEC, SAVED}, {OP_v_mov_b32, R, A},
        {OP_s_or_saveexec_b64, SAVED, SAVED}, {OP_s_xor_b64, EXEC, EXEC, SAVED},
        {OP_v_mov_b32, R, B}, {OP_s_or_b64, EXEC, EXEC, SAVED}}},
    {"nested-if", {
        {OP_s_and_saveexec_b64, SAVED, VCC}, {OP_v_cmp_lt_u32, VCC, A, B},
        {OP_s_and_saveexec_b64, MASK, VCC}, {OP_v_mov_b32, R, A}, {OP_s_mov_b64, EXEC, MASK},
        {OP_v_mov_b32, R1, B}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"cmpx", {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_v_cmpx_lt_u32, VCC, A, B}, {OP_v_mov_b32, R, A},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"scalar-under-if", {
        {OP_s_and_saveexec_b64, SAVED, VCC}, {OP_v_mov_b32, R, A},
        {OP_s_mov_b32, S(S_RESULT), S(S_A)}, {OP_v_mov_b32, R1, B}, {OP_s_mov_b64, EXEC, SAVED},
        {OP_v_mov_b32, R2, S(S_RESULT)}}},
    {"any-lane", {
        {OP_v_cmp_eq_u32, VCC, A, B}, {OP_s_cbranch_vccz, 1}, {OP_v_mov_b32, R, C}}},
    {"any-lane-by-scc", {
        {OP_v_cmp_eq_u32, VCC, A, B}, {OP_s_and_b64, VCC, VCC, EXEC}, {OP_s_cbranch_scc0, 1},
        {OP_v_mov_b32, R, C}}},
    {"counted-loop", {
        {OP_s_and_b32, S(S_A), S(S_A), N(3)}, {OP_v_lshrrev_b32, R, N(1), R},
        {OP_s_sub_u32, S(S_A), S(S_A), N(1)}, {OP_s_cbranch_scc0, -3}}},
    {"divergent-loop", {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_v_and_b32, A, N(15), A}, {OP_v_lshrrev_b32, R, N(1), R},
        {OP_v_lshrrev_b32, A, N(1), A}, {OP_v_cmp_eq_u32, VCC, N(0), A},
        {OP_s_andn2_b64, EXEC, EXEC, VCC}, {OP_s_cbranch_execnz, -5},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"waterfall", {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_v_and_b32, A, N(3), A}, {OP_s_cbranch_execz, 6},
        {OP_v_readfirstlane_b32, S(S_A), A}, {OP_v_cmp_eq_u32, VCC, S(S_A), A},
        {OP_s_and_saveexec_b64, VCC, VCC}, {OP_v_mov_b32, R, S(S_A)},
        {OP_s_xor_b64, EXEC, EXEC, VCC}, {OP_s_cbranch_execnz, -6}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"whole-quads", {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_s_wqm_b64, EXEC, EXEC}, {OP_v_mov_b32, R, A},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"mask-logic", {
        {OP_v_cmp_lt_u32, VCC, A, B}, {OP_s_xor_b64, VCC, VCC, MASK},
        {OP_v_cndmask_b32, R, A, B, VCC}}},
    {"mask-as-number", {{OP_v_cmp_lt_u32, VCC, A, B}, {OP_v_mov_b32, R, VCC}}},
    {"number-as-mask", {
        {OP_s_and_b32, VCC, S(S_A), N(15)}, {OP_v_cndmask_b32, R, A, B, VCC}}},
    {"exec-as-number", {{OP_v_mov_b32, R, EXEC}}},
    {"exec-as-selector", {{OP_v_cndmask_b32, R, A, B, EXEC}}},
    {"count-lanes", {{OP_s_bcnt1_i32_b64, S(S_RESULT), EXEC}}},
    {"first-lane", {{OP_s_ff1_i32_b64, S(S_RESULT), EXEC}}},
    {"rank-of-lane", {{OP_v_mbcnt_lo_u32_b32, R, EXEC, N(0)}}},
    {"mask-beside-sgpr", {{OP_v_cmp_lt_u32, VCC, A, B}, {OP_s_mov_b64, S(S_RESULT), VCC}}},
    {"carry-beside-sgpr", {{OP_v_add_co_u32, R, A, B}}},
    {"vcc_hi-as-temporary", {
        {OP_s_mov_b32, VCC + 1, S(S_A)}, {OP_v_cmp_lt_u32, VCC, A, B},
        {OP_s_mov_b32, S(S_RESULT), VCC + 1}}},
    {"scc-as-source", {{OP_s_mov_b32, S(S_RESULT), SPECIAL | SPECIAL_SCC}}},
    {"vccz-as-source", {{OP_s_mov_b32, S(S_RESULT), SPECIAL | SPECIAL_VCCZ}}},
    {"execz-as-source", {{OP_s_mov_b32, S(S_RESULT), SPECIAL | SPECIAL_EXECZ}}},
    {"null", {
        {OP_s_mov_b32, SPECIAL | SPECIAL_NULL, S(S_A)},
        {OP_s_mov_b32, S(S_RESULT), SPECIAL | SPECIAL_NULL}}},
    {"wide-sum", {
        {OP_s_add_u32, S(S_RESULT), S(S_A), S(S_B)},
        {OP_s_addc_u32, S(S_RESULT + 1), S(S_A + 1), S(S_B + 1)}}},
    {"spill-to-lane", {
        {OP_v_writelane_b32, R, S(S_A), N(2)}, {OP_v_readlane_b32, S(S_RESULT), R, N(2)}}},
    {"early-exit", {{OP_s_cbranch_scc1, 1}, {OP_s_endpgm}, {OP_v_mov_b32, R, A}}, .alone = true},
};
// clang-format on

static Operand operand_of(int spelled)
{
    unsigned value = spelled & VALUE;
    switch (spelled & ~VALUE) {
    case SCALAR: return sgpr(value);
    case VECTOR: return vgpr(value);
    case NUMBER: return immediate(value);
    case SPECIAL: return special(value);
    default: return (Operand){0};
    }
}

static bool build_line(Target target, const Line *line, Inst *inst)
{
    *inst = (Inst){mask_opcode(target, line->opcode),
                   .src = {operand_of(line->a), operand_of(line->b), operand_of(line->c)}};
    if (opcode_info(line->opcode)->encoding == ENC_VOPC) {
        if (!opcode_has(line->opcode, OPF_WRITES_EXEC) ||
            target_rules(target.arch)->cmpx_writes_mask)
            inst->sdst = operand_of(line->result);
    } else if (!opcode_has(line->opcode, OPF_BRANCH)) {
        inst->dst = operand_of(line->result);
        if (opcode_has(line->opcode, OPF_MASK_OUT))
            inst->sdst = sgpr(S_RESULT);
    }
    Error lacking;
    return opcode_exists(inst->opcode, target.arch) && isa_build(target, inst, &lacking) &&
           isa_is_well_formed(target, inst);
}

// An idiom that this generation can't spell is left out.
static void add_idiom(Plan *plan, const Idiom *idiom)
{
    Inst insts[COUNT_OF(idiom->lines)];
    int starts[COUNT_OF(idiom->lines) + 1] = {0}, count = 0;
    for (; idiom->lines[count].opcode; count++) {
        if (!build_line(plan->target, &idiom->lines[count], &insts[count]))
            return;
        starts[count + 1] = starts[count] + insts[count].size / 4;
    }
    AuditTrial trial = {alloc_printf("idiom.%s", idiom->name), HARNESS_PLAIN,
                        .alone = idiom->alone};
    for (int i = 0; i < count; i++) {
        if (opcode_has(insts[i].opcode, OPF_BRANCH))
            insts[i].simm16 = starts[i + 1 + idiom->lines[i].result] - starts[i + 1];
        put(plan->target, &trial.code, insts[i]);
    }
    plan_add(plan, trial);
}

void plan_add_idioms(Plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(idioms); i++)
        add_idiom(plan, &idioms[i]);
}
