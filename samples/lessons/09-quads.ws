arch gfx1030
wave 32
stage pixel
shader // a pixel shader
asm s_mov_b32 s4, exec_lo
asm s_wqm_b32 exec_lo, exec_lo
shader float u = 3.0 * x;
asm v_mul_f32 v1, 3.0, v0
shader if (alpha < 0.5) discard;
asm v_cmp_gt_f32 vcc_lo, 0.5, v3
asm s_andn2_b32 s4, s4, vcc_lo
shader float d = dFdxFine(u);
asm v_mov_b32 v2, v1 quad_perm:[0,0,2,2]
asm v_sub_f32 v2, v1, v2 quad_perm:[1,1,3,3]
shader color = vec4(d);
asm s_and_b32 exec_lo, exec_lo, s4
asm exp mrt0 v2, v2, v2, v2 done vm
asm s_endpgm
set exec = 0b111100100001
set v0.f32 = lane / 4 * 2 + lane % 2            # x
set v3.f32 = (lane == 8 || lane == 9 ? 0 : 1)   # alpha

lesson Whole-quad mode and discard
say {Pixels are shaded in squares of 2 by 2, called quads: lanes 0-3, 4-7 and so on. A derivative,
     and so a texture's level of detail, is a difference between neighbours in a quad. But this
     triangle covers only lanes 0, 5 and 8-11.}
say {The shader saves those in `s4`. Then `s_wqm_b32` turns on all of each quad that has any lane
     on. Which lanes will be on?}
predict lanes exec is 0-11 after step 2
mistake all {A quad with no covered pixel stays off.}
mistake 0-3, 5-11 {Quads start at multiples of 4, so lane 5's quad is 4 to 7.}
say The extra lanes are GLSL's helper invocations.
pause

reverse-step
say It is only arithmetic on the mask, four bits at a time:
glsl
pause

step 3
say {Lanes 8 and 9 have an alpha of 0, and are discarded. The compare has put them in VCC, and
     `s_andn2_b32 s4, s4, vcc_lo` comes next. Which lanes will be on after it?}
predict lanes exec is 0-11 after step
mistake 0-7, 10-11 {It changes `s4`, the live pixels, and leaves EXEC alone.}
say {A discarded pixel goes on as a helper, because its neighbours still need it. That is `demote`
     in GLSL.}
pause

say {`quad_perm` makes each lane read from another in its quad, so the next two instructions
     subtract the left pixel's `u` from the right pixel's. Lane 0 is at x = 0, and its helper, lane 1, is at
     x = 1.}
say What derivative will lane 0 get in `v2`?
predict v2.f32[0] is 3 after step 2
mistake 0 {So it would be without whole-quad mode, as lane 1 would never have worked out its `u`.}
say Helpers must not be seen. Which lanes will be on after `s_and_b32 exec_lo, exec_lo, s4`?
predict lanes exec is 0, 5, 10-11 after step
mistake 0, 5, 8-11 {Those were covered, but 8 and 9 have been discarded since.}
pause

reverse-step
say Ending whole-quad mode is one `and`, after which each invocation takes its bit again:
spirv
pause
step
say {The export writes only those four pixels. An emulator that turns the discard into an early
     `OpKill`, or leaves out `s_wqm`, gets wrong derivatives along edges: a fringe of blurred or
     sparkling texels.}
