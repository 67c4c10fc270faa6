// Micro-ops as pseudocode. A value that's used once is written in place, and others get a name.
#include <inttypes.h>

#include "base/bits.h"
#include "image/op.h"
#include "lift/lift.h"
#include "uop/float.h"

typedef struct {
    Target target;
    const UopList *uops;
    uint64_t origin;
    Text *text;
    unsigned *uses, *names; // by op; name 0 is none
} Printer;

static void print_value(const Printer *p, const Uop *op, bool bracketed);

static size_t id_of(const Printer *p, const Uop *op)
{
    return op - p->uops->ops.items;
}

static const Uop *argument(const Printer *p, const Uop *op, unsigned n)
{
    return &p->uops->ops.items[uop_arg(p->uops, op, n)];
}

static bool is_constant(const Uop *op, uint64_t value)
{
    return op->kind == UOP_CONST && op->imm == value;
}

// ---- Registers

static bool is_general(const Uop *op)
{
    bool is_vector = op->kind == UOP_GET_VECTOR || op->kind == UOP_SET_VECTOR;
    bool is_scalar = op->kind == UOP_GET_SCALAR || op->kind == UOP_SET_SCALAR;
    return is_vector ? op->imm < VGPR_COUNT : is_scalar && op->imm < REG_FIRST_NAMED;
}

static bool is_next_register(const Uop *first, const Uop *op, unsigned distance)
{
    return is_general(first) && is_general(op) && op->kind == first->kind &&
           op->imm == first->imm + distance;
}

static void print_registers(const Printer *p, const Uop *op, unsigned count)
{
    bool is_scalar = op->kind == UOP_GET_SCALAR || op->kind == UOP_SET_SCALAR ||
                     op->kind == UOP_GET_SCALAR_AT || op->kind == UOP_SET_SCALAR_AT;
    bool indexed = op->kind == UOP_GET_SCALAR_AT || op->kind == UOP_SET_SCALAR_AT ||
                   op->kind == UOP_GET_VECTOR_AT || op->kind == UOP_SET_VECTOR_AT;
    unsigned reg = op->imm;
    if (indexed) {
        text_printf(p->text, "%c[%u + ", is_scalar ? 's' : 'v', reg);
        print_value(p, argument(p, op, op->arg_count - 1), true);
        text_add(p->text, "]");
    } else if (count == 2 && is_scalar && scalar_pair_name(p->target.arch, reg)) {
        text_add(p->text, scalar_pair_name(p->target.arch, reg));
    } else if (count > 1 && reg < (is_scalar ? REG_VCC : VGPR_COUNT)) {
        text_printf(p->text, "%c[%u:%u]", is_scalar ? 's' : 'v', reg, reg + count - 1);
    } else if (is_scalar) {
        scalar_name(p->target.arch, reg, p->text);
        if (count == 2 && ends_with(p->text->chars, "_lo"))
            text_truncate(p->text, p->text->length - strlen("_lo"));
    } else {
        vector_name(reg, p->text);
    }
}

static unsigned dwords_of(const Printer *p, const Uop *value)
{
    return uop_width(p->uops, value->type) == 64 ? 2 : 1;
}

static bool is_register_pair(const Printer *p, const Uop *op)
{
    return op->kind == UOP_PAIR && is_next_register(argument(p, op, 0), argument(p, op, 1), 1);
}

// ---- Expressions

// Registers that follow one another are written as a range.
static void print_arguments(const Printer *p, const Uop *op, unsigned first, unsigned end,
                            bool in_ranges)
{
    for (unsigned n = first, count; n < end; n += count) {
        const Uop *value = argument(p, op, n);
        for (count = 1; in_ranges && n + count < end; count++)
            if (!is_next_register(value, argument(p, op, n + count), count))
                break;
        text_add(p->text, n > first ? ", " : "");
        if (count > 1)
            print_registers(p, value, count);
        else
            print_value(p, value, false);
    }
}

static void print_memory(const Printer *p, const Uop *op)
{
    static const char *const spaces[] = {"memory", "lds", "gds"};
    text_printf(p->text, "%s.b%u[", spaces[op->access.space], 8 * op->access.bytes);
    print_value(p, argument(p, op, ACCESS_ADDRESS), false);
    text_add(p->text, "]");
}

