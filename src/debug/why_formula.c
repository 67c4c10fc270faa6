// Turns the micro-ops that made each value of a tree into a term of the values that they read.
#include "base/bits.h"
#include "base/map.h"
#include "debug/formula.h"
#include "isa/descriptor.h"

#define NO_TERM UINT32_MAX

enum { BINDS_OR = 1, BINDS_XOR, BINDS_AND, BINDS_COMPARE, BINDS_SHIFT, BINDS_SUM, BINDS_PRODUCT };

static const struct {
    const char *sign;
    unsigned binding;
} infixes[UOP_KIND_COUNT] = {
    [UOP_ADD] = {"+", BINDS_SUM},      [UOP_SUB] = {"-", BINDS_SUM},
    [UOP_FADD] = {"+", BINDS_SUM},     [UOP_MUL] = {"*", BINDS_PRODUCT},
    [UOP_FMUL] = {"*", BINDS_PRODUCT}, [UOP_AND] = {"&", BINDS_AND},
    [UOP_OR] = {"|", BINDS_OR},        [UOP_XOR] = {"^", BINDS_XOR},
    [UOP_SHL] = {"<<", BINDS_SHIFT},   [UOP_SHR] = {">>", BINDS_SHIFT},
    [UOP_EQ] = {"==", BINDS_COMPARE},  [UOP_NE] = {"!=", BINDS_COMPARE},
    [UOP_ULT] = {"<", BINDS_COMPARE},  [UOP_ULE] = {"<=", BINDS_COMPARE},
    [UOP_SLT] = {"<", BINDS_COMPARE},  [UOP_SLE] = {"<=", BINDS_COMPARE},
};

typedef struct {
    const WhyTree *tree;
    Formula *formula;
    const WhyNode *node;
    const Step *step;
    Map made; // terms, counting from 1, by op, lane and reading
} Builder;

static uint32_t term_of(Builder *b, unsigned id, unsigned lane, Reading reading);

static uint32_t add_term(Builder *b, FormulaTerm term)
{
    VEC_PUSH(b->formula, term);
    return b->formula->count - 1;
}

static uint32_t constant(Builder *b, uint64_t bits)
{
    return add_term(b, (FormulaTerm){TERM_CONSTANT, .bits = bits});
}

static uint32_t unary(Builder *b, FormulaTermKind kind, const char *name, Reading reading,
                      uint32_t x)
{
    return add_term(b, (FormulaTerm){kind, alloc_string(name), .reading = reading, .count = 1,
                                     .arguments = {x}});
}

static uint32_t infix(Builder *b, UopKind kind, Reading reading, uint32_t x, uint32_t y)
{
    return add_term(b,
                    (FormulaTerm){TERM_INFIX, alloc_string(infixes[kind].sign), NULL,
                                  infixes[kind].binding, reading, .count = 2, .arguments = {x, y}});
}

static bool is_constant(const Builder *b, uint32_t term)
{
    return b->formula->items[term].kind == TERM_CONSTANT;
}

static const UopList *uops_of(const Builder *b)
{
    return &b->step->lifted->uops;
}

static uint32_t argument(Builder *b, const Uop *op, unsigned n, unsigned lane, Reading reading)
{
    return term_of(b, uop_arg(uops_of(b), op, n), lane, reading);
}

static uint64_t argument_bits(const Builder *b, const Uop *op, unsigned n, unsigned lane)
{
    return step_value(b->step, uop_arg(uops_of(b), op, n), lane);
}

// What the tree has left out, or has only for an address, is a plain number here.
static uint32_t cause_at(Builder *b, Place place, uint64_t bits)
{
    for (size_t n = 0; n < b->node->cause_count; n++) {
        const WhyNode *cause = &b->tree->items[b->node->first_cause + n];
        if (cause->place.at.in == place.at.in && cause->place.at.first == place.at.first &&
            cause->place.lane == place.lane && !cause->is_address)
            return b->node->first_cause + n;
    }
    return constant(b, bits);
}

static const char *call_name(const Uop *op)
{
    static const char *const roundings[] = {"round", "ceil", "floor", "trunc"};
    static const char *const floats[] = {"half", "float", "double"};
    switch (op->kind) {
    case UOP_CALL: return op->function->name;
    case UOP_FROUND: return roundings[op->mode.round];
    case UOP_FCONVERT:
    case UOP_FROM_INT: return floats[op->mode.format];
    case UOP_TO_INT: return op->imm ? "int" : "uint";
    case UOP_FMIN: return "min";
    case UOP_FMAX: return "max";
    default: return uop_name(op->kind);
    }
}

