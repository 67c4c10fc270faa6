# A compare's mask is counted, which one bool for each lane can't do.
# Try `wavestep run --check` on this file. The near miss is clean.

case trips
arch gfx700
asm v_cmp_gt_u32 vcc, 5, v0
asm s_bcnt1_i32_b64 s0, vcc
asm s_endpgm
run

case near-miss
arch gfx700
asm v_cmp_gt_u32 vcc, 5, v0
asm s_and_b64 s[0:1], vcc, exec
asm s_endpgm
run
