# A product is denormal, and MODE keeps it. Many devices flush it.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
asm v_mul_f32 v2, 0.5, v1
asm s_endpgm
set mode = 0x1F0
set v1.f32 = 0x1p-126
run

case near-miss
arch gfx1030
wave 32
asm v_mul_f32 v2, 0.5, v1
asm s_endpgm
set mode = 0x1F0
set v1.f32 = 0x1p-125
run
