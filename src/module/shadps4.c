// shadPS4's modules, as of 0aea6ef. It numbers resources before it drops dead code, and gathers
// what s_load would fetch into one flat buffer.
#include <spirv/unified1/GLSL.std.450.h>

#include "base/limits.h"
#include "infer.h"

enum { USER_SGPRS = 16, PUSH_DWORDS = 30, PUSH_FIRST_SGPR = 4, CLIP_PLANE_BYTES = 128 };

#define METAL_BIAS (1.F / 127500) // makes Apple's GPUs round to 8 bits as others do

// ---- The flat buffer.

typedef struct {
    OriginId pointer, dword;
    uint64_t offset;
} TableRead;

typedef VEC(TableRead) TableReads;

static int by_table_and_offset(const void *a, const void *b)
{
    const TableRead *first = a, *second = b;
    if (first->pointer != second->pointer)
        return first->pointer < second->pointer ? -1 : 1;
    return (first->offset > second->offset) - (first->offset < second->offset);
}

static TableReads find_table_reads(ModuleLayout *layout)
{
    const Origins *origins = layout->origins;
    TableReads reads = {0};
    VEC_EACH (access, &origins->accesses) {
        if (access->path != THROUGH_POINTER || !access_is_scalar(access) || access_writes(access) ||
            access->in_fetch_shader)
            continue;
        if (!origin_has_fixed_offset(origins, access->results[0])) {
            if (layout_buffer_named(layout, "bda_pagetable"))
                set_reason(&layout->doubt, "the load at 0x%x goes through shadPS4's page table",
                           access->pc);
            continue;
        }
        OriginId pointer = origin_source(origins, access->base[0]);
        if (pointer != origin_unmerged(origins, access->base[0]))
            set_reason(
                &layout->uncompared,
                "shadPS4 gathers the load at 0x%x before the draw, without the arithmetic on "
                "its pointer, and the module doesn't show that",
                access->pc);
        for (unsigned i = 0; i < access->result_count; i++)
            VEC_PUSH(&reads, (TableRead){pointer, access->results[i],
                                         origin_node(origins, access->results[i])->number});
    }
    if (reads.count)
        qsort(reads.items, reads.count, sizeof *reads.items, by_table_and_offset);
    return reads;
}

// A table's dwords by offset, and then the tables that they point at.
static void flatten_table(const TableReads *reads, OriginId pointer, Words *flat)
{
    size_t low = 0, high = reads->count, first = flat->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reads->items[middle].pointer < pointer)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i < reads->count && reads->items[i].pointer == pointer; i++)
        if (i == low || reads->items[i].offset != reads->items[i - 1].offset)
            VEC_PUSH(flat, reads->items[i].dword);
    for (size_t i = first, end = flat->count; i < end; i++)
        flatten_table(reads, flat->items[i], flat);
}

static Words flatten(ModuleLayout *layout)
{
    TableReads reads = find_table_reads(layout);
    Words flat = {0};
    for (unsigned reg = 0; reg < USER_SGPRS; reg++)
        VEC_PUSH(&flat, origin_of_entry_sgpr(reg));
    for (unsigned reg = 0; reg < USER_SGPRS; reg++)
        flatten_table(&reads, origin_of_entry_sgpr(reg), &flat);
    VEC_FREE(&reads);
    return flat;
}

// ---- Buffers.

static bool is_buffer(const Origins *origins, const GuestAccess *access)
{
    (void)origins;
    return access->path == THROUGH_BUFFER && !access->in_fetch_shader;
}

// A descriptor is known by where its first dword is from, unless the code holds all of it.
static bool is_same_buffer(const Origins *origins, const GuestAccess *a, const GuestAccess *b)
{
    OriginId source = origin_source(origins, a->base[0]);
    return source == ORIGIN_UNKNOWN ? access_has_same_base(origins, a, b)
                                    : source == origin_source(origins, b->base[0]);
}

