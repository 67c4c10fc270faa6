// Lowers instructions' micro-ops to SPIR-V, for any driver. An invocation is a lane, and a
// workgroup is whole waves, along x.
//
// A register is a Private variable with its own name, made on first use and 0 at first. So a driver
// writes its instructions into one function, and then, knowing which registers they touched, a
// `main` that calls emit_start, gives those their values, and calls the function.
//
// An instruction may hold barriers, so all of a workgroup must reach it together.
#pragma once

#include "spirv/arena.h"
#include "spirv/lowering.h"
#include "spirv/writer.h"

typedef struct Emitter Emitter;

enum { EMIT_MAX_PARTS = 16 };

// Each is called in the midst of an instruction, before it writes a register. Any may be NULL.
typedef struct {
    // `outside` is a bool: this lane's access is one that faults. It reads 0 and writes nothing.
    void (*fault)(Emitter *e, const Uop *access, SpvId outside);
    void (*event)(Emitter *e, EventKind kind, SpvId value);
    // Lowers an IMAGE op, whose arguments emit_arg gives, and sets each dword of its result.
    void (*image)(Emitter *e, const Uop *op, SpvId dwords[EMIT_MAX_PARTS]);
    // `predicate` and this lane's bit of EXEC, from a driver that has a cheaper way than their AND.
    SpvId (*predicate_and)(Emitter *e, SpvId exec_bit);
    void *context;
} EmitHooks;

typedef struct {
    Target target;
    Lowering lowering;
    DeviceFacts facts;
    const Arena *arena;
    uint32_t arena_binding; // in set 0
    unsigned waves;         // in a workgroup
    bool concurrent;        // other waves may be using memory meanwhile
    bool lds_is_shared;     // LDS is shared memory, which the driver fills, and not in the arena
    bool mark_masks;        // OpLine's column says which instructions apply the mask
    // Under `subgroup` and `bool`, lanes have scalars and branches of their own. With this they are
    // joined after each instruction, so that the driver sees one wave. What the lanes know besides
    // is then in the scalars from REG_LOWERING, to be kept like the rest, but not compared.
    bool lockstep;
    EmitHooks hooks;
} EmitOptions;

enum { REGISTER_READ = 1, REGISTER_WRITTEN = 2 };

struct Emitter {
    SpvWriter *w;
    EmitOptions options;

    // Set by the driver, or 0 for true: a bool, the same throughout a wave, without which the next
    // instructions write no register or memory. They still take part in barriers.
    SpvId predicate;
    // Set by the driver, or 0 for the first: a Private u32 that says which copy of LDS and scratch.
    SpvId group_variable;

    // What instructions have done so far to each register. A masked write reads too.
    uint8_t scalar_use[SCALAR_COUNT], vector_use[VECTOR_COUNT];
    // The most loop trips that the instructions so far take, if each runs once.
    uint64_t trips;

    const UopList *uops; // the instruction being lowered, or the last
    struct EmitState *state;
};

// The op that changes the flow, or NULL, and its argument: a BRANCH's bool or a JUMP's u64.
typedef struct {
    const Uop *op;
    SpvId value;
} EmitFlow;

Emitter *emitter_create(SpvWriter *w, const EmitOptions *options);
void emitter_free(Emitter *e);

// Appends an instruction, under an OpLine whose line is `pc`. Its flow is left to the driver.
EmitFlow emit_instruction(Emitter *e, const UopList *uops, uint32_t pc);

// Values of the instruction in `e->uops`, by its op's index or as an op's argument. A BOOL is a
// bool, a B32 a u32 and a B64 a u64. How a MASK is held depends on the lowering.
SpvId emit_value(const Emitter *e, unsigned op);
SpvId emit_arg(const Emitter *e, const Uop *op, unsigned n);

// Opens `main`, once all else that uses the emitter has been written.
void emit_start(Emitter *e);

// ---- For a driver's own code. None of it heeds `predicate` or counts as a use.

void emit_driver_line(Emitter *e); // tells listings that what follows is no instruction's

// A register as a u32, SCC included. Set scalars from the highest down, all that have any use.
SpvId emit_scalar(Emitter *e, unsigned reg);
SpvId emit_vector(Emitter *e, unsigned reg);
void emit_set_scalar(Emitter *e, unsigned reg, SpvId value);
void emit_set_vector(Emitter *e, unsigned reg, SpvId value);

SpvId emit_constant(Emitter *e, UopType type, uint64_t bits); // a B32 or B64, for a register
SpvId emit_hidden_one(Emitter *e); // 1, which the driver's compiler can't know

SpvId emit_lane(Emitter *e);
SpvId emit_wave_index(Emitter *e); // in the workgroup

// These span the real wave under any lowering.
SpvId emit_ballot(Emitter *e, SpvId condition); // a u32 in wave32, or a vector of two
SpvId emit_any(Emitter *e, SpvId condition);
SpvId emit_shuffle(Emitter *e, SpvId value, SpvId lane);
void emit_wave_barrier(Emitter *e);

SpvId emit_any_in_group(Emitter *e, SpvId condition);
bool emit_waves_need_barriers(const Emitter *e); // whether instructions hold workgroup barriers

// A pointer to dword `index` of the arena, or of this group's LDS.
SpvId emit_arena_word(Emitter *e, SpvId index);
SpvId emit_lds_word(Emitter *e, SpvId index);

// A PURE or FLOAT function's id in this module, and the type that holds a micro-op's value.
SpvId emit_function(Emitter *e, const UopList *function);
SpvId emit_type(Emitter *e, UopType type);
