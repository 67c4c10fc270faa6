// Float terms. They are GLSL's own operations, so they have Vulkan's precision, and not the guest's
// rules for denormals, NaNs and the sign of zero.
#include <math.h>

#include "terms.h"
#include "uop/float.h"

static Ref constant_like(Decompiler *d, Ref like, double value)
{
    UopType type = term_at(d, like)->type;
    return term_constant(d, type, float_bits(type == TYPE_B64 ? FLOAT_F64 : FLOAT_F32, value));
}

static bool is_f32(const Decompiler *d, Ref ref, float value)
{
    return term_at(d, ref)->type == TYPE_B32 && term_equals(d, ref, f32_bits(value));
}

static Ref negated_from(const Decompiler *d, Ref ref)
{
    const LaneTerm *term = term_at(d, ref);
    return term->kind == UOP_XOR && term->type == TYPE_B32 && is_f32(d, term->args[1], -0.0F)
               ? term->args[0]
               : 0;
}

// P0 + i * P10 + j * P20.
static Ref interpolated(Decompiler *d, Ref sum, Ref product)
{
    const LaneTerm *outer = term_at(d, product), *first = term_at(d, sum);
    if (outer->kind != UOP_FMUL || first->kind != UOP_FADD)
        return 0;
    const LaneTerm *p0 = term_at(d, first->args[0]), *inner = term_at(d, first->args[1]);
    if (p0->kind != TERM_PARAMETER || p0->imm % 3 || inner->kind != UOP_FMUL)
        return 0;
    const LaneTerm *p10 = term_at(d, inner->args[0]), *i = term_at(d, inner->args[1]);
    const LaneTerm *p20 = term_at(d, outer->args[0]), *j = term_at(d, outer->args[1]);
    if (p10->kind != TERM_PARAMETER || p20->kind != TERM_PARAMETER || p10->imm != p0->imm + 1 ||
        p20->imm != p0->imm + 2 || i->kind != TERM_VGPR || j->kind != TERM_VGPR ||
        j->imm != i->imm + 1)
        return 0;
    return term_add(d,
                    (LaneTerm){TERM_ATTRIBUTE, TYPE_B32, .resource = i->imm, .imm = p0->imm / 3});
}

static Ref simpler(Decompiler *d, unsigned kind, Ref a, Ref b)
{
    LaneTerm y = *term_at(d, b);
    bool is_constant = term_at(d, a)->kind == UOP_CONST;
    if (kind == UOP_FADD && negated_from(d, b))
        return term_float(d, TERM_FSUB, a, negated_from(d, b), 0);
    if (kind == UOP_FADD && negated_from(d, a))
        return term_float(d, TERM_FSUB, b, negated_from(d, a), 0);
    if (kind == UOP_FADD && y.kind == UOP_CONST && y.type == TYPE_B32 && y.imm >> 31)
        return term_float(d, TERM_FSUB, a, term_number(d, y.imm & INT32_MAX), 0);
    if ((kind == UOP_FADD || kind == UOP_FMUL || kind == UOP_FMIN || kind == UOP_FMAX) &&
        is_constant && y.kind != UOP_CONST)
        return term_float(d, kind, b, a, 0);
    if (kind == UOP_FMUL && (is_f32(d, b, 1) || is_f32(d, b, -1)))
        return term_op_by(d, UOP_XOR, a, y.imm & 1U << 31);
    return kind == UOP_FADD ? interpolated(d, a, b) : 0;
}

Ref term_float(Decompiler *d, unsigned kind, Ref a, Ref b, Ref c)
{
    return simpler(d, kind, a, b)
               ?: term_add(d, (LaneTerm){kind, term_at(d, a)->type, .args = {a, b, c}});
}

Ref term_from_half(Decompiler *d, Ref dword, bool high)
{
    LaneTerm x = *term_at(d, dword);
    uint64_t k;
    if (term_is_constant(d, dword, &k))
        return term_number(d, f32_bits((float)f16_from_bits(k >> 16 * high)));
    if (!high && x.kind == UOP_SHR && term_equals(d, x.args[1], 16))
        return term_from_half(d, x.args[0], true);
    if (!high && x.kind == UOP_AND && term_equals(d, x.args[1], 0xFFFF))
        return term_from_half(d, x.args[0], false);
    return term_add(d, (LaneTerm){TERM_FROM_HALF, TYPE_B32, .imm = high, .args = {dword}});
}

// An f16 is worked on as an f32.
static Ref widened(Decompiler *d, FloatFormat format, Ref x)
{
    return format == FLOAT_F16 ? term_from_half(d, x, false) : x;
}

static Ref narrowed(Decompiler *d, FloatFormat format, Ref x)
{
    return format == FLOAT_F16
               ? term_add(d, (LaneTerm){TERM_HALVES, TYPE_B32, .args = {x, term_number(d, 0)}})
               : x;
}

static Logic is_nan(Decompiler *d, Ref x)
{
    uint64_t bits;
    if (term_at(d, x)->type == TYPE_B32 && term_is_constant(d, x, &bits))
        return isnan(f32_from_bits(bits)) ? ALWAYS : NEVER;
    return term_logic(d, term_add(d, (LaneTerm){TERM_IS_NAN, TYPE_BOOL, .args = {x}}));
}