// Shows a constant as a number, and a change of the sign bit for what it means.
static void print_float(const Printer *p, const Uop *op, FloatFormat format, bool bracketed)
{
    uint64_t sign = float_sign_bit(format);
    const Uop *mask = op->arg_count == 2 && !p->names[id_of(p, op)] ? argument(p, op, 1) : op;
    bool negates = op->kind == UOP_XOR && is_constant(mask, sign);
    bool absolute = op->kind == UOP_AND && is_constant(mask, sign - 1);
    if (op->kind == UOP_CONST) {
        text_printf(p->text, format == FLOAT_F64 ? "%.17g" : "%.9g",
                    format == FLOAT_F64   ? f64_from_bits(op->imm)
                    : format == FLOAT_F32 ? f32_from_bits(op->imm)
                                          : f16_from_bits(op->imm));
    } else if (negates || absolute) {
        text_add(p->text, negates ? "-" : "|");
        print_float(p, argument(p, op, 0), format, negates);
        text_add(p->text, negates ? "" : "|");
    } else {
        print_value(p, op, bracketed);
    }
}

static void print_float_op(const Printer *p, const Uop *op)
{
    static const char *const formats[] = {"f16", "f32", "f64"};
    static const char *const roundings[] = {"", "_up", "_down", "_toward_zero"};
    static const char *const relations[] = {"never", "lt",      "eq",        "le",    "gt",  "lg",
                                            "ge",    "ordered", "unordered", "nge",   "nlg", "ngt",
                                            "nle",   "neq",     "nlt",       "always"};
    const char *name = uop_name(op->kind);
    bool of_integers = op->kind == UOP_FROM_INT || op->kind == UOP_TO_INT;
    text_printf(p->text, "%s_", formats[op->mode.format]);
    if (op->kind == UOP_FCMP)
        text_add(p->text, relations[op->imm]);
    else if (op->kind == UOP_FCONVERT)
        text_printf(p->text, "from_%s", formats[op->imm]);
    else if (of_integers)
        text_printf(p->text, "%s_%c32", op->kind == UOP_TO_INT ? "to" : "from",
                    op->imm ? 'i' : 'u');
    else
        text_add(p->text, name + (name[0] == 'f' && op->kind != UOP_FMA));
    bool rounds = op->kind != UOP_FCMP && op->kind != UOP_TO_INT;
    text_printf(p->text, "%s%s(", rounds ? roundings[op->mode.round] : "",
                (op->mode.flush_in || op->mode.flush_out) && !of_integers ? "_ftz" : "");

    for (unsigned n = 0; n < op->arg_count; n++) {
        text_add(p->text, n ? ", " : "");
        if (op->kind == UOP_FROM_INT || (op->kind == UOP_FLDEXP && n == 1))
            print_value(p, argument(p, op, n), false);
        else
            print_float(p, argument(p, op, n), op->kind == UOP_FCONVERT ? op->imm : op->mode.format,
                        false);
    }
    text_add(p->text, ")");
}

static void print_image_op(const Printer *p, const Uop *op)
{
    static const char *const actions[] = {"locate_texel", "load_texel", "sample", "gather"};
    static const char *const labels[] = {"x", "y", "z", "level", "reference", "offsets"};
    ImageAction action = image_op(op).action;
    text_printf(p->text, "%s(", actions[action]);
    print_arguments(p, op, IMAGE_TEXTURE, IMAGE_SAMPLER, true);
    if (action >= IMAGE_SAMPLE) {
        text_add(p->text, ", ");
        print_arguments(p, op, IMAGE_SAMPLER, IMAGE_X, true);
    }
    for (unsigned n = IMAGE_X; n < IMAGE_ARG_COUNT; n++)
        if (!is_constant(argument(p, op, n), 0)) {
            text_printf(p->text, ", %s: ",
                        action == IMAGE_LOCATE && n == IMAGE_TEXEL_BYTES ? "bytes"
                                                                         : labels[n - IMAGE_X]);
            print_value(p, argument(p, op, n), false);
        }
    text_add(p->text, ")");
}

