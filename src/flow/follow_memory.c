// Follows loads and stores: where in which region they go, and which fields they bring.
#include "base/bits.h"
#include "follow.h"
#include "isa/target_rules.h"

enum {
    PINNED_SCALE_MAX = 1024,
    NEAR_OFFSET = 16,  // within a record, or in a few bits
    FAR_OFFSET = 1024, // to another part of a table
};

// An access goes to `offset` and some multiple of `step`, in a record or from the region's start.
typedef struct {
    InputRegion *region; // NULL if it's unknown, or LDS
    uint32_t offset, step;
    bool in_records;
    bool varies; // from one run of the instruction to another, even as things are pinned
    bool unchecked;
} AccessPlace;

static FieldPart *note_in_address(UsageWalk *walk, const KnownTerm *term, Use use, bool unchecked)
{
    Usage *usage = walk->usage;
    if (term->field->use >= USE_INSTANCE)
        return NULL;
    use = term->kind == TERM_FACTOR ? USE_PITCH : use;
    FieldPart *part = usage_note(usage, term->field, term->bits, use);
    if (part) {
        part->axes |= term->axes;
        part->unchecked |= unchecked;
        LEARN(usage, part->scatters, part->scatters || opcode_has(walk->inst->opcode, OPF_STORE));
    }
    return part;
}

static void note_index(UsageWalk *walk, const KnownValue *index)
{
    EACH_TERM (term, index)
        note_in_address(walk, term, USE_INDEX, false);
}

// Each index that a whole wave shares gets an entry of its own, so each vertex attribute has its
// own buffer. Each offset in bytes gets a stretch of the region.
static void pin(Usage *usage, FieldPart *part, const KnownTerm *term, const AccessPlace *place)
{
    uint32_t most = part->bits >> __builtin_ctz(part->bits);
    uint32_t order = place->region ? ++place->region->pins : 1;
    bool is_near = most < 0xFFFF || place->in_records || !place->region || place->region->limit;
    uint32_t value = part->use == USE_INDEX ? order
                     : is_near              ? NEAR_OFFSET / term->scale
                                            : FAR_OFFSET * order / term->scale;
    part->pinned = value <= most && term->scale <= PINNED_SCALE_MAX ? value : 0;
    LEARN(usage, part->is_pinned, true);
}

static void add_term(UsageWalk *walk, AccessPlace *place, const KnownTerm *term)
{
    bool counts_bytes = term_is_exact(term) && term->scale &&
                        (term->scale < 4 || (term->scale == 4 && term->bits == ~UINT32_C(3)));
    FieldPart *part =
        note_in_address(walk, term, counts_bytes ? USE_OFFSET : USE_INDEX, place->unchecked);
    if (!term_is_exact(term))
        return;
    bool repeats = term->field->varies;
    bool is_offset = part && part->use == USE_OFFSET && counts_bytes;
    bool pins =
        is_offset || (part && part->use == USE_INDEX && !repeats && (int32_t)term->scale > 0);
    if (pins && !part->is_pinned)
        pin(walk->usage, part, term, place);
    if (part && part->is_pinned && (term->kind == TERM_ADDED || is_offset))
        place->offset += part->pinned * term->scale;
    if (!is_offset)
        place->step = common_step(place->step, term->scale);
    else if (repeats && part->pinned * term->scale >= FAR_OFFSET)
        place->step = common_step(place->step, SPREAD_OF_OFFSETS);
    place->varies |= repeats || !pins;
}

// The same instruction at another offset steps through an array.
static void add_offset(UsageWalk *walk, AccessPlace *place, const KnownValue *offset)
{
    Usage *usage = walk->usage;
    InputRegion *region = place->region;
    place->offset = offset->number + walk->inst->memory.offset;
    place->step = offset->step;
    place->varies = offset->step || place->in_records;
    EACH_TERM (term, offset)
        add_term(walk, place, term);
    if (!region)
        return;
    CodeWord *word = walk_word(walk);
    if (word->region == region && word->offset != place->offset) {
        place->step = common_step(place->step, place->offset - word->offset);
        place->offset = word->offset;
        place->varies = true;
    }
    word->region = region;
    word->offset = place->offset;
    if ((int32_t)place->offset < 0 && place->step) // it's one before an index
        place->offset += round_up(-place->offset, place->step);
    if (offset->axes)
        LEARN(usage, region->thread_step, MAX(region->thread_step, place->step));
    else
        LEARN(usage, region->item_step, MAX(region->item_step, place->step));
}

