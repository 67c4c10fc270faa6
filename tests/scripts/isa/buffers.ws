# Buffer, flat, global and scratch opcodes, with values worked out from AMD's definitions.

case packed-floats
# 1.5 and 0.25 as 11-bit floats, and 3.0 as a 10-bit one.
arch gfx700
threads 1
asm tbuffer_load_format_xyz v[1:3], off, s[8:11], 0 format:[BUF_DATA_FORMAT_10_11_11,BUF_NUM_FORMAT_FLOAT]
asm s_waitcnt vmcnt(0)
asm v_mov_b32 v2, -1.0
asm tbuffer_store_format_xyz v[1:3], off, s[8:11], 0 format:[BUF_DATA_FORMAT_10_11_11,BUF_NUM_FORMAT_FLOAT] offset:4
asm tbuffer_load_format_xy v[4:5], off, s[8:11], 0 format:[BUF_DATA_FORMAT_10_11_11,BUF_NUM_FORMAT_FLOAT]
asm s_endpgm
buffer data 8
set data.u32[0] = (15 << 6 | 32) | (13 << 6) << 11 | (16 << 5 | 16) << 22
set s[8:11] = vsharp(data)
run
expect v1.f32[0] == 1.5
expect v5.f32[0] == 0.25
expect v3.f32[0] == 3.0
expect data.u32[1] == (15 << 6 | 32) | (16 << 5 | 16) << 22

case number-formats
arch gfx1030
threads 1
asm tbuffer_load_format_xyzw v[0:3], off, s[8:11], 0 format:[BUF_FMT_2_10_10_10_SNORM]
asm tbuffer_load_format_xyzw v[4:7], off, s[8:11], 0 format:[BUF_FMT_2_10_10_10_SSCALED]
asm tbuffer_load_format_xy v[8:9], off, s[8:11], 0 format:[BUF_FMT_16_16_UNORM] offset:4
asm tbuffer_load_format_xy v[10:11], off, s[8:11], 0 format:[BUF_FMT_8_8_SINT] offset:6
asm tbuffer_load_format_x v12, off, s[8:11], 0 format:[BUF_FMT_16_FLOAT] offset:8
asm tbuffer_load_format_x v13, off, s[8:11], 0 format:[BUF_FMT_8_USCALED] offset:7
asm s_endpgm
buffer data 12
set data.u32[0] = {0x200 | 0x1FF << 10 | 0x3FF << 20 | 1 << 30, 0xFFFF3333, 0xC100}
set s[8:11] = vsharp(data)
run
expect v0.f32[0] == -1.0
expect v1.f32[0] == 1.0
expect v2.f32[0] == -1.0 / 511
expect v3.f32[0] == 1.0
expect v4.f32[0] == -512.0
expect v6.f32[0] == -1.0
expect v8.f32[0] == 0.2
expect v9.f32[0] == 1.0
expect v10[0] == 0xFFFFFFFF
expect v12.f32[0] == -2.5
expect v13.f32[0] == 255.0

case format-stores-clamp-and-round
arch gfx1030
threads 1
asm tbuffer_store_format_xyzw v[0:3], off, s[8:11], 0 format:[BUF_FMT_8_8_8_8_UNORM]
asm tbuffer_store_format_xyzw v[0:3], off, s[8:11], 0 format:[BUF_FMT_8_8_8_8_SNORM] offset:4
asm tbuffer_store_format_xyzw v[0:3], off, s[8:11], 0 format:[BUF_FMT_16_16_16_16_FLOAT] offset:8
asm tbuffer_store_format_x v4, off, s[8:11], 0 format:[BUF_FMT_8_UINT] offset:17
asm s_endpgm
buffer data 20 fill 0x11111111
set s[8:11] = vsharp(data)
set v0.f32 = 0.25
set v1.f32 = -3.0
set v2.f32 = 2.0
set v3.f32 = 0.0
set v4 = 0x42
run
expect data.u32[0] == {0x00FF0040, 0x007F8120, 0xC2003400, 0x00004000, 0x11114211}

case descriptor-selects
# 8_8_8_8 uint as (z, y, x, 1). Past the end a channel is 0, but a constant 1 stays.
arch gfx1030
threads 2
asm buffer_load_format_xyzw v[4:7], v0, s[8:11], 0 idxen
asm buffer_store_format_xyz v[1:3], v0, s[8:11], 0 idxen
asm s_endpgm
buffer data 8 at 0x100000 fill 0x04030201
set s[8:11] = {0x100000, 0x00040000, 1, 0x0103C32E}
set v1 = 0x10
set v2 = 0x20
set v3 = 0x30
run
expect v4 == {3, 0}
expect v6 == {1, 0}
expect v7 == {1, 1}
expect data.u8[0] == {0x30, 0x20, 0x10, _, 1, 2, 3, 4}

