# Neighbouring lanes swap values through LDS, relying on the wave's lockstep.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
asm v_lshlrev_b32 v1, 2, v0
asm ds_write_b32 v1, v0
asm v_xor_b32 v1, 4, v1
asm ds_read_b32 v2, v1
asm s_endpgm
run

case near-miss
arch gfx1030
wave 32
asm v_lshlrev_b32 v1, 2, v0
asm ds_write_b32 v1, v0
asm s_barrier
asm v_xor_b32 v1, 4, v1
asm ds_read_b32 v2, v1
asm s_endpgm
run
