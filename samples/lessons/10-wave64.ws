arch gfx1030
wave 64
shader bool near = id < 40;
asm v_cmp_gt_u32 vcc, 40, v0
shader n = countInWave(near);
asm s_bcnt1_i32_b64 s0, vcc
shader if (near)
asm s_and_saveexec_b64 s[4:5], vcc
shader   x = id + n;
asm     v_add_nc_u32 v1, s0, v0
shader // every lane again
asm s_or_b64 exec, exec, s[4:5]
asm s_endpgm

lesson Wave64 on a narrower device
say {A PS4's waves have 64 lanes, as a PS5's often do, so a mask takes a pair of scalar registers
     and the `_b64` instructions. The device under an emulator may have subgroups of 32, 16 or
     8. One guest wave then spans several, and `subgroupBallot` sees only a part of it.}
say The compare sets lanes 0 to 39. What will the upper half of the mask, `vcc_hi`, be?
predict vcc_hi is 0xFF after step
mistake 0 {Lanes 32 to 39 pass too, and they are bits 0 to 7 of the upper half.}
mistake 8 {Eight bits are set, for lanes 32 to 39. As a number that is 0xFF.}
say What will `s_bcnt1_i32_b64` count?
predict s0 is 40 after step
mistake 32 {That is what the first of two subgroups of 32 would count. The hardware sees all 64.}
pause

reverse-step 2
say {wavestep's own lowering, `masks wave`, is exact. Where subgroups are too narrow, its `ballot`
     joins their bits through shared memory, at the price of a barrier:}
glsl
spirv
pause

say Running that on your device, and comparing each step with the interpreter:
on-device diverge
masks subgroup
say Many translators use the subgroup's own ballot, as `masks subgroup` does:
glsl
pause

say {Suppose subgroups of 32. Lanes 32 to 63 then see only their own half of the mask, so they count
     8, and lane 35 works out x = 43.}
say What is `x`, in `v1`, in lane 35 on the real hardware?
predict v1[35] is 75 after step 4
mistake 43 {That is the emulator's answer. The hardware counted 40.}
pause

say Here is your device under `masks subgroup`. It can agree only if its subgroups have 64 lanes.
on-device diverge
say Each subgroup has a count of its own, and one with none of lanes 0 to 39 counts 0.
pause
masks wave
say {The `if` was never the trouble: each invocation needs only its own bit for that. So such a
     translator runs most shaders well, and fails on the few that count, search or shift a mask.}
