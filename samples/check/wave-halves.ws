# The lower half of a wave64 reads the upper, which a device with subgroups of 32 keeps apart.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 64
asm v_readlane_b32 s0, v0, 40
asm s_endpgm
run

case near-miss
arch gfx1030
wave 64
asm s_mov_b32 exec_lo, 0
asm v_readlane_b32 s0, v0, 40
asm s_endpgm
run
