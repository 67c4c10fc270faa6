// KytyPS5's modules, as of 0d92ce4. It drops dead code before it numbers anything, and has one
// array for each kind of resource.
#include "infer.h"
#include "launch/prepare.h"

enum { MOST_USER_SGPRS = 32, MOST_WAYS = 24 };

// ---- Vertex fetches.

static bool depends_on(const Origins *origins, OriginId origin, OriginId part, unsigned depth)
{
    const OriginNode *node = origin_node(origins, origin);
    bool found = origin == part;
    for (unsigned n = 0; !found && depth && n < node->arg_count; n++)
        found = depends_on(origins, origin_arg(origins, origin, n), part, depth - 1);
    return found;
}

// Its index is chosen between the instance and the vertex, and its V# is from a table.
static bool is_fetch(const Origins *origins, const GuestAccess *access)
{
    const Inst *inst = &access->inst;
    OriginId index = origin_unmerged(origins, access->index);
    return inst->encoding == ENC_MUBUF && opcode_has(inst->opcode, OPF_FORMAT) &&
           !access_writes(access) && origin_node(origins, index)->opcode == OP_v_cndmask_b32 &&
           depends_on(origins, index, origin_of_entry_vgpr(MERGED_INSTANCE_VGPR), 3) &&
           origin_node(origins, origin_source(origins, access->base[0]))->kind == FROM_LOAD;
}

static bool is_live_fetch(const Origins *origins, const GuestAccess *access)
{
    return is_fetch(origins, access) && access_is_live(origins, access);
}

static bool has_fetched_inputs(const ModuleLayout *layout)
{
    VEC_EACH (slot, &layout->module->interface.inputs)
        if (starts_with(slot->name, "in_attr_"))
            return true;
    return false;
}

static bool is_fetched(const StageSlot *slot)
{
    return !slot->is_built_in;
}

static void add_fetches(ModuleLayout *layout)
{
    Accesses fetches = distinct_accesses(layout->origins, is_live_fetch, access_has_same_base);
    layout_add_fetches(layout, &fetches, is_fetched);
    VEC_FREE(&fetches);
}

// ---- The flat buffer: first what descriptors and pointers are made of, then other table reads.

typedef struct {
    const Origins *origins;
    bool *is_seen;
    Words flat;
} Gatherer;

static void gather(Gatherer *gatherer, OriginId origin)
{
    const Origins *origins = gatherer->origins;
    origin = origin_unmerged(origins, origin);
    const OriginNode *node = origin_node(origins, origin);
    if (gatherer->is_seen[origin] || !node->is_static)
        return;
    gatherer->is_seen[origin] = true;
    for (unsigned n = 0; n < node->arg_count; n++)
        gather(gatherer, origin_arg(origins, origin, n));
    if (node->kind == FROM_LOAD && origin_has_fixed_offset(origins, origin))
        VEC_PUSH(&gatherer->flat, origin);
}

static bool is_kept(const Origins *origins, const GuestAccess *access)
{
    return access_is_live(origins, access) && !access->is_cut;
}

static Gatherer flatten(const Origins *origins)
{
    Gatherer gatherer = {origins, .is_seen = alloc_zeroed(origins->nodes.count, sizeof(bool))};
    VEC_EACH (access, &origins->accesses) {
        for (size_t i = 0; is_kept(origins, access) && i < COUNT_OF(access->base); i++)
            gather(&gatherer, access->base[i]);
        for (size_t i = 0; is_kept(origins, access) && i < COUNT_OF(access->sampler); i++)
            gather(&gatherer, access->sampler[i]);
    }
    VEC_EACH (access, &origins->accesses)
        for (unsigned i = 0; access->path == THROUGH_POINTER && i < access->result_count; i++)
            if (origin_node(origins, access->results[i])->is_live)
                gather(&gatherer, access->results[i]);
    return gatherer;
}

