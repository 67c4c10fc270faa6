// Micro-ops as pseudocode. A value that's used once is written in place, and others get a name.
#include <inttypes.h>

#include "base/bits.h"
#include "lift/lift.h"

typedef struct {
    Target target;
    const UopList *uops;
    Text *text;
    unsigned *uses, *names; // by op; name 0 is none
} Printer;

static void print_value(const Printer *p, unsigned id, bool bracketed);

static void print_argument(const Printer *p, const Uop *op, unsigned n, bool bracketed)
{
    print_value(p, uop_arg(p->uops, op, n), bracketed);
}

static bool argument_is(const Printer *p, const Uop *op, unsigned n, UopKind kind)
{
    return p->uops->ops.items[uop_arg(p->uops, op, n)].kind == kind;
}

static void print_arguments(const Printer *p, const Uop *op, unsigned first)
{
    for (unsigned n = first; n < op->arg_count; n++) {
        text_add(p->text, n > first ? ", " : "");
        print_argument(p, op, n, false);
    }
}

static void print_register(const Printer *p, const Uop *op, UopType type)
{
    bool is_scalar = op->kind == UOP_GET_SCALAR || op->kind == UOP_SET_SCALAR ||
                     op->kind == UOP_GET_SCALAR_AT || op->kind == UOP_SET_SCALAR_AT;
    bool indexed = op->kind == UOP_GET_SCALAR_AT || op->kind == UOP_SET_SCALAR_AT ||
                   op->kind == UOP_GET_VECTOR_AT || op->kind == UOP_SET_VECTOR_AT;
    unsigned reg = op->imm;
    bool is_pair = uop_width(p->uops, type) == 64;
    if (indexed) {
        text_printf(p->text, "%c[%u + ", is_scalar ? 's' : 'v', reg);
        print_argument(p, op, op->arg_count - 1, true);
        text_add(p->text, "]");
    } else if (!is_scalar) {
        vector_name(reg, p->text);
    } else if (is_pair && scalar_pair_name(p->target.arch, reg)) {
        text_add(p->text, scalar_pair_name(p->target.arch, reg));
    } else if (is_pair && reg < REG_VCC) {
        text_printf(p->text, "s[%u:%u]", reg, reg + 1);
    } else {
        scalar_name(p->target.arch, reg, p->text);
    }
}

static void print_memory(const Printer *p, const Uop *op)
{
    static const char *const spaces[] = {"memory", "lds", "gds"};
    text_printf(p->text, "%s.b%u[", spaces[op->access.space], 8 * op->access.bytes);
    print_argument(p, op, ACCESS_ADDRESS, false);
    text_add(p->text, "]");
}

static void print_float_name(const Printer *p, const Uop *op)
{
    static const char *const formats[] = {"f16", "f32", "f64"};
    static const char *const roundings[] = {"", "_up", "_down", "_toward_zero"};
    static const char *const relations[] = {"never", "lt",      "eq",        "le",    "gt",  "lg",
                                            "ge",    "ordered", "unordered", "nge",   "nlg", "ngt",
                                            "nle",   "neq",     "nlt",       "always"};
    const char *name = uop_name(op->kind);
    text_printf(p->text, "%s_", formats[op->mode.format]);
    if (op->kind == UOP_FCMP)
        text_add(p->text, relations[op->imm]);
    else if (op->kind == UOP_FCONVERT)
        text_printf(p->text, "from_%s", formats[op->imm]);
    else if (op->kind == UOP_FROM_INT || op->kind == UOP_TO_INT)
        text_printf(p->text, "%s_%c32", op->kind == UOP_TO_INT ? "to" : "from",
                    op->imm ? 'i' : 'u');
    else
        text_add(p->text, name + (name[0] == 'f'));
    text_printf(p->text, "%s%s", op->kind == UOP_FCMP ? "" : roundings[op->mode.round],
                op->mode.flush_in || op->mode.flush_out ? "_ftz" : "");
}

static bool is_operator(const Uop *op)
{
    return op->kind == UOP_SELECT || op->kind == UOP_NOT || uop_name(op->kind)[0] < 'a' ||
           op->kind == UOP_OR;
}

static void print_operator(const Printer *p, const Uop *op)
{
    if (op->kind == UOP_NOT)
        text_add(p->text, op->type == TYPE_BOOL ? "!" : "~");
    for (unsigned n = 0; n < op->arg_count; n++) {
        if (n)
            text_printf(p->text, " %s ",
                        op->kind != UOP_SELECT ? uop_name(op->kind)
                        : n == 1               ? "?"
                                               : ":");
        print_argument(p, op, n, true);
    }
}