static bool is_operator(const Uop *op)
{
    return op->kind == UOP_SELECT || strchr("+-*&|^~<>=!", uop_name(op->kind)[0]);
}

static void print_operator(const Printer *p, const Uop *op)
{
    if (op->kind == UOP_NOT)
        text_add(p->text, op->type == TYPE_BOOL ? "!" : "~");
    for (unsigned n = 0; n < op->arg_count; n++) {
        const Uop *value = argument(p, op, n);
        if (n)
            text_printf(p->text, " %s ",
                        op->kind != UOP_SELECT ? uop_name(op->kind)
                        : n == 1               ? "?"
                                               : ":");
        bool chains = value->kind == op->kind && (op->kind == UOP_ADD || op->kind == UOP_AND ||
                                                  op->kind == UOP_OR || op->kind == UOP_XOR);
        print_value(p, value, !chains);
    }
}

static void print_call(const Printer *p, const Uop *op)
{
    text_add(p->text, op->function ? op->function->name : uop_name(op->kind));
    if (!op->arg_count)
        return;
    text_add(p->text, "(");
    if (op->kind == UOP_ATOMIC) {
        print_memory(p, op);
        text_add(p->text, ", ");
    }
    print_arguments(p, op, op->kind == UOP_ATOMIC ? ACCESS_DATA : 0, op->arg_count, false);
    text_add(p->text, ")");
}

static void print_expression(const Printer *p, const Uop *op, bool bracketed)
{
    if (op->kind == UOP_CONST && op->type == TYPE_BOOL) {
        text_add(p->text, op->imm ? "true" : "false");
    } else if (op->kind == UOP_CONST) {
        text_printf(p->text, op->imm < 255 ? "%" PRIu64 : "0x%" PRIX64, op->imm);
    } else if (uop_class(op->kind) == CLASS_READ) {
        print_registers(p, op, dwords_of(p, op));
    } else if (is_register_pair(p, op)) {
        print_registers(p, argument(p, op, 0), 2);
    } else if (op->kind == UOP_PAIR && is_constant(argument(p, op, 1), 0)) {
        text_add(p->text, "u64(");
        print_value(p, argument(p, op, 0), false);
        text_add(p->text, ")");
    } else if (op->kind == UOP_TO_MASK || op->kind == UOP_FROM_MASK) {
        print_value(p, argument(p, op, 0), bracketed);
    } else if (op->kind == UOP_LOAD) {
        print_memory(p, op);
    } else if (op->kind == UOP_PART) {
        text_printf(p->text, "t%u[%" PRIu64 "]", p->names[uop_arg(p->uops, op, 0)], op->imm);
    } else if (op->kind == UOP_IMAGE) {
        print_image_op(p, op);
    } else if (uop_class(op->kind) == CLASS_FLOAT) {
        print_float_op(p, op);
    } else if (is_operator(op)) {
        bracketed = bracketed && op->kind != UOP_NOT;
        text_add(p->text, bracketed ? "(" : "");
        print_operator(p, op);
        text_add(p->text, bracketed ? ")" : "");
    } else {
        print_call(p, op);
    }
}

static void print_value(const Printer *p, const Uop *op, bool bracketed)
{
    bool has_parts = op->kind == UOP_IMAGE || (op->kind == UOP_LOAD && op->access.bytes > 4);
    if (p->names[id_of(p, op)])
        text_printf(p->text, "t%u%s", p->names[id_of(p, op)], has_parts ? "[0]" : "");
    else
        print_expression(p, op, bracketed);
}

// ---- Statements

// Prints " if A && B" for those of arguments `first` to `last` that aren't always true.
static void print_conditions(const Printer *p, const Uop *op, unsigned first, unsigned last)
{
    const char *joint = "  if ";
    for (unsigned n = first; n <= last; n++)
        if (!is_constant(argument(p, op, n), true)) {
            text_add(p->text, joint);
            print_value(p, argument(p, op, n), false);
            joint = " && ";
        }
}