// Each group has its own part of the buffer that stands for LDS.
static uint32_t read_lds_in_buffer(ModuleLayout *layout)
{
    const SpirvModule *spirv = layout->module->spirv;
    VEC_EACH (product, &spirv->instructions) {
        uint32_t bytes = module_number(spirv, spirv_operand(product, 1));
        if (product->op != SpvOpIMul || bytes > LIMIT_LDS_BYTES ||
            strcmp(spirv_name(spirv, spirv_operand(product, 0)), "workgroup_index") != 0)
            continue;
        layout->lds_bytes = bytes;
        add_phrase(&layout->assumed, "%u bytes of LDS", bytes);
        break;
    }
    return layout->lds_bytes;
}

static void add_own_buffer(ModuleLayout *layout, const BufferSlot *slot, const Words *flat)
{
    BufferRule rule = {slot, .kind = BUFFER_OF_DWORDS, .size = CLIP_PLANE_BYTES};
    if (!strcmp(slot->name, "srt_flatbuf")) {
        VEC_APPEND(&rule.dwords, flat->items, flat->count);
    } else if (!strcmp(slot->name, "gds_buffer")) {
        rule.kind = BUFFER_OF_GDS;
    } else if (!strcmp(slot->name, "ssbo_shmem")) {
        rule.kind = BUFFER_OF_LDS;
        rule.size = read_lds_in_buffer(layout);
    } else if (strcmp(slot->name, "clip_planes") != 0 && strcmp(slot->name, "bda_pagetable") != 0 &&
               strcmp(slot->name, "fault_buffer") != 0) {
        return;
    }
    VEC_PUSH(&layout->buffers, rule);
}

static void add_buffers(ModuleLayout *layout, const Words *flat)
{
    const Interface *interface = &layout->module->interface;
    Accesses guests = distinct_accesses(layout->origins, is_buffer, is_same_buffer);
    size_t slots = 0, next = 0;
    VEC_EACH (slot, &interface->buffers)
        slots += name_number(slot->name, "ssbo_") >= 0;
    bool fits = layout_expect_count(layout, "buffers", slots, guests.count);
    VEC_EACH (slot, &interface->buffers) {
        if (name_number(slot->name, "ssbo_") < 0)
            add_own_buffer(layout, slot, flat);
        else if (fits)
            layout_add_specialised_buffer(layout, slot, 0, guests.items[next++], is_same_buffer);
    }
    VEC_FREE(&guests);
}

// ---- Images. Their names end in the descriptor's place in the flat buffer.

static bool is_named_by(const ModuleLayout *layout, const ImageSlot *slot, const Words *flat,
                        const GuestAccess *access)
{
    const Origins *origins = layout->origins;
    const char *kind = strchr(slot->name, '_');
    if (!kind || access->path != THROUGH_IMAGE)
        return false;
    bool is_sampler = slot->kind == SLOT_SAMPLER;
    if (is_sampler && !image_opcode_has(access->inst.opcode, IMG_SAMPLER))
        return false;
    if (starts_with(kind, "_sampinline:")) {
        uint64_t low = origin_node(origins, access->sampler[0])->number,
                 high = origin_node(origins, access->sampler[1])->number;
        return strtoull(kind + strlen("_sampinline:"), NULL, 16) == (low | high << 32);
    }
    // Code may clear an S#'s anisotropy in its first dword, so the second tells too.
    size_t place = name_number(kind, is_sampler ? "_sampsgpr:" : "_img");
    const OriginId *words = is_sampler ? access->sampler : access->base;
    return place + 1 < flat->count && place < flat->count &&
           (origin_source(origins, words[0]) == flat->items[place] ||
            origin_source(origins, words[1]) == flat->items[place + 1]);
}

static bool has_extended(const SpirvModule *spirv, enum GLSLstd450 which)
{
    VEC_EACH (instruction, &spirv->instructions)
        if (instruction->op == SpvOpExtInst && spirv_operand(instruction, 1) == which)
            return true;
    return false;
}

static void guess_sampler(ModuleLayout *layout, const GuestAccess *access)
{
    const SpirvModule *spirv = layout->module->spirv;
    bool may_scale =
             module_has_op(spirv, SpvOpImageQuerySizeLod) && module_has_op(spirv, SpvOpFDiv),
         may_degamma = has_extended(spirv, GLSLstd450Pow);
    unsigned way = layout_guess(layout, GUESS_SAMPLER, access->pc, 1 + may_scale + may_degamma);
    DescriptorRule *rule = layout_rule(layout, access);
    rule->unnormalized = way == 1 && may_scale;
    rule->degamma = way && !rule->unnormalized;
    if (way)
        add_phrase(&layout->assumed, "the S# at 0x%x %s", access->pc,
                   rule->degamma ? "undoes gamma" : "takes coordinates in texels");
}

