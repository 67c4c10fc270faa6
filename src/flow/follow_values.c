// Follows values through arithmetic, and tells from it what kind of number each field holds.
#include "base/bits.h"
#include "follow.h"

enum { EXPONENT_BITS = 0x7F800000, WIDTH_MAX = 1024 };

static KnownValue mark_read(KnownValue value)
{
    EACH_TERM (term, &value)
        term->field->is_read = true;
    return value;
}

static KnownValue read_scalar(UsageWalk *walk, unsigned reg)
{
    if (reg <= REG_SCC)
        return mark_read(walk->path->scalar[reg]);
    if (reg < REG_ATTRIBUTE || walk->given->scalar[reg])
        return known_nothing();
    InputField *field =
        usage_field(walk->usage, walk->usage->attributes, 4 * (reg - REG_ATTRIBUTE));
    return mark_read(known_field(field, UINT32_MAX));
}

static KnownValue read_vector(UsageWalk *walk, unsigned reg)
{
    if (reg >= VGPR_COUNT)
        return known_nothing();
    walk->usage->axes_read |= walk->path->vector[reg].axes;
    return mark_read(walk->path->vector[reg]);
}

KnownValue walk_operand(UsageWalk *walk, const Operand *operand, unsigned dword)
{
    switch (operand->kind) {
    case OPERAND_SGPR:
        return operand->reg + dword < SGPR_COUNT ? read_scalar(walk, operand->reg + dword)
                                                 : known_nothing();
    case OPERAND_VGPR: return read_vector(walk, operand->reg + dword);
    case OPERAND_CONSTANT: return known_constant(dword < 2 ? operand->value >> 32 * dword : 0);
    case OPERAND_SPECIAL: return operand->reg == SPECIAL_NULL ? known_constant(0) : known_nothing();
    default: return known_constant(0);
    }
}

// ---- Uses.

// A number that has been shifted or cut to a few bits has had its say already.
void note_whole(Usage *usage, const KnownValue *value, Use use)
{
    EACH_TERM (term, value) {
        bool is_whole = term_is_in_place(term) && (term->bits & EXPONENT_BITS) == EXPONENT_BITS;
        if (is_whole || (use == USE_HALVES && term_is_exact(term)))
            usage_note(usage, term->field, UINT32_MAX, use);
    }
}

static void add_tag(Usage *usage, FieldPart *part, uint32_t tag)
{
    for (unsigned i = 0; i < part->tag_count; i++)
        if (part->tags[i] == tag)
            return;
    if (part->tag_count < PART_TAGS_MAX) {
        part->tags[part->tag_count++] = tag;
        usage->version++;
    }
}

static bool has_literal(const Inst *inst)
{
    return inst->encoding == ENC_SOPK || inst->src[0].kind == OPERAND_CONSTANT ||
           inst->src[1].kind == OPERAND_CONSTANT;
}

// In a loop, a register that holds a constant is most likely the counter.
static void note_compared(UsageWalk *walk, const KnownValue *value, const KnownValue *other,
                          bool ordered)
{
    Usage *usage = walk->usage;
    bool counts = walk_word(walk)->in_loop && !has_literal(walk->inst) &&
                  (ordered || walk->inst->encoding == ENC_SOPC) && !value->axes;
    Use use = other->axes && !value->axes && ordered ? USE_BOUND : counts ? USE_COUNT : USE_TAG;
    if (value->axes == AXIS_X && value->thread_scale == 1 && !value->count &&
        known_is_constant(other) && other->number < WIDTH_MAX)
        usage->most_thread = MAX(usage->most_thread, other->number + (other->number & 1));
    EACH_TERM (term, value) {
        if (!term_is_exact(term) && use == USE_TAG)
            continue;
        FieldPart *part = usage_note(usage, term->field, term->bits, use);
        if (part && use == USE_BOUND)
            part->axes |= other->axes;
        bool is_direct = value->count == 1 && !value->step && term->scale;
        if (part && is_direct && known_is_constant(other) && use == USE_TAG)
            add_tag(usage, part, (other->number - value->number) / term->scale);
    }
}

