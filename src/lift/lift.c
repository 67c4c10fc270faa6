// Finds an instruction's definition and runs it in its frame.
#include "frame.h"

typedef void Frame(Lift *l, Define *define);

static void frame_bare(Lift *l, Define *define)
{
    define(l, NO_VALUE, NO_VALUE, NO_VALUE);
}

static const struct {
    const Definition *table;
    const Definition *(*find)(Opcode opcode); // for families whose opcodes differ only in flags
    Frame *frame;
} families[] = {
    {integer_definitions, NULL, frame_vector},    {float_definitions, NULL, frame_vector},
    {scalar_definitions, NULL, frame_scalar},     {control_definitions, NULL, frame_scalar},
    {conversion_definitions, NULL, frame_vector}, {lane_definitions, NULL, frame_vector},
    {graphics_definitions, NULL, frame_vector},   {lds_definitions, NULL, frame_bare},
    {memory_definitions, NULL, frame_bare},       {NULL, compare_definition, frame_vector},
    {NULL, image_definition, frame_bare},
};

static const Definition *find_definition(Opcode opcode, Frame **frame)
{
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        const Definition *found =
            families[i].table ? &families[i].table[opcode] : families[i].find(opcode);
        *frame = families[i].frame;
        if (found && found->define)
            return found;
    }
    return NULL;
}

static void clear(UopList *uops)
{
    uops->ops.count = uops->args.count = 0;
    uops->result = 0;
}

void lift(const LiftContext *context, const Inst *inst, uint64_t address, uint32_t mode,
          UopList *uops)
{
    clear(uops);
    free(uops->name);
    uops->name = NULL;
    uops->wave_size = context->target.wave_size;
    Lift l = {.context = context,
              .rules = target_rules(context->target.arch),
              .inst = inst,
              .uops = uops,
              .address = address,
              .mode = mode};

    Frame *frame;
    const Definition *definition = find_definition(inst->opcode, &frame);
    if (!definition) {
        unsupported(&l, inst->opcode == OP_INVALID ? "these words are no instruction"
                                                   : "wavestep can't run this instruction");
    } else if (!(mode & LIFT_MODE_VSKIP) || !l.rules->has_vskip || inst->encoding <= ENC_SMEM) {
        l.param = definition->param;
        l.traits = definition->traits;
        frame(&l, definition->define);
    }
    if (uops->name) {
        clear(uops);
        emit(&l, UOP_UNSUPPORTED, TYPE_VOID, 0, 0, NULL);
    }
    // An instruction with no effect has no result to keep either.
    bool has_effect = false;
    VEC_EACH (op, &uops->ops)
        has_effect = has_effect || uop_class(op->kind) >= CLASS_MEMORY;
    if (!has_effect)
        clear(uops);
    uop_finish(uops);
}

typedef struct {
    uint32_t zeros, ones;
} KnownBits;

// Definitions build a new MODE from the old one with nothing but ANDs and ORs.
static KnownBits known_bits(const UopList *uops, unsigned id, uint32_t mode)
{
    const Uop *op = &uops->ops.items[id];
    if (op->kind == UOP_CONST)
        return (KnownBits){~op->imm, op->imm};
    if (op->kind == UOP_GET_SCALAR && op->imm == REG_MODE)
        return (KnownBits){~mode & LIFT_MODE_BITS, mode & LIFT_MODE_BITS};
    if (op->kind != UOP_AND && op->kind != UOP_OR)
        return (KnownBits){0};
    KnownBits a = known_bits(uops, uop_arg(uops, op, 0), mode);
    KnownBits b = known_bits(uops, uop_arg(uops, op, 1), mode);
    return op->kind == UOP_AND ? (KnownBits){a.zeros | b.zeros, a.ones & b.ones}
                               : (KnownBits){a.zeros & b.zeros, a.ones | b.ones};
}

bool lift_mode_after(const UopList *uops, uint32_t mode, uint32_t *after)
{
    *after = mode & LIFT_MODE_BITS;
    VEC_EACH (op, &uops->ops)
        if (op->kind == UOP_SET_SCALAR && op->imm == REG_MODE) {
            KnownBits known = known_bits(uops, uop_arg(uops, op, 0), mode);
            *after = known.ones & LIFT_MODE_BITS;
            return ((known.zeros | known.ones) & LIFT_MODE_BITS) == LIFT_MODE_BITS;
        }
    return true;
}

Support lift_support(Opcode opcode)
{
    Frame *frame;
    const Definition *definition = find_definition(opcode, &frame);
    if (!definition)
        return SUPPORT_NONE;
    if (definition->define == define_nothing)
        return SUPPORT_NO_OP;
    return definition->traits & FIXED      ? SUPPORT_FIXED_VALUE
           : definition->traits & RECORDED ? SUPPORT_EVENT
                                           : SUPPORT_RUNS;
}

void lift_describe(const Inst *inst, Text *text)
{
    Frame *frame;
    const Definition *definition = find_definition(inst->opcode, &frame);
    if (inst->opcode == OP_INVALID) {
        text_add(text, "These words are no instruction.");
        return;
    }
    size_t start = text->length;
    text_printf(text, "%s %s", opcode_info(inst->opcode)->name,
                definition ? definition->words : "is left out, and stops the run when reached");
    for (char *lds = text->chars + start; inst->memory.gds && (lds = strstr(lds, "LDS"));)
        *lds = 'G';
    if (definition && definition->traits & PACKED)
        text_add(text, ", in both halves");
    if (inst->extension == EXTENSION_SDWA)
        text_add(text, ", on selected bytes or halves");
    else if (inst->extension != EXTENSION_NONE)
        text_add(text, ", with the first source taken from another lane");
    text_add(text, ".");
}
