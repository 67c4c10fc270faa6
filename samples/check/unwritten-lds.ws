# A branch depends on a word of LDS that nothing wrote.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
threads 1
asm v_mov_b32 v1, 0
asm ds_write_b32 v1, v0 offset:4
asm ds_read_b32 v2, v1 offset:8
asm s_waitcnt lgkmcnt(0)
asm v_cmp_eq_u32 vcc_lo, 0, v2
asm s_cbranch_vccz done
asm done:
asm s_endpgm
run

case near-miss
arch gfx1030
wave 32
threads 1
asm v_mov_b32 v1, 0
asm ds_write_b32 v1, v0 offset:4
asm ds_read_b32 v2, v1 offset:4
asm s_waitcnt lgkmcnt(0)
asm v_cmp_eq_u32 vcc_lo, 0, v2
asm s_cbranch_vccz done
asm done:
asm s_endpgm
run
