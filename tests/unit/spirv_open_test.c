// What SPIR-V, GLSL.std.450 and Vulkan leave open is remarked on, and what they settle is not.
#include "base/bits.h"
#include "support/spirv_rig.h"
#include "support/unit.h"

enum { NONE = -1, LANES = 4 };

typedef struct {
    const char *body;
    uint32_t bits; // of the last lane
    int remark;
    const char *heading; // modes and decorations
} Row;

#define R "%r = "
#define GLSL(type) "OpExtInst %" #type " %glsl "
#define GROUP(op, type) "OpGroupNonUniform" #op " %" #type " %uint_3 "
#define MODE "OpExecutionMode %main "

static const char globals[] =
    "%ulong = OpTypeInt 64 0\n%ushort = OpTypeInt 16 0\n"
    "%v2ushort = OpTypeVector %ushort 2\n"
    "%most = OpConstant %uint 0xFFFFFFFF\n%most_signed = OpConstant %int 0x7FFFFFFF\n"
    "%far = OpConstant %uint 0x40000009\n%int_129 = OpConstant %int 129\n"
    "%nan = OpConstant %float 0x1.8p+128\n%small = OpConstant %float 0x1.8p-24\n"
    "%near_2 = OpConstant %float 0x1.fffffep+0\n%undef = OpUndef %bool\n"
    "%v12 = OpConstantComposite %v2uint %uint_1 %uint_2\n"
    "%odd_address = OpConstant %ulong 0x1026\n"
    "%to_far = OpTypePointer PhysicalStorageBuffer %uint\n"
    "%to_float = OpTypePointer StorageBuffer %float\n"
    "%two = OpTypeArray %uint %uint_2\n%fixed = OpTypeStruct %two %float\n"
    "%to_fixed = OpTypePointer StorageBuffer %fixed\n%alias = OpVariable %to_fixed StorageBuffer\n"
    "%blocks = OpTypeArray %block %uint_4\n%to_blocks = OpTypePointer StorageBuffer %blocks\n"
    "%several = OpVariable %to_blocks StorageBuffer\n"
    "%to_pushed = OpTypePointer PushConstant %fixed\n%pushed = OpVariable %to_pushed PushConstant\n"
    "%to_push = OpTypePointer PushConstant %float\n"
    "%to_shared = OpTypePointer Workgroup %uint\n%shared = OpVariable %to_shared Workgroup\n"
    "%orders_shared = OpConstant %uint 0x108\n";

#define LOADED "\n" R "OpLoad %uint %p"
#define PAST_TWO "%p = OpAccessChain %to_dword %alias %uint_0 %index" LOADED
#define EACH_OWN_BUFFER "%p = OpAccessChain %to_dword %several %index %uint_0 %uint_9" LOADED
#define STORES "%p = OpAccessChain %to_dword %alias %uint_0 %uint_0\nOpStore %p %uint_1\n"
#define GIVES_1 R "OpCopyObject %uint %uint_1"
#define SMALL_AFTER_1                                                                              \
    "%a = OpIEqual %bool %index %uint_0\n%b = OpSelect %float %a %float_1 %small\n"
#define MASK_OF(id) "%a = OpCompositeConstruct %v4uint %" #id " %uint_0 %uint_0 %uint_0\n"

