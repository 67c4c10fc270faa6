// Calls into SPIRV-Tools and SPIRV-Cross.
#include "tools.h"

#include <dlfcn.h>
#include <spirv-tools/libspirv.h>
#include <spirv_cross/spirv_cross_c.h>

static bool report(spv_result_t result, spv_diagnostic diagnostic, const char *what, Error *error)
{
    if (result != SPV_SUCCESS)
        fail(error, ERROR_FAILED, "%s: %s", what,
             diagnostic ? diagnostic->error : "no reason given");
    spvDiagnosticDestroy(diagnostic);
    return result == SPV_SUCCESS;
}

bool spirv_validate(const Words *module, Error *error)
{
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvValidateBinary(context, module->items, module->count, &diagnostic);
    spvContextDestroy(context);
    return report(result, diagnostic, "the module is not valid for Vulkan 1.2", error);
}

bool spirv_disassemble(const Words *module, Text *text, Error *error)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic diagnostic = NULL;
    spv_text made = NULL;
    uint32_t options =
        SPV_BINARY_TO_TEXT_OPTION_NO_HEADER | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_result_t result =
        spvBinaryToText(context, module->items, module->count, options, &made, &diagnostic);
    if (result == SPV_SUCCESS)
        text_append(text, made->str, made->length);
    spvTextDestroy(made);
    spvContextDestroy(context);
    return report(result, diagnostic, "the module can't be disassembled", error);
}

// SPIRV-Cross is loaded when first needed, since linking it would slow every start.
#define CROSS_LIBRARY "libspirv-cross-c-shared.so.0"
#define CROSS(function) ((__typeof__(&spvc_##function))dlsym(library, "spvc_" #function))

// Capabilities come first, two words each.
static bool has_capability(const Words *module, SpvCapability capability)
{
    enum { HEADER_WORDS = 5, OP_CAPABILITY = 2 << SpvWordCountShift | SpvOpCapability };
    for (size_t at = HEADER_WORDS; at + 1 < module->count && module->items[at] == OP_CAPABILITY;
         at += 2)
        if (module->items[at + 1] == capability)
            return true;
    return false;
}

static bool cross_compile(void *library, spvc_context context, const Words *module, Text *text)
{
    spvc_parsed_ir parsed;
    spvc_compiler compiler;
    spvc_compiler_options options;
    const char *glsl;
    if (CROSS(context_parse_spirv)(context, module->items, module->count, &parsed) ||
        CROSS(context_create_compiler)(context, SPVC_BACKEND_GLSL, parsed,
                                       SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler) ||
        CROSS(compiler_create_compiler_options)(compiler, &options))
        return false;
    if (has_capability(module,
                       SpvCapabilityInt64Atomics)) // SPIRV-Cross doesn't ask for this itself
        CROSS(compiler_require_extension)(compiler, "GL_EXT_shader_atomic_int64");
    CROSS(compiler_options_set_uint)(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460);
    CROSS(compiler_options_set_bool)(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, true);
    CROSS(compiler_options_set_bool)(options, SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES, true);
    if (CROSS(compiler_install_compiler_options)(compiler, options) ||
        CROSS(compiler_compile)(compiler, &glsl))
        return false;
    text_add(text, glsl);
    return true;
}

bool spirv_to_glsl(const Words *module, Text *text, Error *error)
{
    void *library = dlopen(CROSS_LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    if (!library)
        return fail(error, ERROR_FAILED,
                    "GLSL needs SPIRV-Cross (Debian's libspirv-cross-c-shared0): %s", dlerror());
    spvc_context context;
    bool made = false;
    if (CROSS(context_create)(&context)) {
        fail(error, ERROR_FAILED, "SPIRV-Cross is out of memory");
    } else {
        made = cross_compile(library, context, module, text) ||
               fail(error, ERROR_FAILED, "SPIRV-Cross can't make GLSL of the module: %s",
                    CROSS(context_get_last_error_string)(context));
        CROSS(context_destroy)(context);
    }
    dlclose(library);
    return made;
}