static void print_call(const Printer *p, const Uop *op)
{
    if (uop_class(op->kind) == CLASS_FLOAT)
        print_float_name(p, op);
    else
        text_add(p->text, op->function ? op->function->name : uop_name(op->kind));
    if (!op->arg_count)
        return;
    text_add(p->text, "(");
    if (op->kind == UOP_ATOMIC) {
        print_memory(p, op);
        text_add(p->text, ", ");
    }
    print_arguments(p, op, op->kind == UOP_ATOMIC ? ACCESS_DATA : 0);
    text_add(p->text, ")");
}

static void print_expression(const Printer *p, const Uop *op, bool bracketed)
{
    if (op->kind == UOP_CONST && op->type == TYPE_BOOL) {
        text_add(p->text, op->imm ? "true" : "false");
    } else if (op->kind == UOP_CONST) {
        text_printf(p->text, op->imm < 256 ? "%" PRIu64 : "0x%" PRIX64, op->imm);
    } else if (uop_class(op->kind) == CLASS_READ) {
        print_register(p, op, op->type);
    } else if (op->kind == UOP_LOAD) {
        print_memory(p, op);
    } else if (op->kind == UOP_PART) {
        print_argument(p, op, 0, true);
        text_printf(p->text, ".dword%" PRIu64, op->imm);
    } else if (is_operator(op)) {
        bracketed = bracketed && op->kind != UOP_NOT;
        text_add(p->text, bracketed ? "(" : "");
        print_operator(p, op);
        text_add(p->text, bracketed ? ")" : "");
    } else {
        print_call(p, op);
    }
}

static void print_value(const Printer *p, unsigned id, bool bracketed)
{
    if (p->names[id])
        text_printf(p->text, "t%u", p->names[id]);
    else
        print_expression(p, &p->uops->ops.items[id], bracketed);
}

// Prints " if A && B" for those of arguments `first` to `last` that aren't constant.
static void print_conditions(const Printer *p, const Uop *op, unsigned first, unsigned last)
{
    const char *joint = "  if ";
    for (unsigned n = first; n <= last; n++)
        if (!argument_is(p, op, n, UOP_CONST)) {
            text_add(p->text, joint);
            print_argument(p, op, n, false);
            joint = " && ";
        }
}

static void print_effect(const Printer *p, const Uop *op)
{
    if (uop_class(op->kind) == CLASS_WRITE) {
        print_register(p, op, p->uops->ops.items[uop_arg(p->uops, op, 0)].type);
        text_add(p->text, " = ");
        print_argument(p, op, 0, false);
        if (op->kind == UOP_SET_VECTOR || op->kind == UOP_SET_VECTOR_AT)
            print_conditions(p, op, 1, 1);
    } else if (op->kind == UOP_STORE) {
        print_memory(p, op);
        text_add(p->text, " = ");
        print_arguments(p, op, ACCESS_DATA);
    } else if (op->kind == UOP_BRANCH) {
        text_printf(p->text, "goto 0x%" PRIX64, op->imm);
        print_conditions(p, op, 0, 0);
    } else if (op->kind == UOP_UNSUPPORTED) {
        text_printf(p->text, "stop: %s", p->uops->name);
    } else {
        print_call(p, op);
    }
}

void lift_pseudocode(Target target, const UopList *uops, Text *text)
{
    size_t count = uops->ops.count;
    Printer p = {target, uops, text, alloc_zeroed(count, sizeof(unsigned)),
                 alloc_zeroed(count, sizeof(unsigned))};
    unsigned writes = 0, named = 0;
    VEC_EACH (op, &uops->ops) {
        writes += uop_class(op->kind) == CLASS_WRITE;
        for (unsigned n = 0; n < op->arg_count; n++)
            p.uses[uop_arg(uops, op, n)]++;
    }
    for (size_t id = 0; id < count; id++) {
        const Uop *op = &uops->ops.items[id];
        bool accesses = uop_class(op->kind) == CLASS_MEMORY;
        if (op->type == TYPE_VOID) {
            print_effect(&p, op);
        } else if (accesses || (p.uses[id] > 1 && op->arg_count)) {
            text_printf(text, "t%u = ", ++named);
            print_expression(&p, op, false);
            p.names[id] = named;
        } else {
            continue;
        }
        if (accesses && op->kind != UOP_IMAGE)
            print_conditions(&p, op, ACCESS_ACTIVE, ACCESS_IN_RANGE);
        text_add(text, "\n");
    }
    if (writes > 1)
        text_add(text, "// every read sees the registers from before the instruction\n");
    if (!count)
        text_add(text, "nothing\n");
    free(p.uses);
    free(p.names);
}