static void note_access(UsageWalk *walk, InputRegion *region)
{
    Opcode opcode = walk->inst->opcode;
    note_reached(walk, region);
    region->read |= !opcode_has(opcode, OPF_STORE);
    region->written |= opcode_has(opcode, OPF_STORE | OPF_ATOMIC);
    LEARN(walk->usage, region->atomic, region->atomic || opcode_has(opcode, OPF_ATOMIC));
}

// ---- What is loaded.

static InputField *field_at(UsageWalk *walk, const AccessPlace *place, uint32_t offset)
{
    Usage *usage = walk->usage;
    InputField *field = usage_field(usage, place->region, place->offset + offset);
    if (field) {
        LEARN(usage, field->stride, common_step(field->stride, place->step));
        LEARN(usage, field->in_records, field->in_records || place->in_records);
        LEARN(usage, field->varies, field->varies || place->varies || place->region->in_array);
    }
    return field;
}

// The `bits` of the dword that is `offset` bytes into the access.
static KnownValue loaded_bits(UsageWalk *walk, const AccessPlace *place, uint32_t offset,
                              uint32_t bits)
{
    const Machine *machine = walk->given->machine;
    if (!place->region)
        return known_nothing();
    uint64_t address = (place->region->address + (int32_t)(place->offset + offset)) & ~UINT64_C(3);
    uint32_t word;
    if (!place->region->address || !launch_gives(machine->launch, address))
        return known_field(field_at(walk, place, offset), bits);
    walk->loads_given = place->varies;
    if (place->varies || !memory_read(machine->memory, address, &word, sizeof word))
        return known_nothing();
    return known_constant((word & bits) >> __builtin_ctz(bits));
}

// One that may lie anywhere in its dword is any of them.
static KnownValue loaded_narrow(UsageWalk *walk, const AccessPlace *place, unsigned bytes)
{
    uint32_t bits = low_bits(8 * bytes);
    KnownValue value = loaded_bits(walk, place, 0, bits << 8 * (place->offset % 4));
    for (unsigned at = 0; at < 4 && place->step % 4; at += bytes) {
        KnownValue other = loaded_bits(walk, place, 0, bits << 8 * at);
        value = known_either(&value, &other);
    }
    EACH_TERM (term, &value)
        usage_note(walk->usage, term->field, UINT32_MAX, USE_BITS);
    return value;
}

static KnownValue loaded_channel(UsageWalk *walk, const AccessPlace *place, TexelFormat format,
                                 unsigned channel)
{
    uint32_t layout = texel_bytes(format) ? texel_layout(format) : 0;
    unsigned width = layout >> 8 * channel & 0xFF, first = 0;
    for (unsigned before = 0; before < channel; before++)
        first += layout >> 8 * before & 0xFF;
    if (!width)
        return known_nothing();
    KnownValue value = loaded_bits(walk, place, first / 32 * 4, low_bits(width) << first % 32);
    bool is_float = format.number == NUMBER_FLOAT;
    Use use = width == 32 && is_float                   ? USE_NONE
              : is_float && width < 32                  ? USE_HALVES
              : width == 32 && texel_is_integer(format) ? USE_INTEGER
                                                        : USE_BITS;
    EACH_TERM (term, &value)
        usage_note(walk->usage, term->field, UINT32_MAX, use);
    return texel_is_integer(format) || use == USE_NONE ? value : known_nothing();
}

static TexelFormat element_format(const UsageWalk *walk, const InputRegion *region)
{

    if (walk->inst->encoding != ENC_MTBUF)
        return region && region->has_format ? region->format
                                            : (TexelFormat){DATA_32_32_32_32, NUMBER_FLOAT};
    return texel_format_of_typed(walk->program->target.arch, walk->inst->memory.format);
}

static void set_result(UsageWalk *walk, unsigned dword, KnownValue value)
{
    const Operand *dst = &walk->inst->dst;
    if (dst->kind == OPERAND_SGPR && dword < dst->dwords && dst->reg + dword < REG_EXEC)
        walk->path->scalar[dst->reg + dword] = value;
    else if (dst->kind == OPERAND_VGPR && dword < dst->dwords)
        walk->path->vector[dst->reg + dword] = value;
}

static void note_counter(UsageWalk *walk, const KnownValue *value)
{
    const char *name = opcode_info(walk->inst->opcode)->name;
    EACH_TERM (term, value) {
        term->field->is_counter |= strstr(name, "_add") || strstr(name, "_inc");
        walk->usage->has_counter |= term->field->is_counter;
    }
}

