// Reading a module from a file, binary or assembly, and validating it.
#include <ctype.h>
#include <spirv/unified1/spirv.h>

#include "base/file.h"
#include "base/limits.h"
#include "glsl/intake.h"
#include "module/layout.h"
#include "shape.h"

// A report has a title above the first instruction, and backticks round the code. Each such line
// becomes a comment, so that the others keep their numbers.
static const Text *without_prose(Text *text)
{
    bool is_above = strstr(text_string(text), "OpCapability");
    for (char *line = text->chars; line && *line; line = strchrnul(line, '\n')) {
        line += strspn(line, " \t\n");
        is_above &= *line != '%' && !(starts_with(line, "Op") && isupper((unsigned char)line[2]));
        if (*line && (is_above || starts_with(line, "```")))
            *line = ';';
    }
    return text;
}

static bool take_words(const char *path, const Bytes *bytes, Words *words, Error *error)
{
    uint32_t magic = 0;
    if (bytes->count >= sizeof magic)
        memcpy(&magic, bytes->items, sizeof magic);
    bool swapped = magic == __builtin_bswap32(SpvMagicNumber);
    if (magic == SpvMagicNumber || swapped) {
        VEC_APPEND(words, bytes->items, bytes->count / 4);
        VEC_EACH (word, words)
            *word = swapped ? __builtin_bswap32(*word) : *word;
        return bytes->count % 4 == 0 || fail(error, ERROR_INPUT, "the module is cut short");
    }
    const char *dot = strrchr(path, '.');
    if (dot && !strcasecmp(dot, ".msl"))
        return fail(
            error, ERROR_INPUT,
            "this module is Metal source; run the emulator on Vulkan, so that it dumps SPIR-V");
    Text text = {0};
    bool ok = text_decode(bytes->items, bytes->count, &text, error)
                  ? spirv_assemble(path, without_prose(&text), words, error)
                  : error_prefix(error, "it has no SPIR-V magic number, so it's taken as assembly");
    text_free(&text);
    return ok;
}

// Real translators bend the rules and their modules still run, so that only gets a warning.
static bool judge(Module *module, const Words *words, Error *error)
{
    return spirv_examine(words, &module->warning) != SPIRV_BROKEN ||
           fail(error, ERROR_INPUT, "the module is not valid SPIR-V: %s",
                text_string(&module->warning));
}

Module *module_from_words(const Words *words, const char *entry, Error *error)
{
    Module *module = NEW(Module);
    if ((module->spirv = spirv_parse(words->items, words->count, error)) &&
        module_check_shape(module->spirv, error) && judge(module, words, error) &&
        interface_read(module->spirv, entry, &module->interface, error))
        return module;
    module_free(module);
    return NULL;
}

Module *module_load(const char *path, const char *entry, Error *error)
{
    Bytes bytes = {0};
    Words words = {0};
    Module *module = NULL;
    if (file_read(path, LIMIT_FILE_BYTES, &bytes, error) && take_words(path, &bytes, &words, error))
        module = module_from_words(&words, entry, error);
    VEC_FREE(&bytes);
    VEC_FREE(&words);
    if (!module) {
        error->kind = ERROR_INPUT;
        error_locate(error, path, 0);
        return NULL;
    }
    module->path = alloc_string(path);
    module->emulator = emulator_of_module(module);
    return module;
}

void module_free(Module *module)
{
    if (!module)
        return;
    free(module->path);
    spirv_module_free(module->spirv);
    text_free(&module->warning);
    interface_free(&module->interface);
    module_inputs_free(&module->inputs);
    VEC_FREE(&module->stage.inputs);
    VEC_FREE(&module->stage.outputs);
    VEC_FREE(&module->constants);
    free(module);
}

void module_bind_constant(Module *module, const ConstantSlot *slot, uint64_t bits)
{
    VEC_EACH (constant, &module->constants)
        if (constant->id == slot->id) {
            constant->value = bits;
            return;
        }
    VEC_PUSH(&module->constants, (SpecConstant){slot->id, slot->bytes, bits});
}
