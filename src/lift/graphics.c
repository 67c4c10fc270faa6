// Interpolation and exports. Attributes and export targets are registers; see isa/target.h.
#include "frame.h"

enum { P0, P10, P20 };

static Value parameter(Lift *l, unsigned which)
{
    const Inst *inst = l->inst;
    if (inst->interp.attribute >= ATTRIBUTE_COUNT)
        unsupported(l, "a pixel has only 32 attributes");
    unsigned channel = inst->interp.attribute % ATTRIBUTE_COUNT * 4 + inst->interp.channel;
    return get_scalar(l, REG_ATTRIBUTE + 3 * channel + which, TYPE_B32);
}

// param: the parameter that the weight multiplies. P10 is added to P0, and P20 to that sum.
DEFINE(interpolation)
{
    Value before = l->param == P10 ? parameter(l, P0) : read_dword(l, &l->inst->dst, 0);
    return float_op(l->rules->fuses_interpolation ? UOP_FMA : UOP_FMAD, l->out,
                    parameter(l, l->param), a, before);
}

static Value half_parameter(Lift *l, unsigned which)
{
    return widen_half(l, shr(parameter(l, which), l->inst->interp.high ? 16 : 0));
}

static Value source(Lift *l, unsigned n, unsigned width, bool high)
{
    const Operand *operand = &l->inst->src[n];
    return change_sign(shr(read_dword(l, operand, 0), high ? 16 : 0), width, operand->abs,
                       operand->neg);
}

// The parameters are f16, and the sum between the two steps is an f32. Each step rounds once.
DEFINE(half_interpolation)
{
    const Inst *inst = l->inst;
    Value before = l->param == P20 ? source(l, 2, 32, false)
                   : inst->src[2].kind == OPERAND_NONE
                       ? half_parameter(l, P0)
                       : widen_half(l, source(l, 2, 16, inst->interp.high));
    FloatMode mode = float_mode(l, FLOAT_F32);
    Value slope = half_parameter(l, l->param), weight = source(l, 0, 32, false);
    if (l->param == P10)
        return f_fma(mode, slope, weight, before);
    return fma_to_half(l, slope, weight, before);
}

DEFINE(flat_parameter)
{
    static const uint8_t by_operand[] = {P10, P20, P0};
    return parameter(l, by_operand[MIN(l->inst->interp.parameter, 2)]);
}

DEFINE(export_values)
{
    const Inst *inst = l->inst;
    unsigned target = inst->export.target;
    for (unsigned n = 0; n < 4 && target != EXPORT_NULL; n++)
        if (inst->src[n].kind != OPERAND_NONE)
            set_vector(l, REG_EXPORT + 4 * target + n, read_dword(l, &inst->src[n], 0), l->enable);
    unsigned coverage = REG_COVERAGE + 2 * target;
    set_scalar(l, coverage,
               bor(get_scalar(l, coverage, TYPE_MASK), get_scalar(l, REG_EXEC, TYPE_MASK)));
    if (inst->export.valid_mask)
        set_scalar(l, REG_SURVIVORS, get_scalar(l, REG_EXEC, TYPE_MASK));
    return NO_VALUE;
}

// clang-format off
const Definition graphics_definitions[OP_COUNT] = {
    [OP_v_interp_p1_f32] =   {interpolation,      "starts interpolating an attribute: P0 + i * P10", P10},
    [OP_v_interp_p2_f32] =   {interpolation,      "finishes interpolating an attribute: adds j * P20", P20},
    [OP_v_interp_mov_f32] =  {flat_parameter,     "copies one of an attribute's parameters, for a flat input", 0, OWN_SOURCES},
    [OP_v_interp_p1ll_f16] = {half_interpolation, "starts interpolating an f16 attribute: P0 + i * P10", P10, OWN_SOURCES},
    [OP_v_interp_p1lv_f16] = {half_interpolation, "starts interpolating an f16 attribute, with P0 from a VGPR", P10, OWN_SOURCES},
    [OP_v_interp_p2_f16] =   {half_interpolation, "finishes interpolating an f16 attribute: adds j * P20", P20, OWN_SOURCES},
    [OP_exp] =               {export_values,      "exports the active lanes' values to a colour, depth, position or parameter", 0, OWN_SOURCES},
};
// clang-format on
