// Modules on a device against the SPIR-V interpreter, under the validation layer.
#include "base/bits.h"
#include "glsl/listing.h"
#include "gpu/compute.h"
#include "gpu/confirm.h"
#include "isa/descriptor.h"
#include "support/spirv_rig.h"
#include "support/unit.h"
#include "support/validated_device.h"

enum { INVOCATIONS = 8 };

static Confirmation confirm(Device *device, SpirvRig *rig, const char *words)
{
    Confirmation confirmation;
    if (!gpu_confirm(device, rig->module, &(SpirvChoices){0}, &rig->launch, &confirmation,
                     &rig->error))
        fail_msg("%s", rig->error.message);
    if (!strstr(confirmation.text.chars, words))
        fail_msg("%s", confirmation.text.chars);
    text_free(&confirmation.text);
    spirv_rig_close(rig);
    return confirmation;
}

static void give_first_input(SpirvRig *rig, SpirvInput *input)
{
    static uint64_t values[2 * INVOCATIONS];
    for (unsigned i = 0; i < 2 * INVOCATIONS; i++)
        values[i] = f32_bits(0.1F * (float)(i % 2 ? i / 4 : i / 2));
    *input = (SpirvInput){.variable = spirv_program_interface(rig->program)->inputs.items->variable,
                          values};
    rig->launch.invocations = INVOCATIONS;
    rig->launch.inputs = input;
    rig->launch.input_count = 1;
}

static const char varyings[] =
    "%to_in = OpTypePointer Input %v2float\n%in = OpVariable %to_in Input\n"
    "%to_out = OpTypePointer Output %v4float\n%out = OpVariable %to_out Output\n"
    "%plain = OpTypeImage %float 2D 0 0 0 1 Unknown\n%both = OpTypeSampledImage %plain\n"
    "%to_both = OpTypePointer UniformConstant %both\n"
    "%sampled = OpVariable %to_both UniformConstant\n";

static const char one_float[] =
    "%to_in = OpTypePointer Input %v2float\n%in = OpVariable %to_in Input\n"
    "%to_out = OpTypePointer Output %float\n%out = OpVariable %to_out Output\n";

static void a_vertex_module_is_drawn(void **state)
{
    SpirvRig rig;
    SpirvInput input;
    spirv_rig_open(
        &rig, (RigSource){"Vertex", .interface = "%in %out", .globals = varyings,
                          .decorations =
                              "OpDecorate %in Location 3\nOpDecorate %out BuiltIn Position\n"
                              "OpDecorate %sampled DescriptorSet 0\nOpDecorate %sampled Binding 1",
                          .body = "%a = OpLoad %v2float %in\n%b = OpExtInst %v2float %glsl Sin %a\n"
                                  "%c = OpCompositeConstruct %v4float %a %b\nOpStore %out %c"});
    give_first_input(&rig, &input);
    assert_int_equal(confirm(*state, &rig, "agrees").compared, 4 * INVOCATIONS);
}

// The last two fragments are killed.
static void a_fragment_module_is_drawn(void **state)
{
    SpirvRig rig;
    SpirvInput input;
    spirv_rig_open(
        &rig,
        (RigSource){
            "Fragment", .interface = "%in %out %sampled",
            .modes = "OpExecutionMode %main OriginUpperLeft", .globals = varyings,
            .decorations = "OpDecorate %in Location 1\nOpDecorate %out Location 1\n"
                           "OpDecorate %sampled DescriptorSet 0\nOpDecorate %sampled Binding 1",
            .body = "%a = OpLoad %v2float %in\n%s = OpLoad %both %sampled\n"
                    "%t = OpImageSampleImplicitLod %v4float %s %a\nOpStore %out %t\n"
                    "%x = OpCompositeExtract %float %a 0\n%w = OpFMul %float %x %float_8\n"
                    "%far = OpFOrdGreaterThan %bool %w %float_4_5\nOpSelectionMerge %on None\n"
                    "OpBranchConditional %far %drop %on\n%drop = OpLabel\nOpKill\n%on = OpLabel"});
    give_first_input(&rig, &input);
    Texture texture;
    uint8_t bytes[1024];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = i * 37 + i / 256;
    assert_true(texture_create(&texture, ARCH_GFX1030,
                               &(TextureShape){TEXTURE_2D, "8_8_8_8_unorm", {4, 4, 1}, 1},
                               &rig.error));
    texture.bytes = bytes;
    texture.size = sizeof bytes;
    SpirvImage image = {.binding = 1, .texture = &texture};
    field_write(ARCH_GFX1030, SSHARP_xy_mag_filter, image.sampler, 1, &rig.error);
    rig.launch.images = &image;
    rig.launch.image_count = 1;
    assert_int_equal(confirm(*state, &rig, "agrees").compared, INVOCATIONS + 4 * (INVOCATIONS - 2));
}

// Without clamping, Vulkan leaves such depths undefined.
static void depths_past_the_range_are_clamped(void **state)
{
    SpirvRig rig;
    SpirvInput input;
    spirv_rig_open(
        &rig,
        (RigSource){
            "Fragment", .interface = "%in %out",
            .modes = "OpExecutionMode %main OriginUpperLeft\nOpExecutionMode %main DepthReplacing",
            .decorations = "OpDecorate %in Location 0\nOpDecorate %out BuiltIn FragDepth",
            .globals = one_float,
            .body = "%a = OpLoad %v2float %in\n%b = OpDot %float %a %a\n%c = OpFMul %float %b "
                    "%float_8\n"
                    "%d = OpFSub %float %c %float_0_5\nOpStore %out %d"});
    give_first_input(&rig, &input);
    assert_int_equal(confirm(*state, &rig, "agrees").compared, 2 * INVOCATIONS);
}

