// The SPIR-V interpreter, against values worked by hand from the specification.
#include "base/bits.h"
#include "isa/descriptor.h"
#include "support/spirv_rig.h"
#include "support/unit.h"

enum { NONE = -1 };

static const char constants[] =
    "%ulong = OpTypeInt 64 0\n%uchar = OpTypeInt 8 0\n"
    "%half = OpTypeFloat 16\n%double = OpTypeFloat 64\n"
    "%half_300 = OpConstant %half 300\n"
    "%nan = OpConstant %float 0x1.8p+128\n"
    "%tiny = OpConstant %float 0x1p-140\n"
    "%above_1 = OpConstant %float 0x1.000002p+0\n"
    "%most = OpConstant %uint 0xFFFFFFFF\n"
    "%pattern = OpConstant %uint 0x80FF7F01\n"
    "%undef = OpUndef %uint\n%mat2 = OpTypeMatrix %v2float 2\n"
    "%pair = OpTypeStruct %uint %uint\n%parts = OpTypeStruct %float %int\n"
    "%v12 = OpConstantComposite %v2float %float_1 %float_2\n"
    "%v34 = OpConstantComposite %v2float %float_3 %float_4\n"
    "%m = OpConstantComposite %mat2 %v12 %v34\n"
    "%direction = OpConstantComposite %v3float %float_1 %float_n4 %float_2\n"
    "%sum = OpSpecConstantOp %uint IAdd %uint_2 %uint_3\n"
    "%five = OpTypeArray %uint %sum\n%to_five = OpTypePointer Private %five\n"
    "%to_own = OpTypePointer Private %uint\n"
    "%array = OpVariable %to_five Private\n";

static const char sets[] = "%three = OpExtInstImport \"SPV_AMD_shader_trinary_minmax\"\n"
                           "%gcn = OpExtInstImport \"SPV_AMD_gcn_shader\"\n"
                           "%amd = OpExtInstImport \"SPV_AMD_shader_ballot\"\n";

#define R "%r = "
#define GLSL(type) "OpExtInst %" #type " %glsl "
#define PART(type, index) "\n%r = OpCompositeExtract %" #type " %a " #index

