arch gfx1030
wave 32
shader if (id < 8) {
asm v_cmp_gt_u32 vcc_lo, 8, v0
asm s_and_saveexec_b32 s4, vcc_lo
asm s_xor_b32 s4, exec_lo, s4
asm s_cbranch_execz .Lelse
shader   x = id + 10;
asm     v_add_nc_u32 v1, 10, v0
shader } else {
asm .Lelse: s_andn2_saveexec_b32 s4, s4
asm s_cbranch_execz .Lend
shader   x = id * 2;
asm     v_lshlrev_b32 v1, 1, v0
shader }
asm .Lend: s_or_b32 exec_lo, exec_lo, s4
asm s_endpgm
threads 24

lesson If and else
say {When lanes disagree at an `if`, the wave runs both sides, one after the other, with different
     lanes on. This wave has 24 invocations, so lanes 24 to 31 are off from the start.}
say Which lanes will be on after the compare and `s_and_saveexec_b32`?
predict lanes exec is 0-7 after step 2
say {`s4` now holds the old EXEC, lanes 0 to 23. Next, `s_xor_b32 s4, exec_lo, s4` sets `s4` to
     EXEC ^ `s4`.}
say Which lanes will `s4` hold then?
predict lanes s4 is 8-23 after step
mistake 8-31 {That is ~EXEC, a classic slip: it would wake lanes that were never on.}
say These are the lanes that wait for the `else`.
pause

say {`s_cbranch_execz` jumps if EXEC is zero. It is a real branch, which the whole wave takes or
     doesn't, and it only saves time when no lane wants this side. It is the same for every
     invocation, so a translator can use a real `if`:}
glsl
pause

step
say The two sides have no `if` of their own. Each instruction just selects:
glsl
spirv
pause

step
say {Now the lanes change places. `s_andn2_saveexec_b32 s4, s4` sets EXEC to `s4` & ~EXEC, and
     saves the old EXEC in `s4`.}
say Which lanes will be on?
predict lanes exec is 8-23 after step
mistake 8-31 {Lanes 24 to 31 are not in `s4`, so nothing turns them on.}
say {The else side writes `v1` too, the same register that the first side wrote. What will lane 3
     have in it afterwards?}
predict v1[3] is 13 after step 2
mistake 6 {Lane 3 is off during the else, so it keeps what the first side gave it.}
say That is how the two values of `x` end up merged in one register, with no `OpPhi`.
pause

say Which lanes will be on after `s_or_b32 exec_lo, exec_lo, s4`?
predict lanes exec is 0-23 after step
mistake all {Only the lanes that entered the `if` come out of it.}
say Here is the whole story. A digit is a lane that waits in a saved mask.
pause
exec-history
