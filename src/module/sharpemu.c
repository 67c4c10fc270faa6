// SharpEmu's modules, as of 21f964a. It optimises nothing, and reads a V#'s stride and format as it
// runs. Its numbers count the other stage's resources too, so they're matched by first use.
#include "base/limits.h"
#include "infer.h"
#include "launch/prepare.h"

enum { SGPR_DWORDS = 256, SUBGROUP_SIZE = 32, INDEX_DEPTH = 4 };

static bool is_fetch(const Origins *origins, const GuestAccess *access)
{
    const Inst *inst = &access->inst;
    return origins->exports[EXPORT_POS0].channels && access->path == THROUGH_BUFFER &&
           opcode_has(inst->opcode, OPF_FORMAT) && !access_writes(access) && inst->memory.idxen &&
           !inst->memory.offen;
}

static bool is_memory(const Origins *origins, const GuestAccess *access)
{
    return access->path != THROUGH_IMAGE && !is_fetch(origins, access);
}

// One pointer in two ranges of SGPRs is two elements.
static bool is_same_element(const Origins *origins, const GuestAccess *a, const GuestAccess *b)
{
    return a->inst.memory.base.reg == b->inst.memory.base.reg &&
           origin_unmerged(origins, a->base[0]) == origin_unmerged(origins, b->base[0]);
}

static bool is_image(const Origins *origins, const GuestAccess *access)
{
    (void)origins;
    return access->path == THROUGH_IMAGE;
}

// The opening stores show which registers get each component of a built-in. -1 is none.
static void find_copies(const ModuleLayout *layout, SpvBuiltIn built_in, const char *file,
                        int regs[4])
{
    const SpirvModule *spirv = layout->module->spirv;
    const StageSlot *slot = interface_built_in(&layout->module->interface.inputs, built_in);
    uint32_t registers = module_variable(spirv, file);
    memset(regs, -1, 4 * sizeof *regs);
    VEC_EACH (store, &spirv->instructions) {
        if (!slot || store->op == SpvOpLoopMerge)
            break;
        const SpirvInstruction *part = module_uncast(spirv, spirv_operand(store, 1));
        if (store->op != SpvOpStore || part->op != SpvOpCompositeExtract)
            continue;
        Chain chain = module_chain(spirv, spirv_operand(store, 0));
        const SpirvInstruction *whole = spirv_definition(spirv, spirv_operand(part, 0));
        uint32_t reg = module_number(spirv, chain.indices[0]);
        if (chain.variable == registers && spirv_operand(whole, 0) == slot->variable &&
            reg < ENTRY_SGPRS)
            regs[spirv_operand(part, 1) % 4] = (int)reg;
    }
}

// Whether the entry SGPRs come from a buffer, and not from constants.
static bool reads_sgprs(const SpirvModule *spirv)
{
    VEC_EACH (instruction, &spirv->instructions) {
        if (instruction->op == SpvOpLoopMerge)
            break;
        if (instruction->op == SpvOpArrayLength)
            return true;
    }
    return module_variable(spirv, "guestBufferByteBias");
}

// A merged wave's own SGPRs are left 0, and so is each buffer's bias.
static void add_sgprs(ModuleLayout *layout, const BufferSlot *slot, uint32_t element)
{
    bool is_vertex = layout->module->interface.stage == SpvExecutionModelVertex;
    BufferRule rule = {slot, element, BUFFER_OF_DWORDS,
                       .size = UINT64_C(4) * (SGPR_DWORDS + slot->elements)};
    for (unsigned reg = 0; reg < ENTRY_SGPRS; reg++)
        VEC_PUSH(&rule.dwords, is_vertex && reg < MERGED_FIRST_USER_SGPR
                                   ? ORIGIN_ZERO
                                   : origin_of_entry_sgpr(reg));
    VEC_PUSH(&layout->buffers, rule);
}

static bool is_used(const Resources *used, uint32_t element)
{
    VEC_EACH (resource, used)
        if (resource->element == element)
            return true;
    return false;
}

