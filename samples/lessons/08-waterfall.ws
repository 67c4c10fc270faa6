arch gfx1030
wave 32
shader uint m = material[id];
asm s_mov_b32 s4, exec_lo
shader for (;;) {
shader   u = subgroupBroadcastFirst(m);
asm .Lloop: v_readfirstlane_b32 s5, v1
shader   if (m == u) {
asm     v_cmp_eq_u32 vcc_lo, s5, v1
asm     s_and_saveexec_b32 s6, vcc_lo
shader     x = shine[u]; // scalar load
asm     s_lshl_b32 s7, s5, 2
asm     s_load_dword s7, s[0:1], s7
asm     s_waitcnt lgkmcnt(0)
asm     v_mov_b32 v2, s7
shader     break;
asm     s_xor_b32 exec_lo, exec_lo, s6
shader } }
asm     s_cbranch_execnz .Lloop
shader // every lane again
asm s_mov_b32 exec_lo, s4
asm s_endpgm
threads 8
buffer shine 16
set shine.u32[0] = {10, 20, 30, 40}
set s[0:1] = &shine
set v1 = {2, 2, 0, 3, 0, 2, 3, 0}

lesson A waterfall loop
step
say {Some operands must be scalar; a texture's descriptor is one. When lanes want different ones, as
     with `nonuniformEXT`, the compiler writes a loop that serves one value on each trip. Here a
     scalar load stands in for the texture.}
say Lanes 0 to 7 want materials 2, 2, 0, 3, 0, 2, 3, 0. Which lanes will the first trip serve?
predict lanes exec is 0, 1, 5 after step 3
mistake 0 {Lane 0 picks the value, but every lane that wants the same one joins it.}
mistake 2, 4, 7 {The order is by lane, not by value. Lane 0 goes first, and it wants 2.}
pause

reverse-step 3
say The first lane's value reaches all the others like this:
glsl
spirv
pause

step 7
say {Those three have their result. `s6` holds the EXEC that this trip began with, and
     `s_xor_b32 exec_lo, exec_lo, s6` comes next. Which lanes will be on?}
predict lanes exec is 2-4, 6-7 after step
mistake 0-7 {An `or` would bring all back. The `xor` drops the lanes that were just served.}
say The materials are 2, 2, 0, 3, 0, 2, 3, 0. Which will the second trip read into `s5`?
predict s5 is 0 after step 2
mistake 2 {Lane 0 is off now. If it were read again, the loop would never end.}
pause

say Which material will be in `s5` when the loop is over?
predict s5 is 3 after until *0x2c
mistake 0 {Lane 7 was served on the second trip, along with lane 2. Lanes 3 and 6 are left.}
say {Three different values took three trips; had all lanes agreed, one would do. An emulator that
     takes `v_readfirstlane` from lane 0, on or not, hangs here.}
