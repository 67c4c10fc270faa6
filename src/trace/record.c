// Writes a trace as the run goes, from the interpreter or from a device.
#include <errno.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/file.h"
#include "cpu/access.h"
#include "debug/verdict.h"
#include "gpu/observe.h"
#include "isa/target_rules.h"
#include "reader.h"
#include "trace/trace.h"

enum { CONTENTS_BYTES = 4096 }; // of one line

typedef struct {
    gzFile file;
    const Launch *launch;
    const Machine *plan; // whose edits are to be written
    size_t next_edit;
    uint64_t step_lines, group_index;
    State state;
    Wave *start;

    // For a device's trace.
    Machine *guide; // takes each step on the interpreter, to show where it writes
    const DeviceStep *seen;
    bool guided; // the interpreter took the step, and didn't fault
} Recorder;

// Takes `line`. An error stays with the stream until it's closed.
static void write_line(Recorder *recorder, json_t *line)
{
    state_to_json(&recorder->state, recorder->launch->program->target.arch, line);
    state_clear(&recorder->state);
    char *text = json_dumps(line, JSON_COMPACT);
    gzputs(recorder->file, text);
    gzputc(recorder->file, '\n');
    free(text);
    json_decref(line);
}

static void write_contents(Recorder *recorder)
{
    const Launch *launch = recorder->launch;
    VEC_EACH (contents, &launch->contents) {
        const Bytes *bytes = &contents->bytes, *image = &launch->program->image;
        if (contents->address == launch->program->address && bytes->count == image->count &&
            !memcmp(bytes->items, image->items, image->count))
            continue;
        for (size_t at = 0; at < bytes->count; at += CONTENTS_BYTES) {
            state_add_store(&recorder->state, SPACE_GLOBAL, contents->address + at,
                            bytes->items + at, MIN(bytes->count - at, CONTENTS_BYTES));
            write_line(recorder, json_pack("{s:s}", "kind", "contents"));
        }
    }
}

static void add_position(json_t *line, const Recorder *recorder, const Wave *wave)
{
    if (launch_group_count(recorder->launch) > 1)
        json_object_set_new(line, "group", json_of_triple(wave->group));
    json_object_set_new(line, "wave", json_integer(wave->index));
}

// A register is left out if it's 0, and would be without being told.
static void write_start(Recorder *recorder, const Wave *wave)
{
    static const uint32_t zeros[MAX_LANES];
    Wave *start = recorder->start;
    memset(start, 0, sizeof *start);
    memcpy(start->group, wave->group, sizeof start->group);
    start->index = wave->index;
    launch_start_wave(recorder->launch, start);
    // The line's position says which wave this is.
    memset(&start->scalar[REG_WAVE_INDEX], 0, (REG_SPARE - REG_WAVE_INDEX) * sizeof(uint32_t));
    start->scalar[REG_SURVIVORS] = start->scalar[REG_SURVIVORS + 1] = 0; // EXEC gives them

    Target target = recorder->launch->program->target;
    unsigned flat_scratch = target_rules(target.arch)->flat_scratch;
    for (unsigned reg = 0; reg < SCALAR_COUNT; reg++)
        if (start->scalar[reg] || reg == REG_MODE || (reg & ~1U) == REG_EXEC ||
            (reg & ~1U) == flat_scratch)
            state_add_scalar(&recorder->state, reg, start->scalar[reg]);
    for (unsigned reg = 0; reg < VECTOR_COUNT; reg++)
        if ((reg < 3 &&
             (!reg || recorder->launch->threads[1] * recorder->launch->threads[2] > 1)) ||
            memcmp(start->vector[reg], zeros, sizeof zeros) != 0)
            state_add_vector(&recorder->state, reg, low_bits(target.wave_size), start->vector[reg]);
    json_t *line = json_pack("{s:s}", "kind", "start");
    add_position(line, recorder, wave);
    write_line(recorder, line);
}

