// A batch: trials that share one translation.
//
// Each workgroup is one run of one trial. It loads every watched register from its record, branches
// to the trial that the record names, and stores them all again. So trials can't disturb each
// other, and a module has one set of stores however many it holds, which keeps it quick to compile.
#pragma once

#include "compare/difference.h"
#include "foreign/translator.h"
#include "trial.h"

// A record has ROW_COUNT dwords for each lane: these, and from ROW_AFTER the same after the trial.
// Scalars are loaded from lane 0's.
enum {
    ROW_TRIAL, // counting from 1
    ROW_SCC,
    ROW_M0,
    ROW_THREAD, // v0
    ROW_SGPRS,
    ROW_VGPRS = ROW_SGPRS + S_WINDOW_END - S_WINDOW,
    ROW_MASKS = ROW_VGPRS + V_WINDOW_END - V_WINDOW, // the lane's own bit of each
    ROW_VCC = ROW_MASKS,
    ROW_MASK,
    ROW_EXEC,
    ROW_END,
    ROW_AFTER = 32,
    ROW_COUNT = 64,
};

typedef uint32_t Rows[ROW_COUNT];

enum { STATE_ADDRESS = 0x10000000, DATA_ADDRESS = 0x20000000 };
enum { SLICE_BYTES = MAX_LANES * LANE_SPAN, SLICE_WORDS = SLICE_BYTES / 4, SCRATCH_BYTES = 64 };

// How far a lane's result may be from the interpreter's.
typedef struct {
    bool any; // Vulkan promises nothing, or the lane read one that has no thread
    double error;
} ErrorBound;

typedef struct {
    size_t trial; // in the batch
    size_t slice; // of the data; 0 is only ever read

    // What the interpreter saw.
    ErrorBound error_bound[MAX_LANES];
    uint64_t masks[ROW_END - ROW_MASKS]; // in full, after the trial
    uint32_t rows_read;
    uint32_t rows_fetched;                 // those that a lane takes from another, as DPP does
    uint8_t source[MAX_LANES];             // which lane that is
    uint64_t words_used[SLICE_WORDS / 64]; // of the slice
    bool used_first_slice;
} Run;

typedef struct {
    uint64_t start, end; // pcs
} PcRange;

typedef struct {
    Target target;
    unsigned threads;
    HarnessKind harness;
    VEC(const AuditTrial *)
    trials; // the last is empty: if that goes wrong, another has spoiled them all
    VEC(PcRange) spans;
    VEC(Run) runs;
} AuditBatch;

// The two buffers, before or after a dispatch.
typedef struct {
    Bytes state, data;
} Memories;

static inline Rows *rows_of(const AuditBatch *batch, const Memories *memories, const Run *run)
{
    return (Rows *)memories->state.items + (run - batch->runs.items) * batch->threads;
}

static inline uint32_t *slice_of(const Memories *memories, size_t slice)
{
    return (uint32_t *)memories->data.items + slice * SLICE_WORDS;
}

// ---- harness.c

// The program, with only the trials that are `wanted`, or all for NULL. Sets the batch's spans.
// Operands are left for job_fill, which keeps a request short. A translator may build in only what
// a fixed address holds, and those are all in the first slice, which is filled.
ForeignJob batch_job(AuditBatch *batch, const bool *wanted, bool for_device,
                     const Memories *before);
void job_fill(ForeignJob *job, const Memories *before);

// ---- operands.c

// Adds the batch's runs, and gives what they start from. That depends on a trial's name and the
// seed, and not on its neighbours.
Memories batch_fill(AuditBatch *batch, uint64_t seed);
void memories_free(Memories *memories);

// ---- reference.c

// Runs the batch on the interpreter, and notes in each run what that saw.
bool batch_interpret(AuditBatch *batch, const Memories *before, Memories *after, Error *error);

// Runs it as plain SPIR-V of our own, which shows what the device makes of each operation.
bool batch_run_plainly(AuditBatch *batch, const bool *wanted, Device *device,
                       const Memories *before, Memories *after, Error *error);

// ---- leeway.c

// Widens each lane's leeway by what this step allows.
void leeway_of_step(const Step *step, unsigned threads, ErrorBound error_bound[MAX_LANES]);

// Whether a VGPR differs only as a float result may. The values are a lane's, from VGPR `reg` on.
bool is_within_leeway(const Inst *inst, unsigned reg, ErrorBound error_bound,
                      const uint32_t *expected, const uint32_t *actual);

// ---- compare.c

typedef struct {
    Memories before, expected, actual;
    Memories plain; // empty until a fault is suspected
} Results;

typedef struct {
    const Run *run; // the first that went wrong, or NULL
    // Of that run: the first lane of each row, as IN_VECTOR, and the first word of the slice.
    Differences differences;
    size_t runs, wrong_runs, tolerated;
} AuditComparison;

// What the device also gives for plain SPIR-V is not counted.
AuditComparison compare_trial(const AuditBatch *batch, size_t trial, const Results *results);

// ---- script.c

void describe_fault(const AuditBatch *batch, const Results *results,
                    const AuditComparison *comparison, Text *text);

// A script that runs a trial by itself as `run` did, and expects the right value of each
// difference.
void write_script(const AuditBatch *batch, const Results *results, const Run *run,
                  const AuditComparison *comparison, Text *script);

// ---- bench.c

typedef struct {
    Target target;
    Translator translator;
    unsigned threads;
    uint64_t seed;
    // Takes a trial's result. `script` is empty unless there's a fault.
    bool (*settle)(void *context, const AuditTrial *trial, TrialStatus status, const char *message,
                   const char *script, Error *error);
    void *context;
} AuditBench;

// Settles each trial, in as few translations as it can. They have the same kind of harness.
bool bench_try(const AuditBench *bench, const AuditTrial *const *trials, size_t count,
               Error *error);
