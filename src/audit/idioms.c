// The patterns in which compilers use masks, branches and memory, and the harness's own.
#include "base/bits.h"
#include "idiom.h"
#include "load/program.h"

#define IF(saved)                                                                                  \
    {OP_v_cmp_gt_i32, VCC, N(0), ON},                                                              \
    {                                                                                              \
        OP_s_and_saveexec_b64, saved, VCC                                                          \
    }
#define FLOATS .types = {T_F32, T_F32, T_F32}
#define SETS_MODE(first, bits) (((bits)-1) << 11 | (first) << 6 | 1)
#define ALL_BITS N(0xFFFFFFFF)

// clang-format off
// A fork has a stack in s[0:31], whose two ends are read.
#define BEFORE_FORK                                                                                \
    {OP_s_mov_b64, S(0), EXEC}, {OP_s_mov_b64, S(2), N(0)}, {OP_s_mov_b64, S(28), EXEC},           \
    {OP_s_mov_b64, S(30), N(0)}, {OP_s_mov_b64, SAVED, EXEC}, {OP_s_mov_b32, ST, N(0)},            \
    {OP_v_cmp_gt_i32, MASK, N(0), ON}
#define AFTER_FORK                                                                                 \
    {OP_v_mov_b32, R, A}, {OP_s_branch, 1}, {OP_v_mov_b32, R, B}, {OP_s_cbranch_join, 0, ST},      \
    {OP_s_mov_b64, EXEC, SAVED}

