# Ties, numbers past 24 bits and signed zeros, which some drivers' own rounding gets wrong.
arch gfx1030
wave 32
asm v_rndne_f64 v[4:5], v[2:3]
asm v_trunc_f64 v[6:7], v[2:3]
asm v_rndne_f32 v8, v1
asm s_endpgm
set v[2:3].f64 = {16383.5, 0.5000000001, 16777216.75, -2.5, 0x1p60, -inf}
set v1.f32 = {2.5, 3.5, -0.3, 8388607.5}
run
expect v[4:5].f64 == {16384, 1, 16777217, -2, 0x1p60, -inf}
expect v[6:7].f64 == {16383, 0, 16777216, -2, 0x1p60, -inf}
expect v8 == {0x40000000, 0x40800000, 0x80000000, 0x4B000000}
