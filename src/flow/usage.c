// Tells from each instruction what its operands are for.
#include "base/bits.h"
#include "follow.h"
#include "isa/target_rules.h"

enum {
    AREAS_MAX = 256, // more are left as null descriptors
    SLOT_OFFSET_MAX = 65536,
    RECORD_GRANULE = 16,
};

InputRegion *usage_add_area(Usage *usage)
{
    VEC_PUSH(&usage->areas, NEW(InputRegion));
    return VEC_LAST(&usage->areas);
}

void usage_free(Usage *usage)
{
    VEC_EACH (area, &usage->areas) {
        map_free(&(*area)->slots, free);
        free(*area);
    }
    VEC_FREE(&usage->areas);
}

// NULL where the value is none of ours to choose.
static InputDword *note(KnownValue value, Use use)
{
    InputRegion *area = value.area;
    if (area && value.per_lane && use < USE_BARYCENTRIC)
        area->lane_use = MAX(area->lane_use, use);
    if (!area || value.per_lane || value.offset >= SLOT_OFFSET_MAX || value.offset % 4)
        return NULL;
    InputDword *slot = area_slot(area, value.offset);
    if (!slot)
        map_put(&area->slots, value.offset, slot = NEW(InputDword));
    slot->use = MAX(slot->use, use);
    slot->dwords = MAX(slot->dwords, 1);
    slot->repeats |= value.repeats;
    area->extent = MAX(area->extent, value.offset + 4);
    return slot;
}

// Gives what the pointer or descriptor that starts at `first` refers to, or NULL.
static InputRegion *note_reference(Usage *usage, KnownValue first, Use use, unsigned dwords)
{
    if (first.area == usage->vgprs)
        return NULL;
    InputDword *slot = usage->areas.count < AREAS_MAX ? note(first, use) : NULL;
    if (!slot)
        return NULL;
    slot->dwords = MAX(slot->dwords, dwords);
    for (unsigned i = 1; i < dwords; i++) {
        first.offset += 4;
        note(first, USE_PART);
    }
    if (!slot->area && use != USE_SAMPLER)
        slot->area = usage_add_area(usage);
    return slot->area;
}

static InputRegion *note_pointer(Usage *usage, KnownValue low, KnownValue high)
{
    InputRegion *area = note_reference(usage, low, USE_POINTER, high.constant ? 1 : 2);
    if (area && high.constant) {
        area->fixed_high = true;
        area->high = high.number;
    }
    return area;
}

// Code may patch a descriptor, so it's placed by its first dword that is still a plain copy. One
// whose last dword the code supplies is only a pointer, if anything.
static InputRegion *note_descriptor(Usage *usage, const Path *path, const Operand *operand, Use use)
{
    if (!path_operand(path, operand, 3).area && use == USE_BUFFER)
        return note_pointer(usage, path_operand(path, operand, 0), path_operand(path, operand, 1));
    KnownValue first = path_operand(path, operand, 0);
    for (unsigned i = 1; i < operand->dwords && (first.changed || !first.area); i++) {
        KnownValue word = path_operand(path, operand, i);
        if (word.area && !word.changed && word.offset >= 4 * i) {
            first = word;
            first.offset -= 4 * i;
        }
    }
    return note_reference(usage, first, use, operand->dwords);
}

static KnownValue note_scalar_memory(Usage *usage, const Path *path, const Inst *inst,
                                     uint64_t flags)
{
    const Operand *base = &inst->memory.base;
    KnownValue low = path_operand(path, base, 0),
               offset = path_operand(path, &inst->memory.soffset, 0);
    InputRegion *area = flags & OPF_BUFFER ? note_descriptor(usage, path, base, USE_BUFFER)
                                           : note_pointer(usage, low, path_operand(path, base, 1));
    note(offset, USE_INTEGER);
    if (!area)
        return (KnownValue){0};
    KnownValue loaded = {area, .offset = low.number + inst->memory.offset + offset.number,
                         .repeats = low.indexed || !offset.constant};
    area->indexed |= loaded.repeats;
    if (loaded.offset < SLOT_OFFSET_MAX)
        area->extent = MAX(area->extent, loaded.offset + 4 * MAX(inst->dst.dwords, 1));
    return loaded;
}

static KnownValue note_lane_access(InputRegion *area, const Inst *inst)
{
    uint64_t flags = opcode_info(inst->opcode)->flags;
    if (!area)
        return (KnownValue){0};
    area->indexed = true;
    area->written |= (flags & (OPF_STORE | OPF_ATOMIC)) != 0;
    area->atomic |= (flags & OPF_ATOMIC) != 0;
    if (flags & OPF_LOAD || image_opcode_has(inst->opcode, IMG_SAMPLER))
        area->lane_use = MAX(area->lane_use, USE_COPIED);
    return (KnownValue){area, .per_lane = true};
}

static void note_operand(const Path *path, const Operand *operand, Use use)
{
    for (unsigned i = 0; i < operand->dwords; i++) {
        // A number that has been added to or masked has had its say already.
        KnownValue value = path_operand(path, operand, i);
        if (!value.changed)
            note(value, use);
    }
}

static KnownValue note_buffer_access(Usage *usage, const Path *path, const Inst *inst,
                                     uint64_t flags)
{
    const Operand *address = &inst->memory.address;
    InputRegion *area = note_descriptor(usage, path, &inst->memory.base, USE_BUFFER);
    if (!area && inst->memory.addr64)
        area = note_pointer(usage, path_operand(path, address, 0), path_operand(path, address, 1));
    note_operand(path, address, USE_INTEGER);
    note_operand(path, &inst->memory.soffset, USE_INTEGER);
    if (area && inst->memory.idxen) {
        uint32_t end = inst->memory.offset + 4 * MAX(inst->dst.dwords, inst->src[0].dwords);
        area->stride = MAX(area->stride, round_up(MAX(end, 1), RECORD_GRANULE));
    }
    if (area && inst->encoding == ENC_MUBUF && flags & OPF_FORMAT)
        area->formatted = true;
    return note_lane_access(area, inst);
}

