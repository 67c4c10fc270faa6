# Tiled images in raw memory. The addresses are those of AMD's address library, with the PS4's tables
# from shadPS4; none was measured.

case ps5-64kb_r_x-64-bit-store
# rule: AMD's addrlib (Gfx10Lib, 16 pipes)
arch gfx1013
wave 32
asm image_store v[10:11], v[1:2], s[8:15] dmask:3 dim:SQ_RSRC_IMG_2D unorm
asm s_waitcnt 0
asm s_endpgm
buffer mem 589824 at 0x1000000
set s[8:15] = tsharp(mem, width=300, height=150, type=2d, format=32_32_uint, sw_mode=64kb_r_x, dst_sel_x=x, dst_sel_y=y, dst_sel_z=0, dst_sel_w=1)
set v10 = {0x640C, 0xF0CD, 0x3F03, 0x15BA, 0xF9DF, 0x7FFB, 0xF9B6, 0x9D84, 0xC9FA, 0x2F5}
set v11 = {0x18E7, 0x5B2, 0x7CA, 0xFC8F, 0x2B29, 0xDBE6, 0x4885, 0x4AC1, 0x6510, 0x6E93}
set v1 = {0x12B, 242, 25, 221, 7, 208, 191, 121, 0x115, 160}
set v2 = {149, 14, 144, 79, 15, 81, 22, 122, 88, 6}
set exec = 0x3FF
run
expect mem.u32[138958] == {0x640C, 0x18E7}
expect mem.u32[26600] == {0xF0CD, 0x5B2}
expect mem.u32[104514] == {0x3F03, 0x7CA}
expect mem.u32[77750] == {0x15BA, 0xFC8F}
expect mem.u32[1150] == {0xF9DF, 0x2B29}
expect mem.u32[78596] == {0x7FFB, 0xDBE6}
expect mem.u32[24186] == {0xF9B6, 0x4885}
expect mem.u32[63522] == {0x9D84, 0x4AC1}
expect mem.u32[86610] == {0xC9FA, 0x6510}
expect mem.u32[17952] == {0x2F5, 0x6E93}

