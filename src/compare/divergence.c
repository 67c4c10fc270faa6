// Makes the record of a step after which two sides differ.
#include <stdio.h>

#include "base/bits.h"
#include "cause.h"
#include "operands.h"

enum { MOST_OPERANDS = 16, MOST_OTHER_PLACES = 8 };

void divergence_free(Divergence *divergence)
{
    free(divergence->instruction);
    free(divergence->place);
    free(divergence->also);
    free(divergence->detail);
    free(divergence->deed);
    free(divergence->computed_as);
    free(divergence->effect);
    strings_free(&divergence->spirv);
    VEC_FREE(&divergence->operands);
    VEC_FREE(&divergence->feeders);
    *divergence = (Divergence){0};
}

void divergences_free(Divergences *list)
{
    VEC_EACH (divergence, list)
        divergence_free(divergence);
    VEC_FREE(list);
}

static bool repeats(const Divergence *a, const Divergence *b)
{
    return a->pc == b->pc && a->cause == b->cause && a->rule == b->rule && a->at.in == b->at.in &&
           (!location_is_register(a->at) || a->at.first == b->at.first) &&
           strcmp(a->instruction, b->instruction) == 0;
}

void divergences_add(Divergences *list, Divergence *divergence)
{
    VEC_EACH (earlier, list) {
        if (repeats(earlier, divergence)) {
            earlier->count += divergence->count;
            divergence_free(divergence);
            return;
        }
    }
    VEC_PUSH(list, *divergence);
}

static void add_operand(const StepRecord *record, Location at, ValueStyle show, Divergence *d)
{
    VEC_EACH (listed, &d->operands)
        if (locations_overlap(listed->at, (Location){at.in, at.first, 1}))
            return;
    if (!at.count || d->operands.count == MOST_OPERANDS)
        return;
    OperandValues source = {.at = at, .show = show};
    Text name = {0};
    location_name(at, record->launch, &name);
    snprintf(source.name, sizeof source.name, "%s", text_string(&name));
    text_free(&name);
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        source.values[lane] = location_read(at, record->before, lane);
    VEC_PUSH(&d->operands, source);
}

// The sources as written, and then whatever else the micro-ops read.
static void list_operands(const StepRecord *record, Divergence *d)
{
    ValueStyle show;
    for (size_t i = 0; i < COUNT_OF(record->inst.src); i++) {
        Location at = location_of_operand(&record->inst.src[i], &show);
        add_operand(record, at, show, d);
    }
    VEC_EACH (op, &record->uops.ops) {
        bool is_vector = op->kind == UOP_GET_VECTOR;
        if (!is_vector && (op->kind != UOP_GET_SCALAR || op->imm == REG_EXEC))
            continue;
        Location at = location_of_result(record, register_location(is_vector, op->imm, 1), &show);
        add_operand(record, at, show, d);
    }
}

static void begin(const StepRecord *record, Location at, Divergence *d)
{
    const Program *program = record->launch->program;
    const Wave *wave = record->before;
    *d = (Divergence){
        .step = record->step,
        .wave = wave->index,
        .pc = program_pc(program, wave->address),
        .exec = wave_pair(wave, REG_EXEC) & low_bits(program->target.wave_size),
        .at = at,
        .count = 1,
    };
    memcpy(d->group, wave->group, sizeof d->group);
    Text text = {0};
    if (record->inst.size)
        isa_print(program->target, &record->inst, &text);
    else
        text_add(&text, "(no instruction)");
    d->instruction = text_take(&text);
    location_name(at, record->launch, &text);
    d->place = text_take(&text);
    list_operands(record, d);
}

typedef struct {
    Location at;
    ValueStyle show;
} Found;

typedef VEC(Found) Findings;

// Vectors before scalars, of the registers that the instruction writes or of those that it doesn't.
static void find_registers(const StepRecord *record, const Differences *registers, bool written,
                           Findings *found)
{
    VEC_EACH (reg, registers) {
        if (written != !!writer_of(record, reg->at) ||
            (found->count && locations_overlap(VEC_LAST(found).at, reg->at)))
            continue;
        Found next;
        next.at = location_of_result(record, reg->at, &next.show);
        VEC_PUSH(found, next);
    }
}

static void describe_register(const StepRecord *record, const Wave *other, Divergence *d)
{
    d->per_lane = d->at.in == IN_VECTOR;
    for (unsigned lane = 0; lane < (d->per_lane ? record->uops.wave_size : 1); lane++) {
        d->expected[lane] = location_read(d->at, record->after, lane);
        d->actual[lane] = location_read(d->at, other, lane);
        d->lanes |= (uint64_t)(d->per_lane && d->expected[lane] != d->actual[lane]) << lane;
    }
    if (d->show == VALUE_MASK)
        d->lanes = d->expected[0] ^ d->actual[0];
    cause_find(record, d);
}

