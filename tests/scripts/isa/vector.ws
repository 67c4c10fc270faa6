# Vector ALU opcodes and corners, with values worked out from AMD's definitions.

case clamped-and-legacy-functions
arch gfx700
asm v_rcp_clamp_f32 v2, v1
asm v_rcp_legacy_f32 v3, v1
asm v_rsq_clamp_f32 v4, v1
asm v_rsq_legacy_f32 v5, v1
asm v_log_clamp_f32 v6, v1
asm v_log_legacy_f32 v7, v1
asm v_exp_legacy_f32 v8, v1
asm v_rcp_clamp_f64 v[12:13], v[10:11]
asm v_rsq_clamp_f64 v[14:15], v[10:11]
asm s_endpgm
set v1.f32 = {0.0, -0.0, 4.0}
set v[10:11].f64 = {0.0, 4.0}
run
expect v2 == {0x7F7FFFFF, 0xFF7FFFFF, 0x3E800000}
expect v3.f32 == {0.0, 0.0, 0.25}
expect v4 == {0x7F7FFFFF, 0xFF7FFFFF, 0x3F000000}
expect v5.f32 == {0.0, 0.0, 0.5}
expect v6 == {0xFF7FFFFF, 0xFF7FFFFF, 0x40000000}
expect v7.f32 == {-inf, -inf, 2.0}
expect v8.f32 == {1.0, 1.0, 16.0}
expect v[12:13] == {0x7FEFFFFFFFFFFFFF, 0x3FD0000000000000}
expect v[14:15] == {0x7FEFFFFFFFFFFFFF, 0x3FE0000000000000}

case pack-accumulate
arch gfx700
asm v_cvt_pkaccum_u8_f32 v3, v1, v2
asm s_endpgm
set v1.f32 = {18.0, 300.0, -4.0, 1.0}
set v2 = {0, 1, 2, 7}
set v3 = 0xAABBCCDD
run
expect v3 == {0xAABBCC12, 0xAABBFFDD, 0xAA00CCDD, 0x01BBCCDD}

case halves-keep-the-other-half
arch gfx1030
asm v_add_f16 v2, 1.0, v1
asm v_mad_u16 v3, v1, 1, 1 op_sel:[1,0,0,1]
asm v_cvt_f16_f32 v4, 2.0
asm v_fma_mixhi_f16 v5, 2.0, 2.0, 0
asm s_endpgm
set v1 = 0x00073C00
set v2 = 0xAAAABBBB
set v3 = 0xAAAABBBB
set v4 = 0xAAAABBBB
set v5 = 0xAAAABBBB
run
expect v2 == 0xAAAA4000
expect v3 == 0x0008BBBB
expect v4 == 0xAAAA4000
expect v5 == 0x4400BBBB

case gcn-zeroes-the-other-half
arch gfx700
asm v_cvt_f16_f32 v4, 2.0
asm s_endpgm
set v4 = 0xAAAABBBB
run
expect v4 == 0x4000

case packed-clamp
arch gfx1030
asm v_pk_add_u16 v3, v1, v2 clamp
asm v_pk_sub_i16 v4, v1, v2 clamp
asm v_pk_add_f16 v6, v5, v5 clamp
asm s_endpgm
set v1 = 0x8000FFF0
set v2 = 0x00010020
set v5 = 0xBC003A00
run
expect v3 == 0x8001FFFF
expect v4 == 0x8000FFD0
expect v6 == 0x00003C00

case signed-wide-carry
# The carry is bit 64 of the 65-bit signed sum.
arch gfx1030
wave 32
threads 3
asm v_mad_i64_i32 v[6:7], s0, v1, v2, v[4:5]
asm s_endpgm
set v1 = {-2, 1, 2}
set v2 = {3, 1, 3}
set v[4:5] = {5, 0x7FFFFFFFFFFFFFFF, -6}
run
expect v[6:7] == {-1, 0x8000000000000000, 0}
expect s0 == 0b001

case dpp-and-disabled-lanes
arch gfx1030
wave 32
asm v_mov_b32_dpp v2, v1 row_shr:1 row_mask:0xf bank_mask:0xf
asm v_mov_b32_dpp v3, v1 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1
asm v_mov_b32_dpp v4, v1 row_shr:1 row_mask:0xf bank_mask:0xf fi:1
asm v_mov_b32_dpp v5, v1 dpp8:[1,0,3,2,5,4,7,6]
asm s_endpgm
set exec = 0b1101
set v1 = 10 + lane
set v2 = 99
set v3 = 99
set v4 = 99
set v5 = 99
run
expect v2 == {99, 99, 99, 12}
expect v3 == {0, 99, 0, 12}
expect v4 == {99, 99, 11, 12}
expect v5 == {0, 99, 13, 12}

case omod-needs-flushing-and-no-ieee
arch gfx1030
asm v_mul_f32 v2, v1, 1.0 mul:2
asm s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1
asm v_mul_f32 v3, v1, 1.0 mul:2
asm s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 6), 0x1F
asm v_mul_f32 v4, v1, 1.0 mul:2
asm s_endpgm
set v1.f32 = {3.0, -0.0}
run
expect v2 == {0x40C00000, 0}
expect v3 == {0x40400000, 0x80000000}
expect v4 == {0x40400000, 0x80000000}

