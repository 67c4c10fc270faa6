// Finds the steps whose faults can look like those of a given one: what it reads, and what reads
// it.
#include "slice.h"

enum { MOST_DEPTH = 3, READER_REACH = 256 };

typedef struct {
    const GroupHistory *history;
    const SuspectStep *centre;
    Suspects found;
} Neighbourhood;

static bool works_on_masks(const GroupHistory *history, const MatchedStep *step)
{
    const GuestResult *value = step_values(history, step);
    return step->is_branch || (step->value_count && value->at.in == IN_SCALAR &&
                               (value->is_mask || value->at.first == REG_SCC));
}

// An instruction in a loop is taken once before the centre and once after it.
static bool add_neighbour(Neighbourhood *n, const MatchedStep *step)
{
    bool is_new = n->found.count < MOST_NEIGHBOURS && step->address != n->centre->step->address &&
                  !is_partial_result(step->opcode);
    VEC_EACH (other, &n->found)
        is_new &= other->step->address != step->address ||
                  (other->step < n->centre->step) != (step < n->centre->step);
    if (is_new)
        VEC_PUSH(&n->found,
                 (SuspectStep){works_on_masks(n->history, step) ? SUSPECT_CONTROL : SUSPECT_UNSURE,
                               step, .lanes = n->centre->lanes});
    return is_new;
}

// Every vector instruction reads EXEC, but only scalar code makes anything of it.
static bool is_operand(const MatchedStep *step, Location read)
{
    return read.in != IN_SCALAR || read.first != REG_EXEC || step->is_branch ||
           opcode_info(step->opcode)->encoding <= ENC_SOPC;
}

static bool is_beyond_doubt(const MatchedStep *step, const GuestResult *value)
{
    return value->presence == PRESENCE_CLEAR && !value->lacking && !value->is_repeat &&
           !value->is_mask && !may_be_unused(step->opcode);
}

static void add_writers(Neighbourhood *n, const MatchedStep *step, unsigned depth)
{
    for (uint32_t i = 0; i < step->read_count && depth < MOST_DEPTH; i++) {
        const MatchedStep *writer = is_operand(step, n->history->reads.items[step->first_read + i])
                                        ? history_writer(n->history, step, i)
                                        : NULL;
        if (writer && !is_beyond_doubt(writer, step_values(n->history, writer)) &&
            add_neighbour(n, writer))
            add_writers(n, writer, depth + 1);
    }
}

static bool reads_location(const GroupHistory *history, const MatchedStep *step, Location at)
{
    for (uint32_t i = 0; i < step->read_count; i++) {
        Location read = history->reads.items[step->first_read + i];
        if (locations_overlap(read, at) && is_operand(step, read))
            return true;
    }
    return false;
}

static bool writes_location(const GroupHistory *history, const MatchedStep *step, Location at)
{
    for (uint32_t i = 0; i < step->value_count; i++)
        if (locations_overlap(step_values(history, step)[i].at, at))
            return true;
    return false;
}

static void add_readers(Neighbourhood *n, const MatchedStep *step, unsigned depth)
{
    const GroupHistory *history = n->history;
    size_t after = step - history->steps.items + 1;
    for (uint32_t i = 0; i < step->value_count && depth < MOST_DEPTH; i++) {
        Location at = step_values(history, step)[i].at;
        for (size_t k = after; k < MIN(after + READER_REACH, history->steps.count); k++) {
            const MatchedStep *later = &history->steps.items[k];
            if (later->wave != step->wave)
                continue;
            // Where a result is lacked, the store has had its turn as a suspect of its own.
            bool is_store = later->is_export || later->stored.count;
            if (!(is_store && n->centre->kind == SUSPECT_LACKED) &&
                reads_location(history, later, at) && add_neighbour(n, later) &&
                works_on_masks(history, later))
                add_readers(n, later, depth + 1);
            if (writes_location(history, later, at))
                break;
        }
    }
}

// The next time round a loop, its operands come from other instructions.
static const MatchedStep *next_time(const GroupHistory *history, const MatchedStep *step)
{
    for (const MatchedStep *later = step + 1; later < history->steps.items + history->steps.count;
         later++)
        if (later->address == step->address && later->wave == step->wave)
            return later;
    return NULL;
}

// A block that the module leaves out looks like any of its instructions left out.
static void add_guards(Neighbourhood *n)
{
    bool has_branch = false, has_mask = false;
    for (const MatchedStep *step = n->centre->step;
         step-- > n->history->steps.items && !(has_branch && has_mask);) {
        if (step->wave != n->centre->step->wave)
            continue;
        bool masks = writes_location(n->history, step, (Location){IN_SCALAR, REG_EXEC, 1});
        if ((step->is_branch && !has_branch) || (masks && !has_mask))
            add_neighbour(n, step);
        has_branch |= step->is_branch;
        has_mask |= masks;
    }
}

Suspects neighbours_of(const GroupHistory *history, const SuspectStep *centre)
{
    Neighbourhood n = {history, centre, {0}};
    const MatchedStep *again = next_time(history, centre->step);
    add_writers(&n, centre->step, 0);
    if (again)
        add_writers(&n, again, 0);
    add_guards(&n);
    add_readers(&n, centre->step, 0);
    return n.found;
}

Suspects feeders_of(const GroupHistory *history, const SuspectStep *centre)
{
    Neighbourhood n = {history, centre, {0}};
    add_writers(&n, centre->step, 1);
    return n.found;
}
