// Calls into SPIRV-Tools and SPIRV-Cross.
#include "tools.h"

#include <pthread.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/child.h"
#include "base/limits.h"
#include "glsl/cross.h"
#include "glsl/intake.h"

enum { HEADER_WORDS = 5, VERSION_WORD = 1, SPIRV_1_3 = 0x10300, SPIRV_1_6 = 0x10600 };

static bool report(spv_result_t result, spv_diagnostic diagnostic, const char *what, Error *error)
{
    if (result != SPV_SUCCESS)
        fail(error, ERROR_FAILED, "%s: %s", what,
             diagnostic ? diagnostic->error : "no reason given");
    spvDiagnosticDestroy(diagnostic);
    return result == SPV_SUCCESS;
}

// The oldest that takes its version of SPIR-V, and that wavestep can use.
static spv_target_env vulkan_for(const Words *module)
{
    bool is_1_6 = module->count > VERSION_WORD && module->items[VERSION_WORD] >= SPIRV_1_6;
    return is_1_6 ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2;
}

bool spirv_validate(const Words *module, Error *error)
{
    spv_context context = spvContextCreate(vulkan_for(module));
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvValidateBinary(context, module->items, module->count, &diagnostic);
    spvContextDestroy(context);
    return report(result, diagnostic, "the module is not valid for Vulkan", error);
}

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

bool spirv_assemble(const char *path, const Text *text, Words *module, Error *error)
{
    spv_context context = spvContextCreate(version_of_text(text_string(text)));
    spv_diagnostic diagnostic = NULL;
    spv_binary binary = NULL;
    bool made = !spvTextToBinary(context, text_string(text), text->length, &binary, &diagnostic);
    if (made) {
        VEC_APPEND(module, binary->code, binary->wordCount);
    } else {
        fail(error, ERROR_INPUT, "%s", diagnostic ? diagnostic->error : "it is no SPIR-V assembly");
        error_locate(error, path, diagnostic ? diagnostic->position.line + 1 : 0);
    }
    spvBinaryDestroy(binary);
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return made;
}

// Appends the first line of the complaint to `reason`.
static bool passes(spv_target_env rules, bool layouts, const Words *module, Text *reason)
{
    spv_context context = spvContextCreate(rules);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(options, true);
    spvValidatorOptionsSetSkipBlockLayout(options, !layouts);
    spv_const_binary_t binary = {module->items, module->count};
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvValidateWithOptions(context, options, &binary, &diagnostic);
    if (result && diagnostic)
        text_append(reason, diagnostic->error, strcspn(diagnostic->error, "\n"));
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

// The validator stops at a missing capability, and would leave the rest unread.
static Words with_common_capabilities(const Words *module)
{
    static const SpvCapability common[] = {
        SpvCapabilityInt8,
        SpvCapabilityInt16,
        SpvCapabilityInt64,
        SpvCapabilityInt64Atomics,
        SpvCapabilityFloat16,
        SpvCapabilityFloat64,
        SpvCapabilityImageQuery,
        SpvCapabilityGroupNonUniformVote,
        SpvCapabilityGroupNonUniformArithmetic,
        SpvCapabilityGroupNonUniformBallot,
        SpvCapabilityGroupNonUniformShuffle,
        SpvCapabilityGroupNonUniformShuffleRelative,
        SpvCapabilityGroupNonUniformQuad,
    };
    Words copy = {0};
    VEC_APPEND(&copy, module->items, HEADER_WORDS);
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        if (common[i] >= SpvCapabilityGroupNonUniform && module->items[VERSION_WORD] < SPIRV_1_3)
            continue;
        VEC_PUSH(&copy, 2 << SpvWordCountShift | SpvOpCapability);
        VEC_PUSH(&copy, common[i]);
    }
    VEC_APPEND(&copy, module->items + HEADER_WORDS, module->count - HEADER_WORDS);
    return copy;
}

