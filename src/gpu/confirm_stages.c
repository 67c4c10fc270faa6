// Draws with a vertex or fragment module.
//
// Each vertex is a point of its own, and a geometry shader catches its outputs. Each quad is a
// triangle of its own. A first pass catches the inputs that the device interpolates there, and the
// interpreter is given those, so that the device's rounding of them cancels out.
#include "confirming.h"

enum { QUAD = 4, CORNERS = 3, MOST_INVOCATIONS = 1024, MOST_SLOT_SCALARS = 64 };

// What the depth buffer holds where no fragment has survived.
static const float untouched_depth = 0.98765F;

static const StageSlot position = {.scalars = 4,
                                   .kind = SCALAR_FLOAT,
                                   .components = 4,
                                   .is_built_in = true,
                                   .built_in = SpvBuiltInPosition};
static const StageSlot frag_coord = {.scalars = 4,
                                     .kind = SCALAR_FLOAT,
                                     .components = 4,
                                     .is_built_in = true,
                                     .built_in = SpvBuiltInFragCoord};

static bool is_fragment(const Confirming *c)
{
    return c->interface->stage == SpvExecutionModelFragment;
}

static bool is_built_in(const StageSlot *slot, SpvBuiltIn built_in)
{
    return slot->is_built_in && slot->built_in == built_in;
}

// Where the interpreter has a value of its own, whatever the launch says.
static bool is_of_subgroup(const StageSlot *slot)
{
    return is_built_in(slot, SpvBuiltInHelperInvocation) ||
           (slot->is_built_in && ((slot->built_in >= SpvBuiltInSubgroupSize &&
                                   slot->built_in <= SpvBuiltInSubgroupLocalInvocationId) ||
                                  (slot->built_in >= SpvBuiltInSubgroupEqMask &&
                                   slot->built_in <= SpvBuiltInSubgroupLtMask)));
}

static const SpirvInput *find_input(const SpirvInput *inputs, size_t count, const StageSlot *slot)
{
    for (size_t i = 0; slot && i < count; i++)
        if (inputs[i].variable == slot->variable)
            return &inputs[i];
    return NULL;
}

// 0 for what the launch lacks.
static uint32_t given(const Confirming *c, const StageSlot *slot, size_t invocation,
                      uint32_t scalar)
{
    const SpirvInput *input = find_input(c->launch.inputs, c->launch.input_count, slot);
    return input ? input->values[invocation * slot->variable_scalars + slot->first + scalar] : 0;
}

static uint32_t given_built_in(const Confirming *c, SpvBuiltIn built_in, size_t invocation)
{
    return given(c, interface_built_in(&c->interface->inputs, built_in), invocation, 0);
}

// The slot's scalars among the inputs that both sides will have.
static uint64_t *adapted(Confirming *c, const StageSlot *slot, size_t invocation)
{
    const SpirvInput *input = find_input(c->inputs.items, c->inputs.count, slot);
    if (!input) {
        size_t count = (size_t)c->launch.invocations * slot->variable_scalars;
        VEC_PUSH(
            &c->inputs,
            (SpirvInput){slot->variable, confirming_alloc(c, count, sizeof(uint64_t)),
                         .at_vertices = confirming_alloc(c, CORNERS * count, sizeof(uint64_t))});
        input = &VEC_LAST(&c->inputs);
    }
    return (uint64_t *)input->values + invocation * slot->variable_scalars + slot->first;
}

static bool check_slots(Confirming *c, const StageSlots *slots)
{
    VEC_EACH (slot, slots) {
        bool is_odd = slot->scalars > MOST_SLOT_SCALARS || !slot->scalars || slot->components > 4 ||
                      slot->kind == SCALAR_OTHER ||
                      (slot->is_per_vertex && slot->scalars % CORNERS);
        uint32_t end = slot->location + slot->scalars / MAX(slot->components, 1);
        bool is_target = is_fragment(c) && slots == &c->interface->outputs;
        if (is_odd || (slot->bits != 32 && !slot->is_built_in) || slot->index ||
            slot->location >= MOST_ATTRIBUTES || (is_target && end > MOST_TARGETS) ||
            slot->component > 4 - slot->components)
            return fail(c->error, ERROR_DEVICE,
                        "wavestep can't carry the module's input or output %u (%s) on a device",
                        slot->location, slot->name);
    }
    return true;
}

