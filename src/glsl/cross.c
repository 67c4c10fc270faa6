// Loading SPIRV-Cross, and giving it a module.
#include "glsl/cross.h"

bool cross_fail(const Cross *cross, Error *error)
{
    return fail(error, ERROR_FAILED, "SPIRV-Cross can't take the module: %s",
                CROSS(cross, context_get_last_error_string)(cross->context));
}

bool cross_open(Cross *cross, const Words *module, Error *error)
{
    *cross = (Cross){.library = dlopen("libspirv-cross-c-shared.so.0", RTLD_LAZY | RTLD_NODELETE)};
    if (!cross->library)
        return fail(error, ERROR_FAILED,
                    "this needs SPIRV-Cross (Debian's libspirv-cross-c-shared0): %s", dlerror());
    if (CROSS(cross, context_create)(&cross->context))
        return fail(error, ERROR_FAILED, "SPIRV-Cross is out of memory");
    spvc_parsed_ir parsed;
    if (CROSS(cross, context_parse_spirv)(cross->context, module->items, module->count, &parsed) ||
        CROSS(cross, context_create_compiler)(cross->context, SPVC_BACKEND_GLSL, parsed,
                                              SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &cross->compiler))
        return cross_fail(cross, error);
    return true;
}

void cross_close(Cross *cross)
{
    if (cross->context)
        CROSS(cross, context_destroy)(cross->context);
    if (cross->library)
        dlclose(cross->library);
}
