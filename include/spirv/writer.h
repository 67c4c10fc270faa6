// Writing a SPIR-V 1.5 module. Types and constants are made once, however often they're
// asked for. A function may be begun while another is being written.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <stdbool.h>

#include "base/map.h"
#include "base/vec.h"

typedef struct SpvFunction {
    SpvId id;
    SpvId block; // the label of the one being written
    Words head;  // up to the first block's variables
    Words body;
    struct SpvFunction *outer;
} SpvFunction;

typedef struct {
    SpvId bound;
    SpvExecutionModel model;         // compute, unless it's changed
    SpvId glsl;                      // the GLSL.std.450 instructions
    SpvId void_type, bool_type, u32; // the types that every module has
    SpvFunction *function;           // the one being written
    Words capabilities, modes, strings, names, decorations, globals, functions;
    Words interface; // every global variable
    Map declared;    // types and constants, by a hash of their words
    Map made;        // see spv_recall
} SpvWriter;

#define SPV_WORDS(...)                                                                             \
    ((const uint32_t[]){__VA_ARGS__}), sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

void spv_init(SpvWriter *w);
void spv_free(SpvWriter *w);

// The module, with `entry` as "main". Only a compute one has a size. The caller frees the words,
// and the writer, which is spent.
Words spv_finish(SpvWriter *w, SpvId entry, const uint32_t local_size[3]);

static inline SpvId spv_id(SpvWriter *w)
{
    return w->bound++;
}

// For what is made once in a module: 0 until spv_remember gives the name and number an id.
SpvId spv_recall(const SpvWriter *w, const char *name, uint64_t number);
SpvId spv_remember(SpvWriter *w, const char *name, uint64_t number, SpvId id);

// ---- Declarations.

void spv_append(Words *section, SpvOp op, const uint32_t *operands, size_t count);
void spv_join(Words *first, Words *second); // moves the second to the end of the first
void spv_capability(SpvWriter *w, SpvCapability capability);
void spv_execution_mode(SpvWriter *w, SpvExecutionMode mode, uint32_t operand);
SpvId spv_string(SpvWriter *w, const char *string);
void spv_name(SpvWriter *w, SpvId id, const char *name);
void spv_member_name(SpvWriter *w, SpvId type, uint32_t member, const char *name);

// (target, decoration, operands...) and (struct, member, decoration, operands...)
#define spv_decorate(w, ...) spv_append(&(w)->decorations, SpvOpDecorate, SPV_WORDS(__VA_ARGS__))
#define spv_decorate_member(w, ...)                                                                \
    spv_append(&(w)->decorations, SpvOpMemberDecorate, SPV_WORDS(__VA_ARGS__))

// A type (`type` is 0) or a constant. Equal ones share an id, so decorate only what is `unique`.
SpvId spv_declare(SpvWriter *w, SpvOp op, SpvId type, const uint32_t *operands, size_t count);
SpvId spv_declare_unique(SpvWriter *w, SpvOp op, const uint32_t *operands, size_t count);

#define spv_type(w, op, ...) spv_declare(w, op, 0, SPV_WORDS(__VA_ARGS__))
#define spv_unique_type(w, op, ...) spv_declare_unique(w, op, SPV_WORDS(__VA_ARGS__))
#define spv_composite(w, type, ...)                                                                \
    spv_declare(w, SpvOpConstantComposite, type, SPV_WORDS(__VA_ARGS__))

SpvId spv_int_type(SpvWriter *w, unsigned width, bool is_signed); // these two add the capability
SpvId spv_float_type(SpvWriter *w, unsigned width);
SpvId spv_vector_type(SpvWriter *w, SpvId element, unsigned count); // `element` itself for 1
SpvId spv_array_type(SpvWriter *w, SpvId element, uint32_t count);
SpvId spv_pointer_type(SpvWriter *w, SpvStorageClass storage, SpvId type);

SpvId spv_bool(SpvWriter *w, bool value);
SpvId spv_u32(SpvWriter *w, uint32_t value);
SpvId spv_u64(SpvWriter *w, uint64_t value);
SpvId spv_f32(SpvWriter *w, float value);
SpvId spv_zero(SpvWriter *w, SpvId type);

