# A lesson is a script. Copy this one, change it, and take it with `wavestep learn FILE`;
# `wavestep run FILE` checks its answers, and `wavestep help lessons` explains the commands.

arch gfx1030
wave 32
shader uint id = gl_LocalInvocationID.x;
shader uint a = 3 * id;
asm v_mul_u32_u24 v1, 3, v0
shader uint b = a + bias; // a uniform
asm v_add_nc_u32 v2, s0, v1
shader bool small = b < 130;
asm v_cmp_gt_u32 vcc_lo, 130, v2
shader return;
asm s_endpgm
set s0 = 100
threads 20

lesson A wave and its lanes
say {In GLSL you write one invocation. An AMD GPU runs 32 or 64 of them together, as a wave: one
     program counter, and each instruction applied to every invocation at once. An invocation's
     place in the wave is its lane.}
say {Here is a tiny shader, with its machine code. On any page you may step with `s` and `S`, or
     give any other command; the lesson keeps your place.}
pause

say {`v0`, `v1` and so on are vector registers, with a value for each lane. `v0` starts as the
     invocation's number, so lane 5 has 5. Instructions that start with `v_` work on them, and name
     the result first.}
say What will `v1` hold in lane 7 after `v_mul_u32_u24 v1, 3, v0`?
predict v1[7] is 21 after step
mistake 3 {3 is the constant. Each lane multiplies it by its own `v0`.}
say {One instruction did a multiplication in every lane. `s0`, `s1` and so on are scalar registers,
     with one value for the whole wave, so uniforms live there. `s0` is `bias`, which is 100.}
say What will `v2` hold in lane 2 after `v_add_nc_u32 v2, s0, v1`?
predict v2[2] is 106 after step
mistake 102 {It adds `v1`, which is 3 times the lane's number, and not `v0`.}
pause

say {This workgroup has only 20 invocations, but a wave has 32 lanes regardless. The register EXEC
     has a bit for each lane, and a vector instruction writes only the lanes whose bit is set. It
     is drawn with lane 0 on the left.}
say Registers start as 0 here. What does `v2` now hold in lane 25?
predict v2[25] is 0
mistake 175 {That is what it would hold if lane 25 were on.}
mistake 100 {The uniform is there for any lane to read, but a lane that is off writes nothing.}
say A lane that is off keeps whatever it had. All control flow is built on that one rule.
pause

reverse-step
say {An emulator turns each lane back into an invocation, and has to obey EXEC itself. Here is that
     add in GLSL and in SPIR-V. Lines marked m apply the mask.}
glsl
spirv
say `exec_bit` is this lane's bit of EXEC. If it is clear, the old value is stored back.
pause

step
say {A comparison makes one bit for each lane, and puts them all in a scalar register, usually VCC.
     Such a number is a lane mask. `v_cmp_gt_u32 vcc_lo, 130, v2` asks each lane whether 130 is
     greater than its `v2`, which is 3 * id + 100.}
say Which lanes will have their bit set in VCC?
predict lanes vcc is 0-9 after step
mistake 0-10 {Lane 10 has exactly 130, and 130 > 130 is false.}
mistake 0-9, 20-31 {Lanes 20 to 31 do hold 0, but a comparison gives 0 for any lane that is off.}
say So a GLSL `bool` is one bit of a register that the whole wave shares.
