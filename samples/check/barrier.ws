# The second wave branches round a barrier.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx1030
wave 32
threads 64
asm v_cmp_gt_u32 vcc_lo, 32, v0
asm s_cbranch_vccz done
asm s_barrier
asm done:
asm s_endpgm
run

case near-miss
arch gfx1030
wave 32
threads 64
asm v_cmp_gt_u32 vcc_lo, 64, v0
asm s_cbranch_vccz done
asm s_barrier
asm done:
asm s_endpgm
run