static void each_instruction_gives_its_value(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        uint32_t bits;
        int remark;
        const char *modes;
    } rows[] = {
        {R "OpSMod %int %int_n7 %int_3", 2, REMARK_REMAINDER, NULL},
        {R "OpUDiv %uint %uint_7 %index", 0, REMARK_NO_RESULT, NULL},
        {R "OpShiftLeftLogical %uint %uint_3 %uint_33", 6, REMARK_SHIFT, NULL},
        {R "OpBitFieldSExtract %int %pattern %uint_16 %uint_8", UINT32_MAX, NONE, NULL},
        {R "OpBitFieldUExtract %uint %pattern %uint_24 %uint_16", 0x80, REMARK_BIT_FIELD, NULL},
        {R "OpBitFieldInsert %uint %most %uint_5 %uint_4 %uint_4", 0xFFFFFF5F, NONE, NULL},
        {R "OpBitFieldInsert %uint %most %uint_5 %uint_24 %uint_16", 0, REMARK_NO_RESULT, NULL},
        {R "OpBitReverse %uint %pattern", 0x80FEFF01, NONE, NULL},
        {R GLSL(int) "FindSMsb %int_n5", 2, NONE, NULL},
        {"%a = OpIAddCarry %pair %most %uint_2" PART(uint, 1), 1, NONE, NULL},
        {"%a = OpSMulExtended %pair %most %uint_2" PART(uint, 1), UINT32_MAX, NONE, NULL},
        {"%b = OpUConvert %uchar %pattern\n%c = OpISub %uchar %b %b\n%d = OpNot %uchar %c\n" R
         "OpSConvert %int %d",
         UINT32_MAX, NONE, NULL},
        {"%b = OpUConvert %ulong %most\n%c = OpIMul %ulong %b %b\n%a = OpBitcast %v2uint %c" PART(
             uint, 1),
         0xFFFFFFFE, NONE, NULL},
        {R "OpSDot %int %pattern %pattern PackedVectorFormat4x8Bit", 32515, NONE, NULL},
        {R "OpConvertFToU %uint %float_n3", 0, REMARK_CONVERSION, NULL},
        {R "OpConvertUToF %float %most", 0x4F800000, NONE, NULL},
        {R "OpConvertUToF %float %most", 0x4F7FFFFF, NONE,
         "OpExecutionMode %main RoundingModeRTZ 32"},
        {R "OpFAdd %float %tiny %tiny", 0x400, NONE, NULL},
        {R "OpFAdd %float %tiny %tiny", 0, NONE, "OpExecutionMode %main DenormFlushToZero 32"},
        {R "OpFMod %float %float_n7 %float_3", 0x40000000, NONE, NULL},
        {"%b = OpFConvert %half %float_1\n%c = OpFConvert %half %float_3\n%d = OpFDiv %half %b "
         "%c\n" R "OpFConvert %float %d",
         0x3EAAA000, NONE, NULL},
        {"%b = OpFMul %float %above_1 %above_1\n%c = OpFNegate %float %b\n" R GLSL(
             float) "Fma %above_1 %above_1 %c",
         0x28800000, REMARK_FMA, NULL},
        {"%a = " GLSL(half) "Fma %half_300 %half_300 %half_300\n" R "OpFConvert %float %a",
         0x477FE000, NONE, "OpExecutionMode %main RoundingModeRTZ 16"},
        {R GLSL(float) "FMin %nan %float_2", 0x40000000, REMARK_NAN_OPERAND, NULL},
        {R GLSL(float) "NMin %nan %float_2", 0x40000000, NONE, NULL},
        {R GLSL(float) "RoundEven %float_2_5", 0x40000000, NONE, NULL},
        {R GLSL(float) "Ldexp %float_3 %int_n1", 0x3FC00000, NONE, NULL},
        {R GLSL(float) "SmoothStep %float_0 %float_4 %float_1", 0x3E200000, NONE, NULL},
        {"%a = " GLSL(parts) "FrexpStruct %float_6" PART(int, 1), 3, NONE, NULL},
        {R GLSL(uint) "PackHalf2x16 %v12", 0x40003C00, NONE, NULL},
        {"%a = " GLSL(v4float) "UnpackSnorm4x8 %pattern" PART(float, 3), 0xBF800000, NONE, NULL},
        {R GLSL(float) "Length %v34", 0x40A00000, NONE, NULL},
        {R GLSL(float) "Determinant %m", 0xC0000000, NONE, NULL},
        {"%a = " GLSL(mat2) "MatrixInverse %m" PART(float, 1 0), 0x3FC00000, NONE, NULL},
        {"%a = OpMatrixTimesVector %v2float %m %v12" PART(float, 0), 0x40E00000, NONE, NULL},
        {"%a = OpVectorTimesMatrix %v2float %v12 %m" PART(float, 0), 0x40A00000, NONE, NULL},
        {"%a = OpOuterProduct %mat2 %v12 %v34" PART(float, 0 1), 0x40C00000, NONE, NULL},
        {R "OpExtInst %int %three SMid3AMD %int_n2 %int_7 %int_1", 1, NONE, NULL},
        {R "OpExtInst %float %gcn CubeFaceIndexAMD %direction", 0x40400000, NONE, NULL},
        {"%a = OpExtInst %v2float %gcn CubeFaceCoordAMD %direction" PART(float, 1), 0x3E800000,
         NONE, NULL},
        {R "OpArrayLength %uint %data 0", RIG_DWORDS, NONE, NULL},
        {"%p = OpAccessChain %to_dword %data %uint_0 %pattern\n" R "OpLoad %uint %p", 0,
         REMARK_OUT_OF_BOUNDS, NULL},
        {R "OpIAdd %uint %undef %uint_1", 1, REMARK_UNDEF, NULL},
        {R "OpBitwiseAnd %uint %undef %index", 0, NONE, NULL},
        {"%b = OpShiftLeftLogical %uint %index %uint_33\n" R "OpBitwiseAnd %uint %undef %b", 0,
         REMARK_SHIFT, NULL},
        {R "OpSelect %uint %true %uint_4 %undef", 4, NONE, NULL},
        {"%p = OpAccessChain %to_own %array %index\n" R "OpLoad %uint %p", 0, REMARK_UNWRITTEN,
         NULL},
        {"%p = OpAccessChain %to_own %array %uint_4\nOpStore %p %uint_9\n" R "OpLoad %uint %p", 9,
         NONE, NULL},
        {"%p = OpAccessChain %to_own %array %uint_5\nOpStore %p %uint_9\n" R "OpLoad %uint %p", 0,
         REMARK_INDEX, NULL},
        {R "OpGroupNonUniformShuffle %uint %uint_3 %uint_9 %uint_1", 0, REMARK_INACTIVE_LANE, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SpirvRig rig;
        spirv_rig_open(&rig, (RigSource){.capabilities = sets,
                                         .modes = rows[i].modes,
                                         .globals = constants,
                                         .body = rows[i].body});
        spirv_rig_run(&rig);
        if (rig.data[0] != rows[i].bits || spirv_rig_remark(&rig) != rows[i].remark)
            fail_msg("%s gives 0x%X, with remark %d", rows[i].body, rig.data[0],
                     spirv_rig_remark(&rig));
        spirv_rig_close(&rig);
    }
}