case d16
arch gfx1030
threads 1
asm tbuffer_load_format_d16_xyz v[1:2], off, s[8:11], 0 format:[BUF_FMT_32_32_32_FLOAT]
asm buffer_load_sbyte_d16_hi v3, off, s[8:11], 0 offset:7
asm buffer_load_short_d16 v4, off, s[8:11], 0 offset:2
asm s_waitcnt vmcnt(0)
asm tbuffer_store_format_d16_xy v1, off, s[8:11], 0 format:[BUF_FMT_32_32_FLOAT] offset:12
asm buffer_store_byte_d16_hi v3, off, s[8:11], 0 offset:20
asm s_endpgm
buffer data 24
set data.f32[0] = {1.0, -2.0, 0.5}
set s[8:11] = vsharp(data)
set v3 = 0xAAAABBBB
set v4 = 0xAAAABBBB
run
expect v1[0] == 0xC0003C00
expect v2.f16[0] == 0.5
expect v3[0] == 0xFFC0BBBB
expect v4[0] == 0xAAAA3F80
expect data.f32[3] == {1.0, -2.0}
expect data.u32[5] == 0xC0

case swizzled-records
# Records of 8 bytes, interleaved 8 at a time in dwords, with the lane as the index.
arch gfx700
threads 10
asm buffer_store_dwordx2 v[1:2], off, s[8:11], 0
asm s_endpgm
buffer data 128 at 0x100000
set s[8:11] = {0x100000, 0x80080000, 64, 0x008A7FAC}
set v1 = 100 + lane
set v2 = 200 + lane
run
expect data.u32[0] == {100, 101, 102, 103, 104, 105, 106, 107, 200, 201}
expect data.u32[16] == {108, 109, 0, 0, 0, 0, 0, 0, 208, 209}

case rdna-range-modes
# Two records of 8 bytes. Lane 1 is past its record, lane 2 past the records.
arch gfx1030
threads 3
asm buffer_load_dword v4, v[1:2], s[0:3], 0 idxen offen
asm buffer_load_dword v5, v[1:2], s[4:7], 0 idxen offen
asm buffer_load_dword v6, v[1:2], s[8:11], 0 idxen offen
asm buffer_load_dwordx2 v[7:8], v2, s[12:15], 0 offen
asm s_endpgm
buffer data 32 at 0x100000
set data.u32[0] = {10, 11, 12, 13, 14, 15}
set s[0:3] = {0x100000, 0x00080000, 2, 0x01016FAC}
set s[4:7] = {0x100000, 0x00080000, 2, 0x11016FAC}
set s[8:11] = {0x100000, 0x00080000, 2, 0x21016FAC}
set s[12:15] = {0x100000, 0, 12, 0x31016FAC}
set v1 = {1, 0, 2}
set v2 = {4, 8, 0}
run
expect v4 == {13, 0, 0}
expect v5 == {13, 12, 0}
expect v6 == {13, 12, 14}
expect v7 == {11, 12, 10}
expect v8 == {12, 0, 11}

case gcn-range-counts-the-scalar-offset
arch gfx700
threads 2
asm buffer_load_dword v4, v1, s[8:11], 8 offen
asm buffer_load_dword v5, v[2:3], s[8:11], 8 addr64
asm s_endpgm
buffer data 32 at 0x100000
set data.u32[0] = {10, 11, 12, 13, 14, 15}
set s[8:11] = {0x100000, 0, 12, 0x27FAC}
set v1 = {0, 4}
set v2 = {0, 4}
run
expect v4 == {12, 0}
expect v5 == {12, 13}

case load-to-lds
arch gfx700
threads 3
asm s_mov_b32 m0, 16
words 0xE0211000 0x80020000 # buffer_load_ubyte v0, s[8:11], 0 offen lds, which LLVM 14 spells otherwise
asm s_endpgm
buffer data 4 fill 0x04F30201
set s[8:11] = vsharp(data)
run
expect lds.u32[3] == {0, 1, 2, 0xF3, 0}

