// Re-executes a trace and checks it against the interpreter.
//
// A group starts as soon as the one before it ends, so its start lines must be known by then: each
// step is taken only once the lines up to the next step's have been read.
#include <inttypes.h>
#include <sys/stat.h>

#include "base/bits.h"
#include "base/progress.h"
#include "capture.h"
#include "trace/trace.h"

typedef struct {
    Reader reader;
    Replay *replay;
    bool keep;
    uint64_t step_limit;
    uint64_t explain_at; // the step that differs, once that's known

    Line wanted;     // the step line being looked for
    VEC(Line) edits; // those from `next_edit` on are not yet due
    size_t next_edit;
    bool found, agrees;
    unsigned found_wave;
    uint64_t differs_at;
} Player;

// ---- Comparing one step.

static bool is_wanted(const Line *line, uint64_t step, const Machine *machine, const Wave *wave,
                      uint64_t address)
{
    if (line->has_step)
        return line->step == step;
    return line->wave == wave->index &&
           (uint64_t)program_pc(machine->launch->program, address) == line->pc &&
           (!line->has_group || !memcmp(line->group, wave->group, sizeof line->group));
}

static bool same_position(const Line *line, const Machine *machine, const Wave *wave,
                          uint64_t address, uint64_t exec)
{
    return (!line->has_wave || line->wave == wave->index) &&
           (!line->has_exec || line->exec == exec) &&
           (!line->has_pc || line->pc == (uint64_t)program_pc(machine->launch->program, address)) &&
           (!line->has_group || !memcmp(line->group, wave->group, sizeof line->group));
}

static bool same_values(const State *state, const Machine *machine, const Wave *wave)
{
    VEC_EACH (value, &state->registers)
        EACH_BIT (lane, value->lanes)
            if (value->values[lane] != location_read(value->at, wave, lane))
                return false;
    VEC_EACH (store, &state->stores) {
        size_t size;
        const uint8_t *bytes = machine_bytes(machine, store->at, &size);
        if (!bytes || size < store->at.count ||
            memcmp(bytes, state->bytes.items + store->first, store->at.count) != 0)
            return false;
    }
    return true;
}

static bool after_step(void *context, const Step *step)
{
    Player *player = context;
    const Line *line = &player->wanted;
    if (!is_wanted(line, step->step, step->machine, step->wave, step->lifted->address))
        return true;
    player->found = true;
    player->found_wave = step->wave->index;
    player->agrees =
        same_position(line, step->machine, step->wave, step->lifted->address, step->exec) &&
        same_values(&line->state, step->machine, step->wave);
    return false;
}

// ---- Saying how it differs.

// The first MAX_LANES of them.
static Differences find_wrong_words(const State *state, const Machine *machine)
{
    Differences words = {0};
    VEC_EACH (store, &state->stores)
        for (uint64_t at = store->at.first & ~UINT64_C(3);
             at < store->at.first + store->at.count && words.count < MAX_LANES; at += 4) {
            Difference word = {.at = {store->at.in, at, 4}};
            size_t size;
            const uint8_t *bytes = machine_bytes(machine, word.at, &size);
            if (bytes)
                memcpy(&word.expected, bytes, MIN(size, 4));
            word.actual = word.expected;
            for (uint64_t byte = MAX(at, store->at.first);
                 byte < MIN(at + 4, store->at.first + store->at.count); byte++)
                ((uint8_t *)&word.actual)[byte - at] =
                    state->bytes.items[store->first + (byte - store->at.first)];
            if (word.expected != word.actual || !bytes)
                VEC_PUSH(&words, word);
        }
    return words;
}

static void set_detail(Divergence *divergence, char *detail)
{
    free(divergence->detail);
    divergence->detail = detail;
}

// The state has a store that differs.
static void explain_stores(const StepRecord *record, const State *state, const Machine *machine,
                           Divergence *divergence)
{
    Differences words = find_wrong_words(state, machine);
    if (!words.count) // it reaches past the end of a buffer within a dword
        VEC_PUSH(&words, (Difference){.at = state->stores.items->at});
    divergence_in_memory(record, words.items, words.count, divergence);
    if (words.items->expected == words.items->actual)
        set_detail(divergence, alloc_string("the header gives no memory there"));
    VEC_FREE(&words);
}

