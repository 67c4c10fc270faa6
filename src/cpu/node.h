// Compiling micro-ops to threaded code. A node is an op whose operands have no offsets yet.
//
// block.c walks the instructions; instruction.c, term*.c, call.c and access.c choose their
// handlers; guard.c adds the tests that a run's plan calls for; optimise.c removes what's needless;
// chain.c and link.c make chains; layout.c gives out offsets.
#pragma once

#include "cpu/skim.h"
#include "engine.h"

typedef enum {
    PLACE_NONE,
    PLACE_SCALAR, // register `id`
    PLACE_TEMPORARY,
    PLACE_CONSTANT, // `id` is its bits
    PLACE_VECTOR,   // these three are the same as rows
    PLACE_TEMPORARY_ROW,
    PLACE_CONSTANT_ROW,
    PLACE_SPARE_ROW, // a link's source `id` is really the scalar that is HIGH_ROW further on
} NodeOperandKind;

typedef struct {
    uint8_t kind;    // Storage
    uint8_t part;    // 1 for the high dword of a temporary
    uint16_t dwords; // of a scalar; 1 for a row
    uint64_t id;     // a temporary's is OP_RESULTS times its node's index, plus which result it is
} NodeOperand;

// A micro-op's value. A uniform one, and a per-lane BOOL, is the scalar `low`. Each dword of any
// other is a row, or else a scalar that stands for all lanes.
typedef struct {
    UopType type;
    bool per_lane;
    NodeOperand low, high;
} Term;

enum { NODE_MASK = OP_SOURCES, NODE_INPUTS };

typedef struct {
    Handler *run; // NULL once it's removed
    unsigned name;
    bool has_effect;     // beyond its results
    bool sees_registers; // all of them: it may leave the block, or it indexes them
    bool skippable;      // so later nodes can't share its results
    NodeOperand results[OP_RESULTS];
    NodeOperand inputs[NODE_INPUTS]; // the sources, then the mask
    uint64_t imm;
    AccessSite *site;

    enum { UNLINKED, STARTS_CHAIN, FOLLOWS_LINK } role;
    Denormals denormals; // that its chain needs up to here
    unsigned held;       // which of its sources
    bool keeps_held;     // that one is held already
    bool is_fed;         // by the link before, which needn't store it
    bool is_stored;      // its row
} Node;

typedef struct {
    uint8_t shape; // LinkShape
    uint8_t traits;
} LinkFacts;

extern const LinkFacts link_facts[HANDLER_COUNT];

static inline unsigned link_source_count(const Node *node)
{
    LinkShape shape = link_facts[node->name].shape;
    return shape == UNARY ? 1 : shape == PRODUCT_SUM ? 3 : 2;
}

typedef struct {
    NodeOperand to; // an indexed write's is every VGPR from its first on
    NodeOperand value, mask, index;
} Write;

typedef VEC(Write) Writes;

typedef struct {
    Engine *engine;
    Block *block;
    unsigned wave_size;
    VEC(Node) nodes;
    size_t first_node;     // of the present instruction
    VEC(Term) terms;       // of the present instruction's ops
    bool observed;         // those terms must outlast the block
    bool failed;           // the instruction is one for the plain interpreter
    bool committed;        // it has done something that can't be done twice, so it mustn't give up
    Exit retreat;          // to before it
    const Alarms *alarms;  // NULL, or the present instruction's
    const Writes *pending; // NULL, or writes that reads are to see as if they had been made
    // How many nodes there were when each register was last written.
    uint32_t scalar_written_at[SCALAR_COUNT], vector_written_at[VECTOR_COUNT];
    NodeOperand known[SGPR_COUNT]; // the constant in each register, where there's sure to be one
    bool flushed[VECTOR_COUNT];    // the rows that hold no f32 denormal in the lanes of EXEC
    NodeOperand within_exec;       // a register that has no lane outside EXEC, or none
    bool may_bet;                  // that a SELECT is as it usually is
    NodeOperand last_bet;          // the lanes that would have lost it
    bool in_exec;                  // the present op matters only in the lanes of EXEC
} Builder;

static inline bool is_row(NodeOperand place)
{
    return place.kind >= PLACE_VECTOR;
}

static inline bool is_register(NodeOperand place)
{
    return place.kind == PLACE_SCALAR || place.kind == PLACE_VECTOR;
}

static inline bool is_temporary(NodeOperand place)
{
    return place.kind == PLACE_TEMPORARY || place.kind == PLACE_TEMPORARY_ROW;
}

static inline bool same_place(NodeOperand a, NodeOperand b)
{
    return a.kind == b.kind && a.id == b.id && a.part == b.part && a.dwords == b.dwords;
}

static inline bool registers_overlap(NodeOperand a, NodeOperand b)
{
    return is_register(a) && a.kind == b.kind && a.id < b.id + b.dwords && b.id < a.id + a.dwords;
}

static inline NodeOperand scalar_constant(uint64_t bits, unsigned dwords)
{
    return (NodeOperand){PLACE_CONSTANT, .dwords = dwords, .id = bits & low_bits(32 * dwords)};
}

static inline bool holds_constant(NodeOperand place, uint64_t bits)
{
    return same_place(place, scalar_constant(bits, place.dwords));
}

static inline NodeOperand every_lane(const Builder *builder)
{
    return scalar_constant(UINT64_MAX, builder->wave_size / 32);
}

