// Calls into SPIRV-Tools and SPIRV-Cross.
#include "tools.h"

#include <spirv-tools/libspirv.h>

#include "spirv/cross.h"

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

static bool cross_compile(const Cross *cross, Text *text)
{
    spvc_compiler_options options;
    const char *glsl;
    if (CROSS(cross, compiler_create_compiler_options)(cross->compiler, &options))
        return false;
    CROSS(cross, compiler_options_set_uint)(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460);
    __auto_type set_bool = CROSS(cross, compiler_options_set_bool);
    set_bool(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, true);
    set_bool(options, SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES, true);
    if (CROSS(cross, compiler_install_compiler_options)(cross->compiler, options) ||
        CROSS(cross, compiler_compile)(cross->compiler, &glsl))
        return false;
    text_add(text, glsl);
    return true;
}

bool spirv_to_glsl(const Words *module, Text *text, Error *error)
{
    Cross cross;
    bool made = cross_open(&cross, module, error) &&
                (cross_compile(&cross, text) || cross_fail(&cross, error));
    cross_close(&cross);
    return made;
}