static KnownValue note_global_access(Usage *usage, const Path *path, const Inst *inst)
{
    const Operand *base = &inst->memory.base, *address = &inst->memory.address;
    const Operand *pointer = base->kind == OPERAND_SGPR ? base : address;
    InputRegion *area =
        note_pointer(usage, path_operand(path, pointer, 0), path_operand(path, pointer, 1));
    note_operand(path, address, USE_INTEGER);
    return note_lane_access(area, inst);
}

// Without DIM an instruction says only whether there's a layer; a cube is then as good as an array.
static Shape image_shape(const Inst *inst, Arch arch)
{
    static const Shape by_dim[8] = {SHAPE_1D,       SHAPE_2D,       SHAPE_3D, SHAPE_CUBE,
                                    SHAPE_1D_ARRAY, SHAPE_2D_ARRAY, SHAPE_2D, SHAPE_2D_ARRAY};
    if (target_rules(arch)->has_image_dim)
        return by_dim[inst->image.dim % COUNT_OF(by_dim)];
    return inst->image.da ? SHAPE_2D_ARRAY : SHAPE_2D;
}

static KnownValue note_image_access(Usage *usage, const Path *path, const Inst *inst, Arch arch)
{
    InputRegion *area = note_descriptor(usage, path, &inst->memory.base, USE_IMAGE);
    if (image_opcode_has(inst->opcode, IMG_SAMPLER))
        note_descriptor(usage, path, &inst->image.sampler, USE_SAMPLER);
    for (unsigned i = 0; i < MIN(inst->memory.address.dwords, IMAGE_MAX_ADDRESSES); i++) {
        Operand address = {OPERAND_VGPR, .dwords = 1, .reg = inst->image.addresses[i]};
        note_operand(path, &address,
                     image_opcode_has(inst->opcode, IMG_SAMPLER) ? USE_FLOAT : USE_INTEGER);
    }
    if (!area || inst->opcode == OP_image_get_resinfo)
        return (KnownValue){0};
    area->shape = MAX(area->shape, image_shape(inst, arch));
    area->compared |= image_opcode_has(inst->opcode, IMG_COMPARE);
    if (image_opcode_has(inst->opcode, IMG_SAMPLE))
        area->lane_use = USE_FLOAT; // integers can't be filtered
    return note_lane_access(area, inst);
}

// Moves and selections say nothing of what they carry.
static Use source_use(const Inst *inst, const Operand *source)
{
    static const char *const carriers[] = {"mov", "cndmask", "cselect", "lane", "swap"};
    const OpcodeInfo *info = opcode_info(inst->opcode);
    if (info->flags & OPF_INTERPOLATES)
        return source == inst->src ? USE_BARYCENTRIC : USE_NONE;
    if (info->flags & (OPF_STORE | OPF_ATOMIC) || info->encoding == ENC_EXP)
        return USE_COPIED;
    if (source->type == T_F32 || source->type == T_F64)
        return info->encoding == ENC_VOPC ? USE_THRESHOLD : USE_FLOAT;
    if (source->type == T_F16 || source->type == T_2F16)
        return USE_HALVES;
    if (info->encoding == ENC_VOPC)
        return USE_BOUND;
    if (info->encoding == ENC_SOPC || starts_with(info->name, "s_cmpk"))
        return USE_COUNT;
    for (size_t i = 0; i < COUNT_OF(carriers); i++)
        if (strstr(info->name, carriers[i]))
            return USE_NONE;
    return source->type == T_MASK || info->flags & OPF_JUMP ? USE_NONE : USE_INTEGER;
}

static void note_sources(Usage *usage, const Path *path, const Inst *inst, uint64_t flags)
{
    for (const Operand *source = inst->src; source < inst->src + COUNT_OF(inst->src); source++) {
        Use use = source_use(inst, source);
        if (use != USE_NONE)
            note_operand(path, source, use);
    }
    if (flags & OPF_INTERPOLATES && inst->interp.attribute < ATTRIBUTE_COUNT) {
        bool flat = inst->opcode == OP_v_interp_mov_f32;
        *(flat ? &usage->flat_attributes : &usage->attributes) |= 1U << inst->interp.attribute;
    }
    if (inst->opcode == OP_s_swappc_b64 && inst->dst.kind == OPERAND_SGPR &&
        path_operand(path, &inst->src[0], 0).area == usage->sgprs) {
        usage->calls_missing_code = true;
        usage->return_sgpr = inst->dst.reg;
    }
}

KnownValue note_uses(Usage *usage, const Path *path, const Inst *inst, Arch arch)
{
    uint64_t flags = opcode_info(inst->opcode)->flags;
    note_sources(usage, path, inst, flags);
    if (inst->encoding == ENC_MIMG)
        return note_image_access(usage, path, inst, arch);
    if (!(flags & (OPF_LOAD | OPF_STORE | OPF_ATOMIC)))
        return (KnownValue){0};
    switch (inst->encoding) {
    case ENC_SMEM: return note_scalar_memory(usage, path, inst, flags);
    case ENC_MUBUF:
    case ENC_MTBUF: return note_buffer_access(usage, path, inst, flags);
    case ENC_FLAT:
    case ENC_GLOBAL: return note_global_access(usage, path, inst);
    default: note_operand(path, &inst->memory.address, USE_INTEGER); return (KnownValue){0};
    }
}
