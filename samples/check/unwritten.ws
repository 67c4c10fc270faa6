# The odd lanes never write v5, and it's stored. Merely copying it would be no fault.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
asm v_lshlrev_b32 v1, 2, v0
asm s_mov_b32 exec_lo, 0x55555555
asm v_mov_b32 v5, 7
asm s_mov_b32 exec_lo, -1
asm v_mov_b32 v3, v5
asm buffer_store_dword v3, v1, s[8:11], 0 offen
asm s_endpgm
buffer out 256
set s[8:11] = vsharp(out)
run

case near-miss
arch gfx1030
wave 32
asm v_lshlrev_b32 v1, 2, v0
asm s_mov_b32 exec_lo, 0x55555555
asm v_mov_b32 v5, 7
asm s_mov_b32 exec_lo, -1
asm v_mov_b32 v3, v5
asm s_mov_b32 exec_lo, 0x55555555
asm buffer_store_dword v3, v1, s[8:11], 0 offen
asm s_endpgm
buffer out 256
set s[8:11] = vsharp(out)
run