// A variable of `type`; `initial` is a constant or 0. One of SpvStorageClassFunction belongs to the
// function being written, and gets `initial` once for each call.
SpvId spv_variable(SpvWriter *w, SpvStorageClass storage, SpvId type, const char *name,
                   SpvId initial);

// The value of a built-in input, such as SpvBuiltInLocalInvocationIndex.
SpvId spv_builtin(SpvWriter *w, SpvBuiltIn builtin, SpvId type);

// A coherent storage buffer of set 0 that is one array, of dwords or of vectors of 2 or 4 of them.
SpvId spv_storage_buffer(SpvWriter *w, uint32_t binding, unsigned dwords, const char *name);
SpvId spv_buffer_element(SpvWriter *w, SpvId buffer, unsigned dwords, SpvId index); // a pointer
SpvId spv_storage_buffer_of(SpvWriter *w, uint32_t binding, SpvId element, unsigned stride,
                            const char *name);

// ---- Code.

typedef struct {
    SpvId type;
    const char *name;
    SpvId id; // set by spv_begin_function
} SpvParam;

SpvId spv_begin_function(SpvWriter *w, const char *name, SpvId result_type, SpvParam *params,
                         size_t count);
SpvId spv_end_function(SpvWriter *w, SpvId result); // returns `result`, or nothing for 0

SpvId spv_op_words(SpvWriter *w, SpvOp op, SpvId type, const uint32_t *operands, size_t count);
SpvId spv_call_words(SpvWriter *w, SpvId type, SpvId function, const SpvId *args, size_t count);

// An instruction with a result, one without, one of GLSL.std.450, and a call (function, args...).
#define spv_op(w, op, type, ...) spv_op_words(w, op, type, SPV_WORDS(__VA_ARGS__))
#define spv_do(w, op, ...) spv_append(&(w)->function->body, op, SPV_WORDS(__VA_ARGS__))
#define spv_glsl(w, op, type, ...) spv_op(w, SpvOpExtInst, type, (w)->glsl, op, __VA_ARGS__)
#define spv_call(w, type, ...) spv_op(w, SpvOpFunctionCall, type, __VA_ARGS__)

SpvId spv_load(SpvWriter *w, SpvId type, SpvId pointer);
void spv_store(SpvWriter *w, SpvId pointer, SpvId value);
SpvId spv_select(SpvWriter *w, SpvId type, SpvId condition, SpvId if_true, SpvId if_false);
SpvId spv_extract(SpvWriter *w, SpvId type, SpvId composite, uint32_t index);
SpvId spv_math(SpvWriter *w, SpvOp op, SpvId a, SpvId b);       // giving a u32
SpvId spv_math_by(SpvWriter *w, SpvOp op, SpvId a, uint32_t b); // the same with a constant
SpvId spv_test(SpvWriter *w, SpvOp op, SpvId a, SpvId b);       // giving a bool
SpvId spv_test_by(SpvWriter *w, SpvOp op, SpvId a, uint32_t b); // the same with a constant
SpvId spv_both(SpvWriter *w, SpvId a, SpvId b);                 // of two bools; 0 stands for true
SpvId spv_not(SpvWriter *w, SpvId a);

// Waits for the other invocations of `scope`, and sees what they wrote to memory and images.
void spv_barrier(SpvWriter *w, SpvScope scope);

// ---- Structured control flow. Values that outlive a construct go through variables.

typedef struct {
    SpvId head, next, merge; // `next` is an if's else, or a loop's continue target
} SpvConstruct;

void spv_label(SpvWriter *w, SpvId label);

SpvConstruct spv_if(SpvWriter *w, SpvId condition);
SpvConstruct spv_if_else(SpvWriter *w, SpvId condition); // spv_else must follow
void spv_else(SpvWriter *w, SpvConstruct construct);
void spv_end_if(SpvWriter *w, SpvConstruct construct);

SpvConstruct spv_loop(SpvWriter *w); // which the driver is told not to unroll
SpvConstruct spv_plain_loop(SpvWriter *w);
void spv_break_unless(SpvWriter *w, SpvConstruct loop, SpvId condition);
void spv_end_loop(SpvWriter *w, SpvConstruct loop); // goes round again
void spv_end_loop_while(SpvWriter *w, SpvConstruct loop, SpvId condition);