// Whether the module does the access itself, for some dword that isn't in the flat buffer.
static bool is_done_in_module(const Gatherer *gatherer, const GuestAccess *access)
{
    const Origins *origins = gatherer->origins;
    for (unsigned i = 0; !access->is_cut && i < access->result_count; i++) {
        OriginId result = access->results[i];
        if (origin_node(origins, result)->is_live &&
            !(gatherer->is_seen[result] && origin_has_fixed_offset(origins, result)))
            return true;
    }
    return false;
}

static void add_flat_buffer(ModuleLayout *layout, const Words *flat)
{
    const SpirvModule *spirv = layout->module->spirv;
    const BufferSlot *slot = layout_buffer_named(layout, "flattened_srt");
    uint32_t dwords = slot ? module_extent_used(spirv, slot->variable) : 0;
    if (!slot || (dwords > flat->count &&
                  !layout_expect_count(layout, "dwords from tables", dwords, flat->count)))
        return;
    BufferRule rule = {slot, .kind = BUFFER_OF_DWORDS};
    VEC_APPEND(&rule.dwords, flat->items, flat->count);
    VEC_PUSH(&layout->buffers, rule);
}

// ---- Buffers, and memory behind pointers.

static bool is_same_memory(const Origins *origins, const GuestAccess *a, const GuestAccess *b)
{
    return access_has_same_base(origins, a, b) &&
           (a->path == THROUGH_BUFFER || a->inst.encoding == b->inst.encoding);
}

// It starts at the lowest offset that an instruction has.
static void add_pointed_memory(ModuleLayout *layout, const BufferSlot *slot, uint32_t element,
                               const GuestAccess *access)
{
    BufferRule rule = {slot, element, BUFFER_AT_POINTER, .access = access};
    VEC_EACH (other, &layout->origins->accesses)
        if (is_same_memory(layout->origins, access, other))
            rule.offset = MIN(rule.offset, other->inst.memory.offset);
    if (access->path == THROUGH_LANES)
        set_reason(
            &layout->gap,
            "the access at 0x%x has a pointer in each lane, for which KytyPS5 compiles in an "
            "address of the game's",
            access->pc);
    else
        VEC_PUSH(&layout->buffers, rule);
}

// Gives how many elements the module's array has.
static uint32_t add_array(ModuleLayout *layout, const Gatherer *gatherer, const char *name,
                          bool of_vsharps)
{
    const Origins *origins = layout->origins;
    const BufferSlot *slot = layout_buffer_named(layout, name);
    Accesses guests = {0};
    VEC_EACH (access, &origins->accesses) {
        bool is_new = access->path != THROUGH_IMAGE && !access->reads_jump_table &&
                      (access->path == THROUGH_BUFFER) == of_vsharps &&
                      is_done_in_module(gatherer, access);
        for (size_t i = 0; is_new && i < guests.count; i++)
            is_new = !is_same_memory(origins, guests.items[i], access);
        if (is_new)
            VEC_PUSH(&guests, access);
    }
    uint32_t elements = slot ? slot->elements : 0;
    if (slot && layout_expect_count(layout, name, elements, guests.count))
        for (uint32_t i = 0; i < elements; i++) {
            if (of_vsharps)
                layout_add_specialised_buffer(layout, slot, i, guests.items[i], is_same_memory);
            else
                add_pointed_memory(layout, slot, i, guests.items[i]);
        }
    VEC_FREE(&guests);
    return elements;
}

// ---- Images. The T# decides the array, so the order of their first uses tells which is which.

static bool is_image(const Origins *origins, const GuestAccess *access)
{
    return access->path == THROUGH_IMAGE && access_is_live(origins, access);
}

static bool is_sampled(const Origins *origins, const GuestAccess *access)
{
    return is_image(origins, access) && image_opcode_has(access->inst.opcode, IMG_SAMPLER);
}

static bool is_same_image(const Origins *origins, const GuestAccess *a, const GuestAccess *b)
{
    const Inst *first = &a->inst, *second = &b->inst;
    unsigned differences = IMG_COMPARE | (access_writes(a) ? IMG_MIP : 0);
    bool same = access_has_same_base(origins, a, b) && access_writes(a) == access_writes(b) &&
                first->image.dim == second->image.dim && first->image.r128 == second->image.r128;
    EACH_BIT (flag, differences)
        same &= image_opcode_has(first->opcode, 1U << flag) ==
                image_opcode_has(second->opcode, 1U << flag);
    return same;
}

