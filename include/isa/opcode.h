// The opcode table: one row for each mnemonic, from isa/opcodes/*.def.
#pragma once

#include "isa/target.h"

typedef enum {
    ENC_SOP1,
    ENC_SOP2,
    ENC_SOPK,
    ENC_SOPC,
    ENC_SOPP,
    ENC_SMEM, // gfx700's SMRD too
    ENC_VOP1,
    ENC_VOP2,
    ENC_VOPC,
    ENC_VOP3,
    ENC_VOP3P,
    ENC_VINTRP,
    ENC_DS,
    ENC_MUBUF,
    ENC_MTBUF,
    ENC_FLAT,
    ENC_GLOBAL,
    ENC_SCRATCH,
    ENC_MIMG,
    ENC_EXP,
    ENC_COUNT,
} Encoding;

// I and U say how a value is extended, compared and clamped. Bits of no kind are U.
typedef enum {
    T_NONE,
    T_U16,
    T_I16,
    T_F16,
    T_U32,
    T_I32,
    T_F32,
    T_U64,
    T_I64,
    T_F64,
    T_2U16,
    T_2I16,
    T_2F16, // packed halves
    T_B96,
    T_B128,
    T_B256,
    T_B512,
    T_MASK, // a bit for each lane, in one SGPR or two
} OperandType;

// OP_ and LLVM's mnemonic, with no _e32, _e64, _sdwa or _dpp: OP_v_add_f32.
typedef enum {
    OP_INVALID,
#define OP(encoding, name, ...) OP_##name,
#include "isa/opcodes/all.def"
#undef OP
    OP_COUNT
} Opcode;

enum {
    // A compare holds for each relation that it has; these four are OPF_RELATION.
    OPF_LESS = 1ULL << 0,
    OPF_EQUAL = 1ULL << 1,
    OPF_GREATER = 1ULL << 2,
    OPF_UNORDERED = 1ULL << 3,
    OPF_CLASS = 1ULL << 4, // v_cmp_class

    // Operands beyond what the types say.
    OPF_MASK_OUT = 1ULL << 5,     // writes a lane mask to sdst (for v_cmpx, see cmpx_writes_mask)
    OPF_WRITES_EXEC = 1ULL << 6,  // whatever its operands
    OPF_READS_VCC = 1ULL << 7,    // as src[3]
    OPF_TIED = 1ULL << 8,         // src[2] is dst
    OPF_SCALAR_DST = 1ULL << 9,   // a vector instruction whose dst is an SGPR
    OPF_LANE_SELECT = 1ULL << 10, // the sources after the first are scalar
    OPF_LITERAL0 = 1ULL << 11,    // that source is always a literal
    OPF_LITERAL1 = 1ULL << 12,
    OPF_LITERAL2 = 1ULL << 13,
    OPF_MIX = 1ULL << 14,          // op_sel_hi makes a source f16, and neg_hi is abs
    OPF_INTERPOLATES = 1ULL << 15, // uses Inst.interp
    OPF_BARE = 1ULL << 16,         // has no immediate
    OPF_NO_VOP3 = 1ULL << 17,

    // Control flow.
    OPF_BRANCH = 1ULL << 18, // by simm16 dwords
    OPF_JUMP = 1ULL << 19,   // to an address in registers
    OPF_CONDITIONAL = 1ULL << 20,
    OPF_CALL = 1ULL << 21,
    OPF_END = 1ULL << 22,

    // Memory and images.
    OPF_LOAD = 1ULL << 23,
    OPF_STORE = 1ULL << 24,
    OPF_ATOMIC = 1ULL << 25,
    OPF_BYTE = 1ULL << 26, // in memory, where it is less than the register
    OPF_SHORT = 1ULL << 27,
    OPF_SIGNED = 1ULL << 28,
    OPF_D16 = 1ULL << 29,      // uses halves of registers
    OPF_HIGH = 1ULL << 30,     // the high half
    OPF_FORMAT_X = 1ULL << 31, // converts these channels
    OPF_FORMAT_XY = 1ULL << 32,
    OPF_FORMAT_XYZ = 1ULL << 33,
    OPF_FORMAT_XYZW = 1ULL << 34,
    OPF_PAIR = 1ULL << 35, // two places, at offset0 and offset1
    OPF_STRIDE64 = 1ULL << 36,
    OPF_SRC2 = 1ULL << 37,       // the operand is in LDS too
    OPF_GWS = 1ULL << 38,        // global wave sync
    OPF_BUFFER = 1ULL << 39,     // scalar memory through a V#
    OPF_NO_ADDRESS = 1ULL << 40, // no address VGPR, or for SMEM no base