static Reading reading_of_arguments(const Builder *b, const Uop *op)
{
    static const Reading by_type[] = {
        [T_F16] = READ_AS_F16, [T_F32] = READ_AS_F32, [T_F64] = READ_AS_F64};
    unsigned type = b->step->lifted->inst.src[0].type;
    if (op->kind == UOP_CALL)
        return type < COUNT_OF(by_type) ? by_type[type] : READ_AS_BITS;
    if (uop_class(op->kind) != CLASS_FLOAT || op->kind == UOP_FROM_INT)
        return READ_AS_BITS;
    return READ_AS_F16 + (op->kind == UOP_FCONVERT ? op->imm : op->mode.format);
}

static uint32_t call_of(Builder *b, const Uop *op, unsigned lane)
{
    FormulaTerm call = {TERM_CALL, .reading = reading_of_arguments(b, op)};
    for (unsigned n = 0; n < op->arg_count && call.count < MOST_TERM_ARGUMENTS; n++)
        call.arguments[call.count++] = argument(b, op, n, lane, call.reading);
    call.name = alloc_string(call_name(op));
    return add_term(b, call);
}

// A format's conversion, of just the data that has a say in it.
static uint32_t conversion_of(Builder *b, const Uop *op, unsigned lane, uint64_t bits)
{
    FormulaTerm call = {.kind = TERM_CALL};
    for (unsigned n = 0; n < op->arg_count && call.count < MOST_TERM_ARGUMENTS; n++) {
        uint32_t term = why_argument_counts(b->step, op, n, lane)
                            ? argument(b, op, n, lane, READ_AS_BITS)
                            : NO_TERM;
        if (term == NO_TERM || is_constant(b, term))
            continue;
        if (argument_bits(b, op, n, lane) == bits)
            return term;
        call.arguments[call.count++] = term;
    }
    if (!call.count)
        return constant(b, bits);
    call.name = alloc_string(b->step->lifted->inst.dst.kind ? "unpack" : "pack");
    return add_term(b, call);
}

// A float's modifiers are bit operations. So are the limits that hardware puts on an integer, such
// as a shift's, which are left out where they change nothing.
static uint32_t modified(Builder *b, const Uop *op, unsigned lane, Reading reading, uint64_t bits)
{
    const Uop *mask = &uops_of(b)->ops.items[uop_arg(uops_of(b), op, 1)];
    uint64_t sign = reading ? UINT64_C(1) << ((8 << reading) - 1) : 0;
    if (mask->kind != UOP_CONST)
        return NO_TERM;
    if (sign && mask->imm == (op->kind == UOP_XOR ? sign : sign - 1))
        return unary(b, op->kind == UOP_XOR ? TERM_PREFIX : TERM_CALL,
                     op->kind == UOP_XOR ? "-" : "abs", reading, argument(b, op, 0, lane, reading));
    bool is_limit = op->kind == UOP_AND && bits == argument_bits(b, op, 0, lane) &&
                    !strstr(opcode_info(b->step->lifted->inst.opcode)->name, "and") &&
                    b->step->lifted->inst.extension != EXTENSION_SDWA &&
                    (mask->imm == 31 || mask->imm == 63 || mask->imm == 0xFFFFFF);
    return is_limit ? argument(b, op, 0, lane, reading) : NO_TERM;
}

static uint32_t comparison_of(Builder *b, const Uop *op, unsigned lane)
{
    static const char *const signs[] = {NULL, "<", "==", "<=", ">", "!=", ">=", NULL};
    if (!signs[op->imm & 7])
        return call_of(b, op, lane);
    Reading reading = reading_of_arguments(b, op);
    uint32_t x = argument(b, op, 0, lane, reading), y = argument(b, op, 1, lane, reading);
    uint32_t term = infix(b, UOP_EQ, reading, x, y);
    free(b->formula->items[term].name);
    b->formula->items[term].name = alloc_string(signs[op->imm & 7]);
    return term;
}

static uint32_t arithmetic_of(Builder *b, const Uop *op, unsigned lane)
{
    Reading reading = reading_of_arguments(b, op);
    uint32_t x = argument(b, op, 0, lane, reading), y = argument(b, op, 1, lane, reading);
    if (op->kind != UOP_FMA && op->kind != UOP_FMAD)
        return infix(b, op->kind, reading, x, y);
    uint32_t product = infix(b, UOP_FMUL, reading, x, y);
    return infix(b, UOP_FADD, reading, product, argument(b, op, 2, lane, reading));
}

