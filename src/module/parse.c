// Parses a module with SPIRV-Tools, and indexes it by id.
#include "module/parse.h"

// The header defines this variable, which only one file of a C program may do.
#define kDefaultMaxIdBound spirv_tools_id_bound
#include <spirv-tools/libspirv.h>

#include "base/bits.h"

enum { HEADER_WORDS = 5, VERSION_WORD = 1, BOUND_WORD = 3, NEWEST_VERSION = 0x10600 };

typedef struct {
    SpirvModule *module;
    size_t at; // the next instruction's first word
    uint32_t function, block;
} SpirvParser;

static bool names_an_id(spv_operand_type_t type)
{
    return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
           type == SPV_OPERAND_TYPE_RESULT_ID || type == SPV_OPERAND_TYPE_SCOPE_ID ||
           type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

static spv_result_t take_instruction(void *context, const spv_parsed_instruction_t *parsed)
{
    SpirvParser *parser = context;
    SpirvModule *module = parser->module;
    for (unsigned i = 0; i < parsed->num_operands; i++)
        module->is_id[parser->at + parsed->operands[i].offset] =
            names_an_id(parsed->operands[i].type);
    if (parsed->opcode == SpvOpFunction)
        parser->function = parsed->result_id;
    if (parsed->opcode == SpvOpLabel)
        parser->block = parsed->result_id;
    if (parsed->opcode == SpvOpFunctionEnd)
        parser->block = 0;

    unsigned skipped = 1 + (parsed->type_id != 0) + (parsed->result_id != 0);
    VEC_PUSH(&module->instructions,
             (SpirvInstruction){parsed->opcode, parsed->type_id, parsed->result_id,
                                parser->function, parser->block, parsed->num_words - skipped,
                                module->words.items + parser->at + skipped,
                                module->is_id + parser->at + skipped});
    if (parsed->opcode == SpvOpFunctionEnd)
        parser->function = 0;
    parser->at += parsed->num_words;
    return SPV_SUCCESS;
}

static bool check_header(const uint32_t *words, size_t count, Error *error)
{
    if (count && words[0] != SpvMagicNumber)
        return fail(error, ERROR_INPUT, "the module has no SPIR-V magic number");
    if (count <= HEADER_WORDS)
        return fail(error, ERROR_INPUT, "the module has no instructions");
    if (words[VERSION_WORD] > NEWEST_VERSION)
        return fail(error, ERROR_INPUT, "the module is SPIR-V %u.%u, and the newest known is 1.6",
                    words[VERSION_WORD] >> 16, words[VERSION_WORD] >> 8 & 0xff);
    return words[BOUND_WORD] <= SPIRV_MOST_IDS ||
           fail(error, ERROR_INPUT, "the module has %u ids, and SPIR-V allows %u",
                words[BOUND_WORD], SPIRV_MOST_IDS);
}

static bool read_instructions(SpirvModule *module, Error *error)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic diagnostic = NULL;
    SpirvParser parser = {module, .at = HEADER_WORDS};
    bool ok = !spvBinaryParse(context, &parser, module->words.items, module->words.count, NULL,
                              take_instruction, &diagnostic);
    if (!ok)
        fail(error, ERROR_INPUT, "the module is not valid SPIR-V at word %zu: %s", parser.at,
             diagnostic ? diagnostic->error : "no reason given");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return ok;
}

static bool define_ids(SpirvModule *module, Error *error)
{
    VEC_EACH (instruction, &module->instructions) {
        if (instruction->result >= module->words.items[BOUND_WORD])
            return fail(error, ERROR_INPUT,
                        "the module is not valid SPIR-V: %%%u is past its bound",
                        instruction->result);
        module->bound = MAX(module->bound, instruction->result + 1);
    }
    module->ids = alloc_zeroed(module->bound, sizeof *module->ids);
    VEC_EACH (instruction, &module->instructions)
        if (instruction->result)
            module->ids[instruction->result].definition = instruction;
    for (size_t at = HEADER_WORDS; at < module->words.count; at++) {
        uint32_t id = module->words.items[at];
        if (module->is_id[at] && (id >= module->bound || !module->ids[id].definition))
            return fail(error, ERROR_INPUT, "the module is not valid SPIR-V: %%%u is never defined",
                        id);
    }
    return true;
}

static void decorate(SpirvModule *module, uint32_t id, uint32_t member, SpvDecoration kind,
                     uint32_t value)
{
    VEC_PUSH(&module->decorations,
             (SpirvDecoration){member, kind, value, module->ids[id].decorations});
    module->ids[id].decorations = module->decorations.count;
}

// The count is bounded, since groups that decorate each other would double it each time.
static void decorate_from_group(SpirvModule *module, const SpirvInstruction *instruction)
{
    bool of_members = instruction->op == SpvOpGroupMemberDecorate;
    for (uint32_t i = 1; i + of_members < instruction->count; i += 1 + of_members)
        for (uint32_t at = module->ids[instruction->operands[0]].decorations;
             at && module->decorations.count < SPIRV_MOST_IDS;) {
            SpirvDecoration shared = module->decorations.items[at - 1];
            decorate(module, instruction->operands[i],
                     of_members ? instruction->operands[i + 1] : SPIRV_NO_MEMBER, shared.kind,
                     shared.value);
            at = shared.next;
        }
}

