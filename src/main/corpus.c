// Finds the cases of a batch run, and chooses among them.
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/bits.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/hash.h"
#include "base/progress.h"
#include "batch.h"
#include "trace/trace.h"

static bool list_script(CaseFile *file, const Options *options, Jobs *jobs, Error *error)
{
    if (!script_read(file->path, options->trust, &file->script, error))
        return false;
    for (size_t i = 0; i < file->script.cases.count; i++) {
        const ScriptCase *found = &file->script.cases.items[i];
        VEC_PUSH(jobs, (Job){file, found->name, found->line, i, NULL});
    }
    return true;
}

// Most words are an instruction on every target, but not the same one.
static void note_assumed_arch(const Session *session, Styled *out)
{
    if (session->source.lines.count && !session->settings.load.arch_given)
        styled_printf(out, ROLE_WARNING,
                      "note: the case has no `arch`, so its code was taken for %s\n",
                      arch_name(session->settings.load.target.arch));
}

static bool run_script(const Job *job, Console *console, Styled *out, Error *error)
{
    const Script *script = &job->file->script;
    const ScriptCase *chosen = &script->cases.items[job->index];
    bool ran = !chosen->count || console_run_all(console, script->statements.items + chosen->first,
                                                 chosen->count, out, error);
    if (!ran || console->failures)
        note_assumed_arch(&console->session, out);
    if (!ran)
        return false;
    return chosen->name || script->cases.count == 1 || session_has_program(&console->session) ||
           fail(error, ERROR_INPUT,
                "`case` resets everything, so what comes before the first has no effect; move it "
                "into each case");
}

static bool claims_any(const char *path)
{
    return path;
}

static bool list_one(CaseFile *file, const Options *options, Jobs *jobs, Error *error)
{
    (void)options, (void)error;
    VEC_PUSH(jobs, (Job){.file = file});
    return true;
}

// With -e, the commands say what to do; without, the program runs to its end.
static bool run_program(const Job *job, Console *console, Styled *out, Error *error)
{
    const char *path = job->file->path;
    if (path && !console_open(console, path, NULL, out, error))
        return false;
    VEC_EACH (command, console->extra)
        if (strncasecmp(*command, "expect", 6) != 0 && strncasecmp(*command, "print", 5) != 0)
            return true;
    return console_run(console, &(Statement){"run", {path ? path : "-e", 0, false}}, out, error);
}

static bool run_trace(const Job *job, Console *console, Styled *out, Error *error)
{
    return console_replay(console, job->file->path, out, error);
}

static const CaseKind kinds[] = {
    {path_is_trace, true, list_one, run_trace},
    {path_is_script, true, list_script, run_script},
    {claims_any, false, list_one, run_program},
};

static const CaseKind *kind_of(const char *path)
{
    const CaseKind *kind = kinds;
    while (kind < kinds + COUNT_OF(kinds) - 1 && !(path && kind->claims(path)))
        kind++;
    return kind;
}

static CaseFile *new_file(Corpus *corpus, const char *path, size_t name_start)
{
    CaseFile *file = NEW(CaseFile);
    *file = (CaseFile){.path = path ? alloc_string(path) : NULL, .kind = kind_of(path)};
    file->name = path ? file->path + name_start : NULL;
    VEC_PUSH(&corpus->files, file);
    return file;
}

static void add_failed_job(Corpus *corpus, CaseFile *file, Error *error)
{
    error_locate(error, file->path, 0);
    file->error = alloc_copy(error, sizeof *error);
    VEC_PUSH(&corpus->jobs, (Job){.file = file});
}

// `problem` is an errno, or 0.
static void add_file(Corpus *corpus, const char *path, size_t name_start, int problem,
                     const Options *options)
{
    CaseFile *file = new_file(corpus, path, name_start);
    Error error;
    if (path) // now, lest an earlier case write over it
        file_admit(path, &error);
    if (problem)
        fail(&error, ERROR_INPUT, "%s", strerror(problem));
    else if (file->kind->list(file, options, &corpus->jobs, &error))
        return;
    add_failed_job(corpus, file, &error);
}

static size_t start_below(const char *folder, const char *path)
{
    return strlen(folder) + strspn(path + strlen(folder), "/");
}

// Of the `modules` found below `folder`, each that no dump goes with is a case that goes unchecked.
static void add_lone_modules(Corpus *corpus, const char *folder, Strings *modules)
{
    corpus_keep_lone_modules(corpus, modules);
    VEC_EACH (path, modules) {
        Error error;
        fail(&error, ERROR_UNCHECKED,
             "no dump goes with this module by its name; compare it with `--against MODULE DUMP`");
        add_failed_job(corpus, new_file(corpus, *path, start_below(folder, *path)), &error);
    }
}

static bool is_sought(const Corpus *corpus, const char *path)
{
    return corpus->of_dumps ? path_is_dump(path) : kind_of(path)->in_folders;
}

static bool refuse_empty_folder(const Corpus *corpus, const char *path, Error *error)
{
    return fail(error, ERROR_INPUT,
                corpus->of_dumps ? "there is no dump below %s; to compare scripts, name them"
                                 : "there is no script or trace below %s",
                path);
}

