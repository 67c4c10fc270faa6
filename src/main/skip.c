// The list of cases that a batch run skips.
#include <fnmatch.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/map.h"
#include "batch.h"

typedef struct {
    const char *pattern, *reason;
} Wildcard;

// A list of known failures may be as long as the corpus, so plain names are looked up.
typedef struct {
    Map reasons; // by the hash of a name
    VEC(Wildcard) wildcards;
} SkipList;

// The list points into `text`.
static bool read_list(char *text, const char *path, SkipList *list, Error *error)
{
    for (unsigned number = 1; text; number++) {
        char *line = strsep(&text, "\n");
        line += strspn(line, " \t");
        if (!*line || *line == '#')
            continue;
        char *pattern = strsep(&line, " \t"), *reason = line ? line + strspn(line, " \t#") : NULL;
        if (!reason || !*reason) {
            fail(error, ERROR_INPUT, "say why '%s' is skipped, after it on its line", pattern);
            return error_locate(error, path, number);
        }
        if (strpbrk(pattern, "*?[\\"))
            VEC_PUSH(&list->wildcards, (Wildcard){pattern, reason});
        else
            map_put(&list->reasons, hash_string(0, pattern), reason);
    }
    return true;
}

// Tries the label, and each end of it that follows a / or a colon. NULL if it isn't listed.
static const char *find_reason(const SkipList *list, const char *label)
{
    for (const char *end = label;; end++) {
        const char *reason = map_get(&list->reasons, hash_string(0, end));
        VEC_EACH (wildcard, &list->wildcards)
            if (!reason && !fnmatch(wildcard->pattern, end, 0))
                reason = wildcard->reason;
        if (reason || !(end = strpbrk(end, "/:")))
            return reason;
    }
}

bool corpus_skip(Corpus *corpus, const char *path, Error *error)
{
    SkipList list = {0};
    bool ok = file_read_text(path, LIMIT_FILE_BYTES, &corpus->skip_list, error) &&
              read_list(corpus->skip_list.chars, path, &list, error);
    for (size_t i = 0; ok && i < corpus->jobs.count; i++) {
        Job *job = &corpus->jobs.items[i];
        char *label = job_label(job);
        job->skip_reason = find_reason(&list, label);
        free(label);
    }
    map_free(&list.reasons, NULL);
    VEC_FREE(&list.wildcards);
    return ok;
}
