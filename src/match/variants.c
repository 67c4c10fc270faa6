// Lists the instructions that differ from one in a single respect.
#include "variants.h"

#include "base/bits.h"
#include "isa/encode.h"
#include "isa/measured.h"

enum { MOST_OFFSET = 1 << 20, FAR_DWORDS = 64, BRANCH_REACH = 6, LAST_DPP_CONTROL = 0x16F };

typedef struct {
    const Inst *inst;
    const VariantOptions *options;
    Variants *variants;
} Lister;

static bool add(Lister *l, VariantKind kind, Inst inst)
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

static bool is_valu(Encoding encoding)
{
    return encoding >= ENC_VOP1 && encoding <= ENC_VOP3P;
}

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

static void add_fields(Lister *l)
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
            add(l, fields[i].kind, inst);
            if (l->variants->count > before)
                VEC_LAST(l->variants).likeness = !value; // to lose one is likelier than to add one
        }
}

// ---- Opcodes.

static int unit_of(Opcode opcode)
{
    Encoding encoding = opcode_info(opcode)->encoding;
    return encoding == ENC_VOPC   ? ENC_VOPC
           : encoding <= ENC_SOPC ? ENC_SOP1
           : is_valu(encoding)    ? ENC_VOP1
                                  : encoding;
}

static bool is_constant_comparison(const OpcodeInfo *info)
{
    unsigned all = type_is_float(info->src[0]) ? OPF_RELATION : OPF_RELATION & ~OPF_UNORDERED;
    unsigned relation = info->flags & OPF_RELATION;
    return info->encoding == ENC_VOPC && !(info->flags & OPF_CLASS) &&
           (!relation || relation == all);
}

static bool is_like_type(OperandType a, OperandType b)
{
    return a == b ||
           (!type_is_float(a) && !type_is_float(b) && type_dwords(a, 64) == type_dwords(b, 64));
}

// 0 if it can't stand in, 1 if it's near, and 2 if it's far.
static int opcode_distance(Opcode from, Opcode to)
{
    const OpcodeInfo *a = opcode_info(from), *b = opcode_info(to);
    uint64_t same = OPF_LOAD | OPF_STORE | OPF_ATOMIC | OPF_BRANCH | OPF_BUFFER | OPF_INTERPOLATES |
                    OPF_SCALAR_DST;
    if (from == to || unit_of(from) != unit_of(to) || (a->flags ^ b->flags) & same ||
        b->flags & (OPF_JUMP | OPF_CALL | OPF_END | OPF_RELATIVE | OPF_INTERPOLATES) ||
        (b->encoding == ENC_SOPP && !(b->flags & OPF_BRANCH)))
        return 0;
    if (b->flags & (OPF_LOAD | OPF_STORE | OPF_ATOMIC | OPF_BRANCH) || b->encoding >= ENC_DS)
        return type_dwords(a->dst, 64) == type_dwords(b->dst, 64) ? 1 : 2;
    if (type_dwords(a->dst, 64) != type_dwords(b->dst, 64))
        return 0;
    bool is_near = is_like_type(a->dst, b->dst) && is_like_type(a->src[0], b->src[0]) &&
                   (a->encoding > ENC_SOPC || !((a->flags ^ b->flags) & OPF_WRITES_EXEC));
    return is_near && !is_constant_comparison(b) ? 1 : 2;
}

// The letters that two mnemonics share at their starts and ends.
static int likeness_of(const char *a, const char *b)
{
    int start = 0, end = 0, a_length = (int)strlen(a), b_length = (int)strlen(b);
    while (a[start] && a[start] == b[start])
        start++;
    while (start + end < MIN(a_length, b_length) && a[a_length - 1 - end] == b[b_length - 1 - end])
        end++;
    return 2 * (start + end) - a_length - b_length;
}

static bool add_as_opcode(Lister *l, VariantKind kind, Inst inst, Opcode opcode)
{
    const OpcodeInfo *info = opcode_info(opcode);
    inst.opcode = opcode;
    for (unsigned n = 0; n < 3 && info->encoding < ENC_DS; n++) {
        if (!info->src[n] || (n == 2 && info->flags & OPF_TIED))
            inst.src[n] = (Operand){.select = SEL_DWORD};
        else if (info->src[n] == T_MASK && inst.src[n].kind == OPERAND_NONE)
            inst.src[n] = sgpr(REG_VCC);
        else if (inst.src[n].kind == OPERAND_NONE)
            return false;
    }
    inst.src[3].kind = OPERAND_NONE;
    if (info->flags & OPF_MASK_OUT) {
        inst.sdst = inst.sdst.kind == OPERAND_NONE ? sgpr(REG_VCC) : inst.sdst;
        if (add(l, kind, inst))
            return true;
    }
    inst.sdst.kind = OPERAND_NONE;
    return add(l, kind, inst);
}

static void add_opcodes(Lister *l)
{
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++)
        if (opcode_distance(l->inst->opcode, opcode) == 1 + l->options->far &&
            opcode_exists(opcode, l->options->target.arch) &&
            add_as_opcode(l, VARIANT_OPCODE, *l->inst, opcode) && l->variants->count)
            VEC_LAST(l->variants).likeness =
                likeness_of(opcode_info(l->inst->opcode)->name, opcode_info(opcode)->name);
}

