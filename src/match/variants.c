// Lists the instructions that differ from one in a single respect.
#include "base/bits.h"
#include "isa/encode.h"
#include "isa/measured.h"
#include "lister.h"

bool list_variant(VariantLister *l, VariantKind kind, Inst inst)
{
    Error refused;
    if (!isa_build(l->options->target, &inst, &refused))
        return false;
    if (memcmp(inst.words, l->inst->words, sizeof inst.words) != 0)
        VEC_PUSH(l->variants, (InstVariant){inst, .kind = kind});
    return true;
}

// ---- Fields.

#define FIELD(member, values, kind, name)                                                          \
    {                                                                                              \
        offsetof(Inst, member), values, VARIANT_##kind, name                                       \
    }
#define SOURCE_FIELDS(n)                                                                           \
    FIELD(src[n].neg, 2, MODIFIER, "neg"), FIELD(src[n].abs, 2, MODIFIER, "abs"),                  \
        FIELD(src[n].sext, 2, MODIFIER, "sext"), FIELD(src[n].select, 7, MODIFIER, "src_sel")

// Each is a byte. An encoding that lacks one drops it.
static const struct {
    uint16_t offset;
    uint8_t values, kind;
    const char *name;
} fields[] = {
    SOURCE_FIELDS(0),
    SOURCE_FIELDS(1),
    SOURCE_FIELDS(2),
    FIELD(clamp, 2, MODIFIER, "clamp"),
    FIELD(omod, 4, MODIFIER, "omod"),
    FIELD(op_sel, 16, MODIFIER, "op_sel"),
    FIELD(op_sel_hi, 8, MODIFIER, "op_sel_hi"),
    FIELD(dst.select, 7, MODIFIER, "dst_sel"),
    FIELD(unused, 3, MODIFIER, "dst_unused"),
    FIELD(dpp.row_mask, 16, MODIFIER, "row_mask"),
    FIELD(dpp.bank_mask, 16, MODIFIER, "bank_mask"),
    FIELD(dpp.bound_ctrl, 2, MODIFIER, "bound_ctrl"),
    FIELD(dpp.fetch_inactive, 2, MODIFIER, "fi"),
    FIELD(memory.offen, 2, MODIFIER, "offen"),
    FIELD(memory.idxen, 2, MODIFIER, "idxen"),
    FIELD(memory.glc, 2, MODIFIER, "glc"),
    FIELD(memory.gds, 2, MODIFIER, "gds"),
    FIELD(memory.format, 128, FORMAT, NULL),
    FIELD(image.dmask, 16, CHANNELS, NULL),
    FIELD(image.dim, 8, MODIFIER, "dim"),
    FIELD(image.unorm, 2, MODIFIER, "unorm"),
    FIELD(image.da, 2, MODIFIER, "da"),
    FIELD(image.a16, 2, MODIFIER, "a16"),
    FIELD(image.d16, 2, MODIFIER, "d16"),
    FIELD(interp.channel, 4, ATTRIBUTE, NULL),
    FIELD(interp.attribute, ATTRIBUTE_COUNT, ATTRIBUTE, NULL),
    FIELD(interp.parameter, 3, ATTRIBUTE, NULL),
    FIELD(interp.high, 2, MODIFIER, "high"),
    FIELD(export.target, EXPORT_TARGETS, TARGET, NULL),
    FIELD(export.enable, 16, CHANNELS, NULL),
    FIELD(export.compressed, 2, MODIFIER, "compr"),
    FIELD(export.valid_mask, 2, MODIFIER, "vm"),
};

static bool lies_in(size_t offset, size_t first, size_t size)
{
    return offset >= first && offset < first + size;
}

#define LIES_IN(offset, member) lies_in(offset, offsetof(Inst, member), sizeof((Inst *)0)->member)

static bool may_have_field(const Inst *inst, size_t offset)
{
    return LIES_IN(offset, memory.format) ? inst->encoding == ENC_MTBUF
           : LIES_IN(offset, memory)      ? inst->encoding >= ENC_DS && inst->encoding <= ENC_MIMG
           : LIES_IN(offset, image)       ? inst->encoding == ENC_MIMG
           : LIES_IN(offset, interp)      ? opcode_has(inst->opcode, OPF_INTERPOLATES)
           : LIES_IN(offset, export)      ? inst->encoding == ENC_EXP
           : LIES_IN(offset, dpp)         ? inst->extension >= EXTENSION_DPP16
                                          : is_valu(inst->encoding);
}

