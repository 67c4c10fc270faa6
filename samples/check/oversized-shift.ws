# The hardware takes a shift's count modulo 32; SPIR-V doesn't say.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
asm v_add_nc_u32 v1, 1, v0
asm v_lshlrev_b32 v2, v1, v0
asm s_endpgm
run

case near-miss
arch gfx1030
wave 32
asm v_add_nc_u32 v1, 0, v0
asm v_lshlrev_b32 v2, v1, v0
asm s_endpgm
run
