# v_readlane reaches a lane that's off, which SPIR-V leaves undefined.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
asm s_mov_b32 exec_lo, 0xFF
asm v_readlane_b32 s0, v0, 8
asm s_endpgm
run

case near-miss
arch gfx1030
wave 32
asm s_mov_b32 exec_lo, 0xFF
asm v_readlane_b32 s0, v0, 7
asm s_endpgm
run
