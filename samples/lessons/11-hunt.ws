load "dumps/cs_0x00000000c0ffee07_0.bin"
module "dumps/cs_0x00000000c0ffee07_0.spv"
threads 8
buffer health 32
set s[0:3] = vsharp(health)
set health.i32[0] = {5, -3, 20, 0, -8, 12, 30, 9}

lesson Hunting a fault in an emulator
say {A bug report: in an emulator, a spell that should heal the weakest creatures passes some of them
     by. You turn on the emulator's dumps, and run `wavestep diverge` on the folder. It names this
     shader, which you open with `wavestep FILE`.}
say {That would invent a state. Here it is one that you can follow: eight creatures, whose health is
     5, -3, 20, 0, -8, 12, 30 and 9. The shader adds 10 to any that is below 10.}
pause

step 4
say {Start from what should happen. The health is in `v1`. Which lanes will be on after
     `v_cmpx_gt_i32 vcc, 10, v1`?}
predict lanes exec is 0-1, 3-4, 7 after step
mistake 0, 3, 7 {`_i32` compares with signs, so -3 and -8 are below 10. Remember this slip, though.}
say And what should the second creature's health, -3, be at the end?
predict health.i32[1] is 7 after goto end
mistake -3 {Its lane is on, so it gets 10 more.}
say Next, `diverge` (the key `d`) runs the emulator's module too, and names the instruction.
pause

on-device diverge
pause

say {That was found from values alone. These are the module's lines for the instruction, and what they
     gave in each lane:}
spirv
pause

say The same, as GLSL:
glsl
say {The module compares without signs. What does it take -3 for?}
predict health.u32[1] is 0xFFFFFFFD after goto 0
mistake 3 {No bit changes. They are only read in another way, as 2 to the 32, less 3.}
pause

say So in the emulator, which lanes get healed?
predict lanes lane < 8 && health.u32[lane % 8] < 10 is 0, 3, 7
mistake 0-1, 3-4, 7 {So it is on the hardware. Without signs, -3 and -8 are vast.}
say {That is the bug report exactly, and the mend is `OpSGreaterThan`. The method works on any shader:
     `diverge` the folder, open what it names, press `d`, and read the module's line. Then `:shrink
     FILE` keeps the few values that show it, as a test.}