// The whole instruction left out, or the half of it that writes EXEC or that saves it.
static void add_skips(Lister *l)
{
    const Inst *inst = l->inst;
    Opcode move = inst->dst.dwords == 2 ? OP_s_mov_b64 : OP_s_mov_b32;
    add(l, VARIANT_SKIPPED, (Inst){.opcode = OP_s_nop});
    if (opcode_has(inst->opcode, OPF_WRITES_EXEC) && inst->dst.kind == OPERAND_SGPR)
        add(l, VARIANT_OPCODE, (Inst){move, .dst = inst->dst, .src = {sgpr(REG_EXEC)}});
    for (unsigned n = 1;
         n < 3 && inst->dst.kind == OPERAND_SGPR && unit_of(inst->opcode) == ENC_SOP1; n++)
        add(l, VARIANT_OPCODE, (Inst){move, .dst = inst->dst, .src = {inst->src[n]}});
    Inst plain = *inst;
    plain.extension = EXTENSION_NONE;
    if (inst->extension != EXTENSION_NONE)
        add(l, inst->extension == EXTENSION_SDWA ? VARIANT_MODIFIER : VARIANT_LANES, plain);
}

// ---- Operands.

static void swap_sources(Inst *inst, unsigned a, unsigned b)
{
    Operand first = inst->src[a];
    inst->src[a] = inst->src[b];
    inst->src[b] = first;
}

// Where a literal has a fixed place, another opcode has it in the other.
static void add_swaps(Lister *l)
{
    uint64_t literals = OPF_LITERAL1 | OPF_LITERAL2;
    for (unsigned a = 0; a < 4; a++)
        for (unsigned b = a + 1; b < 4; b++) {
            Inst inst = *l->inst;
            swap_sources(&inst, a, b);
            if (!inst.src[a].kind || !inst.src[b].kind || add(l, VARIANT_ORDER, inst))
                continue;
            for (Opcode twin = OP_INVALID + 1; opcode_has(inst.opcode, literals) && twin < OP_COUNT;
                 twin++)
                if (opcode_has(twin, literals) && opcode_distance(inst.opcode, twin) == 1)
                    add_as_opcode(l, VARIANT_ORDER, inst, twin);
        }
    for (unsigned other = 1; other < 4 && l->inst->encoding == ENC_EXP; other++) {
        Inst inst = *l->inst;
        for (unsigned n = 0; n < 4; n++)
            inst.src[n] = l->inst->src[n ^ other];
        add(l, VARIANT_ORDER, inst);
    }
}

static void add_operand(Lister *l, const Operand *slot, Operand other)
{
    Inst inst = *l->inst;
    Operand *operand = (Operand *)((char *)&inst + ((const char *)slot - (const char *)l->inst));
    VariantKind kind = other.kind == OPERAND_CONSTANT && slot->kind == OPERAND_CONSTANT
                           ? VARIANT_CONSTANT
                           : VARIANT_OPERAND;
    operand->kind = other.kind;
    operand->reg = other.reg;
    operand->code = 0;
    operand->value = other.value;
    add(l, slot == &l->inst->memory.soffset ? VARIANT_OFFSET : kind, inst);
}

static void add_near_constants(Lister *l, const Operand *slot)
{
    bool is_float = slot->type == T_F32 || (slot->code >= CODE_HALF &&
                                            slot->code <= CODE_INVERSE_2PI && slot->type == T_U32);
    uint32_t bits = slot->value, unit = is_float ? 1 << 23 : 1;
    uint32_t negated = is_float ? bits ^ 1U << 31 : -bits;
    const uint32_t near[] = {negated,
                             bits + unit,
                             bits - unit,
                             0,
                             is_float ? bits + 2 * unit : 2 * bits,
                             is_float ? bits - 2 * unit : bits / 2};
    for (size_t i = 0; i < COUNT_OF(near); i++)
        add_operand(l, slot, immediate(slot->dwords > 1 ? (uint64_t)(int32_t)near[i] : near[i]));
}

static void add_operands(Lister *l, const Operand *slot)
{
    const VariantOptions *options = l->options;
    if (slot->kind == OPERAND_NONE)
        return;
    if (!options->far && slot->kind == OPERAND_CONSTANT)
        add_near_constants(l, slot);
    if (!options->far && slot->kind == OPERAND_SGPR &&
        slot->dwords == options->target.wave_size / 32) {
        add_operand(l, slot, sgpr(REG_VCC));
        add_operand(l, slot, sgpr(REG_EXEC));
    }
    if (!options->far && slot == &l->inst->memory.soffset)
        add_operand(l, slot, immediate(0));
    for (unsigned reg = 0; options->far && reg < options->vgprs; reg++)
        add_operand(l, slot, vgpr(reg));
    for (unsigned reg = 0; options->far && reg < options->sgprs; reg++)
        add_operand(l, slot, sgpr(reg));
    if (options->far && slot->kind != OPERAND_VGPR)
        VEC_EACH (constant, options->constants)
            add_operand(l, slot, immediate(*constant));
}

