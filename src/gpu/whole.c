// Filling a whole module's buffers, dispatching it, and reading what it left.
#include "gpu/whole.h"

#include <inttypes.h>

#include "base/bits.h"
#include "compare/difference.h"
#include "gpu/image.h"

static void fill_lds(const Launch *launch, const ArenaRegion *lds, uint8_t *arena)
{
    const uint32_t *size = launch->groups;
    for (uint64_t n = 0; launch->presets.start_group && n < launch_group_count(launch); n++) {
        uint32_t group[] = {n % size[0], n / size[0] % size[1], n / size[0] / size[1]};
        launch->presets.start_group(launch->presets.context, group,
                                    arena + lds->offset + n * lds->group_stride, lds->size);
    }
}

static bool fill_arena(const Launch *launch, const Translation *translation, uint8_t *bytes,
                       Error *error)
{
    Machine *machine = machine_create(launch, error);
    if (!machine)
        return false;
    arena_write_table(&translation->arena, bytes);
    VEC_EACH (region, &translation->arena.regions)
        memory_read(machine->memory, region->address, bytes + region->offset, region->size);
    if (translation->lds_in_arena)
        fill_lds(launch, &translation->arena.lds, bytes);
    machine_free(machine);
    return true;
}

static bool check_ending(const WholeResult *result, Error *error)
{
    static const char *const reasons[] = {
        [MODULE_UNSUPPORTED] = "reached an instruction that can't be run",
        [MODULE_UNKNOWN_JUMP] = "jumped to an address that the translation did not foresee",
        [MODULE_UNKNOWN_MODE] = "set MODE to a value that the translation did not foresee",
    };
    uint32_t stop = result->output.items[OUTPUT_STOP];
    if (stop == MODULE_ENDED)
        return true;
    if (stop >= COUNT_OF(reasons))
        return fail(
            error, ERROR_FAILED,
            "the driver cut the module's loops short, as Mesa 22's lavapipe does "
            "after 65,535 trips; use another device, or `gpu`, which runs in shorter pieces");
    return fail(error, ERROR_FAILED, "at pc 0x%x the module %s",
                result->output.items[OUTPUT_STOP_PC], reasons[stop]);
}

static bool dispatch(Device *device, const Launch *launch, const Binding *images,
                     WholeResult *result, Error *error)
{
    const Translation *translation = &result->translation;
    const DeviceFacts *facts = device_facts(device, error);
    if (!facts)
        return false;
    const uint64_t sizes[TRANSLATION_BINDINGS] = {
        [BINDING_ARENA] = result->arena.count,
        [BINDING_ENTRY] = 4 * MAX(translation->entry.count, 1),
        [BINDING_OUTPUT] = 4 * result->output.count,
    };
    VEC(Binding) bindings = {0};
    for (uint32_t n = 0; n < TRANSLATION_BINDINGS; n++)
        VEC_PUSH(&bindings, (Binding){.binding = n,
                                      .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .object = device_buffer(device, sizes[n])});
    for (uint32_t n = 0; images && n < translation->image_count; n++)
        if (images[n].object)
            VEC_PUSH(&bindings, images[n]);

    DeviceObject arena = bindings.items[BINDING_ARENA].object;
    device_write(device, arena, 0, result->arena.items, sizes[BINDING_ARENA]);
    if (translation->entry.count)
        device_write(device, bindings.items[BINDING_ENTRY].object, 0, translation->entry.items,
                     sizes[BINDING_ENTRY]);
    unsigned lanes = launch_waves_per_group(launch) * launch->program->target.wave_size;
    bool whole_subgroups = facts->subgroup_size && lanes % facts->subgroup_size == 0;
    device_dispatch(device,
                    &(Dispatch){
                        .shader = {.words = translation->module.items,
                                   .word_count = translation->module.count,
                                   .subgroup_size = whole_subgroups ? facts->subgroup_size : 0},
                        .bindings = bindings.items,
                        .binding_count = bindings.count,
                        .groups = {launch->groups[0], launch->groups[1], launch->groups[2]},
                    });
    device_read(device, arena, 0, result->arena.items, sizes[BINDING_ARENA]);
    device_read(device, bindings.items[BINDING_OUTPUT].object, 0, result->output.items,
                sizes[BINDING_OUTPUT]);
    for (uint32_t n = 0; n < TRANSLATION_BINDINGS; n++)
        device_release(device, bindings.items[n].object);
    VEC_FREE(&bindings);
    return device_finish(device, "running the whole module", error);
}

