// The SPIR-V interpreter's image instructions: against values worked from Vulkan's chapter on
// sampling, and against a device. With an argument, the device gets every trial and not a sample.
#include "base/bits.h"
#include "base/hash.h"
#include "gpu/confirm.h"
#include "image/encode.h"
#include "image/sampler.h"
#include "isa/descriptor.h"
#include "support/spirv_rig.h"
#include "support/unit.h"
#include "support/validated_device.h"

enum { NONE = -1, THREADS = 48, SAMPLED_EVERY = 8 };

static bool tries_all;

typedef struct {
    const char *declared; // OpTypeImage's operands
    TextureShape shape;
} ImageKind;

typedef struct {
    DescriptorField id; // of the S# or the T#
    int64_t value;
} Setting;

typedef struct {
    const ImageKind *kind;
    const char *code;
    Setting settings[4];
} ImageTrial;

typedef struct {
    SpirvRig rig;
    Texture texture;
    SpirvImage image;
} ImageRig;

#define KIND(name, declared, type, format, ...)                                                    \
    static const ImageKind name = {declared, {TEXTURE_##type, format, __VA_ARGS__}}
KIND(row, "%float 1D 0 0 0 1 Unknown", 1D, "8_8_8_8_unorm", {16, 1, 1}, 3);
KIND(rows, "%float 1D 0 1 0 1 Unknown", 1D_ARRAY, "8_8_8_8_unorm", {16, 1, 3}, 3);
KIND(plane, "%float 2D 0 0 0 1 Unknown", 2D, "32_32_32_32_float", {8, 8, 1}, 4);
KIND(planes, "%float 2D 0 1 0 1 Unknown", 2D_ARRAY, "32_32_32_32_float", {8, 4, 3}, 3);
KIND(volume, "%float 3D 0 0 0 1 Unknown", 3D, "8_8_8_8_unorm", {8, 4, 4}, 3);
KIND(cube, "%float Cube 0 0 0 1 Unknown", CUBE, "8_8_8_8_unorm", {8, 8, 6}, 3);
KIND(cubes, "%float Cube 0 1 0 1 Unknown", CUBE, "8_8_8_8_unorm", {4, 4, 12}, 2);
KIND(integers, "%uint 2D 0 0 0 1 Unknown", 2D, "32_32_uint", {8, 8, 1}, 2);
KIND(mistyped, "%float 2D 0 0 0 1 Unknown", 2D, "32_uint", {8, 8, 1}, 1);
KIND(depths, "%float 2D 1 0 0 1 Unknown", 2D, "32_float", {8, 8, 1}, 2);
KIND(short_depths, "%float 2D 1 0 0 1 Unknown", 2D, "16_unorm", {8, 8, 1}, 1);
KIND(stored, "%float 2D 0 1 0 2 Rgba8", 2D_ARRAY, "8_8_8_8_unorm", {8, 8, 2}, 1);
KIND(misdeclared, "%float 2D 0 1 0 2 Rgba32f", 2D_ARRAY, "8_8_8_8_unorm", {8, 8, 2}, 1);
KIND(stored_pairs, "%float 2D 0 0 0 2 Unknown", 2D, "16_16_float", {8, 8, 1}, 1);
KIND(counters, "%uint 2D 0 0 0 2 R32ui", 2D, "32_uint", {8, 8, 1}, 1);

static const char constants[] =
    "%to_texel = OpTypePointer Image %uint\n%four = OpTypeArray %v2int %uint_4\n"
    "%int_20 = OpConstant %int 20\n%int_63 = OpConstant %int 63\n"
    "%float_16 = OpConstant %float 16\n%huge = OpConstant %float 100000\n"
    "%sixteenth = OpConstant %float 0.0625\n%fifth = OpConstant %float 0.2\n"
    "%corner = OpConstantComposite %v2float %sixteenth %sixteenth\n"
    "%corner_of_layer = OpConstantComposite %v3float %sixteenth %sixteenth %float_1_5\n"
    "%near = OpConstantComposite %v2int %int_3 %int_n2\n"
    "%back = OpConstantComposite %v2int %int_n1 %int_0\n"
    "%wide = OpConstantComposite %v2int %int_20 %int_0\n"
    "%unextended = OpConstantComposite %v2int %int_63 %int_0\n"
    "%offsets = OpConstantComposite %four %near %back %back %near\n"
    "%factors = OpConstantComposite %v4float %float_1_5 %float_n3 %float_4_5 %float_7\n"
    "%halves = OpConstantComposite %v4float %float_0_5 %float_0_5 %float_0_5 %float_0_5\n"
    "%to_input = OpTypePointer Input %v4float\n%coordinate = OpVariable %to_input Input\n"
    "%root = OpConstant %float 0.7548777\n";

// Each thread has four numbers in %f from -1 to 2, and a place of its own in %at. %t is stored.
static const char prologue[] =
    "%n = OpConvertUToF %float %index\n%m = OpFAdd %float %n %fifth\n%k = OpFMul %float %m %root\n"
    "%spread = OpVectorTimesScalar %v4float %factors %k\n"
    "%part = OpExtInst %v4float %glsl Fract %spread\n%centred = OpFSub %v4float %part %halves\n"
    "%wider = OpVectorTimesScalar %v4float %centred %float_3\n%f = OpFAdd %v4float %wider %halves\n"
    "%w = OpCompositeExtract %float %f 3\n%f2 = OpVectorShuffle %v2float %f %f 0 1\n"
    "%f3 = OpVectorShuffle %v3float %f %f 0 1 2\n"
    "%step = OpVectorTimesScalar %v4float %centred %float_0_5\n"
    "%dx = OpVectorShuffle %v2float %step %step 2 3\n%dy = OpVectorShuffle %v2float %step %step 3 "
    "1\n"
    "%dx3 = OpVectorShuffle %v3float %step %step 2 3 1\n"
    "%x = OpUMod %uint %index %uint_4\n%y = OpUDiv %uint %index %uint_12\n"
    "%trio = OpUDiv %uint %index %uint_4\n%z = OpUMod %uint %trio %uint_2\n"
    "%at = OpCompositeConstruct %v3uint %x %y %z\n%eighth = OpUDiv %uint %index %uint_8\n"
    "%column = OpUMod %uint %index %uint_8\n%own2 = OpCompositeConstruct %v2uint %column %eighth\n"
    "%own3 = OpCompositeConstruct %v3uint %own2 %z\n%at2 = OpCompositeConstruct %v2uint %x %y\n";

// Each quad has a place and slopes of its own, which lead to levels from below 0 to past 2.
static const char in_quads[] =
    "%centre = OpLoad %v4float %coordinate\n%pixel = OpConvertFToU %v4uint %centre\n"
    "%px = OpCompositeExtract %uint %pixel 0\n%py = OpCompositeExtract %uint %pixel 1\n"
    "%index = OpUDiv %uint %px %uint_2\n%side = OpUMod %uint %px %uint_2\n"
    "%twice = OpIMul %uint %px %uint_2\n%number = OpIAdd %uint %twice %py\n";
static const char with_slopes[] =
    "%right = OpConvertUToF %float %side\n%down = OpConvertUToF %float %py\n"
    "%turned = OpVectorShuffle %v4float %step %step 2 3 1 0\n"
    "%across = OpVectorTimesScalar %v4float %step %right\n"
    "%below = OpVectorTimesScalar %v4float %turned %down\n%moved = OpFAdd %v4float %f %across\n"
    "%g = OpFAdd %v4float %moved %below\n%g2 = OpVectorShuffle %v2float %g %g 0 1\n"
    "%g3 = OpVectorShuffle %v3float %g %g 0 1 2\n";

static void add_epilogue(Text *text, const char *number)
{
    text_printf(text,
                "\n%%words = OpBitcast %%v4uint %%t\n%%r = OpCompositeExtract %%uint %%words 0\n"
                "%%first = OpIMul %%uint %s %%uint_4\n%%spare = OpIAdd %%uint %%first %%threads\n",
                number);
    for (int c = 0; c < 4; c++)
        text_printf(text,
                    "%%i%d = OpIAdd %%uint %%spare %%uint_%d\n%%c%d = OpCompositeExtract %%uint "
                    "%%words %d\n"
                    "%%p%d = OpAccessChain %%to_dword %%data %%uint_0 %%i%d\nOpStore %%p%d %%c%d\n",
                    c, c, c, c, c, c, c, c);
}

// A texel of 32-bit floats says where it is: 100000 for each level, 100 for each layer, 10 for
// each row and 1 for each column, and a quarter for each channel. Any other is random.
static void fill(Texture *texture, uint8_t *bytes, bool tells_place)
{
    for (unsigned level = 0; level < texture->levels; level++) {
        const uint32_t *size = texture_level(texture, level)->size;
        for (uint32_t i = 0; i < size[0] * size[1] * size[2]; i++) {
            uint32_t x = i % size[0], y = i / size[0] % size[1], z = i / size[0] / size[1],
                     texel[4];
            uint8_t encoded[TEXEL_MAX_BYTES];
            for (unsigned c = 0; c < 4; c++)
                texel[c] = f32_bits(
                    tells_place ? (float)(100000 * level + 100 * z + 10 * y + x) + (float)c / 4
                                : (float)(hash_mix(level << 16 | i << 2 | c) % 256) / 255);
            texel_encode(texture->format, texture->rules, texel, encoded);
            memcpy(bytes + texture_offset(texture, level, x, y, z), encoded,
                   texture->element_bytes);
        }
    }
}

static void open_trial(ImageRig *r, const ImageTrial *trial, bool tells_place)
{
    bool is_storage = strstr(trial->kind->declared, "0 2 ");
    bool has_quads = strstr(trial->code, "%g");
    Text globals = {0}, body = {0};
    text_printf(&globals,
                "%s%%threads = OpConstant %%uint %d\n%%image = OpTypeImage %s\n%s"
                "%%to_handle = OpTypePointer UniformConstant %%%s\n"
                "%%handle = OpVariable %%to_handle UniformConstant\n",
                constants, THREADS, trial->kind->declared,
                is_storage ? "" : "%both = OpTypeSampledImage %image\n",
                is_storage ? "image" : "both");
    text_printf(&body, "%s%s%s%s%s", has_quads ? in_quads : "", prologue,
                has_quads ? with_slopes : "",
                is_storage ? "%i = OpLoad %image %handle\n"
                           : "%s = OpLoad %both %handle\n%i = OpImage %image %s\n",
                trial->code);
    add_epilogue(&body, has_quads ? "%number" : "%index");
    spirv_rig_open(
        &r->rig,
        (RigSource){
            .stage = has_quads ? "Fragment" : NULL,
            .threads = THREADS,
            .modes = has_quads ? "OpExecutionMode %main OriginUpperLeft" : "",
            .capabilities =
                "OpCapability Sampled1D\nOpCapability SampledCubeArray\nOpCapability ImageQuery\n"
                "OpCapability ImageGatherExtended\nOpCapability StorageImageWriteWithoutFormat",
            .interface = has_quads ? "%handle %coordinate" : "%handle",
            .decorations = "OpDecorate %handle DescriptorSet 0\nOpDecorate %handle Binding 1\n"
                           "OpDecorate %coordinate BuiltIn FragCoord",
            .globals = globals.chars,
            .body = body.chars});
    text_free(&globals);
    text_free(&body);

    Error *error = &r->rig.error;
    assert_true(texture_create(&r->texture, ARCH_GFX1030, &trial->kind->shape, error));
    r->texture.size = texture_extent(&r->texture);
    r->image = (SpirvImage){.binding = 1, .texture = &r->texture, alloc_zeroed(r->texture.size, 1)};
    r->texture.bytes = r->image.writable;
    fill(&r->texture, r->image.writable, tells_place);
    descriptor_defaults(ARCH_GFX1030, DESCRIPTOR_SAMPLER, r->image.sampler);
    assert_true(
        field_write(ARCH_GFX1030, SSHARP_mip_filter, r->image.sampler, MIP_FILTER_POINT, error));
    for (const Setting *at = trial->settings;
         at < trial->settings + COUNT_OF(trial->settings) && at->id; at++)
        assert_true(field_write(ARCH_GFX1030, at->id,
                                at->id == TSHARP_dst_sel_x ? r->texture.words : r->image.sampler,
                                at->value, error));
    r->rig.launch.images = &r->image;
    r->rig.launch.image_count = 1;
    r->rig.launch.invocations = THREADS;
}

static void close_trial(ImageRig *r)
{
    free(r->image.writable);
    spirv_rig_close(&r->rig);
}

#define SAMPLE "%t = OpImageSampleExplicitLod %v4float %s "
#define IMPLICIT "%t = OpImageSampleImplicitLod %v4float %s "
#define GATHER "%t = OpImageGather %v4float %s "
#define FETCH "%t = OpImageFetch %v4float %i "
#define FOUR_TIMES(type) "\n%t = OpCompositeConstruct %v4" #type " %a %a %a %a"
#define COMPARE(operands) "%a = OpImageSampleDrefExplicitLod %float %s " operands FOUR_TIMES(float)
#define WRITE(operands) "OpImageWrite %i " operands "\n%t = OpCopyObject %v4float %halves"
#define LINEAR                                                                                     \
    {SSHARP_xy_mag_filter, 1},                                                                     \
    {                                                                                              \
        SSHARP_xy_min_filter, 1                                                                    \
    }
#define TRILINEAR                                                                                  \
    LINEAR,                                                                                        \
    {                                                                                              \
        SSHARP_mip_filter, MIP_FILTER_LINEAR                                                       \
    }
#define GREATER                                                                                    \
    {                                                                                              \
        SSHARP_depth_compare_func, REL_GREATER                                                     \
    }

static void values_follow_vulkans_rules(void **state)
{
    (void)state;
    static const struct {
        ImageTrial trial;
        float value; // the first channel
        int remark;
    } cases[] = {
        {{&plane, SAMPLE "%corner Lod|ConstOffset %float_0 %back", {{0}}}, 7, NONE},
        {{&plane, SAMPLE "%corner Lod|ConstOffset %float_0 %wide", {{0}}}, 4, REMARK_WIDE_OFFSET},
        {{&plane, SAMPLE "%corner Lod|ConstOffset %float_0 %unextended", {{0}}},
         0,
         REMARK_WILD_OFFSET},
        {{&plane, SAMPLE "%corner Lod %float_0", {{SSHARP_lod_bias, 256}}}, 100000, NONE},
        {{&plane, SAMPLE "%corner Lod %float_0", {{SSHARP_lod_bias, -16 * 256}}},
         0,
         REMARK_WIDE_BIAS},
        {{&plane, SAMPLE "%corner Grad|MinLod %corner %corner %float_16", {{0}}},
         300000,
         REMARK_CROSSED_BOUNDS},
        {{&planes, SAMPLE "%corner_of_layer Lod %float_0", {{SSHARP_trunc_coord, 1}}}, 200, NONE},
        // A gather reads the first level, unless it has AMD's operand for another.
        {{&plane, GATHER "%corner %uint_1", {{SSHARP_lod_bias, 256}, {SSHARP_min_lod, 256}}},
         10.25F,
         NONE},
        {{&plane, GATHER "%corner %uint_0 Lod %float_3", {{0}}}, 300000, NONE},
        {{&plane, GATHER "%corner %uint_4", {{0}}}, 0, REMARK_NO_RESULT},
        {{&depths,
          "%b = OpFAdd %float %huge %float_1\n" COMPARE("%corner %b Lod %float_1"),
          {GREATER}},
         1,
         NONE},
        {{&depths, COMPARE("%corner %huge Lod %float_1"), {GREATER}}, 0, NONE},
        {{&depths,
          COMPARE("%corner %float_1 Lod %float_0"),
          {GREATER, {TSHARP_dst_sel_x, SELECT_ZERO}}},
         0,
         NONE},
        {{&plane, COMPARE("%corner %float_1 Lod %float_0"), {GREATER}}, 0, REMARK_IMAGE_FORMAT},
        {{&mistyped, FETCH "%at2", {{0}}}, 0, REMARK_IMAGE_FORMAT},
        {{&stored, WRITE("%own3 %f"), {{0}}}, 0.5F, NONE},
        {{&misdeclared, WRITE("%own3 %f"), {{0}}}, 0.5F, REMARK_IMAGE_FORMAT},
        {{&stored, WRITE("%own3 %f3"), {{0}}}, 0.5F, REMARK_FEW_COMPONENTS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ImageRig r;
        open_trial(&r, &cases[i].trial, true);
        spirv_rig_run(&r.rig);
        if (r.rig.data[0] != f32_bits(cases[i].value) ||
            spirv_rig_remark(&r.rig) != cases[i].remark)
            fail_msg("%s gives %g, with remark %d", cases[i].trial.code,
                     f32_from_bits(r.rig.data[0]), spirv_rig_remark(&r.rig));
        close_trial(&r);
    }
}

#define SIZE(type, rest)                                                                           \
    "%a = OpImageQuerySizeLod %" #type " %i %uint_1\n%b = OpImageQueryLevels %uint %i\n"           \
    "%t = OpCompositeConstruct %v4uint %a %b" rest

// The first of every SAMPLED_EVERY is in the sample.
static const ImageTrial device_trials[] = {
    {&plane, GATHER "%f2 %uint_2", {{SSHARP_lod_bias, 20 * 256}, {SSHARP_min_lod, 256}}},
    {&row, SAMPLE "%w Lod %w", {TRILINEAR}},
    {&rows, SAMPLE "%f2 Lod|ConstOffset %w %int_n3", {LINEAR}},
    {&plane, SAMPLE "%f2 Lod %w", {TRILINEAR, {SSHARP_lod_bias, 128}}},
    {&plane, SAMPLE "%f2 Lod %w", {{SSHARP_lod_bias, -20 * 256}, {SSHARP_clamp_x, WRAP_MIRROR}}},
    {&plane,
     SAMPLE "%f2 Lod %w",
     {{SSHARP_mip_filter, MIP_FILTER_NONE}, {SSHARP_xy_min_filter, 1}}},
    {&plane, SAMPLE "%f2 Lod|ConstOffset %w %near", {LINEAR, {SSHARP_clamp_y, WRAP_MIRROR_ONCE}}},
    {&plane, SAMPLE "%f2 Grad %dx %dy", {TRILINEAR}},
    {&short_depths,
     COMPARE("%f2 %w Lod %float_0"),
     {{SSHARP_depth_compare_func, REL_GREATER | REL_EQUAL}}},
    {&plane,
     SAMPLE "%f2 Lod %float_0",
     {LINEAR, {SSHARP_clamp_x, WRAP_BORDER}, {SSHARP_border_color_type, BORDER_WHITE}}},
    {&plane, "%t = OpImageSampleProjExplicitLod %v4float %s %f3 Lod %float_1", {LINEAR}},
    {&planes, SAMPLE "%f3 Lod %w", {TRILINEAR}},
    {&volume, SAMPLE "%f3 Lod %w", {TRILINEAR}},
    {&volume, SAMPLE "%f3 Grad %dx3 %dx3", {TRILINEAR}},
    {&cube, SAMPLE "%f3 Lod %w", {TRILINEAR}},
    {&cube, SAMPLE "%f3 Grad %dx3 %dx3", {TRILINEAR}},
    {&stored_pairs, WRITE("%own2 %f2"), {{0}}},
    {&cubes, SAMPLE "%f Lod %float_0", {LINEAR}},
    {&integers, "%t = OpImageSampleExplicitLod %v4uint %s %f2 Lod %w", {TRILINEAR}},
    {&integers, "%t = OpImageGather %v4uint %s %f2 %uint_3", {{0}}},
    {&plane, GATHER "%f2 %uint_0 Offset %near", {{TSHARP_dst_sel_x, SELECT_X + 2}}},
    {&plane, GATHER "%f2 %uint_1 ConstOffsets %offsets", {{0}}},
    {&planes, GATHER "%f3 %uint_3", {{SSHARP_clamp_x, WRAP_CLAMP}}},
    {&cube, GATHER "%f3 %uint_1", {{0}}},
    {&depths, COMPARE("%f2 %w Lod %w"), {GREATER, LINEAR}},
    {&depths, COMPARE("%f2 %w Lod %float_0"), {{SSHARP_depth_compare_func, 0}}},
    {&depths, COMPARE("%f2 %w Lod %float_0"), {GREATER, {TSHARP_dst_sel_x, SELECT_ONE}}},
    {&depths,
     "%a = OpImageSampleProjDrefExplicitLod %float %s %f3 %w Lod %float_0" FOUR_TIMES(float),
     {GREATER}},
    {&depths, "%t = OpImageDrefGather %v4float %s %f2 %w", {GREATER}},
    {&rows, "%a = OpCompositeConstruct %v2uint %x %z\n" FETCH "%a Lod %z", {{0}}},
    {&plane, FETCH "%own2 Lod %uint_0", {{TSHARP_dst_sel_x, SELECT_ONE}}},
    {&planes, FETCH "%at", {{0}}},
    {&volume, FETCH "%at Lod %uint_0", {{0}}},
    {&integers, "%t = OpImageFetch %v4uint %i %at2 Lod %z", {{0}}},
    {&rows, SIZE(v2uint, " %b"), {{0}}},
    {&planes, SIZE(v3uint, ""), {{0}}},
    {&volume, SIZE(v3uint, ""), {{0}}},
    {&cubes, SIZE(v3uint, ""), {{0}}},
    {&stored, "%t = OpImageRead %v4float %i %own3\nOpImageWrite %i %own3 %f", {{0}}},
    {&counters,
     "%p = OpImageTexelPointer %to_texel %handle %own2 %uint_0\n"
     "%a = OpAtomicIAdd %uint %p %uint_1 %uint_0 %index" FOUR_TIMES(uint),
     {{0}}},
    {&plane, IMPLICIT "%g2 Bias %w", {TRILINEAR}},
    {&planes, IMPLICIT "%g3", {TRILINEAR}},
    {&volume, IMPLICIT "%g3", {TRILINEAR}},
    {&cube, IMPLICIT "%g3", {TRILINEAR}},
    {&plane,
     "%a = OpImageQueryLod %v2float %s %g2\n%t = OpCompositeConstruct %v4float %a %a",
     {TRILINEAR, {SSHARP_lod_bias, 128}}},
};

static void a_device_gives_the_same(void **state)
{
    unsigned differing = 0;
    for (size_t i = 0; i < COUNT_OF(device_trials); i += tries_all ? 1 : SAMPLED_EVERY) {
        ImageRig r;
        Confirmation confirmation;
        open_trial(&r, &device_trials[i], false);
        bool ran = gpu_confirm(*state, r.rig.module, &(SpirvChoices){0}, &r.rig.launch,
                               &confirmation, &r.rig.error);
        if (!ran || confirmation.agreement != DEVICE_AGREES) {
            print_error("%zu, %s: %s\n", i, device_trials[i].code,
                        ran ? confirmation.text.chars : r.rig.error.message);
            differing++;
        }
        text_free(&confirmation.text);
        close_trial(&r);
    }
    assert_int_equal(differing, 0);
}

int main(int argc, char **argv)
{
    (void)argv;
    tries_all = argc > 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_follow_vulkans_rules),
        cmocka_unit_test(a_device_gives_the_same),
    };
    return cmocka_run_group_tests(tests, open_validated_device, close_validated_device);
}
