// Compiles a launch's decompiled GLSL with glslang, and runs it beside the guest.
#include "support/decompiled_rig.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/file.h"
#include "flow/names.h"
#include "spirv_run/run.h"

enum { ARRAY_ELEMENTS = 512, TYPED_ELEMENTS = 4096, BINDINGS_MAX = 64, NUDGES = 4 };

typedef struct {
    const Launch *launch;
    Machine *start, *end;
    Decompiled decompiled;
    Agreement *agreement;
    unsigned lanes, invocations;
    uint8_t **memory; // by buffer
    VEC(SpirvBuffer) buffers;
    VEC(SpirvImage) images;
    VEC(SpirvInput) inputs;
    VEC(void *) owned;

    // A typed load's binding holds what the guest got for each index.
    uint32_t (*typed[BINDINGS_MAX])[4];
    uint32_t typed_pcs[BINDINGS_MAX];
    const Wave *wave;
    const Lifted *lifted;
    uint32_t indices[MAX_LANES];

    SpirvResult nudged[NUDGES]; // runs with every inexact float off by what Vulkan allows
} Rig;

static void *own(Rig *rig, size_t count, size_t size)
{
    VEC_PUSH(&rig->owned, alloc_zeroed(count + 1, size));
    return VEC_LAST(&rig->owned);
}

static bool compile(const Text *glsl, Stage stage, Bytes *module, Error *error)
{
    char *folder = path_make_temporary_folder(error);
    char *source = alloc_printf("%s/a.%s", folder,
                                stage == STAGE_PIXEL ? "frag"
                                : stage              ? "vert"
                                                     : "comp");
    char *output = alloc_printf("%s/a.spv", folder);
    char *command = alloc_printf("glslangValidator --quiet --target-env vulkan1.2 -o '%s' '%s' >&2",
                                 output, source);
    bool ok = file_write(source, glsl->chars, glsl->length, error) &&
              (!system(command) || fail(error, ERROR_FAILED, "glslang refuses it")) &&
              file_read_own(output, 1 << 26, module, error);
    path_remove_tree(folder);
    free(command);
    free(output);
    free(source);
    free(folder);
    return ok;
}

// ---- Resources.

static uint8_t *bytes_at(const Rig *rig, uint64_t address, size_t *size)
{
    const Buffer *buffer = launch_buffer_at(rig->launch, address & ADDRESS_MASK);
    uint64_t offset = buffer ? (address - buffer->address) & ADDRESS_MASK : 0;
    *size = buffer ? buffer->size - offset : 0;
    return buffer ? rig->memory[buffer - rig->launch->buffers.items] + offset : (uint8_t *)rig;
}

static void copy_memory(Rig *rig)
{
    rig->memory = own(rig, rig->launch->buffers.count, sizeof *rig->memory);
    VEC_EACH (buffer, &rig->launch->buffers) {
        uint8_t *bytes = own(rig, buffer->size, 1);
        rig->memory[buffer - rig->launch->buffers.items] = bytes;
        memory_read(rig->start->memory, buffer->address & ADDRESS_MASK, bytes, buffer->size);
        VEC_PUSH(&rig->buffers, (SpirvBuffer){.bytes = bytes, buffer->size, buffer->address, true});
    }
}

