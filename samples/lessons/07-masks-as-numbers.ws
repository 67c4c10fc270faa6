arch gfx1030
wave 32
shader bool keep = (id & 3) == 3;
asm v_and_b32 v1, 3, v0
shader uvec4 m = subgroupBallot(keep);
asm v_cmp_eq_u32 s2, 3, v1
shader n = bitCount(m.x);
asm s_bcnt1_i32_b32 s3, s2
shader if (keep) {
asm s_and_saveexec_b32 s4, s2
shader   slot = bitCount(m.x & below);
asm     v_mbcnt_lo_u32_b32 v2, s2, 0
shader   f = subgroupBroadcastFirst(id);
asm     v_readfirstlane_b32 s5, v0
shader }
asm s_or_b32 exec_lo, exec_lo, s4
asm s_endpgm
threads 16

lesson Masks as numbers: ballot, mbcnt, readfirstlane
step
say {So far a mask could have been a `bool` in each invocation. But it is a number in a register,
     with lane 0 as its lowest bit, and shaders use it as one. A ballot costs nothing: it is just
     the compare's result.}
say There are 16 invocations. Which lanes will the compare set in `s2`?
predict lanes s2 is 3, 7, 11, 15 after step
mistake 0x88888888 {Lanes 16 to 31 are off, so their bits are 0.}
say As a number, that is 0x8888. `s_bcnt1` counts a number's ones. What will `s3` be?
predict s3 is 4 after step
say One invocation's `bool` could never tell you that.
pause

step
say {`v_mbcnt_lo` counts, for each lane, the bits of a mask that are below that lane. Shaders use it
     to pack the items that they keep into a list with no gaps.}
say What slot will lane 11 get in `v2`?
predict v2[11] is 2 after step
mistake 3 {A lane doesn't count itself: only lanes 3 and 7 are below it.}
mistake 11 {It counts only the bits that are set in `s2`.}
pause

reverse-step
say To translate it, each invocation needs the whole mask, and its own lane's number:
glsl
pause

step
say {`v_readfirstlane_b32` goes the other way, from a vector register to a scalar one. It takes the
     value in the lowest lane that is on.}
say What will `s5` be?
predict s5 is 3 after step
mistake 0 {Lane 0 is off inside the `if`. "First" means the first that is on.}
pause

reverse-step
say That is a search of EXEC, and a read from another invocation:
glsl
spirv
pause
say {Some emulators keep each mask as one `bool` for each invocation, which is simple and fast, and
     right for `if` and loops. The three instructions of this lesson are where that breaks.
     wavestep's `check` command points them out in a run.}