static void add_fields(VariantLister *l)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        for (unsigned value = 0;
             value < fields[i].values && may_have_field(l->inst, fields[i].offset); value++) {
            Inst inst = *l->inst;
            uint8_t *field = (uint8_t *)&inst + fields[i].offset;
            if (*field == value)
                continue;
            *field = value;
            for (unsigned n = 0; n < 4 && LIES_IN(fields[i].offset, export.enable); n++)
                if (!(value >> (inst.export.compressed ? 2 * n : n) & 1))
                    inst.src[n].kind = OPERAND_NONE;
            if (!inst.memory.offen && !inst.memory.idxen &&
                (l->inst->memory.offen || l->inst->memory.idxen))
                inst.memory.address.kind = OPERAND_NONE;
            size_t before = l->variants->count;
            list_variant(l, fields[i].kind, inst);
            if (l->variants->count > before)
                VEC_LAST(l->variants).likeness = !value; // to lose one is likelier than to add one
        }
}

// ---- Meanings that no instruction has.

static bool rounds(const Uop *op)
{
    return op->kind == UOP_FCONVERT || op->kind == UOP_FROM_INT || op->kind == UOP_FROUND ||
           (op->kind >= UOP_FADD && op->kind <= UOP_FMAD);
}

static void add_meanings(VariantLister *l, const UopList *uops)
{
    for (Rounding rounding = ROUND_EVEN; rounding <= ROUND_ZERO; rounding += ROUND_ZERO)
        VEC_EACH (op, &uops->ops)
            if (rounds(op) && op->mode.round != rounding) {
                VEC_PUSH(l->variants,
                         (InstVariant){*l->inst, VARIANT_ROUNDING, .rounding = rounding});
                break;
            }
    for (MeasuredRule rule = RULE_NONE + 1; rule <= RULE_EVERY; rule++)
        if (rule == RULE_EVERY || rule_holds(l->options->target.arch, rule))
            VEC_PUSH(l->variants, (InstVariant){*l->inst, VARIANT_RULE, .waived = rule});
}

static int likeliest_first(const void *a, const void *b)
{
    const InstVariant *first = a, *second = b;
    return (int)first->kind - (int)second->kind
               ?: second->likeness - first->likeness
                      ?: (int)second->waived - (int)first->waived
                             ?: memcmp(first->inst.words, second->inst.words, sizeof first->inst.words);
}

void variants_list(const Lifted *lifted, const VariantOptions *options, Variants *variants)
{
    const Inst *inst = &lifted->inst;
    VariantLister l = {inst, options, variants};
    variants->count = 0;
    list_variant_opcodes(&l);
    for (size_t n = 0; n < COUNT_OF(inst->src); n++)
        list_variant_operands(&l, &inst->src[n]);
    list_variant_operands(&l, &inst->memory.address);
    list_variant_operands(&l, &inst->memory.soffset);
    if (inst->encoding == ENC_SOPK || inst->encoding == ENC_SMEM ||
        (inst->encoding >= ENC_DS && inst->encoding < ENC_MIMG))
        list_variant_immediates(&l);
    if (options->far) {
        list_variant_far_forms(&l);
    } else {
        add_fields(&l);
        list_variant_skips(&l);
        list_variant_sides(&l);
        list_variant_swaps(&l);
        add_meanings(&l, &lifted->uops);
    }
    if (variants->count)
        qsort(variants->items, variants->count, sizeof(InstVariant), likeliest_first);
}

// Names that are alike make a slip likely. But a translator seldom adds a step of its own, as it
// would to make s_cmov of s_mov, or v_cmpx of v_cmp.
static unsigned opcode_rarity(const InstVariant *variant, Opcode original)
{
    const OpcodeInfo *from = opcode_info(original), *to = opcode_info(variant->inst.opcode);
    unsigned rarity = MIN(-variant->likeness / 2, 8);
    if (from->flags & OPF_BRANCH)
        return variant->inst.opcode == OP_s_branch ? 1 : variant->likeness >= -2 ? 0 : 6;
    bool is_logic = from->encoding <= ENC_SOP2 && strstr(from->name, "_b");
    bool adds_step = (is_logic && strlen(to->name) > strlen(from->name)) ||
                     to->flags & ~from->flags & OPF_WRITES_EXEC;
    return adds_step ? MAX(rarity, from->flags & OPF_WRITES_EXEC ? 3 : 6) : rarity;
}