// One T# with and without `da` is two images of one name, of which the arrayed says more.
static void add_image(ModuleLayout *layout, const ImageSlot *slot, const Words *flat)
{
    const GuestAccess *found = NULL;
    VEC_EACH (access, &layout->origins->accesses)
        if (is_named_by(layout, slot, flat, access) &&
            (!found || (access_writes(access) && !access_writes(found))))
            found = access;
    if (!found) {
        set_reason(&layout->gap, "no instruction takes the descriptor that %s is named for",
                   slot->name);
        return;
    }
    for (uint32_t element = 0; element < MIN(slot->elements, TEXTURE_MAX_LEVELS); element++)
        layout_add_image(layout, slot, element, found);
    if (slot->kind == SLOT_SAMPLER) {
        guess_sampler(layout, found);
    } else if (slot->is_layered || !layout_rule(layout, found)->type) {
        layout_read_image_type(layout, slot, found);
        layout_read_stored_selects(layout, &(ImageRule){slot, .access = found});
    }
}

// An FMASK gets no binding: the module takes each sample to have a colour of its own.
static void doubt_unbound_images(ModuleLayout *layout, const Words *flat)
{
    VEC_EACH (access, &layout->origins->accesses) {
        bool is_bound = access->path != THROUGH_IMAGE || access_writes(access);
        VEC_EACH (slot, &layout->module->interface.images)
            is_bound |= slot->kind != SLOT_SAMPLER && is_named_by(layout, slot, flat, access);
        if (!is_bound)
            set_reason(&layout->doubt,
                       "the module has no image for the instruction at 0x%x, as for an FMASK",
                       access->pc);
    }
}

// ---- Push constants. Gives the user SGPRs that the module reads.

static uint64_t fill_push(ModuleLayout *layout)
{
    const SpirvModule *spirv = layout->module->spirv;
    OriginId push[PUSH_DWORDS] = {0};
    uint64_t named = 0;
    VEC_EACH (load, &spirv->instructions) {
        int reg = load->op == SpvOpLoad ? name_number(spirv_name(spirv, load->result), "ud_") : -1;
        if (reg < 0 || reg >= USER_SGPRS)
            continue;
        Chain chain = module_chain(spirv, spirv_operand(load, 0));
        uint32_t place = 4 * (module_number(spirv, chain.indices[0]) - PUSH_FIRST_SGPR) +
                         module_number(spirv, chain.indices[1]);
        push[PUSH_FIRST_SGPR + place % USER_SGPRS] = origin_of_entry_sgpr(reg);
        named |= UINT64_C(1) << reg;
    }
    // A module that has lost those names still packs the ones that are live, in order.
    uint64_t live = origins_live_sgprs(layout->origins) & ~origins_resource_sgprs(layout->origins);
    OriginId *next = push + PUSH_FIRST_SGPR;
    EACH_BIT (reg, named ? 0 : live & low_bits(USER_SGPRS))
        *next++ = origin_of_entry_sgpr(reg);
    VEC_APPEND(&layout->push, push, PUSH_DWORDS);
    return named;
}

// ---- Vertex inputs.

static bool is_fetch(const Origins *origins, const GuestAccess *access)
{
    (void)origins;
    return access->in_fetch_shader && access->path == THROUGH_BUFFER && !access_is_scalar(access);
}

static void add_inputs(ModuleLayout *layout)
{
    Accesses fetches = distinct_accesses(layout->origins, is_fetch, NULL);
    VEC_EACH (slot, &layout->module->interface.inputs) {
        int number =
            MAX(name_number(slot->name, "vs_in_attr"), name_number(slot->name, "vs_instance_attr"));
        if (starts_with(slot->name, "cldist_attr")) {
            VEC_PUSH(&layout->inputs, (InputRule){slot, .kind = INPUT_OF_ONES});
        } else if (number >= 0 && (size_t)number < fetches.count) {
            const GuestAccess *fetch = fetches.items[number];
            VEC_PUSH(&layout->inputs,
                     (InputRule){slot, INPUT_OF_FETCH, .fetch = fetch, .lacks_selects = true});
            layout_read_fetch_selects(layout, &VEC_LAST(&layout->inputs));
        } else if (number >= 0) {
            set_reason(&layout->gap,
                       "%s comes from a fetch shader, whose .fetch.bin is not beside the dump",
                       slot->name);
        }
    }
    VEC_FREE(&fetches);
}

