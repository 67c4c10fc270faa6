// A scene: trials with one set-up as a whole shader, with all that it starts from. A launch and a
// script are both made from it.
#pragma once

#include "coder.h"
#include "cpu/machine.h"
#include "image/texture.h"

// How much of the trials a scene has. Cutting it down leaves each lane's values as they were.
typedef struct {
    unsigned first_round, rounds;
    unsigned first_lane, threads;
    bool witnesses;   // are kept too
    uint64_t dropped; // as in a Coder
} Cut;

typedef enum { MEMORY_IN, MEMORY_OUT, MEMORY_DATA, MEMORY_PICTURE, MEMORY_COUNT } SceneMemory;

// What is the same for every scene of an audit.
typedef struct {
    Target target;
    uint64_t seed;
    uint32_t spared; // as in a Coder
} Casting;

typedef struct {
    Casting casting;
    Setup setup;
    Cut cut;
    Words code;
    VEC(CodeRange) spans; // of each trial
    uint32_t constructs;  // of a generated program
    unsigned statements;
    bool has_scratch;

    uint32_t sgprs[S_GROUP];
    Words memory[MEMORY_COUNT]; // any may be empty
    TextureShape shape;         // of the picture
    uint32_t tsharp[8];
    bool has_pattern;
    uint32_t attributes[INPUT_COUNT][3];

    // Set by scene_start.
    Program *program;
    Launch launch;
} Scene;

enum { PATTERN_SEED = 1, SCRATCH_BYTES = 64, CONTROLLED_ATTRIBUTE = 3 };

const char *memory_name(SceneMemory memory);
uint64_t memory_address(SceneMemory memory);

Cut whole_cut(const Setup *setup);
void scene_make(Scene *scene, Casting casting, const AuditTrial *const *trials, size_t count,
                Cut cut);
void scene_free(Scene *scene);

// A machine at step 0, for the caller to free before the scene changes or starts again.
Machine *scene_start(Scene *scene, Error *error);

// ---- operands.c

// The record of a lane, or of the wave.
enum { OF_THE_WAVE = 255 };
void draw_record(const Scene *scene, unsigned round, unsigned lane, uint32_t record[INPUT_COUNT]);
void draw_memory(const Scene *scene, Words *words);
void draw_attributes(Scene *scene);

// ---- script.c

// Zeroes the memory that the interpreter doesn't read, so that a script can leave it out.
bool scene_prune(Scene *scene, Error *error);

// Of a scene that has started. It expects the right values where `actual`, or NULL, has others.
bool scene_write_script(const Scene *scene, const char *name, const Machine *actual, Text *script,
                        Error *error);