case ps5-levels-64kb_s-32-bit
# rule: AMD's addrlib (Gfx10Lib, 16 pipes)
arch gfx1013
wave 32
asm image_load_mip v10, v[1:3], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D unorm
asm s_waitcnt 0
asm s_endpgm
buffer mem 393216 at 0x1000000
set s[8:15] = tsharp(mem, width=256, height=256, type=2d, format=32_uint, sw_mode=64kb_s, last_level=8, max_mip=8, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set mem.u32[320] = 0x6F56
set mem.u32[10969] = 0x3AA2
set mem.u32[5107] = 0xAA37
set mem.u32[4515] = 0xB430
set mem.u32[524] = 0xB5D9
set mem.u32[522] = 0xA33D
set mem.u32[28940] = 0xEF10
set mem.u32[1058] = 0xD28C
set mem.u32[1026] = 0xDEA4
set v1 = {0, 57, 31, 15, 0, 2, 64, 6, 2}
set v2 = {0, 14, 28, 16, 3, 2, 83, 0, 0}
set v3 = {8, 2, 3, 3, 6, 6, 1, 5, 5}
set exec = 0x1FF
run
expect v10 == {0x6F56, 0x3AA2, 0xAA37, 0xB430, 0xB5D9, 0xA33D, 0xEF10, 0xD28C, 0xDEA4}

case ps5-slices-4kb_s-32-bit-3d
# rule: AMD's addrlib (Gfx10Lib, 16 pipes)
arch gfx1013
wave 32
asm image_load v10, v[1:3], s[8:15] dmask:1 dim:SQ_RSRC_IMG_3D unorm
asm s_waitcnt 0
asm s_endpgm
buffer mem 49152 at 0x1000000
set s[8:15] = tsharp(mem, width=20, height=20, type=3d, format=32_uint, sw_mode=4kb_s, depth=12, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set mem.u32[11327] = 0x786E
set mem.u32[7905] = 0x91FA
set mem.u32[7189] = 0x466B
set mem.u32[6335] = 0xA80C
set mem.u32[330] = 0xDAAB
set mem.u32[5387] = 0xCC6
set mem.u32[9350] = 0x6681
set mem.u32[1516] = 0x1D75
set mem.u32[1268] = 0x7E0
set mem.u32[2050] = 0xDBAD
set v1 = {19, 13, 11, 7, 0, 17, 4, 12, 14, 16}
set v2 = {19, 12, 0, 3, 7, 19, 17, 6, 4, 1}
set v3 = {11, 10, 9, 11, 4, 4, 9, 7, 3, 0}
set exec = 0x3FF
run
expect v10 == {0x786E, 0x91FA, 0x466B, 0xA80C, 0xDAAB, 0xCC6, 0x6681, 0x1D75, 0x7E0, 0xDBAD}

case ps4-thin-2d-64-bit-store
# rule: AMD's addrlib (CiLib), with the PS4's tile tables from shadPS4's tiling.cpp
arch gfx700
asm image_store v[10:11], v[1:2], s[8:15] dmask:3 unorm
asm s_waitcnt 0
asm s_endpgm
buffer mem 524288 at 0x1000000
set s[8:15] = tsharp(mem, width=256, height=256, pitch=256, type=2d, data_format=32_32, num_format=uint, tiling_index=14, dst_sel_x=x, dst_sel_y=y, dst_sel_z=0, dst_sel_w=1)
set v10 = {0xF144, 0x3ABE, 0xF7B1, 0xD93C, 0x348D, 0x8B03, 0xFD87, 0x1A58, 0x1B64, 0x997E}
set v11 = {0xFC71, 0xC878, 0xE94B, 0xEBF0, 0xB3FC, 5, 0x1F94, 0xCA32, 0x196, 0x503B}
set v1 = {255, 247, 206, 125, 153, 196, 129, 65, 166, 68}
set v2 = {255, 4, 188, 63, 64, 46, 246, 232, 199, 82}
set exec = 0x3FF
run
expect mem.u32[130174] == {0xF144, 0xFC71}
expect mem.u32[26602] == {0x3ABE, 0xC878}
expect mem.u32[97192] == {0xF7B1, 0xE94B}
expect mem.u32[15990] == {0xD93C, 0xEBF0}
expect mem.u32[49794] == {0x348D, 0xB3FC}
expect mem.u32[29552] == {0x8B03, 5}
expect mem.u32[126866] == {0xFD87, 0x1F94}
expect mem.u32[102722] == {0x1A58, 0xCA32}
expect mem.u32[123708] == {0x1B64, 0x196}
expect mem.u32[36016] == {0x997E, 0x503B}

case ps4-depth-2d-32-bit
# rule: AMD's addrlib (CiLib), with the PS4's tile tables from shadPS4's tiling.cpp
arch gfx700
asm image_load v10, v[1:2], s[8:15] dmask:1 unorm
asm s_waitcnt 0
asm s_endpgm
buffer mem 262144 at 0x1000000
set s[8:15] = tsharp(mem, width=256, height=256, pitch=256, type=2d, data_format=32, num_format=uint, tiling_index=0, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set mem.u32[60543] = 0x79B1
set mem.u32[30044] = 0xB125
set mem.u32[23668] = 0xF016
set mem.u32[19763] = 0x97FC
set mem.u32[59878] = 0xDDE7
set mem.u32[17425] = 0x7994
set mem.u32[60536] = 0xFE1B
set mem.u32[42518] = 0xCBE2
set mem.u32[51243] = 0x6D5F
set mem.u32[19078] = 0x735B
set v1 = {255, 102, 222, 213, 78, 237, 252, 202, 253, 62}
set v2 = {255, 138, 88, 121, 245, 40, 254, 141, 119, 97}
set exec = 0x3FF
run
expect v10 == {0x79B1, 0xB125, 0xF016, 0x97FC, 0xDDE7, 0x7994, 0xFE1B, 0xCBE2, 0x6D5F, 0x735B}

case ps4-slices-thick-1d-32-bit-3d
# rule: AMD's addrlib (CiLib), with the PS4's tile tables from shadPS4's tiling.cpp
arch gfx700
asm image_load v10, v[1:4], s[8:15] dmask:1 unorm
asm s_waitcnt 0
asm s_endpgm
buffer mem 16384 at 0x1000000
set s[8:15] = tsharp(mem, width=32, height=16, pitch=32, type=3d, data_format=32, num_format=uint, tiling_index=19, depth=8, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set mem.u32[4095] = 0x3ABB
set mem.u32[829] = 0xA1A4
set mem.u32[3518] = 0xE927
set mem.u32[1262] = 0x972F
set mem.u32[954] = 0x8400
set mem.u32[958] = 0x8C4F
set mem.u32[3380] = 0x68CA
set mem.u32[3499] = 0xC510
set mem.u32[90] = 0x6101
set mem.u32[1902] = 0xC5EE
set v1 = {31, 27, 10, 6, 24, 26, 10, 9, 4, 30}
set v2 = {15, 2, 15, 13, 7, 7, 10, 13, 3, 9}
set v3 = {7, 3, 7, 3, 3, 3, 6, 7, 1, 3}
set exec = 0x3FF
run
expect v10 == {0x3ABB, 0xA1A4, 0xE927, 0x972F, 0x8400, 0x8C4F, 0x68CA, 0xC510, 0x6101, 0xC5EE}

case ps5-layers-64kb_z_x-32-bit-2d_msaa_array-2x
# rule: AMD's addrlib (Gfx10Lib, 16 pipes)
arch gfx1013
wave 32
asm image_load v10, v[1:4], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D_MSAA_ARRAY unorm
asm s_waitcnt 0
asm s_endpgm
buffer mem 196608 at 0x1000000
set s[8:15] = tsharp(mem, width=64, height=64, type=2d_msaa_array, format=32_uint, sw_mode=64kb_z_x, depth=3, last_level=1, max_mip=1, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set mem.u32[44607] = 0xA4EA
set mem.u32[43065] = 0x8662
set mem.u32[11488] = 0xBB1B
set mem.u32[28101] = 0x5500
set mem.u32[42697] = 0xD7FB
set mem.u32[18433] = 0xD14A
set mem.u32[28345] = 0x24A1
set mem.u32[19890] = 0x75F3
set mem.u32[17380] = 0x3AB9
set mem.u32[42096] = 0x532A
set v1 = {63, 22, 20, 48, 34, 48, 30, 61, 12, 4}
set v2 = {63, 54, 12, 45, 60, 16, 14, 42, 49, 46}
set v3 = {2, 2, 0, 1, 2, 1, 1, 1, 1, 2}
set v4 = {1, 1, 0, 1, 1, 1, 1, 0, 0, 0}
set exec = 0x3FF
run
expect v10 == {0xA4EA, 0x8662, 0xBB1B, 0x5500, 0xD7FB, 0xD14A, 0x24A1, 0x75F3, 0x3AB9, 0x532A}

case ps4-thin-2d-32-bit-2x-store
# rule: AMD's addrlib (CiLib), with the PS4's tile tables from shadPS4's tiling.cpp
arch gfx700
asm image_store v10, v[1:4], s[8:15] dmask:1 unorm
asm s_waitcnt 0
asm s_endpgm
buffer mem 131072 at 0x1000000
set s[8:15] = tsharp(mem, width=128, height=128, pitch=128, type=2d_msaa, data_format=32, num_format=uint, tiling_index=14, last_level=1, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set v10 = {0x633, 0x7C38, 0xEF99, 0xAFF4, 0xE835, 0x97EE, 0x6D8D, 0x7012, 0x408F, 0xB874}
set v1 = {127, 101, 99, 81, 51, 78, 89, 83, 79, 30}
set v2 = {127, 102, 15, 17, 102, 117, 22, 41, 7, 93}
set v3 = {1, 1, 0, 0, 0, 0, 0, 1, 0, 0}
set exec = 0x3FF
run
expect mem.u32[30847] == 0x633
expect mem.u32[24633] == 0x7C38
expect mem.u32[4975] == 0xEF99
expect mem.u32[2627] == 0xAFF4
expect mem.u32[17133] == 0xE835
expect mem.u32[18934] == 0x97EE
expect mem.u32[2601] == 0x6D8D
expect mem.u32[14215] == 0x7012
expect mem.u32[639] == 0x408F
expect mem.u32[24182] == 0xB874