static void bind_element(Rig *rig, uint32_t binding, uint32_t element, const BoundWords *bound)
{
    Arch arch = rig->launch->program->target.arch;
    const uint32_t *words = bound->words;
    size_t size;
    if (bound->kind == BOUND_BUFFER || bound->kind == BOUND_TABLE) {
        uint8_t *bytes = bytes_at(rig, words[0] | (uint64_t)words[1] << 32, &size);
        if (bound->kind == BOUND_BUFFER)
            size = MIN(size, words[2] * MAX(field_read(arch, VSHARP_stride, words), 1U));
        VEC_PUSH(&rig->buffers, (SpirvBuffer){0, binding, element, bytes, .size = size});
        return;
    }
    SpirvImage image = {0, binding, element, own(rig, 1, sizeof(Texture)), .arch = arch};
    if (bound->kind == BOUND_ELEMENTS) {
        TextureShape shape = {TEXTURE_1D, "32_32_32_32_uint", {TYPED_ELEMENTS, 1, 1}, 1};
        texture_create(image.texture, arch, &shape, &(Error){0});
        size = TYPED_ELEMENTS * sizeof **rig->typed;
        rig->typed[binding] = own(rig, size, 1);
        rig->typed_pcs[binding] = bound->pc;
        image.writable = (uint8_t *)rig->typed[binding];
    } else if (words[3] && texture_decode(image.texture, arch, words, &(Error){0})) {
        image.writable = bytes_at(rig, image.texture->address, &size);
    } else {
        return;
    }
    image.texture->bytes = image.writable;
    image.texture->size = size;
    memcpy(image.sampler, words + 8, sizeof image.sampler);
    VEC_PUSH(&rig->images, image);
}

static void bind_all(Rig *rig)
{
    BoundWords bound;
    for (uint32_t n = 0; n < BINDINGS_MAX && decompiled_binding(&rig->decompiled, n, 0, &bound);
         n++)
        for (uint32_t element = 0; element < (bound.is_array ? ARRAY_ELEMENTS : 1); element++)
            if (decompiled_binding(&rig->decompiled, n, element, &bound))
                bind_element(rig, n, element, &bound);
}

static bool before_step(void *context, const Machine *machine, const Wave *wave,
                        const Lifted *lifted)
{
    (void)machine;
    Rig *rig = context;
    rig->wave = wave;
    rig->lifted = lifted;
    for (unsigned lane = 0; lane < rig->lanes; lane++)
        rig->indices[lane] =
            lifted->inst.memory.idxen ? wave->vector[lifted->inst.memory.address.reg][lane] : 0;
    return true;
}

static bool after_step(void *context, const Step *step)
{
    (void)step;
    Rig *rig = context;
    const Operand *dst = &rig->lifted->inst.dst;
    uint32_t pc = program_pc(rig->launch->program, rig->lifted->address);
    for (unsigned n = 0; n < BINDINGS_MAX; n++) {
        if (!rig->typed[n] || rig->typed_pcs[n] != pc)
            continue;
        EACH_BIT (lane, wave_pair(rig->wave, REG_EXEC) & low_bits(rig->lanes))
            for (unsigned c = 0; c < dst->dwords && rig->indices[lane] < TYPED_ELEMENTS; c++)
                rig->typed[n][rig->indices[lane]][c] = rig->wave->vector[dst->reg + c][lane];
    }
    return true;
}

// ---- Inputs.

static unsigned named_vgpr(const Launch *launch, const char *name)
{
    unsigned reg = 0;
    while (reg < VGPR_COUNT - 1 && strcmp(entry_vgpr_name(launch, reg) ?: "", name) != 0)
        reg++;
    return reg;
}

static uint32_t input_value(const Rig *rig, const StageSlot *slot, unsigned channel, unsigned at)
{
    static const char *const positions[] = {"position_x", "position_y", "position_z", ""};
    const Wave *wave = &rig->start->waves[at / rig->lanes];
    unsigned lane = at % rig->lanes;
    if (slot->is_built_in)
        return wave->vector[named_vgpr(
            rig->launch, slot->built_in == SpvBuiltInFragCoord     ? positions[channel]
                         : slot->built_in == SpvBuiltInVertexIndex ? "vertex_index"
                                                                   : "instance_index")][lane];
    if (slot->name[0] == 'v' && isdigit((unsigned char)slot->name[1]))
        return wave->vector[strtoul(slot->name + 1, NULL, 10)][lane];
    const uint32_t *p = &wave->scalar[REG_ATTRIBUTE + (4 * slot->location + channel) * 3];
    char *note = alloc_printf(" %s; // by the weights in v", slot->name);
    const char *noted = strstr(rig->agreement->glsl.chars, note);
    unsigned i = noted ? strtoul(noted + strlen(note), NULL, 10) : 0;
    free(note);
    float first = f32_from_bits(p[0]) + f32_from_bits(p[1]) * f32_from_bits(wave->vector[i][lane]);
    return slot->is_flat
               ? p[0]
               : f32_bits(first + f32_from_bits(p[2]) * f32_from_bits(wave->vector[i + 1][lane]));
}