static void take_loaded(UsageWalk *walk, const AccessPlace *place)
{
    const Inst *inst = walk->inst;
    uint64_t flags = opcode_info(inst->opcode)->flags;
    unsigned dwords = MAX(MAX(inst->dst.dwords, inst->src[0].dwords), 1U);
    TexelFormat format = element_format(walk, place->region);
    // An element is in range only as a whole.
    for (unsigned i = 0; flags & OPF_FORMAT && place->region && i < texel_bytes(format); i += 4)
        loaded_bits(walk, place, i, UINT32_MAX);
    for (unsigned i = 0; i < dwords; i++) {
        KnownValue value = flags & OPF_FORMAT ? loaded_channel(walk, place, format, MIN(i, 3))
                           : flags & (OPF_BYTE | OPF_SHORT)
                               ? loaded_narrow(walk, place, flags & OPF_BYTE ? 1 : 2)
                               : loaded_bits(walk, place, 4 * i, UINT32_MAX);
        if (flags & OPF_ATOMIC)
            note_whole(walk->usage, &value, USE_INTEGER);
        if (flags & OPF_ATOMIC && inst->dst.dwords)
            note_counter(walk, &value);
        bool is_plain = !(flags & OPF_D16) || !(flags & (OPF_FORMAT | OPF_HIGH));
        set_result(walk, i, is_plain ? value : known_nothing());
    }
}

// ---- Each kind of access.

static AccessPlace locate_scalar(UsageWalk *walk, KnownValue *offset)
{
    const Inst *inst = walk->inst;
    if (opcode_has(inst->opcode, OPF_BUFFER))
        return (AccessPlace){follow_buffer(walk, offset), .unchecked = true};
    return (AccessPlace){follow_pointer(walk, &inst->memory.base, offset), .unchecked = true};
}

static AccessPlace locate_in_buffer(UsageWalk *walk, KnownValue *offset)
{
    const Inst *inst = walk->inst;
    const Operand *address = &inst->memory.address;
    AccessPlace place = {follow_buffer(walk, offset), .in_records = inst->memory.idxen,
                         .unchecked = inst->memory.addr64};
    KnownValue first = walk_operand(walk, address, 0);
    if (inst->memory.addr64 && !place.region)
        return (AccessPlace){follow_pointer(walk, address, offset), .unchecked = true};
    if (inst->memory.idxen)
        note_index(walk, &first);
    if (inst->memory.offen || inst->memory.addr64) {
        KnownValue within = walk_operand(walk, address, inst->memory.idxen);
        *offset = known_sum(*offset, &within);
    }
    if (place.region) {
        InputRegion *region = place.region;
        bool formats = inst->encoding == ENC_MUBUF && opcode_has(inst->opcode, OPF_FORMAT);
        LEARN(walk->usage, region->has_records, region->has_records || place.in_records);
        LEARN(walk->usage, region->formatted, region->formatted || formats);
    }
    return place;
}

static AccessPlace locate_global(UsageWalk *walk, KnownValue *offset)
{
    const Operand *base = &walk->inst->memory.base, *address = &walk->inst->memory.address;
    bool has_base = base->kind == OPERAND_SGPR;
    AccessPlace place = {follow_pointer(walk, has_base ? base : address, offset),
                         .unchecked = true};
    KnownValue within = walk_operand(walk, address, 0);
    if (has_base)
        *offset = known_sum(*offset, &within);
    return place;
}

// Without DIM an instruction says only whether there's a layer; a cube is then as good as an array.
static TextureType image_type(const UsageWalk *walk)
{

    if (target_rules(walk->program->target.arch)->has_image_dim)
        return TEXTURE_1D + walk->inst->image.dim;
    return walk->inst->image.da ? TEXTURE_2D_ARRAY : TEXTURE_2D;
}

static KnownValue image_address(UsageWalk *walk, unsigned n)
{
    Operand operand = {OPERAND_VGPR, .dwords = 1, .reg = walk->inst->image.addresses[n]};
    return walk_operand(walk, &operand, 0);
}

static void note_coordinates(UsageWalk *walk)
{
    const Inst *inst = walk->inst;
    // Without DIM the operand has room for x alone, and an invented image has a y too.
    unsigned lacks_y = !target_rules(walk->program->target.arch)->has_image_dim &&
                       inst->opcode != OP_image_get_resinfo;
    for (unsigned i = 0; i < MIN(inst->memory.address.dwords + lacks_y, IMAGE_MAX_ADDRESSES); i++) {
        KnownValue coordinate = image_address(walk, i);
        if (!image_opcode_has(inst->opcode, IMG_SAMPLER))
            note_index(walk, &coordinate);
        else if (i || !image_opcode_has(inst->opcode, IMG_OFFSET))
            note_whole(walk->usage, &coordinate, inst->image.a16 ? USE_HALVES : USE_FLOAT);
    }
}