static Binding table_of(Confirming *c, const uint32_t *dwords, size_t count)
{
    Binding binding = {c->spare_set, .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                       .object = confirming_keep(c, device_buffer(c->device, 4 * count))};
    if (dwords)
        device_write(c->device, binding.object, 0, dwords, 4 * count);
    return binding;
}

static VkFormat format_of(const StageSlot *slot)
{
    return slot->kind == SCALAR_FLOAT  ? VK_FORMAT_R32G32B32A32_SFLOAT
           : slot->kind == SCALAR_SINT ? VK_FORMAT_R32G32B32A32_SINT
                                       : VK_FORMAT_R32G32B32A32_UINT;
}

// Where a slot's scalar lies, among dwords that are four to a location.
static uint32_t dword_of(const StageSlot *slot, uint32_t scalar)
{
    return 4 * (slot->location + scalar / slot->components) + slot->component +
           scalar % slot->components;
}

// ---- Fragments.

// The triangle's corners lie at its quad's top left, four pixels across, and four down. Its plane
// passes through the values of the quad's first three fragments.
static uint32_t corner_value(const Confirming *c, const StageSlot *slot, size_t first,
                             unsigned corner, uint32_t scalar)
{
    static const float places[CORNERS][4] = {{-1, -1, 0.5F, 1}, {1, -1, 0.5F, 1}, {-1, 1, 0.5F, 1}};
    if (slot == &position)
        return f32_bits(places[corner][scalar]);
    const SpirvInput *input = find_input(c->launch.inputs, c->launch.input_count, slot);
    if (slot->is_explicit && input && input->at_vertices)
        return input->at_vertices[(CORNERS * first + corner) * slot->variable_scalars +
                                  slot->first + scalar];
    if (slot->is_per_vertex)
        return given(c, slot, first, corner * slot->scalars / CORNERS + scalar);
    if (slot->is_flat || slot->kind != SCALAR_FLOAT)
        return given(c, slot, first, scalar);
    float value = f32_from_bits(given(c, slot, first, scalar));
    float across = f32_from_bits(given(c, slot, first + 1, scalar)) - value;
    float down = f32_from_bits(given(c, slot, first + 2, scalar)) - value;
    return f32_bits(value + across * (corner == 1 ? 3.5F : -0.5F) +
                    down * (corner == 2 ? 3.5F : -0.5F));
}

static void note_corner(Confirming *c, const StageSlot *slot, size_t first, unsigned corner,
                        uint32_t scalar, uint32_t value)
{
    adapted(c, slot, 0);
    uint64_t *corners = (uint64_t *)find_input(c->inputs.items, c->inputs.count, slot)->at_vertices;
    for (size_t i = first; i < first + QUAD; i++)
        corners[(CORNERS * i + corner) * slot->variable_scalars + slot->first + scalar] = value;
}

