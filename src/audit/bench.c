// Putting trials through the translator together, and telling them apart when that goes wrong.
#include "base/bits.h"
#include "base/progress.h"
#include "batch.h"

typedef struct {
    const AuditBench *bench;
    AuditBatch batch;
    AuditTrial control;
    Results results;
    ForeignJob job;
    ForeignModule module;
} Attempt;

static size_t trial_count(const Attempt *attempt)
{
    return attempt->batch.trials.count - 1;
}

static void open_attempt(Attempt *attempt, const AuditBench *bench, const AuditTrial *const *trials,
                         size_t count)
{
    HarnessKind harness = trials[0]->harness;
    *attempt = (Attempt){
        bench, {bench->target, bench->threads, harness}, {.name = "control", .harness = harness}};
    VEC_APPEND(&attempt->batch.trials, trials, count);
    VEC_PUSH(&attempt->batch.trials, &attempt->control);
    attempt->results.before = batch_fill(&attempt->batch, bench->seed);
    attempt->job = batch_job(&attempt->batch, NULL, true, &attempt->results.before);
}

static void close_attempt(Attempt *attempt)
{
    VEC_FREE(&attempt->batch.trials);
    VEC_FREE(&attempt->batch.spans);
    VEC_FREE(&attempt->batch.runs);
    memories_free(&attempt->results.before);
    memories_free(&attempt->results.expected);
    memories_free(&attempt->results.actual);
    memories_free(&attempt->results.plain);
    foreign_job_free(&attempt->job);
    foreign_module_free(&attempt->module);
}

static bool translate_and_run(Attempt *attempt, Error *error)
{
    const Translator *translator = &attempt->bench->translator;
    const Memories *before = &attempt->results.before;
    if (!foreign_translate(translator, &attempt->job, &attempt->module, error))
        return false;
    if (attempt->module.outcome != FOREIGN_RAN)
        return true;
    Bytes *state = &attempt->job.memory.items[0].bytes, *data = &attempt->job.memory.items[1].bytes;
    job_fill(&attempt->job, before);
    if (!foreign_dispatch(translator, &attempt->module, &attempt->job, error))
        return false;
    VEC_APPEND(&attempt->results.actual.state, state->items, state->count);
    VEC_APPEND(&attempt->results.actual.data, data->items, data->count);
    return attempt->module.outcome != FOREIGN_RAN ||
           batch_interpret(&attempt->batch, before, &attempt->results.expected, error);
}

// `comparison` is NULL unless there's a fault. Takes the message.
static bool settle(Attempt *attempt, size_t index, TrialStatus status, Text *message,
                   const AuditComparison *comparison, Error *error)
{
    const AuditBatch *batch = &attempt->batch;
    const AuditTrial *trial = batch->trials.items[index];
    Text script = {0};
    if (comparison && trial->code.count)
        write_script(batch, &attempt->results, comparison->run, comparison, &script);
    bool ok = attempt->bench->settle(attempt->bench->context, trial, status, text_string(message),
                                     text_string(&script), error);
    text_free(&script);
    text_free(message);
    return ok;
}

// For a refusal, or for the only trial of a batch.
static bool settle_failure(Attempt *attempt, size_t index, Error *error)
{
    static const TrialStatus statuses[] = {
        [FOREIGN_REFUSED] = TRIAL_UNSUPPORTED,  [FOREIGN_CRASHED] = TRIAL_CRASHED,
        [FOREIGN_HUNG] = TRIAL_CRASHED,         [FOREIGN_INVALID_MODULE] = TRIAL_CRASHED,
        [FOREIGN_DEVICE_LACKS] = TRIAL_UNTRIED, [FOREIGN_DRIVER_FAILED] = TRIAL_DRIVER};
    TrialStatus status = statuses[attempt->module.outcome];
    bool has_script = status == TRIAL_CRASHED || status == TRIAL_DRIVER;
    if (has_script && !batch_interpret(&attempt->batch, &attempt->results.before,
                                       &attempt->results.expected, error))
        return false;
    Text message = {0};
    foreign_module_explain(&attempt->module, &message);
    return settle(attempt, index, status, &message,
                  has_script ? &(AuditComparison){attempt->batch.runs.items} : NULL, error);
}

static bool is_wrong(const Attempt *attempt, size_t index)
{
    AuditComparison comparison = compare_trial(&attempt->batch, index, &attempt->results);
    VEC_FREE(&comparison.differences);
    return comparison.run;
}