static bool make_room(const Launch *launch, WholeResult *result, Error *error)
{
    const Translation *translation = &result->translation;
    uint64_t lanes = launch_group_count(launch) * launch_waves_per_group(launch) *
                     launch->program->target.wave_size;
    uint64_t output = OUTPUT_HEADER_DWORDS +
                      lanes * (translation->outputs.count + translation->masks.count),
             size = translation->arena.size;
    result->arena = (Bytes){calloc(size, 1), size, size};
    result->output = (Words){output <= UINT32_MAX / 4 ? calloc(output, 4) : NULL, output, output};
    return (result->arena.items && result->output.items) ||
           fail(error, ERROR_INPUT, "there is no room for the module's buffers; use fewer groups");
}

bool whole_run(Device *device, const Launch *launch, TranslateOptions options, WholeResult *result,
               Error *error)
{
    *result = (WholeResult){0};
    ImageSites sites = {.launch = launch};
    ImageCache cache = {0};
    Binding *images = NULL;
    options.image_form = image_sites_form;
    options.context = &sites;
    options.output_masks = true;
    bool ran =
        translate(launch, &options, &result->translation, error) &&
        make_room(launch, result, error) &&
        fill_arena(launch, &result->translation, result->arena.items, error) &&
        (!sites.uses.count ||
         (images = image_bind_sites(&cache, device, options.lowering.floats, &sites, error))) &&
        dispatch(device, launch, images, result, error) && check_ending(result, error);
    free(images);
    image_cache_free(&cache, device);
    image_sites_free(&sites);
    if (!ran)
        whole_result_free(result);
    return ran;
}

void whole_result_free(WholeResult *result)
{
    translation_free(&result->translation);
    VEC_FREE(&result->arena);
    VEC_FREE(&result->output);
}

// Counts in dwords, of which the last may be short.
static bool report_difference(const char *name, const char *view, const void *cpu, const void *gpu,
                              size_t size, Text *report)
{
    size_t at = 0, count = diff_count(cpu, gpu, size, 4, &at);
    uint32_t words[2] = {0};
    if (!count)
        return false;
    memcpy(&words[0], (const uint8_t *)cpu + at, MIN(4, size - at));
    memcpy(&words[1], (const uint8_t *)gpu + at, MIN(4, size - at));
    text_printf(report, "%s%s[%zu]: cpu 0x%08x, gpu 0x%08x", name, view, at / 4, words[0],
                words[1]);
    text_printf(report, count > 1 ? ", and %zu more\n" : "\n", count - 1);
    return count;
}

static bool report_mask(const Machine *machine, unsigned wave, unsigned reg, const uint32_t *row,
                        Text *report)
{
    Target target = machine->context.target;
    uint64_t cpu = wave_pair(&machine->waves[wave], reg) & low_bits(target.wave_size), gpu = 0;
    for (unsigned lane = 0; lane < target.wave_size; lane++)
        gpu |= (uint64_t)(row[lane] != 0) << lane;
    if (cpu == gpu)
        return false;
    text_printf(report, "wave %u, ", wave);
    if (reg == REG_SURVIVORS) {
        text_add(report, "survivors");
    } else {
        export_target_name((reg - REG_COVERAGE) / 2, report);
        text_add(report, ".lanes");
    }
    text_printf(report, ": cpu 0x%" PRIx64 ", gpu 0x%" PRIx64 "\n", cpu, gpu);
    return true;
}

unsigned whole_compare(const Machine *machine, const WholeResult *result, Text *report)
{
    const Translation *translation = &result->translation;
    unsigned differences = 0, lanes = machine->context.target.wave_size;
    VEC_EACH (buffer, &machine->launch->buffers) {
        const ArenaRegion *region = arena_region_at(&translation->arena, buffer->address);
        size_t size;
        const uint8_t *cpu = memory_view(machine->memory, buffer->address, &size);
        if (region && buffer->kind != BUFFER_SCRATCH)
            differences +=
                report_difference(buffer->name, ".u32", cpu, result->arena.items + region->offset,
                                  region->size, report);
    }
    const uint32_t *row = result->output.items + OUTPUT_HEADER_DWORDS;
    for (unsigned wave = 0; wave < machine->wave_count; wave++) {
        VEC_EACH (reg, &translation->outputs) {
            Text name = {0};
            text_printf(&name, "wave %u, ", wave);
            vector_name(*reg, &name);
            differences += report_difference(name.chars, "", machine->waves[wave].vector[*reg], row,
                                             4 * lanes, report);
            text_free(&name);
            row += lanes;
        }
        VEC_EACH (reg, &translation->masks) {
            differences += report_mask(machine, wave, *reg, row, report);
            row += lanes;
        }
    }
    return differences;
}
