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
    bool lanes_are_guessed; // so a real state may have only one of them on
} Party;

typedef struct {
    Party write, reads[2]; // the reads are by different waves
    uint32_t value;        // that was written
} Cell;

// A read that has yet to be put in its cells.
typedef struct {
    Party party;
    unsigned size;
    uint64_t lanes, addresses[MAX_LANES];
} Read;

// Between two barriers LDS is often only read, and then the reads never matter. So they wait in a
// list until something writes there.
enum { MOST_WAITING = 1024 };

typedef struct {
    ShadowMemory cells;
    Party last;   // to access LDS
    bool written; // LDS, since the last barrier
    VEC(Read) waiting;
} State;

typedef struct {
    Checker *checker;
    const Step *step;
    Space space;
} Visit;

// Each group has its own LDS and scratch.
static bool unordered(const Party *earlier, Party now, bool per_group)
{
    if (earlier->group != now.group)
        return earlier->group && !per_group;
    return earlier->barriers == now.barriers;
}

static bool same_wave(const Party *earlier, Party now)
{
    return earlier->group == now.group && earlier->wave == now.wave;
}

// The races in LDS between two barriers all lack one more.
static uint64_t race_cause(const Visit *v, const Party *earlier, bool wrote)
{
    if (v->space == SPACE_LDS)
        return v->checker->last_barrier[v->step->wave->index] + 1;
    return wrote ? program_address(v->step->machine->launch->program, earlier->pc)
                 : v->step->lifted->address;
}

static void report_conflict(const Visit *v, FindingKind kind, const Party *earlier, Party now,
                            uint64_t dword, bool writes, bool wrote)
{
    const Launch *launch = v->step->machine->launch;
    uint64_t other = program_address(launch->program, earlier->pc);
    // A game peeks at what other groups' atomics change, to save itself one.
    bool is_guess =
        (earlier->group == now.group ? launch->invented.guessed_threads
                                     : launch->invented.any && (earlier->atomic || now.atomic)) ||
        (writes && wrote && (earlier->lanes_are_guessed || now.lanes_are_guessed));
    if (kind == FINDING_RACE && is_guess)
        return;
    if (kind == FINDING_RACE && v->space == SPACE_LDS && !wrote)
        map_put(&v->checker->racing, other, v->checker);
    if (is_reported(v->checker, v->step, kind))
        return;
    Text name = {0};
    name_memory(v->checker, v->space, 4 * dword + __builtin_ctz(earlier->bytes & now.bytes), &name);
    const char *reason = kind == FINDING_RACE ? "with nothing to order it after another wave"
                         : kind == FINDING_LDS_EXCHANGE
                             ? "after another lane, with no barrier between"
                             : "after a lane of the wave's other half, with no barrier between";
    Finding *finding = report(
        v->checker, v->step, kind, kind == FINDING_RACE ? race_cause(v, earlier, wrote) : ANY_CAUSE,
        "lane %u %s %s %s", now.lane, writes ? "writes" : "reads", text_string(&name), reason);
    blame(finding, other, "lane %u of wave %u in group %u %s it at", earlier->lane, earlier->wave,
          earlier->group - 1, wrote ? "wrote" : "read");
    text_free(&name);
}

static inline void compare(const Visit *v, const Party *earlier, Party now, uint64_t dword,
                           bool writes, bool wrote)
{
    if (!(earlier->bytes & now.bytes) || !unordered(earlier, now, v->space == SPACE_LDS) ||
        (earlier->atomic && now.atomic))
        return;
    if (!same_wave(earlier, now)) {
        report_conflict(v, FINDING_RACE, earlier, now, dword, writes, wrote);
    } else if (v->space == SPACE_LDS && earlier->lane != now.lane && wrote != writes) {
        report_conflict(v, FINDING_LDS_EXCHANGE, earlier, now, dword, writes, wrote);
        if ((earlier->lane ^ now.lane) & 32)
            report_conflict(v, FINDING_WAVE_HALVES, earlier, now, dword, writes, wrote);
    }
}

static inline void remember(Party *slot, Party now)
{
    bool merges =
        same_wave(slot, now) && slot->barriers == now.barriers && slot->atomic == now.atomic;
    uint8_t bytes = merges ? slot->bytes | now.bytes : now.bytes;
    *slot = now;
    slot->bytes = bytes;
}

static inline void read_cell(const Visit *v, Cell *cell, Party now, uint64_t dword)
{
    compare(v, &cell->write, now, dword, false, true);
    bool keeps_first =
        !same_wave(cell->reads, now) && unordered(cell->reads, now, v->space == SPACE_LDS);
    remember(&cell->reads[keeps_first], now);
}

// A byte's place in a dword, as bits, for each set of its bytes.
static uint32_t byte_bits(unsigned bytes)
{
    return (bytes * 0x204081U & 0x01010101U) * 0xFF;
}

