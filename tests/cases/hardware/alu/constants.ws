# Inline constants, literals and special source registers.

case v_ldexp_f16-constant
# measured: AnyPS5, LdexpF16InlineConstants.cpp
arch gfx1030
wave 32
asm v_ldexp_f16_e64 v10, v1, 0.5
asm s_endpgm
set mode = 0x1C0
set v1 = {0x00003C00, 0x000007FF, 0x00002E66, 0x00000003, 0x00008000, 0x0000FBFF}
run
expect v10 == {0x00007C00, 0x00007C00, 0x00007C00, 0x00007C00, 0x00008000, 0x0000FC00}
