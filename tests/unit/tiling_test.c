// Holds every tiling of every target to what any layout must satisfy. tests/hardware/tiled.ws has
// addresses from AMD's library.
#include "base/bits.h"
#include "base/hash.h"
#include "image/texture.h"
#include "support/unit.h"

static bool make_random(Texture *texture, Arch arch, unsigned mode, Random *random)
{
    static const char *const formats[] = {"8_uint",           "16_uint",   "32_uint",  "32_32_uint",
                                          "32_32_32_32_uint", "bc1_unorm", "bc7_unorm"};
    static const TextureType types[] = {TEXTURE_2D_ARRAY, TEXTURE_3D, TEXTURE_2D_MSAA_ARRAY};
    TextureShape shape = {
        types[random_below(random, COUNT_OF(types))],
        formats[random_below(random, COUNT_OF(formats))],
        {1 + random_below(random, 280), 1 + random_below(random, 140), 1 + random_below(random, 5)},
        1 + random_below(random, 9)};
    Error error;
    if (!texture_create(texture, arch, &shape, &error) ||
        !texture_set_tiling(texture, mode, &error))
        return false;
    uint32_t words[8];
    memcpy(words, texture->words, sizeof words);
    field_write(arch, TSHARP_alt_tile_mode, words, random_below(random, 2), &error);
    field_write(arch, TSHARP_base_address, words, random_below(random, 1024) << 8, &error);
    return texture_decode(texture, arch, words, &error);
}

static uint64_t by_address_function(Texture *texture, unsigned level, const uint32_t at[3])
{
    unsigned side = texture_element_side(texture);
    uint64_t args[ELEMENT_ARG_COUNT] = {[ELEMENT_X] = at[0] / side, at[1] / side, at[2], level,
                                        texture->element_bytes,     side > 1};
    for (unsigned i = 0; i < ELEMENT_X; i++)
        args[ELEMENT_TSHARP + i] = texture->words[i];
    return uop_evaluate_function(element_offset_function(texture->arch, texture->tiling), args);
}

static void check_level(Texture *texture, unsigned level, uint64_t extent, bool *taken,
                        Random *random)
{
    const uint32_t *size = texture_level(texture, level)->size;
    unsigned side = texture_element_side(texture), wrong = 0;
    for (uint32_t z = 0; z < size[2]; z++)
        for (uint32_t y = 0; y < size[1]; y += side)
            for (uint32_t x = 0; x < size[0]; x += side) {
                uint64_t offset = texture_offset(texture, level, x, y, z);
                uint64_t index = offset / texture->element_bytes;
                if (offset >= extent || offset % texture->element_bytes || taken[index])
                    wrong++;
                else
                    taken[index] = true;
            }
    assert_int_equal(wrong, 0);
    for (unsigned i = 0; i < 3; i++) {
        uint32_t at[3];
        for (unsigned axis = 0; axis < 3; axis++)
            at[axis] = random_below(random, size[axis]);
        assert_int_equal(texture_offset(texture, level, at[0], at[1], at[2]),
                         by_address_function(texture, level, at));
    }
}

static void each_element_has_its_own_bytes_within_the_extent(void **state)
{
    (void)state;
    Random random = {1};
    unsigned tried = 0;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++)
        for (unsigned attempt = 0; attempt < 64; attempt++) {
            Texture texture;
            if (!make_random(&texture, arch, attempt % 32, &random))
                continue;
            uint64_t extent = texture_extent(&texture);
            bool *taken = alloc_zeroed(extent / texture.element_bytes + 1, sizeof *taken);
            for (unsigned level = 0; level < texture_planes(&texture); level++)
                check_level(&texture, level, extent, taken, &random);
            free(taken);
            tried++;
        }
    assert_true(tried > 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_element_has_its_own_bytes_within_the_extent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
