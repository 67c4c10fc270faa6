# Catchpoints stop in the 200th trip of a loop, which by then runs as compiled code.

case floats
arch gfx1030
wave 32
asm loop: s_add_u32 s0, s0, 1
asm v_cvt_f32_u32 v1, s0
asm v_sub_f32 v1, v2, v1
asm v_rcp_f32 v3, v1
asm v_mul_f32 v3, 0, v3
asm v_subrev_f32 v1, -1.0, v1
asm v_cvt_f64_f32 v[4:5], v1
asm v_rcp_f64 v[4:5], v[4:5]
asm v_mul_f64 v[4:5], 0, v[4:5]
asm v_subrev_f32 v1, -1.0, v1
asm v_cvt_f16_f32 v6, v1
asm v_rcp_f16 v6, v6
asm v_pk_mul_f16 v7, v8, v6 op_sel:[0,1] op_sel_hi:[0,0]
asm s_cmp_lt_u32 s0, 300
asm s_cbranch_scc1 loop
asm s_endpgm
set v2.f32 = lane == 9 ? 200 : 1000
catch nan
run
expect s0 == 200
expect v3.f32[9] == nan
continue
expect s0 == 201
expect v[4:5].f64[9] == nan
continue
expect s0 == 202
expect v7[9] == 0xFE000000
delete
catch inf
goto start
continue
expect s0 == 200
expect v3.f32[9] == inf
continue
expect v[4:5].f64[9] == inf
continue
expect v6.f16[9] == inf

case masks
arch gfx1030
asm loop: s_add_u32 s0, s0, 1
asm v_cmpx_lt_u32 s0, v0
asm s_cmp_lt_u32 s0, 500
asm s_cbranch_scc1 loop
asm s_endpgm
set v0 = 200 + 2 * lane
catch exec
run
expect s0 == 200
delete
catch lane-off 40
continue
expect s0 == 280
delete
catch empty
continue
expect s0 == 326