// The harness's own.
static const IdiomRow self_tests[SERVICE_COUNT] = {
    {"self-test", 1, {{OP_v_mov_b32, R, A}}},
    {"self-test.scalars", 1, {{OP_s_mov_b32, SR, S(S_A)}, {OP_s_mov_b32, SR + 1, S(S_ADDRESS)}}},
    {"self-test.scc", 1, {
        {OP_s_cmp_gt_i32, 0, N(0), S(S_A)}, {OP_s_cselect_b32, SR, N(1), N(0)}}},
    {"self-test.masks", 1, {
        {OP_v_cmp_gt_i32, VCC, N(0), A}, {OP_v_cmp_gt_i32, MASK, N(0), B},
        {OP_v_cndmask_b32, R, N(0), N(1), VCC}, {OP_v_cndmask_b32, R + 1, N(0), N(1), MASK}}},
    {"self-test.exec", 1, {IF(SAVED), {OP_v_mov_b32, R, A}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"self-test.lds", 1, {
        {OP_s_mov_b32, M0, ALL_BITS}, {OP_ds_write_b32, A, V(V_ADDRESS)},
        {OP_ds_read_b32, R, V(V_ADDRESS)}, {OP_s_waitcnt}}, {.addressing = ADDRESS_LOCAL}},
    {"self-test.pixel", 1, {{OP_v_mov_b32, R, A}, {OP_v_mov_b32, R + 1, B}},
     {.stage = STAGE_PIXEL}},
};

static const IdiomRow masks[] = {
    {"if", 0.5F, {
        IF(SAVED), {OP_s_cbranch_execz, 1}, {OP_v_mov_b32, R, A}, {OP_s_mov_b64, EXEC, SAVED},
        {OP_v_mov_b32, R + 1, B}}},
    {"if-closed-by-or", 0.05F, {
        IF(SAVED), {OP_v_mov_b32, R, A}, {OP_s_or_b64, EXEC, EXEC, SAVED},
        {OP_v_mov_b32, R + 1, B}}},
    {"if-else", 0.3F, {
        IF(SAVED), {OP_v_mov_b32, R, A}, {OP_s_andn2_b64, EXEC, SAVED, EXEC}, {OP_v_mov_b32, R, B},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"if-else-by-xor", 0.03F, {
        IF(SAVED), {OP_s_xor_b64, SAVED, EXEC, SAVED}, {OP_v_mov_b32, R, A},
        {OP_s_or_saveexec_b64, SAVED, SAVED}, {OP_s_xor_b64, EXEC, EXEC, SAVED},
        {OP_v_mov_b32, R, B}, {OP_s_or_b64, EXEC, EXEC, SAVED}}},
    {"if-by-and", 0.05F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_v_cmp_lt_u32, VCC, A, B}, {OP_s_and_b64, EXEC, EXEC, VCC},
        {OP_v_mov_b32, R, A}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"if-by-move", 0.03F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_v_cmp_lt_u32, VCC, A, B}, {OP_s_mov_b64, EXEC, VCC},
        {OP_v_mov_b32, R, A}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"no-lanes", 0.01F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_s_mov_b64, EXEC, N(0)}, {OP_v_mov_b32, R, A},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"one-lane", 0.02F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_s_mov_b64, EXEC, N(1)}, {OP_v_mov_b32, R, A},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"nested-if", 0.3F, {
        IF(SAVED), {OP_v_cmp_lt_u32, VCC, A, B}, {OP_s_and_saveexec_b64, MASK, VCC},
        {OP_v_mov_b32, R, A}, {OP_s_mov_b64, EXEC, MASK}, {OP_v_mov_b32, R + 1, B},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"cmpx", 0.2F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_v_cmpx_lt_u32, VCC, A, B}, {OP_v_mov_b32, R, A},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"scalar-under-if", 0.05F, {
        {OP_s_mov_b32, ST, S(S_A)}, IF(SAVED), {OP_v_mov_b32, R, A}, {OP_s_add_u32, ST, ST, N(1)},
        {OP_v_mov_b32, R + 1, B}, {OP_s_mov_b64, EXEC, SAVED}, {OP_v_mov_b32, R + 2, ST}}},
    {"scalar-under-skipped-if", 0.05F, {
        {OP_s_mov_b32, ST, S(S_A)}, IF(SAVED), {OP_s_cbranch_execz, 2}, {OP_v_mov_b32, R, A},
        {OP_s_add_u32, ST, ST, N(1)}, {OP_s_mov_b64, EXEC, SAVED}, {OP_v_mov_b32, R + 1, ST}}},
    {"uniform-if", 0.3F, {
        {OP_s_cmp_lt_u32, 0, S(S_A), S(S_B)}, {OP_s_cbranch_scc0, 2}, {OP_v_mov_b32, R, A},
        {OP_s_branch, 1}, {OP_v_mov_b32, R, B}}},
    {"any-lane", 0.05F, {
        {OP_v_cmp_gt_i32, VCC, N(0), PICK}, {OP_s_cbranch_vccz, 1}, {OP_v_mov_b32, R, C}}},
    {"any-lane-by-scc", 0.03F, {
        {OP_v_cmp_gt_i32, VCC, N(0), PICK}, {OP_s_and_b64, VCC, VCC, EXEC}, {OP_s_cbranch_scc0, 1},
        {OP_v_mov_b32, R, C}}},
    {"counted-loop", 0.2F, {
        {OP_s_and_b32, ST, S(S_A), N(3)}, {OP_v_xor_b32, R, ST, R}, {OP_v_lshlrev_b32, R, N(2), R},
        {OP_s_add_i32, ST, ST, N(1)}, {OP_s_cmp_lt_u32, 0, ST, N(4)}, {OP_s_cbranch_scc1, -5}}},
    {"loop-on-borrow", 0.01F, {
        {OP_s_and_b32, ST, S(S_A), N(3)}, {OP_v_lshlrev_b32, R + 1, N(1), R + 1},
        {OP_s_sub_u32, ST, ST, N(1)}, {OP_s_cbranch_scc0, -3}}},
    {"divergent-loop", 0.1F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_v_and_b32, T, N(15), A},
        {OP_v_lshlrev_b32, R + 1, N(1), R + 1}, {OP_v_lshrrev_b32, T, N(1), T},
        {OP_v_cmp_eq_u32, VCC, N(0), T}, {OP_s_andn2_b64, EXEC, EXEC, VCC},
        {OP_s_cbranch_execnz, -5}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"loop-with-break", 0.1F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_s_mov_b64, MASK, EXEC}, {OP_v_and_b32, T, N(15), A},
        {OP_v_cmp_eq_u32, VCC, N(0), T}, {OP_s_andn2_b64, MASK, MASK, VCC}, {OP_s_cbranch_scc0, 4},
        {OP_s_and_b64, EXEC, EXEC, MASK}, {OP_v_lshlrev_b32, R + 1, N(1), R + 1},
        {OP_v_lshrrev_b32, T, N(1), T}, {OP_s_branch, -7}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"waterfall", 0.03F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_v_and_b32, T, N(3), A}, {OP_v_readfirstlane_b32, ST, T},
        {OP_v_cmp_eq_u32, VCC, ST, T}, {OP_s_and_saveexec_b64, MASK, VCC}, {OP_v_mov_b32, R, ST},
        {OP_s_andn2_b64, EXEC, MASK, EXEC}, {OP_s_cbranch_execnz, -6},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"first-lane-value", 0.05F, {
        IF(SAVED), {OP_v_readfirstlane_b32, ST, A}, {OP_v_mov_b32, R, ST},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"whole-quads", 0.02F, {
        IF(SAVED), {OP_s_wqm_b64, EXEC, EXEC}, {OP_v_mov_b32, R, A}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"mask-logic", 0.3F, {
        {OP_v_cmp_lt_u32, VCC, A, B}, {OP_v_cmp_lt_u32, MASK, B, C}, {OP_s_xor_b64, VCC, VCC, MASK},
        {OP_v_cndmask_b32, R, A, B, VCC}}},
    {"mask-from-scc", 0.05F, {
        {OP_s_cmp_lt_u32, 0, S(S_A), S(S_B)}, {OP_s_cselect_b64, VCC, EXEC, N(0)},
        {OP_v_cndmask_b32, R, A, B, VCC}}},
    {"mask-as-number", 0.02F, {{OP_v_cmp_lt_u32, VCC, A, B}, {OP_v_mov_b32, R, VCC}}},
    {"number-as-mask", 0.01F, {
        {OP_s_mov_b32, VCC, S(S_A)}, {OP_s_mov_b32, VCC + 1, S(S_B)},
        {OP_v_cndmask_b32, R, A, B, VCC}}},
    {"exec-as-number", 0.01F, {IF(SAVED), {OP_v_mov_b32, R, EXEC}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"exec-as-selector", 0.005F, {
        {OP_v_cmp_lt_u32, VCC, A, B}, {OP_v_cndmask_b32, R, A, B, EXEC}}},
    {"count-lanes", 0.02F, {{OP_v_cmp_lt_u32, MASK, A, B}, {OP_s_bcnt1_i32_b64, SR, MASK}}},
    {"first-lane", 0.02F, {{OP_v_cmp_lt_u32, MASK, A, B}, {OP_s_ff1_i32_b64, SR, MASK}}},
    {"lane-number", 0.05F, {
        {OP_v_mbcnt_hi_u32_b32, T, ALL_BITS, N(0)}, {OP_v_mbcnt_lo_u32_b32, R, ALL_BITS, T}}},
    {"rank-of-lane", 0.02F, {
        IF(SAVED), {OP_v_mbcnt_hi_u32_b32, T, EXEC + 1, N(0)}, {OP_v_mbcnt_lo_u32_b32, R, EXEC, T},
        {OP_s_mov_b64, EXEC, SAVED}}},
    {"mask-beside-sgpr", 0.02F, {
        {OP_s_mov_b32, ST + 2, S(S_A)}, {OP_s_mov_b32, ST + 1, S(S_A)}, {OP_v_cmp_lt_u32, ST, A, B},
        {OP_s_mov_b32, SR, ST + 1}, {OP_s_mov_b32, SR + 1, ST + 2}}},
    {"vcc-as-temporary", 0.2F, {
        {OP_v_cmp_lt_u32, VCC, A, B}, {OP_s_mov_b32, VCC, S(S_A)}, {OP_s_mov_b32, VCC + 1, S(S_B)},
        {OP_v_xor_b32, R, VCC, A}, {OP_v_xor_b32, R + 1, VCC + 1, A}}},
    {"vcc_hi-as-temporary", 0.05F, {
        {OP_s_mov_b32, VCC + 1, S(S_A)}, {OP_v_cmp_lt_u32, VCC, A, B},
        {OP_s_mov_b32, SR, VCC + 1}}},
    {"vcc_hi-as-mask", 0.05F, {
        {OP_v_cmp_lt_u32, VCC + 1, B, C}, {OP_v_cmp_lt_u32, VCC, A, B},
        {OP_v_cndmask_b32, R, A, B, VCC}, {OP_v_cndmask_b32, R + 1, A, B, VCC + 1}}},
    {"scc-as-source", 0.002F, {
        {OP_s_cmp_lt_u32, 0, S(S_A), S(S_B)}, {OP_s_mov_b32, SR, SPECIAL(SCC)}}},
    {"vccz-as-source", 0.001F, {
        {OP_v_cmp_gt_i32, VCC, N(0), PICK}, {OP_s_mov_b32, SR, SPECIAL(VCCZ)}}},
    {"execz-as-source", 0.001F, {
        IF(SAVED), {OP_s_mov_b32, SR, SPECIAL(EXECZ)}, {OP_s_mov_b64, EXEC, SAVED}}},
    {"early-exit", 0.1F, {
        {OP_s_cmp_lt_u32, 0, S(S_A), S(S_B)}, {OP_s_cbranch_scc1, 1}, {OP_s_endpgm},
        {OP_v_mov_b32, R, A}}},
};

static const IdiomRow others[] = {
    {"null", 0.01F, {{OP_s_mov_b32, SPECIAL(NULL), S(S_A)}, {OP_s_mov_b32, SR, SPECIAL(NULL)}}},
    {"wide-sum", 0.05F, {
        {OP_s_add_u32, SR, S(S_A), S(S_B)}, {OP_s_addc_u32, SR + 1, S(S_A + 1), S(S_B + 1)}}},
    {"spill-to-lane", 0.03F, {
        {OP_v_writelane_b32, T, S(S_A), N(2)}, {OP_v_writelane_b32, T, S(S_B), N(5)},
        {OP_v_readlane_b32, SR, T, N(2)}, {OP_v_readlane_b32, SR + 1, T, N(5)}}},
    {"division", 0.02F, {
        {OP_v_div_scale_f32, T, B, B, A}, {OP_v_rcp_f32, T + 1, T},
        {OP_v_div_scale_f32, T + 2, A, B, A}, {OP_v_mul_f32, T + 3, T + 2, T + 1},
        {OP_v_div_fmas_f32, T, N(0), T + 1, T + 3}, {OP_v_div_fixup_f32, R, T, B, A}}, {FLOATS}},
    {"store-then-load", 0.05F, {
        {OP_buffer_store_dword, A, V(V_ADDRESS)}, {OP_s_waitcnt},
        {OP_buffer_load_dword, R, V(V_ADDRESS)}, {OP_s_waitcnt}}, {.addressing = ADDRESS_OFFSET}},
    {"lds-between-waves", 0.1F, {
        {OP_s_mov_b32, M0, ALL_BITS}, {OP_v_lshlrev_b32, T, N(2), V(V_THREAD)},
        {OP_ds_write_b32, A, T}, {OP_s_waitcnt}, {OP_s_barrier}, {OP_v_xor_b32, T, N(0x10C), T},
        {OP_ds_read_b32, R, T}, {OP_s_waitcnt}}, {.threads = 128}},
    {"lds-histogram", 0.03F, {
        {OP_s_mov_b32, M0, ALL_BITS}, {OP_v_lshlrev_b32, T, N(2), V(V_THREAD)},
        {OP_ds_write_b32, B, T}, {OP_s_waitcnt}, {OP_s_barrier}, {OP_v_and_b32, T + 1, N(28), A},
        {OP_ds_add_u32, 0, T + 1, C}, {OP_s_waitcnt}, {OP_s_barrier}, {OP_ds_read_b32, R, T},
        {OP_s_waitcnt}}, {.threads = 128}},
    {"part-of-a-wave", 0.05F, {
        IF(SAVED), {OP_v_mov_b32, R, A}, {OP_s_mov_b64, EXEC, SAVED}}, {.threads = 24}},

    // These opcodes mean something only among others.
    {"s_endpgm", 1, {{OP_v_mov_b32, R, A}}},
    {"s_setreg_b32", 1, {
        {OP_s_mov_b32, ST, N(15)}, {OP_s_setreg_b32, 0, ST, 0, SETS_MODE(0, 4)},
        {OP_v_mul_f32, R, A, B}}, {FLOATS}},
    {"s_setreg_imm32_b32", 1, {
        {OP_s_setreg_imm32_b32, 0, N(5), 0, SETS_MODE(0, 4)}, {OP_v_mul_f32, R, A, B}}, {FLOATS}},
    {"s_round_mode", 1, {{OP_s_round_mode, .c = 15}, {OP_v_mul_f32, R, A, B}}, {FLOATS}},
    {"s_denorm_mode", 1, {
        {OP_s_denorm_mode, .c = 15}, {OP_v_mul_f32, T, N(0x00100000), A},
        {OP_v_mul_f32, R, N(0x7E000000), T}}, {FLOATS}},
    {"s_setvskip", 1, {
        {OP_s_setvskip, 0, S(S_A), N(0)}, {OP_v_mov_b32, R, A}, {OP_s_setvskip, 0, N(0), N(0)}}},
    {"s_cbranch_i_fork", 1, {BEFORE_FORK, {OP_s_cbranch_i_fork, 2, MASK}, AFTER_FORK}},
    {"s_cbranch_join", 1, {BEFORE_FORK, {OP_s_cbranch_i_fork, 2, MASK}, AFTER_FORK}},
    {"s_cbranch_g_fork", 1, {
        BEFORE_FORK, {OP_s_getpc_b64, ST + 2}, {OP_s_add_u32, ST + 2, ST + 2, N(16)},
        {OP_s_cbranch_g_fork, 0, MASK, ST + 2}, AFTER_FORK}},
    {"s_subvector_loop_begin", 1, {
        {OP_s_mov_b32, ST, N(0)}, {OP_s_subvector_loop_begin, 2, ST}, {OP_v_xor_b32, R, A, R},
        {OP_s_subvector_loop_end, -2, ST}}},
    {"s_subvector_loop_end", 1, {
        {OP_s_mov_b32, ST, N(0)}, {OP_s_subvector_loop_begin, 2, ST}, {OP_v_xor_b32, R, B, R},
        {OP_s_subvector_loop_end, -2, ST}}},
};
// clang-format on

void plan_add_self_tests(Plan *plan)
{
    plan_add_table(plan, self_tests, COUNT_OF(self_tests));
}

void plan_add_idioms(Plan *plan)
{
    plan_add_table(plan, masks, COUNT_OF(masks));
    plan_add_table(plan, others, COUNT_OF(others));
}
