// A scene as a script that replays it.
#include <inttypes.h>

#include "base/bits.h"
#include "compare/difference.h"
#include "scene.h"
#include "script/writer.h"

enum { MOST_EXPECTED = 4, WORDS_IN_A_LINE = 8 };

typedef struct {
    const Scene *scene;
    bool *read[MEMORY_COUNT];
} Reads;

static void note_read(Reads *reads, uint64_t address, unsigned bytes)
{
    for (SceneMemory memory = 0; memory < MEMORY_COUNT; memory++)
        for (uint64_t at = address - memory_address(memory), word = at / 4;
             word < reads->scene->memory[memory].count && 4 * word < at + bytes; word++)
            reads->read[memory][word] = true;
}

static bool note_reads(void *context, const Step *step)
{
    const UopList *uops = &step->lifted->uops;
    VEC_EACH (op, &uops->ops) {
        if (uop_class(op->kind) != CLASS_MEMORY || op->access.space != SPACE_GLOBAL)
            continue;
        EACH_BIT (lane, op->uniform ? 1 : step->exec)
            note_read(context, step_value(step, uop_arg(uops, op, ACCESS_ADDRESS), lane),
                      op->access.bytes);
    }
    return true;
}

// The caller frees the machine.
static Machine *run_to_end(Scene *scene, const Observer *observer, Error *error)
{
    Machine *machine = scene_start(scene, error);
    RunPlan plan = {UINT64_MAX, .observers = observer, .observer_count = observer != NULL};
    if (!machine || machine_run(machine, &plan, error).reason == STOP_FINISHED)
        return machine;
    machine_free(machine);
    return NULL;
}

bool scene_prune(Scene *scene, Error *error)
{
    Reads reads = {scene};
    for (SceneMemory memory = 0; memory < MEMORY_COUNT; memory++)
        reads.read[memory] = alloc_zeroed(scene->memory[memory].count + 1, sizeof(bool));
    Machine *machine =
        run_to_end(scene, &(Observer){.after = note_reads, .context = &reads}, error);
    for (SceneMemory memory = 0; memory < MEMORY_COUNT; memory++) {
        bool is_kept = memory == MEMORY_PICTURE && scene->has_pattern;
        for (size_t i = 0; machine && !is_kept && i < scene->memory[memory].count; i++)
            scene->memory[memory].items[i] *= reads.read[memory][i];
        free(reads.read[memory]);
    }
    if (machine)
        machine_free(machine);
    return machine;
}

static void declare_picture(const Scene *scene, ScriptWriter *writer)
{
    const TextureShape *shape = &scene->shape;
    TextureType type = shape->type;
    uint64_t address = memory_address(MEMORY_PICTURE);
    text_printf(writer->text, "image %s %s size %u", memory_name(MEMORY_PICTURE),
                texture_kind(scene->casting.target.arch, type), shape->size[0]);
    for (unsigned axis = 1; axis < 3; axis++)
        if (shape->size[axis] > 1)
            text_printf(writer->text, " %u", shape->size[axis]);
    text_printf(writer->text, " format %s levels %u at 0x%" PRIx64, shape->format, shape->levels,
                address);
    if (scene->has_pattern)
        text_printf(writer->text, " pattern %d", PATTERN_SEED);
    text_add(writer->text, "\n");
    VEC_PUSH(&writer->declared.buffers, (Buffer){alloc_string(memory_name(MEMORY_PICTURE)), address,
                                                 .size = 4 * scene->memory[MEMORY_PICTURE].count});
}

// Each run of words, with gaps of a few zeros left in.
static void set_words(ScriptWriter *writer, uint64_t address, const Words *words)
{
    enum { LONGEST_GAP = 3 };
    for (size_t first = 0; first < words->count; first++) {
        if (!words->items[first])
            continue;
        size_t last = first;
        for (size_t i = first; i < words->count && i <= last + LONGEST_GAP + 1; i++)
            last = words->items[i] ? i : last;
        script_set_list(writer, (Location){IN_MEMORY, address + 4 * first, 4}, words->items + first,
                        last + 1 - first);
        first = last;
    }
}

static void write_memory(const Scene *scene, ScriptWriter *writer)
{
    for (SceneMemory memory = 0; memory < MEMORY_COUNT; memory++) {
        const Words *words = &scene->memory[memory];
        if (!words->count)
            continue;
        if (memory == MEMORY_PICTURE)
            declare_picture(scene, writer);
        else
            script_buffer(writer, memory_name(memory), 4 * words->count, memory_address(memory));
        if (memory != MEMORY_PICTURE || !scene->has_pattern)
            set_words(writer, memory_address(memory), words);
    }
}