static char *name_other_places(const StepRecord *record, const Findings *found)
{
    Text names = {0};
    for (size_t i = 1; i < MIN(found->count, MOST_OTHER_PLACES + 1); i++) {
        text_add(&names, i > 1 ? ", " : "");
        location_name(found->items[i].at, record->launch, &names);
    }
    if (found->count > MOST_OTHER_PLACES + 1)
        text_printf(&names, " and %zu more", found->count - MOST_OTHER_PLACES - 1);
    return names.length ? text_take(&names) : NULL;
}

bool divergence_in_wave(const StepRecord *record, const Wave *other, Divergence *divergence)
{
    Findings found = {0};
    Differences registers = {0};
    diff_registers(record->after, other, record->uops.wave_size, &registers);
    find_registers(record, &registers, true, &found);
    find_registers(record, &registers, false, &found);
    VEC_FREE(&registers);
    if (other->address != record->after->address)
        VEC_PUSH(&found, (Found){.at.in = IN_PC});
    if (!found.count)
        return false;

    begin(record, found.items[0].at, divergence);
    divergence->show = found.items[0].show;
    divergence->also = name_other_places(record, &found);
    if (location_is_register(divergence->at)) {
        describe_register(record, other, divergence);
    } else {
        divergence->expected[0] = program_pc(record->launch->program, record->after->address);
        divergence->actual[0] = program_pc(record->launch->program, other->address);
        divergence->cause = CAUSE_WRONG_BRANCH;
    }
    VEC_FREE(&found);
    return true;
}

// The last lane that stored to any byte of the word, or -1.
static int lane_that_stored(const StepRecord *record, const Difference *word)
{
    const UopList *uops = &record->uops;
    int last = -1;
    VEC_EACH (op, &uops->ops) {
        if ((op->kind != UOP_STORE && op->kind != UOP_ATOMIC) ||
            op->access.space != location_space(word->at))
            continue;
        for (unsigned lane = 0; lane < (op->uniform ? 1 : uops->wave_size); lane++) {
            uint64_t at = step_record_value(record, uop_arg(uops, op, ACCESS_ADDRESS), lane);
            at &= ADDRESS_MASK;
            if (step_record_value(record, uop_arg(uops, op, ACCESS_ACTIVE), lane) &&
                step_record_value(record, uop_arg(uops, op, ACCESS_IN_RANGE), lane) &&
                at < word->at.first + 4 && word->at.first < at + op->access.bytes)
                last = lane;
        }
    }
    return last;
}

static void take_word(Divergence *d, unsigned index, const Difference *word)
{
    d->expected[index] = word->expected;
    d->actual[index] = word->actual;
    d->addresses[index] = word->at.first;
}

void divergence_in_memory(const StepRecord *record, const Difference *words, size_t count,
                          Divergence *divergence)
{
    Divergence stored = {0};
    const Difference *first = NULL;
    size_t strays = 0;
    for (const Difference *word = words; word < words + count; word++) {
        int lane = lane_that_stored(record, word);
        strays += lane < 0;
        if (lane < 0 || stored.lanes >> lane & 1)
            continue;
        take_word(&stored, lane, word);
        stored.lanes |= UINT64_C(1) << lane;
        first = lane == __builtin_ctzll(stored.lanes) ? word : first;
    }
    first = first ? first : words;
    begin(record, first->at, divergence);
    divergence->lanes = stored.lanes;
    divergence->per_lane = stored.lanes != 0;
    divergence->cause = stored.lanes ? CAUSE_WRONG_STORE : CAUSE_STRAY_WRITE;
    take_word(divergence, 0, first);
    EACH_BIT (lane, stored.lanes)
        take_word(
            divergence, lane,
            &(Difference){
                {.first = stored.addresses[lane]}, stored.expected[lane], stored.actual[lane], 0});
    if (strays)
        divergence->detail = alloc_printf("%zu %s changed that the interpreter doesn't store to",
                                          strays, strays == 1 ? "dword" : "dwords");
    waivers_find_rule(record, stored.lanes ?: 1, divergence);
}

void divergence_in_outcome(const StepRecord *record, Outcome expected, Outcome actual,
                           Divergence *divergence)
{
    begin(record, (Location){.in = IN_STATUS}, divergence);
    divergence->expected[0] = expected;
    divergence->actual[0] = actual;
    bool faults = expected == OUTCOME_FAULTED || actual == OUTCOME_FAULTED;
    divergence->cause = faults ? CAUSE_ONE_SIDED_FAULT : CAUSE_WRONG_BRANCH;
}