// Lane n leaves in trip n. The phis swap each time round.
static const char leaves_in_turn[] =
    "OpBranch %head\n%head = OpLabel\n"
    "%trip = OpPhi %uint %uint_0 %entry %next %again\n"
    "%x = OpPhi %uint %uint_10 %entry %y %again\n"
    "%y = OpPhi %uint %uint_20 %entry %x %again\n"
    "%within = OpGroupNonUniformIAdd %uint %uint_3 Reduce %uint_1\n"
    "%done = OpIEqual %bool %trip %index\n"
    "OpLoopMerge %after %again None\n"
    "OpBranchConditional %done %after %again\n"
    "%again = OpLabel\n%next = OpIAdd %uint %trip %uint_1\n"
    "OpBranch %head\n%after = OpLabel\n"
    "%met = OpGroupNonUniformIAdd %uint %uint_3 Reduce %uint_1\n";

static void lanes_work_together(void **state)
{
    (void)state;
    static const struct {
        const char *before, *body;
        unsigned size;
        uint32_t values[8];
    } rows[] = {
        {"",
         R "OpGroupNonUniformIAdd %uint %uint_3 ExclusiveScan %index",
         8,
         {0, 0, 1, 3, 6, 10, 15, 21}},
        {"",
         R "OpGroupNonUniformIAdd %uint %uint_3 InclusiveScan %index",
         4,
         {0, 1, 3, 6, 4, 9, 15, 22}},
        {"",
         R "OpGroupNonUniformUMax %uint %uint_3 ClusteredReduce %index %uint_2",
         64,
         {1, 1, 3, 3, 5, 5, 7, 7}},
        {"",
         R "OpGroupNonUniformQuadSwap %uint %uint_3 %index %uint_1",
         32,
         {2, 3, 0, 1, 6, 7, 4, 5}},
        {"", R "OpGroupNonUniformBroadcastFirst %uint %uint_3 %index", 2, {0, 0, 2, 2, 4, 4, 6, 6}},
        {"%b = OpUGreaterThan %bool %index %uint_2\n%c = OpGroupNonUniformBallot %v4uint %uint_3 "
         "%b\n",
         R "OpGroupNonUniformBallotBitCount %uint %uint_3 ExclusiveScan %c",
         8,
         {0, 0, 0, 0, 1, 2, 3, 4}},
        {"", R "OpExtInst %uint %amd MbcntAMD %uint_13", 8, {0, 1, 1, 2, 3, 3, 3, 3}},
        {leaves_in_turn, R "OpIAdd %uint %x %within", 8, {18, 27, 16, 25, 14, 23, 12, 21}},
        {leaves_in_turn, R "OpCopyObject %uint %met", 8, {8, 8, 8, 8, 8, 8, 8, 8}},
        {"%p = OpAccessChain %to_dword %data %uint_0 %uint_9\n",
         R "OpAtomicIAdd %uint %p %uint_1 %uint_0 %uint_2",
         4,
         {0, 2, 4, 6, 8, 10, 12, 14}},
        {"%p = OpAccessChain %to_shared %shared %index\nOpStore %p %index\n"
         "OpControlBarrier %uint_2 %uint_2 %orders\n%other = OpISub %uint %uint_7 %index\n"
         "%q = OpAccessChain %to_shared %shared %other\n",
         R "OpLoad %uint %q",
         1,
         {7, 6, 5, 4, 3, 2, 1, 0}},
        {"%b = OpFunctionCall %uint %half_if_even %index\n",
         R "OpFunctionCall %uint %half_if_even %b",
         8,
         {0, 1, 1, 3, 1, 5, 3, 7}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SpirvRig rig;
        char *body = alloc_printf("%s%s", rows[i].before, rows[i].body);
        spirv_rig_open(
            &rig,
            (RigSource){
                .threads = 8,
                .capabilities = sets,
                .body = body,
                .globals =
                    "%eight = OpTypeArray %uint %uint_8\n%to_eight = OpTypePointer "
                    "Workgroup %eight\n"
                    "%to_shared = OpTypePointer Workgroup %uint\n%shared = OpVariable "
                    "%to_eight Workgroup\n"
                    "%orders = OpConstant %uint 0x108\n%of_uint = OpTypeFunction %uint %uint\n",
                .functions =
                    "%half_if_even = OpFunction %uint None %of_uint\n%n = OpFunctionParameter "
                    "%uint\n"
                    "%start = OpLabel\n%low = OpUMod %uint %n %uint_2\nOpSelectionMerge %odd None\n"
                    "OpSwitch %low %odd 0 %even\n%even = OpLabel\n%h = OpUDiv %uint %n %uint_2\n"
                    "OpReturnValue %h\n%odd = OpLabel\nOpReturnValue %n\nOpFunctionEnd\n"});
        rig.launch.subgroup_size = rows[i].size;
        spirv_rig_run(&rig);
        if (memcmp(rig.data, rows[i].values, sizeof rows[i].values) != 0 ||
            spirv_rig_remark(&rig) != NONE)
            fail_msg("%s ends with %u, with remark %d", body, rig.data[7], spirv_rig_remark(&rig));
        free(body);
        spirv_rig_close(&rig);
    }
}

static void shared_memory_ignores_strides(void **state)
{
    (void)state;
    SpirvRig rig;
    spirv_rig_open(
        &rig,
        (RigSource){
            .decorations = "OpDecorate %to_shared ArrayStride 8",
            .globals = "%two = OpTypeArray %uint %uint_2\n%to_two = OpTypePointer Workgroup %two\n"
                       "%to_shared = OpTypePointer Workgroup %uint\n%shared = OpVariable %to_two "
                       "Workgroup\n",
            .body = "%p = OpAccessChain %to_shared %shared %uint_1\nOpStore %p %uint_9\n"
                    "%first = OpAccessChain %to_shared %shared %uint_0\n"
                    "%q = OpPtrAccessChain %to_shared %first %uint_1\n" R "OpLoad %uint %q"});
    spirv_rig_run(&rig);
    assert_int_equal(rig.data[0], 9);
    spirv_rig_close(&rig);
}

static void every_result_is_kept(void **state)
{
    (void)state;
    SpirvRig rig;
    char *body = alloc_printf("%s%s", leaves_in_turn, R "OpCopyObject %uint %x");
    spirv_rig_open(&rig,
                   (RigSource){.threads = 4, .decorations = "OpName %next \"next\"", .body = body});
    rig.launch.keeps_steps = rig.launch.keeps_writes = true;
    spirv_rig_run(&rig);
    unsigned seen = 0;
    VEC_EACH (step, &rig.result.steps) {
        if (strcmp(spirv_name(rig.module, step->id), "next") != 0)
            continue;
        assert_int_equal(step->occurrence, seen++);
        assert_int_equal(step->active, 0xF & ~low_bits(seen));
        assert_int_equal(spirv_step_value(&rig.result, step, 0, 3), seen);
    }
    assert_int_equal(seen, 3);
    const SpirvWrite *last = &VEC_LAST(&rig.result.writes);
    assert_int_equal(last->offset, 12);
    assert_true(starts_with(spirv_instruction_text(rig.module, last->instruction), "OpStore"));
    assert_int_equal(spirv_step_value(&rig.result, &rig.result.steps.items[last->step], 0, 3), 20);
    free(body);
    spirv_rig_close(&rig);
}

static void pointers_follow_addresses_and_layouts(void **state)
{
    (void)state;
    SpirvRig rig;
    spirv_rig_open(
        &rig,
        (RigSource){.decorations =
                        "OpMemberDecorate %held 0 Offset 8\nOpMemberDecorate %held 0 RowMajor\n"
                        "OpMemberDecorate %held 0 MatrixStride 16\n",
                    .globals = "%ulong = OpTypeInt 64 0\n%address = OpConstant %ulong 0x100000010\n"
                               "%mat2 = OpTypeMatrix %v2float 2\n%held = OpTypeStruct %mat2\n"
                               "%to_held = OpTypePointer PhysicalStorageBuffer %held\n"
                               "%to_column = OpTypePointer PhysicalStorageBuffer %v2float\n",
                    .body = "%p = OpConvertUToPtr %to_held %address\n%q = OpAccessChain %to_column "
                            "%p %uint_0 %uint_1\n"
                            "%a = OpLoad %v2float %q Aligned 4" PART(float, 1)});
    spirv_rig_run(&rig);
    assert_int_equal(spirv_rig_remark(&rig), REMARK_WILD_POINTER);
    rig.buffer.address = 0x100000000;
    rig.data[(0x10 + 8 + 16 + 4) / 4] = 77;
    spirv_rig_run(&rig);
    assert_int_equal(rig.data[0], 77);
    assert_int_equal(spirv_rig_remark(&rig), NONE);
    spirv_rig_close(&rig);
}

// The first fragment is demoted, and the last is a helper. Both still give their neighbours a
// slope.
static void quads_have_helpers(void **state)
{
    (void)state;
    SpirvRig rig;
    spirv_rig_open(
        &rig,
        (RigSource){
            "Fragment", .interface = "%in %out",
            .decorations = "OpDecorate %in Location 0\nOpDecorate %out Location 2",
            .globals = "%to_in = OpTypePointer Input %float\n%in = OpVariable %to_in Input\n"
                       "%to_out = OpTypePointer Output %float\n%out = OpVariable %to_out Output\n",
            .body =
                "%x = OpLoad %float %in\n%low = OpFOrdLessThan %bool %x %float_2\n"
                "OpSelectionMerge %on None\nOpBranchConditional %low %drop %on\n%drop = OpLabel\n"
                "OpDemoteToHelperInvocation\nOpBranch %on\n%on = OpLabel\n"
                "%slope = OpDPdyFine %float %x\nOpStore %out %slope\n"
                "%p = OpAccessChain %to_dword %data %uint_0 %uint_0\n"
                "%old = OpAtomicIIncrement %uint %p %uint_1 %uint_0"});
    const Interface *interface = spirv_program_interface(rig.program);
    assert_int_equal(interface->outputs.items->location, 2);
    uint64_t values[] = {f32_bits(1), f32_bits(2), f32_bits(4), f32_bits(9)};
    rig.launch.invocations = 4;
    rig.launch.states = (uint8_t[]){[3] = INVOCATION_HELPER};
    rig.launch.inputs = &(SpirvInput){.variable = interface->inputs.items->variable, values};
    rig.launch.input_count = 1;
    spirv_rig_run(&rig);
    const SpirvOutput *output =
        spirv_result_output(&rig.result, interface->outputs.items->variable);
    assert_memory_equal(rig.result.states.items,
                        ((uint8_t[]){INVOCATION_DISCARDED, [3] = INVOCATION_HELPER}), 4);
    assert_int_equal(output->values[1].bits, f32_bits(7));
    assert_int_equal(output->values[2].bits, f32_bits(3));
    assert_int_equal(rig.data[0], 2);
    assert_int_equal(spirv_rig_remark(&rig), NONE);
    spirv_rig_close(&rig);
}

static void the_helper_built_in_follows_a_demotion(void **state)
{
    (void)state;
    SpirvRig rig;
    spirv_rig_open(
        &rig,
        (RigSource){"Fragment", .interface = "%helper",
                    .decorations = "OpDecorate %helper BuiltIn HelperInvocation\n"
                                   "OpDecorate %helper Volatile\nOpName %before \"before\"\n"
                                   "OpName %after \"after\"",
                    .globals =
                        "%to_in = OpTypePointer Input %bool\n%helper = OpVariable %to_in Input\n",
                    .body = "%before = OpLoad %bool %helper\nOpDemoteToHelperInvocation\n"
                            "%after = OpLoad %bool %helper"});
    rig.launch.invocations = 4;
    rig.launch.keeps_steps = true;
    spirv_rig_run(&rig);
    unsigned seen = 0;
    VEC_EACH (step, &rig.result.steps)
        if (*spirv_name(rig.module, step->id))
            assert_int_equal(spirv_step_value(&rig.result, step, 0, 0), seen++);
    assert_int_equal(seen, 2);
    spirv_rig_close(&rig);
}

static void images_are_stored_to_and_filtered(void **state)
{
    (void)state;
    SpirvRig rig;
    spirv_rig_open(
        &rig,
        (RigSource){
            .decorations = "OpDecorate %stored Binding 1\nOpDecorate %sampled Binding 2",
            .globals =
                "%storage = OpTypeImage %float 2D 0 0 0 2 Rgba8\n%plain = OpTypeImage %float 2D 0 "
                "0 0 1 Unknown\n"
                "%both = OpTypeSampledImage %plain\n%to_storage = OpTypePointer UniformConstant "
                "%storage\n"
                "%to_both = OpTypePointer UniformConstant %both\n"
                "%stored = OpVariable %to_storage UniformConstant\n%sampled = OpVariable %to_both "
                "UniformConstant\n"
                "%right = OpConstantComposite %v2int %int_1 %int_0\n"
                "%middle = OpConstantComposite %v2float %float_0_5 %float_0_5\n"
                "%colour = OpConstantComposite %v4float %float_0 %float_2 %float_0_5 %float_0\n",
            .body =
                "%i = OpLoad %storage %stored\nOpImageWrite %i %right %colour\n%s = OpLoad %both "
                "%sampled\n"
                "%a = OpImageSampleExplicitLod %v4float %s %middle Lod %float_0" PART(float, 1)});
    Texture texture;
    uint8_t bytes[256] = {0};
    assert_true(texture_create(&texture, ARCH_GFX1030,
                               &(TextureShape){TEXTURE_2D, "8_8_8_8_unorm", {2, 1, 1}, 1},
                               &rig.error));
    texture.bytes = bytes;
    texture.size = sizeof bytes;
    SpirvImage images[] = {{.binding = 1, .texture = &texture, bytes},
                           {.binding = 2, .texture = &texture}};
    field_write(ARCH_GFX1030, SSHARP_xy_mag_filter, images[1].sampler, 1, &rig.error);
    rig.launch.images = images;
    rig.launch.image_count = COUNT_OF(images);
    spirv_rig_run(&rig);
    assert_memory_equal(bytes + 4, ((uint8_t[]){0, 255, 128, 0}), 4);
    assert_int_equal(rig.data[0], f32_bits(0.5F));
    spirv_rig_close(&rig);
}

static void what_cannot_run_is_named(void **state)
{
    (void)state;
    static const struct {
        RigSource source;
        ErrorKind kind;
        const char *words;
    } rows[] = {
        {{.body = "OpEmitVertex\n" R "OpCopyObject %uint %index"},
         ERROR_UNCHECKED,
         "lacks OpEmitVertex"},
        {{"Geometry", .body = ""}, ERROR_UNCHECKED, "the geometry stage"},
        {{.body = R "OpCompositeExtract %uint %index 3"}, ERROR_INPUT, "OpCompositeExtract"},
        {{.body = R "OpIAdd %uint %r %index"}, ERROR_INPUT, "has no value here"},
        {{.globals = "%n = OpConstant %uint 0x7FFFFFFF\n%huge = OpTypeArray %uint %n\n"
                     "%to_huge = OpTypePointer Private %huge\n%v = OpVariable %to_huge Private",
          .body = R "OpCopyObject %uint %index"},
         ERROR_UNCHECKED,
         "room for variables"},
        {{.body = "OpBranch %l\n%l = OpLabel\nOpLoopMerge %m %l None\nOpBranch %l\n%m = OpLabel\n" R
                  "OpCopyObject %uint %index"},
         ERROR_FAILED,
         "doesn't end within 1000 steps"},
        {{.body = "%v = OpFunctionCall %void %main\n" R "OpCopyObject %uint %index"},
         ERROR_UNCHECKED,
         "calls nest"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        SpirvRig rig;
        spirv_rig_open(&rig, rows[i].source);
        rig.launch.most_steps = 1000;
        assert_false(rig.program && spirv_run(rig.program, &rig.launch, &rig.result, &rig.error));
        if (rig.error.kind != rows[i].kind || !strstr(rig.error.message, rows[i].words))
            fail_msg("%s", rig.error.message);
        spirv_rig_close(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_gives_its_value),
        cmocka_unit_test(lanes_work_together),
        cmocka_unit_test(shared_memory_ignores_strides),
        cmocka_unit_test(every_result_is_kept),
        cmocka_unit_test(pointers_follow_addresses_and_layouts),
        cmocka_unit_test(quads_have_helpers),
        cmocka_unit_test(the_helper_built_in_follows_a_demotion),
        cmocka_unit_test(images_are_stored_to_and_filtered),
        cmocka_unit_test(what_cannot_run_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
