arch gfx1030
wave 32
shader if (id < 16) {
asm v_cmp_gt_u32 vcc_lo, 16, v0
asm s_and_saveexec_b32 s4, vcc_lo
shader   if (id >= 10) {
asm     v_cmp_le_u32 vcc_lo, 10, v0
asm     s_and_saveexec_b32 s5, vcc_lo
shader     x += 1;
asm         v_add_nc_u32 v1, 1, v1
shader   }
asm     s_or_b32 exec_lo, exec_lo, s5
shader   x += 10;
asm     v_add_nc_u32 v1, 10, v1
shader }
asm s_or_b32 exec_lo, exec_lo, s4
shader x += 100;
asm v_add_nc_u32 v1, 100, v1
asm s_endpgm

lesson Nesting
step 2
say {The hardware has no stack of masks. The compiler gives each level of nesting a scalar register
     of its own. The outer `if` has just saved all 32 lanes in `s4`, and left 0 to 15 on.}
say The inner condition is id >= 10. Which lanes will its compare set in VCC?
predict lanes vcc is 10-15 after step
mistake 10-31 {It is true of 16 to 31, but they are off, and a compare gives 0 for a lane that is.}
pause

reverse-step
say {You can see that in the translation. `ballot` gathers one bool from each invocation into a
     number, and the bool includes the lane's bit of EXEC:}
glsl
spirv
pause

step
say The inner `if` saves into `s5`. Which lanes will `s5` hold?
predict lanes s5 is 0-15 after step
mistake all {That is `s4`. Each level saves the EXEC that it found, and this one found 16 lanes.}
mistake 10-15 {Those are the lanes that go in. `s5` is the EXEC from before.}
say Which lanes will be on once the inner `if` has ended, two steps from now?
predict lanes exec is 0-15 after step 2
mistake all {Only one level ends. Lanes 16 to 31 still wait in `s4`.}
pause

say `x` is `v1`, and started as 0. What will it be in lane 4 at the end?
predict v1[4] is 110 after step 3
mistake 111 {Lane 4 failed the inner test, so it missed the 1.}
mistake 100 {Lane 4 came back when the inner `if` ended, in time for the 10.}
say The digits on the next page say which level each waiting lane is held at.
pause
exec-history
say To find what turns a lane on again, look for the register that holds it.