case clamp-keeps-nan-without-dx10
arch gfx700
asm v_add_f32 v2, v1, 0 clamp
asm s_endpgm
set mode = 0xC0
set v1.f32 = {nan, 2.0}
run
expect v2.f32 == {nan, 1.0}

case half-overflow-mode
arch gfx1030
asm v_mul_f16 v2, 4.0, v1
asm s_endpgm
set mode = 0x8001C0
set v1.f16 = {60000.0, -60000.0, inf}
run
expect v2.f16 == {65504.0, -65504.0, inf}

case lds-direct
arch gfx700
asm s_mov_b32 m0, 8 | 2 << 16
asm v_mov_b32 v1, src_lds_direct
asm s_mov_b32 m0, 9 | 4 << 16
asm v_mov_b32 v2, src_lds_direct
asm s_endpgm
set lds.u32[2] = 0x1122F344
run
expect v1 == 0x1122F344
expect v2 == 0xFFFFFFF3

case interpolation-and-exports
arch gfx1030
stage pixel
asm v_interp_p1_f32 v2, v0, attr1.y
asm v_interp_p2_f32 v2, v1, attr1.y
asm v_interp_mov_f32 v3, p0, attr1.y
asm exp mrt0 v2, off, v3, off
asm s_mov_b64 exec, 2
asm exp mrt1 v2, v2, v3, v3 done compr vm
asm s_endpgm
set attr1.y = {1.0, 2.0, 4.0}
set v0.f32 = {0.5, 0.25}
set v1.f32 = {0.25, 0.5}
run
expect mrt0.x.f32 == {3.0, 3.5}
expect mrt0.y == 0
expect mrt0.z.f32 == 1.0
expect mrt1.x.f32 == {0.0, 3.5}
expect mrt1.y.f32 == {0.0, 1.0}

case halves-exchange-through-shared-vgprs
# Eight private VGPRs and eight shared ones, in which lanes 32 apart are one cell.
arch gfx1030
rsrc1 0x002C0001
rsrc3 1
asm s_mov_b32 exec_hi, 0
asm v_mov_b32 v8, v0
asm s_not_b64 exec, exec
asm v_mov_b32 v9, v0
asm v_mov_b32 v1, v8
asm s_not_b64 exec, exec
asm v_mov_b32 v1, v9
asm s_mov_b64 exec, -1
asm v_mov_b32 v7, v0
asm s_endpgm
run
expect v1 == lane ^ 32
expect v7 == lane
expect v8 == lane & 31

case half-interpolation-rounds-once
# 1 + 2^-11 + 2^-30 is just above a tie of f16, which rounding to f32 first would hide.
arch gfx1030
stage pixel
asm v_interp_p2_f16 v3, v1, attr0.x, v2
asm s_endpgm
set attr0.x.p20.u32 = 0x3C00
set v1.f32 = {0x1p-30, 0, -0x1p-30}
set v2.f32 = 1 + 0x1p-11
run
expect v3 == {0x3C01, 0x3C00, 0x3C00}

case gcn-rounds-a-half-in-the-mode-of-f32
arch gfx700
asm v_cvt_f16_f32 v2, v1
asm s_endpgm
set mode = 0x1C1
set v1.f32 = 1 + 0x1p-20
run
expect v2 == 0x3C01

case dot-products-of-bytes-choose-halves
arch gfx1030
wave 32
asm v_dot4_u32_u8 v3, v1, v2, 0
asm v_dot4_u32_u8 v4, v1, v2, 0 op_sel:[0,1,0] op_sel_hi:[1,0,1]
asm s_endpgm
set v1 = 0x04030201
set v2 = 0x281E140A
run
expect v3 == 1 * 10 + 2 * 20 + 3 * 30 + 4 * 40
expect v4 == 1 * 30 + 2 * 40 + 3 * 10 + 4 * 20

case half-interpolation-starts
# The low halves of P0 and P10 are 1 and 2, and the high ones 3 and 4. v2 holds P0 as 8 and 16.
arch gfx1030
stage pixel
asm v_interp_p1ll_f16 v3, v1, attr0.x
asm v_interp_p1ll_f16 v4, -v1, attr0.x high
asm v_interp_p1lv_f16 v5, v1, attr0.x, v2
asm v_interp_p1lv_f16 v6, v1, attr0.x, v2 high
asm s_endpgm
set attr0.x.p0.u32 = 0x42003C00
set attr0.x.p10.u32 = 0x44004000
set v1.f32 = 0.25
set v2 = 0x4C004800
run
expect v3.f32 == 1.5
expect v4.f32 == 2
expect v5.f32 == 8.5
expect v6.f32 == 17

case a-pixel-shader-has-its-own-bits-for-sharing-and-overflow
# RSRC2 gives the shared VGPRs, and RSRC1's bit 29 keeps an f16 finite.
arch gfx1030
stage pixel
rsrc1 0x202C0001
rsrc2 0x10000000
asm s_mov_b32 exec_hi, 0
asm v_mul_f16 v8, v1, v1
asm s_endpgm
set v1.f16 = 1000
run
expect v8.f16 == 65504
