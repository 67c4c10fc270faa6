// Running a translator's command, and judging what it leaves.
#include <ctype.h>
#include <spirv/unified1/spirv.h>

#include "base/bits.h"
#include "base/child.h"
#include "base/file.h"
#include "base/limits.h"
#include "outcome.h"

enum { DEFAULT_PATIENCE = 30, BYTES_A_SECOND = 8 << 20 };
enum { SPIRV_HEADER_WORDS = 5, OUTPUT_LINES_SHOWN = 20 };

bool set_outcome(ForeignModule *module, ForeignOutcome outcome, const char *format, ...)
{
    Text raw = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    module->outcome = outcome;
    text_add_printable(&module->message, text_string(&raw));
    text_free(&raw);
    return true;
}

void foreign_module_free(ForeignModule *module)
{
    text_free(&module->message);
    text_free(&module->output);
    VEC_FREE(&module->words);
    reply_free(&module->reply);
}

void foreign_module_explain(const ForeignModule *module, Text *text)
{
    text_add(text, text_string(&module->message));
    const char *output = text_string(&module->output), *line = output + module->output.length;
    for (unsigned lines = 0; line > output && lines < OUTPUT_LINES_SHOWN;)
        lines += --line == output || line[-1] == '\n';
    if (line > output)
        text_add(text, "\n    | ...");
    for (size_t length; *line; line += length + (line[length] == '\n')) {
        length = strcspn(line, "\n");
        text_printf(text, "\n    | %.*s", (int)length, line);
    }
}

// Leaves `*at` behind the word, and gives the quote that is still open there, or 0.
static char read_word(const char **at, Text *word)
{
    char quote = 0;
    for (; **at && (quote || !isspace((unsigned char)**at)); ++*at) {
        char c = **at, next = (*at)[1];
        if (c == '\\' && next && (!quote || (quote == '"' && strchr("\"\\", next))))
            text_append(word, ++*at, 1);
        else if (quote ? c == quote : c == '"' || c == '\'')
            quote = (char)(quote ^ c);
        else
            text_append(word, *at, 1);
    }
    return quote;
}

bool command_split(const char *command, Strings *words, Error *error)
{
    for (const char *at = command; *(at += strspn(at, " \t\n\v\f\r"));) {
        Text word = {0};
        char quote = read_word(&at, &word);
        VEC_PUSH(words, text_take(&word));
        if (quote)
            return fail(error, ERROR_INPUT, "the translator's command lacks a closing %c", quote);
    }
    return words->count || fail(error, ERROR_INPUT, "the translator's command is empty");
}

typedef struct {
    char *request, *reply, *module;
} Files;

static bool write_request(const Translator *translator, const ForeignJob *job, const Files *files,
                          Error *error)
{
    Device *interpreter = translator->device ? NULL : device_create(INTERPRETER_NAME);
    const DeviceInfo *info = device_info(interpreter ?: translator->device, error);
    if (!info)
        return false;
    TranslatorRequest request = {*job,
                                 files->module,
                                 {interpreter ? job->target.wave_size : info->subgroup_size,
                                  info->storage_alignment,
                                  {0},
                                  info->is_interpreter}};
    Strings *features = &request.device.features;
    bool written = (!*info->features || command_split(info->features, features, error)) &&
                   message_write(request_json(&request), files->request, error);
    strings_free(features);
    device_free(interpreter);
    return written;
}

// A translator has to read the request, which spells out all of memory.
static double patience_for(const Translator *translator, const ForeignJob *job)
{
    uint64_t bytes = 0;
    VEC_EACH (region, &job->memory)
        bytes += region->bytes.count;
    uint64_t seconds = DEFAULT_PATIENCE + bytes / BYTES_A_SECOND;
    return translator->patience > 0 ? translator->patience : (double)seconds;
}

static bool run_command(const Translator *translator, double patience, const Files *files,
                        ChildResult *child, Error *error)
{
    Strings argv = {0};
    bool ran = command_split(translator->command, &argv, error);
    VEC_PUSH(&argv, alloc_string(files->request));
    VEC_PUSH(&argv, alloc_string(files->reply));
    VEC_PUSH(&argv, NULL);
    ran = ran && child_run((const char *const *)argv.items, NULL, patience, child, error);
    strings_free(&argv);
    return ran;
}

static bool read_reply(const char *path, TranslatorReply *reply, Error *error)
{
    Bytes bytes = {0};
    bool read = file_read_own(path, LIMIT_FILE_BYTES, &bytes, error) &&
                reply_parse(bytes.items, bytes.count, reply, error);
    VEC_FREE(&bytes);
    return read;
}

static void read_module(const char *path, ForeignModule *module)
{
    Bytes bytes = {0};
    Error error;
    Words *words = &module->words;
    if (!file_read_own(path, LIMIT_FILE_BYTES, &bytes, &error)) {
        set_outcome(module, FOREIGN_INVALID_MODULE, "it left no module: %s", error.message);
    } else {
        VEC_APPEND(words, bytes.items, bytes.count / 4);
        if (bytes.count % 4 || words->count <= SPIRV_HEADER_WORDS ||
            words->items[0] != SpvMagicNumber)
            set_outcome(module, FOREIGN_INVALID_MODULE, "its %zu bytes are not a SPIR-V module",
                        bytes.count);
    }
    VEC_FREE(&bytes);
}

static void judge_exit(int status, const Files *files, ForeignModule *module)
{
    Error error;
    TranslatorReply *reply = &module->reply;
    bool replied = read_reply(files->reply, reply, &error);
    if (status == TRANSLATOR_REFUSES || (status == TRANSLATOR_OK && reply->refused)) {
        module->pc = reply->refused ? reply->pc : -1;
        set_outcome(module, FOREIGN_REFUSED, "%s",
                    reply->message ? reply->message : "it gives no reason");
    } else if (status != TRANSLATOR_OK) {
        set_outcome(module, FOREIGN_CRASHED, "it exited with status %d%s", status,
                    status == TRANSLATOR_BAD_REQUEST ? ", which means a bad request" : "");
    } else if (!replied) {
        set_outcome(module, FOREIGN_CRASHED, "its reply can't be used: %s", error.message);
    } else {
        read_module(files->module, module);
    }
}

static bool translate_with(const Translator *translator, const ForeignJob *job, const Files *files,
                           ForeignModule *module, Error *error)
{
    ChildResult child;
    double patience = patience_for(translator, job);
    if (!write_request(translator, job, files, error) ||
        !run_command(translator, patience, files, &child, error))
        return false;
    text_add_printable(&module->output, text_string(&child.output));
    text_free(&child.output);
    if (child.end == CHILD_TIMED_OUT)
        return set_outcome(module, FOREIGN_HUNG, "it gave no reply in %g seconds", patience);
    if (child.end == CHILD_SIGNALLED)
        return set_outcome(module, FOREIGN_CRASHED, "it was ended by signal %d (%s)", child.code,
                           strsignal(child.code));
    judge_exit(child.code, files, module);
    return true;
}

bool foreign_translate(const Translator *translator, const ForeignJob *job, ForeignModule *module,
                       Error *error)
{
    *module = (ForeignModule){.pc = -1};
    char *folder = path_make_temporary_folder(error);
    if (!folder)
        return false;
    Files files = {alloc_printf("%s/request.json", folder), alloc_printf("%s/reply.json", folder),
                   alloc_printf("%s/module.spv", folder)};
    bool done = translate_with(translator, job, &files, module, error);
    path_remove_tree(folder);
    free(files.request);
    free(files.reply);
    free(files.module);
    free(folder);
    return done;
}
