arch gfx1030
wave 32
shader // fetch two descriptors
asm s_load_dwordx4 s[4:7], s[0:1], 0
asm s_load_dwordx4 s[8:11], s[0:1], 16
asm s_waitcnt lgkmcnt(0)
shader uint k = params.scale;
asm s_buffer_load_dword s2, s[4:7], 4
shader uint x = items[id].b;
asm buffer_load_dword v1, v0, s[8:11], 0 idxen offset:4
asm s_waitcnt vmcnt(0) lgkmcnt(0)
shader x *= k;
asm v_mul_lo_u32 v1, v1, s2
asm s_endpgm
buffer table 32
buffer params 8
buffer items 80
set s[0:1] = &table
set table.u32[0] = vsharp(params)
set table.u32[4] = vsharp(items, stride=8, num_records=6)
set params.u32[0] = {50, 3}
set items.u32[0] = {10, 11, 20, 21, 30, 31, 40, 41, 50, 51, 60, 61, 70, 71, 80, 81, 90, 91, 98, 99}

lesson Descriptor tables
say {This shader has no bindings. It gets a pointer in `s[0:1]`, to a table of descriptors, and loads
     them as it would any numbers. A buffer's descriptor is four dwords: an address, a stride, a
     count of records and a format.}
say {The second one is 16 bytes into the table. It describes 6 records of 8 bytes. What will its third
     dword, the count, put in `s10`?}
predict s10 is 6 after step 3
mistake 48 {With a stride, the count is of records and not of bytes.}
pause

say {`s[4:7]` now describes `params`, which holds 50 and 3. The offset of a scalar load is in bytes.
     What will `s_buffer_load_dword s2, s[4:7], 4` give?}
predict s2 is 3 after step
mistake 50 {That is at offset 0. A dword is 4 bytes.}
say {The records are (10, 11), (20, 21) and so on. `idxen` makes `v0`, the lane's id, an index of
     records, and `offset:4` picks a field. What will lane 2 load?}
predict v1[2] is 31 after step
mistake 30 {That is the record's first field, at offset 0.}
say The memory has ten records, and the descriptor says six. Which lanes got something other than 0?
predict lanes v1 != 0 is 0-5
mistake 0-9 {The descriptor decides, and not what lies in memory. Out of range, a load gives 0.}
pause

reverse-step 2
say {wavestep's SPIR-V keeps all that as numbers, so it decodes a descriptor as it runs. This is the
     scalar load:}
glsl
pause

step 3
say Once loaded, the values are like any others:
spirv
pause

step
say {An emulator can't afford that. It reads the table while it translates, gives each buffer a
     binding, and often compiles the stride in. So the loads from the table have no SPIR-V at all, and the
     module is wrong if the game later puts another stride there.}
pause

say {For a dump, `summary` draws the tree of tables, and `why` leaves their words out unless you ask
     for `addresses`:}
why v1[2] depth 3
