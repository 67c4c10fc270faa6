// Makes up the registers, tables, buffers and images that a shader needs and its dump lacks.
//
// A search on the interpreter finds a few states that between them run all the code that it can
// reach, and let each result show in an output. States are numbered by their seed. For one program,
// launch and options, a seed always gives the same state, and all states have the same buffers.
#pragma once

#include "flow/usage.h"
#include "image/texture.h"
#include "launch/launch.h"

// What the descriptor of the instruction at `pc` must be in every state, as when a translator has
// compiled it in. A capture's descriptor, and what the code itself puts in one, stay as they are.
typedef struct {
    uint32_t pc;
    bool has_stride, has_format, has_number, has_selects;
    uint32_t stride;
    TexelFormat format; // with `has_number` alone, only its number format counts
    uint8_t selects[4]; // SELECT_ZERO and so on

    bool swizzled, adds_lane;           // a V#'s
    uint8_t element_size, index_stride; // as a swizzled V# holds them
    TextureType type;                   // a T#'s; 0 for any
    bool unnormalized, degamma;         // an S#'s
} DescriptorRule;

typedef struct {
    unsigned reg;
    uint32_t value;
} FixedSgpr;

// A zeroed one leaves everything to the search. The launch's own threads, groups, LDS, RSRC words,
// pixel inputs, triangle, buffers and presets are always kept.
typedef struct {
    VEC(DescriptorRule) rules; // copied, like the next
    VEC(FixedSgpr) fixed_sgprs;

    bool has_group_ids;   // if not, the code tells
    int group_sgprs[4];   // that get group x, y, z and the group's size; -1 for none
    bool first_is_enough; // stop at the first state that runs to its end
} InventOptions;

// The values in a state's floats and free integers. Counts, tags and addresses have their own.
typedef enum {
    VALUES_PLAIN,  // distinct and near 1; those of lanes have both signs
    VALUES_SIGNED, // those that a wave shares have both signs too
    VALUES_FEW,    // zeros, ones and equal values
    VALUES_LARGE,
    VALUES_EDGE, // NaN, infinities, denormals, the largest integers, and indices out of range
    VALUE_KIND_COUNT,
} ValueKind;

typedef struct {
    uint64_t seed;
    ValueKind values;
    bool is_edge;
    bool ends; // false only if every state that was tried faults or runs on; then it's the only one
    uint64_t steps;
} InventedState;

typedef struct Invention Invention;

// The launch needn't be prepared, and is copied. With all its threads 0, the code tells the group's
// shape. The program and the presets' context must outlive the result.
Invention *invent_search(const Launch *launch, const Program *program, const InventOptions *options,
                         Error *error);
void invention_free(Invention *invention);

// The states that were kept, in order of worth. Their seeds count from 1, and there's at least one.
size_t invent_state_count(const Invention *invention);
InventedState invent_state_at(const Invention *invention, size_t index);

// Makes `launch` a prepared copy of the one that was searched, with the state of any seed. A seed
// that wasn't kept varies one that was. Free the launch in either case.
bool invent_launch(Invention *invention, uint64_t seed, Launch *launch, Error *error);

bool invent_is_empty(const Invention *invention); // the launch lacked no value

// Whether a kept state runs the instruction at `pc`; for a vector one, with a lane on.
bool invent_reaches(const Invention *invention, uint32_t pc);

// The tree of user SGPRs, tables, descriptors, buffers and images, with how each is used.
const Usage *invent_usage(const Invention *invention);

// ---- For a launch that lives on, as a session's does.

// Puts a state in the launch that was searched, in place of any earlier one. What has been added to
// the launch since then stays on top. It has to be prepared again.
bool invent_apply(Invention *invention, uint64_t seed, Launch *launch, Error *error);

// Whether that launch still has the stage, threads, groups and stage words of the states.
bool invent_suits(const Invention *invention, const Launch *launch);

// Takes all that was invented out of it again. It needs no program.
void invent_withdraw(const Invention *invention, Launch *launch);

// Appends the set-up commands that give the state which was last applied.
void invent_write_script(const Invention *invention, Text *text);
