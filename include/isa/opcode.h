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
typedef enum { OP_INVALID, OP_COUNT } Opcode;

typedef struct {
    const char *name;
    Encoding encoding;          // the shortest one that it has
    int16_t number[ARCH_COUNT]; // in that encoding; -1 where the generation lacks it
    uint8_t dst, src[3];        // OperandType
    uint32_t flags;
} OpcodeInfo;

const OpcodeInfo *opcode_info(Opcode opcode);
bool opcode_exists(Opcode opcode, Arch arch);
Opcode opcode_find(const char *name); // OP_INVALID if there's none