// What is left out is most often a change of EXEC, which a module must turn into control flow.
static unsigned skip_rarity(const Inst *original)
{
    bool sets_exec = opcode_has(original->opcode, OPF_WRITES_EXEC) ||
                     (original->dst.kind == OPERAND_SGPR && original->dst.reg == REG_EXEC);
    return sets_exec || opcode_has(original->opcode, OPF_BRANCH) ? 1
           : opcode_has(original->opcode, OPF_RELATION)          ? 5
                                                                 : 2;
}

unsigned variant_rarity(const InstVariant *variant, const Inst *original)
{
    switch (variant->kind) {
    case VARIANT_OPCODE: return opcode_rarity(variant, original->opcode);
    case VARIANT_MODIFIER:
    case VARIANT_OFFSET: return variant->likeness ? 0 : 4;
    case VARIANT_ROUNDING: return variant->rounding ? 6 : 0;
    case VARIANT_CHANNELS:
        return __builtin_popcount(variant->inst.image.dmask) >
                       __builtin_popcount(original->image.dmask)
                   ? 3
                   : 1;
    case VARIANT_ORDER:
    case VARIANT_SIDES: return 1;
    case VARIANT_CONSTANT:
    case VARIANT_ATTRIBUTE: return 2;
    case VARIANT_SKIPPED: return skip_rarity(original);
    case VARIANT_TARGET:
    case VARIANT_ENCODING: return 6;
    default: return 3;
    }
}

void variant_lift(const InstVariant *variant, const LiftContext *context, const Lifted *original,
                  Lifted *lifted)
{
    LiftContext own = *context;
    own.waived = variant->waived;
    lifted->address = original->address;
    lifted->mode = original->mode;
    lifted->inst = variant->inst;
    lifted->inst.size = original->inst.size;
    lift(&own, &lifted->inst, lifted->address, lifted->mode, &lifted->uops);
    VEC_EACH (op, &lifted->uops.ops)
        if (variant->kind == VARIANT_ROUNDING && rounds(op))
            op->mode.round = variant->rounding;
}

// ---- In words.

char *variant_deed(const InstVariant *variant, const Inst *original)
{
    static const char *const deeds[] = {
#define X(kind, deed) deed,
        VARIANT_KINDS(X)
#undef X
    };
    if (variant->kind == VARIANT_OPCODE)
        return alloc_printf("%s %s", deeds[variant->kind], opcode_info(variant->inst.opcode)->name);
    if (variant->kind == VARIANT_ROUNDING)
        return alloc_printf("rounds %s", variant->rounding ? "toward zero" : "to nearest");
    if (variant->kind == VARIANT_RULE)
        return alloc_printf("ignores that on this hardware, %s", rule_info(variant->waived)->words);
    for (size_t i = 0; variant->kind == VARIANT_MODIFIER && i < COUNT_OF(fields); i++) {
        uint8_t now = ((const uint8_t *)&variant->inst)[fields[i].offset];
        bool is_packed = original->encoding == ENC_VOP3P && !strcmp(fields[i].name ?: "", "abs");
        const char *name = is_packed ? "neg_hi" : fields[i].name;
        if (name && now != ((const uint8_t *)original)[fields[i].offset])
            return alloc_printf(now ? "has the wrong %s" : "loses its %s", name);
    }
    return alloc_string(deeds[variant->kind]);
}

static bool is_said_by_its_words(const InstVariant *variant)
{
    return variant->kind != VARIANT_ROUNDING && variant->kind != VARIANT_RULE &&
           variant->kind != VARIANT_SKIPPED && variant->kind != VARIANT_SIDES;
}

bool variant_is(const InstVariant *variant, const Inst *inst)
{
    return is_said_by_its_words(variant) && !memcmp(variant->inst.words, inst->words, inst->size);
}

char *variant_text(const InstVariant *variant, Target target)
{
    Text text = {0};
    if (!is_said_by_its_words(variant))
        return NULL;
    isa_print(target, &variant->inst, &text);
    return text_take(&text);
}