    // What is allowed, beyond what the types say.
    OPF_SATURATES = 1ULL << 41,       // an integer opcode that takes clamp, under clamps_integers
    OPF_OP_SEL = 1ULL << 42,          // a VOP3 opcode that takes op_sel, and clamp
    OPF_RELATIVE = 1ULL << 43,        // adds M0 to a register's number
    OPF_REGISTER_SOURCE = 1ULL << 44, // src[0] must be a register of the instruction's own file

    OPF_RELATION = OPF_LESS | OPF_EQUAL | OPF_GREATER | OPF_UNORDERED,
    OPF_FORMAT = OPF_FORMAT_X | OPF_FORMAT_XY | OPF_FORMAT_XYZ | OPF_FORMAT_XYZW,
};

// The flags of image opcodes alone.
enum {
    IMG_SAMPLE = 1 << 0,
    IMG_GATHER = 1 << 1,
    IMG_GET_LOD = 1 << 2,
    IMG_RAY = 1 << 3,
    IMG_MIP = 1 << 4,       // also image_get_resinfo, whose one address is the level
    IMG_PACKED = 1 << 5,    // _pck
    IMG_OFFSET = 1 << 6,    // _o
    IMG_BIAS = 1 << 7,      // _b
    IMG_COMPARE = 1 << 8,   // _c
    IMG_GRADIENTS = 1 << 9, // _d and _cd
    IMG_COARSE = 1 << 10,   // _cd
    IMG_G16 = 1 << 11,
    IMG_LOD = 1 << 12,       // _l
    IMG_LOD_ZERO = 1 << 13,  // _lz
    IMG_LOD_CLAMP = 1 << 14, // _cl
    IMG_ADJUST = 1 << 15,    // the PS5's _a
    IMG_ROW = 1 << 16,       // gathers texels that lie side by side
    IMG_SEVERAL = 1 << 17,   // moves 2 to 8 whole texels of a row

    IMG_SAMPLER = IMG_SAMPLE | IMG_GATHER | IMG_GET_LOD,
};

typedef struct {
    const char *name;
    Encoding encoding;    // the shortest one that it has in any generation
    int16_t number[3];    // for each OpcodeColumn, or -1; ask opcode_number()
    uint8_t dst, src[3];  // OperandType
    uint64_t flags;       // OPF_
    uint32_t image_flags; // IMG_
} OpcodeInfo;

const OpcodeInfo *opcode_info(Opcode opcode);
bool opcode_exists(Opcode opcode, Arch arch);
Opcode opcode_find(const char *name);               // OP_INVALID if there's none
Encoding opcode_encoding(Opcode opcode, Arch arch); // the shortest one in that generation
unsigned opcode_format_channels(Opcode opcode);     // 1 to 4 under OPF_FORMAT, else 0

// Whether it has any of `flags`.
static inline bool opcode_has(Opcode opcode, uint64_t flags)
{
    return opcode_info(opcode)->flags & flags;
}

static inline bool image_opcode_has(Opcode opcode, uint32_t image_flags)
{
    return opcode_info(opcode)->image_flags & image_flags;
}

// Between opcodes and the numbers in an encoding's opcode field, ENC_VOP3 for a shorter opcode
// included. They give OP_INVALID and -1 where there is none.
Opcode opcode_from_number(Arch arch, Encoding encoding, unsigned number);
int opcode_number(Opcode opcode, Arch arch, Encoding encoding);

const char *encoding_name(Encoding encoding); // "VOP3"

unsigned type_dwords(OperandType type, unsigned wave_size);

static inline bool type_is_float(OperandType type)
{
    return type == T_F16 || type == T_F32 || type == T_F64 || type == T_2F16;
}