static void add_buffers(ModuleLayout *layout, const BufferSlot *slot)
{
    const SpirvModule *spirv = layout->module->spirv;
    Resources used = module_resources_used(spirv, SpvStorageClassStorageBuffer);
    Accesses guests = distinct_accesses(layout->origins, is_memory, is_same_element);
    bool has_sgprs = used.count && reads_sgprs(spirv);
    if (has_sgprs)
        add_sgprs(layout, slot, used.items[0].element);
    layout->needs_real_state = !has_sgprs && guests.count;
    if (layout_expect_count(layout, "buffers", used.count - has_sgprs, guests.count))
        for (size_t i = 0; i < guests.count; i++) {
            const GuestAccess *access = guests.items[i];
            VEC_PUSH(
                &layout->buffers,
                (BufferRule){slot, used.items[i + has_sgprs].element,
                             access->path == THROUGH_BUFFER ? BUFFER_OF_VSHARP : BUFFER_AT_POINTER,
                             .access = access});
        }
    for (uint32_t element = 0; element < MIN(slot->elements, LIMIT_BUFFERS); element++)
        if (!is_used(&used, element))
            VEC_PUSH(&layout->buffers, (BufferRule){slot, element, BUFFER_OF_DWORDS, .size = 4});
    VEC_FREE(&used);
    VEC_FREE(&guests);
}

// Each image instruction has a binding of its own.
static void add_images(ModuleLayout *layout)
{
    Resources used = module_resources_used(layout->module->spirv, SpvStorageClassUniformConstant);
    Accesses guests = distinct_accesses(layout->origins, is_image, NULL);
    if (layout_expect_count(layout, "images", used.count, guests.count))
        for (size_t i = 0; i < used.count; i++) {
            const ImageSlot *slot = layout_image_slot(layout, used.items[i].variable);
            if (slot)
                layout_add_image(layout, slot, 0, guests.items[i]);
        }
    VEC_FREE(&used);
    VEC_FREE(&guests);
}

static bool is_fetched(const StageSlot *slot)
{
    return name_number(slot->name, "attr") >= 0;
}

// Whether it is the vertex or the instance, but for an offset.
static bool counts_vertices(const Origins *origins, OriginId index, unsigned depth)
{
    const OriginNode *node = origin_node(origins, index = origin_unmerged(origins, index));
    bool counts = node->kind == FROM_ENTRY_VGPR &&
                  (node->number == MERGED_VERTEX_VGPR || node->number == MERGED_INSTANCE_VGPR);
    bool passes_on = node->opcode == OP_v_cndmask_b32 || node->opcode == OP_v_mov_b32 ||
                     node->opcode == OP_v_add_nc_u32 || node->opcode == OP_v_add_co_u32 ||
                     node->opcode == OP_v_sad_u32;
    for (unsigned n = 0; passes_on && depth && !counts && n < node->arg_count; n++)
        counts = counts_vertices(origins, origin_arg(origins, index, n), depth - 1);
    return counts;
}

static void add_fetches(ModuleLayout *layout)
{
    Accesses fetches = distinct_accesses(layout->origins, is_fetch, NULL);
    layout_add_fetches(layout, &fetches, is_fetched);
    VEC_EACH (fetch, &fetches)
        if (!counts_vertices(layout->origins, (*fetch)->index, INDEX_DEPTH))
            set_reason(&layout->uncompared,
                       "SharpEmu makes a vertex input of the load at 0x%x, whose index is neither "
                       "the vertex nor the instance",
                       (*fetch)->pc);
    VEC_FREE(&fetches);
}

static void infer(ModuleLayout *layout)
{
    const Interface *interface = &layout->module->interface;
    const BufferSlot *slot = interface_slot(interface, 0, 0);
    if (slot)
        add_buffers(layout, slot);
    add_images(layout);
    add_fetches(layout);
    layout->subgroup_size = SUBGROUP_SIZE;
    layout->pushes_threads = true;

    int regs[4];
    if (interface->stage == SpvExecutionModelGLCompute) {
        find_copies(layout, SpvBuiltInWorkgroupId, "sgpr", regs);
        layout_set_group_ids(layout, regs);
        layout_read_lds(layout, "lds");
    }
    find_copies(layout, SpvBuiltInFragCoord, "vgpr", regs);
    layout_map_attributes(layout, NULL);
    layout_find_pixel_inputs(layout, regs);
    layout_map_outputs(layout, &(OutputNames){.colour = "mrt", .is_padded = true});
}

const Emulator sharpemu_emulator = {
    "SharpEmu",
    "sharpemu",
    {{"*.ir.txt", ".ir.txt"}},
    .other_suffix = ".msl",
    .marks = {"vgprPackedHalf"},
    .infer = infer,
};