// A step that starts in another place is told as a difference in the wave's state.
static void explain(const StepRecord *record, const Line *line, const Machine *machine,
                    Divergence *divergence)
{
    const Wave *before = record->before;
    Wave *other = aligned_alloc(_Alignof(Wave), sizeof *other);
    *other = *record->after;
    if (same_position(line, machine, before, before->address, wave_pair(before, REG_EXEC))) {
        state_set_registers(&line->state, other);
        if (!divergence_in_wave(record, other, divergence))
            explain_stores(record, &line->state, machine, divergence);
    } else {
        StepRecord unmoved = *record;
        unmoved.after = record->before;
        *other = *before;
        if (line->has_exec)
            memcpy(&other->scalar[REG_EXEC], &line->exec, sizeof line->exec);
        if (line->has_pc)
            other->address = program_address(machine->launch->program, line->pc);
        if (!divergence_in_wave(&unmoved, other, divergence))
            divergence_in_outcome(record, OUTCOME_GOES_ON, OUTCOME_GOES_ON, divergence);
        const uint32_t *group = line->has_group ? line->group : before->group;
        bool other_mask = divergence->at.in == IN_SCALAR;
        divergence->cause = other_mask ? CAUSE_WRONG_MASK : CAUSE_WRONG_BRANCH;
        set_detail(
            divergence,
            alloc_printf(
                "the sides differ before this step; the trace has it in wave %u of group %u,%u,%u",
                line->has_wave ? (unsigned)line->wave : before->index, group[0], group[1],
                group[2]));
    }
    free(other);
}

// ---- Running.

static void apply_edit(Machine *machine, const Line *line)
{
    const State *state = &line->state;
    VEC_EACH (value, &state->registers) {
        Edit edit = {.at = value->at, .wave = line->wave, .lanes = value->lanes};
        VEC_APPEND(&edit.bytes, value->values,
                   value->at.in == IN_VECTOR ? sizeof value->values : 4);
        machine_edit(machine, edit);
    }
    VEC_EACH (store, &state->stores) {
        const Buffer *buffer = launch_buffer_at(machine->launch, store->at.first);
        Edit edit = {.at = store->at,
                     .is_patch =
                         store->at.in == IN_MEMORY && buffer && buffer->kind == BUFFER_CODE};
        VEC_APPEND(&edit.bytes, state->bytes.items + store->first, store->at.count);
        machine_edit(machine, edit);
    }
    if (line->has_pc)
        machine_edit(machine,
                     (Edit){.at.in = IN_PC,
                            .wave = line->wave,
                            .at.first = program_address(machine->launch->program, line->pc)});
}

// Returns the step of the next.
static uint64_t apply_due_edits(Player *player)
{
    Machine *machine = player->replay->machine;
    for (; player->next_edit < player->edits.count; player->next_edit++) {
        Line *edit = &player->edits.items[player->next_edit];
        if (edit->step > machine->step)
            return edit->step;
        apply_edit(machine, edit);
        state_free(&edit->state);
    }
    player->next_edit = player->edits.count = 0;
    return UINT64_MAX;
}

// Runs to `step`, or until the wanted line has been checked if `looking`, with the edits that are
// due.
static bool run_to(Player *player, uint64_t step, bool looking, Error *error)
{
    Machine *machine = player->replay->machine;
    Observer observer = {.after = after_step, .context = player};
    for (;;) {
        uint64_t next_edit = apply_due_edits(player);
        if (machine->finished || machine->step >= step || (looking && player->found))
            return true;
        if (machine->step >= player->step_limit)
            return fail(error, ERROR_FAILED,
                        "stopped at the limit of %" PRIu64 " steps; --max-steps allows more",
                        player->step_limit);
        uint64_t until = MIN(MIN(step, player->step_limit), next_edit);
        Stop stop = machine_run(
            machine,
            &(RunPlan){.until_step = until, .observers = &observer, .observer_count = looking},
            error);
        if (stop.reason == STOP_FAULT || stop.reason == STOP_INTERRUPTED)
            return false;
    }
}

static bool explain_step(Player *player, Error *error)
{
    Replay *replay = player->replay;
    StepRecord record = {0};
    bool ok = step_record_step(&record, replay->machine, error);
    if (ok)
        explain(&record, &player->wanted, replay->machine, &replay->first);
    replay->differs = ok;
    step_record_free(&record);
    return ok;
}

