// Where the targets differ. Code asks for the rule that it means, never for a generation, and
// isa/targets.def gives each target's answers.
//
// A rule comes from AMD's ISA manuals (Sea Islands, RDNA and RDNA 2) unless it names a source.
// What the PS4 Pro adds is known from shadPS4's decoder and tests.
#pragma once

#include "isa/target.h"

typedef enum { NUMBERS_GFX700, NUMBERS_GFX1013, NUMBERS_GFX1030, NUMBERS_COUNT } OpcodeColumn;
typedef enum { ENCODINGS_GCN, ENCODINGS_RDNA, ENCODINGS_COUNT } EncodingFamily;
typedef enum { DESCRIPTORS_GCN, DESCRIPTORS_RDNA, DESCRIPTORS_COUNT } DescriptorFamily;

// The hardware that the rules of isa/measured.h were measured on.
enum {
    CHIP_PS4 = 1 << 0,   // either model
    CHIP_RDNA2 = 1 << 1, // desktop parts, which are the best evidence for the PS5 too
    CHIP_PS5 = 1 << 2,   // where it differs from those
    CHIP_EVERY = CHIP_PS4 | CHIP_RDNA2 | CHIP_PS5,
};

typedef struct {
    const char *name, *alias;
    const char *processor;        // what LLVM builds its code for
    OpcodeColumn numbers_from;    // in isa/opcodes
    EncodingFamily encodings;     // where an instruction's fields lie
    unsigned chips;               // CHIP_: whose measurements speak for it
    DescriptorFamily descriptors; // where a descriptor's do, and how it numbers formats

    // Registers and counters.
    uint8_t sgprs, first_ttmp;
    uint8_t flat_scratch;       // the pair that locates scratch; see flat_scratch_is_address
    uint8_t constant_bus_reads; // the scalar values that a vector instruction may read
    uint8_t position_exports;   // pos0 and on
    bool exports_alpha_second;  // and not fourth, in the colour format 32_ar (ACO)
    uint8_t most_vmcnt, most_lgkmcnt;
    uint64_t hardware_registers; // a bit for each id of s_getreg_b32 that may have a name (LLVM)

    // What an instruction can say.
    bool has_wave32;
    bool has_sdwa, has_dpp, has_dpp8;
    bool has_tied_sdwa;     // v_mac takes SDWA
    bool has_row_share;     // DPP's row_share and row_xmask
    bool has_op_sel;        // in VOP3
    bool selects_any_half;  // op_sel applies to every 16-bit operand, and not only under OPF_OP_SEL
    bool has_a16;           // and d16, in image instructions
    bool repeats_samples;   // the sample opcodes come again 0x80 higher
    bool has_null;          // as a scalar operand
    bool has_inverse_2pi;   // as an inline constant
    bool has_apertures;     // src_shared_base and its kin, and HW_REG_SH_MEM_BASES
    bool has_vop3_literals; // VOP3 and VOP3P may be followed by a literal
    bool has_vop3_interpolation;
    bool has_smrd;          // a scalar load is one word, and its offset counts dwords
    bool has_flat_segments; // global_ and scratch_ opcodes, and their saddr field
    bool has_bare_scratch;  // a scratch_ opcode needs no address register (LLVM)
    bool has_image_dim;     // an image instruction states its dimensions, not only the T#
    bool has_more_messages; // s_sendmsg has those from MSG_SAVEWAVE on (LLVM)
    bool has_vskip;         // MODE's VSKIP skips vector instructions
    bool cmpx_writes_mask;  // v_cmpx writes an SGPR pair as well as EXEC

    // The ALU.
    bool converts_by_half_mode; // else f16 denormals stay, f32's rounding counts, and the high half
                                // is 0
    bool has_fp16_overflow;     // MODE's FP16_OVFL
    bool clamps_integers;       // clamp saturates integer results
    bool min_max_keep_denormals; // whatever the mode (LLVM)
    bool limits_angles;          // v_sin and v_cos take an angle beyond 256 turns as 0
    bool fuses_interpolation;    // v_interp rounds once

    // Memory.
    // The high dword of the flat addresses that mean LDS and scratch. The PS5's were read by
    // AnyPS5.
    uint32_t shared_aperture, private_aperture;
    bool aligns_buffer_addresses; // the address bits below an access's alignment are ignored
    bool aligns_lds_addresses;    // likewise
    bool m0_bounds_lds;
    bool has_rotating_swizzles; // ds_swizzle_b32's rotate and FFT modes
    bool counts_stores_apart;   // in vscnt, and not in vmcnt

    // Images.
    bool
        has_layer_major_images; // a layer holds its levels; else a level holds its layers (addrlib)
    bool has_packers;           // which change the swizzle modes that depend on the chip (addrlib)
    bool has_pitch_in_depth;    // a plain image's depth field may hold its pitch (Mesa)
    bool shifts_integer_gathers; // gathers of integer formats are half a texel off (Mesa)

    // Launching.
    bool merges_stages;      // the stages before the rasterizer run in pairs, and export primitives
    bool repeats_wave_index; // the group's info SGPR has it in bits 24:20 too (Mesa)
} TargetRules;

extern const TargetRules all_target_rules[ARCH_COUNT];

static inline const TargetRules *target_rules(Arch arch)
{
    return &all_target_rules[arch];
}

// The target that this one only adds instructions to, or itself. That is the one that LLVM knows.
Arch arch_base(Arch arch);

// A target that adds instructions to this one, or itself.
Arch arch_extended(Arch arch);

// Otherwise FLAT_SCRATCH is two SGPRs: a lane's size, and the base over 256.
static inline bool flat_scratch_is_address(const TargetRules *rules)
{
    return rules->flat_scratch == REG_FLAT_SCRATCH;
}

// Whether a descriptor has one `format`, and not `data_format` and `num_format`.
static inline bool has_unified_formats(const TargetRules *rules)
{
    return rules->descriptors == DESCRIPTORS_RDNA;
}

// The counts in s_waitcnt's immediate.
typedef struct {
    unsigned vmcnt, expcnt, lgkmcnt;
} WaitCounts;

WaitCounts wait_counts(Arch arch, unsigned immediate);
unsigned wait_count_bits(Arch arch); // those of the immediate that mean anything
