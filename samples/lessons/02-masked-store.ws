arch gfx1030
wave 32
shader uint x = id + 100;
asm v_add_nc_u32 v1, 100, v0
asm v_lshlrev_b32 v2, 2, v0
shader if (id < 12)
asm v_cmp_gt_u32 vcc_lo, 12, v0
asm s_and_saveexec_b32 s4, vcc_lo
shader   result[id] = x;
asm global_store_dword v2, v1, s[0:1]
shader // every lane again
asm s_mov_b32 exec_lo, s4
asm s_endpgm
buffer result 128 fill 7
set s[0:1] = &result

lesson A masked store
step 2
say {A wave has one program counter, so it can't jump over a statement for only some of its lanes.
     It turns those lanes off, runs the statement, and turns them on again.}
say {First comes the condition. Note the order of the operands. Which lanes will
     `v_cmp_gt_u32 vcc_lo, 12, v0` set in VCC?}
predict lanes vcc is 0-11 after step
mistake 13-31 {Read it from left to right: 12 > v0. Compilers put the constant first.}
mistake 0-12 {12 > 12 is false, so lane 12 is left out.}
say {Nothing is off yet. `s_and_saveexec_b32 s4, vcc_lo` does that, in two moves: it saves EXEC in
     `s4`, and then sets EXEC to EXEC & VCC.}
say Which lanes will be set in `s4`?
predict lanes s4 is all after step
mistake 0-11 {That is the new EXEC. `s4` gets the old one, so that it can be put back.}
mistake 12-31 {`s4` gets the whole of the old EXEC, and not only the lanes that were turned off.}
pause

say {That instruction is how `if` is spelled. To an emulator EXEC is an ordinary number, from which
     each invocation then picks its own bit:}
reverse-step
glsl
pause

step
say {Every element of `result` starts as 7. All 32 lanes have a value in `v1` and an address in
     `v2`, since those were worked out before the `if`.}
say What will `result[20]` be after the store?
predict result.u32[20] is 7 after step
mistake 120 {Lane 20 has 120 ready, but it is off, so its store never happens.}
mistake 0 {A lane that is off doesn't store 0. It doesn't touch memory at all.}
say And which lanes did change their element?
predict lanes result.u32[lane] != 7 is 0-11
pause

reverse-step
say {For a register, a translator may compute anyway and select the old value. A store has to be
     skipped: the address of a lane that is off may be anything. So the mask is an argument here,
     and the helper tests it.}
glsl
say The barrier keeps the invocations in step, as the lanes of a wave always are.
pause

say The same store in SPIR-V:
spirv
pause

step
say Last, the `if` ends. Which lanes will be on after `s_mov_b32 exec_lo, s4`?
predict lanes exec is all after step
mistake 12-31 {That would be an `else`, which is the next lesson. `s4` holds all the old lanes.}
say Compare, save and narrow, do the work, restore: you will see this shape everywhere.
