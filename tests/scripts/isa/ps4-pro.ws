# What the PS4 Pro adds. The values are those of the later chips' opcodes of the same names.

case wider-vop3
arch ps4pro
asm v_add3_u32 v3, v0, v1, v2
asm v_lshl_or_b32 v4, v0, 4, v1
asm v_add_nc_i16 v5, v1, v1 op_sel:[0,0,1] clamp
asm v_mul_f16 v6, v2, v2 op_sel:[1,0,0]
asm v_mad_f16 v7, v2, v2, 1.0 op_sel:[1,0,0,0]
asm s_endpgm
set v0 = 1
set v1 = 0x7000
set v2 = 0x42004000
set v5 = 0x1234
run
expect v3[0] == 0x4200B001
expect v4[0] == 0x7010
expect v5[0] == 0x7FFF1234
expect v6[0] == 0x4600
expect v7[0] == 0x4700

case packed-and-mixed
arch ps4pro
asm v_pk_add_u16 v2, v0, v0 clamp
asm v_pk_max_i16 v3, v0, v0 neg_lo:[0,1] neg_hi:[0,1]
asm v_mad_mix_f32 v4, v1, v1, 0.5 op_sel:[1,0,0] op_sel_hi:[1,1,0]
asm v_mad_mixlo_f16 v5, v1, 2.0, 0.5 op_sel_hi:[1,0,1]
asm v_mad_mixhi_f16 v5, v1, -2.0, 0 op_sel_hi:[1,0,0]
asm s_endpgm
set v0 = 0x90000003
set v1 = 0x42004000
run
expect v2[0] == 0xFFFF0006
expect v3[0] == 0x10000003
expect v4[0] == 6.5
expect v5[0] == 0xC4004480

case the-base-opcodes-take-sdwa-and-dpp
arch ps4pro
threads 4
asm v_add_i32_sdwa v2, vcc, v1, v0 dst_sel:DWORD src0_sel:BYTE_1 src1_sel:DWORD
asm v_mov_b32 v3, v0 quad_perm:[3,2,1,0]
asm v_mul_f32 v4, 0.15915494, v5
asm v_cmpx_lt_u32_sdwa s[4:5], v0, v1 src0_sel:DWORD src1_sel:BYTE_0
asm s_endpgm
set v1 = 0x1002
set v5 = 2.0
run
expect v2 == {16, 17, 18, 19}
expect v3 == {3, 2, 1, 0}
expect v4[0] == 0x3EA2F983
expect s4 == 3
expect exec == 3

case a-base-conversion-still-clears-the-high-half
arch ps4pro
asm v_cvt_f16_f32 v1, 1.0
asm v_add_f16_e64 v2, 1.0, 1.0
asm s_endpgm
set v1 = 0xAAAAAAAA
set v2 = 0xAAAAAAAA
run
expect v1[0] == 0x3C00
expect v2[0] == 0xAAAA4000
