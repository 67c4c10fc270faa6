// Tells which field, or which given address, an instruction's pointer or descriptor comes from.
#include "base/bits.h"
#include "follow.h"
#include "image/texture.h"
#include "isa/bvh.h"
#include "isa/descriptor.h"
#include "isa/target_rules.h"

enum { LEAST_ADDRESS = 0x10000, PITCH_OF_RECORDS = 16 };

static void read_words(UsageWalk *walk, const Operand *operand, unsigned count, KnownValue *words)
{
    for (unsigned i = 0; i < count; i++)
        words[i] = walk_operand(walk, operand, i);
}

static bool has_word_of(const KnownValue *value, const InputField *first, unsigned dword)
{
    EACH_TERM (term, value)
        if (term->field->region == first->region &&
            term->field->offset == first->offset + 4 * dword)
            return true;
    return false;
}

// How likely it is that this term of an address's low half is the pointer; 0 if it can't be.
static unsigned pointer_score(const Usage *usage, const KnownTerm *term, const KnownValue *high)
{
    const InputField *field = term->field;
    if (!term_is_in_place(term) || (term->bits | 0xFF) != UINT32_MAX ||
        field->region == usage->vgprs || field->region == usage->attributes ||
        field->use == USE_GROUP)
        return 0;
    bool has_high = has_word_of(high, field, 1);
    return has_high || !high->count ? 1 + 2 * has_high + (field->target != NULL) : 0;
}

// What one instruction reaches by several fields is one region, of which each has a copy. That
// also makes a linked list a region that leads to itself.
static InputRegion *attach(Usage *usage, InputField *field, Use use, unsigned dwords,
                           InputRegion *earlier)
{
    if (!field->target) {
        bool shares = earlier && !earlier->address && earlier->use == use;
        if (!(field->target = shares ? earlier : usage_add_region(usage, use)))
            return NULL;
        field->copy = field->target->copies++;
        usage->version++;
    }
    InputRegion *region = field->target;
    usage_note(usage, field, UINT32_MAX, use);
    LEARN(usage, field->dwords, MAX(field->dwords, dwords));
    LEARN(usage, region->use, MAX(region->use, use));
    LEARN(usage, region->in_array, region->in_array || field->varies);
    return region;
}

static InputRegion *fixed_region(UsageWalk *walk, uint64_t address, Use use)
{
    uint64_t key = address | (uint64_t)use << 48;
    InputRegion *region = map_get(&walk->fixed_regions, key);
    if (!region && address >= LEAST_ADDRESS && (region = usage_add_region(walk->usage, use))) {
        region->address = address;
        region->copies = 1;
        map_put(&walk->fixed_regions, key, region);
    }
    return region;
}

// An address that moves on with a loop stays in the region where it began.
static InputRegion *at_given_address(UsageWalk *walk, const KnownValue words[2], Use use,
                                     KnownValue *rest)
{
    uint64_t address = (words[0].number | (uint64_t)words[1].number << 32) & ADDRESS_MASK;
    InputRegion *region = walk_word(walk)->region;
    if (!region || !region->address || use != USE_POINTER ||
        address - region->address >= LEAST_ADDRESS)
        region = fixed_region(walk, address, use);
    rest->number = region ? address - region->address : 0;
    return region;
}

// An offset of 64 bits is a small one.
void clear_high_halves(Usage *usage, const KnownValue *offset, const KnownValue *high)
{
    EACH_TERM (term, offset) {
        if (!has_word_of(high, term->field, 1) || term->field->target)
            continue;
        InputField *field = region_field(term->field->region, term->field->offset + 4);
        FieldPart *part = usage_note(usage, field, UINT32_MAX, USE_OFFSET);
        if (part)
            LEARN(usage, part->is_pinned, true);
    }
}

