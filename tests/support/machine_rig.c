// A launch with two buffers, for tests of the interpreter.
#include "machine_rig.h"

#include "base/hash.h"
#include "unit.h"

void rig_open(Rig *rig, Program *program, unsigned groups, unsigned threads)
{
    Error error = {0};
    Launch *launch = &rig->launch;
    rig->program = program;
    launch_init(launch);
    launch->groups[0] = groups;
    launch->threads[0] = threads;
    launch->threads[1] = launch->threads[2] = 1;
    launch->lds_bytes = RIG_LDS_BYTES;
    if (!launch_add_buffer(launch, "data", RIG_BUFFER_BYTES, &(uint64_t){RIG_DATA}, 0, &error) ||
        !launch_add_buffer(launch, "far", RIG_BUFFER_BYTES, &(uint64_t){RIG_FAR}, 0x01020304,
                           &error) ||
        !launch_prepare(launch, program, &error))
        fail_msg("%s", error.message);
}

Program *must_assemble(Target target, const char *assembly)
{
    char *copy = alloc_string(assembly), *rest = copy;
    VEC(AsmLine) lines = {0};
    for (const char *line; (line = strsep(&rest, "\n"));)
        VEC_PUSH(&lines, (AsmLine){line, "test", lines.count + 1});
    Error error = {0};
    Program *program = program_assemble(target, lines.items, lines.count, &error);
    if (!program)
        fail_msg("%s: %s", error.place, error.message);
    VEC_FREE(&lines);
    free(copy);
    return program;
}

void rig_assemble(Rig *rig, const char *assembly, unsigned groups, unsigned threads)
{
    rig_open(rig, must_assemble((Target){ARCH_GFX1030, 64}, assembly), groups, threads);
}

void rig_close(Rig *rig)
{
    launch_free(&rig->launch);
    program_free(rig->program);
}

Machine *rig_machine(const Rig *rig, const char *simd)
{
    const char *before = getenv("WAVESTEP_SIMD");
    char *saved = alloc_string(before ? before : "");
    setenv("WAVESTEP_SIMD", simd ? simd : saved, true);
    Error error = {0};
    Machine *machine = machine_create(&rig->launch, &error);
    setenv("WAVESTEP_SIMD", saved, true);
    free(saved);
    if (!machine && !(simd && starts_with(simd, "avx")))
        fail_msg("%s", error.message);
    return machine;
}

uint64_t machine_digest(const Machine *machine)
{

    uint64_t place[] = {machine->step, machine->finished, machine->group_index, machine->turn,
                        machine->events.count};
    uint64_t hash = hash_bytes(0, place, sizeof place);
    for (const Wave *wave = machine->waves; wave < machine->waves + machine->wave_count; wave++) {
        uint64_t state[] = {wave->address, wave->status, wave->group[0], wave->index};
        hash = hash_bytes(hash, state, sizeof state);
        hash = hash_bytes(hash, wave->scalar, REG_COVERAGE * sizeof wave->scalar[0]);
        hash = hash_bytes(hash, wave->vector, VGPR_COUNT * sizeof wave->vector[0]);
    }
    VEC_EACH (buffer, &machine->launch->buffers) {
        size_t size;
        const uint8_t *bytes = memory_view(machine->memory, buffer->address, &size);
        hash = hash_bytes(hash, bytes, size);
    }
    return hash_bytes(hash, machine->lds, machine->launch->lds_bytes);
}
