// Runs the session's module, alone or against the interpreter.
#include "debug/module.h"

#include <inttypes.h>

static bool is_comparable(const Session *session, Error *error)
{
    if (session_module_is_alone(session))
        return fail(error, ERROR_INPUT,
                    "there is no guest program to compare the module with; `load` the code that it "
                    "was made from, or check it with `dispatch` and `expect`");
    if (session->faults.count)
        return fail(error, ERROR_INPUT, "a module can't be changed; use `mistranslate off`");
    VEC_EACH (edit, &session->machine->edits)
        if (edit->step || edit->at.in != IN_GDS)
            return fail(error, ERROR_INPUT,
                        "a module runs whole, so it can't follow an edit; `restart` drops them");
    return true;
}

static bool run_interpreter(const Session *session, Machine *cpu, uint64_t step, Error *error)
{
    uint64_t limit = session->settings.step_limit;
    Stop stop = machine_run(cpu, &(RunPlan){.until_step = limit ? limit : UINT64_MAX}, error);
    if (stop.reason == STOP_REACHED)
        return fail(error, ERROR_FAILED,
                    "the interpreter reached the limit of %" PRIu64 " steps before the end", limit);
    return stop.reason == STOP_FINISHED &&
           (step >= cpu->step ||
            fail(error, ERROR_INPUT,
                 "a module runs whole, so it can be compared only at the end, after step %" PRIu64,
                 cpu->step));
}

bool session_module_inputs(const Session *session, ModuleInputs *inputs, Error *error)
{
    Origins origins;
    ModuleLayout layout;
    origins_find(&origins, session->program);
    layout_infer(&layout, session->module, &origins, NULL);
    Machine *start = machine_create(&session->launch, error);
    bool ok = start && layout_bind(&layout, start, inputs, error);
    machine_free(start);
    module_layout_free(&layout);
    origins_free(&origins);
    return ok;
}

static bool run_as_first_guessed(Session *session, Machine *machine, Error *error)
{
    Origins origins;
    ModuleLayout layout;
    origins_find(&origins, session->program);
    layout_infer(&layout, session->module, &origins, NULL);
    bool ok =
        module_run_on_device(session->module, &layout, session->settings.device, machine, error);
    module_layout_free(&layout);
    origins_free(&origins);
    return ok;
}

// A module shows nothing but memory, so the rest of its machine is the interpreter's.
static void adopt_all_but_memory(Machine *gpu, const Machine *cpu, const Machine *results)
{
    machine_copy(gpu, cpu);
    VEC_EACH (buffer, &cpu->launch->buffers) {
        size_t size;
        const uint8_t *bytes = memory_view(results->memory, buffer->address, &size);
        if (bytes && buffer->kind != BUFFER_SCRATCH)
            memory_write(gpu->memory, buffer->address, bytes, buffer->size);
    }
}

// Only with a comparison are the stores blamed.
bool module_side(void *context, uint64_t step, Machine **actual, Comparison *comparison,
                 Error *error)
{
    Session *session = context;
    const Launch *launch = &session->launch;
    Machine *cpu = is_comparable(session, error) ? machine_create(launch, error) : NULL;
    Machine *results = cpu ? machine_create(launch, error) : NULL;
    bool ok = results && run_interpreter(session, cpu, step, error) &&
              run_as_first_guessed(session, results, error) &&
              (*actual = machine_create(launch, error));
    if (ok)
        adopt_all_but_memory(*actual, cpu, results);
    if (ok && comparison) {
        comparison->steps = cpu->step;
        comparison->end = COMPARED_TO_END;
        ok = blame_stores(cpu, *actual, comparison, error);
    }
    machine_free(results);
    machine_free(cpu);
    return ok;
}

static void take_results(Machine *machine, const Machine *results)
{
    VEC_EACH (buffer, &machine->launch->buffers) {
        size_t size;
        const uint8_t *now = memory_view(results->memory, buffer->address, &size);
        if (!now || !memcmp(now, memory_view(machine->memory, buffer->address, &size), size))
            continue;
        Edit edit = {.step = machine->step, .at.in = IN_MEMORY, .at.first = buffer->address};
        VEC_APPEND(&edit.bytes, now, buffer->size);
        machine_edit(machine, edit);
    }
}

bool session_dispatch_module(Session *session, Error *error)
{
    Machine *results = machine_create(&session->launch, error);
    if (!results)
        return false;
    machine_copy(results, session->machine);
    bool ok = run_as_first_guessed(session, results, error) &&
              machine_seek(session->machine, UINT64_MAX, error).reason == STOP_FINISHED;
    if (ok)
        take_results(session->machine, results);
    machine_free(results);
    return ok;
}
