arch gfx1030
wave 32
shader uint n = id, trips = 0;
asm s_mov_b32 s4, 0
shader for (;;) {
shader   trips++;
asm .Lloop: v_add_nc_u32 v1, 1, v1
shader   n >>= 1;
asm     v_lshrrev_b32 v0, 1, v0
shader   if (n == 0) break;
asm     v_cmp_eq_u32 vcc_lo, 0, v0
asm     s_or_b32 s4, vcc_lo, s4
asm     s_andn2_b32 exec_lo, exec_lo, s4
shader }
asm     s_cbranch_execnz .Lloop
shader // every lane again
asm s_or_b32 exec_lo, exec_lo, s4
asm s_endpgm

lesson A divergent loop with break
say {Each lane halves its own number until it is 0, so the lanes need different numbers of trips.
     But the wave has one program counter: it goes round until the last lane is done, and lanes
     that break early are turned off.}
say {`s4` collects the lanes that have left, and `s_andn2_b32` takes them out of EXEC. Which lanes
     will still be on at the end of the first trip?}
predict lanes exec is 2-31 after step 6
mistake 1-31 {Lane 1 leaves too, since 1 >> 1 is 0.}
mistake 0-1 {Those are the lanes that left. They are in `s4`.}
pause

reverse-step
say A `break` is no jump, then. It is arithmetic on masks:
glsl
step
say The only jump is the one back to the top, taken while any lane is on:
glsl
pause

say On the second trip, which lanes will the compare `n == 0` set in VCC?
predict lanes vcc is 2-3 after step 4
mistake 0-3 {Lanes 0 and 1 do have n == 0, but they are off, so their bits are 0.}
say That is why the loop needs `s4`: VCC forgets those who left before. Which will `s4` hold next?
predict lanes s4 is 0-3 after step
mistake 2-3 {`s_or_b32` adds to `s4`, so lanes 0 and 1 are still there.}
pause

step 2
say {The wave runs `trips++` on every trip, whoever is left. Only the select keeps a lane that has
     broken out from counting on:}
glsl
spirv
pause

say Lane 31 needs five trips, so the wave makes five. What will `trips` be in lane 5?
predict v1[5] is 3 after until *0x1c
mistake 5 {That is the wave's count, and what an emulator that forgot the select would give.}
mistake 2 {5 becomes 2, then 1, then 0, and each of those trips counts.}
say The wave has just left the loop. Which lanes are on at this moment?
predict lanes exec is none
mistake all {Not yet. The loop ends only when EXEC is empty; the next instruction refills it.}
mistake 16-31 {They were the last to leave, but they have left too.}
pause

step
exec-history 8
pause
say {So an emulator can go wrong in three places: a write that ignores EXEC, a compare that sets
     bits for lanes that are off, or a branch that tests one lane in place of all.}
