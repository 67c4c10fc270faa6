// The session's GPU side.
#include "debug/module.h"
#include "foreign/diverge.h"

void session_forget_gpu(Session *session)
{
    machine_free(session->gpu);
    session->gpu = NULL;
    comparison_free(&session->comparison);
    session->comparison = (Comparison){0};
}

const Machine *session_gpu_here(const Session *session)
{
    return session->gpu && session->gpu->step == session->machine->step ? session->gpu : NULL;
}

void session_plan_free(GpuPlan *plan)
{
    for (size_t i = 0; i < plan->override_count; i++)
        free(plan->overrides[i].code.items);
    free((void *)plan->overrides);
}

bool session_plan(Session *session, uint64_t step, GpuPlan *plan, Error *error)
{
    VEC(Override) overrides = {0};
    bool ok = session_start(session, error);
    VEC_EACH (fault, &session->faults) {
        size_t room;
        VEC_PUSH(&overrides, (Override){.pc = fault->pc});
        ok = ok && session_assemble_at(session, fault->pc, &fault->assembly,
                                       &VEC_LAST(&overrides).code, &room, error);
    }
    uint64_t limit = session->settings.step_limit;
    *plan = (GpuPlan){.device = session->settings.device,
                      .machine = session->machine,
                      .lowering = session->settings.lowering,
                      .overrides = overrides.items,
                      .override_count = overrides.count,
                      .until_step = limit && limit < step ? limit : step};
    return ok;
}

// Whatever could change the device's results forgets them, but for an edit to another translator.
static bool has_answer(const Session *session, uint64_t step, bool compare)
{
    const Machine *gpu = session->gpu;
    const Comparison *comparison = &session->comparison;
    if (!gpu || !gpu->step || session->trace || session->settings.translator ||
        (gpu->finished ? step < gpu->step : step != gpu->step))
        return false;
    return !compare || (comparison->steps == gpu->step && (comparison->end == COMPARED_TO_STEP ||
                                                           comparison->end == COMPARED_TO_END));
}

static bool run_on_device(Session *session, uint64_t step, bool compare, Error *error)
{
    if (session->module)
        return session_run_module(session, step, compare, error);
    if (has_answer(session, step, compare))
        return true;
    GpuPlan plan;
    const Settings *settings = &session->settings;
    Translator other = {settings->translator, settings->device, settings->translator_seconds};
    bool ok = session_plan(session, step, &plan, error);
    if (ok && compare) {
        session_forget_gpu(session);
        ok = other.command ? foreign_diverge(&other, &plan, &session->comparison, error)
                           : gpu_diverge(&plan, &session->comparison, error);
        session->gpu = session->comparison.gpu;
        session->comparison.gpu = NULL;
    } else if (ok) {
        machine_free(session->gpu);
        ok = other.command ? foreign_run(&other, &plan, &session->gpu, error)
                           : gpu_run(&plan, &session->gpu, error);
    }
    session_plan_free(&plan);
    return ok;
}

bool session_run_gpu(Session *session, uint64_t step, Error *error)
{
    return run_on_device(session, step, false, error);
}

bool session_diverge(Session *session, uint64_t step, Error *error)
{
    if (!run_on_device(session, step, true, error))
        return false;
    const Comparison *comparison = &session->comparison;
    return comparison->end != COMPARED_TO_STEP || comparison->steps == step ||
           comparison->divergences.count ||
           fail(error, ERROR_FAILED,
                "the sides agree up to the limit of %llu steps; the program may never end, or "
                "--max-steps allows more",
                (unsigned long long)comparison->steps);
}