// Gives the field in `*base`, or NULL there if the address is given.
static InputRegion *follow_address(UsageWalk *walk, const KnownValue words[2], Use use,
                                   KnownValue *rest, InputField **base)
{
    Usage *usage = walk->usage;
    const KnownTerm *best = NULL;
    unsigned best_score = 0;
    EACH_TERM (term, &words[0]) {
        unsigned score = pointer_score(usage, term, &words[1]);
        best = score > best_score ? term : best;
        best_score = MAX(score, best_score);
    }
    *rest = words[0];
    *base = NULL;
    bool has_high = !words[1].count;
    if (has_high && (!best || words[0].number + LEAST_ADDRESS >= 2 * LEAST_ADDRESS))
        return at_given_address(walk, words, use, rest);
    InputRegion *region =
        best ? attach(usage, best->field, use, 2 - has_high, walk_word(walk)->region) : NULL;
    if (!region)
        return NULL;
    *base = best->field;
    if (has_high && !region->has_high) {
        LEARN(usage, region->has_high, true);
        region->high = words[1].number & 0xFFFF;
    }
    rest->count = 0;
    EACH_TERM (term, &words[0]) {
        bool is_other = term->kind == TERM_CHOSEN && best->kind == TERM_CHOSEN &&
                        pointer_score(usage, term, &words[1]);
        if (is_other)
            attach(usage, term->field, use, 2 - has_high, region);
        else if (term != best)
            rest->terms[rest->count++] = *term;
    }
    clear_high_halves(usage, rest, &words[1]);
    return region;
}

InputRegion *follow_pointer(UsageWalk *walk, const Operand *operand, KnownValue *rest)
{
    KnownValue words[2];
    InputField *base;
    read_words(walk, operand, 2, words);
    InputRegion *region = follow_address(walk, words, USE_POINTER, rest, &base);
    if (region)
        return region;
    *rest = known_constant(0);
    return walk_word(walk)->region;
}

void usage_walk_add_pointer(UsageWalk *walk, InputField *field, uint32_t pc)
{
    walk->pc = pc;
    CodeWord *word = walk_word(walk);
    word->region = attach(walk->usage, field, USE_POINTER, 2, word->region);
    if (word->region)
        note_reached(walk, word->region);
}

// ---- Buffers.

static void fix_stride(Usage *usage, InputRegion *region, uint32_t stride)
{
    if (region->code_strides)
        return;
    region->has_stride = region->code_strides = true;
    region->stride = stride;
    usage->version++;
}

// The code may keep only the address of a pointer's high half, and put a stride above it.
static void note_stride(UsageWalk *walk, InputRegion *region, const InputField *base,
                        const KnownValue *high, uint32_t stride)
{
    bool keeps_stride = false;
    EACH_TERM (term, high) {
        if (base && term->field->offset == base->offset + 4 &&
            term->field->region == base->region) {
            keeps_stride |= term->bits >> 16 != 0;
        } else if (term->scale == 1 << 16 && term_is_exact(term)) {
            usage_note(walk->usage, term->field, term->bits, USE_PITCH);
            stride = PITCH_OF_RECORDS;
        }
    }
    if (stride || !keeps_stride)
        fix_stride(walk->usage, region, stride);
}

static void note_size(Usage *usage, const InputRegion *region, const KnownValue *records)
{
    EACH_TERM (term, records) {
        FieldPart *part = usage_note(usage, term->field, term->bits, USE_SIZE);
        if (part && part->use == USE_SIZE && !part->sized) {
            part->sized = region;
            part->pinned = term_is_exact(term) ? term->scale : 1;
        }
    }
}

InputRegion *follow_buffer(UsageWalk *walk, KnownValue *rest)
{
    Usage *usage = walk->usage;
    Arch arch = walk->program->target.arch;
    KnownValue words[4];
    InputField *base;
    read_words(walk, &walk->inst->memory.base, 4, words);
    InputRegion *region = follow_address(walk, words, USE_BUFFER, rest, &base);
    if (!region)
        return NULL;
    const uint32_t numbers[] = {words[0].number, words[1].number, words[2].number, words[3].number};
    note_stride(walk, region, base, &words[1], field_read(arch, VSHARP_stride, numbers));
    for (unsigned i = 2; base && i < 4; i++)
        EACH_TERM (first, &words[0])
            if (first->field->target == region && has_word_of(&words[i], first->field, i))
                attach(usage, first->field, USE_BUFFER, i + 1, region);
    if (!base || !has_word_of(&words[2], base, 2))
        note_size(usage, region, &words[2]);
    if (!base && known_is_constant(&words[2]))
        LEARN(usage, region->limit,
              MAX(region->limit, (uint64_t)numbers[2] * MAX(region->stride, 1)));
    if (known_is_constant(&words[3])) {
        LEARN(usage, region->has_format, true);
        region->format = texel_format_of_vsharp(arch, numbers);
    }
    return region;
}

// ---- Images, samplers, BVHs and code.

