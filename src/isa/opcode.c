// The opcode table, and the index from numbers to opcodes that the compiler builds from it.
#include "isa/opcode.h"

#include <string.h>

#include "base/bits.h"
#include "isa/target_rules.h"

// What the rows' shorthand expands to. NO stays negative when a run of compares adds to it.
enum { NO = -256, T__ = T_NONE, OPF_ = 0, IMG_ = 0 };

#define FLAGS(a, b, c, d, e, f, g, h, ...)                                                         \
    (OPF_##a | OPF_##b | OPF_##c | OPF_##d | OPF_##e | OPF_##f | OPF_##g | OPF_##h)
#define IMAGE_FLAGS(a, b, c, d, e, f, g, h, ...)                                                   \
    (IMG_##a | IMG_##b | IMG_##c | IMG_##d | IMG_##e | IMG_##f | IMG_##g | IMG_##h)
#define OPF_IMG(...) ((unsigned __int128)IMAGE_FLAGS(__VA_ARGS__, , , , , , , , ) << 64)
#define NUMBER(number) ((number) < 0 ? -1 : (number))

static const OpcodeInfo opcodes[OP_COUNT] = {
    [OP_INVALID] = {.name = "invalid", .number = {-1, -1, -1}},
#define OP(encoding, name, gfx700, gfx1013, gfx1030, dst, src0, src1, src2, ...)                   \
    {#name,                                                                                        \
     ENC_##encoding,                                                                               \
     {NUMBER(gfx700), NUMBER(gfx1013), NUMBER(gfx1030)},                                           \
     T_##dst,                                                                                      \
     {T_##src0, T_##src1, T_##src2},                                                               \
     (uint64_t)FLAGS(__VA_ARGS__, , , , , , , , ),                                                 \
     (unsigned __int128)FLAGS(__VA_ARGS__, , , , , , , , ) >> 64},
#include "isa/opcodes/all.def"
#undef OP
};

// Each encoding has a page of the index, and VOP3 has four after them. A missing opcode is parked
// beyond those, in a place of its own, so that the compiler warns of two rows with one number.
enum { PAGE = 256, VOP3_PAGES = ENC_COUNT * PAGE, PARKED = VOP3_PAGES + 4 * PAGE };

#define PLACE(encoding, number)                                                                    \
    (((int)(number) >= PAGE || (encoding) == ENC_VOP3 ? VOP3_PAGES : (int)(encoding)*PAGE) +       \
     (number))
#define ENTRY(column, encoding, number, opcode)                                                    \
    [column][(number) < 0 ? PARKED + (opcode) : PLACE(encoding, number)] = (opcode)

static const uint16_t by_number[NUMBERS_COUNT][PARKED + OP_COUNT] = {
#define OP(encoding, name, gfx700, gfx1013, gfx1030, ...)                                          \
    ENTRY(NUMBERS_GFX700, ENC_##encoding, gfx700, OP_##name),                                      \
        ENTRY(NUMBERS_GFX1013, ENC_##encoding, gfx1013, OP_##name),                                \
        ENTRY(NUMBERS_GFX1030, ENC_##encoding, gfx1030, OP_##name),
#include "isa/opcodes/all.def"
#undef OP
};

// Where the shorter encodings' opcodes lie among VOP3's.
static const struct {
    Encoding encoding;
    unsigned first, count;
} promotions[] = {
    {ENC_VOPC, 0, 0x100}, {ENC_VOP2, 0x100, 0x40}, {ENC_VOP1, 0x180, 0x80}, {ENC_VINTRP, 0x200, 3}};

static const struct {
    uint16_t arch, opcode, number;
} additions[] = {
#define ALSO(target, name, number) {ARCH_##target, OP_##name, number},
#include "isa/opcodes/added.def"
#undef ALSO
};

static int own_number(Opcode opcode, Arch arch)
{
    int number = opcodes[opcode].number[target_rules(arch)->numbers_from];
    for (size_t i = 0; number < 0 && i < COUNT_OF(additions); i++)
        if (additions[i].opcode == opcode && additions[i].arch == arch)
            number = additions[i].number;
    return number;
}

static Opcode opcode_at(Arch arch, unsigned place)
{
    Opcode opcode = by_number[target_rules(arch)->numbers_from][place];
    for (size_t i = 0; !opcode && i < COUNT_OF(additions); i++)
        if (additions[i].arch == arch &&
            PLACE(opcodes[additions[i].opcode].encoding, additions[i].number) == (int)place)
            opcode = additions[i].opcode;
    return opcode;
}

const OpcodeInfo *opcode_info(Opcode opcode)
{
    return &opcodes[opcode];
}

bool opcode_exists(Opcode opcode, Arch arch)
{
    return own_number(opcode, arch) >= 0;
}

Opcode opcode_find(const char *name)
{
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++)
        if (strcmp(opcodes[opcode].name, name) == 0)
            return opcode;
    return OP_INVALID;
}

Encoding opcode_encoding(Opcode opcode, Arch arch)
{
    return own_number(opcode, arch) >= PAGE ? ENC_VOP3 : opcodes[opcode].encoding;
}

unsigned opcode_format_channels(Opcode opcode)
{
    return __builtin_ffsll((long long)((opcodes[opcode].flags & OPF_FORMAT) / OPF_FORMAT_X));
}

Opcode opcode_from_number(Arch arch, Encoding encoding, unsigned number)
{
    enum { SAMPLES_AGAIN = 0xA0, SAMPLE_COUNT = 0x20, SAMPLES_BELOW = 0x80 };
    // Those with no name of their own are taken for the plain ones, as shadPS4 takes them.
    if (encoding == ENC_MIMG && number - SAMPLES_AGAIN < SAMPLE_COUNT &&
        target_rules(arch)->repeats_samples)
        return opcode_at(arch, encoding * PAGE + number)
                   ?: opcode_at(arch, encoding * PAGE + number - SAMPLES_BELOW);
    if (encoding != ENC_VOP3)
        return number < PAGE ? opcode_at(arch, encoding * PAGE + number) : OP_INVALID;
    if (number >= 4 * PAGE)
        return OP_INVALID;
    for (size_t i = 0; i < COUNT_OF(promotions); i++) {
        unsigned short_number = number - promotions[i].first;
        if (short_number < promotions[i].count) {
            Opcode opcode = opcode_at(arch, promotions[i].encoding * PAGE + short_number);
            bool lacking =
                promotions[i].encoding == ENC_VINTRP && !target_rules(arch)->has_vop3_interpolation;
            return lacking || opcode_has(opcode, OPF_NO_VOP3) ? OP_INVALID : opcode;
        }
    }
    return opcode_at(arch, VOP3_PAGES + number);
}

int opcode_number(Opcode opcode, Arch arch, Encoding encoding)
{
    int number = own_number(opcode, arch);
    if (number < 0 || encoding == opcode_encoding(opcode, arch))
        return number;
    for (size_t i = 0; i < COUNT_OF(promotions); i++) {
        int promoted = number + (int)promotions[i].first;
        if (encoding == ENC_VOP3 && promotions[i].encoding == opcodes[opcode].encoding &&
            opcode_from_number(arch, ENC_VOP3, promoted) == opcode)
            return promoted;
    }
    return -1;
}

const char *encoding_name(Encoding encoding)
{
    static const char *const names[ENC_COUNT] = {
        "SOP1",  "SOP2",   "SOPK", "SOPC",  "SOPP",  "SMEM", "VOP1",   "VOP2",    "VOPC", "VOP3",
        "VOP3P", "VINTRP", "DS",   "MUBUF", "MTBUF", "FLAT", "GLOBAL", "SCRATCH", "MIMG", "EXP"};
    return names[encoding];
}

unsigned type_dwords(OperandType type, unsigned wave_size)
{
    switch (type) {
    case T_NONE: return 0;
    case T_U64:
    case T_I64:
    case T_F64: return 2;
    case T_B96: return 3;
    case T_B128: return 4;
    case T_B256: return 8;
    case T_B512: return 16;
    case T_MASK: return wave_size / 32;
    default: return 1;
    }
}