static bool check_step(Player *player, Error *error)
{
    const Line *line = &player->wanted;
    Replay *replay = player->replay;
    Machine *machine = replay->machine;
    if (line->has_step && line->step < machine->step)
        return fail(error, ERROR_INPUT, "step %" PRIu64 " comes after a later one", line->step);
    player->found = false;
    uint64_t first = machine->step;
    if ((line->has_step && !run_to(player, MIN(line->step, player->explain_at), false, error)) ||
        !run_to(player, replay->differs ? UINT64_MAX : player->explain_at, true, error))
        return false;
    if (!player->found && !replay->differs && machine->step == player->explain_at &&
        !machine->finished) {
        player->explain_at = UINT64_MAX;
        player->found_wave = machine->turn;
        return explain_step(player, error);
    }
    if (!player->found && !line->has_step)
        return fail(error, ERROR_FAILED,
                    "from step %" PRIu64 " to the end, wave %" PRIu64
                    " never comes to pc 0x%" PRIx64
                    "; the trace has branched another way, or has its steps in another order",
                    first, line->wave, line->pc);
    if (!player->found)
        return fail(error, ERROR_FAILED,
                    "the dispatch ends after %" PRIu64 " steps, without coming to this line's",
                    machine->step);
    replay->checked++;
    if (!player->agrees && !replay->differs)
        player->differs_at = MIN(player->differs_at, machine->step - 1);
    return true;
}

static bool run_to_end(Player *player, Error *error)
{
    const Line *line = &player->reader.line;
    Machine *machine = player->replay->machine;
    if (!line->has_step)
        return line->end == END_STOPPED ||
               (run_to(player, UINT64_MAX, false, error) &&
                (line->end != END_FAULT ||
                 fail(error, ERROR_FAILED,
                      "the trace ends in a fault, and the interpreter finishes")));
    // One step more shows whether the interpreter ends or faults there too.
    if (!run_to(player, line->step + (line->end != END_STOPPED), false, error))
        return false;
    return (machine->step == line->step && line->end != END_FAULT) ||
           fail(error, ERROR_FAILED, "the trace %s after %" PRIu64 " steps, and the interpreter %s",
                line->end == END_FAULT ? "faults" : "ends", line->step,
                machine->step > line->step   ? "goes on"
                : machine->step < line->step ? "ends sooner"
                                             : "finishes");
}

// No step is to blame, so this is a failure and no divergence.
static bool check_final_memory(const State *state, const Machine *machine, Error *error)
{
    Differences words = find_wrong_words(state, machine);
    bool same = !words.count;
    if (!same) {
        const Difference *word = words.items;
        Text name = {0};
        location_name(word->at, machine->launch, &name);
        fail(error, ERROR_FAILED,
             "at the end, %s is 0x%08x on the interpreter and 0x%08x in the trace", name.chars,
             word->expected, word->actual);
        text_free(&name);
    }
    VEC_FREE(&words);
    return same;
}

static bool check_stores(const Launch *launch, const State *state, Error *error)
{
    VEC_EACH (store, &state->stores) {
        const Buffer *buffer =
            store->at.in == IN_MEMORY ? launch_buffer_at(launch, store->at.first) : NULL;
        uint64_t size = buffer                   ? buffer->size
                        : store->at.in == IN_LDS ? launch->lds_bytes
                        : store->at.in == IN_GDS ? GDS_BYTES
                                                 : 0;
        uint64_t offset =
            buffer ? (store->at.first - buffer->address) & ADDRESS_MASK : store->at.first;
        if (offset > size || store->at.count > size - offset)
            return fail(error, ERROR_INPUT,
                        "the %s at 0x%" PRIx64 " doesn't fit in what the header gives",
                        space_names[location_space(store->at)], store->at.first);
    }
    return true;
}

// Memory goes in the launch, and LDS and GDS are edits at step 0.
static bool take_contents(Player *player, Error *error)
{
    State *state = &player->reader.line.state;
    Line edit = {.kind = LINE_EDIT};
    if (player->replay->machine)
        return fail(error, ERROR_INPUT,
                    "contents come before the first step; later, memory is changed by an edit");
    VEC_EACH (store, &state->stores)
        if (store->at.in == IN_MEMORY)
            launch_write(player->replay->launch, store->at.first, state->bytes.items + store->first,
                         store->at.count);
        else
            state_add_store(&edit.state, location_space(store->at), store->at.first,
                            state->bytes.items + store->first, store->at.count);
    if (edit.state.stores.count)
        VEC_PUSH(&player->edits, edit);
    return true;
}

