// What the files that decode instructions share. Each has a table of rules for its own opcodes.
//
// A failure is kept in the decoder, and whatever is asked for after it is a harmless stand-in, so a
// rule need not check as it goes.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include "base/map.h"
#include "program.h"

typedef struct {
    uint32_t row; // numbered by the decoder, until the program is finished
    uint8_t bits;
} RowRef;

typedef VEC(RowRef) RowRefs;

// What a type's own decorations don't say of how it lies in memory.
typedef struct {
    uint32_t stride; // of a matrix
    bool is_row_major;
    bool is_packed; // and its decorations don't count
} MemoryLayout;

// What decorations say of a variable or a member, and so of the pointers that lead into it.
enum {
    TRAIT_RELAXED = 1,
    TRAIT_UNWRITABLE = 2,
    TRAIT_UNREADABLE = 4,
    TRAIT_TOO_LATE = 8, // FragDepth, where the depth has been tested already
};

typedef struct DecodedType DecodedType;

typedef struct {
    const DecodedType *type;
    uint32_t first_scalar;
    uint64_t offset, packed_offset;
    MemoryLayout layout;
    uint8_t traits;
} DecodedMember;

struct DecodedType {
    const SpirvInstruction *definition;
    SpvOp op;
    ScalarKind kind; // of its first scalar, like the next
    uint8_t bits;
    bool has_handles; // pointers, images or samplers
    uint32_t scalars, depth;
    uint64_t parts; // at every depth
    uint64_t bytes, packed_bytes;
    const DecodedType *element; // of a vector, matrix or array, and a sampled image's image
    uint32_t length;            // of those, or how many members it has
    uint32_t stride;            // an array's or a pointer's
    DecodedMember *members;
};

typedef struct {
    const DecodedType *type;
    uint32_t first, count; // in the decoder's list of references
    MemoryLayout layout;   // of what a pointer leads to
    uint32_t input;        // the variable that it leads into, counting from 1
    uint8_t traits;
} DecodedValue;

typedef struct {
    DecodedType *type;    // that it is
    DecodedValue value;   // with no type until it's defined. A function's is what it returns
    uint32_t start;       // a block's or function's first op
    uint32_t merge, last; // a block's instructions; `merge` may be 0
    bool is_ordered, is_reached, is_passed_over;
    bool may_vary; // it, or what is made of it, is decorated NonUniform
} DecodedId;

typedef enum { ROW_LOCAL, ROW_LASTING, ROW_PHI, ROW_CONSTANT, ROW_VARIABLE } RowKind;

typedef struct {
    RowKind kind;
    uint32_t stretch; // of straight code, that gives it
    uint32_t last_use;
    uint64_t value; // a constant's bits, or a variable's row
} RowUse;

// A scalar's place within a composite.
typedef struct {
    uint64_t offset;
    uint8_t bits;
} TypeLeaf;

typedef struct {
    const SpirvModule *module;
    const SpirvChoices *choices;
    SpirvProgram *program;
    Error *error;
    bool failed;

    Map rules, constants;
    DecodedId *ids;
    RowRefs references;
    VEC(RowUse) rows;
    VEC(TypeLeaf) leaves;
    Words functions; // that are called, in the order first seen
    RowRef lane, subgroup_size;
    uint8_t roundings[3], keeps_specials[3]; // by FloatFormat
    bool interpolates, lays_out_shared, orders_shared, tests_early;
    uint32_t stretch, stretch_start, stretch_instructions;
    uint64_t work;

    // The instruction at hand. The operands are those after an extended instruction's number.
    const SpirvInstruction *instruction;
    const uint32_t *operands;
    uint32_t count;
    const DecodedType *type;
    bool must_fold;      // it's a specialisation constant
    RowRefs made;        // its result so far
    DecodedValue result; // for a pointer's layout, input and traits
} SpirvDecoder;

enum { SET_CORE, SET_GLSL, SET_TRINARY, SET_GCN, SET_BALLOT, SET_VERTEX_PARAMETER };
#define EXTENDED(set, number) ((set) << 16 | (number))
#define GLSL(name) EXTENDED(SET_GLSL, GLSLstd450##name)

typedef struct DecodeRule DecodeRule;
struct DecodeRule {
    uint32_t code; // an opcode, or EXTENDED; 0 ends a table
    void (*decode)(SpirvDecoder *d, const DecodeRule *rule);
    unsigned operation, variant; // for that function
};

extern const DecodeRule declaration_rules[], arithmetic_rules[], composite_rules[], linear_rules[],
    pointer_rules[], group_rules[], image_rules[], flow_rules[];

// A rule leaves out the members that its function doesn't read.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define RULE(name) static void name(SpirvDecoder *d, __attribute__((unused)) const DecodeRule *rule)