static const Row rows[] = {
    {R "OpSRem %int %int_7 %int_3", 1, NONE, ""},
    {R "OpSRem %int %int_n7 %int_3", UINT32_MAX, REMARK_REMAINDER, ""},
    {R "OpSMod %int %int_7 %int_n3", -2U, REMARK_REMAINDER, ""},
    {R GLSL(float) "FClamp %float_3 %float_1 %float_2", 0x40000000, NONE, ""},
    {R GLSL(float) "FClamp %float_3 %float_4 %float_2", 0x40000000, REMARK_CROSSED_BOUNDS, ""},
    {R GLSL(float) "Round %near_2", 0x40000000, NONE, ""},
    {R GLSL(float) "Round %float_2_5", 0x40000000, REMARK_TIE, ""},
    {R GLSL(float) "Ldexp %small %int_129", 0x74400000, REMARK_DOMAIN, ""},
    {R GLSL(float) "FSign %nan", 0, REMARK_DOMAIN, ""},
    {R "OpVectorExtractDynamic %uint %v12 %index", 0, REMARK_INDEX, ""},
    {"%a = OpBitcast %v2ushort %most\n" R "OpUDotAccSat %uint %a %a %uint_1", 1, REMARK_NO_RESULT,
     ""},
    {"%a = OpReadClockKHR %v2uint %uint_3\n" R "OpCompositeExtract %uint %a 1", 0, REMARK_CLOCK,
     ""},

    // Rounding modes reach scans and atomics, but not PackHalf2x16.
    {SMALL_AFTER_1 R GROUP(FAdd, float) "Reduce %b", 0x3F800003, NONE, ""},
    {SMALL_AFTER_1 R GROUP(FAdd, float) "Reduce %b", 0x3F800000, NONE, MODE "RoundingModeRTZ 32"},
    {SMALL_AFTER_1 "%p = OpAccessChain %to_float %alias %uint_1\n" R
                   "OpAtomicFAddEXT %float %p %uint_1 %uint_0 %b",
     0x3F800000, NONE, MODE "RoundingModeRTZ 32"},
    {"%a = OpCompositeConstruct %v2float %near_2 %float_0\n" R GLSL(uint) "PackHalf2x16 %a", 0x4000,
     NONE, MODE "RoundingModeRTZ 16"},

    {R "OpIAdd %uint %most %uint_2", 1, NONE, "OpDecorate %r NoSignedWrap"},
    {R "OpIAdd %uint %most %uint_2", 1, REMARK_WRAP, "OpDecorate %r NoUnsignedWrap"},
    {R "OpIMul %int %most_signed %int_2", -2U, REMARK_WRAP, "OpDecorate %r NoSignedWrap"},
    {R "OpFAdd %float %float_1 %float_1", 0x40000000, REMARK_RELAXED,
     "OpDecorate %r RelaxedPrecision"},
    {R "OpIAdd %uint %index %uint_1", 0, REMARK_NOT_UNIFORM, "OpDecorate %r Uniform"},
    {STORES GIVES_1, 1, NONE, "OpDecorate %alias NonReadable"},
    {STORES GIVES_1, 1, REMARK_ACCESS, "OpDecorate %alias NonWritable"},
    {STORES GIVES_1, 1, REMARK_ACCESS, "OpMemberDecorate %fixed 0 NonWritable"},

    {PAST_TWO, 0, REMARK_PAST_ARRAY, ""},
    {EACH_OWN_BUFFER, 0, REMARK_NOT_UNIFORM, ""},
    {EACH_OWN_BUFFER, 0, REMARK_UNBOUND, "OpDecorate %r NonUniform"},
    {"%p = OpAccessChain %to_dword %data %uint_0 %far" LOADED, 0, REMARK_INDEX, ""},
    {"%p = OpAccessChain %to_push %pushed %uint_1\n" R "OpLoad %float %p", 0, REMARK_UNBOUND, ""},
    {"%p = OpConvertUToPtr %to_far %odd_address" LOADED " Aligned 2", 0, NONE, ""},
    {"%p = OpConvertUToPtr %to_far %odd_address" LOADED " Aligned 4", 0, REMARK_MISALIGNED, ""},
    {"OpControlBarrier %uint_2 %uint_2 %orders_shared\n" GIVES_1, 1, NONE, ""},
    {"OpControlBarrier %uint_2 %uint_2 %uint_0\n" GIVES_1, 1, REMARK_UNORDERED_SHARED, ""},
    {"OpSelectionMerge %on None\nOpBranchConditional %undef %on %on\n%on = OpLabel\n" GIVES_1, 1,
     REMARK_TAINTED_BRANCH, ""},

    {MASK_OF(uint_8) "%b = " GROUP(InverseBallot, bool) "%a\n" R
                                                        "OpSelect %uint %b %uint_5 %uint_6",
     5, NONE, ""},
    {MASK_OF(index) "%b = " GROUP(InverseBallot, bool) "%a\n" R "OpSelect %uint %b %uint_5 %uint_6",
     6, REMARK_NOT_UNIFORM, ""},
    {MASK_OF(most) "%b = " GROUP(BallotBitExtract, bool) "%a %uint_8\n" R
                                                         "OpSelect %uint %b %uint_5 %uint_6",
     6, REMARK_INDEX, ""},
    {R GROUP(QuadBroadcast, uint) "%index %uint_2", 2, NONE, ""},
    {R GROUP(QuadBroadcast, uint) "%index %index", 3, REMARK_VARYING_LANE, ""},
    {R GROUP(Broadcast, uint) "%index %index", 3, REMARK_VARYING_LANE, ""},
    {R GROUP(RotateKHR, uint) "%index %index %uint_4", 0, REMARK_NOT_UNIFORM, ""},
    {R GROUP(IAdd, uint) "ClusteredReduce %index %uint_3", 0, REMARK_NO_RESULT, ""},
    {R GROUP(IAdd, uint) "ClusteredReduce %index %uint_16", 0, REMARK_NO_RESULT, ""},
};

