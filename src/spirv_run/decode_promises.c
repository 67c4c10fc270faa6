// What a module promises or gives up by its decorations and modes, and the checks that it holds.
#include "decoder.h"

// These are newer than the oldest headers that we build with.
enum {
    MAXIMALLY_RECONVERGES = 6023,
    QUAD_DERIVATIVES = 5088,
    REQUIRE_FULL_QUADS = 5089,
    FAST_MATH_DEFAULT = 6028,
};

// Each of these is followed, or else can't change what one launch gives.
static bool is_known_mode(uint32_t mode)
{
    switch (mode) {
    case SpvExecutionModeLocalSize:
    case SpvExecutionModeLocalSizeId:
    case SpvExecutionModeOriginUpperLeft:
    case SpvExecutionModeEarlyFragmentTests:
    case SpvExecutionModeXfb:
    case SpvExecutionModeDepthReplacing ... SpvExecutionModeDepthUnchanged:
    case SpvExecutionModeSubgroupUniformControlFlowKHR:
    case SpvExecutionModePostDepthCoverage:
    case SpvExecutionModeDenormPreserve ... SpvExecutionModeRoundingModeRTZ:
    case SpvExecutionModeEarlyAndLateFragmentTestsAMD:
    case SpvExecutionModeStencilRefReplacingEXT:
    case SpvExecutionModeStencilRefUnchangedFrontAMD ... SpvExecutionModeStencilRefLessBackAMD:
    case SpvExecutionModeDerivativeGroupLinearNV:
    case SpvExecutionModePixelInterlockOrderedEXT ... SpvExecutionModeSampleInterlockUnorderedEXT:
    case MAXIMALLY_RECONVERGES:
    case QUAD_DERIVATIVES:
    case REQUIRE_FULL_QUADS:
    case FAST_MATH_DEFAULT: return true;
    default: return false;
    }
}

// Likewise. The gaps are OpenCL's and OpenGL's.
static bool is_known_decoration(uint32_t kind)
{
    switch (kind) {
    case SpvDecorationRelaxedPrecision ... SpvDecorationMatrixStride:
    case SpvDecorationBuiltIn ... SpvDecorationVolatile:
    case SpvDecorationCoherent ... SpvDecorationUniformId:
    case SpvDecorationStream ... SpvDecorationXfbStride:
    case SpvDecorationFPRoundingMode:
    case SpvDecorationFPFastMathMode:
    case SpvDecorationNoContraction ... SpvDecorationAlignment:
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
    case SpvDecorationExplicitInterpAMD:
    case SpvDecorationPerPrimitiveEXT:
    case SpvDecorationPerVertexKHR:
    case SpvDecorationNonUniform:
    case SpvDecorationRestrictPointer:
    case SpvDecorationAliasedPointer:
    case SpvDecorationCounterBuffer ... SpvDecorationUserTypeGOOGLE: return true;
    default: return false;
    }
}

static bool is_known(const SpirvDecoder *d, const SpirvInstruction *at)
{
    switch (at->op) {
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return at->operands[0] != d->program->interface.function || is_known_mode(at->operands[1]);
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString: return is_known_decoration(at->operands[1]);
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString: return is_known_decoration(at->operands[2]);
    case SpvOpTypeFloat: return at->count == 1; // a second operand is another encoding
    default: return true;
    }
}

static void lack_line(SpirvDecoder *d, const SpirvInstruction *instruction)
{
    Strings lines = {0};
    Text line = {0};
    uint32_t index = spirv_index(d->module, instruction);
    spirv_list_instructions(d->module, &lines);
    text_add_printable(&line, index < lines.count ? lines.items[index] : "");
    lack(d, "what `%s` asks for", text_string(&line));
    text_free(&line);
    strings_free(&lines);
}

bool has_decoration(const SpirvDecoder *d, uint32_t id, SpvDecoration kind)
{
    return spirv_decorated(d->module, id, SPIRV_NO_MEMBER, kind, NULL);
}

