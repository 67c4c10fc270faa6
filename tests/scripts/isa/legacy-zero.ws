# Under Direct3D 9's rule a negative constant times 0 is +0, on the device too.

arch gfx1030
wave 32
asm v_mul_legacy_f32 v3, -1.0, v1
asm v_mul_legacy_f32 v4, -2.0, v1
asm v_fma_legacy_f32 v5, -2.0, v1, v2
asm s_endpgm
set v2 = 0x80000000
run
expect v3 == 0
expect v4 == 0
expect v5 == 0
