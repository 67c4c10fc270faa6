// The fields of AMD's descriptors and shader registers, under AMD's names in lower case.
#pragma once

#include "isa/fields.h"
#include "isa/target.h"

typedef enum {
    DESCRIPTOR_BUFFER,  // V#
    DESCRIPTOR_IMAGE,   // T#
    DESCRIPTOR_SAMPLER, // S#
    DESCRIPTOR_COMPUTE_RSRC1,
    DESCRIPTOR_COMPUTE_RSRC2,
    DESCRIPTOR_VERTEX_RSRC1,
    DESCRIPTOR_VERTEX_RSRC2,
    DESCRIPTOR_PIXEL_RSRC1,
    DESCRIPTOR_PIXEL_RSRC2,
    DESCRIPTOR_PIXEL_INPUT, // SPI_PS_INPUT_ENA and _ADDR
    DESCRIPTOR_KERNEL,
    DESCRIPTOR_HULL_RSRC1,
    DESCRIPTOR_BVH, // of the ray instructions
} DescriptorKind;

enum { DESCRIPTOR_MAX_DWORDS = 16 };

// The record, then the name that users type: TSHARP_base_level.
typedef enum {
#define FIELD(record, name, ...) record##_##name,
#define AGAIN(record, name, high, ...) record##_##name##_at_##high,
#define END(record) record##_END,
#include "isa/descriptors.def"
#undef END
#undef AGAIN
#undef FIELD
} DescriptorField;

Record descriptor_record(Arch arch, DescriptorKind kind);

// A field that the target lacks is NULL, reads as 0, and takes any value without keeping it. Values
// are what they mean, as in isa/fields.h. For micro-ops, see uop/field.h.
const Field *field_of(Arch arch, DescriptorField id);
uint64_t field_read(Arch arch, DescriptorField id, const uint32_t *words);
bool field_write(Arch arch, DescriptorField id, uint32_t *words, uint64_t value, Error *error);

// For the fields whose place depends on the stage.
const Field *record_field(const Record *record, DescriptorField id);
uint64_t record_read(const Record *record, DescriptorField id, const uint32_t *words);

// Fills in a V#, T# or S# as a driver would before any field is given: channels in order, a raw
// buffer of dwords, a 2D image of one RGBA8 texel, every level of detail allowed.
void descriptor_defaults(Arch arch, DescriptorKind kind, uint32_t *words);

// A heading and the fields, with a kernel descriptor's RSRC1 and RSRC2 spelled out after it.
void descriptor_describe(Arch arch, DescriptorKind kind, const uint32_t *words, bool all,
                         Text *text);

// A V# or T#'s format fields together, by RDNA's name for them: "32_32_FLOAT", "bc1_srgb".
bool descriptor_set_format(Arch arch, DescriptorKind kind, uint32_t *words, const char *name,
                           Error *error);
