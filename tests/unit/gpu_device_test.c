// The Vulkan worker: its general interface, and what happens when it fails.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/progress.h"
#include "glsl/intake.h"
#include "gpu/compute.h"
#include "support/unit.h"
#include "support/validated_device.h"

// out[0][i] = out[1][i] * scale + uniform + push, for 4 invocations.
static const char arithmetic[] =
    "OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"start\" %index %out %in %push\n"
    "OpExecutionMode %main LocalSize 4 1 1\n"
    "OpDecorate %index BuiltIn LocalInvocationIndex\n"
    "OpDecorate %scale SpecId 7\n"
    "OpDecorate %words ArrayStride 4\n"
    "OpDecorate %Out Block\n OpMemberDecorate %Out 0 Offset 0\n"
    "OpDecorate %One Block\n OpMemberDecorate %One 0 Offset 0\n"
    "OpDecorate %out DescriptorSet 0\n OpDecorate %out Binding 3\n"
    "OpDecorate %in DescriptorSet 2\n OpDecorate %in Binding 0\n"
    "%void = OpTypeVoid\n %fn = OpTypeFunction %void\n %u32 = OpTypeInt 32 0\n"
    "%c0 = OpConstant %u32 0\n %c1 = OpConstant %u32 1\n %c2 = OpConstant %u32 2\n"
    "%scale = OpSpecConstant %u32 1\n"
    "%words = OpTypeRuntimeArray %u32\n %Out = OpTypeStruct %words\n"
    "%Outs = OpTypeArray %Out %c2\n %One = OpTypeStruct %u32\n"
    "%pi = OpTypePointer Input %u32\n %index = OpVariable %pi Input\n"
    "%pO = OpTypePointer StorageBuffer %Outs\n %out = OpVariable %pO StorageBuffer\n"
    "%pU = OpTypePointer Uniform %One\n %in = OpVariable %pU Uniform\n"
    "%pP = OpTypePointer PushConstant %One\n %push = OpVariable %pP PushConstant\n"
    "%po = OpTypePointer StorageBuffer %u32\n %pu = OpTypePointer Uniform %u32\n"
    "%pp = OpTypePointer PushConstant %u32\n"
    "%main = OpFunction %void None %fn\n %l = OpLabel\n %i = OpLoad %u32 %index\n"
    "%xp = OpAccessChain %po %out %c1 %c0 %i\n %x = OpLoad %u32 %xp\n"
    "%up = OpAccessChain %pu %in %c0\n %u = OpLoad %u32 %up\n"
    "%kp = OpAccessChain %pp %push %c0\n %k = OpLoad %u32 %kp\n"
    "%m = OpIMul %u32 %x %scale\n %a = OpIAdd %u32 %m %u\n %r = OpIAdd %u32 %a %k\n"
    "%rp = OpAccessChain %po %out %c0 %c0 %i\n OpStore %rp %r\n OpReturn\n OpFunctionEnd\n";

typedef struct {
    const char *capability; // one more to declare, or NULL
    uint32_t scale, subgroup_size;
    uint32_t uniform_set; // 0 for where the module has it
    uint32_t results[4];
    Error error;
} Trial;

// Frees `source`.
static Words assemble(char *source)
{
    Words module = {0};
    Text text = {0};
    text_add(&text, source);
    assert_true(spirv_assemble("test", &text, &module, &(Error){0}));
    text_free(&text);
    free(source);
    return module;
}

static bool run_trial(Device *device, Trial *trial)
{
    char *source = alloc_printf("OpCapability Shader\nOpCapability %s\n%s",
                                trial->capability ? trial->capability : "Matrix", arithmetic);
    Words module = assemble(source);

    Binding bindings[] = {
        {0, 3, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .object = device_buffer(device, 16)},
        {trial->uniform_set ? trial->uniform_set : 2, 0, 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
         .object = device_buffer(device, 4)},
        {0, 3, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .object = device_buffer(device, 16)},
    };
    device_write(device, bindings[0].object, 4, (uint32_t[]){1, 2, 3}, 12);
    device_write(device, bindings[1].object, 0, &(uint32_t){100}, 4);
    Shader shader = {module.items,        module.count,
                     .entry = "start",    .constants = &(SpecConstant){7, 4, trial->scale},
                     .constant_count = 1, .subgroup_size = trial->subgroup_size};
    device_dispatch(device, &(Dispatch){shader, bindings, 3, &(uint32_t){5000}, 4, {1, 1, 1}});
    device_read(device, bindings[2].object, 0, trial->results, sizeof trial->results);
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        device_release(device, bindings[i].object);

    VEC_FREE(&module);
    return device_finish(device, "testing", &trial->error);
}

static bool computes(Device *device, uint32_t scale)
{
    Trial trial = {.scale = scale};
    uint32_t expected[] = {5100, 5100 + scale, 5100 + 2 * scale, 5100 + 3 * scale};
    if (!run_trial(device, &trial))
        print_error("%s\n", trial.error.message);
    return memcmp(trial.results, expected, sizeof expected) == 0;
}

static void assert_fails(Device *device, Trial trial, ErrorKind kind, const char *words)
{
    assert_false(run_trial(device, &trial));
    if (trial.error.kind != kind || !strstr(trial.error.message, words))
        fail_msg("got error %d, '%s'", trial.error.kind, trial.error.message);
}

// The one child of the main thread.
static pid_t worker_pid(void)
{
    char line[32] = "";
    FILE *children = fopen("/proc/thread-self/children", "r");
    assert_non_null(children);
    assert_non_null(fgets(line, sizeof line, children));
    fclose(children);
    return strtol(line, NULL, 10);
}

