arch gfx1030
wave 32
stage pixel
shader float glow = 0.0;
asm v_mov_b32 v1, 0
asm s_mov_b32 s4, exec_lo
shader if (x > 3 && x < 12)
asm v_cmpx_lt_u32 3, v0
asm v_cmpx_gt_u32 12, v0
shader   glow = 1.0;
asm v_mov_b32 v1, 1.0
shader // every lane again
asm s_mov_b32 exec_lo, s4
shader if (alpha < 0.5) discard;
asm v_mov_b32 v2, 0.5
asm v_cmpx_le_f32 v2, v3
shader color = vec4(glow);
asm exp mrt0 v1, v1, v1, v1 done vm
asm s_endpgm
set exec = 0xFFFF
set v0 = lane                        # x
set v3.f32 = (lane % 8 < 6 ? 1 : 0)  # alpha

lesson Chains of v_cmpx, and discards
step 2
say {Console compilers rarely spell `if` with `saveexec`. They save EXEC once, and then use `v_cmpx`:
     a compare that writes its result straight to EXEC. Here lanes 0-15 are on, and x is the lane's
     number.}
say Which lanes will be on after `v_cmpx_lt_u32 3, v0`?
predict lanes exec is 4-15 after step
mistake 4-31 {A lane that is off compares as false, so `v_cmpx` can only turn lanes off.}
mistake 0-2 {Read it from left to right: 3 < v0.}
say That is why a second one is `&&`. Which will be on after `v_cmpx_gt_u32 12, v0`?
predict lanes exec is 4-11 after step
mistake 0-11 {Lanes 0-3 pass this test, but they were off for it, and so they stay off.}
pause

reverse-step
say `OpLogicalAnd` is that `&&`. Without it, lanes 0-3 would come back:
spirv
pause

say {In GLSL it is one statement. An emulator that makes `v_cmpx` a plain compare, or sets EXEC to the
     bare result, runs the last test of a chain alone.}
glsl
pause

step 4
say {Now comes a `v_cmpx` whose lanes never come back. That is a discard: the export has `vm`, which
     makes EXEC the pixels that live. Alpha is 0 in lanes 6, 7, 14 and 15.}
say Which pixels will be left after the export?
predict lanes survivors is 0-5, 8-13 after step 2
mistake 4-5, 8-11 {The `if` has ended. `s_mov_b32 exec_lo, s4` brought its lanes back.}
mistake 6-7, 14-15 {The compare names those that stay, so it is the opposite of the source's.}
say {The two uses look alike, and only what follows tells them apart. So a translator can't turn
     `v_cmpx` into `OpKill`. It has to carry the mask to the export, and discard there.}
