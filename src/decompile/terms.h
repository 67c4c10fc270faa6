// The program as one graph of terms, each of which says what a value is in one lane of the wave.
//
// Every block runs, under the condition that the wave gets there, so a write is a choice between
// the new value and the old. That is exact. All that follows only drops what can't be seen.
#pragma once

#include "base/bits.h"
#include "decompile/decompile.h"
#include "flow/cfg.h"
#include "logic.h"

typedef uint32_t Ref; // a term's number, which is above those of its arguments; 0 for none

// A term is one of these, or a pure, float or memory micro-op. Floats are f32 or f64, by the type.
typedef enum {
    TERM_LOGIC = UOP_KIND_COUNT, // a BOOL: `when`
    TERM_SGPR,                   // imm, at entry
    TERM_VGPR,
    TERM_BUILT_IN,  // imm: its SpvBuiltIn times 4, plus a component
    TERM_PRESENT,   // the lane is an invocation
    TERM_LIVE,      // and no helper
    TERM_PARAMETER, // imm: from REG_ATTRIBUTE
    TERM_ATTRIBUTE, // imm: 4 * attribute + channel; (the VGPR of i)
    TERM_STRIDE,    // of resource imm, in dwords
    TERM_ANY,       // in the wave, like BALLOT and FIRST: of `when`
    TERM_QUAD_ANY,
    TERM_FIRST, // (value) in the first such lane
    TERM_FSUB,
    TERM_FDIV,
    TERM_FRACT,
    TERM_CLAMP,
    TERM_IS_NAN,
    TERM_FROM_HALF, // half imm of a dword
    TERM_HALVES,    // two floats as a dword
    TERM_WAVE_BARRIER,
    TERM_PHI,    // carried value imm, at the top of a trip
    TERM_RESULT, // and after its loop
    TERM_LOOP,   // imm; it follows the terms of its body
    TERM_LOST,   // what only the whole wave's run of loop imm could give
} LaneTermKind;

// The arguments of a memory op, and of an IMAGE.
enum { ARG_ELEMENT, ARG_INDEX, ARG_DATA, ARG_COMPARED };
enum { ARG_X = 1, ARG_LEVEL = 4, ARG_REFERENCE, ARG_EXTRA, TERM_ARGS = 12 };

typedef enum {
    TEXEL_SAMPLE, // ARG_LEVEL is a bias, if there is one
    TEXEL_LEVEL,
    TEXEL_GRADIENTS, // ARG_EXTRA has three across, then three down
    TEXEL_GATHER,
    TEXEL_FETCH,
    TEXEL_SIZE,
    TEXEL_LEVELS,
    TEXEL_STORE, // of ARG_EXTRA's four
} TexelAction;

typedef struct {
    // Terms that are equal in these are one term.
    uint16_t kind;
    uint8_t type;   // UopType; a mask is a number
    uint8_t action; // a Rounding, a TexelAction or an AtomicKind; of a SELECT, whether it's a write
    Logic when;     // a SELECT's condition, or where an access is made
    uint32_t resource;
    uint32_t epoch; // of an access to what may change; else 0
    uint64_t imm;
    Ref args[TERM_ARGS];

    bool uniform;
    bool fixed;    // throughout a draw
    bool is_mask;  // on some path
    bool is_float; // by how it's made
    bool of_lane;  // it depends on nothing but the lane's number
    uint16_t reg;  // that first held it, plus 1; a VGPR's is past SCALAR_COUNT
    uint32_t pc, loop;
} LaneTerm;

typedef enum { VIEW_FLOAT, VIEW_UINT, VIEW_INT, VIEW_COUNT } NumberView;

typedef struct {
    BoundKind kind;
    Ref words[12];
    Ref element; // what they depend on, if they aren't fixed
    Ref offset;  // of typed elements, in their records
    uint32_t format;
    TextureType shape;
    bool compares;

    uint32_t pc;
    bool is_written;
    NumberView texels;
    uint32_t votes[VIEW_COUNT];
    char *name;
    uint32_t binding; // plus 1, once it's declared
} ShaderResource;

