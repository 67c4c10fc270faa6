// Decoded instructions.
#pragma once

#include <stddef.h>

#include "isa/opcode.h"
#include "isa/target.h"

typedef enum {
    OPERAND_NONE,     // absent, or "off"
    OPERAND_SGPR,     // `reg` is below SGPR_COUNT, so this covers vcc, m0, exec and ttmp too
    OPERAND_VGPR,     // `reg` is below VGPR_COUNT
    OPERAND_CONSTANT, // inline or literal
    OPERAND_SPECIAL,  // `reg` is a Special
} OperandKind;

// Sources that are no register, by the hardware's numbers.
typedef enum {
    SPECIAL_NULL = 125, // reads 0 and drops writes
    SPECIAL_SHARED_BASE = 235,
    SPECIAL_SHARED_LIMIT,
    SPECIAL_PRIVATE_BASE,
    SPECIAL_PRIVATE_LIMIT,
    SPECIAL_POPS_EXITING_WAVE_ID,
    SPECIAL_VCCZ = 251,
    SPECIAL_EXECZ,
    SPECIAL_SCC,
    SPECIAL_LDS_DIRECT,
} Special;

// The part of a dword that SDWA selects, by the hardware's numbers.
typedef enum { SEL_BYTE0, SEL_BYTE1, SEL_BYTE2, SEL_BYTE3, SEL_WORD0, SEL_WORD1, SEL_DWORD } Select;
typedef enum { UNUSED_PAD, UNUSED_SEXT, UNUSED_PRESERVE } Unused;

typedef struct {
    uint8_t kind;   // OperandKind
    uint8_t type;   // OperandType
    uint8_t dwords; // registers spanned; the decoder refuses a range that leaves the file
    uint8_t select; // Select; SEL_DWORD without SDWA
    uint16_t reg;
    uint16_t code; // the hardware's source number, which tells a literal from an inline constant
    bool neg, abs, sext; // in VOP3P, `neg` is neg_lo and `abs` is neg_hi
    uint64_t value;      // a constant's bits, widened as the hardware does for `type`
} Operand;

typedef enum { EXTENSION_NONE, EXTENSION_SDWA, EXTENSION_DPP16, EXTENSION_DPP8 } Extension;

// Source numbers that are neither registers nor Specials.
enum {
    CODE_ZERO = 128,      // up to 64
    CODE_MINUS_ONE = 193, // down to -16
    CODE_HALF = 240,      // then -0.5, 1, -1, 2, -2, 4, -4
    CODE_INVERSE_2PI = 248,
    CODE_LITERAL = 255,
    CODE_VGPR = 256,
};

// RDNA's image.dim.
enum {
    MIMG_1D,
    MIMG_2D,
    MIMG_3D,
    MIMG_CUBE,
    MIMG_1D_ARRAY,
    MIMG_2D_ARRAY,
    MIMG_2D_MSAA,
    MIMG_2D_MSAA_ARRAY
};

enum { INST_MAX_WORDS = 5, IMAGE_MAX_ADDRESSES = 13 };

// Operands that the encoding implies (VCC in a 32-bit compare, carry or select; the destination
// that v_mac adds; the constant of v_madak) are filled in as if they had been spelled out. SCC, M0
// and EXEC are not. v_div_fmas has VCC as src[3]. An interpolation has i or j as src[0] and what it
// adds as src[2]. A compressed export has its two dwords as src[0] and src[1]. A load under tfe or
// lwe counts the status dword in dst.dwords, and a load to LDS has no dst.
typedef struct {
    Opcode opcode;     // OP_INVALID for words that are no instruction
    Encoding encoding; // as encoded: ENC_VOP3 for the 64-bit form of a VOP1, VOP2 or VOPC opcode
    Extension extension;
    uint8_t size; // in bytes
    uint32_t words[INST_MAX_WORDS];

    Operand dst;    // the result, or what a load or returning atomic writes
    Operand sdst;   // the lane mask that a compare, carry or v_div_scale writes
    Operand src[4]; // in the order written. SOPK's register is src[0] where it's read. Stored and
                    // atomic data is src[0] (DS: also src[1]); an export's channels are all four
    int32_t simm16; // SOPK and SOPP, sign-extended; the literal of s_setreg_imm32_b32 is src[0]

    bool clamp;
    uint8_t omod;      // 0 none, 1 times 2, 2 times 4, 3 halved
    uint8_t op_sel;    // bit i: the high half of source i; bit 3: of the result
    uint8_t op_sel_hi; // VOP3P
    uint8_t unused;    // Unused; with dst.select

    struct {
        uint32_t control; // DPP16's dpp_ctrl, or DPP8's eight selectors
        uint8_t row_mask, bank_mask;
        bool bound_ctrl, fetch_inactive;
    } dpp;

    struct {
        Operand address; // VGPRs: vaddr, or DS's addr. gfx700's images give the fewest possible
        Operand base;    // SGPRs: sbase, srsrc or saddr
        Operand soffset; // SGPR or constant, in bytes
        int32_t offset;  // in bytes, also on gfx700; DS has offset1 << 8 | offset0 as encoded
        uint8_t format;  // MTBUF as encoded: RDNA's unified number, or nfmt << 4 | dfmt
        bool offen, idxen, addr64, glc, slc, dlc, lds, tfe, gds;
    } memory;

    struct {
        Operand sampler;
        uint8_t addresses[IMAGE_MAX_ADDRESSES]; // the VGPR of each address dword, NSA or not
        uint8_t dmask, dim;
        uint8_t nsa; // words of addresses that follow the instruction
        bool unorm, da, r128, a16, d16, lwe;
    } image;

    struct {
        uint8_t attribute, channel;
        uint8_t parameter; // v_interp_mov_f32: 0 P10, 1 P20, 2 P0
        bool high;
    } interp;

    struct {
        uint8_t target, enable;
        bool compressed, done, valid_mask;
    } export;
} Inst;

// Decodes the instruction at `bytes`. Where there is none, or it's cut short, gives OP_INVALID with
// a size of at most 4 and returns false.
bool isa_decode(Target target, const uint8_t *bytes, size_t size, Inst *inst);

// Appends the instruction in LLVM's syntax, for people: a mnemonic wherever there's one.
void isa_print(Target target, const Inst *inst, Text *text);

// The same, but ".long WORDS ; text" unless llvm-mc would give these very bytes back.
void isa_print_exact(Target target, const Inst *inst, Text *text);

// One operand, without its modifiers: "s[4:5]", "v3", "1.0".
void isa_print_operand(Target target, const Operand *operand, Text *text);

// Whether it keeps the hardware's rules, which the decoder doesn't enforce: registers are aligned,
// there are no more scalar sources than can be read at once, and each modifier has a meaning.
bool isa_is_well_formed(Target target, const Inst *inst);

// Whether llvm-mc, from version 14 to 22, turns isa_print's text back into the same bytes.
// ASSEMBLES_IN_SOME also covers a few meaningless forms on which nothing is promised.
typedef enum { ASSEMBLES_NEVER, ASSEMBLES_IN_SOME, ASSEMBLES_ALWAYS } Assembles;
Assembles isa_assembles(Target target, const Inst *inst);

// The value of the inline constant or literal with that source number; false if it is neither.
bool constant_value(Arch arch, unsigned code, uint32_t literal, OperandType type, uint64_t *value);

// Where a direct branch or call at `address` goes; false for any other instruction.
bool isa_branch_target(const Inst *inst, uint64_t address, uint64_t *target);
