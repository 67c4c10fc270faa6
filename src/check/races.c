// Accesses to the same bytes with nothing to order them: between waves a race, and between the
// lanes of one wave a reliance on lockstep.
//
// Only barriers order accesses here. Atomics don't race with each other or with loads that bypass
// the cache, and neither do stores of the same value.
#include "shadow.h"

typedef struct {
    uint32_t group;    // its index plus 1; 0 for no access
    uint32_t barriers; // that the wave had passed
    int32_t pc;
    uint8_t wave, lane;
    uint8_t bytes; // a bit for each of the dword's
    bool atomic;
} Party;

typedef struct {
    Party write, reads[2]; // the reads are by different waves
    uint32_t value;        // that was written
} Cell;

typedef struct {
    Checker *checker;
    const Step *step;
    Space space;
    Party party;
} Visit;

// Each group has its own LDS and scratch.
static bool unordered(const Party *earlier, const Party *now, bool per_group)
{
    if (earlier->group != now->group)
        return earlier->group && !per_group;
    return earlier->barriers == now->barriers;
}

static bool same_wave(const Party *a, const Party *b)
{
    return a->group == b->group && a->wave == b->wave;
}

static void report_conflict(const Visit *v, FindingKind kind, const Party *earlier, uint64_t dword,
                            bool writes, bool wrote)
{
    if (is_reported(v->checker, v->step, kind))
        return;
    Text name = {0};
    name_memory(v->checker, v->space, 4 * dword + __builtin_ctz(earlier->bytes & v->party.bytes),
                &name);
    const char *reason = kind == FINDING_RACE ? "with nothing to order it after another wave"
                         : kind == FINDING_LDS_EXCHANGE
                             ? "after another lane, with no barrier between"
                             : "after a lane of the wave's other half, with no barrier between";
    Finding *finding = report(v->checker, v->step, kind, "lane %u %s %s %s", v->party.lane,
                              writes ? "writes" : "reads", text_string(&name), reason);
    blame(finding, program_address(v->step->machine->launch->program, earlier->pc),
          "lane %u of wave %u in group %u %s it at", earlier->lane, earlier->wave,
          earlier->group - 1, wrote ? "wrote" : "read");
    text_free(&name);
}

static inline void compare(const Visit *v, const Party *earlier, uint64_t dword, bool writes,
                           bool wrote)
{
    const Party *now = &v->party;
    if (!(earlier->bytes & now->bytes) || !unordered(earlier, now, v->space == SPACE_LDS) ||
        (earlier->atomic && now->atomic))
        return;
    if (!same_wave(earlier, now)) {
        report_conflict(v, FINDING_RACE, earlier, dword, writes, wrote);
    } else if (v->space == SPACE_LDS && earlier->lane != now->lane && wrote != writes) {
        report_conflict(v, FINDING_LDS_EXCHANGE, earlier, dword, writes, wrote);
        if ((earlier->lane ^ now->lane) & 32)
            report_conflict(v, FINDING_WAVE_HALVES, earlier, dword, writes, wrote);
    }
}

static inline void remember(Party *slot, const Party *now)
{
    bool merges =
        same_wave(slot, now) && slot->barriers == now->barriers && slot->atomic == now->atomic;
    uint8_t bytes = merges ? slot->bytes | now->bytes : now->bytes;
    *slot = *now;
    slot->bytes = bytes;
}

static inline void read_cell(const Visit *v, Cell *cell, uint64_t dword)
{
    compare(v, &cell->write, dword, false, true);
    bool keeps_first = !same_wave(cell->reads, &v->party) &&
                       unordered(cell->reads, &v->party, v->space == SPACE_LDS);
    remember(&cell->reads[keeps_first], &v->party);
}

// A byte's place in a dword, as bits, for each set of its bytes.
static uint32_t byte_bits(unsigned bytes)
{
    return (bytes * 0x204081U & 0x01010101U) * 0xFF;
}