static bool add_folder(Corpus *corpus, const char *path, const Options *options, Error *error)
{
    size_t before = corpus->files.count;
    const Settings *settings = &options->settings;
    bool by_modules = corpus->of_dumps && !settings->against && !settings->translator;
    FolderFiles files = {0};
    Strings modules = {0};
    bool ok = folder_list(path, LIMIT_FOLDER_ENTRIES, &files, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        const FolderFile *file = &files.items[i];
        if (file->problem || (!file->is_special && is_sought(corpus, file->path)))
            add_file(corpus, file->path, start_below(path, file->path), file->problem, options);
        else if (!fnmatch("*.spv", file->path, FNM_CASEFOLD))
            VEC_PUSH(&modules, alloc_string(file->path));
        ok = progress_tick("reading", i, files.count, error);
    }
    folder_files_free(&files);
    ok = ok && (corpus->files.count > before || refuse_empty_folder(corpus, path, error));
    if (ok && by_modules && modules.count)
        add_lone_modules(corpus, path, &modules);
    strings_free(&modules);
    return ok;
}

static bool add_path(Corpus *corpus, const char *path, const Options *options, Error *error)
{
    struct stat status;
    int problem = stat(path, &status) ? errno : 0;
    if (!problem && S_ISDIR(status.st_mode))
        return add_folder(corpus, path, options, error);
    add_file(corpus, path, basename(path) - path, problem, options);
    return true;
}

char *job_label(const Job *job)
{
    const char *path = job->file->path ? job->file->path : "-e";
    return job->name ? alloc_printf("%s:%s", path, job->name) : alloc_string(path);
}

// The same wherever the corpus lies, and whatever else is in it.
static uint64_t job_hash(const Job *job, uint64_t seed)
{
    const char *file = job->file->path ? basename(job->file->path) : "";
    return hash_mix(hash_string(hash_string(seed, file), job->name ? job->name : ""));
}

static bool label_holds(const Job *job, const char *pattern)
{
    char *label = job_label(job), *whole = alloc_printf("*%s*", pattern);
    bool matches = !fnmatch(whole, label, 0);
    free(label);
    free(whole);
    return matches;
}

typedef bool JobTest(const Job *job, const Options *options, uint64_t bound);

static void keep_jobs(Jobs *jobs, JobTest *test, const Options *options, uint64_t bound)
{
    size_t kept = 0;
    VEC_EACH (job, jobs)
        if (test(job, options, bound))
            jobs->items[kept++] = *job;
    jobs->count = kept;
}

// A file that can't be read might have held the case, so it stays.
static bool is_named(const Job *job, const Options *options, uint64_t bound)
{
    (void)bound;
    return (job->file->error && job->file->error->kind != ERROR_UNCHECKED) ||
           ((!options->case_name || (job->name && !strcmp(job->name, options->case_name))) &&
            (!options->filter || label_holds(job, options->filter)));
}

static uint64_t sample_rank(const Job *job, const Options *options)
{
    return hash_mix(job_hash(job, options->seed + 1));
}

static bool is_sampled(const Job *job, const Options *options, uint64_t bound)
{
    return sample_rank(job, options) < bound;
}

static bool is_in_shard(const Job *job, const Options *options, uint64_t bound)
{
    return job_hash(job, 0) % bound == options->shard - 1;
}

static int by_rank(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void take_sample(Jobs *jobs, const Options *options)
{
    uint64_t *ranks = alloc_zeroed(jobs->count, sizeof *ranks);
    for (size_t i = 0; i < jobs->count; i++)
        ranks[i] = sample_rank(&jobs->items[i], options);
    qsort(ranks, jobs->count, sizeof *ranks, by_rank);
    // Cases with one name in files of one name have one rank, so ties are cut off.
    uint64_t bound = options->sample ? ranks[options->sample - 1] + 1 : 0;
    keep_jobs(jobs, is_sampled, options, bound);
    jobs->count = MIN(jobs->count, options->sample);
    free(ranks);
}

static bool refuse_no_match(const Corpus *corpus, const Options *options, Error *error)
{
    const CaseFile *file = corpus->files.items[0];
    if (corpus->files.count == 1 && !options->filter &&
        !script_find_case(&file->script, options->case_name, error))
        return error_locate(error, file->path, 0);
    return fail(error, ERROR_INPUT, "no case matches '%s'; --list names them all",
                options->filter ? options->filter : options->case_name);
}

bool corpus_gather(Corpus *corpus, const Options *options, Error *error)
{
    if (!options->operand_count)
        add_file(corpus, NULL, 0, 0, options);
    for (size_t i = 0; i < options->operand_count; i++)
        if (!add_path(corpus, options->operands[i], options, error))
            return false;
    if (corpus->of_dumps)
        corpus_mark_pairs(corpus);
    keep_jobs(&corpus->jobs, is_named, options, 0);
    // `run` takes both, but one verdict can't be on two cases.
    for (size_t i = 1; corpus->of_dumps && options->case_name && i < corpus->jobs.count; i++)
        if (corpus->jobs.items[i].file == corpus->jobs.items[i - 1].file)
            return script_find_case(&corpus->jobs.items[i].file->script, options->case_name, error);
    if (!corpus->jobs.count)
        return refuse_no_match(corpus, options, error);
    if (options->sample < corpus->jobs.count)
        take_sample(&corpus->jobs, options);
    if (options->shard_count)
        keep_jobs(&corpus->jobs, is_in_shard, options, options->shard_count);
    return !options->skip_list || corpus_skip(corpus, options->skip_list, error);
}

void corpus_free(Corpus *corpus)
{
    VEC_EACH (each, &corpus->files) {
        CaseFile *file = *each;
        script_free(&file->script);
        free(file->path);
        free(file->error);
        free(file);
    }
    VEC_FREE(&corpus->files);
    VEC_FREE(&corpus->jobs);
    text_free(&corpus->skip_list);
}
