// Judges a launch's outputs, and then any results that it leaves in registers.
#include "base/progress.h"
#include "inquest.h"
#include "pair/confirm.h"

typedef struct {
    Translator translator; // for the interpreter
    Device *device;
    Judging judging;
    const Footprint *footprint;
    Comparison *comparison;
} Judge;

static void add_cautions(const Trial *trial, Text *notes)
{
    if (trial->module && trial->module->warning.length)
        text_printf(notes, "Warning: the module is not valid for Vulkan: %s\n",
                    trial->module->warning.chars);
    if (trial->plan.dialect != DIALECT_PLAIN)
        text_add(notes, "note: the translator gets one of the harness's instructions wrong, so "
                        "others were used; `wavestep audit` finds which\n");
}

static bool has_features(const DeviceInfo *info, const Strings *features, Error *error)
{
    char *all = alloc_printf(" %s ", info->features);
    bool has = true;
    VEC_EACH (feature, features) {
        char *word = alloc_printf(" %s ", *feature);
        has = has && (strstr(all, word) ||
                      fail(error, ERROR_DEVICE, "%s lacks %s, which the translator asks for",
                           info->name, *feature));
        free(word);
    }
    free(all);
    return has;
}

// A module may be made for its device's subgroups, so the translator is asked again.
static bool confirm(const Judge *judge, const Trial *judged, Error *error)
{
    const DeviceInfo *info = device_info(judge->device, error);
    if (!info || info->is_interpreter)
        return info;
    Translator translator = judge->translator;
    translator.device = judge->device;
    Trial trial;
    Comparison *comparison = judge->comparison;
    bool ok = trial_translate(&trial, &translator, judge->footprint, judged->plan, error) &&
              has_features(info, &trial.translated.reply.features, error) &&
              (!trial_translated(&trial) || trial_compare(&trial, error));
    if (ok && trial_translated(&trial))
        ok = pair_confirm(&trial.pair, trial.pair.states.items, judge->device, comparison, error);
    else if (ok)
        ok = blame_translation(&translator, &trial, true, &comparison->divergences, error);
    if (ok && trial_translated(&trial) && trial_agrees(judged) && !trial_agrees(&trial) &&
        trial.job.stage == STAGE_COMPUTE)
        ok = name_faults(&translator, &trial, false, &comparison->divergences, error);
    trial_free(&trial);
    if (ok || progress_interrupted() || trial_agrees(judged))
        return ok;
    text_printf(&comparison->notes, "Not confirmed on a device: %s.\n", error->message);
    return true;
}

static bool take_results(const Judge *judge, Trial *trial, Error *error)
{
    Comparison *comparison = judge->comparison;
    const Machine *end = judge->footprint->end;
    machine_free(comparison->actual);
    if (!(comparison->actual = machine_create(end->launch, error)))
        return false;
    machine_copy(comparison->actual, end);
    trial_apply(trial, comparison->actual);
    comparison->tolerated = 0;
    comparison->has_registers = trial->plan.watches;
    bool ok = pair_report(&trial->pair, trial->pair.states.items, NULL, comparison, error);
    comparison->steps = end->step;
    return ok;
}

static bool saw_everything(const Trial *trial, Error *error)
{
    if (trial->stand_ins.count)
        return fail(error, ERROR_UNCHECKED,
                    "the rest agrees, but the adapter knows only of compute and buffers, so the "
                    "translator never saw the program's images, interpolations or exports; see "
                    "\"stages\" in wavestep-translator(7)");
    return !trial->pair.layout->uncompared ||
           fail(error, ERROR_UNCHECKED, "the other outputs agree, but %s",
                trial->pair.layout->uncompared);
}

static bool report(const Judge *judge, Trial *trial, bool is_sound, Error *error)
{
    Comparison *comparison = judge->comparison;
    Divergences *found = &comparison->divergences;
    bool is_quick = judge->judging.names_nothing;
    add_cautions(trial, &comparison->notes);
    if (!is_sound && comparison->actual)
        return fail(error, ERROR_UNCHECKED,
                    "the outputs agree, but other results stay in registers, and the translator "
                    "gets even the code that stores those wrong; `wavestep audit` finds how");
    if (!is_sound || !trial_translated(trial)) {
        comparison->steps = 0;
        comparison->end = COMPARED_TO_FINDING;
        if (trial_translated(trial))
            blame_harness(found);
        return trial_translated(trial) ||
               blame_translation(&judge->translator, trial, !is_quick, found, error);
    }
    return take_results(judge, trial, error) &&
           (trial_agrees(trial) || name_faults(&judge->translator, trial, is_quick, found, error));
}

static bool judge_by(const Judge *judge, TrialPlan plan, bool is_last, Error *error)
{
    Trial trial;
    bool is_sound;
    const Divergences *found = &judge->comparison->divergences;
    bool ok = trial_settle(&trial, &judge->translator, judge->footprint, plan, &is_sound, error) &&
              report(judge, &trial, is_sound, error);
    if (ok && judge->judging.confirms && is_sound && trial_translated(&trial) &&
        (is_last || found->count))
        ok = confirm(judge, &trial, error);
    ok = ok &&
         (found->count || (!is_last && trial.stand_ins.count) || saw_everything(&trial, error));
    trial_free(&trial);
    return ok;
}

bool foreign_judge(const Translator *translator, const Machine *start, Judging judging,
                   Comparison *comparison, Error *error)
{
    *comparison = (Comparison){0};
    Footprint *footprint = footprint_find(start, NULL, judging.step_limit, error);
    if (!footprint)
        return false;
    Judge judge = {*translator, translator->device, judging, footprint, comparison};
    judge.translator.device = NULL;
    // In a dump, a result that nothing reads is one that the compiler left behind.
    bool is_compiled = start->launch->program->is_dump || start->launch->program->kernel;
    bool has_outputs = is_compiled ? footprint->names_outputs : footprint->has_outputs;
    bool watches = !judging.outputs_only && (judging.wants_registers || !has_outputs ||
                                             (footprint->leaves_results && !is_compiled));
    bool is_tried_as_it_is = !watches || has_outputs || is_compiled;
    bool ok = !is_tried_as_it_is || judge_by(&judge, (TrialPlan){0}, !watches, error);
    if (ok && watches && !comparison->divergences.count)
        ok = judge_by(&judge, (TrialPlan){.watches = true, .watches_vcc = judging.wants_registers},
                      true, error);
    footprint_free(footprint);
    return ok;
}