static bool is_same_sampler(const Origins *origins, const GuestAccess *a, const GuestAccess *b)
{
    for (size_t i = 0; i < COUNT_OF(a->sampler); i++)
        if (origin_unmerged(origins, a->sampler[i]) != origin_unmerged(origins, b->sampler[i]))
            return false;
    return true;
}

// A store to a level has an image for each level. Where there's one such store, the count tells.
static void repeat_for_levels(Accesses *guests, size_t images)
{
    size_t found = 0, at = 0;
    for (size_t i = 0; i < guests->count; i++)
        if (access_writes(guests->items[i]) &&
            image_opcode_has(guests->items[i]->inst.opcode, IMG_MIP)) {
            found++;
            at = i;
        }
    while (found == 1 && guests->count < images) {
        VEC_PUSH(guests, NULL);
        memmove((void *)&guests->items[at + 1], (void *)&guests->items[at],
                (guests->count - 1 - at) * sizeof(void *));
    }
}

static void add_images(ModuleLayout *layout, bool samplers)
{
    Accesses guests = samplers ? distinct_accesses(layout->origins, is_sampled, is_same_sampler)
                               : distinct_accesses(layout->origins, is_image, is_same_image);
    Resources all = module_resources_used(layout->module->spirv, SpvStorageClassUniformConstant),
              used = {0};
    VEC_EACH (resource, &all) {
        const ImageSlot *slot = layout_image_slot(layout, resource->variable);
        if (slot && (slot->kind == SLOT_SAMPLER) == samplers)
            VEC_PUSH(&used, *resource);
    }
    if (!samplers)
        repeat_for_levels(&guests, used.count);
    if (layout_expect_count(layout, samplers ? "samplers" : "images", used.count, guests.count))
        for (size_t i = 0; i < used.count; i++) {
            const ImageSlot *slot = layout_image_slot(layout, used.items[i].variable);
            layout_add_image(layout, slot, used.items[i].element, guests.items[i]);
            if (i && guests.items[i] == guests.items[i - 1])
                VEC_LAST(&layout->images).level =
                    layout->images.items[layout->images.count - 2].level + 1;
            if (!samplers) {
                layout_read_image_type(layout, slot, guests.items[i]);
                layout_read_stored_selects(layout, &VEC_LAST(&layout->images));
            }
        }
    VEC_FREE(&guests);
    VEC_FREE(&all);
    VEC_FREE(&used);
}

// ---- User data: the SGPRs that are read, in order, and then a byte of bias for each buffer.

// The `way`th set of `count` bits of `from`, the highest first. 0 if there are not so many ways.
static uint64_t choose_bits(uint64_t from, unsigned count, unsigned *way)
{
    for (; (unsigned)__builtin_popcountll(from) >= count && from;) {
        uint64_t top = UINT64_C(1) << (63 - __builtin_clzll(from));
        from ^= top;
        uint64_t rest = count > 1 ? choose_bits(from, count - 1, way) : 0;
        if (count > 1 ? rest != 0 : (*way)-- == 0)
            return top | rest;
    }
    return 0;
}

// KytyPS5 folds more away than is seen here, or less. Then it's a guess which SGPRs make the count.
static uint64_t guess_live_sgprs(ModuleLayout *layout, uint64_t live, uint64_t range,
                                 unsigned count)
{
    unsigned found = __builtin_popcountll(live),
             change = found > count ? found - count : count - found;
    uint64_t resources = origins_resource_sgprs(layout->origins);
    uint64_t open =
        found > count ? live & ~resources : range & ~live & low_bits(count + change + 8);
    unsigned ways = 0;
    for (unsigned way = 0; change && ways <= MOST_WAYS && choose_bits(open, change, &way);)
        way = ++ways;
    if (change && (!ways || ways > MOST_WAYS))
        set_reason(&layout->doubt, "the module takes %u SGPRs, and the code seems to read %u",
                   count, found);
    unsigned way = layout_guess(layout, GUESS_USER_SGPRS, 0, MIN(ways, MOST_WAYS));
    return change ? live ^ choose_bits(open, change, &way) : live;
}

