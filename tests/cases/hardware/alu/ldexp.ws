# v_ldexp and v_frexp.

case v_ldexp_f16-edge-flush16
# measured: AnyPS5, shader.md
arch gfx1030
wave 32
asm v_ldexp_f16 v10, v1, v2
asm s_endpgm
set mode = 0x100
set v1 = {0x000007FF}
set v2 = {0xFFFFFFFF}
run
expect v10 == {0}

case v_ldexp_f32
# rule: AnyPS5, shader.md
arch gfx1030
wave 32
asm v_ldexp_f32 v10, v1, v2
asm s_endpgm
set mode = 0x1C0
set v1 = {0x00FFFFFF, 0x80FFFFFF, 0x3F800001, 0xBF800001, 0x3F800000, 0xBF800000, 0xFF000000, 0x3F800000}
set v2 = {0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFF81, 0xFFFFFF74, 0xFFFFFF6A, 0xFFFFFF38, 0x00000064, 0xFFFFFF82}
run
expect v10 == {0, 0x80000000, 0, 0x80000000, 0, 0x80000000, 0xFF800000, 0x00800000}
