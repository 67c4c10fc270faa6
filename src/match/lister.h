// What the files that list variants share.
#pragma once

#include "variants.h"

typedef struct {
    const Inst *inst;
    const VariantOptions *options;
    Variants *variants;
} VariantLister;

static inline bool is_valu(Encoding encoding)
{
    return encoding >= ENC_VOP1 && encoding <= ENC_VOP3P;
}

// False if no encoding holds it. The instruction itself isn't added.
bool list_variant(VariantLister *l, VariantKind kind, Inst inst);

void list_variant_opcodes(VariantLister *l);
void list_variant_skips(VariantLister *l);
void list_variant_sides(VariantLister *l);
void list_variant_swaps(VariantLister *l);
void list_variant_operands(VariantLister *l, const Operand *slot);
void list_variant_immediates(VariantLister *l);
void list_variant_far_forms(
    VariantLister *l); // other branch targets and lane patterns, and each bit flipped
