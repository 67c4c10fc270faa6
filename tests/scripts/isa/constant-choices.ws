# A choice between constants keeps their bits. Drivers like to take 1.0 or 0.0 for a conversion.

arch gfx1030
wave 32
asm v_cndmask_b32 v1, -1.0, 0, vcc_lo
asm v_cndmask_b32 v2, 0, -1.0, vcc_lo
asm v_cndmask_b32 v3, 0x80000000, 1.0, vcc_lo
asm s_cselect_b32 s0, -1.0, 0
asm s_cselect_b64 s[2:3], -1.0, 0
asm s_mov_b32 s4, -1.0
asm v_cndmask_b32 v4, 0, s4, vcc_lo
asm s_mov_b32 exec_lo, vcc_lo
asm v_mov_b32 v5, -1.0
asm s_endpgm
set vcc = 1
run
expect v1 == {0, 0xBF800000}
expect v2 == {0xBF800000, 0}
expect v3 == {0x3F800000, 0x80000000}
expect v4 == {0xBF800000, 0}
expect v5 == {0xBF800000, 0}
expect s0 == 0
expect s[2:3] == {0, 0}