static void write_pixel_state(const Scene *scene, Text *text)
{
    const Launch *launch = &scene->launch;
    text_printf(text, "ps-input 0x%x\ntriangle", launch->words.value[STAGE_PS_INPUT_ENA]);
    for (const Corner *at = launch->graphics.triangle; at < launch->graphics.triangle + 3; at++)
        text_printf(text, " {%g, %g, %g, %g}", at->x, at->y, at->z, at->w);
    text_add(text, "\n");
    if (scene->setup.last_attribute)
        text_printf(text, "attribute %d control 0x%x\n", CONTROLLED_ATTRIBUTE,
                    scene->setup.last_attribute);
    uint32_t used = 0;
    Inst inst;
    for (uint32_t pc = 0; pc < scene->program->code_size; pc += inst.size)
        if (program_decode(scene->program, pc, &inst) && opcode_has(inst.opcode, OPF_INTERPOLATES))
            used |= 1U << (4 * inst.interp.attribute + inst.interp.channel);
    EACH_BIT (input, used) {
        const uint32_t *bits = scene->attributes[input];
        text_printf(text, "set attr%u.%c = {%.9g, %.9g, %.9g}\n", (unsigned)input / 4,
                    "xyzw"[input % 4], f32_from_bits(bits[0]), f32_from_bits(bits[1]),
                    f32_from_bits(bits[2]));
    }
}

static void write_entry(const Scene *scene, ScriptWriter *writer)
{
    Text *text = writer->text;
    text_printf(text, "stage %s\nthreads %u\n", stage_name(scene->setup.stage), scene->cut.threads);
    if (scene->cut.rounds > 1)
        text_printf(text, "groups %u\n", scene->cut.rounds);
    text_printf(text, "rsrc2 0x%x\n", scene->launch.words.value[STAGE_RSRC2]);
    if (scene->has_scratch)
        text_printf(text, "scratch %d\n", SCRATCH_BYTES);
    if (scene->setup.mode_flips)
        script_set(writer, (Location){IN_SCALAR, REG_MODE, 1}, ALL_LANES,
                   MODE_DEFAULT ^ scene->setup.mode_flips);
    for (unsigned reg = 0; reg < S_GROUP; reg += 4) {
        unsigned count = MIN(4U, S_GROUP - reg);
        if (scene->sgprs[reg])
            script_set_list(writer, (Location){IN_SCALAR, reg, count}, &scene->sgprs[reg], count);
    }
    if (scene->setup.stage == STAGE_PIXEL)
        write_pixel_state(scene, text);
}

static size_t expect_differences(const Machine *expected, const Machine *actual,
                                 ScriptWriter *writer)
{
    Differences found = {0};
    size_t count = 0;
    diff_memory(expected, actual, MOST_EXPECTED, &found);
    VEC_EACH (word, &found) {
        char *gave = alloc_printf("the translator gave 0x%x", word->actual);
        script_expect(writer, word->at, ALL_LANES, word->expected, gave);
        free(gave);
        count++;
    }
    VEC_FREE(&found);
    return count;
}

// With no wrong word to go by, the script expects the first lane's first outputs.
static void expect_outputs(const Scene *scene, const Machine *expected, ScriptWriter *writer)
{
    Location out = {IN_MEMORY, memory_address(MEMORY_OUT), 4};
    size_t size;
    if (scene->memory[MEMORY_OUT].count) {
        uint32_t word;
        memcpy(&word, machine_bytes(expected, out, &size), sizeof word);
        script_expect(writer, out, ALL_LANES, word, NULL);
    }
    for (unsigned target = 0; target < EXPORT_TARGETS; target++) {
        uint64_t lanes = wave_pair(expected->waves, REG_COVERAGE + 2 * target);
        for (unsigned reg = REG_EXPORT + 4 * target, n = 0; lanes && n < 4; n++) {
            int lane = __builtin_ctzll(lanes);
            script_expect(writer, (Location){IN_VECTOR, reg + n, 1}, lane,
                          expected->waves->vector[reg + n][lane], NULL);
        }
    }
}

bool scene_write_script(const Scene *scene, const char *name, const Machine *actual, Text *script,
                        Error *error)
{
    Machine *expected = machine_create(&scene->launch, error);
    if (!expected)
        return false;
    bool ok = machine_run(expected, &(RunPlan){UINT64_MAX}, error).reason == STOP_FINISHED;
    ScriptWriter writer = {script, scene->casting.target, .list_length = WORDS_IN_A_LINE};
    text_printf(script, "case %s\n", name);
    script_target(&writer);
    script_code(&writer, scene->code.items, 4 * scene->code.count, CODE_AS_EITHER);
    write_entry(scene, &writer);
    write_memory(scene, &writer);
    text_add(script, "run\n");
    if (!actual || !expect_differences(expected, actual, &writer))
        expect_outputs(scene, expected, &writer);
    script_writer_free(&writer);
    machine_free(expected);
    return ok;
}
