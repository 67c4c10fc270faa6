// Any words, as a T#, an S# and an image instruction that uses them. Each texel must lie within the
// image's extent, where the address function puts it. Small images are also made, drawn and
// compared.
#include "base/bits.h"
#include "fuzz.h"
#include "image/supply.h"

typedef struct {
    uint32_t tsharp[8], ssharp[4];
    uint32_t instruction[2], place[4];
    uint32_t choice;
} Input;

enum { ADDRESS = 0x100000, SMALL_TEXELS = 2048, SMALL_BYTES = 1 << 19, MEMORY_BYTES = 1 << 16 };

static void check_texel(Texture *texture, unsigned level, const uint32_t at[3], uint64_t extent)
{
    unsigned side = texture_element_side(texture);
    uint64_t args[ELEMENT_ARG_COUNT] = {
        [ELEMENT_TSHARP] = texture->swizzle >> 8,
        [ELEMENT_X] = at[0] / side,
        at[1] / side,
        at[2],
        level,
        texture->element_bytes,
        side > 1,
    };
    for (unsigned i = 1; i < ELEMENT_X; i++)
        args[ELEMENT_TSHARP + i] = texture->words[i];
    uint64_t offset = texture_offset(texture, level, at[0], at[1], at[2]);
    REQUIRE(extent > LIMIT_BUFFER_BYTES || offset + texture->element_bytes <= extent);
    REQUIRE(extent > LIMIT_BUFFER_BYTES ||
            offset == uop_evaluate_function(element_offset_function(texture->arch, texture->tiling),
                                            args));
}

// At the corners that `choice` picks, and at the place.
static void check_addresses(Texture *texture, const Input *input, uint64_t extent)
{
    for (unsigned level = 0; level < texture_planes(texture); level++) {
        const uint32_t *size = texture_level(texture, level)->size;
        uint32_t corner[3], within[3];
        for (unsigned axis = 0; axis < 3; axis++) {
            corner[axis] = input->choice >> (8 + axis) & 1 ? 0 : size[axis] - 1;
            within[axis] = input->place[axis] % size[axis];
        }
        check_texel(texture, level, corner, extent);
        check_texel(texture, level, within, extent);
    }
}

static char *as_list(const uint32_t *words, size_t count)
{
    Text text = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&text, "%s%#x", i ? ", " : "{", words[i]);
    text_add(&text, "}");
    return text_take(&text);
}

// The instruction is `OP v16, v0, s[0:7], s[8:11]`, in a loop so that it is compiled.
static void set_up(Console *console, const Input *input, bool supplies)
{
    char *tsharp = as_list(input->tsharp, 8), *ssharp = as_list(input->ssharp, 4);
    fuzz_command(console, "words %#x %#x 0x800C810C 0xBF0A860C 0xBF85FFFB 0xBF810000",
                 0xF0000000 | (input->instruction[0] & 0x03FFFFF9),
                 0x00401000 | (input->instruction[1] & 0xC0000000));
    fuzz_command(console, "threads 4");
    if (!supplies || !fuzz_command(console, "image t tsharp %s %s pattern 1", tsharp,
                                   input->choice >> 11 & 1 ? "" : "tiled"))
        fuzz_command(console, "buffer t %d at %d fill 0x3C017F80", MEMORY_BYTES, ADDRESS);
    fuzz_command(console, "set s[0:7] = %s", tsharp);
    fuzz_command(console, "set s[8:11] = %s", ssharp);
    for (unsigned reg = 0; reg < 6; reg++)
        fuzz_command(console, "set v%u = {%#x, %#x, 1, 0.75}", reg, input->place[reg % 4],
                     input->place[(reg + 1) % 4] % 8);
    fuzz_command(console, "describe all tsharp %s", tsharp);
    free(ssharp);
    free(tsharp);
}

// Sizes between small and refused would only take long.
static void use(Target target, const Input *input, bool is_quick, bool compares)
{
    Console *console =
        fuzz_console((Settings){.load = {target, .arch_given = true, .wave_given = true}});
    set_up(console, input, is_quick);
    if (session_start(&console->session, &(Error){0}))
        fuzz_compare_paths(&console->session.launch, 24);
    if (is_quick)
        fuzz_command(console, "view tsharp s[0:7] level %u", input->choice >> 12 & 1);
    if (is_quick && compares)
        fuzz_command(console, "diverge");
    fuzz_console_free(console);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Input input = {0};
    if (size < sizeof input.tsharp)
        return 0;
    memcpy(&input, bytes, MIN(size, sizeof input));
    fuzz_begin();
    Target target = fuzz_target(input.choice & 0xFF);
    Texture texture;
    Error error = {0};
    bool ok = texture_decode(&texture, target.arch, input.tsharp, &error), is_quick = true;
    REQUIRE_REASON(ok, error);
    if (ok && texture.levels) {
        uint64_t extent = texture_extent(&texture), texels = texture_texel_count(&texture);
        const uint32_t *side = texture_level(&texture, 0)->size;
        check_addresses(&texture, &input, extent);
        is_quick = (texels <= SMALL_TEXELS && extent <= SMALL_BYTES) ||
                   ((uint64_t)side[0] * side[1] > LIMIT_IMAGE_TEXELS && !(input.choice >> 12 & 1));
    }
    if (fuzz_one_in(8, bytes, size))
        use(target, &input, is_quick, fuzz_one_in(64, bytes, size));
    return 0;
}