static void check_row(const Row *row, const SpirvRig *rig, uint32_t bits)
{
    if (bits != row->bits || spirv_rig_remark(rig) != row->remark)
        fail_msg("%s gives 0x%X, with remark %d", row->body, bits, spirv_rig_remark(rig));
}

static void in_a_compute_module(void **state)
{
    (void)state;
    for (const Row *row = rows; row < rows + COUNT_OF(rows); row++) {
        SpirvRig rig;
        spirv_rig_open(&rig, (RigSource){.threads = LANES,
                                         .modes = row->heading,
                                         .decorations = "OpDecorate %fixed Block",
                                         .globals = globals,
                                         .body = row->body});
        rig.buffer.address = 0x1000;
        rig.launch.push = rig.data;
        rig.launch.push_size = 8;
        spirv_rig_run(&rig);
        check_row(row, &rig, rig.data[LANES - 1]);
        spirv_rig_close(&rig);
    }
}

#define AS_FLOAT "\n" R "OpSelect %float %a %float_1 %float_0"
#define ONLY_THE_FIRST_GOES_ON                                                                     \
    "%late = OpFOrdGreaterThan %bool %x %float_1\nOpSelectionMerge %on None\n"                     \
    "OpBranchConditional %late %drop %on\n%drop = OpLabel\nOpDemoteToHelperInvocation\n"           \
    "OpBranch %on\n%on = OpLabel\n"

// %x is 1, 2, 4 and 9 in the quad, and the first fragment's %r is looked at.
static const Row fragment_rows[] = {
    {R "OpDPdxFine %float %x", 0x3F800000, NONE, ""},
    {R "OpDPdx %float %x", 0x3F800000, REMARK_COARSE, ""},
    {R GROUP(FAdd, float) "Reduce %x", 0x41800000, NONE, ""},
    {ONLY_THE_FIRST_GOES_ON R GROUP(FAdd, float) "Reduce %x", 0x41800000, REMARK_HELPER, ""},
    {ONLY_THE_FIRST_GOES_ON R GROUP(Shuffle, float) "%x %uint_1", 0x40000000, REMARK_HELPER, ""},
    {ONLY_THE_FIRST_GOES_ON "%a = " GROUP(Any, bool) "%late" AS_FLOAT, 0x3F800000, REMARK_HELPER,
     ""},
    {ONLY_THE_FIRST_GOES_ON R GROUP(QuadSwap, float) "%x %uint_0", 0x40000000, NONE, ""},
    {ONLY_THE_FIRST_GOES_ON
     "%b = OpLoad %bool %helper Volatile\n%a = " GROUP(QuadSwap, bool) "%b %uint_0" AS_FLOAT,
     0x3F800000, NONE, ""},
    {ONLY_THE_FIRST_GOES_ON
     "%b = OpLoad %bool %helper\n%a = " GROUP(QuadSwap, bool) "%b %uint_0" AS_FLOAT,
     0, REMARK_NO_RESULT, ""},
    {R GLSL(float) "InterpolateAtSample %in %uint_0", 0x3F800000, NONE, ""},
    {R GLSL(float) "InterpolateAtSample %in %uint_1", 0x3F800000, REMARK_INTERPOLANT, ""},
    {"%a = OpCompositeConstruct %v2float %float_1 %float_0\n" R GLSL(
         float) "InterpolateAtOffset %in %a",
     0x40000000, REMARK_INTERPOLANT, ""},
    {R "OpCopyObject %float %x", 0, REMARK_LATE_DEPTH, MODE "EarlyFragmentTests"},
};