static void write_edit(Recorder *recorder, const Edit *edit)
{
    State *state = &recorder->state;
    uint32_t dwords[MAX_LANES] = {0};
    json_t *line = json_pack("{s:s, s:I, s:i}", "kind", "edit", "step", (json_int_t)edit->step,
                             "wave", edit->wave);
    if (edit->at.in == IN_PC) {
        json_object_set_new(line, "pc",
                            json_of_number(program_pc(recorder->launch->program, edit->at.first)));
    } else if (edit->at.in == IN_VECTOR) {
        memcpy(dwords, edit->bytes.items, MIN(edit->bytes.count, sizeof dwords));
        state_add_vector(state, edit->at.first,
                         edit->lanes & low_bits(recorder->launch->program->target.wave_size),
                         dwords);
    } else if (edit->at.in == IN_SCALAR) {
        for (size_t n = 0; 4 * n < edit->bytes.count; n++) {
            memcpy(dwords, edit->bytes.items + 4 * n, 4);
            state_add_scalar(state, edit->at.first + n, dwords[0]);
        }
    } else {
        state_add_store(state, location_space(edit->at), edit->at.first, edit->bytes.items,
                        edit->bytes.count);
    }
    write_line(recorder, line);
}

// What the user's set-up puts in a group's LDS is written as an edit at the group's first step.
static void write_preset_lds(Recorder *recorder, const Machine *machine)
{
    const Presets *presets = &recorder->launch->presets;
    size_t first = 0, end = recorder->launch->lds_bytes;
    if (!presets->start_group)
        return;
    uint8_t *lds = alloc_zeroed(end, 1);
    presets->start_group(presets->context, machine->waves->group, lds, end);
    while (end && !lds[end - 1])
        end--;
    while (first < end && !lds[first])
        first++;
    if (end)
        write_edit(recorder, &(Edit){machine->step,
                                     {IN_LDS, first, end - first},
                                     .bytes = {lds + first, end - first, 0}});
    free(lds);
}

// Writes whatever happens before the machine's next step.
static void catch_up(Recorder *recorder, const Machine *machine)
{
    if (!machine->finished && machine->group_index != recorder->group_index) {
        recorder->group_index = machine->group_index;
        for (unsigned wave = 0; wave < machine->wave_count; wave++)
            write_start(recorder, &machine->waves[wave]);
        write_preset_lds(recorder, machine);
    }
    const Machine *plan = recorder->plan;
    for (size_t *next = &recorder->next_edit;
         *next < plan->edits.count && plan->edits.items[*next].step <= machine->step; ++*next)
        write_edit(recorder, &plan->edits.items[*next]);
}

static void write_step(Recorder *recorder, uint64_t step, const Wave *wave, uint64_t address,
                       uint64_t exec)
{
    json_t *line = json_pack("{s:I}", "step", (json_int_t)step);
    add_position(line, recorder, wave);
    json_object_set_new(line, "pc", json_of_number(program_pc(recorder->launch->program, address)));
    json_object_set_new(line, "exec", json_of_number(exec));
    write_line(recorder, line);
    recorder->step_lines++;
}

// ---- From the interpreter: what each instruction writes.

static bool before_step(void *context, const Machine *machine, const Wave *wave,
                        const Lifted *lifted)
{
    (void)wave, (void)lifted;
    catch_up(context, machine);
    return true;
}

static void add_register_write(State *state, const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    Location at = step_registers(step, op);
    bool scalar = at.in == IN_SCALAR;
    if (op->arg_count > 2 - scalar && at.first >= (scalar ? SGPR_COUNT : VGPR_COUNT))
        return;
    if (!scalar)
        state_add_vector(state, at.first,
                         step_lanes(step, uop_arg(uops, op, 1)) & low_bits(uops->wave_size),
                         step->wave->vector[at.first]);
    for (unsigned n = 0; scalar && n < at.count; n++)
        state_add_scalar(state, at.first + n, step->wave->scalar[at.first + n]);
}

static void add_stores(State *state, const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    EACH_BIT (lane, step_acting_lanes(step, op)) {
        uint64_t address = step_value(step, uop_arg(uops, op, ACCESS_ADDRESS), lane) & ADDRESS_MASK;
        size_t size;
        const uint8_t *bytes =
            machine_bytes(step->machine, memory_location(op->access.space, address, 1), &size);
        if (bytes)
            state_add_store(state, op->access.space, address, bytes, MIN(size, op->access.bytes));
    }
}