// A count wraps at the width. A bit field is cut by shifting up and down again, and reads better as
// a mask.
static uint32_t shift_of(Builder *b, const Uop *op, unsigned lane)
{
    unsigned width = uop_width(uops_of(b), op->type), count = argument_bits(b, op, 1, lane) % width;
    if (!is_constant(b, argument(b, op, 1, lane, READ_AS_BITS)))
        return arithmetic_of(b, op, lane);
    const Uop *inner = &uops_of(b)->ops.items[uop_arg(uops_of(b), op, 0)];
    bool cuts = op->kind == UOP_SHR && inner->kind == UOP_SHL &&
                argument_bits(b, inner, 1, lane) % width == count;
    uint32_t x = argument(b, cuts ? inner : op, 0, lane, READ_AS_BITS);
    if (!count)
        return x;
    return infix(b, cuts ? UOP_AND : op->kind, READ_AS_BITS, x,
                 constant(b, cuts ? low_bits(width - count) : count));
}

static uint32_t make_term(Builder *b, unsigned id, unsigned lane, Reading reading)
{
    const Uop *op = &uops_of(b)->ops.items[id];
    uint64_t bits = step_value(b->step, id, lane);
    Place place;
    uint32_t term = NO_TERM;
    if (why_place_read(b->step, id, lane, &place))
        return cause_at(b, place, bits);
    switch (op->kind) {
    case UOP_LANE:
        return add_term(b, (FormulaTerm){TERM_INPUT, alloc_string("lane"), .bits = bits});
    case UOP_SELECT: return argument(b, op, argument_bits(b, op, 0, lane) ? 1 : 2, lane, reading);
    case UOP_SHUFFLE: return argument(b, op, 0, argument_bits(b, op, 1, lane), reading);
    case UOP_TO_MASK:
    case UOP_FROM_MASK: return argument(b, op, 0, lane, reading);
    case UOP_PAIR:
    case UOP_LOW:
        return bits == argument_bits(b, op, 0, lane) ? argument(b, op, 0, lane, reading)
                                                     : call_of(b, op, lane);
    case UOP_NOT:
        return unary(b, TERM_PREFIX, "~", reading, argument(b, op, 0, lane, READ_AS_BITS));
    case UOP_SHL:
    case UOP_SHR: return shift_of(b, op, lane);
    case UOP_FCMP: return comparison_of(b, op, lane);
    case UOP_FMA:
    case UOP_FMAD: return arithmetic_of(b, op, lane);
    case UOP_AND:
    case UOP_XOR: term = modified(b, op, lane, reading, bits); break;
    case UOP_CALL:
        term = b->step->lifted->inst.memory.base.kind ? conversion_of(b, op, lane, bits) : NO_TERM;
        break;
    default: break;
    }
    if (term != NO_TERM)
        return term;
    if (infixes[op->kind].sign)
        return arithmetic_of(b, op, lane);
    bool computes = uop_class(op->kind) <= CLASS_FLOAT && op->arg_count && op->kind != UOP_PART;
    return computes ? call_of(b, op, lane) : constant(b, bits);
}

static uint32_t term_of(Builder *b, unsigned id, unsigned lane, Reading reading)
{
    uint64_t key = ((uint64_t)id * MAX_LANES + lane) * (READ_AS_F64 + 1) + reading;
    uintptr_t number = (uintptr_t)map_get(&b->made, key);
    if (!number) {
        number = make_term(b, id, lane, reading) + 1;
        map_put(&b->made, key, (void *)number); // NOLINT
    }
    return number - 1;
}

// ---- Instructions that are better told by what they are for.

static uint32_t attribute_of(Builder *b, const Inst *inst)
{
    Text name = {0};
    text_printf(&name, "attr%u.%c", inst->interp.attribute, "xyzw"[inst->interp.channel & 3]);
    if (b->node->maker_lane != b->tree->items->maker_lane)
        text_printf(&name, "[%u]", b->node->maker_lane);
    return add_term(b, (FormulaTerm){TERM_INPUT, text_take(&name), .bits = b->node->value});
}

