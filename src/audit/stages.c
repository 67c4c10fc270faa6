// What only pixel and vertex shaders do: inputs, interpolation, exports and discards.
#include "base/bits.h"
#include "idiom.h"
#include "isa/target_rules.h"
#include "launch/launch.h"
#include "launch/pixel.h"

#define PIXEL .stage = STAGE_PIXEL
#define WITH(input) PIXEL, .pixel_inputs = 1 << PERSPECTIVE_CENTRE | 1 << (input)
#define BLEND(result, weights, attribute)                                                          \
    {OP_v_interp_p1_f32, result, V(weights), attribute},                                           \
    {                                                                                              \
        OP_v_interp_p2_f32, result, V((weights) + 1), attribute                                    \
    }
#define COLOUR BLEND(T, 0, 0), BLEND(T + 1, 0, 1), BLEND(T + 2, 0, 2), BLEND(T + 3, 0, 3)
#define PACKED(opcode)                                                                             \
    COLOUR, {opcode, T, T, T + 1}, {opcode, T + 1, T + 2, T + 3},                                  \
    {                                                                                              \
        OP_exp, EXPORT_MRT0 | COMPRESSED | LAST, T, 0xF                                            \
    }
#define HALF N(0x3F000000)

enum { P10, P20, P0, CONTROLLED = ATTRIBUTE(3, 0), SWAP_IN_ROWS = 0x80B1 };

// clang-format off
static const IdiomRow pixels[] = {
    {"v_interp_p1_f32", 1, {BLEND(R, 0, ATTRIBUTE(1, 2))}, {PIXEL}},
    {"v_interp_p2_f32", 1, {BLEND(R, 0, ATTRIBUTE(2, 3))}, {PIXEL}},
    {"v_interp_mov_f32", 1, {{OP_v_interp_mov_f32, R, P0, CONTROLLED}},
     {PIXEL, .last_attribute = INPUT_FLAT}},
    {"v_interp_p1_f32_e64", 0.01F, {BLEND(R, 0, ATTRIBUTE(1, 2))}, {PIXEL}},
    {"v_interp_p2_f32_e64", 0.01F, {BLEND(R, 0, ATTRIBUTE(2, 3))}, {PIXEL}},
    {"v_interp_mov_f32_e64", 0.01F, {{OP_v_interp_mov_f32, R, P0, CONTROLLED}},
     {PIXEL, .last_attribute = INPUT_FLAT}},
    {"v_interp_mov_f32.differences", 0.02F, {
        {OP_v_interp_mov_f32, R, P0, 1}, {OP_v_interp_mov_f32, R + 1, P10, 1},
        {OP_v_interp_mov_f32, R + 2, P20, 1}}, {PIXEL}},
    {"v_interp_p1ll_f16", 1, {
        {OP_v_interp_p1ll_f16, T, V(0), 0}, {OP_v_interp_p2_f16, T + 1, V(1), 0, T},
        {OP_v_cvt_f32_f16, R, T + 1}}, {PIXEL, .types = {T_2F16}}},
    {"v_interp_p1lv_f16", 1, {
        {OP_v_mov_b32, T, N(0x3800)}, {OP_v_interp_p1lv_f16, T, V(0), 0, T},
        {OP_v_interp_p2_f16, T + 1, V(1), 0, T}, {OP_v_cvt_f32_f16, R, T + 1}},
     {PIXEL, .types = {T_2F16}}},
    {"v_interp_p2_f16", 1, {
        {OP_v_interp_p1ll_f16, T, V(0), 1}, {OP_v_interp_p2_f16, T + 1, V(1), 1, T},
        {OP_v_cvt_f32_f16, R, T + 1}}, {PIXEL, .types = {T_2F16}}},

    {"pixel.flat", 0.1F, {BLEND(R, 0, 0), BLEND(R + 1, 0, CONTROLLED)},
     {PIXEL, .last_attribute = INPUT_FLAT}},
    {"pixel.default-attribute", 0.03F, {BLEND(R, 0, CONTROLLED), BLEND(R + 1, 0, CONTROLLED + 3)},
     {PIXEL, .last_attribute = INPUT_USE_DEFAULT | 1 << INPUT_DEFAULT_SHIFT}},
    {"pixel.linear", 0.03F, {BLEND(R, 0, 0)}, {PIXEL, .pixel_inputs = 1 << LINEAR_CENTRE}},
    {"pixel.linear-and-perspective", 0.03F, {BLEND(R, 0, 0), BLEND(R + 1, 2, ATTRIBUTE(1, 0))},
     {WITH(LINEAR_CENTRE)}},
    {"pixel.centroid", 0.03F, {BLEND(R, 0, 0), BLEND(R + 1, 2, ATTRIBUTE(1, 0))},
     {WITH(PERSPECTIVE_CENTROID)}},
    {"pixel.sample", 0.01F, {BLEND(R, 0, 0)}, {PIXEL, .pixel_inputs = 1 << PERSPECTIVE_SAMPLE}},
    {"pixel.barycentrics", 0.01F, {{OP_v_mov_b32, R, V(0)}, {OP_v_mov_b32, R + 1, V(1)}}, {PIXEL}},
    {"pixel.position-x", 0.3F, {{OP_v_mov_b32, R, V(2)}}, {WITH(POSITION_X)}},
    {"pixel.position-y", 0.3F, {{OP_v_mov_b32, R, V(2)}}, {WITH(POSITION_Y)}},
    {"pixel.position-z", 0.1F, {{OP_v_mov_b32, R, V(2)}}, {WITH(POSITION_Z)}},
    {"pixel.position-w", 0.1F, {{OP_v_mov_b32, R, V(2)}}, {WITH(POSITION_W)}},
    {"pixel.whole-position", 0.02F, {
        {OP_v_and_b32, T, N(0xFFFF), V(2)}, {OP_v_cvt_f32_u32, R, T},
        {OP_v_lshrrev_b32, T, N(16), V(2)}, {OP_v_cvt_f32_u32, R + 1, T}}, {WITH(POSITION_FIXED)}},
    {"pixel.face", 0.05F, {
        {OP_v_cmp_lt_i32, VCC, N(0), V(2)}, {OP_v_cndmask_b32, R, N(0), HALF, VCC}},
     {WITH(FRONT_FACE)}},
    {"pixel.derivative", 0.1F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_s_wqm_b64, EXEC, EXEC}, BLEND(T, 0, 0),
        {OP_ds_swizzle_b32, T + 1, T, 0, SWAP_IN_ROWS}, {OP_s_waitcnt},
        {OP_v_sub_f32, R, T + 1, T}, {OP_s_mov_b64, EXEC, SAVED}}, {PIXEL, .covers_part = true}},
    {"pixel.discard", 0.2F, {
        {OP_s_mov_b64, SAVED, EXEC}, {OP_s_wqm_b64, EXEC, EXEC}, COLOUR,
        {OP_v_cmp_gt_f32, VCC, T, T + 1}, {OP_s_andn2_b64, SAVED, SAVED, VCC},
        {OP_s_mov_b64, EXEC, SAVED}, {OP_exp, EXPORT_MRT0 | LAST, T, 0xF}}, {PIXEL}},
    {"pixel.discard-and-leave", 0.2F, {
        {OP_s_mov_b64, SAVED, EXEC}, COLOUR, {OP_v_cmp_gt_f32, VCC, T, T + 1},
        {OP_s_andn2_b64, SAVED, SAVED, VCC}, {OP_s_cbranch_scc0, 3}, {OP_s_mov_b64, EXEC, SAVED},
        {OP_exp, EXPORT_MRT0 | LAST, T, 0xF}, {OP_s_endpgm}, {OP_s_mov_b64, EXEC, N(0)},
        {OP_exp, EXPORT_NULL | LAST}}, {PIXEL}},
    {"pixel.discard-by-cmpx", 0.05F, {
        COLOUR, {OP_v_cmpx_gt_f32, VCC, T, T + 1}, {OP_exp, EXPORT_MRT0 | LAST, T, 0xF}}, {PIXEL}},

    {"exp", 1, {COLOUR, {OP_exp, EXPORT_MRT0 | LAST, T, 0xF}}, {PIXEL}},
    {"exp.red", 0.05F, {COLOUR, {OP_exp, EXPORT_MRT0 | LAST, T, 0x1}}, {PIXEL}},
    {"exp.red-green", 0.05F, {COLOUR, {OP_exp, EXPORT_MRT0 | LAST, T, 0x3}}, {PIXEL}},
    {"exp.targets", 0.2F, {
        COLOUR, {OP_v_mov_b32, T + 4, HALF}, {OP_exp, EXPORT_MRT0, T, 0xF},
        {OP_exp, (EXPORT_MRT0 + 1) | LAST, T + 1, 0xF}}, {PIXEL}},
    {"exp.halves", 0.9F, {PACKED(OP_v_cvt_pkrtz_f16_f32)}, {PIXEL}},
    {"exp.unorm", 0.03F, {PACKED(OP_v_cvt_pknorm_u16_f32)}, {PIXEL}},
    {"exp.snorm", 0.01F, {PACKED(OP_v_cvt_pknorm_i16_f32)}, {PIXEL}},
    {"exp.depth", 0.03F, {
        COLOUR, {OP_exp, EXPORT_MRTZ, T + 1, 0x1}, {OP_exp, EXPORT_MRT0 | LAST, T, 0xF}}, {PIXEL}},
};

