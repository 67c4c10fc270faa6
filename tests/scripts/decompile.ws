# Control flow that `decompile` has to turn from masks into ifs and loops.
# tests/unit/decompile_test.c runs each one's GLSL beside it.

case lanes-leave-a-loop-apart
arch gfx1030
wave 32
buffer out 128
set s[0:1] = &out
asm s_mov_b32 s4, 0
asm s_mov_b32 s5, 0
asm v_mov_b32 v1, 0
asm again:
asm s_add_u32 s5, s5, 1
asm v_add_nc_u32 v1, s5, v1
asm v_cmp_ge_u32 vcc_lo, s5, v0
asm s_or_b32 s4, vcc_lo, s4
asm s_andn2_b32 exec_lo, exec_lo, s4
asm s_cbranch_execnz again
asm s_or_b32 exec_lo, exec_lo, s4
asm v_lshlrev_b32 v0, 2, v0
asm global_store_dword v0, v1, s[0:1]
asm s_endpgm
run
expect out.u32[4] == 10

case the-count-of-the-last-lane-outlives-the-loop
arch gfx1030
wave 64
buffer out 256
set s[0:1] = &out
asm s_mov_b64 s[6:7], exec
asm s_mov_b32 s5, 0
asm again:
asm s_add_u32 s5, s5, 1
asm v_cmpx_lt_u32 s5, v0
asm s_cbranch_execnz again
asm s_mov_b64 exec, s[6:7]
asm v_add_nc_u32 v1, s5, v0
asm v_lshlrev_b32 v0, 2, v0
asm global_store_dword v0, v1, s[0:1]
asm s_endpgm
run
expect out.u32[1] == 64

case a-scalar-shows-whether-any-lane-went-in
arch gfx1030
wave 64
threads 128
buffer out 512
set s[0:1] = &out
asm s_mov_b32 s5, 7
asm v_mov_b32 v1, 1
asm v_cmp_gt_u32 vcc, 3, v0
asm s_and_saveexec_b64 s[6:7], vcc
asm s_xor_b64 s[6:7], exec, s[6:7]
asm s_cbranch_execz otherwise
asm s_bcnt1_i32_b64 s5, exec
asm v_mul_u32_u24 v1, 5, v0
asm otherwise:
asm s_andn2_saveexec_b64 s[6:7], s[6:7]
asm v_xor_b32 v1, 9, v0
asm s_or_b64 exec, exec, s[6:7]
asm v_add_nc_u32 v1, s5, v1
asm v_lshlrev_b32 v0, 2, v0
asm global_store_dword v0, v1, s[0:1]
asm s_endpgm
run
expect out.u32[10] == 6
expect out.u32[64] == 80

case a-load-stays-before-a-store
arch gfx1030
wave 32
buffer out 256 fill 5
set s[0:1] = &out
asm v_lshlrev_b32 v2, 2, v0
asm global_load_dword v1, v2, s[0:1]
asm s_waitcnt vmcnt(0)
asm global_store_dword v2, v0, s[0:1]
asm v_cmpx_gt_u32 20, v0
asm global_store_dword v2, v1, s[0:1] offset:128
asm s_endpgm
run
expect out.u32[33] == 5
