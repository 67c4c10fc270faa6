# Two groups add to one counter with a plain load and store, not an atomic.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
groups 2
threads 1
asm v_mov_b32 v1, 1
asm buffer_load_dword v2, off, s[8:11], 0
asm s_waitcnt vmcnt(0)
asm v_add_nc_u32 v2, v1, v2
asm buffer_store_dword v2, off, s[8:11], 0
asm s_endpgm
buffer out 256
set s[8:11] = vsharp(out)
run

case near-miss
arch gfx1030
wave 32
groups 2
threads 1
asm v_mov_b32 v1, 1
asm buffer_atomic_add v1, off, s[8:11], 0
asm s_endpgm
buffer out 256
set s[8:11] = vsharp(out)
run
