// Sampling a wave at a time gives the plain interpreter's bits, with every set of vector handlers.
//
// An argument multiplies the number of trials.
#include <inttypes.h>

#include "base/bits.h"
#include "cpu/memory.h"
#include "image/sampler.h"
#include "isa/descriptor.h"
#include "support/machine_rig.h"
#include "support/random_uops.h"
#include "support/unit.h"

enum { TSHARP_AT = 8, SSHARP_AT = 16, RESULTS_AT = 8 };

static void random_texture(Random *random, Arch arch, uint32_t words[8])
{
    static const char *const formats[] = {
        "8_8_8_8_unorm", "8_8_8_8_unorm",     "8_8_8_8_srgb",     "8_8_snorm", "8_unorm",
        "32_float",      "16_16_16_16_float", "2_10_10_10_unorm", "bc1_unorm", "bc7_srgb"};
    static const uint32_t sizes[] = {1, 4, 7, 16, 24, 32};
    TextureShape shape = {.type = random_below(random, 3) ? TEXTURE_2D : TEXTURE_2D_ARRAY,
                          .format = formats[random_below(random, COUNT_OF(formats))]};
    for (unsigned axis = 0; axis < 2; axis++)
        shape.size[axis] = sizes[random_below(random, COUNT_OF(sizes))];
    shape.size[2] = shape.type == TEXTURE_2D ? 1 : 3;
    shape.levels = 1 + random_below(random, 4);
    Texture texture;
    assert_true(texture_create(&texture, arch, &shape, &(Error){0}));
    Texture tiled = texture;
    if (random_below(random, 2) &&
        texture_set_tiling(&tiled, random_below(random, 28), &(Error){0}))
        texture = tiled;
    texture_move(&texture, RIG_DATA);
    memcpy(words, texture.words, sizeof texture.words);
}

static void random_sampler(Random *random, Arch arch, uint32_t words[4])
{
    static const struct {
        DescriptorField id;
        unsigned values;
    } fields[] = {
        {SSHARP_clamp_x, 7},       {SSHARP_max_lod, 2048},    {SSHARP_clamp_y, 4},
        {SSHARP_xy_mag_filter, 2}, {SSHARP_xy_min_filter, 2}, {SSHARP_mip_filter, 3},
        {SSHARP_trunc_coord, 2},   {SSHARP_skip_degamma, 2},  {SSHARP_border_color_type, 3}};
    descriptor_defaults(arch, DESCRIPTOR_SAMPLER, words);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        field_write(arch, fields[i].id, words, random_below(random, fields[i].values), &(Error){0});
    field_write(arch, SSHARP_force_unnormalized, words, !random_below(random, 8), &(Error){0});
}

// Mostly from -2 to 4, and often on the very edge or centre of a texel.
static uint32_t random_place(Random *random)
{
    unsigned steps = random_below(random, 2) ? 64 : 999983;
    return random_below(random, 32)
               ? f32_bits((float)random_below(random, 6 * steps) / (float)steps - 2)
               : random_dword(random);
}

static void sample_once(Machine *machine, Random *random, bool anew)
{
    Wave *wave = machine->waves;
    if (anew) {
        random_texture(random, machine->context.target.arch, &wave->scalar[TSHARP_AT]);
        random_sampler(random, machine->context.target.arch, &wave->scalar[SSHARP_AT]);
    }
    uint32_t texels[RIG_BUFFER_BYTES / 4];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = i % 4 ? random_next(random) : random_dword(random);
    memory_write(machine->memory, RIG_DATA, texels, sizeof texels);
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        wave->vector[0][lane] = random_next(random);
        for (unsigned reg = 1; reg < 5; reg++)
            wave->vector[reg][lane] = random_place(random);
    }
    wave->scalar[REG_EXEC] = random_below(random, 2) ? UINT32_MAX : random_next(random);
    Error error = {0};
    if (machine_run(machine, &(RunPlan){.until_step = machine->step + 2}, &error).reason !=
        STOP_REACHED)
        fail_msg("%s", error.message);
}

static void compare_paths(Arch arch, const char *instruction, uint64_t trials)
{
    static const char *const paths[] = {"portable", "avx2", "avx512"};
    AsmLine lines[] = {{instruction, "test", 1}, {"s_branch again", "test", 2}};
    Program *program = program_assemble((Target){arch, 64}, lines, COUNT_OF(lines), &(Error){0});
    assert_non_null(program);
    Rig rig;
    rig_open(&rig, program, 1, 64);
    for (size_t path = 0; path < COUNT_OF(paths); path++) {
        Machine *fast = rig_machine(&rig, paths[path]), *plain = rig_machine(&rig, "plain");
        for (uint64_t seed = 0; fast && seed < trials; seed++) {
            // Every other trial has the same descriptors over new texels.
            sample_once(plain, &(Random){seed}, seed % 2 == 0);
            sample_once(fast, &(Random){seed}, seed % 2 == 0);
            if (memcmp(fast->waves->vector[RESULTS_AT], plain->waves->vector[RESULTS_AT],
                       4 * sizeof fast->waves->vector[0]) != 0)
                fail_msg("%s differs with seed %" PRIu64, paths[path], seed);
        }
        machine_free(fast);
        machine_free(plain);
    }
    rig_close(&rig);
}

static void samples_match_the_plain_interpreter(void **state)
{
    uint64_t trials = 200 * *(uint64_t *)*state;
    compare_paths(ARCH_GFX700,
                  "again: image_sample_l_o v[8:11], v[0:7], s[8:15], s[16:19] dmask:15 da", trials);
    compare_paths(ARCH_GFX1013,
                  "again: image_sample_l_o v[8:11], v[0:4], s[8:15], s[16:19] dmask:15 "
                  "dim:SQ_RSRC_IMG_2D_ARRAY",
                  trials);
}

int main(int argc, char **argv)
{
    uint64_t scale = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(samples_match_the_plain_interpreter, &scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
