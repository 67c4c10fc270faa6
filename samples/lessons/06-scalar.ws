arch gfx1030
wave 32
shader if (id > limit) { // 40
asm v_cmp_lt_u32 vcc_lo, s1, v0
asm s_and_saveexec_b32 s4, vcc_lo
shader   uint k = bias + 5; // uniform
asm     s_add_u32 s2, s0, 5
shader   x = id + k;
asm     v_add_nc_u32 v1, s2, v0
shader }
asm s_or_b32 exec_lo, exec_lo, s4
shader y = bias > 50 ? 1 : 2;
asm s_cmp_gt_u32 s0, 50
asm s_cselect_b32 s3, 1, 2
asm s_endpgm
set s0 = 100
set s1 = 40

lesson Scalar code ignores EXEC
say {Instructions that start with `s_` run on a separate scalar unit, once for the whole wave.
     Compilers use it for masks, and for anything that is the same in every lane.}
say `limit` is 40. Which lanes will be on inside this `if`?
predict lanes exec is none after step 2
mistake all {The test is 40 < id, and the highest id is 31.}
say {The body is short, so the compiler left out the `s_cbranch_execz` that would jump over it.
     `s0` is 100 and `s2` is 0. What will `s2` be after `s_add_u32 s2, s0, 5`?}
predict s2 is 105 after step
mistake 0 {So it would be for a vector instruction. The scalar unit never looks at EXEC.}
say It has to be so: otherwise nothing could ever turn a lane on again.
pause

reverse-step
say So a scalar instruction has no select. Every invocation runs it, on its own copy of `s2`:
glsl
spirv
say SCC is the scalar unit's one flag, here the carry.
pause

step
say `v1` is 0. What will it be in lane 3 after `v_add_nc_u32 v1, s2, v0`?
predict v1[3] is 0 after step
mistake 108 {This one is a vector instruction, and no lane is on.}
say {A tempting translation wraps the whole body in `if (exec_bit) { ... }`. Then only some
     invocations update their copy of `s2`, and a register that is one value on the hardware has
     become several.}
pause

step
say {A uniform condition needs no mask at all: `s_cmp` sets SCC, and `s_cselect_b32 s3, 1, 2` or
     `s_cbranch_scc1` reads it. `bias` is 100. What will `s3` be?}
predict s3 is 1 after step 2
mistake 2 {100 > 50 sets SCC, and `s_cselect` takes its first choice when SCC is set.}
say `v_cmp` and EXEC mean that lanes may disagree; `s_cmp` and SCC mean that they can't.