static void add_writes(State *state, const Step *step)
{
    VEC_EACH (op, &step->lifted->uops.ops)
        if (uop_class(op->kind) == CLASS_WRITE)
            add_register_write(state, step, op);
        else if (op->kind == UOP_STORE || op->kind == UOP_ATOMIC)
            add_stores(state, step, op);
}

static bool after_step(void *context, const Step *step)
{
    Recorder *recorder = context;
    add_writes(&recorder->state, step);
    write_step(recorder, step->step, step->wave, step->lifted->address, step->exec);
    int problem;
    gzerror(recorder->file, &problem);
    return problem == Z_OK;
}

static bool record_interpreter(Recorder *recorder, const GpuPlan *plan, uint64_t *steps,
                               const char **end, Error *fault, Error *error)
{
    Machine *machine = machine_create(recorder->launch, error);
    if (!machine)
        return false;
    machine_copy(machine, plan->machine);
    Observer observer = {.before = before_step, .after = after_step, .context = recorder};
    Stop stop = machine_seek(machine, 0, error);
    if (stop.reason != STOP_INTERRUPTED)
        stop = machine_run(
            machine,
            &(RunPlan){.until_step = plan->until_step, .observers = &observer, .observer_count = 1},
            error);
    catch_up(recorder, machine);
    if (stop.reason == STOP_FAULT)
        *fault = *error;
    *steps = machine->step;
    *end = machine->finished ? "finished" : stop.reason == STOP_FAULT ? "fault" : "stopped";
    machine_free(machine);
    return stop.reason != STOP_INTERRUPTED;
}

// ---- From a device, of which only the state can be seen. A step's line has the device's values in
// the places that the instruction should write, and wherever else they aren't what they should be.

static void add_register_values(State *state, const Wave *device, const Wave *expected,
                                unsigned wave_size)
{
    bool scalars[SCALAR_COUNT] = {0};
    uint64_t vectors[VECTOR_COUNT] = {0};
    VEC_EACH (value, &state->registers)
        if (value->at.in == IN_VECTOR)
            vectors[value->at.first] |= value->lanes;
        else
            scalars[value->at.first] = true;
    state->registers.count = 0;
    for (unsigned reg = 0; reg < SCALAR_COUNT; reg++)
        if (scalars[reg] || device->scalar[reg] != expected->scalar[reg])
            state_add_scalar(state, reg, device->scalar[reg]);
    for (unsigned reg = 0; reg < VECTOR_COUNT; reg++) {
        for (unsigned lane = 0; lane < wave_size; lane++)
            vectors[reg] |= (uint64_t)(device->vector[reg][lane] != expected->vector[reg][lane])
                            << lane;
        state_add_vector(state, reg, vectors[reg], device->vector[reg]);
    }
}

static void add_memory_values(State *state, const Machine *device, const Machine *expected)
{
    VEC_EACH (store, &state->stores) {
        size_t room;
        const uint8_t *found = machine_bytes(device, store->at, &room);
        memcpy(state->bytes.items + store->first, found, MIN(room, store->at.count));
    }
    Differences strays = {0};
    diff_memory(expected, device, SIZE_MAX, &strays);
    VEC_EACH (word, &strays)
        state_add_store(state, location_space(word->at), word->at.first, &word->actual,
                        word->at.count);
    VEC_FREE(&strays);
}

static bool is_edited(const Recorder *recorder, uint64_t step)
{
    return recorder->next_edit < recorder->plan->edits.count &&
           recorder->plan->edits.items[recorder->next_edit].step == step;
}

static void add_device_values(Recorder *recorder, const Machine *expected, const Wave *wave)
{
    const DeviceStep *seen = recorder->seen;
    State *state = &recorder->state;
    add_register_values(state, seen->wave, wave, recorder->launch->program->target.wave_size);
    // A new group or an edit changes memory too, and that isn't the instruction's doing.
    if (seen->before->group_index == seen->after->group_index && !seen->after->finished &&
        !is_edited(recorder, seen->step + 1))
        add_memory_values(state, seen->after, expected);
    else
        state->stores.count = state->bytes.count = 0;
}