void decode_instruction(SpirvDecoder *d, const SpirvInstruction *instruction);
void decode_as(SpirvDecoder *d, uint32_t code); // with the operands at hand
void decode_function(SpirvDecoder *d, uint32_t function);
void decode_entry(SpirvDecoder *d);
void decode_type(SpirvDecoder *d, const SpirvInstruction *instruction);
void decode_variable(SpirvDecoder *d);

void reject(SpirvDecoder *d, const char *format, ...) __attribute__((format(printf, 2, 3)));
void lack(SpirvDecoder *d, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool spend(SpirvDecoder *d, uint64_t work); // false once decoding has failed or taken too much

const DecodedType *type_named(SpirvDecoder *d, uint32_t id);
const DecodedType *pointee_of(SpirvDecoder *d, const DecodedType *pointer);
uint32_t components_of(SpirvDecoder *d, const DecodedType *type); // which is at most a vector
SpvStorageClass storage_of(const DecodedType *pointer);
uint64_t element_stride(const DecodedType *type, MemoryLayout layout);     // in bytes
uint64_t member_offset(const DecodedMember *member, MemoryLayout *layout); // which becomes its own
void find_leaves(SpirvDecoder *d, const DecodedType *type, MemoryLayout layout); // into `leaves`

uint32_t literal_at(SpirvDecoder *d, uint32_t operand);
DecodedValue value_named(SpirvDecoder *d, uint32_t id);
DecodedValue value_at(SpirvDecoder *d, uint32_t operand);
RowRef part_of(SpirvDecoder *d, DecodedValue value, uint32_t index); // a lone scalar serves for any
RowRef scalar_at(SpirvDecoder *d, uint32_t operand);
uint64_t constant_at(SpirvDecoder *d, uint32_t operand);
bool known_value(const SpirvDecoder *d, RowRef ref, uint64_t *value);
DecodedValue new_value(SpirvDecoder *d, const DecodedType *type, RowKind kind);

RowRef new_row(SpirvDecoder *d, RowKind kind, unsigned bits);
RowRef variable_row(SpirvDecoder *d, uint32_t row, unsigned bits);
RowRef constant_row(SpirvDecoder *d, unsigned bits, uint64_t value);
RowRef float_row(SpirvDecoder *d, unsigned bits, double value);
void give_row(SpirvDecoder *d, RowRef ref); // as the result's next scalar
void give_value(SpirvDecoder *d, DecodedValue value);

void emit_op(SpirvDecoder *d, RowOp op, const RowRef *results, const RowRef *arguments);
RowRef emit_result(SpirvDecoder *d, RowOp op, unsigned bits, const RowRef *arguments);
// `bits` is 0 for the first argument's, or a test's.
RowRef emit_operation(SpirvDecoder *d, LaneOperation operation, unsigned bits, unsigned count,
                      const RowRef *arguments);
void follow_float_modes(const SpirvDecoder *d, RowOp *op); // which has its widths
// The value, with the remark on the lanes where `applies` is true.
RowRef remarked_if(SpirvDecoder *d, RowRef value, RowRef applies, RemarkKind kind);
RowRef emit_varies(SpirvDecoder *d, RowRef value); // between the active lanes
void emit_copy(SpirvDecoder *d, RowRef into, RowRef from);
void emit_keep(SpirvDecoder *d, DecodedValue value);
RowRef emit_shuffled(SpirvDecoder *d, RowRef value, RowRef lane, ShuffleKind kind);
RowRef emit_derivative(SpirvDecoder *d, RowRef value, unsigned axis, bool is_fine);
RowRef emit_joined(SpirvDecoder *d, const RowRef *parts, unsigned count); // the lowest first
void emit_store(SpirvDecoder *d, DecodedValue pointer, const RowRef *scalars, size_t count);
void finish_program(SpirvDecoder *d);

void read_promises(SpirvDecoder *d); // and refuses the modes and decorations that aren't followed
bool has_decoration(const SpirvDecoder *d, uint32_t id, SpvDecoration kind);
unsigned traits_of(const SpirvDecoder *d, uint32_t id, uint32_t member);
// The pointer, with remarks on its traits. Those in `forbidding` rule this access out.
RowRef accessed(SpirvDecoder *d, RowRef pointer, unsigned traits, unsigned forbidding);
unsigned forbidden_wraps(const SpirvDecoder *d); // as WRAPS_SIGNED and WRAPS_UNSIGNED
RowRef emit_wraps(SpirvDecoder *d, LaneOperation operation, RowRef a, RowRef b, unsigned ways);
void hold_result_to_promises(SpirvDecoder *d);

#define ROWS(...) ((const RowRef[]){__VA_ARGS__})
#define APPLY_TO(d, bits, operation, ...)                                                          \
    emit_operation(d, operation, bits, COUNT_OF(ROWS(__VA_ARGS__)), ROWS(__VA_ARGS__))
#define APPLY(d, operation, ...) APPLY_TO(d, 0, operation, __VA_ARGS__)
#define WORD(d, value) constant_row(d, 32, value)
