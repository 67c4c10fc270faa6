// GLSL for a person: one invocation's view of a shader, lowered from the same micro-ops.
#pragma once

#include "cpu/machine.h"
#include "flow/usage.h"
#include "glsl/listing.h"

typedef enum {
    BOUND_BUFFER,   // what a V# covers
    BOUND_TABLE,    // what lies behind a pointer that is the same throughout a draw
    BOUND_ELEMENTS, // a V#'s elements as a typed load converts them
    BOUND_TEXTURE,  // a T#, and the S# that it is sampled with
    BOUND_IMAGE,    // a T# that is stored to
    BOUND_SHARED,   // this and the next have no binding
    BOUND_ANYWHERE, // memory behind a pointer that varies
} BoundKind;

typedef struct {
    SpirvListing lines;
    char *why_exact; // NULL, unless the lines are the exact form, which has no such bindings
    struct Decompiler *work;
} Decompiled;

// The machine is at step 0, and outlives the result. `usage` names the resources, and may be NULL.
bool decompile(Machine *machine, const Usage *usage, Decompiled *decompiled, Error *error);
void decompiled_free(Decompiled *decompiled); // in either case

// What a binding of set 0 stands for in the machine's state.
typedef struct {
    BoundKind kind;
    uint32_t pc; // of the first instruction that uses it
    bool is_array;
    uint32_t words[12]; // a pointer, a V#, or a T# and then an S#
} BoundWords;

// False past the last binding. The words are 0 where the state has no such element.
bool decompiled_binding(const Decompiled *decompiled, uint32_t binding, uint32_t element,
                        BoundWords *bound);