static inline NodeOperand exec_lanes(const Builder *builder)
{
    return (NodeOperand){PLACE_SCALAR, .dwords = builder->wave_size / 32, .id = REG_EXEC};
}

static inline Term uniform_term(UopType type, NodeOperand place)
{
    return (Term){.type = type, .low = place};
}

static inline Term bools_term(NodeOperand place)
{
    return (Term){.type = TYPE_BOOL, .per_lane = true, .low = place};
}

// A B32, from a scalar or a row.
static inline Term dword_term(NodeOperand place)
{
    return (Term){.type = TYPE_B32, .per_lane = is_row(place), .low = place};
}

// block.c
Builder begin_block(Engine *engine, Block *block);
// Adds an instruction, or else nothing and fails. Returns whether more can follow it.
bool extend_block(Builder *builder, const Cached *cached, Exit *onward, uint32_t *mode);
bool block_is_complete(const Builder *builder, const Cached *first, const Cached *next,
                       uint32_t steps);
void end_block(Builder *builder, Exit onward);

// node.c
Node *add_node(Builder *builder, Node node); // good until the next is added
NodeOperand new_result(Builder *builder, Node *node, unsigned n, NodeOperandKind kind,
                       unsigned dwords);
const Node *producer(const Builder *builder,
                     NodeOperand place); // NULL unless it's a whole temporary
bool names_place(const NodeOperand *places, size_t count, NodeOperand place); // or part of it
AccessSite *new_site(Builder *builder, AccessSite site);
void add_exit(Builder *builder, unsigned name, NodeOperand tested, Exit exit);
// Retreats unless two dwords are equal. The instruction must not have committed itself.
void assume_equal(Builder *builder, NodeOperand a, NodeOperand b);
unsigned term_dwords(const Builder *builder, UopType type);
NodeOperand scalar_op(Builder *builder, unsigned name, unsigned result_dwords, NodeOperand a,
                      NodeOperand b);
Term vector_op(Builder *builder, unsigned name, bool wide, UopType type, uint64_t imm,
               unsigned count, const Term *args);
NodeOperand copy_of(Builder *builder, NodeOperand place);
NodeOperand dword_of(Term term, unsigned n);
bool join_dwords(NodeOperand low, NodeOperand high, NodeOperand *both); // where that takes no op
NodeOperand as_row(Builder *builder, NodeOperand dword);
NodeOperand as_bools(Builder *builder, Term term);
NodeOperand as_scalar(Builder *builder,
                      Term term); // which is the same in all lanes, or else lane 0's
// A comparison and a carry are false outside their masks.
bool is_within(const Builder *builder, NodeOperand bools, NodeOperand mask);
void note_write(Builder *builder, NodeOperand written, NodeOperand value);

// The nodes between these two are skipped when `needed` is 0, which leaves their results undefined.
size_t begin_skip(Builder *builder, NodeOperand needed);
void end_skip(Builder *builder, size_t skip);

// term.c, term_float.c and call.c: PURE and FLOAT ops.
Term translate_value(Builder *builder, const UopList *list, const Uop *op, const Term *args);
Term translate_call(Builder *builder, const UopList *function, const Term *args);
Term translate_float(Builder *builder, const Uop *op, const Term *args);
Term binary_term(Builder *builder, UopKind kind, Term a, Term b);
Term pair_term(Builder *builder, NodeOperand low, NodeOperand high);
Term not_term(Builder *builder, Term a);

// flush.c
bool is_flushed(const Builder *builder, NodeOperand place); // in the lanes that matter
void note_flushed(Builder *builder, const Write *write);

// carry.c. The first two are false if these aren't the parts of an addition with a carry.
bool fuse_carry(Builder *builder, UopKind kind, Term a, Term b, Term *result);
bool fuse_carry_out(Builder *builder, Term carry, Term yes, Term no, Term *result);
Term add_by_halves(Builder *builder, Term a, Term b); // of B64s
void drop_carry(const Builder *builder, Node *sum);   // the one that comes out

// access.c: MEMORY ops, whose arguments are among the builder's terms.
void translate_access(Builder *builder, const UopList *list, const Uop *op);

// instruction.c. The first tells whether to go on, and `onward` is the way to the next instruction.
bool translate_instruction(Builder *builder, const Lifted *lifted, Exit *onward);
void translate_condition(Builder *builder, const UopList *list); // into the builder's terms
unsigned exit_test(const Builder *builder, NodeOperand *tested);

// guard.c: retreating from an instruction that the plan needs a closer look at.
void guard_stop_point(Builder *builder, const StopPoint *point);
void guard_value(Builder *builder, const UopList *list, unsigned id); // once that op has its term
void guard_writes(Builder *builder, const Inst *inst, const Writes *writes);
NodeOperand after_writes(Builder *builder, const Writes *writes, NodeOperand registers);

// optimise.c
void optimise(Builder *builder);

// chain.c
void use_scalar_sources(Builder *builder);
void form_chains(Builder *builder); // after which a temporary's id no longer leads to its node

// link.c. A chain's op comes before those of its nodes. Returns the end of the links that it made.
void choose_held_rows(Builder *builder);
ChainLink *make_chain(const Engine *engine, const Node *const *nodes, size_t count, Op *op,
                      ChainLink *links);

// layout.c
uint32_t pool_offset(Engine *engine, NodeOperand constant); // 0 if there's no room for it
bool lay_out(Builder *builder); // false if there are too many temporaries
