// Makes the record of a step after which two sides differ.
#include <stdio.h>

#include "base/bits.h"
#include "cause.h"
#include "site.h"

enum { MOST_OPERANDS = 16, MOST_OTHER_PLACES = 8 };

void divergence_free(Divergence *divergence)
{
    free(divergence->instruction);
    free(divergence->place);
    free(divergence->also);
    free(divergence->detail);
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

static bool is_register(Site site)
{
    return site.kind == SITE_SCALAR || site.kind == SITE_VECTOR;
}

static bool repeats(const Divergence *a, const Divergence *b)
{
    return a->pc == b->pc && a->cause == b->cause && a->site.kind == b->site.kind &&
           (!is_register(a->site) || a->site.first == b->site.first) &&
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

static void add_operand(const StepRecord *record, Site site, ValueStyle show, Divergence *d)
{
    VEC_EACH (listed, &d->operands)
        if (site_has(listed->site, site.kind == SITE_VECTOR, site.first))
            return;
    if (!site.dwords || d->operands.count == MOST_OPERANDS)
        return;
    OperandValues source = {.site = site, .show = show};
    Text name = {0};
    site_name(site, record->launch, &name);
    snprintf(source.name, sizeof source.name, "%s", text_string(&name));
    text_free(&name);
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        source.values[lane] = site_read(site, record->before, lane);
    VEC_PUSH(&d->operands, source);
}

// The sources as written, and then whatever else the micro-ops read.
static void list_operands(const StepRecord *record, Divergence *d)
{
    ValueStyle show;
    for (size_t i = 0; i < COUNT_OF(record->inst.src); i++) {
        Site site = site_of_operand(&record->inst.src[i], &show);
        add_operand(record, site, show, d);
    }
    VEC_EACH (op, &record->uops.ops) {
        bool is_vector = op->kind == UOP_GET_VECTOR;
        if (!is_vector && (op->kind != UOP_GET_SCALAR || op->imm == REG_EXEC))
            continue;
        Site site = site_of_register(record, is_vector, op->imm, &show);
        add_operand(record, site, show, d);
    }
}

static void begin(const StepRecord *record, Site site, Divergence *d)
{
    const Program *program = record->launch->program;
    const Wave *wave = record->before;
    *d = (Divergence){
        .step = record->step,
        .wave = wave->index,
        .pc = program_pc(program, wave->address),
        .exec = wave_pair(wave, REG_EXEC) & low_bits(program->target.wave_size),
        .site = site,
        .count = 1,
    };
    memcpy(d->group, wave->group, sizeof d->group);
    Text text = {0};
    if (record->inst.size)
        isa_print(program->target, &record->inst, &text);
    else
        text_add(&text, "(no instruction)");
    d->instruction = text_take(&text);
    site_name(site, record->launch, &text);
    d->place = text_take(&text);
    list_operands(record, d);
}

static bool register_differs(const StepRecord *record, const Wave *other, bool is_vector,
                             unsigned reg)
{
    const Wave *wave = record->after;
    if (is_vector)
        return memcmp(wave->vector[reg], other->vector[reg], 4 * record->uops.wave_size) != 0;
    bool is_lowerings = reg >= REG_LOWERING && reg < REG_LOWERING + LOWERING_REGS;
    return !is_lowerings && wave->scalar[reg] != other->scalar[reg];
}

typedef struct {
    Site site;
    ValueStyle show;
} Found;

typedef VEC(Found) Findings;

// Vectors before scalars, of the registers that the instruction writes or of those that it doesn't.
static void find_registers(const StepRecord *record, const Wave *other, bool written,
                           Findings *found)
{
    for (unsigned i = 0; i < VECTOR_COUNT + SCALAR_COUNT; i++) {
        bool is_vector = i < VECTOR_COUNT;
        unsigned reg = is_vector ? i : i - VECTOR_COUNT;
        if (!register_differs(record, other, is_vector, reg) ||
            written != !!site_writer(record, is_vector, reg) ||
            (found->count && site_has(VEC_LAST(found).site, is_vector, reg)))
            continue;
        Found next;
        next.site = site_of_register(record, is_vector, reg, &next.show);
        VEC_PUSH(found, next);
    }
}

static void describe_register(const StepRecord *record, const Wave *other, Divergence *d)
{
    d->per_lane = d->site.kind == SITE_VECTOR;
    for (unsigned lane = 0; lane < (d->per_lane ? record->uops.wave_size : 1); lane++) {
        d->cpu[lane] = site_read(d->site, record->after, lane);
        d->gpu[lane] = site_read(d->site, other, lane);
        d->lanes |= (uint64_t)(d->per_lane && d->cpu[lane] != d->gpu[lane]) << lane;
    }
    if (d->show == VALUE_MASK)
        d->lanes = d->cpu[0] ^ d->gpu[0];
    cause_find(record, d);
}

static char *name_other_places(const StepRecord *record, const Findings *found)
{
    Text names = {0};
    for (size_t i = 1; i < MIN(found->count, MOST_OTHER_PLACES + 1); i++) {
        text_add(&names, i > 1 ? ", " : "");
        site_name(found->items[i].site, record->launch, &names);
    }
    if (found->count > MOST_OTHER_PLACES + 1)
        text_printf(&names, " and %zu more", found->count - MOST_OTHER_PLACES - 1);
    return names.length ? text_take(&names) : NULL;
}

bool divergence_in_wave(const StepRecord *record, const Wave *other, Divergence *divergence)
{
    Findings found = {0};
    find_registers(record, other, true, &found);
    find_registers(record, other, false, &found);
    if (other->address != record->after->address)
        VEC_PUSH(&found, (Found){.site.kind = SITE_PC});
    if (!found.count)
        return false;

    begin(record, found.items[0].site, divergence);
    divergence->show = found.items[0].show;
    divergence->also = name_other_places(record, &found);
    if (is_register(divergence->site)) {
        describe_register(record, other, divergence);
    } else {
        divergence->cpu[0] = program_pc(record->launch->program, record->after->address);
        divergence->gpu[0] = program_pc(record->launch->program, other->address);
        divergence->cause = CAUSE_WRONG_BRANCH;
    }
    VEC_FREE(&found);
    return true;
}

// The last lane that stored to any byte of the word, or -1.
static int lane_that_stored(const StepRecord *record, const WrongWord *word)
{
    const UopList *uops = &record->uops;
    int last = -1;
    VEC_EACH (op, &uops->ops) {
        if ((op->kind != UOP_STORE && op->kind != UOP_ATOMIC) || op->access.space != word->space)
            continue;
        for (unsigned lane = 0; lane < (op->uniform ? 1 : uops->wave_size); lane++) {
            uint64_t at = step_record_value(record, uop_arg(uops, op, ACCESS_ADDRESS), lane);
            at &= ADDRESS_MASK;
            if (step_record_value(record, uop_arg(uops, op, ACCESS_ACTIVE), lane) &&
                step_record_value(record, uop_arg(uops, op, ACCESS_IN_RANGE), lane) &&
                at < word->address + 4 && word->address < at + op->access.bytes)
                last = lane;
        }
    }
    return last;
}

static void take_word(Divergence *d, unsigned index, const WrongWord *word)
{
    d->cpu[index] = word->cpu;
    d->gpu[index] = word->gpu;
    d->addresses[index] = word->address;
}

void divergence_in_memory(const StepRecord *record, const WrongWord *words, size_t count,
                          Divergence *divergence)
{
    Divergence stored = {0};
    const WrongWord *first = NULL;
    size_t strays = 0;
    for (const WrongWord *word = words; word < words + count; word++) {
        int lane = lane_that_stored(record, word);
        strays += lane < 0;
        if (lane < 0 || stored.lanes >> lane & 1)
            continue;
        take_word(&stored, lane, word);
        stored.lanes |= UINT64_C(1) << lane;
        first = lane == __builtin_ctzll(stored.lanes) ? word : first;
    }
    first = first ? first : words;
    static const int kinds[] = {
        [SPACE_GLOBAL] = SITE_MEMORY, [SPACE_LDS] = SITE_LDS, [SPACE_GDS] = SITE_GDS};
    begin(record, (Site){kinds[first->space], first->address, 1}, divergence);
    divergence->lanes = stored.lanes;
    divergence->per_lane = stored.lanes != 0;
    divergence->cause = stored.lanes ? CAUSE_WRONG_STORE : CAUSE_STRAY_WRITE;
    take_word(divergence, 0, first);
    EACH_BIT (lane, stored.lanes)
        take_word(
            divergence, lane,
            &(WrongWord){.address = stored.addresses[lane], stored.cpu[lane], stored.gpu[lane]});
    if (strays)
        divergence->detail = alloc_printf("%zu %s changed that the interpreter doesn't store to",
                                          strays, strays == 1 ? "dword" : "dwords");
}

void divergence_in_outcome(const StepRecord *record, Outcome cpu, Outcome gpu,
                           Divergence *divergence)
{
    begin(record, (Site){.kind = SITE_STATUS}, divergence);
    divergence->cpu[0] = cpu;
    divergence->gpu[0] = gpu;
    bool faults = cpu == OUTCOME_FAULTED || gpu == OUTCOME_FAULTED;
    divergence->cause = faults ? CAUSE_ONE_SIDED_FAULT : CAUSE_WRONG_BRANCH;
}