// A fetch shader's offsets become the draw's first vertex and instance, which the built-ins count.
static void find_draw_offsets(ModuleLayout *layout)
{
    const Program *program = layout->origins->program;
    Inst inst;
    for (uint32_t pc = program->fetch_pc; pc && pc < program->code_size;
         pc = program_next_instruction(program, pc))
        if (program_decode(program, pc, &inst) && inst.opcode == OP_v_add_i32 &&
            inst.src[0].kind == OPERAND_SGPR && inst.src[0].reg < USER_SGPRS)
            *(inst.dst.reg ? &layout->first_instance : &layout->first_vertex) =
                (Location){IN_SCALAR, inst.src[0].reg, 1};
}

// Invented state has v1 and v2 count instances one by one.
static void check_step_rates(ModuleLayout *layout)
{
    const SpirvModule *spirv = layout->module->spirv;
    const StageSlot *instance =
        interface_built_in(&layout->module->interface.inputs, SpvBuiltInInstanceIndex);
    VEC_EACH (quotient, &spirv->instructions)
        if (instance && quotient->op == SpvOpUDiv &&
            module_number(spirv, spirv_operand(quotient, 1)) != 1 &&
            spirv_operand(spirv_definition(spirv, spirv_operand(quotient, 0)), 0) ==
                instance->variable)
            set_reason(&layout->doubt, "the module divides the instance by a step rate");
}

static void infer(ModuleLayout *layout)
{
    Words flat = flatten(layout);
    add_buffers(layout, &flat);
    VEC_EACH (slot, &layout->module->interface.images)
        add_image(layout, slot, &flat);
    doubt_unbound_images(layout, &flat);
    layout_doubt_converted_texels(layout);
    VEC_FREE(&flat);
    layout->samplers_are_plain = true;

    uint64_t user = fill_push(layout) | origins_resource_sgprs(layout->origins);
    uint64_t below_system = user ? low_bits(64 - __builtin_clzll(user)) : 0;
    layout_find_group_ids(layout, origins_live_sgprs(layout->origins) & ~below_system);
    layout_read_lds(layout, "shared_mem_u16");
    layout_read_lds(layout, "shared_mem_u32");
    layout_read_lds(layout, "shared_mem_u64");

    add_inputs(layout);
    find_draw_offsets(layout);
    check_step_rates(layout);
    layout_map_attributes(layout, "fs_in_attr");
    layout_find_pixel_inputs(layout, NULL);
    const BufferSlot *planes = layout_buffer_named(layout, "clip_planes");
    layout_map_outputs(layout, &(OutputNames){"frag_color", "out_attr", .guesses_order = true,
                                              .has_other_positions = true, .keeps_locations = true,
                                              .has_export_formats = true,
                                              .adds_distances = planes && planes->is_used,
                                              .colour_bias = METAL_BIAS});
}

// Vulkan has these formats only in another order, and a module shuffles what it writes to suit.
static const uint8_t *host_order(unsigned data_format)
{
    static const uint8_t swapped[] = {2, 1, 0, 3}, reversed[] = {3, 2, 1, 0},
                         turned[] = {1, 2, 3, 0};
    switch (data_format) {
    case DATA_5_6_5:
    case DATA_1_5_5_5:
    case DATA_11_11_10: return swapped;
    case DATA_10_10_10_2: return reversed;
    case DATA_4_4_4_4: return turned;
    default: return NULL;
    }
}

const Emulator shadps4_emulator = {
    "shadPS4",
    "shadps4",
    {{"[cfvgehl]s_0x*_[0-9]*.bin", ".bin"}},
    .marks = {"push_data"},
    .infer = infer,
    .host_order = host_order,
};