SpirvHealth spirv_examine(const Words *module, Text *reason)
{
    if (module->count <= HEADER_WORDS) {
        text_add(reason, "it has no instructions");
        return SPIRV_BROKEN;
    }
    if (passes(vulkan_for(module), true, module, reason))
        return SPIRV_VALID;
    Words mended = with_common_capabilities(module);
    Text worse = {0};
    bool sound = passes(SPV_ENV_UNIVERSAL_1_6, false, &mended, &worse);
    if (!sound) {
        text_free(reason);
        *reason = worse;
    }
    VEC_FREE(&mended);
    return sound ? SPIRV_BENDS_RULES : SPIRV_BROKEN;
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

// SPIRV-Cross doesn't ask for this extension itself.
static void allow_wide_atomics(const Cross *cross)
{
    const SpvCapability *capabilities;
    size_t count = 0;
    CROSS(cross, compiler_get_declared_capabilities)(cross->compiler, &capabilities, &count);
    for (size_t i = 0; i < count; i++)
        if (capabilities[i] == SpvCapabilityInt64Atomics)
            CROSS(cross, compiler_require_extension)(cross->compiler, "GL_EXT_shader_atomic_int64");
}

static bool cross_compile(const Cross *cross, bool is_flat, Text *text)
{
    spvc_compiler_options options;
    const char *glsl;
    if (CROSS(cross, compiler_create_compiler_options)(cross->compiler, &options))
        return false;
    allow_wide_atomics(cross);
    CROSS(cross, compiler_options_set_uint)(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460);
    __auto_type set_bool = CROSS(cross, compiler_options_set_bool);
    set_bool(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, true);
    set_bool(options, SPVC_COMPILER_OPTION_EMIT_LINE_DIRECTIVES, true);
    set_bool(options, SPVC_COMPILER_OPTION_FORCE_TEMPORARY, is_flat);
    if (CROSS(cross, compiler_install_compiler_options)(cross->compiler, options) ||
        CROSS(cross, compiler_compile)(cross->compiler, &glsl))
        return false;
    text_add(text, glsl);
    return true;
}

typedef struct {
    const Words *module;
    Text *text;
    Error *error;
    bool is_flat, made;
} CrossJob;

static void *run_cross(void *context)
{
    CrossJob *job = context;
    Cross cross;
    job->made = cross_open(&cross, job->module, job->error) &&
                (cross_compile(&cross, job->is_flat, job->text) || cross_fail(&cross, job->error));
    cross_close(&cross);
    return NULL;
}

static size_t count_blocks(const Words *module)
{
    size_t count = 0;
    for (size_t at = HEADER_WORDS; at < module->count;
         at += MAX(module->items[at] >> SpvWordCountShift, 1))
        count += (module->items[at] & SpvOpCodeMask) == SpvOpLabel;
    return count;
}

// SPIRV-Cross recurses for each block, so it gets a stack that grows with their number.
static bool run_cross_job(CrossJob job)
{
    enum { STACK_PER_BLOCK = 16 << 10 }; // about five times what Debian's build takes
    size_t blocks = count_blocks(job.module);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    int problem = pthread_attr_setstacksize(&attributes, 8 * MIB + blocks * STACK_PER_BLOCK)
                      ?: pthread_create(&thread, &attributes, run_cross, &job);
    pthread_attr_destroy(&attributes);
    if (problem)
        return fail(job.error, ERROR_FAILED, "there is no room to make GLSL of %zu blocks: %s",
                    blocks, strerror(problem));
    pthread_join(thread, NULL);
    return job.made;
}

bool spirv_to_glsl(const Words *module, Text *text, Error *error)
{
    return run_cross_job((CrossJob){module, text, error, .is_flat = false});
}

typedef struct {
    const Words *module;
    int file; // for the GLSL
} FlatRequest;

static int write_flat_glsl(void *context)
{
    const FlatRequest *request = context;
    Text text = {0};
    Error error;
    if (run_cross_job((CrossJob){request->module, &text, &error, .is_flat = true}))
        return write(request->file, text.chars, text.length) != (ssize_t)text.length;
    dprintf(STDERR_FILENO, "%s", error.message);
    return 1;
}

static bool check_ending(const ChildResult *child, Error *error)
{
    const char *said = text_string(&child->output);
    if (child->end == CHILD_EXITED)
        return !child->code || fail(error, ERROR_FAILED, "%s", *said ? said : "no room for GLSL");
    return fail(error, ERROR_FAILED, "SPIRV-Cross can't take the module: it %s%s%.*s",
                child->end == CHILD_TIMED_OUT ? "didn't end" : "crashed", *said ? ": " : "",
                (int)strcspn(said, "\n"), said);
}

// This is for anyone's module, and SPIRV-Cross aborts on some that the validator takes.
bool spirv_to_flat_glsl(const Words *module, Text *text, Error *error)
{
    enum { SECONDS_ALLOWED = 60 };
    FlatRequest request = {module, memfd_create("glsl", MFD_CLOEXEC)};
    ChildResult child;
    bool ok =
        child_call("SPIRV-Cross", write_flat_glsl, &request, SECONDS_ALLOWED, &child, error) &&
        check_ending(&child, error);
    char chunk[BUFSIZ];
    for (ssize_t at = 0, size; ok && (size = pread(request.file, chunk, sizeof chunk, at)) > 0;
         at += size)
        text_append(text, chunk, size);
    text_free(&child.output);
    close(request.file);
    return ok;
}