static void add_user_data(ModuleLayout *layout, uint32_t biased)
{
    const Interface *interface = &layout->module->interface;
    const SpirvModule *spirv = layout->module->spirv;
    const BufferSlot *slot = layout_buffer_named(layout, "user_data");
    const StageSlot *group = interface_built_in(&interface->inputs, SpvBuiltInWorkgroupId);
    uint32_t dwords = 0;
    if (slot)
        dwords = module_extent_used(spirv, slot->variable);
    else if (interface->has_push)
        dwords = (spirv_type_bytes(spirv, spirv_pointee(spirv, interface->push_variable)) -
                  interface->push_start) /
                 4;
    unsigned first = interface->stage == SpvExecutionModelVertex ? MERGED_FIRST_USER_SGPR : 0,
             count = MIN(dwords - MIN(dwords, (biased + 3) / 4), MOST_USER_SGPRS),
             ids = group ? __builtin_popcountll(module_parts_used(spirv, group->variable)) : 0;
    uint64_t range = low_bits(MOST_USER_SGPRS + 4) << first,
             live = origins_live_sgprs(layout->origins) & range,
             taken = guess_live_sgprs(layout, live, range, count + ids), user = 0;

    Words data = {0};
    for (uint64_t at = 0; !slot && at < interface->push_start; at += 4)
        VEC_PUSH(&data, ORIGIN_ZERO);
    EACH_BIT (reg, taken)
        if ((unsigned)__builtin_popcountll(user) < count) {
            VEC_PUSH(&data, origin_of_entry_sgpr(reg));
            user |= UINT64_C(1) << reg;
        }
    for (unsigned i = __builtin_popcountll(user); i < MIN(dwords, 64); i++)
        VEC_PUSH(&data, ORIGIN_ZERO);
    if (slot)
        VEC_PUSH(&layout->buffers, (BufferRule){slot, .kind = BUFFER_OF_DWORDS, .dwords = data});
    else
        layout->push = data;
    layout_find_group_ids(layout, live & ~(user ? low_bits(64 - __builtin_clzll(user)) : 0));
}

static void infer(ModuleLayout *layout)
{
    bool fetches = has_fetched_inputs(layout);
    origins_find_live(layout->origins, fetches ? is_fetch : NULL);
    if (fetches)
        add_fetches(layout);
    Gatherer gatherer = flatten(layout->origins);
    add_flat_buffer(layout, &gatherer.flat);
    uint32_t biased = add_array(layout, &gatherer, "buffers", true);
    biased += add_array(layout, &gatherer, "address_memory", false);
    free(gatherer.is_seen);
    VEC_FREE(&gatherer.flat);
    const BufferSlot *gds = layout_buffer_named(layout, "gds");
    if (gds)
        VEC_PUSH(&layout->buffers, (BufferRule){gds, .kind = BUFFER_OF_GDS});
    add_images(layout, false);
    add_images(layout, true);
    add_user_data(layout, biased);
    layout_read_lds(layout, "lds_dwords");

    layout_map_attributes(layout, "in_param_");
    layout_find_pixel_inputs(layout, NULL);
    layout_map_outputs(layout, &(OutputNames){"out_mrt_", "out_param_", .has_other_positions = true,
                                              .packs_distances = true, .keeps_locations = true});
}

const Emulator kytyps5_emulator = {
    "KytyPS5",
    "kytyps5",
    {{"*_new_shader_?s_*.bin", ".bin"}, {"*_new_shader_?s_*.rdna2", ".rdna2"}},
    .keeps_code_apart = true,
    .spreads_linear = true,
    .marks = {"vsharp", "outPerVertex", "out_mrt_0", "pixel_valid_mask_active", "flattened_srt"},
    .infer = infer,
};