static void write_cell(const Visit *v, Cell *cell, uint64_t dword, uint32_t value, bool has_value)
{
    uint32_t mine = byte_bits(v->party.bytes);
    bool repeats = has_value && !cell->write.atomic &&
                   !((cell->value ^ value) & mine & byte_bits(cell->write.bytes));
    if (!repeats)
        compare(v, &cell->write, dword, true, true);
    for (size_t i = 0; i < COUNT_OF(cell->reads); i++)
        compare(v, &cell->reads[i], dword, true, false);
    remember(&cell->write, &v->party);
    cell->value = (cell->value & ~mine) | (value & mine);
}

// Lanes often read the same address. Of those, only the first and the last need a look: one of the
// two differs from any lane that wrote there, and is in the other half if any is.
static uint64_t distinct_readers(const uint64_t *addresses, uint64_t lanes)
{
    enum { ROW = 16 };
    uint64_t same_as_last = 0, same_as_last_row = 0;
    for (unsigned lane = 1; lane < MAX_LANES; lane++)
        same_as_last |= (uint64_t)(addresses[lane] == addresses[lane - 1]) << lane;
    same_as_last &= lanes & lanes << 1;
    if (same_as_last)
        return lanes & ~(same_as_last & same_as_last >> 1);
    if (memcmp(addresses, addresses + ROW, (MAX_LANES - ROW) * sizeof *addresses) == 0)
        same_as_last_row = lanes & lanes << ROW;
    return lanes & ~(same_as_last_row & same_as_last_row >> ROW);
}

static void visit_access(Shadow *shadow, Visit *v, const Uop *op, uint64_t lanes)
{
    const Step *step = v->step;
    uint64_t addresses[MAX_LANES];
    access_addresses(step, op, addresses);
    const Buffer *first =
        v->space == SPACE_GLOBAL
            ? launch_buffer_at(step->machine->launch, addresses[__builtin_ctzll(lanes)])
            : NULL;
    if (first && first->kind != BUFFER_USER && (first->kind == BUFFER_SCRATCH || op->uniform))
        return;
    if (op->kind == UOP_LOAD && !op->uniform)
        lanes = distinct_readers(addresses, lanes);
    EACH_BIT (lane, lanes) {
        unsigned shift = addresses[lane] % 4;
        uint64_t carried = 0;
        v->party.lane = lane;
        for (unsigned n = 0; 4 * n < shift + op->access.bytes; n++) {
            uint64_t dword = addresses[lane] / 4 + n;
            Cell *cell = shadow_at(shadow, v->space, dword, sizeof *cell);
            v->party.bytes =
                low_bits(MIN(shift + op->access.bytes - 4 * n, 4)) & (n ? 15 : 15 << shift);
            if (op->kind == UOP_LOAD) {
                read_cell(v, cell, dword);
                continue;
            }
            if (op->kind == UOP_STORE && ACCESS_DATA + n < op->arg_count)
                carried |= step_value(step, arg_of(step, op, ACCESS_DATA + n), lane) << 8 * shift;
            write_cell(v, cell, dword, carried, op->kind == UOP_STORE);
            carried >>= 32;
        }
    }
}

static void after(void *state, Checker *checker, const Step *step)
{
    const Inst *inst = &step->lifted->inst;
    if (!checker->summary->accesses_memory)
        return;
    const Machine *machine = step->machine;
    Party party = {.group = machine->group_index % UINT32_MAX + 1,
                   .barriers = checker->barriers_passed[step->wave->index],
                   .pc = program_pc(machine->launch->program, step->lifted->address),
                   .wave = step->wave->index};
    VEC_EACH (op, &step->lifted->uops.ops) {
        uint64_t lanes = is_access(op) ? acting_lanes(step, op) : 0;
        party.atomic = op->kind == UOP_ATOMIC || (op->kind == UOP_LOAD && inst->memory.glc);
        if (lanes)
            visit_access(state, &(Visit){checker, step, op->access.space, party}, op, lanes);
    }
}

static void finish(void *state)
{
    shadow_free(state);
}

const Listener race_listener = {sizeof(Shadow), NULL, after, finish};