// "sample(image0, u, v).y". The wave is as the instruction left it, which keeps its descriptor.
static uint32_t texel_of(Builder *b, const Inst *inst)
{
    const Launch *launch = b->step->machine->launch;
    uint32_t words[DESCRIPTOR_MAX_DWORDS] = {0};
    memcpy(words, &b->step->wave->scalar[inst->memory.base.reg], 4 * inst->memory.base.dwords);
    Arch arch = launch->program->target.arch;
    const Buffer *image = launch_buffer_at(launch, field_read(arch, TSHARP_base_address, words));
    const char *name = opcode_info(inst->opcode)->name + strlen("image_");
    FormulaTerm call = {TERM_CALL, alloc_string(name), .count = 1,
                        .reading = inst->image.sampler.kind ? READ_AS_F32 : READ_AS_BITS};
    call.arguments[0] = add_term(
        b, (FormulaTerm){TERM_CONSTANT, .name = alloc_string(image ? image->name : "image")});
    for (size_t n = 0; n < b->node->cause_count && call.count < MOST_TERM_ARGUMENTS; n++) {
        const WhyNode *cause = &b->tree->items[b->node->first_cause + n];
        if (cause->place.at.in == IN_VECTOR && !cause->is_address)
            call.arguments[call.count++] = b->node->first_cause + n;
    }
    unsigned channels = strstr(name, "gather") ? 0xF : inst->image.dmask;
    for (uint64_t n = b->node->place.at.first - inst->dst.reg; n && channels; n--)
        channels &= channels - 1;
    if (channels && !inst->image.d16)
        call.suffix = alloc_printf(".%c", "xyzw"[__builtin_ctz(channels)]);
    return add_term(b, call);
}

// Whether the micro-ops of one lane tell all of the value. They don't for a mask, nor an atomic.
static bool is_one_lanes_work(const Builder *b)
{
    const WhyNode *node = b->node;
    const Uop *op = &uops_of(b)->ops.items[node->maker_op];
    VEC_EACH (each, &uops_of(b)->ops)
        if (each->kind == UOP_SCATTER ||
            (each->kind == UOP_BALLOT && node->place.at.in == IN_SCALAR))
            return false;
    return op->type != TYPE_MASK && (op->kind != UOP_ATOMIC || !place_is_memory(&node->place)) &&
           (node->place.at.in != IN_SCALAR || node->place.lane == NO_LANE) &&
           (step_value(b->step, node->maker_op, node->maker_lane) == node->value ||
            (node->half && op->kind == UOP_GET_VECTOR));
}

static bool explain_node(void *context, const Step *step)
{
    Builder *b = context;
    b->step = step;
    const Inst *inst = &step->lifted->inst;
    bool gives_vgpr = b->node->place.at.in == IN_VECTOR;
    uint32_t term = NO_TERM;
    if (gives_vgpr && (inst->opcode == OP_v_interp_p2_f32 || inst->opcode == OP_v_interp_mov_f32) &&
        (inst->opcode == OP_v_interp_p2_f32 || inst->interp.parameter == 2))
        term = attribute_of(b, inst);
    else if (gives_vgpr && inst->encoding == ENC_MIMG && !inst->src[0].kind &&
             inst->memory.base.dwords > 4)
        term = texel_of(b, inst);
    else if (is_one_lanes_work(b))
        term = term_of(b, b->node->maker_op, b->node->maker_lane, READ_AS_BITS);
    FormulaTerm *own = &b->formula->items[b->node - b->tree->items];
    own->count = term != NO_TERM;
    own->arguments[0] = term;
    map_free(&b->made, NULL);
    return false;
}

bool why_formula(Machine *machine, const WhyTree *tree, Formula *formula, Error *error)
{
    Builder b = {tree, .formula = formula};
    VEC_EACH (node, tree)
        add_term(&b, (FormulaTerm){TERM_NODE, .bits = node->value, .node = node - tree->items});
    VEC_EACH (node, tree) {
        b.node = node;
        if (node->repeats)
            formula->items[node - tree->items] =
                formula->items[why_explainer(tree, node) - tree->items];
        if (node->made != MADE_BY_STEP || node->repeats || node->cut_off || node->is_address)
            continue;
        Observer observer = {.after = explain_node, .context = &b};
        RunPlan plan = {.until_step = node->step + 1, .observers = &observer, .observer_count = 1};
        if (machine_seek(machine, node->step, error).reason == STOP_INTERRUPTED ||
            machine_run(machine, &plan, error).reason == STOP_INTERRUPTED)
            return false;
    }
    return true;
}

void formula_free(Formula *formula)
{
    VEC_EACH (term, formula) {
        free(term->name);
        free(term->suffix);
    }
    VEC_FREE(formula);
}