// The B64 whose halves this op and the next write to a pair of registers, or NULL.
static const Uop *written_as_pair(const Printer *p, const Uop *op)
{
    if (uop_class(op->kind) != CLASS_WRITE || id_of(p, op) + 1 == p->uops->ops.count ||
        !is_next_register(op, op + 1, 1))
        return NULL;
    const Uop *low = argument(p, op, 0), *high = argument(p, op + 1, 0);
    bool halves = low->kind == UOP_LOW && high->kind == UOP_HIGH &&
                  argument(p, low, 0) == argument(p, high, 0);
    return halves ? argument(p, low, 0) : NULL;
}

static void print_effect(const Printer *p, const Uop *op)
{
    static const char *const events[] = {
        [EVENT_MESSAGE] = "message", [EVENT_MESSAGE_DATA] = "message_data", [EVENT_TRAP] = "trap",
        [EVENT_HALT] = "halt",       [EVENT_TRACE_DATA] = "trace_data",     [EVENT_GWS] = "sync"};
    if (uop_class(op->kind) == CLASS_WRITE) {
        const Uop *value = written_as_pair(p, op) ?: argument(p, op, 0);
        print_registers(p, op, dwords_of(p, value));
        text_add(p->text, " = ");
        print_value(p, value, false);
        if (op->kind == UOP_SET_VECTOR || op->kind == UOP_SET_VECTOR_AT)
            print_conditions(p, op, 1, 1);
    } else if (op->kind == UOP_STORE) {
        print_memory(p, op);
        text_add(p->text, " = ");
        print_arguments(p, op, ACCESS_DATA, op->arg_count, true);
        print_conditions(p, op, ACCESS_ACTIVE, ACCESS_IN_RANGE);
    } else if (op->kind == UOP_BRANCH) {
        int64_t target = (int64_t)(op->imm - p->origin);
        text_printf(p->text, "goto %s0x%jx", target < 0 ? "-" : "", (uintmax_t)imaxabs(target));
        print_conditions(p, op, 0, 0);
    } else if (op->kind == UOP_EVENT) {
        text_printf(p->text, "record %s ", events[op->imm]);
        print_value(p, argument(p, op, 0), false);
    } else if (op->kind == UOP_UNSUPPORTED) {
        text_printf(p->text, "stop: %s", p->uops->name);
    } else {
        print_call(p, op);
    }
}

static bool is_short(const Printer *p, const Uop *op)
{
    if (op->kind == UOP_FROM_MASK)
        return is_short(p, argument(p, op, 0));
    return !op->arg_count || op->kind == UOP_PART || is_register_pair(p, op);
}

static bool needs_name(const Printer *p, const Uop *op)
{
    return uop_class(op->kind) == CLASS_MEMORY || (p->uses[id_of(p, op)] > 1 && !is_short(p, op));
}

void lift_pseudocode(Target target, const UopList *uops, uint64_t origin, Text *text)
{
    size_t count = uops->ops.count;
    Printer p = {target,
                 uops,
                 origin,
                 text,
                 alloc_zeroed(count, sizeof(unsigned)),
                 alloc_zeroed(count, sizeof(unsigned))};
    VEC_EACH (op, &uops->ops) {
        for (unsigned n = 0; n < op->arg_count; n++)
            p.uses[uop_arg(uops, op, n)]++;
        if (written_as_pair(&p, op))
            p.uses[id_of(&p, written_as_pair(&p, op))]--;
    }
    unsigned named = 0;
    for (size_t id = 0; id < count; id++) {
        const Uop *op = &uops->ops.items[id];
        if (op->type == TYPE_VOID) {
            print_effect(&p, op);
            id += written_as_pair(&p, op) != NULL;
        } else if (needs_name(&p, op)) {
            if (p.uses[id])
                text_printf(text, "t%u = ", p.names[id] = ++named);
            print_expression(&p, op, false);
            if (op->kind == UOP_LOAD || op->kind == UOP_ATOMIC)
                print_conditions(&p, op, ACCESS_ACTIVE, ACCESS_IN_RANGE);
        } else {
            continue;
        }
        text_add(text, "\n");
    }
    if (!count)
        text_add(text, "nothing\n");
    free(p.uses);
    free(p.names);
}
