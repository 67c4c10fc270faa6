# Two loads are under way, and the wait covers only the first.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
asm v_lshlrev_b32 v1, 2, v0
asm buffer_load_dword v2, v1, s[8:11], 0 offen
asm buffer_load_dword v3, v1, s[8:11], 0 offen offset:128
asm s_waitcnt vmcnt(1)
asm v_add_nc_u32 v4, 1, v3
asm s_endpgm
buffer out 256
set s[8:11] = vsharp(out)
run

case near-miss
arch gfx1030
wave 32
asm v_lshlrev_b32 v1, 2, v0
asm buffer_load_dword v2, v1, s[8:11], 0 offen
asm buffer_load_dword v3, v1, s[8:11], 0 offen offset:128
asm s_waitcnt vmcnt(1)
asm v_add_nc_u32 v4, 1, v2
asm s_endpgm
buffer out 256
set s[8:11] = vsharp(out)
run