// Compute code adds a thread's id to its group's, times the group's width.
static void note_thread_sum(Usage *usage, const KnownValue *id, const KnownValue *other)
{
    if (!id->thread_scale || __builtin_popcount(id->axes) != 1 || id->count)
        return;
    unsigned axis = __builtin_ctz(id->axes);
    if (id->axes == AXIS_X && other->axes == AXIS_Y && !other->count && !usage->widths[0] &&
        other->thread_scale / id->thread_scale <= WIDTH_MAX)
        usage->widths[0] = other->thread_scale / id->thread_scale;
    EACH_TERM (term, other) {
        uint32_t width = term->scale / id->thread_scale;
        int sgpr = (int)term->field->offset / 4;
        if (!axis && term->kind == TERM_ADDED && id->thread_scale == 1 && !other->axes &&
            width <= WIDTH_MAX && !(width & (width - 1)))
            usage->line = MAX(usage->line, width);
        if (term->field->region == usage->sgprs && term->kind == TERM_ADDED && term->bits & 1 &&
            term->bits >= 0xFFFF && width > 1 && width <= WIDTH_MAX && !other->axes &&
            sgpr > usage->group_sgprs[axis]) {
            usage->group_sgprs[axis] = sgpr;
            usage->widths[axis] = width;
        }
    }
}

// ---- Integer micro-ops.

static KnownValue sum(Usage *usage, const KnownValue *a, const KnownValue *b)
{
    note_thread_sum(usage, a, b);
    note_thread_sum(usage, b, a);
    return known_sum(*a, b);
}

// Changing a sign leaves a float a float.
static KnownValue logic(Usage *usage, UopKind kind, const KnownValue *a, const KnownValue *b)
{
    if (known_is_constant(a) && !known_is_constant(b))
        return logic(usage, kind, b, a);
    bool is_constant = known_is_constant(b);
    uint32_t changed = kind == UOP_AND ? ~b->number : b->number;
    if (is_constant && !(changed << 1))
        return kind == UOP_AND ? known_masked(*a, b->number) : *a;
    note_whole(usage, a, USE_BITS);
    note_whole(usage, b, USE_BITS);
    if (kind == UOP_OR)
        return sum(usage, a, b);
    return kind == UOP_AND && is_constant ? known_masked(*a, b->number) : known_mixed(*a, b);
}

static KnownValue shift(Usage *usage, UopKind kind, const KnownValue *a, const KnownValue *count)
{
    note_whole(usage, a, kind == UOP_SHL ? USE_INTEGER : USE_BITS);
    if (known_is_constant(count))
        return kind == UOP_SHL ? known_scaled(*a, 1U << count->number % 32)
                               : known_shifted_down(*a, count->number % 32);
    EACH_TERM (term, count)
        usage_note(usage, term->field, term->bits, USE_SHIFT);
    return known_mixed(*a, count);
}

static KnownValue integer_op(Usage *usage, UopKind kind, const KnownValue *a, const KnownValue *b)
{
    switch (kind) {
    case UOP_AND:
    case UOP_OR:
    case UOP_XOR: return logic(usage, kind, a, b);
    case UOP_SHL:
    case UOP_SHR:
    case UOP_SAR: return shift(usage, kind, a, b);
    default: break;
    }
    Use use = kind >= UOP_POPCOUNT && kind <= UOP_FIND_MSB ? USE_BITS : USE_INTEGER;
    note_whole(usage, a, use);
    note_whole(usage, b, use);
    KnownValue negated;
    switch (kind) {
    case UOP_ADD: return sum(usage, a, b);
    case UOP_SUB: negated = known_scaled(*b, UINT32_MAX); return known_sum(*a, &negated);
    case UOP_MUL: return known_product(a, b);
    case UOP_POPCOUNT:
    case UOP_FIND_LSB:
    case UOP_FIND_MSB: return (KnownValue){.step = 1, .axes = a->axes};
    default: return known_mixed(*a, b);
    }
}

// The high half of a sum may take a carry. Of other results only the low half is followed.
static KnownPair wide_op(Usage *usage, UopKind kind, const KnownPair *a, const KnownPair *b)
{
    KnownPair result = {integer_op(usage, kind, &a->low, &b->low), known_nothing()};
    bool adds = kind == UOP_ADD || kind == UOP_SUB;
    if (adds || (kind >= UOP_AND && kind <= UOP_XOR))
        result.high = integer_op(usage, kind, &a->high, &b->high);
    result.high.step |= adds;
    if ((kind == UOP_SHR || kind == UOP_SAR) && known_is_constant(&b->low) && b->low.number & 32)
        result.low = known_shifted_down(a->high, b->low.number % 32);
    if (kind == UOP_SHL && known_is_constant(&b->low) && b->low.number & 32)
        result = (KnownPair){.high = result.low};
    return result;
}

