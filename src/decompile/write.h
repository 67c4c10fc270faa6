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
    Decompiler *d;
    Placing *plan;
    SpvWriter *w;
    WrittenValue *values; // by term; the id of a variable, if it has one
    bool *negated;        // by term: a comparison was written the other way round
    unsigned *weights;    // by term: the operators that would be printed for it
    SpvId *carried;       // variables
    Logic known;          // in the scope that is being written
    SpvId file, push;     // the second is the block of user SGPRs
    uint32_t bindings, constants, locations;
    uint16_t names[REGISTER_COUNT + 1]; // how many values have had each register's
    bool has_pointers;
} Writing;

Words write_module(Placing *plan);

// write_values.c
SpvId form_type(Writing *g, Form form);
SpvId form_vector(Writing *g, Form form, unsigned count);
Form form_of(const Writing *g, Ref ref);
unsigned value_width(const Writing *g, Ref ref); // its components
SpvId write_as(Writing *g, Ref ref, Form form);
SpvId write_logic(Writing *g, Logic f);
SpvId write_vector(Writing *g, const Ref *refs, unsigned count, Form form);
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

// text.c
bool print_module(Decompiler *d, const Words *module, SpirvListing *lines, Error *error);
