// Writing a plan as SPIR-V that SPIRV-Cross prints well.
#pragma once

#include "plan.h"
#include "spirv/writer.h"

// A block of this name is printed with none, so that its member stands alone.
#define NAMELESS "NAMELESS"

typedef enum { FORM_FLOAT, FORM_UINT, FORM_INT, FORM_BOOL, FORM_UINT64, FORM_DOUBLE } Form;

typedef struct {
    SpvId id;
    Form form;
} WrittenValue;

typedef struct {
    SpvId id;
    Form form;
    unsigned width, channel;
    bool is_variable;
} Slot;

typedef struct {
    Slot to;
    Ref from;
    uint32_t pc;
    SpvId value;
    bool is_whole;
} Assignment;

typedef VEC(Assignment) Assignments;

typedef struct {
    Decompiler *d;
    Placing *plan;
    SpvWriter *w;
    Slot *slots;       // by term
    bool *negated;     // by term: a comparison was written the other way round
    unsigned *weights; // by term: the operators that would be printed for it
    Logic known;       // in the scope that is being written
    SpvId file, push;  // the second is the block of user SGPRs
    uint32_t bindings, constants, locations;
    uint16_t names[REGISTER_COUNT + 1]; // how many values have had each register's
    bool has_pointers;
} Writing;

Words write_module(Placing *plan);

void mark_line(Writing *g, uint32_t pc);

// write_variables.c
Slot slot_of(Writing *g, Ref ref);     // its id is 0 if the term has none
Slot variable_of(Writing *g, Ref ref); // of a choice or a carried value; made on first use
SpvId read_slot(Writing *g, Slot slot);
SpvId write_vector(Writing *g, const Ref *refs, unsigned count, Form form);
void keep_value(Writing *g, const Ref *members, unsigned count, Slot value, bool in_variable);
void assign_all(Writing *g, Assignments *all); // and frees them

// write_values.c
SpvId write_vector_operation(Writing *g, const TermVector *vector);
SpvId form_type(Writing *g, Form form);
SpvId form_vector(Writing *g, Form form, unsigned count);
Form form_of(const Writing *g, Ref ref);
unsigned value_width(const Writing *g, Ref ref); // its components
SpvId write_as(Writing *g, Ref ref, Form form);
SpvId write_logic(Writing *g, Logic f);
WrittenValue write_term(Writing *g, Ref ref);

// write_lanes.c
WrittenValue write_across_lanes(Writing *g, Ref ref);

// write_interface.c
void declare_inputs(Writing *g);
WrittenValue write_input(Writing *g, Ref ref);
void write_outputs(Writing *g);

// write_memory.c
Form loaded_form(const Writing *g, Ref ref);
WrittenValue write_access(Writing *g, Ref ref);
WrittenValue write_stride(Writing *g, const LaneTerm *term);
SpvId declare_binding(Writing *g, ShaderResource *resource, SpvStorageClass storage, SpvId type,
                      const char *name);
SpvId element_of(Writing *g, const LaneTerm *term);

// write_images.c
Form texel_form(const Writing *g, const LaneTerm *term);
WrittenValue write_image(Writing *g, const LaneTerm *term);

// shorten.c
void drop_parentheses(Text *line);
void drop_temporaries(SpirvListing *lines);
void join_stores(SpirvListing *lines);

// text.c
bool is_word_char(char c);
bool print_module(Decompiler *d, const Words *module, SpirvListing *lines, Error *error);