static bool take_edit(Player *player, Error *error)
{
    Line *line = &player->reader.line;
    const Machine *machine = player->replay->machine;
    uint64_t earliest = player->edits.count ? VEC_LAST(&player->edits).step
                        : machine           ? machine->step
                                            : 0;
    if (line->step < earliest || line->wave >= launch_waves_per_group(player->replay->launch))
        return fail(error, ERROR_INPUT,
                    "this edit is out of order, or for a wave that the group lacks");
    VEC_PUSH(&player->edits, *line);
    line->state = (State){0};
    return true;
}

// Takes in lines up to the next step or the end.
static bool read_ahead(Player *player, Error *error)
{
    Replay *replay = player->replay;
    const Line *line = &player->reader.line;
    while (reader_next(&player->reader, error)) {
        if (line->kind >= LINE_STEP)
            return true;
        bool ok = check_stores(replay->launch, &line->state, error) &&
                  (line->kind == LINE_START
                       ? capture_add(replay->launch, line, replay->machine, player->keep, error)
                   : line->kind == LINE_EDIT ? take_edit(player, error)
                                             : take_contents(player, error));
        if (!ok)
            return reader_locate(&player->reader, error);
    }
    return false;
}

static bool set_up(Player *player, const char *path, Error *error)
{
    Replay *replay = player->replay;
    Reader *reader = &player->reader;
    if (!reader_open(reader, path, error) || !(replay->program = header_program(reader, error)) ||
        !header_launch(reader, replay->program, replay->launch, error))
        return false;
    capture_begin(replay->launch, &reader->line.state);
    if (!check_stores(replay->launch, &reader->line.state, error) || !take_contents(player, error))
        return reader_locate(reader, error);
    return read_ahead(player, error) && (replay->machine = machine_create(replay->launch, error));
}

static bool play(Player *player, const char *path, Error *error)
{
    Line *next = &player->reader.line;
    if (!set_up(player, path, error))
        return false;
    while (next->kind == LINE_STEP) {
        State spare = player->wanted.state;
        player->wanted = *next;
        next->state = spare;
        if (!read_ahead(player, error))
            return false;
        if (!check_step(player, error))
            return error_locate(error, path, player->wanted.number);
        if (player->keep)
            VEC_PUSH(&player->replay->marks,
                     (TraceMark){player->replay->machine->step - 1, player->wanted.offset,
                                 player->wanted.number, player->found_wave});
        if (player->differs_at != UINT64_MAX || (player->replay->differs && !player->keep))
            return true;
    }
    return (check_stores(player->replay->launch, &next->state, error) &&
            run_to_end(player, error) &&
            check_final_memory(&next->state, player->replay->machine, error)) ||
           reader_locate(&player->reader, error);
}

// Keeping what a step read is slow, so a step that differs is explained in a second pass.
bool trace_replay(const char *path, bool keep, uint64_t step_limit, Replay *replay, Error *error)
{
    for (uint64_t explain_at = UINT64_MAX;;) {
        Player player = {.replay = replay,
                         .keep = keep,
                         .step_limit = step_limit ? step_limit : UINT64_MAX,
                         .explain_at = explain_at,
                         .differs_at = UINT64_MAX};
        bool ok = play(&player, path, error);
        reader_close(&player.reader);
        state_free(&player.wanted.state);
        VEC_EACH (edit, &player.edits)
            state_free(&edit->state);
        VEC_FREE(&player.edits);
        if (player.differs_at == UINT64_MAX)
            return ok ||
                   (replay->differs && error->kind == ERROR_FAILED && !progress_interrupted());
        if (explain_at != UINT64_MAX)
            return fail(error, ERROR_INPUT, "%s changed while it was being read", path);
        explain_at = player.differs_at;
        struct stat status;
        if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
            fail(error, ERROR_FAILED,
                 "step %" PRIu64 " differs; to see how, put the trace in a file and not a pipe",
                 explain_at);
            return error_locate(error, path, player.wanted.number);
        }
        replay_free(replay);
    }
}

void replay_free(Replay *replay)
{
    machine_free(replay->machine);
    launch_free(replay->launch);
    program_free(replay->program);
    if (replay->differs)
        divergence_free(&replay->first);
    VEC_FREE(&replay->marks);
    launch_init(replay->launch);
    *replay = (Replay){.launch = replay->launch};
}
