// Which values rest on invented state. A finding that does says nothing about the shader.
#pragma once

#include "check/check.h"

typedef enum {
    GUESS_NONE,
    GUESS_PLACE, // where a buffer lies, or a group: arbitrary, but no two are the same
    GUESS_VALUE,
} GuessKind;

typedef struct Guesses Guesses;

// NULL where nothing was invented. All the rest take that, and then know of no guess.
Guesses *guesses_create(const Launch *launch);
void guesses_free(Guesses *guesses);
void guesses_start_wave(Guesses *guesses, const Wave *wave);
void guesses_follow(Guesses *guesses, const Step *step); // after the listeners have seen it

// These tell of the step in hand.
GuessKind guess_in_operands(const Guesses *guesses, const Step *step);
GuessKind guess_in_address(const Guesses *guesses, const Step *step);
bool guess_picks_lanes(const Guesses *guesses, const Step *step);

// Whether, with other values, this group might have come another way or used other parts of LDS.
bool guess_has_steered(const Guesses *guesses);

// Whether it might then have written this register, or LDS, before the step.
bool guess_may_have_written(const Guesses *guesses, const Step *step, Location at);