static bool orders_shared_memory(const SpirvModule *module, const SpirvInstruction *at)
{
    uint64_t semantics;
    return (at->op == SpvOpControlBarrier || at->op == SpvOpMemoryBarrier) &&
           (!spirv_constant(module, at->operands[at->count - 1], &semantics) ||
            semantics & SpvMemorySemanticsWorkgroupMemoryMask);
}

// NonUniform may stand anywhere between a descriptor's index and its use, so it's carried back from
// each value to those that the value is made of.
static void spread_non_uniform(SpirvDecoder *d, const SpirvInstruction *at)
{
    if (!at->result || !at->block)
        return;
    d->ids[at->result].may_vary |= has_decoration(d, at->result, SpvDecorationNonUniform);
    bool leads_on = at->op == SpvOpLoad || at->op == SpvOpCopyObject || at->op == SpvOpImage ||
                    at->op == SpvOpSampledImage || at->op == SpvOpImageTexelPointer ||
                    at->op == SpvOpAccessChain || at->op == SpvOpInBoundsAccessChain;
    for (uint32_t i = 0; leads_on && d->ids[at->result].may_vary && i < at->count; i++)
        if (at->is_id[i])
            d->ids[at->operands[i]].may_vary = true;
}

void read_promises(SpirvDecoder *d)
{
    for (size_t i = d->module->instructions.count; i--;) {
        const SpirvInstruction *at = &d->module->instructions.items[i];
        if (!d->failed && !is_known(d, at))
            lack_line(d, at);
        d->orders_shared |= orders_shared_memory(d->module, at);
        spread_non_uniform(d, at);
    }
}

unsigned traits_of(const SpirvDecoder *d, uint32_t id, uint32_t member)
{
    uint32_t built_in = 0;
    spirv_decorated(d->module, id, member, SpvDecorationBuiltIn, &built_in);
#define TRAIT(kind, trait) (spirv_decorated(d->module, id, member, kind, NULL) ? (trait) : 0)
    return TRAIT(SpvDecorationRelaxedPrecision, TRAIT_RELAXED) |
           TRAIT(SpvDecorationNonWritable, TRAIT_UNWRITABLE) |
           TRAIT(SpvDecorationNonReadable, TRAIT_UNREADABLE) |
           (built_in == SpvBuiltInFragDepth && d->tests_early ? TRAIT_TOO_LATE : 0);
#undef TRAIT
}

RowRef accessed(SpirvDecoder *d, RowRef pointer, unsigned traits, unsigned forbidding)
{
    pointer = remarked_if(d, pointer, constant_row(d, 1, !!(traits & forbidding)), REMARK_ACCESS);
    return remarked_if(d, pointer, constant_row(d, 1, !!(traits & TRAIT_RELAXED)), REMARK_RELAXED);
}

RowRef emit_wraps(SpirvDecoder *d, LaneOperation operation, RowRef a, RowRef b, unsigned ways)
{
    return ways ? APPLY(d, DO_WRAPS, a, b, WORD(d, ways), WORD(d, operation))
                : constant_row(d, 1, false);
}

unsigned forbidden_wraps(const SpirvDecoder *d)
{
    uint32_t id = d->instruction->result;
    return (has_decoration(d, id, SpvDecorationNoSignedWrap) ? WRAPS_SIGNED : 0) |
           (has_decoration(d, id, SpvDecorationNoUnsignedWrap) ? WRAPS_UNSIGNED : 0);
}

void hold_result_to_promises(SpirvDecoder *d)
{
    uint32_t id = d->instruction->result;
    // A phi's rows are written again from its back edges, so nothing can stand in for them.
    if (!d->instruction->block || d->type->has_handles || d->instruction->op == SpvOpPhi)
        return;
    bool is_relaxed = has_decoration(d, id, SpvDecorationRelaxedPrecision);
    bool is_uniform = has_decoration(d, id, SpvDecorationUniform) ||
                      has_decoration(d, id, SpvDecorationUniformId);
    VEC_EACH (row, &d->made) {
        if (is_uniform)
            *row = remarked_if(d, *row, emit_varies(d, *row), REMARK_NOT_UNIFORM);
        if (is_relaxed)
            *row = accessed(d, *row, TRAIT_RELAXED, 0);
    }
}