// Makes the vertex shader, its table and the calls, which both passes use.
static bool prepare_triangles(Confirming *c)
{
    CarriedSlots slots = {0};
    VEC_PUSH(&slots, &position);
    VEC_EACH (slot, &c->interface->inputs)
        if (!slot->is_built_in)
            VEC_PUSH(&slots, slot);
    size_t quads = c->draw.call_count = c->launch.invocations / QUAD;
    DrawCall *calls = confirming_alloc(c, quads, sizeof *calls);
    bool has_facing = interface_built_in(&c->interface->inputs, SpvBuiltInFrontFacing);
    Words table = {0};
    for (size_t vertex = 0; vertex < CORNERS * quads; vertex++) {
        size_t quad = vertex / CORNERS;
        calls[quad].first_vertex = CORNERS * quad;
        calls[quad].faces_back =
            has_facing && !given_built_in(c, SpvBuiltInFrontFacing, QUAD * quad);
        VEC_EACH (slot, &slots)
            for (uint32_t i = 0; i < carried_scalars(*slot, SpvExecutionModelVertex); i++) {
                VEC_PUSH(&table, corner_value(c, *slot, QUAD * quad, vertex % CORNERS, i));
                if (*slot != &position)
                    note_corner(c, *slot, QUAD * quad, vertex % CORNERS, i, VEC_LAST(&table));
            }
    }
    c->draw.calls = calls;
    VEC_PUSH(&c->bindings, table_of(c, table.items, table.count));
    bool ok = write_carrier(c, SpvExecutionModelVertex, &slots, &c->draw.stages[DRAW_VERTEX]);
    VEC_FREE(&table);
    VEC_FREE(&slots);
    return ok;
}

static bool catch_inputs(Confirming *c, const CarriedSlots *slots)
{
    size_t row = carried_row(slots, SpvExecutionModelFragment), count = row * c->launch.invocations;
    uint32_t *caught = confirming_alloc(c, count, sizeof *caught);
    Binding tables[] = {c->bindings.items[0], table_of(c, NULL, count)};
    tables[1].binding = 1;
    Draw draw = c->draw;
    draw.resources = (Dispatch){.bindings = tables, .binding_count = COUNT_OF(tables)};
    if (!write_carrier(c, SpvExecutionModelFragment, slots, &draw.stages[DRAW_FRAGMENT]))
        return false;
    device_draw(c->device, &draw);
    device_read(c->device, tables[1].object, 0, caught, count * sizeof *caught);
    if (!device_finish(c->device, "interpolating the module's inputs", c->error))
        return false;
    for (size_t invocation = 0; invocation < c->launch.invocations; invocation++)
        VEC_EACH (slot, slots)
            for (uint32_t i = 0; i < (*slot)->scalars; i++, caught++) {
                const StageSlot *own =
                    *slot == &frag_coord
                        ? interface_built_in(&c->interface->inputs, SpvBuiltInFragCoord)
                        : *slot;
                if (own && i < own->scalars)
                    adapted(c, own, invocation)[i] = *caught;
            }
    return true;
}

static bool adapt_fragments(Confirming *c)
{
    c->launch.subgroup_size = QUAD;
    c->launch.invocations -= c->launch.invocations % QUAD;
    c->launch.states = NULL;
    CarriedSlots slots = {0};
    VEC_PUSH(&slots, &frag_coord);
    VEC_EACH (slot, &c->interface->inputs)
        if (slot->is_used && !slot->is_explicit && !is_of_subgroup(slot) &&
            !is_built_in(slot, SpvBuiltInFragCoord))
            VEC_PUSH(&slots, slot);
    bool ok = prepare_triangles(c) && catch_inputs(c, &slots);
    VEC_FREE(&slots);
    return ok;
}

static DeviceObject make_target(Confirming *c, VkFormat format, VkImageUsageFlags usage)
{
    ImageShape shape = {format, VK_IMAGE_VIEW_TYPE_2D, {c->launch.invocations / 2, 2, 1}, 1,
                        1,      .usage = usage};
    return confirming_keep(c, device_image(c->device, &shape));
}