// ---- Immediates.

static void add_immediate(Lister *l, int64_t value)
{
    Inst inst = *l->inst;
    if (value <= -MOST_OFFSET || value >= MOST_OFFSET)
        return;
    *(inst.encoding == ENC_SOPK ? &inst.simm16 : &inst.memory.offset) = (int32_t)value;
    if (add(l, inst.encoding == ENC_SOPK ? VARIANT_CONSTANT : VARIANT_OFFSET, inst) && !value &&
        l->inst->memory.offset)
        VEC_LAST(l->variants).likeness = 1;
}

static void add_immediates(Lister *l)
{
    int64_t own = l->inst->encoding == ENC_SOPK ? l->inst->simm16 : l->inst->memory.offset;
    const int64_t near[] = {0,       own + 4, own - 4, own + 8, own - 8, own + 16, own - 16,
                            own + 1, own - 1, own * 4, own / 4, own * 2, own / 2,  -own};
    const int64_t paired[] = {own & 0xFF, own & 0xFF00, own + 256, own - 256,
                              own >> 8 | (own & 0xFF) << 8};
    for (size_t i = 0; !l->options->far && i < COUNT_OF(near); i++)
        add_immediate(l, near[i]);
    for (size_t i = 0;
         !l->options->far && opcode_has(l->inst->opcode, OPF_PAIR) && i < COUNT_OF(paired); i++)
        add_immediate(l, paired[i]);
    if (!l->options->far)
        return;
    for (int dwords = -FAR_DWORDS; dwords <= FAR_DWORDS; dwords++)
        add_immediate(l, own + 4 * dwords);
    VEC_EACH (constant, l->options->constants) {
        add_immediate(l, (int32_t)*constant);
        add_immediate(l, 4 * (int64_t)*constant);
    }
}

static void add_far_forms(Lister *l)
{
    Inst inst = *l->inst;
    for (int by = -BRANCH_REACH; by <= BRANCH_REACH && opcode_has(inst.opcode, OPF_BRANCH); by++) {
        inst.simm16 = l->inst->simm16 + by;
        add(l, VARIANT_TARGET, inst);
    }
    for (inst.dpp.control = 0;
         inst.extension == EXTENSION_DPP16 && inst.dpp.control <= LAST_DPP_CONTROL;
         inst.dpp.control++)
        add(l, VARIANT_LANES, inst);
    for (unsigned bit = 0; bit < 8U * l->inst->size && !opcode_has(l->inst->opcode, OPF_BRANCH);
         bit++) {
        uint32_t words[INST_MAX_WORDS];
        memcpy(words, l->inst->words, sizeof words);
        words[bit / 32] ^= 1U << bit % 32;
        if (isa_decode(l->options->target, (const uint8_t *)words, sizeof words, &inst) &&
            inst.opcode == l->inst->opcode)
            add(l, VARIANT_ENCODING, inst);
    }
}

// ---- Meanings that no instruction has.

static bool rounds(const Uop *op)
{
    return op->kind == UOP_FCONVERT || op->kind == UOP_FROM_INT || op->kind == UOP_FROUND ||
           (op->kind >= UOP_FADD && op->kind <= UOP_FMAD);
}

static void add_meanings(Lister *l, const UopList *uops)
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
    Lister l = {inst, options, variants};
    variants->count = 0;
    add_opcodes(&l);
    for (size_t n = 0; n < COUNT_OF(inst->src); n++)
        add_operands(&l, &inst->src[n]);
    add_operands(&l, &inst->memory.address);
    add_operands(&l, &inst->memory.soffset);
    if (inst->encoding == ENC_SOPK || inst->encoding == ENC_SMEM ||
        (inst->encoding >= ENC_DS && inst->encoding < ENC_MIMG))
        add_immediates(&l);
    if (options->far) {
        add_far_forms(&l);
    } else {
        add_fields(&l);
        add_skips(&l);
        add_swaps(&l);
        add_meanings(&l, &lifted->uops);
    }
    if (variants->count)
        qsort(variants->items, variants->count, sizeof(InstVariant), likeliest_first);
}

unsigned variant_rarity(const InstVariant *variant)
{
    switch (variant->kind) {
    case VARIANT_OPCODE: return MIN(-variant->likeness / 2, 8);
    case VARIANT_MODIFIER:
    case VARIANT_OFFSET: return variant->likeness ? 0 : 4;
    case VARIANT_ROUNDING: return variant->rounding ? 6 : 0;
    case VARIANT_CHANNELS:
    case VARIANT_ORDER: return 1;
    case VARIANT_SKIPPED: return 2;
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

char *variant_text(const InstVariant *variant, Target target)
{
    Text text = {0};
    if (variant->kind == VARIANT_ROUNDING || variant->kind == VARIANT_RULE ||
        variant->kind == VARIANT_SKIPPED)
        return NULL;
    isa_print(target, &variant->inst, &text);
    return text_take(&text);
}
