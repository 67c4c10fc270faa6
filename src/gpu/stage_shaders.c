// Writes the shaders that stand before and after someone else's in a graphics pipeline.
#include "confirming.h"
#include "glsl/intake.h"

typedef struct {
    SpvExecutionModel stage;
    Text entry, decorations, globals, code;
    uint32_t next_scalar;
} Carrier;

static const char prelude[] = "%void = OpTypeVoid\n"
                              "%function = OpTypeFunction %void\n"
                              "%bool = OpTypeBool\n"
                              "%uint = OpTypeInt 32 0\n"
                              "%int = OpTypeInt 32 1\n"
                              "%float = OpTypeFloat 32\n"
                              "%dwords = OpTypeRuntimeArray %uint\n"
                              "%block = OpTypeStruct %dwords\n"
                              "%to_block = OpTypePointer StorageBuffer %block\n"
                              "%to_dword = OpTypePointer StorageBuffer %uint\n"
                              "%table = OpVariable %to_block StorageBuffer\n";

static const char *const scalar_names[] = {"bool", "uint", "int", "float"};

// Each leaves the number of the table's row in %row. The geometry shader emits nothing, and would
// have to write a size if it said that it emits points.
static const struct {
    const char *name, *modes, *code;
} stages[] = {
    [SpvExecutionModelVertex] = {"Vertex", "", "%row = OpLoad %uint %place\n"},
    [SpvExecutionModelGeometry] = {"Geometry",
                                   "OpExecutionMode %main InputPoints\n"
                                   "OpExecutionMode %main Invocations 1\n"
                                   "OpExecutionMode %main OutputLineStrip\n"
                                   "OpExecutionMode %main OutputVertices 1\n",
                                   "%count = OpAccessChain %to_dword %table %n0 %n0\n"
                                   "%before = OpLoad %uint %count\n"
                                   "%row = OpIAdd %uint %before %n1\n"
                                   "OpStore %count %row\n"},
    [SpvExecutionModelFragment] = {"Fragment", "OpExecutionMode %main OriginUpperLeft\n",
                                   "%centre = OpLoad %float4 %v0\n"
                                   "%pixel = OpConvertFToU %uint4 %centre\n"
                                   "%x = OpCompositeExtract %uint %pixel 0\n"
                                   "%y = OpCompositeExtract %uint %pixel 1\n"
                                   "%column = OpUMod %uint %x %n2\n"
                                   "%left = OpISub %uint %x %column\n"
                                   "%half = OpIAdd %uint %left %y\n"
                                   "%even = OpIMul %uint %half %n2\n"
                                   "%row = OpIAdd %uint %even %column\n"},
};

uint32_t carried_scalars(const StageSlot *slot, SpvExecutionModel stage)
{
    return slot->scalars / (slot->is_per_vertex && stage == SpvExecutionModelVertex ? 3 : 1);
}

uint32_t carried_row(const CarriedSlots *slots, SpvExecutionModel stage)
{
    uint32_t scalars = 0;
    VEC_EACH (slot, slots)
        scalars += carried_scalars(*slot, stage);
    return scalars;
}

// The variable is a vector, within an array if `inner`, within another for the vertices if `outer`.
typedef struct {
    uint32_t outer, inner, components;
} CarriedShape;

static CarriedShape shape_of(const StageSlot *slot, SpvExecutionModel stage)
{
    uint32_t vectors = carried_scalars(slot, SpvExecutionModelVertex) / slot->components;
    bool is_array =
        vectors > 1 || (slot->is_built_in && (slot->built_in == SpvBuiltInClipDistance ||
                                              slot->built_in == SpvBuiltInCullDistance ||
                                              slot->built_in == SpvBuiltInSampleMask));
    uint32_t outer = stage == SpvExecutionModelGeometry                          ? 1
                     : stage == SpvExecutionModelFragment && slot->is_per_vertex ? 3
                                                                                 : 0;
    return (CarriedShape){outer, is_array ? vectors : 0, slot->components};
}