// A register that a loop changes.
typedef struct {
    Ref phi, result;
    Ref first, next, last; // at entry; where the loop goes on; and wherever a trip ends
    bool is_needed, is_float;
    uint32_t key; // for hints
} Carried;

typedef struct {
    uint32_t parent, head; // a loop, and its first block
    bool by_lane;          // each lane leaves when it has nothing more to do
    bool has_effects;
    Logic alive, repeats;
    Ref first_term;
    Words carried;
} TermLoop;

// What an attempt learns for the next, about a loop or a register that it carries.
enum {
    HINT_WHOLE_WAVE = 1, // no lane may leave early
    HINT_KEEPS_EXEC = 2,
    HINT_MASKS_GROW = 4,    // a trip may turn lanes on
    HINT_COMPANY = 8,       // it reaches other lanes, so all that would enter it must
    HINT_MASK = 16,         // the register is one
    HINT_CHANGES_EXEC = 32, // though it seemed to keep it
    HINT_RUNS_ONCE = 64,    // as with a call, whose return might have gone anywhere
    HINT_SEEN = 128,        // keeps an entry from being NULL
};

enum { REGISTER_COUNT = SCALAR_COUNT + VECTOR_COUNT };

typedef struct Decompiler {
    Machine *machine;
    const Launch *launch;
    const Usage *usage;
    Cfg cfg;
    Map hints;
    bool tries_again, knows_more;
    char *refusal;

    Logics logics;
    VEC(LaneTerm) terms;
    Map by_content;
    VEC(ShaderResource) resources;
    VEC(TermLoop) loops; // the first stands for the whole program
    VEC(Carried) carried;

    // The state of the walk.
    Ref registers[REGISTER_COUNT]; // 0 until touched
    Logic exec, survivors;
    Logic present, live;
    Logic path;    // that the wave gets here, from the top of the innermost loop
    Logic assumed; // that it got to that loop
    uint32_t pc, loop, epoch;
    enum { LDS_SETTLED, LDS_READ, LDS_WRITTEN } lds;
    Logic exported[EXPORT_TARGETS];
    bool packed[EXPORT_TARGETS];
    uint32_t export_pcs[EXPORT_TARGETS];
    uint8_t weights[ATTRIBUTE_COUNT]; // the VGPR of each one's i
    Wave *probes;                     // see entry.c
} Decompiler;

static inline const LaneTerm *term_at(const Decompiler *d, Ref ref)
{
    return &d->terms.items[ref];
}

static inline unsigned lane_count(const Decompiler *d)
{
    return d->launch->program->target.wave_size;
}

static inline UopType mask_type(const Decompiler *d)
{
    return lane_count(d) == 64 ? TYPE_B64 : TYPE_B32;
}

static inline bool has_effect(const LaneTerm *term)
{
    return term->kind == UOP_STORE || term->kind == UOP_ATOMIC || term->kind == UOP_BARRIER ||
           term->kind == TERM_WAVE_BARRIER ||
           (term->kind == UOP_IMAGE && term->action == TEXEL_STORE);
}

#define BOTH(f, g) logic_and(&d->logics, f, g)
#define EITHER(f, g) logic_or(&d->logics, f, g)
#define NOT(f) logic_not(&d->logics, f)
#define GIVEN(f, known) logic_given(&d->logics, f, known)
#define IMPLIES(known, f) logic_implies(&d->logics, known, f)

// decompile.c. A refusal gives up the readable form; it returns a stand-in so the walk can go on.
Ref refuse(Decompiler *d, const char *why);
unsigned hints_for(const Decompiler *d, uint32_t key);
void add_hint(Decompiler *d, uint32_t key, unsigned hint);

