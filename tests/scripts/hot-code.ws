# What compiled code takes for granted stops being so, and what later waves reuse is theirs alone.

# From the 40th trip on, lane 3 divides 0, and so the bet on ordinary operands is lost and given up.
case division
arch gfx1030
wave 32
asm loop: s_add_u32 s0, s0, 1
asm s_cmp_ge_u32 s0, 40
asm s_cselect_b32 s1, 8, 0
asm v_cndmask_b32 v0, v8, 0, s1
asm v_div_scale_f32 v2, s2, v1, v1, v0
asm v_rcp_f32 v3, v2
asm v_div_scale_f32 v4, vcc_lo, v0, v1, v0
asm v_mul_f32 v5, v4, v3
asm v_fma_f32 v2, -v2, v5, v4
asm v_div_fmas_f32 v2, v2, v3, v5
asm v_div_fixup_f32 v2, v2, v1, v0
asm v_add_f32 v9, v9, v2
asm s_cmp_lt_u32 s0, 1000
asm s_cbranch_scc1 loop
asm s_endpgm
set v8.f32 = 6
set v1.f32 = 4
run
expect v9.f32 == lane == 3 ? 58.5 : 1500

# The T# swaps its channels in the last of 20 trips.
case changing-image
arch gfx1030
wave 32
image t size 1 1 format 32_32_float
set t.f32[0] = {1, 100}
asm loop: s_add_u32 s12, s12, 1
asm s_cmp_eq_u32 s12, 20
asm s_cselect_b32 s3, s19, s3
asm image_sample_lz v2, v[4:5], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt vmcnt(0)
asm v_add_f32 v3, v3, v2
asm s_cbranch_scc0 loop
asm s_endpgm
set s[0:7] = tsharp(t)
set s[16:23] = tsharp(t, dst_sel_x=y)
set s[8:11] = ssharp()
run
expect v3.f32 == 119

# Each group stores its registers as it found them, and then spoils them.
case presets-in-every-group
arch gfx1030
wave 32
groups 4
buffer out 2048
asm s_lshl_b32 s4, s5, 9
asm v_lshlrev_b32 v5, 4, v0
asm v_mov_b32 v4, s6
asm buffer_store_dwordx4 v[1:4], v5, s[0:3], s4 offen
asm v_mov_b32 v1, -1
asm v_mov_b32 v2, -1
asm v_mov_b32 v3, -1
asm s_mov_b32 s6, -1
asm s_endpgm
set s[0:3] = vsharp(out)
set s5 = group.x
set v1 = group.x + 100
set v1[2] = 7
set v2 = {1, _, 3}
set v3 = s5 + lane
set s6 = group.x
set s6[4] = 1
run
expect out.u32[384] == {103, 1, 3, 19, 103, 0, 4, 19, 7, 3, 5, 19}

case exports-of-an-earlier-group
arch gfx1030
stage pixel
groups 3
asm s_cmp_eq_u32 s0, 0
asm s_cbranch_scc1 done
asm exp mrt2 v2, v2, v2, v2 done
asm done: s_endpgm
set s0 = group.x
set v2 = 9
run
expect mrt2.x == 0