static void decorate(Carrier *carrier, size_t n, const StageSlot *slot)
{
    const struct {
        bool applies;
        const char *name;
    } qualifiers[] = {
        {slot->is_flat, "Flat"},
        {slot->is_linear, "NoPerspective"},
        {slot->is_centroid, "Centroid"},
        {slot->is_per_sample, "Sample"},
        {slot->is_per_vertex, "PerVertexKHR"},
    };
    Text *text = &carrier->decorations;
    if (slot->is_built_in)
        text_printf(text, "OpDecorate %%v%zu BuiltIn !%u\n", n, slot->built_in);
    else
        text_printf(text, "OpDecorate %%v%zu Location %u\n", n, slot->location);
    if (slot->component)
        text_printf(text, "OpDecorate %%v%zu Component %u\n", n, slot->component);
    for (size_t i = 0; carrier->stage == SpvExecutionModelFragment && i < COUNT_OF(qualifiers); i++)
        if (qualifiers[i].applies)
            text_printf(text, "OpDecorate %%v%zu %s\n", n, qualifiers[i].name);
}

static void declare(Carrier *carrier, size_t n, const StageSlot *slot)
{
    const char *storage = carrier->stage == SpvExecutionModelVertex ? "Output" : "Input";
    CarriedShape shape = shape_of(slot, carrier->stage);
    Text *text = &carrier->globals;
    char *type = shape.components > 1
                     ? alloc_printf("%s%u", scalar_names[slot->kind], shape.components)
                     : alloc_string(scalar_names[slot->kind]);
    const uint32_t lengths[] = {shape.inner, shape.outer};
    for (unsigned i = 0; i < COUNT_OF(lengths); i++) {
        if (!lengths[i])
            continue;
        text_printf(text, "%%array%zu_%u = OpTypeArray %%%s %%n%u\n", n, i, type, lengths[i]);
        free(type);
        type = alloc_printf("array%zu_%u", n, i);
    }
    text_printf(text, "%%to_v%zu = OpTypePointer %s %%%s\n", n, storage, type);
    text_printf(text, "%%v%zu = OpVariable %%to_v%zu %s\n", n, n, storage);
    text_printf(text, "%%into_v%zu = OpTypePointer %s %%%s\n", n, storage,
                scalar_names[slot->kind]);
    text_printf(&carrier->entry, " %%v%zu", n);
    free(type);
}

static void copy_scalar(Carrier *carrier, size_t n, const StageSlot *slot, uint32_t scalar)
{
    CarriedShape shape = shape_of(slot, carrier->stage);
    uint32_t k = carrier->next_scalar++, vector = scalar / shape.components;
    const char *type = scalar_names[slot->kind];
    Text *code = &carrier->code;
    text_printf(code, "%%i%u = OpIAdd %%uint %%start %%n%u\n", k, k);
    text_printf(code, "%%d%u = OpAccessChain %%to_dword %%table %%n0 %%i%u\n", k, k);
    text_printf(code, "%%s%u = OpAccessChain %%into_v%zu %%v%zu", k, n, n);
    if (shape.outer)
        text_printf(code, " %%n%u", vector / MAX(shape.inner, 1));
    if (shape.inner)
        text_printf(code, " %%n%u", vector % shape.inner);
    if (shape.components > 1)
        text_printf(code, " %%n%u", scalar % shape.components);

    bool feeds = carrier->stage == SpvExecutionModelVertex;
    text_printf(code, "\n%%a%u = OpLoad %%%s %%%c%u\n", k, feeds ? "uint" : type, feeds ? 'd' : 's',
                k);
    if (slot->kind == SCALAR_BOOL)
        text_printf(code, "%%b%u = OpSelect %%uint %%a%u %%n1 %%n0\n", k, k);
    else
        text_printf(code, "%%b%u = Op%s %%%s %%a%u\n", k,
                    slot->kind == SCALAR_UINT ? "CopyObject" : "Bitcast", feeds ? type : "uint", k);
    text_printf(code, "OpStore %%%c%u %%b%u\n", feeds ? 's' : 'd', k, k);
}

