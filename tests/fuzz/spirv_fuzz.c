// Any bytes, as a module for the SPIR-V interpreter: binary, or else assembly. No validator sees it
// first. Whatever is decoded must run within its bounds.
#include "base/bits.h"
#include "fuzz.h"
#include "glsl/intake.h"
#include "spirv_run/run.h"

enum { BINDINGS = 4, BYTES = 1024, INVOCATIONS = 12, MOST_INPUTS = 8, MOST_SCALARS = 16 };

static void fill(uint8_t *bytes)
{
    for (unsigned i = 0; i < BYTES; i++)
        bytes[i] = i % 4 ? 0 : i / 4 * 7;
}

static void check_records(const SpirvModule *module, const SpirvResult *result)
{
    VEC_EACH (remark, &result->remarks)
        REQUIRE(remark->instruction < module->instructions.count);
    VEC_EACH (step, &result->steps) {
        REQUIRE(step->active && step->taint <= result->remarks.count);
        REQUIRE(!step->scalars ||
                spirv_step_words(result, step, step->scalars - 1) + result->subgroup_size <=
                    result->values.items + result->values.count);
    }
    VEC_EACH (write, &result->writes)
        REQUIRE(write->kind == WRITTEN_SHARED || write->offset + write->size <= BYTES);
}

static void run(const SpirvModule *module, SpirvProgram *program, unsigned choice, uint8_t *memory)
{
    static const uint64_t values[3 * INVOCATIONS * MOST_SCALARS] = {0x3F000000, 1, 0xBF800000};
    Error error = {0};
    Texture texture;
    TextureShape shape = {TEXTURE_2D, "8_8_8_8_unorm", {4, 4, 1}, 1};
    REQUIRE(texture_create(&texture, ARCH_GFX1030, &shape, &error));
    fill(memory);
    texture.bytes = memory;
    texture.size = BYTES;
    SpirvBuffer buffers[BINDINGS];
    SpirvImage images[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        buffers[i] = (SpirvBuffer){0, i, 0, memory, BYTES, .address = 7};
        images[i] = (SpirvImage){0, i, 0, &texture, memory, .arch = ARCH_GFX1030};
    }
    SpirvInput inputs[MOST_INPUTS];
    size_t count = 0;
    VEC_EACH (slot, &spirv_program_interface(program)->inputs)
        if (count < MOST_INPUTS && slot->variable_scalars <= MOST_SCALARS)
            inputs[count++] = (SpirvInput){slot->variable, values, NULL, values};
    SpirvLaunch launch = {
        1U << choice % 7,
        {2, 1, 1},
        INVOCATIONS,
        NULL,
        buffers,
        BINDINGS,
        images,
        BINDINGS,
        inputs,
        count,
        values,
        64,
        .nudge = choice % 5,
        .runs_backwards = choice % 3 == 0,
        .most_steps = FUZZ_STEPS,
        .keeps_steps = true,
        .keeps_writes = true,
    };
    SpirvResult result = {0};
    REQUIRE_REASON(spirv_run(program, &launch, &result, &error), error);
    check_records(module, &result);
    spirv_result_free(&result);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Words words = {0};
    Text text = {0};
    Error error = {0};
    text_append(&text, (const char *)bytes, size);
    if (!starts_with(text_string(&text), "Op") || !spirv_assemble("input", &text, &words, &error))
        VEC_APPEND(&words, bytes, size / 4);
    error = (Error){0};
    SpirvModule *module = spirv_parse(words.items, words.count, &error);
    SpirvProgram *program =
        module ? spirv_program_create(module, &(SpirvChoices){0}, &error) : NULL;
    REQUIRE_REASON(program, error);
    uint8_t memory[BYTES];
    for (unsigned i = 0; program && i < 2; i++) // the second uses the first's subgroups again
        run(module, program, size / 4, memory);
    spirv_program_free(program);
    spirv_module_free(module);
    text_free(&text);
    VEC_FREE(&words);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    return seed % 8 && fuzz_mutate_module(bytes, size, seed) ? size
                                                             : LLVMFuzzerMutate(bytes, size, most);
}
