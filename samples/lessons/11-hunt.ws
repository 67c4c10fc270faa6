arch gfx1030
wave 32
shader uint sum = 0, i = 0;
asm s_mov_b32 s4, 0
shader do {
shader   i++;
asm .Lloop: v_add_nc_u32 v1, 1, v1
shader   sum += i;
asm     v_add_nc_u32 v2, v2, v1
shader } while (i < id);
asm     v_cmp_ge_u32 vcc_lo, v1, v0
asm     s_or_b32 s4, vcc_lo, s4
asm     s_andn2_b32 exec_lo, exec_lo, s4
asm     s_cbranch_execnz .Lloop
shader // every lane again
asm s_or_b32 exec_lo, exec_lo, s4
shader result[id] = sum;
asm v_lshlrev_b32 v3, 2, v0
asm global_store_dword v3, v2, s[0:1]
asm s_endpgm
threads 6
buffer result 24
set s[0:1] = &result

# The emulator's bug: it forgets the lanes that left on earlier trips.
mistranslate 0x10 s_or_b32 s4, vcc_lo, 0

lesson Hunting a divergence
say {A bug report: in an emulator, this shader fills in only the last element of `result`, and leaves
     the other five as 0. The same bug has been planted in the SPIR-V that your device will run.}
say Start from what should happen. What should `result[3]` be?
predict result.u32[3] is 6 after goto end
mistake 3 {That is `i`. The sum is 1 + 2 + 3.}
mistake 15 {That is lane 5's. Lane 3 is off after its third trip.}
pause

say `gpu` runs the device to the same step as the interpreter, and compares:
on-device gpu
say {That shows symptoms, far from their cause. An element that was never written means a lane that
     was off at the store, so suspect the masks.}
pause

goto 0
say {Follow `s4`, which brings the lanes back after the loop. Lanes 0 to 5 are on. Which should it
     hold after the first trip?}
predict lanes s4 is 0-1 after step 5
mistake 0 {`i` is 1 by the time of the test, and 1 < 1 is false, so lane 1 leaves too.}
say And after the second trip?
predict lanes s4 is 0-2 after step 6
mistake 2 {Only lane 2 is new, but `s4` must keep the others. Remember this slip, though.}
pause

reverse-step
say This is a correct translation of the instruction that you have just predicted:
glsl
spirv
pause

say `diverge` compares after every step, and names the instruction at fault:
on-device diverge 12
pause

goto 0
say {On the second trip the emulator has only lane 2 in `s4`: it copies VCC where it should add to
     `s4`. The first trip hid that, since `s4` was 0. In the emulator, then, only the lanes that
     leave on the last trip ever come back.}
say Which lanes are those? They are the ones in VCC when the loop ends.
predict lanes vcc is 5 after until *0x1c
mistake 0-5 {That is `s4`, on the hardware. VCC has only those that were on for the last compare.}
say {That is the bug report exactly. The method works on any shader: find the first step that
     differs, ask which lanes, and read the idiom that the instruction belongs to.}
