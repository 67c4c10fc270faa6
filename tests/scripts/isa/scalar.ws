# Scalar opcodes, with values worked out from AMD's definitions.

case bit-replicate
arch gfx1030
asm s_bitreplicate_b64_b32 s[2:3], s0
asm s_endpgm
set s0 = 0x80010005
run
expect s[2:3] == {0x00000033, 0xC0000003}

case fields-as-wide-as-the-word
arch gfx700
asm s_bfe_u32 s2, s0, 0x200004
asm s_bfe_i32 s3, s0, 0x7F0004
asm s_bfe_i32 s4, s0, 0x000004
asm s_endpgm
set s0 = 0x87654321
run
expect s[2:4] == {0x08765432, 0xF8765432, 0}
expect scc == 0

case program-counter
# s_getpc and a call give the address of the instruction after them.
arch gfx1030
asm s_getpc_b64 s[0:1]
asm s_call_b64 s[2:3], callee
asm s_add_u32 s6, s6, 1
asm s_add_u32 s4, s0, callee - .Lfirst
asm s_addc_u32 s5, s1, 0
asm s_swappc_b64 s[2:3], s[4:5]
asm s_endpgm
asm callee:
asm s_lshl_b32 s6, s6, 4
asm s_sub_u32 s7, s2, s0
asm s_add_u32 s6, s6, s7
asm s_setpc_b64 s[2:3]
asm .set .Lfirst, callee - 32 + 4
run
expect s6 == (4 + 1) * 16 + 24

case jump-table
arch gfx700
asm s_getpc_b64 s[0:1]
asm s_add_u32 s0, s0, s4
asm s_addc_u32 s1, s1, 0
asm s_setpc_b64 s[0:1]
asm s_add_u32 s2, s2, 1
asm s_add_u32 s2, s2, 2
asm s_add_u32 s2, s2, 4
asm s_endpgm
set s4 = 16
run
expect s2 == 6

case mode-fields
arch gfx1030
wave 32
asm s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 6)
asm s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s4
asm v_add_f32 v2, 1.0, v1
asm s_round_mode 0
asm v_add_f32 v3, 1.0, v1
asm v_mul_f32 v5, 0.5, v4
asm s_denorm_mode 15
asm v_mul_f32 v6, 0.5, v4
asm s_endpgm
set s4 = 0xFFFFFFFD # the field takes 1, which rounds up
set v1.f32 = 0x1p-30
set v4.f32 = 0x1p-126
run
expect s0 == 0x1C
expect v2 == 0x3F800001
expect v3 == 0x3F800000
expect v5 == 0
expect v6 == 0x00400000
expect mode == 0x1F0

case status-and-apertures
arch gfx1013
asm s_cmp_eq_u32 0, 0
asm s_getreg_b32 s0, hwreg(HW_REG_STATUS, 0, 11)
asm s_getreg_b32 s1, hwreg(HW_REG_SH_MEM_BASES, 16, 16)
asm s_mov_b64 s[2:3], src_shared_base
asm s_lshl_b32 s1, s1, 16
asm s_sub_u32 s1, s1, s3
asm s_mov_b32 s4, src_vccz
asm s_mov_b32 s5, src_execz
asm s_endpgm
run
expect s0 == 1 | 1 << 10
expect s1 == 0
expect s[4:5] == {1, 0}

case the-clock-advances
arch gfx1013
asm s_memtime s[0:1]
asm s_memrealtime s[2:3]
asm s_waitcnt lgkmcnt(0)
asm s_cmp_gt_u32 s2, s0
asm s_endpgm
run
expect scc == 1

case fork-and-join
# The three lanes of the mask are the smaller side, so they run first.
arch gfx700
asm s_getreg_b32 s20, hwreg(HW_REG_MODE, 29, 3)
asm s_cbranch_i_fork s[22:23], taken
asm s_add_u32 s21, s21, 10
asm v_mov_b32 v1, s21
asm s_branch join
asm taken:
asm s_add_u32 s21, s21, 1
asm v_mov_b32 v1, s21
asm join:
asm s_cbranch_join s20
asm s_endpgm
set s22 = 0b10101
run
expect v1 == {1, 11, 1, 11, 1, 11, 11}
expect mode == 0x1C0

case vskip
arch gfx700
asm s_setvskip 2, 1
asm v_mov_b32 v1, 5
asm s_mov_b32 s0, 5
asm s_setvskip 2, 0
asm v_mov_b32 v2, 6
asm s_endpgm
run
expect v1 == 0
expect s0 == 5
expect v2 == 6

case subvector-loop
arch gfx1013
wave 64
asm s_subvector_loop_begin s0, done
asm again:
asm s_add_u32 s1, s1, 1
asm v_mov_b32 v1, s1
asm s_subvector_loop_end s0, again
asm done:
asm s_endpgm
set exec = 0x0000000600000003
run
expect v1[0] == 1
expect v1[2] == 0
expect v1[33] == 2
expect s1 == 2
expect exec == 0x0000000600000003

case scalar-stores-and-atomics
arch gfx1013
asm s_store_dwordx2 s[4:5], s[0:1], 8
asm s_atomic_add s6, s[0:1], 8 glc
asm s_atomic_cmpswap s[12:13], s[0:1], 12 glc
asm s_buffer_store_dword s4, s[8:11], 0
asm s_buffer_store_dword s4, s[8:11], 16
asm s_dcache_wb
asm s_endpgm
buffer data 32 at 0x100000
set s[0:1] = {0x100000, 0}
set s[4:6] = {5, 6, 100}
set s[8:11] = {0x100000, 0, 16, 0x31016FAC}
set s[12:13] = {77, 6}
run
expect data.u32[0] == {5, 0, 105, 77, 0}
expect s6 == 5
expect s[12:13] == {6, 6}

case scalar-buffer-load-stops-at-the-size
arch gfx700
asm s_buffer_load_dwordx4 s[0:3], s[8:11], 1
asm s_load_dwordx4 s[4:7], s[12:13], 6
asm s_endpgm
buffer data 32 at 0x100000 fill 9
set s[8:11] = {0x100000, 0x00040000, 3, 0x27FAC}
set s[12:13] = {0x100002, 0}
run
expect s[0:3] == {9, 9, 0, 0}
expect s[4:7] == {9, 9, 0, 0}

case wave-index
arch gfx1013
wave 32
groups 2
threads 96
buffer out 24
asm s_get_waveid_in_workgroup s0
asm v_mov_b32 v1, s0
asm buffer_store_dword v1, v2, s[8:11], 0 offen
asm s_endpgm
set s[8:11] = vsharp(out)
set v2 = 12 * group.x + thread.x / 32 * 4
run
expect out.u32[0] == {0, 1, 2, 0, 1, 2}

case each-term-of-a-scalar-address-is-aligned
arch gfx1030
buffer in 16
asm s_load_dword s4, s[0:1], s2
asm s_buffer_load_dword s5, s[8:11], s2
asm s_endpgm
set in.u32[0] = {10, 11, 12, 13}
set s[0:1] = &in + 2
set s2 = 7
set s[8:11] = vsharp(in)
set s8 = (&in + 2) & 0xFFFFFFFF
run
expect s[4:5] == {11, 11}
