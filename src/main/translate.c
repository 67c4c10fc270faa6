// `wavestep translate`.
#include "spirv/translate.h"

#include "base/file.h"
#include "cpu/image.h"
#include "glsl/listing.h"
#include "options.h"

static bool write_output(const Options *options, const void *bytes, size_t size, Error *error)
{
    if (options->output && strcmp(options->output, "-") != 0)
        return file_write(options->output, bytes, size, error);
    fwrite(bytes, 1, size, stdout);
    return true;
}

static bool write_glsl(const Options *options, const Words *module, Error *error)
{
    SpirvListing listing = {0};
    Text glsl = {0};
    bool ok = listing_of_module(module, LANGUAGE_GLSL, &listing, error);
    VEC_EACH (line, &listing)
        text_printf(&glsl, "%s\n", line->text);
    ok = ok && write_output(options, text_string(&glsl), glsl.length, error);
    spirv_listing_free(&listing);
    text_free(&glsl);
    return ok;
}

static int run_translate(const Options *options, Error *error)
{
    if (!options->output && !options->glsl)
        return !fail(error, ERROR_INPUT,
                     "SPIR-V is binary; name a file for it with -o, or ask for --glsl");
    Console *console = open_operand(options, error);
    if (!console)
        return 1;
    const Session *session = &console->session;
    if (session->faults.count ||
        (session->machine->edits.count && VEC_LAST(&session->machine->edits).step))
        fputs("note: planted faults and changes made in mid-run are left out of the module\n",
              stderr);
    ImageSites sites = {.launch = &session->launch};
    TranslateOptions how = {
        .lowering = session->settings.lowering, .image_form = image_sites_form, .context = &sites};
    const DeviceFacts *facts =
        options->device ? device_facts(session->settings.device, error) : &how.facts;
    Translation translation = {0};
    if (facts)
        how.facts = *facts;
    bool ok = facts && (translate(&session->launch, &how, &translation, error) ||
                        error_locate(error, options->operands[0], 0));
    const Words *module = &translation.module;
    ok = ok && (options->glsl ? write_glsl(options, module, error)
                              : write_output(options, module->items, 4 * module->count, error));
    translation_free(&translation);
    image_sites_free(&sites);
    close_console(console);
    return !ok;
}

const Subcommand translate_subcommand = {
    "translate",
    "[--glsl] FILE -o OUT",
    1,
    1,
    CASE_OPTIONS " " LOWERING_OPTIONS " glsl output",
    "Writes the whole program as one SPIR-V module, or as its GLSL. The module suits any device, "
    "unless `--device` names one.",
    run_translate,
};