static void feed_inputs(Rig *rig, const Interface *interface)
{
    VEC_EACH (slot, &interface->inputs) {
        if (slot->is_built_in && slot->built_in != SpvBuiltInFragCoord &&
            slot->built_in != SpvBuiltInVertexIndex && slot->built_in != SpvBuiltInInstanceIndex)
            continue;
        uint64_t *values = own(rig, (size_t)rig->invocations * slot->scalars, sizeof *values);
        for (unsigned n = 0; n < rig->invocations * slot->scalars; n++)
            values[n] = input_value(rig, slot, n % slot->scalars, n / slot->scalars);
        VEC_PUSH(&rig->inputs, (SpirvInput){slot->variable, .values = values});
    }
}

static uint8_t *invocation_states(Rig *rig)
{
    uint8_t *states = own(rig, rig->invocations, 1);
    for (unsigned at = 0; at < rig->invocations; at++) {
        uint64_t exec = wave_pair(&rig->start->waves[at / rig->lanes], REG_EXEC);
        unsigned lane = at % rig->lanes;
        bool helps = rig->launch->stage == STAGE_PIXEL && exec >> (lane & ~3U) & 15;
        states[at] = exec >> lane & 1 ? INVOCATION_LIVE
                     : helps          ? INVOCATION_HELPER
                                      : INVOCATION_ABSENT;
    }
    return states;
}

static void push_sgprs(const Rig *rig, uint32_t *push)
{
    const char *at = strstr(rig->agreement->glsl.chars, "UserData {");
    for (const char *end = at ? strchr(at, '}') : NULL;
         at && (at = strstr(at + 1, " s")) && at < end;)
        *push++ = rig->start->waves->scalar[strtoul(at + 2, NULL, 10)];
}

// ---- Results.

// Errors add up, so floats may differ by `tolerance` of their size, or of 1 if that is more.
static bool is_close(uint32_t guest, uint32_t ours, double tolerance)
{
    float a = f32_from_bits(guest), b = f32_from_bits(ours);
    bool are_floats =
        (isnormal(a) || isnormal(b)) && (isnormal(a) || a == 0) && (isnormal(b) || b == 0);
    return guest == ours || (isnan(a) && isnan(b) && (guest & ours & 0x3FFFFF) == 0) ||
           ((guest | ours) << 1) == 0 ||
           (are_floats && fabsf(a - b) <= tolerance * fmaxf(1, fabsf(a)));
}

static void compare_word(Rig *rig, const char *name, size_t index, uint32_t guest, uint32_t ours,
                         double tolerance)
{
    rig->agreement->compared++;
    if (!is_close(guest, ours, tolerance) && !rig->agreement->problem.length)
        text_printf(&rig->agreement->problem, "%s[%zu] is 0x%x (%g), and the guest's 0x%x (%g)",
                    name, index, ours, f32_from_bits(ours), guest, f32_from_bits(guest));
}

static void compare_memory(Rig *rig)
{
    VEC_EACH (buffer, &rig->launch->buffers) {
        for (size_t at = 0; at + 4 <= buffer->size; at += 4) {
            uint32_t before, guest, ours;
            memory_read(rig->start->memory, (buffer->address & ADDRESS_MASK) + at, &before, 4);
            memory_read(rig->end->memory, (buffer->address & ADDRESS_MASK) + at, &guest, 4);
            memcpy(&ours, rig->memory[buffer - rig->launch->buffers.items] + at, 4);
            if (guest != before || ours != before)
                compare_word(rig, buffer->name, at / 4, guest, ours, 0x1p-14);
        }
    }
}

