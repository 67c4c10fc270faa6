// Accesses to the same bytes with nothing to order them: between waves a race, and between the
// lanes of one wave a reliance on lockstep.
//
// Only barriers order accesses here. Atomics don't race with each other or with loads that bypass
// the cache, and neither do stores of the same value.
#include "race_cells.h"

// A read that has yet to be put in its cells.
typedef struct {
    Party party;
    unsigned size;
    uint64_t lanes;
    uint32_t high, low[MAX_LANES]; // of the addresses
} Read;

typedef VEC(Read) Reads;

// Reads matter only where something writes, and most buffers are only read, as is LDS between many
// pairs of barriers. So they wait in a list until something does. When LDS's list is full it's
// emptied into the cells, and a buffer's is forgotten.
enum { MOST_WAITING_IN_LDS = 1024, MOST_WAITING_IN_BUFFER = 256 };

typedef struct {
    enum { READS_WAIT, READS_FORGOTTEN, READS_KEPT } fate;
    Reads waiting;
} BufferReads;

typedef struct {
    RaceCells cells;
    Party last;   // to access LDS
    bool written; // LDS, since the last barrier
    Reads waiting;
    VEC(BufferReads) buffers; // as the launch lists them
} State;

// Scratch is each lane's own, and nothing writes what the loader has made.
static bool cannot_race(const Accessed *access)
{
    const Buffer *first = access->buffer;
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

// Its addresses differ only in their low dwords.
static void add_waiting(Reads *waiting, Party party, const Accessed *access)
{
    VEC_RESERVE(waiting, waiting->count + 1);
    Read *read = &waiting->items[waiting->count++];
    read->party = party;
    read->size = access->op->access.bytes;
    read->lanes = access->acting;
    read->high = access->rows.high[__builtin_ctzll(access->acting)];
    memcpy(read->low, access->rows.low, sizeof read->low);
}

OUT_OF_LINE static void visit_waiting(const RaceVisit *v, Reads *waiting)
{
    VEC_EACH (read, waiting) {
        uint32_t high[MAX_LANES];
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            high[lane] = read->high;
        visit_read(v, read->party, (AddressRows){read->low, high}, read->lanes, read->size);
    }
    waiting->count = 0;
}

// These two tell whether the access can be put off. If not, the cells are brought up to date.
static bool puts_off_in_lds(State *state, const RaceVisit *v, Party now, const Accessed *access)
{
    if (!unordered(&state->last, &now, true)) {
        state->written = false;
        state->waiting.count = 0;
    }
    state->last = now;
    state->written |= access->op->kind != UOP_LOAD;
    if (state->written || state->waiting.count == MOST_WAITING_IN_LDS) {
        visit_waiting(v, &state->waiting);
        return false;
    }
    add_waiting(&state->waiting, now, access);
    return true;
}

static BufferReads *reads_of(State *state, const Launch *launch, const Buffer *buffer)
{
    while (state->buffers.count < launch->buffers.count)
        VEC_PUSH(&state->buffers, (BufferReads){0});
    return &state->buffers.items[buffer - launch->buffers.items];
}

static void keep_reads(State *state, const RaceVisit *v, const Buffer *buffer, bool writes)
{
    if (!buffer)
        return;
    BufferReads *reads = reads_of(state, v->step->machine->launch, buffer);
    if (reads->fate == READS_FORGOTTEN) {
        v->checker->needs_all_reads |= writes;
    } else if (reads->fate == READS_WAIT) {
        visit_waiting(v, &reads->waiting);
        VEC_FREE(&reads->waiting);
        reads->fate = READS_KEPT;
    }
}

static bool puts_off_in_memory(State *state, const RaceVisit *v, Party now, const Accessed *access)
{
    const Launch *launch = v->step->machine->launch;
    bool writes = access->op->kind != UOP_LOAD;
    if (!access->is_inside) {
        EACH_BIT (lane, access->acting) {
            uint64_t first = address_in(access->rows, lane);
            uint64_t last = first + access->op->access.bytes - 1;
            keep_reads(state, v, launch_buffer_at(launch, first), writes);
            keep_reads(state, v, launch_buffer_at(launch, last), writes);
        }
    } else if (writes) {
        keep_reads(state, v, access->buffer, true);
    } else {
        BufferReads *reads = reads_of(state, launch, access->buffer);
        if (reads->waiting.count == MOST_WAITING_IN_BUFFER) {
            VEC_FREE(&reads->waiting);
            reads->fate = READS_FORGOTTEN;
        }
        if (reads->fate == READS_WAIT)
            add_waiting(&reads->waiting, now, access);
        return reads->fate != READS_KEPT;
    }
    return v->checker->needs_all_reads;
}

OUT_OF_LINE static void visit(State *state, Checker *checker, const Accessed *access)
{
    const Uop *op = access->op;
    const RaceVisit v = {&state->cells, checker, access->step, op->access.space};
    Party now = party_of(checker, access->step, op);
    if (v.space == SPACE_LDS && puts_off_in_lds(state, &v, now, access))
        return;
    if (v.space == SPACE_GLOBAL && !checker->keeps_all_reads &&
        puts_off_in_memory(state, &v, now, access))
        return;
    if (op->kind == UOP_LOAD)
        visit_read(&v, now, access->rows, access->acting, op->access.bytes);
    else
        visit_write(&v, now, access);
}

static bool is_forgotten(const State *state, const Accessed *access)
{
    if (access->op->kind != UOP_LOAD || !access->buffer || !access->is_inside)
        return false;
    size_t index = access->buffer - access->step->machine->launch->buffers.items;
    return index < state->buffers.count && state->buffers.items[index].fate == READS_FORGOTTEN;
}

static void consider(void *state, Checker *checker, const Accessed *access)
{
    if (access->acting && !cannot_race(access) && !is_forgotten(state, access) &&
        guess_in_address(checker->guesses, access->step) != GUESS_VALUE)
        visit(state, checker, access);
}

static void finish(void *context)
{
    State *state = context;
    race_cells_free(&state->cells);
    VEC_FREE(&state->waiting);
    VEC_EACH (reads, &state->buffers)
        VEC_FREE(&reads->waiting);
    VEC_FREE(&state->buffers);
}

const Listener race_listener = {sizeof(State), .access = consider, .finish = finish};