// The vertex's number is in v0, or in a merged stage v5.
#define PLACE(number)                                                                              \
    {OP_v_cvt_f32_u32, T, V(number)}, {OP_v_mul_f32, T + 1, HALF, T},                              \
    {OP_v_add_f32, T + 2, HALF, T}, {OP_v_add_f32, T + 3, T + 1, T + 2}, {OP_v_mov_b32, T + 4, HALF}
#define VERTICES(number) {                                                                         \
    {"exp.position", 1, {PLACE(number), {OP_exp, EXPORT_POS0 | DONE, T, 0xF}},                     \
     {.stage = STAGE_VERTEX}},                                                                     \
    {"exp.parameters", 1, {                                                                        \
        PLACE(number), {OP_exp, EXPORT_POS0 | DONE, T, 0xF}, {OP_exp, EXPORT_PARAM0, T + 1, 0xF},  \
        {OP_exp, EXPORT_PARAM0 + 1, T + 2, 0x3}}, {.stage = STAGE_VERTEX}},                        \
    {"vertex.if", 0.2F, {                                                                          \
        PLACE(number), {OP_v_cmp_lt_f32, VCC, N(0x40800000), T},                                   \
        {OP_s_and_saveexec_b64, SAVED, VCC}, {OP_v_mov_b32, T + 1, T + 2},                         \
        {OP_s_mov_b64, EXEC, SAVED}, {OP_exp, EXPORT_POS0 | DONE, T, 0xF}},                        \
     {.stage = STAGE_VERTEX}}}

static const IdiomRow vertices[][3] = {VERTICES(0), VERTICES(5)};
// clang-format on

void plan_add_stages(Plan *plan)
{
    plan_add_table(plan, pixels, COUNT_OF(pixels));
    plan_add_table(plan, vertices[target_rules(plan->target.arch)->merges_stages],
                   COUNT_OF(*vertices));
}
