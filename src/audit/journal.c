// Findings as JSON, and the journal that keeps them.
#include "journal.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "foreign/translator.h"
#include "toolchain/tool.h"

const char *trial_status_name(TrialStatus status)
{
    static const char *const names[] = {"pending", "right",  "wrong",  "unsupported",
                                        "crashed", "driver", "untried"};
    return names[status];
}

json_t *finding_json(const AuditFinding *finding)
{
    return json_pack("{ss ss ss? ss? ss? ss* ss*}", "name", finding->name, "status",
                     trial_status_name(finding->status), "code", finding->code.chars, "message",
                     finding->message.length ? finding->message.chars : NULL, "script",
                     finding->script.chars, "culprit", finding->culprit.chars, "topic",
                     finding->topic.chars);
}

static bool cannot_write(const char *path, Error *error)
{
    fail(error, ERROR_INPUT, "can't write it: %s; name another folder with --folder",
         strerror(errno));
    return error_locate(error, path, 0);
}

// Takes the JSON. A line opens with its newline, so that one cut short spoils no other.
static bool add_line(Journal *journal, json_t *json, Error *error)
{
    bool ok = (!ftell(journal->stream) || fputc('\n', journal->stream) != EOF) &&
              !json_dumpf(json, journal->stream, JSON_COMPACT) && !fflush(journal->stream);
    json_decref(json);
    return ok || cannot_write(journal->path, error);
}

// Tells one version of the files that the command names from another.
static json_t *stamp_of(const char *command)
{
    Strings words = {0};
    Error later;
    command_split(command, &words, &later);
    uint64_t hash = 0;
    VEC_EACH (word, &words) {
        char *program = word == words.items ? find_program(*word) : NULL;
        struct stat status;
        if (!stat(program ?: *word, &status) && S_ISREG(status.st_mode)) {
            uint64_t facts[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
            hash = hash_bytes(hash, facts, sizeof facts);
        }
        free(program);
    }
    strings_free(&words);
    return json_sprintf("%016llx", (unsigned long long)hash);
}

// The findings of a translator that has changed since are not kept.
static bool read_earlier(Journal *journal, const json_t *heading, bool *kept, Error *error)
{
    Text text = {0};
    if (!file_read_text(journal->path, LIMIT_FILE_BYTES, &text, error))
        return error_prefix(error, "there is no audit to resume");
    char *rest = text.chars;
    json_t *first = json_loads(rest ? strsep(&rest, "\n") : "", 0, NULL);
    *kept = json_equal(first, heading);
    json_object_set(first, "files", json_object_get(heading, "files"));
    bool is_same = json_equal(first, heading);
    json_decref(first);
    for (const char *line; *kept && (line = strsep(&rest, "\n"));) {
        json_t *finding = json_loads(line, 0, NULL);
        json_object_set_new(journal->earlier, json_string_value(json_object_get(finding, "name")),
                            finding);
    }
    text_free(&text);
    if (is_same)
        return true;
    fail(error, ERROR_INPUT,
         "that audit had another arch, wave size, translator, device, seed or version; give the "
         "same again, or leave out --resume");
    return error_locate(error, journal->path, 1);
}

// Two audits in one folder would write over each other's journal and scripts.
static bool open_alone(Journal *journal, bool keep, Error *error)
{
    if (!(journal->stream = fopen(journal->path, "ae")))
        return cannot_write(journal->path, error);
    int file = fileno(journal->stream);
    if (flock(file, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
        fail(error, ERROR_INPUT, "another audit is writing it; name another folder with --folder");
        return error_locate(error, journal->path, 0);
    }
    return keep || (!ftruncate(file, 0) && !fseek(journal->stream, 0, SEEK_SET)) ||
           cannot_write(journal->path, error);
}

bool journal_open(Journal *journal, const AuditSettings *settings, Error *error)
{
    *journal = (Journal){alloc_printf("%s/journal.jsonl", settings->folder), NULL, json_object()};
    Text words = {0};
    text_printf(&words, "%s on %s", settings->translator,
                !settings->confirms ? "the interpreter" : settings->device ?: "the default device");
    Text command = {0};
    text_add_printable(&command, words.chars);
    json_t *heading =
        json_pack("{ss ss si ss sI}", "wavestep", WAVESTEP_VERSION, "arch",
                  arch_name(settings->target.arch), "wave_size", settings->target.wave_size,
                  "translator", command.chars, "seed", (json_int_t)settings->seed);
    json_object_set_new(heading, "files", stamp_of(settings->translator));
    text_free(&words);
    text_free(&command);

    bool kept = false;
    bool ok = settings->resume ? read_earlier(journal, heading, &kept, error)
                               : !mkdir(settings->folder, 0777) || errno == EEXIST ||
                                     cannot_write(settings->folder, error);
    ok = ok && open_alone(journal, kept, error);
    ok = ok && (kept || add_line(journal, json_incref(heading), error));
    json_decref(heading);
    return ok;
}

void journal_close(Journal *journal)
{
    if (journal->stream)
        fclose(journal->stream);
    json_decref(journal->earlier);
    free(journal->path);
}

static void recall_text(const json_t *finding, const char *key, Text *text)
{
    const char *string = json_string_value(json_object_get(finding, key));
    if (string)
        text_add_printable(text, string);
}

void journal_recall(const Journal *journal, AuditFinding *finding)
{
    const json_t *earlier = json_object_get(journal->earlier, finding->name);
    const char *name = json_string_value(json_object_get(earlier, "status"));
    for (TrialStatus status = TRIAL_RIGHT; name && status < TRIAL_STATUSES; status++) {
        if (strcmp(name, trial_status_name(status)) != 0)
            continue;
        finding->status = status;
        recall_text(earlier, "message", &finding->message);
        recall_text(earlier, "script", &finding->script);
        recall_text(earlier, "culprit", &finding->culprit);
        recall_text(earlier, "topic", &finding->topic);
    }
}

bool journal_add(Journal *journal, const AuditFinding *finding, Error *error)
{
    return add_line(journal, finding_json(finding), error);
}
