// Runs one instruction's SPIR-V on the registers and memory that the instruction met.
#include "own_run.h"

#include "base/bits.h"
#include "base/hash.h"
#include "base/limits.h"

enum { MOST_ARENA_BYTES = 64 * MIB }; // copied for each step that is looked at

typedef struct {
    OwnRun *run;
    ListingOptions options;
    Inst shown; // a patch may have replaced the one that ran
} Attempt;

static bool touches_memory(const UopList *uops)
{
    VEC_EACH (op, &uops->ops)
        if (op->kind == UOP_LOAD || op->kind == UOP_ATOMIC)
            return true;
    return false;
}

static void fill_arena(const Arena *arena, const Machine *machine, uint8_t *bytes)
{
    VEC_EACH (region, &arena->regions)
        memory_read(machine->memory, region->address, bytes + region->offset, region->size);
    if (arena->lds.size)
        memcpy(bytes + arena->lds.offset, machine->lds, arena->lds.size);
    memcpy(bytes + arena->gds.offset, machine->gds, arena->gds.size);
}

static bool run_module(const Words *words, SpirvBuffer buffer, OwnRun *run)
{
    Error unseen;
    SpirvModule *module = spirv_parse(words->items, words->count, &unseen);
    SpirvProgram *program =
        module ? spirv_program_create(module, &(SpirvChoices){0}, &unseen) : NULL;
    SpirvLaunch launch = {.subgroup_size = run->lanes,
                          .groups = {1, 1, 1},
                          .buffers = &buffer,
                          .buffer_count = 1,
                          .keeps_steps = true};
    bool ran = program && spirv_run(program, &launch, &run->result, &unseen);
    spirv_program_free(program);
    spirv_module_free(module);
    return ran;
}

// An observer's `before`, which stops at once.
static bool run_instruction(void *context, const Machine *machine, const Wave *wave,
                            const Lifted *lifted)
{
    Attempt *attempt = context;
    OwnRun *run = attempt->run;
    if (memcmp(lifted->inst.words, attempt->shown.words, lifted->inst.size) != 0)
        return false;
    bool reads = touches_memory(&lifted->uops);
    if (!arena_plan(&run->arena, machine->launch, 1, &(Error){0}) ||
        (reads && run->arena.size > MOST_ARENA_BYTES))
        return false;
    run->mode = lifted->mode;
    run->lanes = attempt->options.target.wave_size;
    run->exec = wave_mask(wave, attempt->options.target, REG_EXEC);
    SpirvBuffer buffer = {.size = run->arena.size + sizeof wave->vector};
    if (!(buffer.bytes = calloc(buffer.size, 1)))
        return false;
    arena_write_table(&run->arena, buffer.bytes);
    if (reads)
        fill_arena(&run->arena, machine, buffer.bytes);
    memcpy(buffer.bytes + run->arena.size, wave->vector, sizeof wave->vector);
    attempt->options.arena = &run->arena;
    Words module =
        listing_module_to_run(&attempt->options, &lifted->uops,
                              program_pc(machine->launch->program, lifted->address), wave);
    run->has_run = run_module(&module, buffer, run);
    VEC_FREE(&module);
    free(buffer.bytes);
    return false;
}

static void find_and_run(Viewer *viewer, Attempt *attempt)
{
    Machine *machine = viewer->session->machine;
    const Wave *wave = session_wave(viewer->session);
    if (wave->address == viewer->cursor && wave->status != WAVE_ENDED) {
        const Lifted *lifted =
            machine_lifted(machine, wave->address, wave->scalar[REG_MODE] & LIFT_MODE_BITS);
        if (lifted)
            run_instruction(attempt, machine, wave, lifted);
        return;
    }
    const RecentSteps *recent = viewer_trail(viewer);
    for (size_t i = recent->steps.count; i-- > 0;)
        if (recent->steps.items[i].address == viewer->cursor) {
            machine_replay(machine, recent->steps.items[i].step,
                           &(Observer){.before = run_instruction, .context = attempt}, &(Error){0});
            return;
        }
}

const OwnRun *own_run(Viewer *viewer, ListingOptions options)
{
    OwnRun *run = viewer->translations->own = viewer->translations->own ?: NEW(OwnRun);
    uint64_t facts[] = {viewer->session->version, viewer->moment, viewer->code_key, viewer->cursor};
    uint64_t key = hash_bytes(0, facts, sizeof facts);
    if (key != run->key) {
        run->key = key;
        run->has_run = false;
        arena_free(&run->arena);
        Attempt attempt = {run, .options = options};
        if (viewer_selected(viewer, &attempt.shown) &&
            lowering_suits(options.lowering, options.target, &(Error){0}))
            find_and_run(viewer, &attempt);
    }
    return run->has_run ? run : NULL;
}

void own_run_free(OwnRun *run)
{
    if (!run)
        return;
    arena_free(&run->arena);
    spirv_result_free(&run->result);
    free(run);
}

bool own_run_values(const OwnRun *run, const char *line, IdValues *values)
{
    uint32_t id = *line == '%' ? strtoul(line + 1, NULL, 10) : 0;
    *values = (IdValues){.off = ~run->exec};
    VEC_EACH (step, &run->result.steps)
        for (unsigned lane = 0; id && step->id == id && !step->occurrence && lane < run->lanes;
             lane++)
            id_values_take(values, lane, &run->result, step, lane);
    return values->ran && !values->tainted;
}
