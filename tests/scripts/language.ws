# The command language, by its own `expect`. What must fail is in tests/cli/test_language.py.
case operators
words 0xBF810000
set s[0:7] = {1 + 2 * 3, (1 + 2) * 3, 7 / 2, -7 % 4, 1 << 4 | 1, -16 >> 2, ~0 ^ 0b11, 3 > 2 ? 10 : 20}
set s[8:14] = {1 < 2 == 1, !5, 0 && 1 / 0, 010, (u8)0x1FF, (i8)0x80, (u32)2.9}
set s[16:17] = -0x7FFFFFFFFFFFFFFF - 1
set s[18:19] = 0xFFFFFFFFFFFFFFFF >> 60
run
expect s[0:7] == {7, 9, 3, 0xFFFFFFFD, 17, 0xFFFFFFFC, 0xFFFFFFFC, 10}
expect s[8:14] == {1, 0, 0, 10, 255, 0xFFFFFF80, 2}
expect s[16:19] == {0, 0x80000000, 15, 0}

case floats-and-views
words 0xBF810000
set s0 = 1.5
set s[1:2] = 0x1.8p1
set s3.f32 = 3
set s4 = 0xAAAA0000
set s4.f16 = 1
set s5.f32 = -nan
set s6 = -0.0
set s7 = 0xFFC01234
set s8.f32 = 0x20000000000000 + 0x20000001  # by way of a double this would round down
set s9.f16 = 65520
set v[3:4].f64 = {1, _, -inf}
run
expect s[0:6] == {0x3FC00000, 0, 0x40080000, 0x40400000, 0xAAAA3C00, 0x7FC00000, 0x80000000}
expect s[8:9] == {0x5A000001, 0x7C00}
expect s6.f32 == 0
expect s7.f32 == nan ulp 1
expect v4 == {0x3FF00000, 0, 0xFFF00000}
expect v[3:4].f64[2] == -inf abs 0.5
expect s0.f32 == 1.5000002 ulp 2
expect s0.f32 == 1.6 ulp 1 abs 0.11
expect s0 == 1.5000001 ulp 1

case lanes-and-lists
wave 32
words 0xBF810000
set exec = 0
set v5 = 100 + lane
set v5 = {_, 7,
          _, 8,}  # says nothing of the rest
set v6 = v5 * 2
set v7[31] = -1
set vcc_hi = 0x80000000
set vcc[1] = 1
set s[4:7] = -2
run
expect v5 == {100, 7, 102, 8, 104}
expect v6[31] == 262
expect v7 == (lane == 31 ? 0xFFFFFFFF : 0)
expect vcc == 0x8000000000000002
expect s[4:7] == {0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF}

case set-up-in-any-order
buffer out 16 at 0xFFFF800000001000 fill 0x04030201
buffer low 16 at 0x8000001000
set s[8:11] = vsharp(low)
set out.u8[1] = 0xFF
set lds.i16[1] = {-1, 2}
set gds.u32[3] = 9
set s[2:3] = &out
words 0xBF810000
lds 16
arch ps4
run
expect s[8:10] == {0x1000, 0x80, 16}
expect s11 == 0x27FAC
expect s3 == 0xFFFF8000
expect out.u32[0] == {0x0403FF01, 0x04030201}
expect lds.u32[0] == {0xFFFF0000, 2}
expect gds.u32[3] == 9

case set-up-holds-for-every-wave
wave 32
groups 2
threads 40
asm v_lshlrev_b32 v1, 2, v3
asm ds_read_b32 v5, v6
asm s_waitcnt lgkmcnt(0)
asm v_add_nc_u32 v4, v4, v5
asm buffer_store_dword v4, v1, s[8:11], 0 offen
asm s_endpgm
buffer out 320
set s[8:11] = vsharp(out)
set v3 = 40 * group.x + thread.x
set v4 = v4 + 1 + wave
set lds.u32[0] = 100 * group.x
step 3
set v4 = 50  # later, only for the current one
run
expect out.u32[31] == {50, 2}
expect out.u32[71] == {101, 102}
expect v3 == lane
expect lds.u32[0] == 0

case exports
stage pixel
wave 32
asm v_interp_p1_f32 v2, v0, attr1.y
asm v_interp_p2_f32 v2, v1, attr1.y
asm exp mrt0 v2, v2, v2, v2 done vm
asm s_endpgm
set attr1.y = {1, 2, 4}
set v0.f32 = 0.5
set v1.f32 = lane
set exec = 0b0110
run
expect mrt0.x.f32 == {0, 6, 10, 0}
expect mrt0.lanes == 0b0110
expect attr1.y.p20 == 4

CASE upper-case
WORDS 0xBF810000
SET	V1.F32	=	2
RUN
EXPECT V1[63] == 0X40000000 ULP 0