static const StageSlot *output_for(const Interface *interface, unsigned target)
{
    Text name = {0};
    export_target_name(target, &name);
    const StageSlot *found = NULL;
    VEC_EACH (slot, &interface->outputs)
        if (slot->is_built_in ? (target == EXPORT_POS0 && slot->built_in == SpvBuiltInPosition) ||
                                    (target == EXPORT_MRTZ && slot->built_in == SpvBuiltInFragDepth)
                              : !strcmp(slot->name, name.chars))
            found = slot;
    text_free(&name);
    return found;
}

static bool is_packed(const Program *program, unsigned target)
{
    Inst inst;
    for (uint32_t pc = 0; pc < program->code_size; pc = program_next_instruction(program, pc))
        if (program_decode(program, pc, &inst) && inst.opcode == OP_exp &&
            inst.export.target == target)
            return inst.export.compressed;
    return false;
}

// Whether each 16 bits of a packed dword are as near the nudged runs' as those are to one another.
// A few runs can't find the extremes, where a filter's weights move in steps.
static bool is_within_nudges(const Rig *rig, uint32_t variable, size_t index, uint32_t guest)
{
    for (unsigned shift = 0; shift < 32; shift += 16) {
        uint16_t least = UINT16_MAX, most = 0, half = guest >> shift;
        for (unsigned n = 0; n < NUDGES; n++) {
            uint16_t own =
                spirv_result_output(&rig->nudged[n], variable)->values[index].bits >> shift;
            least = MIN(least, own);
            most = MAX(most, own);
        }
        int spread = most - least;
        if (half < least - spread || half > most + spread)
            return false;
    }
    return true;
}

static void compare_target(Rig *rig, const Interface *interface, const SpirvResult *result,
                           unsigned target)
{
    const StageSlot *slot = output_for(interface, target);
    const SpirvOutput *output = slot ? spirv_result_output(result, slot->variable) : NULL;
    bool has_halves = slot && slot->kind == SCALAR_FLOAT && is_packed(rig->launch->program, target);
    for (unsigned at = 0; at < rig->invocations; at++) {
        const Wave *wave = &rig->end->waves[at / rig->lanes];
        unsigned lane = at % rig->lanes;
        if (result->states.items[at] != INVOCATION_LIVE ||
            !(wave_pair(wave, REG_COVERAGE + 2 * target) >> lane & 1))
            continue;
        if (!output)
            compare_word(rig, "whether a target is written", target, 1, 0, 0);
        for (unsigned c = 0; output && c < slot->scalars; c++) {
            uint32_t guest = wave->vector[REG_EXPORT + 4 * target + (c >> has_halves)][lane];
            if (has_halves)
                guest = f32_bits((float)f16_from_bits(guest >> 16 * (c % 2)));
            uint32_t ours = output->values[at * output->scalars + slot->first + c].bits;
            if (slot->kind == SCALAR_UINT &&
                is_within_nudges(rig, slot->variable, at * output->scalars + c, guest))
                ours = guest;
            bool overflows =
                has_halves && fabsf(f32_from_bits(ours)) > 65504; // a target cuts it short
            compare_word(rig, slot->name, at * 4 + c, guest, overflows ? guest : ours,
                         has_halves ? 0x1p-9 : 0x1p-14);
        }
    }
}

static void compare_exports(Rig *rig, const Interface *interface, const SpirvResult *result,
                            const uint8_t *states)
{
    for (unsigned at = 0; at < rig->invocations && rig->launch->stage == STAGE_PIXEL; at++)
        if (states[at] == INVOCATION_LIVE)
            compare_word(
                rig, "survives", at,
                wave_pair(&rig->end->waves[at / rig->lanes], REG_SURVIVORS) >> at % rig->lanes & 1,
                result->states.items[at] == INVOCATION_LIVE, 0);
    for (unsigned target = 0; target < EXPORT_TARGETS; target++)
        if (target != EXPORT_PRIM && target != EXPORT_NULL)
            compare_target(rig, interface, result, target);
}

