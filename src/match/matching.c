// Gives each of a module's instructions to the guest's instruction that it serves.
#include "match/matching.h"

#include "base/bits.h"
#include "base/hash.h"
#include "history.h"

static uint64_t key_of(int64_t pc, Location at)
{
    return hash_mix(pc) + (location_is_register(at) ? 2 * at.first + at.in : at.count << 32);
}

// The row of the next value that the step's wave clearly has, for each step.
static uint32_t *find_next_rows(const GroupHistory *history)
{
    uint32_t *next = alloc_zeroed(history->steps.count + 1, sizeof *next);
    uint32_t *by_wave = alloc_resize(NULL, history->waves.count + 1, sizeof *by_wave);
    memset(by_wave, 0xFF, history->waves.count * sizeof *by_wave);
    for (size_t i = history->steps.count; i-- > 0;) {
        const MatchedStep *step = &history->steps.items[i];
        next[i] = by_wave[step->wave];
        for (uint32_t n = 0; n < step->value_count; n++) {
            const GuestResult *value = &step_values(history, step)[n];
            if (value->presence == PRESENCE_CLEAR && value->row > step->cursor)
                by_wave[step->wave] = MIN(by_wave[step->wave], value->row);
        }
    }
    free(by_wave);
    return next;
}

static void add_match(Matching *matching, Map *known, ValueMatch match)
{
    uintptr_t number = (uintptr_t)map_get(known, key_of(match.pc, match.at));
    if (!number) {
        VEC_PUSH(&matching->values, match);
        map_put(known, key_of(match.pc, match.at), (void *)matching->values.count); // NOLINT
    } else if (match.is_clear && !matching->values.items[number - 1].is_clear) {
        matching->values.items[number - 1] = match;
    }
}

static uint32_t find_branch(const GroupHistory *history, const MatchedStep *step, uint32_t end)
{
    enum { REACH = 256 };
    const ModuleValues *module = history->module;
    for (uint32_t row = step->cursor; row < MIN(MIN(end, step->cursor + REACH), module->rows.count);
         row++)
        if (row_instruction(module, row)->op == SpvOpBranchConditional)
            return row;
    return NO_ROW;
}

static void add_step(Matching *matching, Map *known, const GroupHistory *history,
                     const MatchedStep *step, int64_t pc, uint32_t next_row)
{
    const ModuleValues *module = history->module;
    for (uint32_t n = 0; n < step->value_count; n++) {
        const GuestResult *value = &step_values(history, step)[n];
        bool is_clear = value->presence == PRESENCE_CLEAR;
        if (value->row != NO_ROW && !value->lacking &&
            (is_clear ||
             (!value->is_side_effect && value->row > step->cursor && value->row < next_row)))
            add_match(matching, known,
                      (ValueMatch){pc, value->at, row_step(module, value->row)->instruction,
                                   module->rows.items[value->row].word, is_clear});
    }
    uint32_t row =
        opcode_has(step->opcode, OPF_CONDITIONAL) ? find_branch(history, step, next_row) : NO_ROW;
    if (row != NO_ROW)
        add_match(matching, known,
                  (ValueMatch){pc, {IN_PC, 0, 2}, row_step(module, row)->instruction, 0, false});
}

// Takes an instruction, and those that feed it and are nobody's yet.
static void claim(Matching *matching, const SpirvModule *module, const ValueMatch *match,
                  Words *stack)
{
    VEC_PUSH(stack, match->instruction);
    while (stack->count) {
        uint32_t index = stack->items[--stack->count];
        const SpirvInstruction *instruction = &module->instructions.items[index];
        if (matching->pcs.items[index] != NO_PC || !instruction->block ||
            instruction->op == SpvOpLabel || instruction->op == SpvOpVariable ||
            (instruction->op == SpvOpPhi && index != match->instruction))
            continue;
        matching->pcs.items[index] = match->pc;
        for (uint32_t n = 0; n < instruction->count && instruction->op != SpvOpPhi; n++)
            if (instruction->is_id[n])
                VEC_PUSH(stack,
                         spirv_index(module, spirv_definition(module, instruction->operands[n])));
    }
}

// A store to a variable that stands for a register goes with what it stores.
static void claim_write_backs(Matching *matching, const SpirvModule *module, Words *stack)
{
    int64_t last = NO_PC;
    VEC_EACH (instruction, &module->instructions) {
        uint32_t index = spirv_index(module, instruction);
        if (instruction->op == SpvOpStore && last != NO_PC &&
            !is_module_output(module, instruction))
            claim(matching, module, &(ValueMatch){last, .instruction = index}, stack);
        if (matching->pcs.items[index] != NO_PC || instruction->op == SpvOpLabel)
            last = matching->pcs.items[index];
        if (instruction->op == SpvOpStore)
            last = NO_PC;
    }
}

void matching_add_history(Matching *matching, const GroupHistory *history, const Program *program)
{
    const SpirvModule *module = history->module->module;
    Map known = {0};
    for (size_t i = 0; i < matching->values.count; i++)
        map_put(&known, key_of(matching->values.items[i].pc, matching->values.items[i].at),
                (void *)(i + 1)); // NOLINT
    uint32_t *next_rows = find_next_rows(history);
    VEC_EACH (step, &history->steps)
        add_step(matching, &known, history, step, program_pc(program, step->address),
                 next_rows[step - history->steps.items]);
    free(next_rows);
    map_free(&known, NULL);

    Words stack = {0};
    matching->pcs.count = 0;
    while (matching->pcs.count < module->instructions.count)
        VEC_PUSH(&matching->pcs, NO_PC);
    VEC_EACH (match, &matching->values)
        claim(matching, module, match, &stack);
    claim_write_backs(matching, module, &stack);
    VEC_FREE(&stack);
}

static bool in_first_group(void *context, const Step *step)
{
    return !step->machine->group_index && history_add_step(context, step);
}

bool matching_add_run(Matching *matching, const SpirvModule *module, const SpirvResult *run,
                      Machine *machine, Error *error)
{
    ModuleValues values;
    module_values_open(&values, module, run);
    GroupHistory history = {.module = &values};
    Observer observer = {.after = in_first_group, .context = &history};
    RunPlan plan = {.until_step = HISTORY_MOST_STEPS, .observers = &observer, .observer_count = 1};
    Stop stop = machine_run(machine, &plan, error);
    matching_add_history(matching, &history, machine->launch->program);
    group_history_free(&history);
    module_values_close(&values);
    return stop.reason != STOP_FAULT && stop.reason != STOP_INTERRUPTED;
}

void matching_free(Matching *matching)
{
    VEC_FREE(&matching->values);
    VEC_FREE(&matching->pcs);
}