static void note_comparison(UsageWalk *walk, const Uop *op, const KnownPair *a, const KnownPair *b)
{
    Encoding encoding = opcode_info(walk->inst->opcode)->encoding;
    if (encoding == ENC_VOPC || encoding == ENC_SOPC || encoding == ENC_SOPK) {
        note_compared(walk, &a->low, &b->low, op->kind >= UOP_ULT);
        note_compared(walk, &b->low, &a->low, op->kind >= UOP_ULT);
    }
}

static bool fold(const UopList *uops, const Uop *op, const KnownPair *const *args,
                 KnownPair *result)
{
    uint64_t numbers[UOP_MAX_PARAMS];
    for (unsigned i = 0; i < op->arg_count; i++) {
        if (!known_is_constant(&args[i]->low) || !known_is_constant(&args[i]->high))
            return false;
        numbers[i] = args[i]->low.number | (uint64_t)args[i]->high.number << 32;
    }
    uint64_t number = uop_evaluate(uops, op, numbers);
    *result = (KnownPair){known_constant((uint32_t)number), known_constant(number >> 32)};
    return true;
}

static KnownPair selection(const KnownPair *const *args)
{
    if (known_is_constant(&args[0]->low))
        return *args[args[0]->low.number ? 1 : 2];
    return (KnownPair){known_either(&args[1]->low, &args[2]->low),
                       known_either(&args[1]->high, &args[2]->high)};
}

static KnownPair evaluate(UsageWalk *walk, const UopList *uops, const Uop *op)
{
    static const KnownPair zero;
    const KnownPair *args[UOP_MAX_PARAMS] = {&zero, &zero, &zero};
    for (unsigned i = 0; i < MIN(op->arg_count, UOP_MAX_PARAMS); i++)
        args[i] = &walk->values.items[uop_arg(uops, op, i)];
    bool is_wide = op->type != TYPE_VOID && uop_width(uops, op->type) == 64;
    KnownPair result = {known_nothing(), is_wide ? known_nothing() : zero.high};
    if (uop_class(op->kind) == CLASS_PURE && op->kind != UOP_PART && fold(uops, op, args, &result))
        return result;

    switch (op->kind) {
    case UOP_GET_SCALAR:
        return (KnownPair){read_scalar(walk, op->imm),
                           is_wide ? read_scalar(walk, op->imm + 1) : zero.high};
    case UOP_GET_VECTOR: return (KnownPair){.low = read_vector(walk, op->imm)};
    case UOP_LANE: return (KnownPair){.low = {.step = 1, .axes = AXIS_X}};
    case UOP_PAIR: return (KnownPair){args[0]->low, args[1]->low};
    case UOP_LOW:
    case UOP_SHUFFLE: return (KnownPair){.low = args[0]->low};
    case UOP_HIGH: return (KnownPair){.low = args[0]->high};
    case UOP_TO_MASK:
    case UOP_FROM_MASK: return *args[0];
    case UOP_SELECT: return op->type == TYPE_BOOL ? result : selection(args);
    case UOP_EQ ... UOP_SLE: note_comparison(walk, op, args[0], args[1]); return result;
    case UOP_FROM_INT: note_whole(walk->usage, &args[0]->low, USE_INTEGER); return result;
    case UOP_LANE_BIT:
    case UOP_CALL:
        for (unsigned i = 0; i < op->arg_count; i++) {
            note_whole(walk->usage, &args[i]->low, USE_BITS);
            note_whole(walk->usage, &args[i]->high, USE_BITS);
        }
        return result;
    case UOP_ADD ... UOP_FIND_MSB:
        return op->type == TYPE_BOOL ? result
               : is_wide             ? wide_op(walk->usage, op->kind, args[0], args[1])
                         : (KnownPair){.low = integer_op(walk->usage, op->kind, &args[0]->low,
                                                         &args[1]->low)};
    default: return result;
    }
}

// ---- Instructions.

