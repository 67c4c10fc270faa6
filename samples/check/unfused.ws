# v_mad_f32 rounds twice, and here a fused multiply-add gives another result.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx700
asm v_mad_f32 v3, v1, v1, v2
asm s_endpgm
set v1.f32 = 0x1.001p0
set v2.f32 = -0x1.002p0
run

case near-miss
arch gfx700
asm v_mad_f32 v3, v1, v1, v2
asm s_endpgm
set v1.f32 = 1.5
set v2.f32 = -0x1.002p0
run