static void index_instruction(SpirvModule *module, const SpirvInstruction *instruction)
{
    const uint32_t *operands = instruction->operands;
    switch (instruction->op) {
    case SpvOpCapability: VEC_PUSH(&module->capabilities, operands[0]); break;
    case SpvOpExtension: VEC_PUSH(&module->extensions, (const char *)operands); break;
    case SpvOpName: module->ids[operands[0]].name = (const char *)&operands[1]; break;
    case SpvOpDecorate:
    case SpvOpDecorateId:
        decorate(module, operands[0], SPIRV_NO_MEMBER, operands[1], spirv_operand(instruction, 2));
        break;
    case SpvOpMemberDecorate:
        decorate(module, operands[0], operands[1], operands[2], spirv_operand(instruction, 3));
        break;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate: decorate_from_group(module, instruction); break;
    default: break;
    }
}

SpirvModule *spirv_parse(const uint32_t *words, size_t count, Error *error)
{
    if (!check_header(words, count, error))
        return NULL;
    SpirvModule *module = NEW(SpirvModule);
    VEC_APPEND(&module->words, words, count);
    module->version = words[VERSION_WORD];
    module->is_id = alloc_zeroed(count, sizeof(bool));
    if (!read_instructions(module, error) || !define_ids(module, error)) {
        spirv_module_free(module);
        return NULL;
    }
    VEC_EACH (instruction, &module->instructions)
        index_instruction(module, instruction);
    return module;
}

void spirv_module_free(SpirvModule *module)
{
    if (!module)
        return;
    VEC_FREE(&module->words);
    VEC_FREE(&module->instructions);
    VEC_FREE(&module->decorations);
    VEC_FREE(&module->capabilities);
    VEC_FREE(&module->extensions);
    strings_free(&module->lines);
    free(module->ids);
    free(module->is_id);
    free(module);
}

const SpirvInstruction *spirv_definition(const SpirvModule *module, uint32_t id)
{
    static const SpirvInstruction nothing = {.op = SpvOpNop};
    return id < module->bound && module->ids[id].definition ? module->ids[id].definition : &nothing;
}

const char *spirv_name(const SpirvModule *module, uint32_t id)
{
    return id < module->bound && module->ids[id].name ? module->ids[id].name : "";
}

const char *spirv_member_name(const SpirvModule *module, uint32_t type, uint32_t member)
{
    VEC_EACH (instruction, &module->instructions) {
        if (instruction->function)
            break;
        if (instruction->op == SpvOpMemberName && instruction->operands[0] == type &&
            instruction->operands[1] == member)
            return (const char *)&instruction->operands[2];
    }
    return "";
}

bool spirv_decorated(const SpirvModule *module, uint32_t id, uint32_t member, SpvDecoration kind,
                     uint32_t *value)
{
    for (uint32_t at = id < module->bound ? module->ids[id].decorations : 0; at;) {
        const SpirvDecoration *decoration = &module->decorations.items[at - 1];
        if (decoration->member == member && decoration->kind == kind) {
            if (value)
                *value = decoration->value;
            return true;
        }
        at = decoration->next;
    }
    return false;
}

bool spirv_has_capability(const SpirvModule *module, SpvCapability capability)
{
    VEC_EACH (declared, &module->capabilities)
        if (*declared == capability)
            return true;
    return false;
}

bool spirv_has_extension(const SpirvModule *module, const char *name)
{
    VEC_EACH (declared, &module->extensions)
        if (strcmp(*declared, name) == 0)
            return true;
    return false;
}

const SpirvInstruction *spirv_execution_mode(const SpirvModule *module, uint32_t function,
                                             SpvExecutionMode mode, const SpirvInstruction *after)
{
    for (size_t i = after ? spirv_index(module, after) + 1 : 0; i < module->instructions.count;
         i++) {
        const SpirvInstruction *instruction = &module->instructions.items[i];
        if (instruction->type)
            break;
        if ((instruction->op == SpvOpExecutionMode || instruction->op == SpvOpExecutionModeId) &&
            instruction->operands[0] == function && instruction->operands[1] == mode)
            return instruction;
    }
    return NULL;
}

bool spirv_constant(const SpirvModule *module, uint32_t id, uint64_t *bits)
{
    const SpirvInstruction *constant = spirv_definition(module, id);
    switch (constant->op) {
    case SpvOpConstant:
    case SpvOpSpecConstant:
        *bits = (spirv_operand(constant, 0) | (uint64_t)spirv_operand(constant, 1) << 32) &
                low_bits(spirv_operand(spirv_definition(module, constant->type), 0));
        return true;
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue: *bits = 1; return true;
    case SpvOpConstantNull:
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse: *bits = 0; return true;
    default: return false;
    }
}

const char *spirv_extended_set(const SpirvModule *module, const SpirvInstruction *instruction)
{
    const SpirvInstruction *set = spirv_definition(module, spirv_operand(instruction, 0));
    return set->op == SpvOpExtInstImport ? (const char *)set->operands : "";
}

// A string may have a newline in it.
static void split_lines(const char *text, Strings *lines)
{
    bool quoted = false;
    for (const char *start = text, *at = text; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (*at == '\n' && !quoted) {
            VEC_PUSH(lines, alloc_printf("%.*s", (int)(at - start), start));
            start = at + 1;
        }
    }
}

void spirv_list_instructions(const SpirvModule *module, Strings *lines)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_text text = NULL;
    uint32_t options =
        SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    if (!spvBinaryToText(context, module->words.items, module->words.count, options, &text, NULL))
        split_lines(text->str, lines);
    spvTextDestroy(text);
    spvContextDestroy(context);
}

const char *spirv_instruction_text(SpirvModule *module, uint32_t index)
{
    if (!module->lines.count)
        spirv_list_instructions(module, &module->lines);
    return index < module->lines.count ? module->lines.items[index] : "";
}

const char *spirv_op_name(SpvOp op)
{
    return spvOpcodeString(op);
}
