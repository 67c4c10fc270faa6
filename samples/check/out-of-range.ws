# The last lane's store falls past the end of the buffer, and is dropped.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
asm v_lshlrev_b32 v1, 2, v0
asm buffer_store_dword v0, v1, s[8:11], 0 offen offset:132
asm s_endpgm
buffer out 256
set s[8:11] = vsharp(out)
run

case near-miss
arch gfx1030
wave 32
asm v_lshlrev_b32 v1, 2, v0
asm buffer_store_dword v0, v1, s[8:11], 0 offen offset:128
asm s_endpgm
buffer out 256
set s[8:11] = vsharp(out)
run
