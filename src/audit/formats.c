// The formats that buffers and images are tried with, and the values that suit an access.
#include "base/bits.h"
#include "image/texture.h"
#include "trial.h"

#define NORMS(bits) bits "_UNORM", bits "_SNORM"
#define INTEGERS(bits) NORMS(bits), bits "_USCALED", bits "_SSCALED", bits "_UINT", bits "_SINT"
#define WORDS(bits) bits "_UINT", bits "_SINT", bits "_FLOAT"

// clang-format off
static const char *const formats[] = {
    INTEGERS("8"), INTEGERS("8_8"), INTEGERS("8_8_8_8"),
    INTEGERS("16"), "16_FLOAT", INTEGERS("16_16"), "16_16_FLOAT",
    INTEGERS("16_16_16_16"), "16_16_16_16_FLOAT",
    WORDS("32"), WORDS("32_32"), WORDS("32_32_32"), WORDS("32_32_32_32"),
    "10_11_11_FLOAT", "11_11_10_FLOAT", INTEGERS("2_10_10_10"),
    "10_10_10_2_UNORM", "10_10_10_2_UINT",
    "8_8_8_8_SRGB", "5_6_5_UNORM", "1_5_5_5_UNORM", "5_5_5_1_UNORM", "4_4_4_4_UNORM",
    "5_9_9_9_FLOAT", "BC1_UNORM", "BC1_SRGB", "BC2_UNORM", "BC3_UNORM", NORMS("BC4"), NORMS("BC5"),
    "BC6_UFLOAT", "BC7_UNORM",
};
// clang-format on

const char *next_format(Arch arch, DescriptorKind kind, unsigned *cursor)
{
    while (*cursor < COUNT_OF(formats)) {
        const char *format = formats[(*cursor)++];
        Error lacking;
        if (kind == DESCRIPTOR_BUFFER
                ? descriptor_set_format(arch, kind, (uint32_t[4]){0}, format, &lacking)
                : texture_create(&(Texture){0}, arch,
                                 &(TextureShape){TEXTURE_2D, format, {4, 4, 1}, 1}, &lacking))
            return format;
    }
    return NULL;
}

const char *texture_kind(Arch arch, unsigned type)
{
    return field_of(arch, TSHARP_type)->names[type];
}

void setup_set_format(Setup *setup, const char *format)
{
    bool is_integer = ends_with(format, "INT");
    setup->format = format;
    setup->draw = is_integer ? DRAW_SMALL : DRAW_FRACTIONS;
    memset(setup->types, is_integer ? T_U32 : T_F32, sizeof setup->types);
}

// Only its name says that an atomic takes floats.
void access_choose_values(AuditTrial *trial)
{
    Opcode opcode = trial->subject.opcode;
    const char *name = opcode_info(opcode)->name;
    bool is_atomic = opcode_has(opcode, OPF_ATOMIC | OPF_SRC2),
         is_wide = ends_with(name, "64") || ends_with(name, "_x2");
    OperandType type = !is_atomic || !strstr(name, "_f") ? T_U32 : is_wide ? T_F64 : T_F32;
    memset(trial->setup.types, type, sizeof trial->setup.types);
    trial->setup.draw = is_atomic ? DRAW_FEW : DRAW_ORDINARY;
    trial->setup.unit = opcode_has(opcode, OPF_BYTE) ? 1 : opcode_has(opcode, OPF_SHORT) ? 2 : 0;
    trial->setup.rounds = 2;
}