static void note_image(UsageWalk *walk, InputRegion *region)
{
    Usage *usage = walk->usage;
    Opcode opcode = walk->inst->opcode;
    bool has_level = image_opcode_has(opcode, IMG_MIP | IMG_SAMPLE | IMG_GET_LOD) &&
                     !image_opcode_has(opcode, IMG_LOD_ZERO);
    walk_word(walk)->region = region;
    if (!region->address && (opcode != OP_image_get_resinfo || !region->type))
        LEARN(usage, region->type, MAX(region->type, image_type(walk)));
    LEARN(usage, region->sampled, region->sampled || image_opcode_has(opcode, IMG_SAMPLE));
    LEARN(usage, region->compared, region->compared || image_opcode_has(opcode, IMG_COMPARE));
    LEARN(usage, region->has_levels, region->has_levels || has_level);
    note_access(walk, region);
}

// An image's fields are the dwords of a texel.
static void follow_image_access(UsageWalk *walk)
{
    const Inst *inst = walk->inst;
    AccessPlace place = {follow_image(walk), .varies = true};
    if (image_opcode_has(inst->opcode, IMG_SAMPLER))
        follow_sampler(walk);
    note_coordinates(walk);
    for (unsigned i = 0; i < inst->dst.dwords; i++)
        set_result(walk, i, known_nothing());
    if (!place.region)
        return;
    note_image(walk, place.region);
    if (inst->image.d16 || image_opcode_has(inst->opcode, IMG_COMPARE | IMG_GET_LOD) ||
        inst->opcode == OP_image_get_resinfo)
        return;
    unsigned count = 0, copies = image_opcode_has(inst->opcode, IMG_GATHER) ? 4 : 1;
    EACH_BIT (channel, inst->image.dmask & 15) {
        KnownValue value =
            loaded_channel(walk, &place, element_format(walk, place.region), channel);
        for (unsigned i = 0; i < copies; i++)
            set_result(walk, count++, value);
    }
}

// The addresses are a node's pointer, the ray's extent and origin, and its directions.
static void follow_ray(UsageWalk *walk)
{
    const Inst *inst = walk->inst;
    KnownValue node = image_address(walk, 0);
    InputRegion *region = follow_bvh(walk, &node);
    unsigned extent = inst->opcode == OP_image_bvh64_intersect_ray ? 2 : 1;
    note_whole(walk->usage, &node, USE_NODE);
    if (extent == 2) {
        KnownValue high = image_address(walk, 1);
        clear_high_halves(walk->usage, &node, &high);
    }
    for (unsigned i = extent; i < extent + (inst->image.a16 ? 7 : 10); i++) {
        KnownValue number = image_address(walk, i);
        note_whole(walk->usage, &number,
                   inst->image.a16 && i > extent + 3 ? USE_HALVES : USE_FLOAT);
    }
    for (unsigned i = 0; i < inst->dst.dwords; i++)
        set_result(walk, i, known_nothing());
    if (!region)
        return;
    walk_word(walk)->region = region;
    LEARN(walk->usage, region->holds_bvh, true);
    note_access(walk, region);
}

void follow_access(UsageWalk *walk)
{
    const Inst *inst = walk->inst;
    for (const Operand *data = inst->src; data < inst->src + 2; data++) {
        for (unsigned i = 0; i < data->dwords; i++) {
            KnownValue value = walk_operand(walk, data, i);
            note_whole(walk->usage, &value,
                       opcode_has(inst->opcode, OPF_ATOMIC) ? USE_INTEGER : USE_COPIED);
        }
    }
    KnownValue offset = {0};
    AccessPlace place = {0};
    switch (inst->encoding) {
    case ENC_MIMG:
        (image_opcode_has(inst->opcode, IMG_RAY) ? follow_ray : follow_image_access)(walk);
        return;
    case ENC_SMEM: place = locate_scalar(walk, &offset); break;
    case ENC_MUBUF:
    case ENC_MTBUF: place = locate_in_buffer(walk, &offset); break;
    case ENC_FLAT:
    case ENC_GLOBAL: place = locate_global(walk, &offset); break;
    default:
        offset = walk_operand(walk, &inst->memory.address, 0);
        place.unchecked = true;
        break;
    }
    KnownValue soffset = walk_operand(walk, &inst->memory.soffset, 0);
    offset = known_sum(offset, &soffset);
    if (place.region)
        note_access(walk, place.region);
    if (place.region || inst->encoding == ENC_DS || inst->encoding == ENC_SCRATCH)
        add_offset(walk, &place, &offset);
    take_loaded(walk, &place);
}