// The built-ins that it shares with the module need what the module declared for them.
static void write_capabilities(const Confirming *c, SpvExecutionModel stage,
                               const CarriedSlots *slots, Text *text)
{
    static const SpvCapability of_built_ins[] = {
        SpvCapabilityGeometry,     SpvCapabilityClipDistance,
        SpvCapabilityCullDistance, SpvCapabilitySampleRateShading,
        SpvCapabilityShaderLayer,  SpvCapabilityShaderViewportIndex};
    text_printf(text, "OpCapability %s\n",
                stage == SpvExecutionModelGeometry ? "Geometry" : "Shader");
    for (size_t i = 0; i < COUNT_OF(of_built_ins); i++)
        if (spirv_has_capability(c->module, of_built_ins[i]))
            text_printf(text, "OpCapability !%u\n", of_built_ins[i]);
    VEC_EACH (slot, slots)
        if ((*slot)->is_built_in && (*slot)->built_in == SpvBuiltInPointSize)
            text_add(text, "OpCapability GeometryPointSize\n");
    if (stage == SpvExecutionModelFragment &&
        spirv_has_capability(c->module, SpvCapabilityFragmentBarycentricKHR))
        text_add(text, "OpCapability FragmentBarycentricKHR\n"
                       "OpExtension \"SPV_KHR_fragment_shader_barycentric\"\n");
}

static void start_carrier(Carrier *carrier, uint32_t set, uint32_t row)
{
    text_printf(&carrier->decorations,
                "OpDecorate %%dwords ArrayStride 4\nOpDecorate %%block Block\n"
                "OpMemberDecorate %%block 0 Offset 0\n"
                "OpDecorate %%table DescriptorSet %u\nOpDecorate %%table Binding %d\n",
                set, carrier->stage == SpvExecutionModelFragment);
    text_add(&carrier->globals, prelude);
    for (ScalarKind kind = SCALAR_UINT; kind <= SCALAR_FLOAT; kind++)
        for (unsigned count = 2; count <= 4; count++)
            text_printf(&carrier->globals, "%%%s%u = OpTypeVector %%%s %u\n", scalar_names[kind],
                        count, scalar_names[kind], count);
    for (uint32_t n = 0; n <= MAX(row, 4); n++)
        text_printf(&carrier->globals, "%%n%u = OpConstant %%uint %u\n", n, n);
    if (carrier->stage == SpvExecutionModelVertex) {
        text_add(&carrier->entry, " %place");
        text_add(&carrier->decorations, "OpDecorate %place BuiltIn VertexIndex\n");
        text_add(&carrier->globals, "%to_place = OpTypePointer Input %uint\n"
                                    "%place = OpVariable %to_place Input\n");
    }
    text_printf(&carrier->code, "%s%%start = OpIMul %%uint %%row %%n%u\n",
                stages[carrier->stage].code, row);
}

bool write_carrier(Confirming *c, SpvExecutionModel stage, const CarriedSlots *slots,
                   Shader *shader)
{
    Carrier carrier = {.stage = stage};
    start_carrier(&carrier, c->spare_set, carried_row(slots, stage));
    for (size_t n = 0; n < slots->count; n++) {
        decorate(&carrier, n, slots->items[n]);
        declare(&carrier, n, slots->items[n]);
        for (uint32_t scalar = 0; scalar < carried_scalars(slots->items[n], stage); scalar++)
            copy_scalar(&carrier, n, slots->items[n], scalar);
    }
    Text text = {0};
    write_capabilities(c, stage, slots, &text);
    text_printf(&text,
                "OpMemoryModel Logical GLSL450\nOpEntryPoint %s %%main \"main\" %%table%s\n%s%s%s"
                "%%main = OpFunction %%void None %%function\n%%body = OpLabel\n%s"
                "OpReturn\nOpFunctionEnd\n",
                stages[stage].name, text_string(&carrier.entry), stages[stage].modes,
                carrier.decorations.chars, carrier.globals.chars, carrier.code.chars);
    Words words = {0};
    bool ok = spirv_assemble("the shader beside the module", &text, &words, c->error);
    VEC_PUSH(&c->owned, words.items);
    *shader = (Shader){.words = words.items, .word_count = words.count};
    Text *parts[] = {&text, &carrier.entry, &carrier.decorations, &carrier.globals, &carrier.code};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        text_free(parts[i]);
    return ok;
}
