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
} DescriptorKind;

enum { DESCRIPTOR_MAX_DWORDS = 16 };

Record descriptor_record(Arch arch, DescriptorKind kind);

// Fills in a V#, T# or S# as a driver would before any field is given: channels in order, a raw
// buffer of dwords, a 2D image of one RGBA8 texel, every level of detail allowed.
void descriptor_defaults(Arch arch, DescriptorKind kind, uint32_t *words);

// A heading and the fields, with a kernel descriptor's RSRC1 and RSRC2 spelled out after it.
void descriptor_describe(Arch arch, DescriptorKind kind, const uint32_t *words, bool all,
                         Text *text);

// A V# or T#'s format fields together, by RDNA's name for them: "32_32_FLOAT", "bc1_srgb".
bool descriptor_set_format(Arch arch, DescriptorKind kind, uint32_t *words, const char *name,
                           Error *error);
