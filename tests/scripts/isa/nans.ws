# Which NaN comes out, by AMD's definitions and by what others have measured on RDNA2.

case only-ieee-mode-quiets
arch gfx1030
wave 32
threads 1
asm .macro pass to
asm v_add_f32 v[\to], 1.0, v1
asm v_floor_f32 v[\to+1], v1
asm v_frexp_mant_f32 v[\to+2], v1
asm v_mul_f16 v[\to+3], 2.0, v2
asm v_mul_f64 v[\to+4:\to+5], 2.0, v[4:5]
asm v_cvt_f16_f32 v[\to+6], v1
asm .endm
asm pass 10
asm s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1
asm pass 20
asm s_endpgm
set v1 = 0x7F802001
set v2 = 0x7C01
set v[4:5] = 0x7FF0000000000001
run
expect v10[0] == 0x7F802001
expect v11[0] == 0x7F802001
expect v12[0] == 0x7F802001
expect v13[0] == 0x7C01
expect v[14:15] == {0x7FF0000000000001}
expect v16[0] == 0x7E01 # a conversion always does
expect v20[0] == 0x7FC02001
expect v21[0] == 0x7FC02001
expect v22[0] == 0x7FC02001
expect v23[0] == 0x7E01
expect v[24:25] == {0x7FF8000000000001}

case an-invalid-product-hides-the-addend
# The last factor is a denormal, which is flushed.
arch gfx1030
wave 32
asm v_fma_f32 v4, v1, v2, v3
asm s_endpgm
set v1.f32 = inf
set v2 = {0, 0x3F800000, 1}
set v3 = 0x7FC00005
run
expect v4 == {0xFFC00000, 0x7FC00005, 0xFFC00000}

case minimum
# Of two NaNs the first stays, except that in IEEE mode a signalling one beats anything.
arch gfx1030
wave 32
asm v_min_f32 v3, v1, v2
asm s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1
asm v_min_f32 v4, v1, v2
asm s_endpgm
set v1 = {0x3F800000, 0x3F800000, 0x7FC00001, 0x7F800001}
set v2 = {0x7F800002, 0x7FC00002, 0x7F800002, 0x7FC00002}
run
expect v3 == {0x3F800000, 0x3F800000, 0x7FC00001, 0x7F800001}
expect v4 == {0x7FC00002, 0x3F800000, 0x7FC00002, 0x7FC00001}

case rounding-conversions-saturate-by-the-sign
arch gfx700
asm v_cvt_flr_i32_f32 v2, v1
asm v_cvt_rpi_i32_f32 v3, v1
asm v_cvt_i32_f32 v4, v1
asm s_endpgm
set v1 = {0x7FC00000, 0xFFC00000}
run
expect v2 == {0x7FFFFFFF, 0x80000000}
expect v3 == {0x7FFFFFFF, 0x80000000}
expect v4 == 0
