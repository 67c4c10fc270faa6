// The session's GPU side.
#include "debug/module.h"
#include "debug/translator.h"
#include "debug/verdict.h"

void session_forget_gpu(Session *session)
{
    machine_free(session->gpu);
    session->gpu = NULL;
    comparison_free(&session->comparison);
    session->comparison = (Comparison){0};
    verdict_free(&session->verdict);
    session->verified = session->checked = 0;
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

// Wavestep's own SPIR-V.
static bool device_side(void *context, uint64_t step, Machine **machine, Comparison *comparison,
                        Error *error)
{
    Session *session = context;
    GpuPlan plan;
    bool ok = session_plan(session, step, &plan, error) &&
              (comparison ? gpu_diverge(&plan, comparison, error) : gpu_run(&plan, machine, error));
    session_plan_free(&plan);
    return ok;
}

static Side *side_of(const Session *session)
{
    return session->module                ? module_side
           : session->settings.translator ? translator_side
                                          : device_side;
}

// Whatever could change the device's results forgets them, but for an edit to another translator.
static bool has_answer(const Session *session, uint64_t step)
{
    const Machine *gpu = session->gpu;
    return gpu && gpu->step && !session->module && !session->trace &&
           !session->settings.translator && (gpu->finished ? step >= gpu->step : step == gpu->step);
}

bool session_run_gpu(Session *session, uint64_t step, Error *error)
{
    if (!session_start(session, error) || !session_choose_side(session, error))
        return false;
    if (has_answer(session, step))
        return true;
    machine_free(session->gpu);
    session->gpu = NULL;
    return side_of(session)(session, step, &session->gpu, NULL, error);
}

static bool compare_sides(Session *session, uint64_t step, Error *error)
{
    Comparison *comparison = &session->comparison;
    if (!session_start(session, error) || !session_choose_side(session, error)) {
        session_forget_gpu(session);
        return false;
    }
    if (has_answer(session, step) && comparison->steps == session->gpu->step &&
        (comparison->end == COMPARED_TO_STEP || comparison->end == COMPARED_TO_END))
        return true;
    session_forget_gpu(session);
    bool ok = side_of(session)(session, step, &comparison->actual, comparison, error);
    session->gpu = comparison->actual;
    comparison->actual = NULL;
    return ok;
}

bool session_diverge(Session *session, uint64_t step, Error *error)
{
    if (!compare_sides(session, step, error))
        return false;
    const Comparison *comparison = &session->comparison;
    return comparison->end != COMPARED_TO_STEP || comparison->steps == step ||
           comparison->divergences.count ||
           fail(error, ERROR_FAILED,
                "the sides agree up to the limit of %llu steps; the program may never end, or "
                "--max-steps allows more",
                (unsigned long long)comparison->steps);
}