static inline void write_cell(const Visit *v, Cell *cell, Party now, uint64_t dword, uint32_t value,
                              bool has_value)
{
    uint32_t mine = byte_bits(now.bytes);
    bool repeats = has_value && !cell->write.atomic &&
                   !((cell->value ^ value) & mine & byte_bits(cell->write.bytes));
    if (!repeats)
        compare(v, &cell->write, now, dword, true, true);
    for (size_t i = 0; i < COUNT_OF(cell->reads); i++)
        compare(v, &cell->reads[i], now, dword, true, false);
    remember(&cell->write, now);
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

// Scratch is each lane's own, and nothing writes what the loader has made.
static bool cannot_race(const Accessed *access)
{
    const Buffer *first = access->op->access.space == SPACE_GLOBAL
                              ? launch_buffer_at(access->step->machine->launch,
                                                 access->addresses[__builtin_ctzll(access->acting)])
                              : NULL;
    return first && first->kind != BUFFER_USER &&
           (first->kind == BUFFER_SCRATCH || access->op->uniform);
}

// Games' groups also hand results on by stores that bypass the cache.
static Party party_of(const Checker *checker, const Step *step, const Uop *op)
{
    return (Party){
        .group = step->machine->group_index % UINT32_MAX + 1,
        .barriers = checker->barriers_passed[step->wave->index],
        .pc = program_pc(step->machine->launch->program, step->lifted->address),
        .wave = step->wave->index,
        .atomic = op->kind == UOP_ATOMIC ||
                  ((op->kind == UOP_LOAD || checker->guesses) && step->lifted->inst.memory.glc),
        .lanes_are_guessed = guess_picks_lanes(checker->guesses, step)};
}

// The bytes that an access has in its dword number n.
static unsigned bytes_within(uint64_t address, unsigned size, unsigned n)
{
    return low_bits(MIN(address % 4 + size - 4 * n, 4)) & (n ? 15 : 15 << address % 4);
}

static void visit_read(State *state, const Visit *v, const Read *read)
{
    Party now = read->party;
    bool alone = !(read->lanes & (read->lanes - 1));
    EACH_BIT (lane, alone ? read->lanes : distinct_readers(read->addresses, read->lanes)) {
        uint64_t address = read->addresses[lane];
        now.lane = lane;
        for (unsigned n = 0; 4 * n < address % 4 + read->size; n++) {
            now.bytes = bytes_within(address, read->size, n);
            read_cell(v, shadow_at(&state->cells, v->space, address / 4 + n, sizeof(Cell)), now,
                      address / 4 + n);
        }
    }
}

static void visit_write(State *state, const Visit *v, const Accessed *access, Party now)
{
    const Uop *op = access->op;
    EACH_BIT (lane, access->acting) {
        uint64_t address = access->addresses[lane], carried = 0;
        now.lane = lane;
        for (unsigned n = 0; 4 * n < address % 4 + op->access.bytes; n++, carried >>= 32) {
            now.bytes = bytes_within(address, op->access.bytes, n);
            if (op->kind == UOP_STORE && ACCESS_DATA + n < op->arg_count)
                carried |= step_value(v->step, arg_of(v->step, op, ACCESS_DATA + n), lane)
                           << 8 * (address % 4);
            write_cell(v, shadow_at(&state->cells, v->space, address / 4 + n, sizeof(Cell)), now,
                       address / 4 + n, carried, op->kind == UOP_STORE);
        }
    }
}

// Tells whether this access to LDS may join the list. If not, it empties the list first.
static bool may_wait(State *state, const Visit *v, Party now, bool reads)
{
    if (!unordered(&state->last, now, true)) {
        state->written = false;
        state->waiting.count = 0;
    }
    state->last = now;
    state->written |= !reads;
    if (!state->written && state->waiting.count < MOST_WAITING)
        return true;
    VEC_EACH (read, &state->waiting)
        visit_read(state, v, read);
    state->waiting.count = 0;
    return false;
}

static void visit(void *context, Checker *checker, const Accessed *access)
{
    State *state = context;
    if (!access->acting || cannot_race(access) ||
        guess_in_address(checker->guesses, access->step) == GUESS_VALUE)
        return;
    const Uop *op = access->op;
    const Visit v = {checker, access->step, op->access.space};
    Party now = party_of(checker, access->step, op);
    bool waits = v.space == SPACE_LDS && may_wait(state, &v, now, op->kind == UOP_LOAD);
    if (op->kind != UOP_LOAD) {
        visit_write(state, &v, access, now);
        return;
    }
    VEC_RESERVE(&state->waiting, state->waiting.count + 1);
    Read *read = &state->waiting.items[state->waiting.count];
    read->party = now;
    read->size = op->access.bytes;
    read->lanes = access->acting;
    memcpy(read->addresses, access->addresses, sizeof read->addresses);
    if (waits)
        state->waiting.count++;
    else
        visit_read(state, &v, read);
}

static void finish(void *context)
{
    State *state = context;
    shadow_free(&state->cells);
    VEC_FREE(&state->waiting);
}

const Listener race_listener = {sizeof(State), .access = visit, .finish = finish};