// A lane that left no record may have stored over another's.
static bool is_spoiled(const Attempt *attempt)
{
    const AuditBatch *batch = &attempt->batch;
    VEC_EACH (run, &batch->runs)
        for (unsigned lane = 0; lane < batch->threads; lane++)
            if (rows_of(batch, &attempt->results.actual, run)[lane][ROW_AFTER + ROW_TRIAL] !=
                rows_of(batch, &attempt->results.expected, run)[lane][ROW_AFTER + ROW_TRIAL])
                return true;
    return is_wrong(attempt, trial_count(attempt));
}

static bool settle_result(Attempt *attempt, size_t index, Error *error)
{
    Results blind = attempt->results;
    blind.plain = (Memories){0};
    AuditComparison all = compare_trial(&attempt->batch, index, &blind),
                    own = all.run ? compare_trial(&attempt->batch, index, &attempt->results) : all;
    const AuditComparison *fault = own.run ? &own : all.run ? &all : NULL;
    const Inst *inst = &attempt->batch.trials.items[index]->subject;
    bool has_floats = type_is_float(inst->src[0].type) || type_is_float(inst->dst.type) ||
                      opcode_has(inst->opcode, OPF_FORMAT);
    Text message = {0};
    if (fault)
        describe_fault(&attempt->batch, &attempt->results, fault, &message);
    else if (all.tolerated)
        text_printf(&message, "%zu results %s", all.tolerated,
                    has_floats ? "differ within Vulkan's leeway"
                               : "come from lanes with no thread, and were not judged");
    if (fault == &all)
        text_add(&message, "; the device does the same with wavestep's own plain SPIR-V");
    TrialStatus status = own.run ? TRIAL_WRONG : all.run ? TRIAL_DRIVER : TRIAL_RIGHT;
    bool ok = settle(attempt, index, status, &message, fault, error);
    VEC_FREE(&all.differences);
    VEC_FREE(&own.differences);
    return ok;
}

// Where our own module can't be run either, there is no second opinion, and the first stands.
static bool settle_results(Attempt *attempt, Error *error)
{
    bool *suspects = alloc_zeroed(attempt->batch.trials.count, sizeof *suspects), any = false;
    for (size_t i = 0; i < trial_count(attempt); i++)
        any |= suspects[i] = is_wrong(attempt, i);
    Error lost;
    if (any)
        batch_run_plainly(&attempt->batch, suspects, attempt->bench->translator.device,
                          &attempt->results.before, &attempt->results.plain, &lost);
    free(suspects);
    bool ok = progress_tick("comparing", 0, 0, error);
    for (size_t i = 0; ok && i < trial_count(attempt); i++)
        ok = settle_result(attempt, i, error);
    return ok;
}

// The trial that a refusal points into, or their count.
static size_t refused_trial(const Attempt *attempt)
{
    uint64_t pc = attempt->module.outcome == FOREIGN_REFUSED ? attempt->module.pc : -1;
    const PcRange *spans = attempt->batch.spans.items;
    size_t index = 0;
    while (index < trial_count(attempt) && (pc < spans[index].start || pc >= spans[index].end))
        index++;
    return index;
}

bool bench_try(const AuditBench *bench, const AuditTrial *const *trials, size_t count, Error *error)
{
    VEC(const AuditTrial *) left = {0};
    VEC_APPEND(&left, trials, count);
    bool ok = true, splits = false;
    while (ok && left.count && !splits) {
        Attempt attempt;
        open_attempt(&attempt, bench, left.items, left.count);
        ok = translate_and_run(&attempt, error);
        bool ran = attempt.module.outcome == FOREIGN_RAN;
        size_t blamed = left.count == 1 ? 0 : refused_trial(&attempt);
        if (ok && ran && (left.count == 1 || !is_spoiled(&attempt))) {
            ok = settle_results(&attempt, error);
            left.count = 0;
        } else if (ok && blamed < left.count) {
            ok = settle_failure(&attempt, blamed, error);
            VEC_REMOVE(&left, blamed);
        } else {
            splits = true;
        }
        close_attempt(&attempt);
    }
    size_t half = left.count / 2;
    ok = ok && (!splits || (bench_try(bench, left.items, half, error) &&
                            bench_try(bench, left.items + half, left.count - half, error)));
    VEC_FREE(&left);
    return ok;
}
