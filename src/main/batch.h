// A batch run: the cases that were found, what became of each, and the report of them.
#pragma once

#include "options.h"

typedef struct Job Job;
typedef struct CaseFile CaseFile;
typedef VEC(Job) Jobs;

// A kind of file that holds cases. The kinds are listed in corpus.c.
typedef struct {
    bool (*claims)(const char *path);
    bool in_folders; // is looked for there, and not only taken when named
    bool (*list)(CaseFile *file, const Options *options, Jobs *jobs, Error *error);
    // False for an error. A check that fails is counted in the console, which is fresh.
    bool (*run)(const Job *job, Console *console, Styled *out, Error *error);
} CaseKind;

struct CaseFile {
    char *path;
    const char *name; // the end of `path`: what lies below the folder that was named
    const CaseKind *kind;
    Script script;    // if it is one
    Error *error;     // why it can't be read; it then counts as one case
    bool among_pairs; // a dump in a folder where some dump has its module
};

struct Job {
    const CaseFile *file;
    const char *name; // NULL for a file's only, unnamed case
    unsigned line;
    size_t index; // in the file
    const char *skip_reason;
};

typedef struct {
    bool of_dumps; // a folder means the dumps below it, and not the scripts and traces
    VEC(CaseFile *) files;
    Jobs jobs; // those chosen, in order
    Text skip_list;
} Corpus;

// Finds the operands' cases, and keeps those that the options choose.
bool corpus_gather(Corpus *corpus, const Options *options, Error *error);
bool corpus_skip(Corpus *corpus, const char *path, Error *error); // the cases that the file lists
void corpus_mark_pairs(Corpus *corpus);                           // sets each file's `among_pairs`
void corpus_keep_lone_modules(const Corpus *corpus, Strings *modules); // that no dump goes with
void corpus_print(const Corpus *corpus);                               // each case's label
void corpus_free(Corpus *corpus);
char *job_label(const Job *job); // "FILE:NAME", or "FILE"; the caller frees it

typedef struct {
    ErrorKind kind;    // ERROR_NONE if it passed or was skipped
    char *message;     // the first thing that went wrong, with its place
    bool device_lacks; // what its module needs, so it was skipped, as `message` says
    Styled output;
    json_t *divergences; // an array, or NULL
    bool lowered;        // it made use of --float and --masks
    Verdict verdict;     // of `diverge`
    double seconds;
} CaseResult;

void case_result_free(CaseResult *result);

// Jobs that are run on several threads.
typedef struct {
    const Options *options;
    const Jobs *jobs;
    const char *failing; // what the progress bar calls those whose result has a kind
    void (*run)(const Options *options, const Job *job, Console *console,
                CaseResult *result);                                   // on a fresh console
    void (*report)(void *context, const Job *job, CaseResult *result); // in order; frees `result`
    void *context;
} Pool;

size_t pool_run(const Pool *pool); // how many were reported, which is all unless interrupted
size_t count_workers(const Options *options, size_t jobs); // by -j, or else by the cores

typedef struct {
    const Options *options;
    size_t passed, failed, skipped;
    ErrorKind worst;
    double started;
    json_t *cases; // for JSON
    Text elements; // for JUnit
    bool lowered;  // some case did
    size_t errors; // of the failed, those that are not the guest's doing
} Report;

// Cases are added in order. Text is printed at once, and the other formats at the end.
void report_case(Report *report, const Job *job, CaseResult *result); // frees the result
void report_finish(Report *report);
void report_print_junit(Report *report); // only the document