// terms.c
Ref term_add(Decompiler *d, LaneTerm term);
Ref term_constant(Decompiler *d, UopType type, uint64_t bits);
Ref term_number(Decompiler *d, uint32_t bits);
bool term_is_constant(const Decompiler *d, Ref ref, uint64_t *bits);
bool term_equals(const Decompiler *d, Ref ref, uint64_t bits);
Ref term_of_logic(Decompiler *d, Logic f);
Logic term_logic(Decompiler *d, Ref ref);
Ref term_select(Decompiler *d, Logic condition, Ref a, Ref b, bool is_write);
Ref term_given(Decompiler *d, Ref ref, Logic known); // less the choices that `known` settles

// masks.c
Ref term_ballot(Decompiler *d, Logic f);
Logic mask_logic(Decompiler *d, Ref number);
Logic any_lane(Decompiler *d, Logic f);
Logic whole_quads(Decompiler *d, Logic f);
Ref term_lane(Decompiler *d);
Ref term_shuffle(Decompiler *d, Ref value, Ref lane);
Ref simplest_of_lane(Decompiler *d, Ref ref);
bool stays_in_quad(const Decompiler *d, Ref lane);

// integers.c and floats.c. Each makes the simplest term that it can. `b` may be 0.
Ref term_op(Decompiler *d, UopKind kind, Ref a, Ref b);
Ref term_op_by(Decompiler *d, UopKind kind, Ref a, uint64_t b);
Ref dword_index(Decompiler *d, Ref bytes);
Ref term_float(Decompiler *d, unsigned kind, Ref a, Ref b, Ref c);
Ref term_of_float_op(Decompiler *d, const Uop *op, const Ref *args);
Ref term_of_float_call(Decompiler *d, const UopList *function, const Ref *args); // or 0
Ref term_from_half(Decompiler *d, Ref dword, bool high);

// evaluate.c: a value in the machine's state, if `leaf` were `value`.
bool term_evaluate(const Decompiler *d, Ref ref, Ref leaf, uint64_t value, uint64_t *bits);
uint64_t fold_op(UopKind kind, UopType type, UopType source, uint64_t a, uint64_t b);
bool resource_words(const Decompiler *d, const ShaderResource *resource, uint32_t element,
                    uint32_t words[12]);

// entry.c
void enter_program(Decompiler *d);
Ref entry_value(Decompiler *d, unsigned reg);

// registers.c. `reg` is a scalar's number, or a vector's plus SCALAR_COUNT.
Logic wave_knows(Decompiler *d);
Logic lane_knows(Decompiler *d); // where its bit of EXEC is set
Logic acting(Decompiler *d, Logic enable);
Ref read_register(Decompiler *d, unsigned reg, Logic known);
Ref read_mask(Decompiler *d, unsigned reg, Logic known);
void write_register(Decompiler *d, unsigned reg, Ref value, Logic enable);
void write_mask(Decompiler *d, unsigned reg, Ref value);
Ref read_operand(Decompiler *d, const Operand *operand, unsigned n, Logic known);

// instruction.c gives the argument of the op that changes the flow, or 0.
Ref walk_instruction(Decompiler *d, const CfgInst *at, uint32_t mode);

// flow.c
void walk_program(Decompiler *d);

// resources.c
Ref descriptor_element(Decompiler *d, const ShaderResource *resource); // 0 if its words are fixed
uint32_t find_resource(Decompiler *d, ShaderResource wanted);
void name_resource(Decompiler *d, ShaderResource *resource);
void describe_resource(Decompiler *d, const ShaderResource *resource, Text *text);

// accesses.c. A place is an access's term, but for its kind and data.
LaneTerm buffer_place(Decompiler *d, const Inst *inst, unsigned dword, Ref *bytes);
LaneTerm address_place(Decompiler *d, Space space, Ref address, Ref *bytes);
Ref add_load(Decompiler *d, LaneTerm place, unsigned dword, bool is_scalar);
Ref add_effect(Decompiler *d, LaneTerm effect);
void walk_constants_load(Decompiler *d, const Inst *inst);
void walk_typed_load(Decompiler *d, const Inst *inst);

// images.c
void walk_image(Decompiler *d, const Inst *inst);
unsigned shape_axes(TextureType shape); // a layer counts
