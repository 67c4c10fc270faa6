// Suits a trial's harness to the translator, and keeps a fault in the harness from being blamed on
// the program.
#include "inquest.h"
#include "isa/encode.h"

static bool has_graphics(const Trial *trial)
{
    return trial->job.stage != STAGE_COMPUTE || trial->footprint->uses_images;
}

static bool shows_graphics(const Module *module, const TranslatorReply *reply)
{
    return reply->heeds_stage || reply->images.count ||
           module->interface.stage != SpvExecutionModelGLCompute;
}

// An adapter may know only of compute and buffers. One that fails is asked for an empty program.
static bool lacks_graphics(const Translator *translator, const Trial *trial, bool *lacks,
                           Error *error)
{
    *lacks = trial->module && !shows_graphics(trial->module, &trial->translated.reply);
    if (trial->module || trial->translated.outcome == FOREIGN_HUNG)
        return true;
    Inst end = {.opcode = OP_s_endpgm};
    if (!isa_build(trial->job.target, &end, error))
        return false;
    ForeignJob empty = trial->job;
    empty.code = (Bytes){(uint8_t *)end.words, end.size, 0};
    ForeignModule translated;
    Module *module;
    bool ok = translate_job(translator, &empty, &translated, &module, error);
    *lacks = module && !shows_graphics(module, &translated.reply);
    module_free(module);
    foreign_module_free(&translated);
    return ok;
}

static bool retry(Trial *trial, const Translator *translator, TrialPlan plan, Error *error)
{
    const Footprint *footprint = trial->footprint;
    trial_free(trial);
    return trial_translate(trial, translator, footprint, plan, error);
}

static bool run_fitted(Trial *trial, const Translator *translator, const Footprint *footprint,
                       TrialPlan plan, Error *error)
{
    if (!trial_translate(trial, translator, footprint, plan, error))
        return false;
    if (has_graphics(trial) && !plan.stands_in && !plan.is_alone &&
        (!lacks_graphics(translator, trial, &plan.stands_in, error) ||
         (plan.stands_in && !retry(trial, translator, plan, error))))
        return false;
    if (trial->module && trial->module->hides_gds && footprint->shared[SPACE_GDS].bytes &&
        !plan.carries_gds) {
        plan.carries_gds = true;
        if (!retry(trial, translator, plan, error))
            return false;
    }
    return !trial_translated(trial) || trial_compare(trial, error);
}

static bool works_alone(const Translator *translator, const Footprint *footprint, TrialPlan plan,
                        bool *works, Error *error)
{
    Trial alone;
    plan.is_alone = true;
    bool ok = run_fitted(&alone, translator, footprint, plan, error);
    *works = ok && trial_agrees(&alone);
    trial_free(&alone);
    return ok || error->kind == ERROR_UNCHECKED;
}

bool trial_settle(Trial *trial, const Translator *translator, const Footprint *footprint,
                  TrialPlan plan, bool *is_sound, Error *error)
{
    *is_sound = true;
    if (!run_fitted(trial, translator, footprint, plan, error))
        return false;
    if (!trial->has_harness || trial_agrees(trial) || trial->translated.outcome == FOREIGN_HUNG)
        return true;
    plan = trial->plan;
    *is_sound = false;
    for (Dialect dialect = 0; !*is_sound && dialect < DIALECT_COUNT; dialect++) {
        plan.dialect = dialect;
        if (!works_alone(translator, footprint, plan, is_sound, error))
            return false;
    }
    if (!*is_sound || plan.dialect == trial->plan.dialect)
        return true;
    trial_free(trial);
    return run_fitted(trial, translator, footprint, plan, error);
}
