// Marks the instructions that a run executes.
#include "compare/reach.h"

#include "flow/jump_table.h"
#include "isa/lanes.h"

enum { MARK_NOTHING, MARK_MISSED, MARK_RAN };

// Assembly doesn't say which of its words are data.
static void unmark_tables(CodeReach *reach, const Program *program)
{
    JumpTables tables;
    jump_tables_find(program->target, program->image.items + program->code_start,
                     program->code_size, &tables);
    VEC_EACH (table, &tables)
        for (uint32_t word = table->start / 4; word < table->end / 4; word++) {
            reach->instructions -= reach->marks.items[word] == MARK_MISSED;
            reach->marks.items[word] = MARK_NOTHING;
        }
    jump_tables_free(&tables);
}

void reach_begin(CodeReach *reach, const Program *program)
{
    size_t dwords = (program->code_size + 3) / 4;
    *reach = (CodeReach){.marks = {alloc_zeroed(dwords + 1, 1), dwords, dwords + 1}};
    for (uint32_t pc = program_skip_data(program, 0); pc < program->code_size;
         pc = program_next_instruction(program, pc)) {
        reach->marks.items[pc / 4] = MARK_MISSED;
        reach->instructions++;
    }
    unmark_tables(reach, program);
}

void reach_free(CodeReach *reach)
{
    VEC_FREE(&reach->marks);
    *reach = (CodeReach){0};
}

bool reach_missed(const CodeReach *reach, int64_t pc)
{
    return (uint64_t)pc / 4 < reach->marks.count && reach->marks.items[pc / 4] == MARK_MISSED;
}

static bool mark_step(void *context, const Step *step)
{
    CodeReach *reach = context;
    int64_t pc = program_pc(step->machine->launch->program, step->lifted->address);
    if (reach_missed(reach, pc) && (step->exec || !needs_a_lane(&step->lifted->inst))) {
        reach->marks.items[pc / 4] = MARK_RAN;
        reach->executed++;
    }
    return reach->executed < reach->instructions;
}

bool reach_add_run(CodeReach *reach, const Machine *machine, uint64_t steps, Error *error)
{
    if (!steps || reach->executed == reach->instructions)
        return true;
    Machine *again = machine_create(machine->launch, error);
    if (!again)
        return false;
    if (machine->edits.count) {
        machine_copy(again, machine);
        machine_seek(again, 0, error);
    }
    Observer observer = {.after = mark_step, .context = reach};
    RunPlan plan = {.until_step = steps, .observers = &observer, .observer_count = 1};
    bool ok = machine_run(again, &plan, error).reason != STOP_INTERRUPTED;
    machine_free(again);
    return ok;
}

bool reach_next_gap(const CodeReach *reach, uint32_t *first, uint32_t *last)
{
    const uint8_t *marks = reach->marks.items;
    size_t at = *first / 4;
    while (at < reach->marks.count && marks[at] != MARK_MISSED)
        at++;
    if (at >= reach->marks.count)
        return false;
    for (*first = 4 * at; at < reach->marks.count && marks[at] != MARK_RAN; at++)
        if (marks[at] == MARK_MISSED)
            *last = 4 * at;
    return true;
}

void reach_print_gaps(const CodeReach *reach, Text *text)
{
    enum { GAPS_SHOWN = 4 };
    unsigned gaps = 0;
    for (uint32_t first = 0, last; reach_next_gap(reach, &first, &last); first = last + 4) {
        if (gaps++ >= GAPS_SHOWN)
            continue;
        text_printf(text, "%s0x%x", gaps == 1 ? "; not reached: " : ", ", first);
        if (last > first)
            text_printf(text, "-0x%x", last);
    }
    if (gaps > GAPS_SHOWN)
        text_printf(text, " and %u more", gaps - GAPS_SHOWN);
}
