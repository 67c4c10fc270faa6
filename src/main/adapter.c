// `wavestep adapter`.
#include "foreign/adapter.h"

#include "base/file.h"
#include "base/limits.h"
#include "options.h"

static bool read_request(const char *path, TranslatorRequest *request, Error *error)
{
    Bytes bytes = {0};
    bool read = file_read(path, LIMIT_BUFFER_BYTES, &bytes, error) &&
                request_parse(bytes.items, bytes.count, request, error);
    VEC_FREE(&bytes);
    return read;
}

static int serve(const Adapter *adapter, const char *request_path, const char *reply_path,
                 Error *error)
{
    TranslatorRequest request = {0};
    TranslatorReply reply = {0};
    Words module = {0};
    bool ok = (read_request(request_path, &request, error) &&
               adapter_translate(adapter, &request, &reply, &module, error)) ||
              error_locate(error, request_path, 0);
    ok = ok &&
         (reply.refused || file_write(request.spirv_out, module.items, 4 * module.count, error)) &&
         message_write(reply_json(&reply), reply_path, error);
    error->kind = ok ? ERROR_NONE : ERROR_INPUT;
    int status = !ok ? TRANSLATOR_BAD_REQUEST : reply.refused ? TRANSLATOR_REFUSES : TRANSLATOR_OK;
    request_free(&request);
    reply_free(&reply);
    VEC_FREE(&module);
    return status;
}

static int run_adapter(const Options *options, Error *error)
{
    Plant *plants = alloc_zeroed(options->plants.count + 1, sizeof *plants);
    bool ok = true;
    for (size_t i = 0; ok && i < options->plants.count; i++)
        ok = plant_parse(options->plants.items[i], &plants[i], error);
    Adapter adapter = {options->settings.lowering, plants, options->plants.count};
    int status = ok ? serve(&adapter, options->operands[0], options->operands[1], error)
                    : TRANSLATOR_BAD_REQUEST;
    free(plants);
    return status;
}

const Subcommand adapter_subcommand = {
    "adapter",
    "[--plant KIND:OPCODE]... REQUEST REPLY",
    2,
    2,
    "float masks plant",
    "Speaks the protocol of wavestep-translator(7) with wavestep's own translator, so that "
    "`--translator 'wavestep adapter'` works. It exits with 3 if it refuses the program.",
    run_adapter,
};