static bool after_guide_step(void *context, const Step *step)
{
    Recorder *recorder = context;
    add_writes(&recorder->state, step);
    add_device_values(recorder, step->machine, step->wave);
    return recorder->guided = true;
}

static bool device_step(void *context, const DeviceStep *step, Error *error)
{
    Recorder *recorder = context;
    const Wave *before = &step->before->waves[step->before->turn];
    catch_up(recorder, step->before);
    recorder->seen = step;
    recorder->guided = false;
    machine_copy(recorder->guide, step->before);
    Observer observer = {.after = after_guide_step, .context = recorder};
    RunPlan one_step = {.until_step = step->step + 1, .observers = &observer, .observer_count = 1};
    if (machine_run(recorder->guide, &one_step, error).reason == STOP_INTERRUPTED)
        return false;
    if (!recorder->guided)
        add_device_values(recorder, step->before, before);
    write_step(recorder, step->step, before, before->address, wave_pair(before, REG_EXEC));
    catch_up(recorder, step->after);
    return true;
}

static bool record_device(Recorder *recorder, const GpuPlan *plan, uint64_t *steps,
                          const char **end, Error *fault, Error *error)
{
    bool finished;
    recorder->guide = machine_create(recorder->launch, error);
    bool ok = recorder->guide && gpu_observe(plan, device_step, recorder, steps, &finished, error);
    machine_free(recorder->guide);
    if (!ok)
        return false;
    *end = finished ? "finished" : *steps < plan->until_step ? "fault" : "stopped";
    if (!finished && *steps < plan->until_step)
        fail(fault, ERROR_FAILED, "the guest faults on the device at step %llu",
             (unsigned long long)*steps);
    return true;
}

static bool write_trace(const GpuPlan *plan, const char *path, uint64_t *steps, Error *fault,
                        Error *error)
{
    const DeviceInfo *device = plan->device ? device_info(plan->device, error) : NULL;
    NewFile file;
    fault->kind = ERROR_NONE;
    if ((plan->device && !device) || !file_create(&file, path, error))
        return false;
    Recorder recorder = {gzdopen(dup(fileno(file.stream)), ends_with(path, ".gz") ? "wb" : "wbT"),
                         plan->machine->launch, plan->machine, .group_index = UINT64_MAX,
                         .start = aligned_alloc(_Alignof(Wave), sizeof(Wave))};
    write_line(&recorder, header_json(recorder.launch, device ? device->name : "wavestep"));
    write_contents(&recorder);
    const char *end;
    bool ok =
        (device ? record_device : record_interpreter)(&recorder, plan, steps, &end, fault, error);
    if (ok)
        write_line(&recorder, json_pack("{s:s, s:I, s:I}", "end", end, "step", (json_int_t)*steps,
                                        "step_lines", (json_int_t)recorder.step_lines));
    if (gzclose(recorder.file) != Z_OK && ok)
        ok = fail(error, ERROR_INPUT, "can't write %s: %s", path, strerror(errno));
    state_free(&recorder.state);
    free(recorder.start);
    if (!ok)
        file_discard(&file);
    return ok && file_commit(&file, error);
}

bool trace_record(Session *session, const char *path, bool on_device, uint64_t step,
                  uint64_t *steps, Error *fault, Error *error)
{
    if (on_device && !session_require_own(session, "recording on the device", error))
        return false;
    GpuPlan plan;
    bool ok = session_plan(session, step, &plan, error);
    if (!on_device)
        plan.device = NULL;
    ok = ok && write_trace(&plan, path, steps, fault, error);
    if (ok && !fault->kind && *steps == plan.until_step && *steps < step)
        fail(fault, ERROR_FAILED, "it reached the limit of %llu steps; --max-steps allows more",
             (unsigned long long)*steps);
    session_plan_free(&plan);
    return ok;
}
