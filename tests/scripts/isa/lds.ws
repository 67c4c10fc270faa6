# LDS and GDS opcodes, with values worked out from AMD's definitions.

case data-from-lds
arch gfx700
threads 2
asm s_mov_b32 m0, -1
asm ds_add_src2_u32 v1 offset:2
asm ds_write_src2_b32 v2 offset:0x7FFF
asm ds_max_src2_i32 v3 offset:0x8000
asm s_endpgm
set lds.i32[0] = {1, 2, 30, 40, 5, 6, 7, -8, -9}
set v1 = {0, 4}
set v2 = {20, 20}
set v3 = {28 | (-1 & 0x7FFF) << 17, 32 | 1 << 17}
run
expect lds.i32[0] == {31, 42, 30, 40, 5, 5, 7, 7, 0}

case append-and-consume
arch gfx1030
asm s_mov_b32 m0, 16
asm ds_append v1 offset:4
asm ds_consume v2 offset:8
asm s_endpgm
set exec = 0x100000005
set lds.u32[5] = {100, 200}
run
expect v1 == {100, 0, 100}
expect v2 == {200, 0, 200}
expect lds.u32[5] == {103, 197}

case gds-outlives-the-group
# M0 gives GDS a base of 64 and a size of 8.
arch gfx700
groups 3
threads 3
asm s_mov_b32 m0, 64 << 16 | 8
asm v_lshlrev_b32 v1, 2, v0
asm v_mov_b32 v2, 1
asm ds_add_rtn_u32 v3, v1, v2 gds
asm ds_append v4 offset:16 gds
asm s_waitcnt lgkmcnt(0)
asm buffer_store_dwordx2 v[3:4], v1, s[8:11], 0 idxen
asm s_endpgm
buffer out 128 at 0x100000
set s[8:11] = {0x100000, 0x00080000, 16, 0x27FAC}
run
expect out.u32[0] == {2, 6}
expect out.u32[8] == {2, 6}
expect out.u32[16] == {0, 6}
expect lds.u32[16] == 0

case conditional-exchange
arch gfx700
threads 1
asm s_mov_b32 m0, -1
asm ds_condxchg32_rtn_b64 v[4:5], v1, v[2:3] offset:8
asm s_endpgm
set lds.u32[2] = {11, 22}
set v2 = 0x80000005
set v3 = 6
run
expect v4[0] == 11
expect v5[0] == 22
expect lds.u32[2] == {5, 22}

case address-from-the-lane
arch gfx1030
wave 32
asm s_mov_b32 m0, 0x100
asm ds_write_addtid_b32 v1 offset:8
asm ds_read_addtid_b32 v2 offset:12
asm s_endpgm
set v1 = 50 + lane
run
expect lds.u32[65] == {0, 50, 51}
expect v2 == {51, 52, 53}

case m0-bounds-gcn
arch gfx700
threads 3
asm s_mov_b32 m0, 8
asm v_lshlrev_b32 v1, 2, v0
asm ds_read_b32 v2, v1
asm ds_write_b32 v1, v0
asm s_endpgm
set lds.u32[0] = {7, 7, 7}
run
expect v2 == {7, 7, 0}
expect lds.u32[0] == {0, 1, 7}

case swizzle-rotates-on-rdna
arch gfx1030
wave 32
asm ds_swizzle_b32 v1, v0 offset:0xC020
asm ds_swizzle_b32 v2, v0 offset:0xC420
asm ds_swizzle_b32 v3, v0 offset:0xE000
asm s_endpgm
run
expect v1 == (lane + 1) % 32
expect v2 == (lane + 31) % 32
expect v3 == {0, 16, 8, 24, 4, 20, 12, 28}

case permutes-stay-in-their-half
arch gfx1030
wave 64
asm ds_bpermute_b32 v2, v1, v0
asm ds_permute_b32 v3, v1, v0
asm s_endpgm
set v1 = 4 * 35
run
expect v2 == 3 + (lane & 32)
expect v3[3] == 31
expect v3[35] == 63
expect v3[4] == 0

case ordered-count
# Each wave adds its first lane's value to counter 1 and gets the count before. Then it swaps.
arch gfx700
groups 3
threads 2
buffer out 24
asm ds_ordered_count v2, v1 offset:0x0004 gds
asm ds_ordered_count v3, v1 offset:0x1308 gds
asm s_waitcnt lgkmcnt(0)
asm buffer_store_dwordx2 v[2:3], v4, s[8:11], 0 offen
asm s_endpgm
set s[8:11] = vsharp(out)
set v1 = 5 + group.x + 100 * lane
set v4 = 8 * group.x
run
expect out.u32[0] == {0, 0, 5, 5, 11, 6}