// False if it has no float source. What comes of floats isn't followed.
static bool note_floats(UsageWalk *walk, const UopList *uops)
{
    const Inst *inst = walk->inst;
    bool interpolates =
        opcode_has(inst->opcode, OPF_INTERPOLATES) && inst->opcode != OP_v_interp_mov_f32;
    bool any = interpolates;
    for (const Operand *source = inst->src; source < inst->src + COUNT_OF(inst->src); source++)
        any |= source->kind != OPERAND_NONE && type_is_float(source->type);
    if (!any || inst->encoding == ENC_EXP || inst->opcode == OP_v_cndmask_b32 ||
        inst->opcode == OP_v_interp_mov_f32)
        return false;
    for (const Operand *source = inst->src; source < inst->src + COUNT_OF(inst->src); source++) {
        for (unsigned i = 0; i < source->dwords && source->type != T_MASK; i++) {
            KnownValue value = walk_operand(walk, source, i);
            note_whole(walk->usage, &value,
                       interpolates && source == inst->src ? USE_BARYCENTRIC
                       : !type_is_float(source->type)      ? USE_INTEGER
                       : source->type == T_F64             ? (i ? USE_DOUBLE : USE_BITS)
                       : source->type == T_F32             ? USE_FLOAT
                                                           : USE_HALVES);
        }
    }
    bool of_halves = inst->encoding == ENC_VOP3 && opcode_info(inst->opcode)->encoding == ENC_VOP3;
    VEC_EACH (op, &uops->ops) {
        if (op->kind == UOP_GET_SCALAR && op->imm >= REG_ATTRIBUTE) {
            KnownValue parameter = read_scalar(walk, op->imm);
            note_whole(walk->usage, &parameter, of_halves ? USE_HALVES : USE_FLOAT);
        }
    }
    return true;
}

static void write_register(UsageWalk *walk, const UopList *uops, const Uop *op)
{
    unsigned source = uop_arg(uops, op, 0);
    const KnownPair *value = &walk->values.items[source];
    CodePath *path = walk->path;
    if (op->kind == UOP_SET_VECTOR && op->imm >= VGPR_COUNT)
        note_whole(walk->usage, &value->low,
                   walk->inst->export.compressed ? USE_HALVES : USE_COPIED);
    else if (op->kind == UOP_SET_VECTOR)
        path->vector[op->imm] = value->low;
    if (op->kind != UOP_SET_SCALAR || op->imm > REG_SCC || (op->imm | 1) == REG_EXEC + 1)
        return;
    path->scalar[op->imm] = value->low;
    if (op->imm < REG_SCC && uop_width(uops, uops->ops.items[source].type) == 64)
        path->scalar[op->imm + 1] = value->high;
}

// Compilers spill SGPRs, pointers among them, to the lanes of a VGPR.
static void follow_spill(UsageWalk *walk)
{
    const Inst *inst = walk->inst;
    CodePath *path = walk->path;
    bool writes = inst->opcode == OP_v_writelane_b32;
    KnownValue lane = walk_operand(walk, &inst->src[1], 0);
    if (!known_is_constant(&lane) || (!writes && inst->dst.kind != OPERAND_SGPR))
        return;
    uint32_t place = 1 + (writes ? inst->dst : inst->src[0]).reg * MAX_LANES + lane.number % 64;
    SpilledValue *spill = path->spills;
    while (spill < path->spills + SPILLS_MAX && spill->place != place)
        spill++;
    bool found = spill < path->spills + SPILLS_MAX;
    if (writes)
        *(found ? spill : &path->spills[path->spill_count++ % SPILLS_MAX]) =
            (SpilledValue){place, walk_operand(walk, &inst->src[0], 0)};
    else if (found)
        path->scalar[inst->dst.reg] = spill->value;
}

void follow_arithmetic(UsageWalk *walk, const UopList *uops)
{
    bool of_floats = note_floats(walk, uops);
    VEC_RESERVE(&walk->values, uops->ops.count + 1);
    KnownPair *value = walk->values.items;
    VEC_EACH (op, &uops->ops) {
        if (op->kind == UOP_SET_SCALAR || op->kind == UOP_SET_VECTOR)
            write_register(walk, uops, op);
        else
            *value = of_floats ? (KnownPair){known_nothing(), known_nothing()}
                               : evaluate(walk, uops, op);
        value++;
    }
    if (walk->inst->opcode == OP_v_writelane_b32 || walk->inst->opcode == OP_v_readlane_b32)
        follow_spill(walk);
}