static void make_targets(Confirming *c, float *depths)
{
    Draw *draw = &c->draw;
    VEC_EACH (slot, &c->interface->outputs)
        for (uint32_t i = 0; !slot->is_built_in && i < slot->scalars; i++)
            if (!draw->targets[dword_of(slot, i) / 4])
                draw->targets[dword_of(slot, i) / 4] =
                    make_target(c, format_of(slot), VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    draw->depth = make_target(c, VK_FORMAT_D32_SFLOAT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    for (size_t i = 0; i < c->launch.invocations; i++)
        depths[i] = untouched_depth;
    device_write_image(c->device, draw->depth, 0, depths, c->launch.invocations * sizeof *depths);
}

static bool draw_fragments(Confirming *c)
{
    size_t pixels = c->launch.invocations;
    float *depths = confirming_alloc(c, pixels, sizeof *depths);
    uint32_t(*colours)[4] = confirming_alloc(c, MOST_TARGETS * pixels, sizeof *colours);
    make_targets(c, depths);
    c->draw.stages[DRAW_FRAGMENT] = c->shader;
    c->draw.resources = confirming_dispatch(c);
    device_draw(c->device, &c->draw);
    device_read(c->device, c->draw.depth, 0, depths, pixels * sizeof *depths);
    for (size_t i = 0; i < MOST_TARGETS; i++)
        if (c->draw.targets[i])
            device_read(c->device, c->draw.targets[i], 0, colours + i * pixels,
                        pixels * sizeof *colours);
    if (!finish_on_device(c))
        return false;
    VEC_EACH (range, &c->watched)
        for (size_t i = 0; range->kind <= WATCH_OUTPUT && i < range->count; i++) {
            size_t scalars = range->count / pixels, invocation = i / scalars;
            size_t pixel =
                invocation / 2 % 2 * (pixels / 2) + invocation / QUAD * 2 + invocation % 2;
            const StageSlot *slot =
                range->kind == WATCH_OUTPUT ? &c->interface->outputs.items[range->index] : NULL;
            uint32_t dword = slot ? dword_of(slot, i % scalars) : 0;
            c->actual[range->first + i] = !slot ? depths[pixel] != untouched_depth
                                          : slot->is_built_in
                                              ? f32_bits(depths[pixel])
                                              : colours[dword / 4 * pixels + pixel][dword % 4];
        }
    return true;
}

// ---- Vertices.

static bool is_drawn(const Confirming *c, size_t invocation)
{
    return !c->launch.states || c->launch.states[invocation] != INVOCATION_ABSENT;
}

static void add_attribute(Draw *draw, const StageSlot *slot, uint32_t location)
{
    for (uint32_t i = 0; i < draw->attribute_count; i++)
        if (draw->attributes[i].location == location)
            return;
    draw->attributes[draw->attribute_count++] =
        (VkVertexInputAttributeDescription){location, 0, format_of(slot), 16 * location};
}

// A point is a whole draw, so it's also the draw's base.
static uint32_t vertex_input(const Confirming *c, const StageSlot *slot, size_t invocation,
                             uint32_t scalar)
{
    return is_built_in(slot, SpvBuiltInBaseVertex)
               ? given_built_in(c, SpvBuiltInVertexIndex, invocation)
           : is_built_in(slot, SpvBuiltInBaseInstance)
               ? given_built_in(c, SpvBuiltInInstanceIndex, invocation)
           : is_built_in(slot, SpvBuiltInDrawIndex) ? 0
                                                    : given(c, slot, invocation, scalar);
}

static void adapt_vertices(Confirming *c)
{
    enum { DWORDS = 4 * MOST_ATTRIBUTES };
    size_t count = c->launch.invocations;
    uint32_t(*attributes)[DWORDS] = confirming_alloc(c, count, sizeof *attributes);
    DrawCall *calls = confirming_alloc(c, count, sizeof *calls);
    c->launch.subgroup_size = 1;
    for (size_t n = 0; n < count; n++) {
        VEC_EACH (slot, &c->interface->inputs)
            for (uint32_t i = 0; i < slot->scalars; i++) {
                adapted(c, slot, n)[i] = vertex_input(c, slot, n, i);
                if (slot->is_built_in || dword_of(slot, i) >= DWORDS)
                    continue;
                attributes[n][dword_of(slot, i)] = vertex_input(c, slot, n, i);
                add_attribute(&c->draw, slot, dword_of(slot, i) / 4);
            }
        if (is_drawn(c, n))
            calls[c->draw.call_count++] = (DrawCall){given_built_in(c, SpvBuiltInVertexIndex, n),
                                                     given_built_in(c, SpvBuiltInInstanceIndex, n),
                                                     n * sizeof *attributes, false};
    }
    c->draw.calls = calls;
    c->draw.attribute_buffer = table_of(c, *attributes, count * DWORDS).object;
}

static bool draw_vertices(Confirming *c)
{
    CarriedSlots slots = {0};
    VEC_EACH (range, &c->watched)
        if (range->kind == WATCH_OUTPUT)
            VEC_PUSH(&slots, &c->interface->outputs.items[range->index]);
    size_t row = carried_row(&slots, SpvExecutionModelGeometry);
    size_t count = row * (c->draw.call_count + 1) + 1;
    bool ok = write_carrier(c, SpvExecutionModelGeometry, &slots, &c->draw.stages[DRAW_GEOMETRY]);
    VEC_FREE(&slots);
    if (!ok)
        return false;
    uint32_t *caught = confirming_alloc(c, count, sizeof *caught);
    VEC_PUSH(&c->bindings, table_of(c, NULL, count));
    c->draw.stages[DRAW_VERTEX] = c->shader;
    c->draw.resources = confirming_dispatch(c);
    device_draw(c->device, &c->draw);
    device_read(c->device, VEC_LAST(&c->bindings).object, 0, caught, count * sizeof *caught);
    if (!finish_on_device(c))
        return false;
    caught += row;
    for (size_t n = 0; n < c->launch.invocations; n++)
        VEC_EACH (range, &c->watched) {
            size_t scalars = range->count / c->launch.invocations;
            for (size_t i = 0; range->kind == WATCH_OUTPUT && is_drawn(c, n) && i < scalars; i++)
                c->actual[range->first + n * scalars + i] = *caught++;
        }
    return true;
}

// ---- Either.

bool adapt_stage(Confirming *c)
{
    c->launch.invocations = MIN(c->launch.invocations, MOST_INVOCATIONS);
    if (c->launch.invocations < (is_fragment(c) ? QUAD : 1))
        return fail(c->error, ERROR_DEVICE, "there are too few invocations to draw");
    if (!check_slots(c, &c->interface->inputs) || !check_slots(c, &c->interface->outputs))
        return false;
    if (!is_fragment(c))
        adapt_vertices(c);
    else if (!adapt_fragments(c))
        return false;
    c->launch.inputs = c->inputs.items;
    c->launch.input_count = c->inputs.count;
    return true;
}

static bool is_ever_written(const Confirming *c, const StageSlot *slot)
{
    const SpirvOutput *output = spirv_result_output(&c->expected, slot->variable);
    for (size_t n = 0;
         output && output->scalars == slot->variable_scalars && n < c->launch.invocations; n++)
        for (uint32_t i = 0; i < slot->scalars; i++)
            if (output->values[n * output->scalars + slot->first + i].is_written)
                return true;
    return false;
}

// A later stage can read only some of the built-ins back.
static bool can_be_caught(const Confirming *c, const StageSlot *slot)
{
    return !slot->is_built_in || (is_fragment(c) ? slot->built_in == SpvBuiltInFragDepth
                                                 : slot->built_in <= SpvBuiltInCullDistance);
}

// Survival shows in the depth buffer, unless that's written early or a mask has a say in it.
void watch_outputs(Confirming *c)
{
    const Interface *interface = c->interface;
    if (is_fragment(c) && !interface_built_in(&interface->outputs, SpvBuiltInSampleMask) &&
        !spirv_execution_mode(c->module, interface->function, SpvExecutionModeEarlyFragmentTests,
                              NULL))
        confirming_watch(c, WATCH_SURVIVAL, 0, c->launch.invocations);
    VEC_EACH (slot, &interface->outputs)
        if (can_be_caught(c, slot) && is_ever_written(c, slot))
            confirming_watch(c, WATCH_OUTPUT, slot - interface->outputs.items,
                             (size_t)slot->scalars * c->launch.invocations);
}

bool draw_stage(Confirming *c)
{
    return is_fragment(c) ? draw_fragments(c) : draw_vertices(c);
}
