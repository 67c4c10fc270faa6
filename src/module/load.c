// Reading a module from a file, binary or assembly, and validating it.
#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>

#include "base/file.h"
#include "base/limits.h"
#include "module/module.h"

enum { VERSION_WORD = 1, SPIRV_1_6 = 0x10600 };

// Assembly has no version of its own but for the comment that spirv-dis writes.
static spv_target_env version_of_text(const char *text)
{
    static const spv_target_env versions[] = {
        SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1, SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
        SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5, SPV_ENV_UNIVERSAL_1_6};
    static const char lead[] = "; Version: 1.";
    const char *comment = strstr(text, lead);
    unsigned minor = comment ? comment[strlen(lead)] - '0' : 5;
    return versions[minor <= 6 ? minor : 6];
}

static bool assemble(const char *path, const Text *text, Words *words, Error *error)
{
    spv_context context = spvContextCreate(version_of_text(text_string(text)));
    spv_diagnostic diagnostic = NULL;
    spv_binary binary = NULL;
    bool made = !spvTextToBinary(context, text_string(text), text->length, &binary, &diagnostic);
    if (made) {
        VEC_APPEND(words, binary->code, binary->wordCount);
    } else {
        fail(error, ERROR_INPUT, "%s", diagnostic ? diagnostic->error : "it is no SPIR-V assembly");
        error_locate(error, path, diagnostic ? diagnostic->position.line + 1 : 0);
    }
    spvBinaryDestroy(binary);
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return made;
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
        return (bytes->count % 4 == 0 && words->count > VERSION_WORD) ||
               fail(error, ERROR_INPUT, "the module is cut short");
    }
    Text text = {0};
    bool ok = text_decode(bytes->items, bytes->count, &text, error)
                  ? assemble(path, &text, words, error)
                  : error_prefix(error, "it has no SPIR-V magic number, so it's taken as assembly");
    text_free(&text);
    return ok;
}

static spv_result_t validate(spv_context context, const Words *words, spv_diagnostic *diagnostic)
{
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spv_const_binary_t binary = {words->items, words->count};
    spv_result_t result = spvValidateWithOptions(context, options, &binary, diagnostic);
    spvValidatorOptionsDestroy(options);
    return result;
}

// Real translators leave out capabilities and their modules still run, so that only gets a warning.
static bool judge(Module *module, bool anyway, Error *error)
{
    const Words *words = &module->words;
    spv_context context = spvContextCreate(
        words->items[VERSION_WORD] >= SPIRV_1_6 ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2);
    spv_diagnostic diagnostic = NULL;
    bool parses =
        !spvBinaryParse(context, NULL, words->items, words->count, NULL, NULL, &diagnostic);
    spv_result_t result = parses ? validate(context, words, &diagnostic) : SPV_ERROR_INVALID_BINARY;
    const char *reason = diagnostic ? diagnostic->error : "no reason is given";
    int length = (int)strcspn(reason, "\n");
    bool taken = !result || (parses && (anyway || result == SPV_ERROR_INVALID_CAPABILITY));
    if (!taken)
        fail(error, ERROR_INPUT, "the module is %s: %.*s%s", parses ? "not valid" : "damaged",
             length, reason, parses ? "; add `anyway` to try it all the same" : "");
    else if (result)
        text_append(&module->warning, reason, length);
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return taken;
}

Module *module_load(const char *path, const char *entry, bool anyway, Error *error)
{
    Module *module = NEW(Module);
    module->layout = LAYOUT_NONE;
    Bytes bytes = {0};
    bool ok = file_read(path, LIMIT_FILE_BYTES, &bytes, error) &&
              take_words(path, &bytes, &module->words, error) && judge(module, anyway, error) &&
              interface_reflect(&module->words, entry, &module->interface, error);
    VEC_FREE(&bytes);
    if (ok)
        return module;
    error->kind = ERROR_INPUT;
    error_locate(error, path, 0);
    module_free(module);
    return NULL;
}

void module_free(Module *module)
{
    if (!module)
        return;
    VEC_FREE(&module->words);
    text_free(&module->warning);
    interface_free(&module->interface);
    module_inputs_free(&module->inputs);
    VEC_FREE(&module->constants);
    free(module);
}