static bool run_both(Rig *rig, SpirvProgram *program, Error *error)
{
    copy_memory(rig);
    bind_all(rig);
    Observer observer = {.before = before_step, .after = after_step, .context = rig};
    RunPlan plan = {.until_step = UINT64_MAX, .observers = &observer, .observer_count = 1};
    if (machine_run(rig->end, &plan, error).reason != STOP_FINISHED)
        return false;
    const Interface *interface = spirv_program_interface(program);
    feed_inputs(rig, interface);
    uint32_t push[SGPR_COUNT] = {0};
    push_sgprs(rig, push);
    bool is_compute = rig->launch->stage == STAGE_COMPUTE;
    SpirvLaunch launch = {rig->lanes,
                          .invocations = rig->invocations,
                          .states = is_compute ? NULL : invocation_states(rig),
                          rig->buffers.items,
                          rig->buffers.count,
                          rig->images.items,
                          rig->images.count,
                          rig->inputs.items,
                          rig->inputs.count,
                          push,
                          sizeof push};
    memcpy(launch.groups, rig->launch->groups, sizeof launch.groups);
    SpirvResult result = {0};
    bool ok = spirv_run(program, &launch, &result, error);
    VEC_EACH (remark, &result.remarks)
        if (ok && spirv_remark_taints(remark->kind) && remark->reaches_output)
            ok = fail(error, ERROR_FAILED, "the module %s", spirv_remark_text(remark->kind));
    if (ok)
        compare_memory(rig);
    for (launch.nudge = 1; launch.nudge <= NUDGES && ok && !is_compute; launch.nudge++)
        ok = spirv_run(program, &launch, &rig->nudged[launch.nudge - 1], error);
    if (ok && !is_compute)
        compare_exports(rig, interface, &result, launch.states);
    for (unsigned n = 0; n < NUDGES; n++)
        spirv_result_free(&rig->nudged[n]);
    spirv_result_free(&result);
    return ok;
}

static void take_text(const Decompiled *decompiled, Agreement *agreement)
{
    agreement->is_exact = decompiled->why_exact;
    VEC_EACH (line, &decompiled->lines) {
        text_printf(&agreement->glsl, "%s\n", line->text);
        agreement->lines += strlen(skip_blanks(line->text)) > 1;
    }
}

Agreement run_decompiled(const Launch *launch, const Usage *usage)
{
    Agreement agreement = {0};
    Error error = {0};
    Rig rig = {launch, machine_create(launch, &error), machine_create(launch, &error),
               .agreement = &agreement, launch->program->target.wave_size};
    Bytes words = {0};
    SpirvModule *module = NULL;
    SpirvProgram *program = NULL;
    bool ok = rig.start && decompile(rig.start, usage, &rig.decompiled, &error);
    take_text(&rig.decompiled, &agreement);
    ok = ok && compile(&agreement.glsl, agreement.is_exact ? STAGE_COMPUTE : launch->stage, &words,
                       &error);
    if (ok && !agreement.is_exact) {
        rig.invocations = rig.start->wave_count * rig.lanes;
        ok = (module = spirv_parse((uint32_t *)words.items, words.count / 4, &error)) &&
             (program = spirv_program_create(module, &(SpirvChoices){0}, &error)) &&
             run_both(&rig, program, &error);
    }
    if (!ok)
        text_add_error(&agreement.problem, &error);
    spirv_program_free(program);
    spirv_module_free(module);
    VEC_FREE(&words);
    VEC_EACH (block, &rig.owned)
        free(*block);
    VEC_FREE(&rig.owned);
    VEC_FREE(&rig.buffers);
    VEC_FREE(&rig.images);
    VEC_FREE(&rig.inputs);
    decompiled_free(&rig.decompiled);
    machine_free(rig.start);
    machine_free(rig.end);
    return agreement;
}

void agreement_free(Agreement *agreement)
{
    text_free(&agreement->glsl);
    text_free(&agreement->problem);
}