static void every_kind_of_binding_arrives(void **state)
{
    assert_true(computes(*state, 10));
    assert_true(computes(*state, 20));
    assert_true(computes(*state, 10));
}

static void what_is_missing_is_named(void **state)
{
    assert_fails(*state, (Trial){.capability = "Tessellation"}, ERROR_DEVICE, "capability 3,");
    assert_fails(*state, (Trial){.subgroup_size = 256}, ERROR_DEVICE, "subgroups of 256");
    assert_fails(*state, (Trial){.uniform_set = 99}, ERROR_DEVICE, "maxBoundDescriptorSets of 100");
}

// `constant` is the length of a shared array of 12-byte elements, and the first part of %size.
static void assert_too_large(Device *device, const char *size, uint32_t constant, const char *words)
{
    char *source = alloc_printf(
        "OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint GLCompute %%main \"main\" %%lds\n %s\n OpDecorate %%n SpecId 0\n"
        "%%void = OpTypeVoid\n %%fn = OpTypeFunction %%void\n %%u32 = OpTypeInt 32 0\n"
        "%%n = OpSpecConstant %%u32 1\n %%c1 = OpConstant %%u32 1\n %%v3 = OpTypeVector %%u32 3\n"
        "%%size = OpSpecConstantComposite %%v3 %%n %%c1 %%c1\n %%Lds = OpTypeArray %%v3 %%n\n"
        "%%p = OpTypePointer Workgroup %%Lds\n %%lds = OpVariable %%p Workgroup\n"
        "%%main = OpFunction %%void None %%fn\n %%l = OpLabel\n OpReturn\n OpFunctionEnd\n",
        size);
    Words module = assemble(source);
    Error error;
    Shader shader = {module.items, module.count, .constants = &(SpecConstant){0, 4, constant},
                     .constant_count = 1};
    device_dispatch(device, &(Dispatch){shader, .groups = {1, 1, 1}});
    assert_false(device_finish(device, "testing", &error));
    if (error.kind != ERROR_DEVICE || !strstr(error.message, words))
        fail_msg("got error %d, '%s'", error.kind, error.message);
    VEC_FREE(&module);
}

static void a_module_past_the_devices_limits_is_refused(void **state)
{
    assert_too_large(*state, "OpExecutionMode %main LocalSize 128 128 1", 1,
                     "maxComputeWorkGroupInvocations of 16384");
    assert_too_large(*state, "OpDecorate %size BuiltIn WorkgroupSize", 5000,
                     "maxComputeWorkGroupSize[0] of 5000");
    assert_too_large(*state, "OpExecutionMode %main LocalSize 1 1 1", 100000,
                     "maxComputeSharedMemorySize of 1200000");
}

static void a_validation_message_is_a_failure(void **state)
{
    assert_fails(*state, (Trial){.uniform_set = 1}, ERROR_FAILED, "the validation layer says");
}

static void a_crash_a_hang_and_an_interrupt_are_survived(void **state)
{
    Device *device = *state;
    assert_true(computes(device, 10));
    kill(worker_pid(), SIGKILL);
    assert_fails(device, (Trial){0}, ERROR_FAILED, "crashed while testing (Killed)");

    assert_true(computes(device, 10));
    kill(worker_pid(), SIGSTOP);
    device_set_patience(device, 0.05);
    assert_fails(device, (Trial){0}, ERROR_FAILED, "hung while testing");
    device_set_patience(device, 300);

    assert_true(computes(device, 10));
    kill(worker_pid(), SIGSTOP);
    progress_interrupt();
    assert_fails(device, (Trial){0}, ERROR_FAILED, "interrupted");
    progress_reset(0);
    assert_true(computes(device, 10));
}

static void *compute_in_thread(void *device)
{
    return computes(device, 30) ? device : NULL;
}

static void a_device_outlives_the_thread_that_started_it(void **state)
{
    Device *other = device_create("0");
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, compute_in_thread, other);
    assert_true(computes(*state, 10));
    pthread_join(thread, &result);
    assert_non_null(result);
    assert_true(computes(other, 30));
    device_free(other);
}

static void a_wrong_choice_lists_the_devices(void **state)
{
    Error error;
    Device *device = device_create("abacus");
    assert_null(device_info(device, &error));
    assert_int_equal(error.kind, ERROR_DEVICE);
    assert_non_null(strstr(error.message, device_info(*state, &(Error){0})->name));
    device_free(device);
}

static void no_driver_says_what_to_install(void **state)
{
    (void)state;
    Error error;
    DeviceList list = {0};
    setenv("VK_DRIVER_FILES", "/nonexistent.json", 1);
    assert_false(device_list(&list, &error));
    unsetenv("VK_DRIVER_FILES");
    assert_int_equal(error.kind, ERROR_DEVICE);
    assert_non_null(strstr(error.message, "mesa-vulkan-drivers"));
    assert_true(list.count == 1 && list.items[0].is_interpreter);
    VEC_FREE(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_binding_arrives),
        cmocka_unit_test(what_is_missing_is_named),
        cmocka_unit_test(a_module_past_the_devices_limits_is_refused),
        cmocka_unit_test(a_validation_message_is_a_failure),
        cmocka_unit_test(a_crash_a_hang_and_an_interrupt_are_survived),
        cmocka_unit_test(a_device_outlives_the_thread_that_started_it),
        cmocka_unit_test(a_wrong_choice_lists_the_devices),
        cmocka_unit_test(no_driver_says_what_to_install),
    };
    return cmocka_run_group_tests(tests, open_validated_device, close_validated_device);
}