// Code may patch a descriptor, so it's placed by the first dword that is still a plain copy.
static InputRegion *follow_copied(UsageWalk *walk, const KnownValue *words, unsigned count, Use use,
                                  InputRegion *earlier)
{
    Usage *usage = walk->usage;
    InputRegion *found = NULL;
    for (unsigned i = 0; i < count && !found; i++) {
        EACH_TERM (term, &words[i]) {
            InputRegion *holder = term->field->region;
            if (!term_is_in_place(term) || term->bits != UINT32_MAX || holder == usage->vgprs ||
                holder == usage->attributes || term->field->offset < 4 * i)
                continue;
            InputField *first = usage_field(usage, holder, term->field->offset - 4 * i);
            earlier = found = attach(usage, first, use, count, earlier);
        }
    }
    return found;
}

static InputRegion *given_image(UsageWalk *walk, const KnownValue words[8])
{
    uint32_t numbers[8];
    for (unsigned i = 0; i < 8; i++) {
        if (!known_is_constant(&words[i]))
            return NULL;
        numbers[i] = words[i].number;
    }
    Texture texture;
    if (!texture_decode(&texture, walk->program->target.arch, numbers, &(Error){0}) ||
        !texture.levels)
        return NULL;
    InputRegion *region = fixed_region(walk, texture.address, USE_IMAGE);
    if (region && !region->has_format) {
        memcpy(region->tsharp, numbers, sizeof numbers);
        region->has_format = true;
        region->format = texture.format;
        region->type = texture.type;
    }
    return region;
}

InputRegion *follow_image(UsageWalk *walk)
{
    const Operand *operand = &walk->inst->memory.base;
    unsigned count = MIN(operand->dwords, 8);
    KnownValue words[8] = {0};
    read_words(walk, operand, count, words);
    InputRegion *region = follow_copied(walk, words, count, USE_IMAGE, walk_word(walk)->region);
    return region ? region : given_image(walk, words);
}

void follow_sampler(UsageWalk *walk)
{
    KnownValue words[4];
    read_words(walk, &walk->inst->image.sampler, 4, words);
    CodeWord *word = walk_word(walk);
    word->sampler = follow_copied(walk, words, 4, USE_SAMPLER, word->sampler);
    if (word->sampler)
        note_reached(walk, word->sampler);
}

// A pointer that the code has shifted down, to make a descriptor's base or a node's pointer.
static InputRegion *follow_shifted(UsageWalk *walk, const KnownValue *value, unsigned shift)
{
    Usage *usage = walk->usage;
    EACH_TERM (term, value)
        if (term->bits >> 31 && (uint64_t)term->scale << shift == (term->bits & -term->bits) &&
            term->field->region != usage->vgprs && term->field->region != usage->attributes)
            return attach(usage, term->field, USE_POINTER, 2, walk_word(walk)->region);
    return NULL;
}

InputRegion *follow_bvh(UsageWalk *walk, const KnownValue *node)
{
    const Field *base = field_of(walk->program->target.arch, BVH_base_address);
    KnownValue words[4];
    read_words(walk, &walk->inst->memory.base, 4, words);
    InputRegion *region = follow_shifted(walk, &words[0], base->shift);
    if (region || !known_is_constant(&words[0]))
        return region ? region : follow_copied(walk, words, 4, USE_BVH, walk_word(walk)->region);
    uint64_t address = field_get(base, (uint32_t[]){words[0].number, words[1].number});
    return address ? fixed_region(walk, address, USE_POINTER)
                   : follow_shifted(walk, node, __builtin_ctz(BVH_NODE_BYTES) - BVH_KIND_BITS);
}

void follow_missing_code(UsageWalk *walk)
{
    const Inst *inst = walk->inst;
    KnownValue words[2];
    read_words(walk, &inst->src[0], 2, words);
    if (words[0].count != 1 || words[0].number || !has_word_of(&words[1], words[0].terms->field, 1))
        return;
    InputRegion *region = follow_copied(walk, words, 2, USE_CODE, NULL);
    if (!region)
        return;
    note_reached(walk, region);
    if (inst->dst.kind == OPERAND_SGPR)
        region->return_sgpr = inst->dst.reg;
}

void note_reached(UsageWalk *walk, InputRegion *region)
{
    VEC_EACH (pc, &region->pcs)
        if (*pc == walk->pc)
            return;
    VEC_PUSH(&region->pcs, walk->pc);
    walk->usage->version++;
    if (walk->given->constrain && !region->address)
        walk->given->constrain(walk->given->context, region, walk->pc);
}