case atomics-in-lane-order
arch gfx1030
threads 3
asm buffer_atomic_inc v1, off, s[8:11], 0 glc
asm buffer_atomic_csub v2, off, s[8:11], 0 offset:4 glc
asm buffer_atomic_cmpswap v[3:4], off, s[8:11], 0 offset:8 glc
asm buffer_atomic_fmax v5, off, s[8:11], 0 offset:12
asm buffer_atomic_add_x2 v[6:7], off, s[8:11], 0 offset:16
asm s_endpgm
buffer data 24
set data.u32[0] = {1, 10, 5, 0xBF800000, 0xFFFFFFFF, 0}
set s[8:11] = vsharp(data)
set v1 = 2
set v2 = 6
set v3 = {6, 7, 8}
set v4 = {5, 5, 6}
set v5.f32 = {-2.0, 3.0, 0.5}
set v6 = 1
run
expect v1 == {1, 2, 0}
expect v2 == {10, 4, 0}
expect v3 == {5, 6, 6}
expect v4 == {5, 5, 6}
expect data.u32[0] == {1, 0, 8, 0x40400000, 2, 1}

case global-forms
arch gfx1030
threads 2
asm global_load_dword v3, v1, s[0:1] offset:-4
asm global_load_dword_addtid v4, s[0:1]
asm global_load_sshort v5, v[6:7], off offset:1
asm global_store_dword_addtid v0, s[0:1] offset:8
asm s_endpgm
buffer data 32 at 0x500000000
set data.u32[0] = {0x11F23344, 11, 12, 13, 14, 15}
set s[0:1] = {4, 5}
set v1 = {4, 8}
set v[6:7] = &data
run
expect v3 == {11, 12}
expect v4 == {11, 12}
expect v5 == {0xFFFFF233, 0xFFFFF233}
expect data.u32[2] == {12, 0, 1, 15}

case flat-reaches-all-three-spaces
arch gfx1030
threads 3
asm s_mov_b64 s[0:1], src_shared_base
asm s_mov_b64 s[2:3], src_private_base
asm v_writelane_b32 v3, s1, 1
asm v_writelane_b32 v3, s3, 2
asm flat_store_dwordx2 v[2:3], v[4:5] offset:8
asm flat_load_dword v6, v[2:3] offset:12
asm v_mov_b32 v7, 8
asm scratch_load_dword v7, v7, off
asm s_endpgm
buffer data 16 at 0x100000
set v2 = {0x100000, 0, 0}
set v4 = 40 + lane
set v5 = 50 + lane
run
expect data.u32[2] == {40, 50}
expect lds.u32[2] == {41, 51}
expect v6 == {50, 51, 52}
expect v7 == {0, 0, 42}

case unaligned-scratch-stays-in-its-lane
# Lane n stores at its byte n. Flat addresses and a swizzled V# reach the same bytes.
arch gfx1030
wave 32
threads 4
asm s_getreg_b32 s8, hwreg(HW_REG_FLAT_SCR_LO)
asm s_mov_b64 s[0:1], src_private_base
asm v_mov_b32 v1, s1
asm scratch_store_dword v0, v2, off
asm scratch_load_dwordx2 v[4:5], v3, off
asm flat_load_dword v6, v[0:1]
asm buffer_store_short v2, v0, s[8:11], 0 offen offset:8
asm buffer_load_dwordx2 v[8:9], off, s[8:11], 0 offset:7
asm scratch_load_ushort v10, v0, off offset:8
asm s_endpgm
set s[8:11] = {0, 0x80000000, 0x10000, 0x21C16FAC}
set v2 = 0x44332211
run
expect v[4:5] == {0x44332211, 0x4433221100, 0x443322110000, 0x44332211000000}
expect v6 == {0x44332211, 0x44332211, 0x44332211, 0x44332211}
expect v[8:9] == {0x221100, 0x22110000, 0x2211000000, 0x221100000000}
expect v10 == {0x2211, 0x2211, 0x2211, 0x2211}

case d16-truncates-floats-and-saturates-integers
# 1 + 3/4 of an f16's last place, and 1e9. The unorm, 250 / 255, is 2007.8 times 2^-11.
arch gfx1030
threads 1
asm tbuffer_load_format_d16_xy v1, off, s[8:11], 0 format:[BUF_FMT_32_32_FLOAT]
asm tbuffer_load_format_d16_xy v2, off, s[8:11], 0 format:[BUF_FMT_32_32_UINT] offset:8
asm tbuffer_load_format_d16_xy v3, off, s[8:11], 0 format:[BUF_FMT_32_32_SINT] offset:8
asm tbuffer_load_format_d16_x v4, off, s[8:11], 0 format:[BUF_FMT_8_UNORM] offset:16
asm s_endpgm
buffer data 20
set data.f32[0] = {1 + 0x3p-12, 1e9}
set data.i32[2] = {0x10001, -0x10001, 250}
set s[8:11] = vsharp(data)
run
expect v1[0] == 0x7BFF3C00
expect v2[0] == 0xFFFFFFFF
expect v3[0] == 0x80007FFF
expect v4.f16[0] == 2008 * 0x1p-11
