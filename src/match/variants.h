// The ways in which a translator may have mistaken one instruction for another.
#pragma once

#include "cpu/machine.h"

// X(KIND, what the instruction then does, after its mnemonic). Of two that explain a fault equally
// well, the earlier is reported.
#define VARIANT_KINDS(X)                                                                           \
    X(ROUNDING, "rounds in another direction")                                                     \
    X(MODIFIER, "has a modifier wrong")                                                            \
    X(CHANNELS, "takes the wrong channels")                                                        \
    X(ORDER, "has its operands in the wrong order")                                                \
    X(OPCODE, "is computed as")                                                                    \
    X(SIDES, "sends each lane the other way")                                                      \
    X(SKIPPED, "has no effect")                                                                    \
    X(RULE, "breaks a rule of the hardware's")                                                     \
    X(OFFSET, "has the wrong offset")                                                              \
    X(FORMAT, "has the wrong format")                                                              \
    X(ATTRIBUTE, "reads the wrong attribute")                                                      \
    X(LANES, "reads the wrong lanes")                                                              \
    X(CONSTANT, "has the wrong constant")                                                          \
    X(OPERAND, "reads the wrong register")                                                         \
    X(TARGET, "has the wrong target")                                                              \
    X(ENCODING, "is decoded wrongly")

typedef enum {
#define X(kind, deed) VARIANT_##kind,
    VARIANT_KINDS(X)
#undef X
} VariantKind;

typedef struct {
    Inst inst;
    VariantKind kind;
    Rounding rounding; // for VARIANT_ROUNDING
    unsigned waived;   // a MeasuredRule
    int likeness;      // to the instruction, among those of its kind
} InstVariant;

typedef VEC(InstVariant) Variants;

// Far variants are the many that one slip is unlikely to give: any register, any constant.
typedef struct {
    Target target;
    bool far;
    const Words *constants; // the module's
    unsigned sgprs, vgprs;  // that the program uses
    Operand outer_mask;     // for a branch: the lanes that were on before EXEC was narrowed
} VariantOptions;

// Replaces `variants`, the likeliest first.
void variants_list(const Lifted *lifted, const VariantOptions *options, Variants *variants);

// From 0 for a common slip to about 8.
unsigned variant_rarity(const InstVariant *variant, const Inst *original);

// Lifts it to stand in the place of `original`. `lifted` is zeroed or used before.
void variant_lift(const InstVariant *variant, const LiftContext *context, const Lifted *original,
                  Lifted *lifted);

// A variant of a variant may be the instruction again.
bool variant_is(const InstVariant *variant, const Inst *inst);

// What follows the mnemonic in "because v_add_f32 is computed as v_sub_f32".
char *variant_deed(const InstVariant *variant, const Inst *original);
char *variant_text(const InstVariant *variant, Target target); // NULL if no instruction says it