static void a_points_size_is_caught(void **state)
{
    SpirvRig rig;
    SpirvInput input;
    spirv_rig_open(
        &rig,
        (RigSource){"Vertex", .interface = "%in %out",
                    .decorations = "OpDecorate %in Location 0\nOpDecorate %out BuiltIn PointSize",
                    .globals = one_float,
                    .body = "%a = OpLoad %v2float %in\n%b = OpDot %float %a %a\n%c = OpFAdd %float "
                            "%b %float_1\nOpStore %out %c"});
    give_first_input(&rig, &input);
    assert_int_equal(confirm(*state, &rig, "agrees").compared, INVOCATIONS);
}

static void the_layer_is_heard(void **state)
{
    Error error;
    SamplerShape backwards = {.info = {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .minLod = 1}};
    device_sampler(*state, &backwards);
    assert_false(device_finish(*state, "making a sampler", &error));
    assert_non_null(strstr(error.message, "VUID-VkSamplerCreateInfo-maxLod-01973"));
}

static void an_undefined_value_is_the_modules_fault(void **state)
{
    SpirvRig rig;
    spirv_rig_open(&rig,
                   (RigSource){.body = "%u = OpUndef %uint\n%r = OpBitwiseXor %int %u %index"});
    rig.launch.undefined_bits = 0x5EED1E57;
    assert_int_equal(confirm(*state, &rig, "OpUndef %uint` uses OpUndef").agreement,
                     DEVICE_MAY_VARY);
}

static const char counts_up[] =
    "%p = OpAccessChain %to_dword %data %uint_0 %uint_1\n%end = OpLoad %uint %p\n"
    "OpBranch %head\n%head = OpLabel\n%i = OpPhi %uint %uint_0 %entry %j %head\n"
    "%x = OpPhi %int %int_1 %entry %r %head\n%j = OpIAdd %uint %i %uint_2\n"
    "%r = OpIMul %int %x %int_3\n%more = OpINotEqual %bool %j %end\n"
    "OpLoopMerge %after %head None\nOpBranchConditional %more %head %after\n"
    "%after = OpLabel";

// Some versions of lavapipe end a loop after 65,535 trips.
static void a_wrong_result_is_the_drivers_fault(void **state)
{
    SpirvRig rig;
    spirv_rig_open(&rig, (RigSource){.body = counts_up});
    rig.data[1] = 140000;
    uint32_t given = 0, right = 1;
    for (unsigned trip = 0; trip < 70000; trip++)
        right *= 3;
    Binding binding = {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                       .object = device_buffer(*state, 8)};
    Shader shader = {.words = rig.module->words.items, rig.module->words.count};
    device_write(*state, binding.object, 0, rig.data, 8);
    device_dispatch(*state, &(Dispatch){shader, &binding, 1, .groups = {1, 1, 1}});
    device_read(*state, binding.object, 0, &given, 4);
    assert_true(device_finish(*state, "counting", &rig.error));
    confirm(*state, &rig,
            given == right ? "agrees" : "the driver is at fault; it's written by `OpStore");
}

static void an_endless_module_is_never_sent(void **state)
{
    SpirvRig rig;
    Confirmation confirmation;
    spirv_rig_open(&rig, (RigSource){.body = counts_up});
    rig.data[1] = 1;
    rig.launch.most_steps = 10000;
    assert_false(gpu_confirm(*state, rig.module, &(SpirvChoices){0}, &rig.launch, &confirmation,
                             &rig.error));
    assert_non_null(strstr(rig.error.message, "so it isn't sent to"));
    spirv_rig_close(&rig);
}

static void a_device_with_f64_is_the_default(void **state)
{
    (void)state;
    DeviceInfo infos[] = {{.kind = "discrete"},
                          {.kind = "software", .has_float64 = true},
                          {.kind = "integrated", .has_float64 = true, .lacks = "Vulkan 1.2"}};
    device_mark_default(infos, COUNT_OF(infos));
    assert_true(!infos[0].is_default && infos[1].is_default && !infos[2].is_default);
}

static void spirv_1_6_is_valid(void **state)
{
    (void)state;
    SpirvRig rig;
    spirv_rig_open(&rig, (RigSource){.capabilities = "; Version: 1.6", .body = counts_up});
    assert_int_equal(rig.module->version, 0x10600);
    assert_true(spirv_validate(&rig.module->words, &rig.error));
    spirv_rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vertex_module_is_drawn),
        cmocka_unit_test(a_fragment_module_is_drawn),
        cmocka_unit_test(depths_past_the_range_are_clamped),
        cmocka_unit_test(a_points_size_is_caught),
        cmocka_unit_test(the_layer_is_heard),
        cmocka_unit_test(an_undefined_value_is_the_modules_fault),
        cmocka_unit_test(a_wrong_result_is_the_drivers_fault),
        cmocka_unit_test(an_endless_module_is_never_sent),
        cmocka_unit_test(a_device_with_f64_is_the_default),
        cmocka_unit_test(spirv_1_6_is_valid),
    };
    return cmocka_run_group_tests(tests, open_validated_device, close_validated_device);
}
