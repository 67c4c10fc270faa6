# The rules of include/isa/measured/alu.def on the opcodes and modes that tests/cases/hardware leaves
# out. The values are worked out from the rules, or are figures from AnyPS5's docs/dev/debt.

# 2^-1022 - 2^-1075 is flushed; 2^-1022 - 2^-1126 rounds to 2^-1022 at full precision.
case tiny-f64
arch gfx1030
asm v_mul_f64 v[4:5], v[0:1], v[2:3]
asm v_fma_f64 v[6:7], v[0:1], v[2:3], 0
asm v_ldexp_f64 v[8:9], v[10:11], v12
asm s_endpgm
set mode = 0x100
set v0 = {0xFFFFFFFF, 1}
set v1 = {0x3FEFFFFF, 0x20000000}
set v2 = {0, 0xFFFFFFFE}
set v3 = {0x00100000, 0x1FFFFFFF}
set v10 = 0xFFFFFFFF
set v11 = 0x3FFFFFFF
set v12 = -1023
run
expect v5 == {0, 0x00100000}
expect v7 == {0, 0x00100000}
expect v9[0] == 0

case tiny-with-an-addend-and-in-a-mad
arch gfx1013
asm v_fma_f32 v3, v0, v1, v2
asm v_mad_f32 v4, v0, v1, 0
asm s_endpgm
set mode = 0x1D0
set v0 = {0x807FFFFF, 0x00800000}
set v1 = 0x3F7FFFFF
set v2 = {0x80000001, 0}
run
expect v3 == {0x80000000, 0}
expect v4 == {0, 0}

case gfx700-rounds-before-it-flushes
arch gfx700
asm v_mul_f32 v3, v0, v1
asm v_mad_f32 v4, v0, v1, 0
asm s_endpgm
set v0 = 0x00800000
set v1 = 0x3F7FFFFF
run
expect v3[0] == 0x00800000
expect v4[0] == 0x00800000

# MODE keeps denormal sources, and flushes denormal results.
case copies-flush-only-sources
arch gfx1013
asm v_max_f32 v1, v0, 0
asm v_med3_f32 v2, v0, 0, 1.0
asm v_pk_max_f16 v3, v0, v0
asm v_pack_b32_f16 v4, v0, v0
asm v_div_fixup_f16 v5, v0, 1.0, 1.0
asm v_div_fixup_f64 v[6:7], v[8:9], 1.0, 1.0
asm s_endpgm
set mode = 0x150
set v0 = 7
set v8 = 7
run
expect v1[0] == 7
expect v2[0] == 7
expect v3[0] == 7
expect v4[0] == 0x00070007
expect v5[0] == 7
expect v6[0] == 7

case a-mix-passes-nans-and-infinities
arch gfx1013
asm v_fma_mix_f32 v2, v0, v1, v1 op_sel_hi:[1,0,0]
asm v_fma_mixlo_f16 v3, v0, v1, v1 op_sel_hi:[1,0,0]
asm s_endpgm
set mode = 0x8001C0
set v0 = {0x7C01, 0x7C00, 0x7BFF}
set v1 = 2.0
run
expect v2 == {0x7F802000, 0x7F800000, 0x47FFE100}
expect v3 == {0x7E01, 0x7C00, 0x7BFF}

case subrev-in-a-hot-loop
arch gfx1030
asm s_movk_i32 s0, 2000
asm again: v_subrev_f32 v2, v0, v1
asm s_sub_u32 s0, s0, 1
asm s_cbranch_scc0 again
asm s_endpgm
set v0 = {0x7FC00000, 1.0, 0x7FC00001, 1.0}
set v1 = {0x7FD55555, 0x7FD55555, 1.0, 3.0}
run
expect v2 == {0xFFC00000, 0x7FD55555, 0xFFC00001, 2.0}

case gfx700-reads-v0-out-of-range
arch gfx700
asm v_movrels_b32 v10, v12
asm s_endpgm
set m0 = 244
set v0 = 5
run
expect v10[0] == 5