// GLSL has only the ordered comparisons, and their negations.
static Logic compared(Decompiler *d, unsigned relations, Ref a, Ref b)
{
    enum { ORDERED = REL_LESS | REL_EQUAL | REL_GREATER };
    if (relations & REL_UNORDERED)
        return NOT(compared(d, ~relations & ORDERED, a, b));
    if (relations == ORDERED || !relations) {
        Logic first = is_nan(d, a);
        return relations ? NOT(EITHER(first, is_nan(d, b))) : NEVER;
    }
    if (relations == (REL_LESS | REL_GREATER)) {
        Logic less = compared(d, REL_LESS, a, b);
        return EITHER(less, compared(d, REL_GREATER, a, b));
    }
    if (term_at(d, a)->kind == UOP_CONST && term_at(d, b)->kind != UOP_CONST)
        return compared(
            d, relations == REL_EQUAL ? relations : relations ^ (REL_LESS | REL_GREATER), b, a);
    return term_logic(
        d, term_add(d, (LaneTerm){UOP_FCMP, TYPE_BOOL, .imm = relations, .args = {a, b}}));
}

static Ref in_radians(Decompiler *d, Ref turns)
{
    const LaneTerm *term = term_at(d, turns);
    if (term->kind == UOP_FMUL && is_f32(d, term->args[1], (float)(0.5 / M_PI)))
        return term->args[0];
    return term_float(d, UOP_FMUL, turns, constant_like(d, turns, 2 * M_PI), 0);
}

static Ref arithmetic(Decompiler *d, const Uop *op, const Ref *x)
{
    switch (op->kind) {
    case UOP_FMA:
    case UOP_FMAD:
        if (op->type == TYPE_B64 && op->kind == UOP_FMA)
            return term_float(d, UOP_FMA, x[0], x[1], x[2]);
        return term_float(d, UOP_FADD, x[2], term_float(d, UOP_FMUL, x[0], x[1], 0), 0);
    case UOP_FRCP: return term_float(d, TERM_FDIV, constant_like(d, x[0], 1), x[0], 0);
    case UOP_FSIN:
    case UOP_FCOS: return term_float(d, op->kind, in_radians(d, x[0]), 0, 0);
    case UOP_FROUND:
        return term_add(d, (LaneTerm){op->kind, op->type, op->mode.round, .args = {x[0]}});
    case UOP_FROM_INT:
        return term_add(d, (LaneTerm){op->kind, op->type, .imm = op->imm, .args = {x[0]}});
    case UOP_FCONVERT:
        return term_at(d, x[0])->type == op->type
                   ? x[0]
                   : term_add(d, (LaneTerm){op->kind, op->type, .args = {x[0]}});
    default: return term_float(d, op->kind, x[0], x[1], x[2]);
    }
}

Ref term_of_float_op(Decompiler *d, const Uop *op, const Ref *args)
{
    FloatFormat source = op->kind == UOP_FCONVERT ? op->imm : op->mode.format;
    Ref x[3] = {0};
    for (unsigned n = 0; n < op->arg_count; n++) {
        bool is_integer = op->kind == UOP_FROM_INT || (op->kind == UOP_FLDEXP && n == 1);
        x[n] = is_integer ? args[n] : widened(d, source, args[n]);
    }
    if (op->kind == UOP_FCMP)
        return term_of_logic(d, compared(d, op->imm, x[0], x[1]));
    if (op->kind == UOP_TO_INT)
        return term_add(d, (LaneTerm){UOP_TO_INT, TYPE_B32, .imm = op->imm, .args = {x[0]}});
    // Vulkan lets any result be either of the two nearest floats.
    return narrowed(d, op->mode.format, arithmetic(d, op, x));
}

// The product is a double, so that it rounds only once.
static Ref normalized(Decompiler *d, const Ref *args)
{
    Logic is_signed = term_logic(d, args[2]);
    uint64_t most;
    if (!term_is_constant(d, args[1], &most) || is_signed > ALWAYS)
        return 0;
    Ref least = term_number(d, f32_bits(is_signed ? -1 : 0));
    Ref x = term_float(d, TERM_CLAMP, args[0], least, term_number(d, f32_bits(1)));
    x = term_add(d, (LaneTerm){UOP_FCONVERT, TYPE_B64, .args = {x}});
    x = term_float(d, UOP_FMUL, x, constant_like(d, x, (double)most), 0);
    x = term_add(d, (LaneTerm){UOP_FROUND, TYPE_B64, ROUND_EVEN, .args = {x}});
    return term_add(d, (LaneTerm){UOP_TO_INT, TYPE_B32, .imm = is_signed, .args = {x}});
}

Ref term_of_float_call(Decompiler *d, const UopList *function, const Ref *args)
{
    const char *name = function->name;
    if (!strcmp(name, "f32_to_norm"))
        return normalized(d, args);
    if (!starts_with(name, "f16_") && !starts_with(name, "f32_") && !starts_with(name, "f64_"))
        return 0;
    FloatFormat format = name[1] == '1' ? FLOAT_F16 : name[1] == '3' ? FLOAT_F32 : FLOAT_F64;
    name += strlen("f32_");
    Ref x = widened(d, format, args[0]);
    if (starts_with(name, "is_nan"))
        return term_of_logic(d, is_nan(d, x));
    if (starts_with(name, "flush"))
        return args[0];
    if (starts_with(name, "fract"))
        return narrowed(d, format, term_float(d, TERM_FRACT, x, 0, 0));
    if (starts_with(name, "saturate")) {
        Ref zero = constant_like(d, x, 0);
        return narrowed(d, format, term_float(d, TERM_CLAMP, x, zero, constant_like(d, x, 1)));
    }
    return 0;
}
