// Barriers that not all of a group's waves reach. The hardware lets both kinds pass: a wave that
// has ended isn't waited for, and any s_barrier matches any other.
#include "checker.h"

typedef struct {
    uint32_t most_passed; // by any wave so far
    uint32_t first_wave;  // to reach that barrier
    uint64_t address;

    bool has_ended; // the wave that ended after the fewest barriers
    uint32_t ended_wave;
    uint64_t end_address;
} Meetings;

static void start_wave(void *state, Checker *checker, const Wave *wave)
{
    *(Meetings *)state = (Meetings){0};
    checker->barriers_passed[wave->index] = 0;
    checker->last_barrier[wave->index] = 0;
}

static void arrive(Meetings *meetings, Checker *checker, const Step *step)
{
    uint32_t wave = step->wave->index, number = ++checker->barriers_passed[wave];
    bool is_real = !guess_has_steered(checker->guesses);
    checker->last_barrier[wave] = step->lifted->address;
    if (is_real && meetings->has_ended && checker->barriers_passed[meetings->ended_wave] < number)
        blame(report(checker, step, FINDING_BARRIER, meetings->end_address,
                     "wave %u never reaches this barrier", meetings->ended_wave),
              meetings->end_address, "it ended at");
    if (number > meetings->most_passed) {
        meetings->most_passed = number;
        meetings->first_wave = wave;
        meetings->address = step->lifted->address;
    } else if (is_real && meetings->address != step->lifted->address) {
        blame(report(checker, step, FINDING_BARRIER, ANY_CAUSE,
                     "the group's waves meet at different barriers"),
              meetings->address, "wave %u waits at", meetings->first_wave);
    }
}

static void end(Meetings *meetings, Checker *checker, const Step *step)
{
    if (checker->barriers_passed[step->wave->index] < meetings->most_passed)
        blame(report(checker, step, FINDING_BARRIER, step->lifted->address,
                     "this wave ends without reaching a barrier"),
              meetings->address, "wave %u waits at", meetings->first_wave);
    else if (!meetings->has_ended) {
        meetings->has_ended = true;
        meetings->ended_wave = step->wave->index;
        meetings->end_address = step->lifted->address;
    }
}

static void meet(void *state, Checker *checker, const Step *step)
{
    if (step->lifted->inst.opcode == OP_s_barrier)
        arrive(state, checker, step);
    else if (step->machine->wave_count > 1 && !guess_has_steered(checker->guesses))
        end(state, checker, step);
}

const Listener barrier_listener = {sizeof(Meetings), start_wave, .meet = meet};