static void in_a_fragment_module(void **state)
{
    (void)state;
    for (const Row *row = fragment_rows; row < fragment_rows + COUNT_OF(fragment_rows); row++) {
        SpirvRig rig;
        char *body = alloc_printf("%%x = OpLoad %%float %%in\n%s\nOpStore %%out %%r", row->body);
        spirv_rig_open(
            &rig,
            (RigSource){
                "Fragment", .capabilities = "OpCapability InterpolationFunction",
                .interface = "%in %out %helper", .modes = row->heading,
                .decorations = "OpDecorate %out BuiltIn FragDepth\nOpDecorate %helper BuiltIn "
                               "HelperInvocation",
                .globals =
                    "%to_in = OpTypePointer Input %float\n%in = OpVariable %to_in Input\n"
                    "%to_flag = OpTypePointer Input %bool\n%helper = OpVariable %to_flag Input\n"
                    "%to_out = OpTypePointer Output %float\n%out = OpVariable %to_out Output\n",
                .body = body});
        uint64_t values[] = {f32_bits(1), f32_bits(2), f32_bits(4), f32_bits(9)};
        rig.launch.invocations = LANES;
        rig.launch.inputs = &(SpirvInput){
            .variable = spirv_program_interface(rig.program)->inputs.items->variable, values};
        rig.launch.input_count = 1;
        spirv_rig_run(&rig);
        check_row(row, &rig, rig.result.outputs.items->values->bits);
        free(body);
        spirv_rig_close(&rig);
    }
}

static void only_core_arithmetic_must_keep_specials(void **state)
{
    (void)state;
    static const Row kept[] = {
        {R "OpFMul %float %nan %float_2", 0x7FC00000, NONE, ""},
        {R "OpFMul %float %nan %float_2", 0x40000000, NONE, "OpDecorate %r FPFastMathMode NotNaN"},
        {R GLSL(float) "NMin %nan %float_2", 0x3F800000, NONE, ""},
    };
    for (const Row *row = kept; row < kept + COUNT_OF(kept); row++) {
        SpirvRig rig;
        spirv_rig_open(&rig, (RigSource){.modes = MODE "SignedZeroInfNanPreserve 32",
                                         .decorations = row->heading,
                                         .globals = globals,
                                         .body = row->body});
        rig.launch.loses_specials = true;
        spirv_rig_run(&rig);
        check_row(row, &rig, rig.data[0]);
        spirv_rig_close(&rig);
    }
}

static void what_is_not_followed_is_refused_by_name(void **state)
{
    (void)state;
    static const char *const lines[][2] = {
        {MODE "OriginLowerLeft", "OriginLowerLeft"},
        {MODE "DerivativeGroupQuadsNV", "DerivativeGroupQuads"},
        {"OpDecorate %r SaturatedConversion", "SaturatedConversion"},
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        SpirvRig rig;
        spirv_rig_open(&rig, (RigSource){.modes = lines[i][0], .body = GIVES_1});
        assert_null(rig.program);
        assert_int_equal(rig.error.kind, ERROR_UNCHECKED);
        assert_non_null(strstr(rig.error.message, lines[i][1]));
        spirv_rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_a_compute_module),
        cmocka_unit_test(in_a_fragment_module),
        cmocka_unit_test(only_core_arithmetic_must_keep_specials),
        cmocka_unit_test(what_is_not_followed_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
