# Image instructions, with values worked out from the layouts and the filters' definitions.

case gfx700-levels-follow-each-other
# 8x4 in rows of 64 texels, twice; then 4x2 in rows of 32, twice; then 2x1 in a row of 64, twice.
arch gfx700
threads 3
image t 2d_array size 8 4 2 format 32_uint levels 3
asm image_store_mip v4, v[0:1], s[0:7] dmask:1 unorm da
asm image_load_mip v5, v[0:1], s[0:7] dmask:1 unorm da
asm s_endpgm
set s[0:7] = tsharp(t)
set v0 = {7, 3, 1}
set v1 = {3, 1, 0}
set v2 = 1
set v3 = {0, 1, 2}
set v4 = {11, 22, 33}
run
expect t.u32[256 + 3 * 64 + 7] == 11
expect t.u32[512 + 64 + 32 + 3] == 22
expect t.u32[512 + 128 + 64 + 1] == 33
expect v5 == {11, 22, 33}

case rdna-layers-hold-their-levels-smallest-first
# A layer is 1 + 2 + 4 rows of 64 texels.
arch gfx1030
threads 4
image t 2d_array size 8 4 2 format 32_uint levels 3
asm image_store_mip v4, v[0:3], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D_ARRAY
asm image_load_mip v5, v[0:3], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D_ARRAY
asm image_get_resinfo v[8:11], v3, s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D_ARRAY
asm s_endpgm
set s[0:7] = tsharp(t)
set v0 = {7, 3, 1, 4}
set v1 = {3, 1, 0, 0}
set v2 = 1
set v3 = {0, 1, 2, 1}
set v4 = {11, 22, 33, 44}
run
expect t.u32[448 + 192 + 3 * 64 + 7] == 11
expect t.u32[448 + 64 + 64 + 3] == 22
expect t.u32[448 + 1] == 33
expect t.u32[448 + 64 + 4] == 0 # past the level's width
expect v5 == {11, 22, 33, 0}
expect v8 == {8, 4, 2}
expect v9 == {4, 2, 1}
expect v10 == {2, 2, 2}
expect v11 == {3, 3, 3}

case a-store-is-seen-by-a-buffer-load
arch gfx1030
threads 1
image t size 2 1
asm image_store v[4:7], v[0:1], s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D
asm buffer_load_dword v8, off, s[8:11], 0 offset:4
asm image_load v[10:11], v[0:1], s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D d16
asm image_load_pck v12, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_endpgm
set s[0:7] = tsharp(t, dst_sel_x=z, dst_sel_z=x)
set s[8:11] = vsharp(t)
set v0 = 1
set v4 = 1.0
set v5 = 0.2
set v6 = -3.0
set v7 = 7.0
run
expect v8[0] == 0xFFFF3300
expect v10[0] == 0x32663C00
expect v11[0] == 0x3C000000
expect v12[0] == 0xFFFF3300

case each-load-sees-the-store-before-it
# A device keeps its copy of an image until the image is written.
arch gfx1030
threads 1
image t size 64 64 format 32_uint
asm again: image_load v4, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt vmcnt(0)
asm v_add_nc_u32 v4, 5, v4
asm image_store v4, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_add_u32 s8, s8, 1
asm s_cmp_lt_u32 s8, 3
asm s_cbranch_scc1 again
asm s_endpgm
set s[0:7] = tsharp(t)
set v0 = 63
set v1 = 63
run
expect v4[0] == 15

case packed-formats
arch gfx1013
threads 1
image rgb size 1 format 5_6_5_unorm
image small size 1 format 10_11_11_float
image shared size 1 format 5_9_9_9_float
image srgb size 1 format 8_8_8_8_srgb
asm image_store v[4:6], v[0:1], s[0:7] dmask:7 dim:SQ_RSRC_IMG_2D
asm image_store v[4:6], v[0:1], s[8:15] dmask:7 dim:SQ_RSRC_IMG_2D
asm image_load v[8:10], v[0:1], s[16:23] dmask:7 dim:SQ_RSRC_IMG_2D
asm image_load v[12:13], v[0:1], s[24:31] dmask:9 dim:SQ_RSRC_IMG_2D
asm s_endpgm
set s[0:7] = tsharp(rgb)
set s[8:15] = tsharp(small)
set s[16:23] = tsharp(shared)
set s[24:31] = tsharp(srgb)
set shared.u32[0] = 16 << 27 | 3 << 18 | 128 << 9 | 256
set srgb.u32[0] = 0x33000080
set v4 = 1.0
set v5 = 0.25
run
expect rgb.u16[0] == 16 << 5 | 31
expect small.u32[0] == 13 << 6 << 11 | 15 << 6
expect v8.f32 == {1.0}
expect v9.f32 == {0.5}
expect v10.f32 == {3.0 / 256}
expect v12.f32 == {221.0 / 1024} # 0.2158605, to 8 bits
expect v13.f32 == {0.2}

case atomics-act-in-lane-order
arch gfx1030
threads 4
image t size 4 1 format 32_uint
asm image_atomic_add v4, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D glc
asm image_atomic_cmpswap v[6:7], v[0:1], s[0:7] dmask:3 dim:SQ_RSRC_IMG_2D glc
asm s_endpgm
set s[0:7] = tsharp(t)
set t.u32[0] = {100, 200}
set v0 = {1, 1, 0, 4}
set v4 = {1, 2, 3, 4}
set v6 = {7, 8, 9, 10}
set v7 = {203, 203, 0, 0}
run
expect v4 == {200, 201, 100, 0}
expect v6 == {203, 7, 103, 0}
expect t.u32[0] == {103, 7, 0, 0, 0}

case wrap-modes
# Texels -6, -1, 4 and 9 of 10, 20, 30, 40.
arch gfx1030
threads 4
image t 1d size 4 format 32_float
buffer border_colours 32
asm image_sample_lz v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D
asm image_sample_lz v2, v0, s[0:7], s[12:15] dmask:1 dim:SQ_RSRC_IMG_1D
asm image_sample_lz v3, v0, s[0:7], s[16:19] dmask:1 dim:SQ_RSRC_IMG_1D
asm image_sample_lz v4, v0, s[0:7], s[20:23] dmask:1 dim:SQ_RSRC_IMG_1D
asm image_sample_lz v5, v0, s[0:7], s[24:27] dmask:1 dim:SQ_RSRC_IMG_1D
asm image_sample_lz v6, v0, s[0:7], s[28:31] dmask:1 dim:SQ_RSRC_IMG_1D
asm s_endpgm
set s[0:7] = tsharp(t)
set s[8:11] = ssharp(clamp_x=wrap)
set s[12:15] = ssharp(clamp_x=mirror)
set s[16:19] = ssharp(clamp_x=mirror_once_last_texel)
set s[20:23] = ssharp(clamp_x=mirror_once_border, border_color_type=opaque_white)
set s[24:27] = ssharp(clamp_x=clamp_half_border, xy_mag_filter=bilinear)
set s[28:31] = ssharp(clamp_x=clamp_border, border_color_type=register, border_color_ptr=1)
set t.f32[0] = {10, 20, 30, 40}
set border_colours.f32[4] = 5
set v0.f32 = {-5.5 / 4, -0.5 / 4, 4.5 / 4, 9.5 / 4}
run
expect v1.f32 == {30, 40, 10, 20}
expect v2.f32 == {30, 10, 40, 20}
expect v3.f32 == {40, 10, 40, 40}
expect v4.f32 == {1, 10, 1, 1}
expect v5.f32 == {5, 5, 20, 20} abs 0.2
expect v6.f32 == {5, 5, 5, 5}

case level-of-detail
# Level n of 8x8 holds n, so a trilinear sample gives the level. The quad steps 2 texels across.
arch gfx1030
threads 4
image t size 8 format 32_float levels 4
asm image_sample v10, v[1:2], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_b v11, v[0:2], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_cl v12, v[1:3], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_d v13, [v4, v5, v5, v5, v1, v2], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_get_lod v[14:15], v[1:2], s[0:7], s[12:15] dmask:3 dim:SQ_RSRC_IMG_2D
asm image_sample_l v16, v[6:7], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D a16
asm s_endpgm
set s[0:7] = tsharp(t)
set s[8:11] = ssharp(mip_filter=linear)
set s[12:15] = ssharp(mip_filter=linear, min_lod=1.5)
set t.f32[0] = 3
set t.f32[64] = 2
set t.f32[192] = {1, 1}
set v0.f32 = {-1, -0.5, 0.25, 9}
set v1.f32 = {0.0625, 0.3125, 0.0625, 0.3125}
set v2.f32 = {0.0625, 0.0625, 0.1875, 0.1875}
set v3.f32 = {0, 1.5, 2, 2.75}
set v4.f32 = {0.0625, 0.25, 0.5, 1}
set v6 = 0x2C002C00
set v7 = {0, 0x3800, 0x3C00, 0x4100}
run
expect v10.f32 == {1, 1, 1, 1}
expect v11.f32 == {0, 0.5, 1.25, 3} abs 0.01
expect v12.f32 == {1, 1.5, 2, 2.75} abs 0.01
expect v13.f32 == {0, 1, 2, 3}
expect v14.f32 == {1.5, 1.5, 1.5, 1.5}
expect v15.f32 == {1, 1, 1, 1}
expect v16.f32 == {0, 0.5, 1, 2.5} abs 0.01

case large-depths-are-compared-as-they-are
arch gfx1030
threads 2
image t size 1 1 format 32_float
asm image_sample_c_lz v4, v[1:3], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_endpgm
set s[0:7] = tsharp(t)
set s[8:11] = ssharp(depth_compare_func=greater)
set t.f32[0] = 50000
set v1.f32 = {40000, 60000}
run
expect v4.f32 == {0, 1}

case gather-offset-and-compare
arch gfx700
threads 1
image t size 4 2 format 32_float
asm image_gather4_lz_o v[8:11], v[1:2], s[0:7], s[8:11] dmask:1
asm image_sample_c_lz v12, v[4:5], s[0:7], s[8:11] dmask:1
asm s_endpgm
set s[0:7] = tsharp(t)
set s[8:11] = ssharp(xy_mag_filter=bilinear, depth_compare_func=less)
set t.f32[0] = {0.1, 0.2, 0.3, 0.4}
set t.f32[64] = {0.5, 0.6, 0.7, 0.8}
set v1 = 0x3F # one to the left
set v2 = 0.5
set v3 = 0.5
set v4 = 0.65
set v5 = 0.5
set v6 = 0.5
run
expect v8.f32 == {0.5}
expect v9.f32 == {0.6}
expect v10.f32 == {0.2}
expect v11.f32 == {0.1}
expect v12.f32 == {0.25} abs 0.01

case a-cube-blends-across-its-edges
# Each face holds its number. The left of +X meets +Z, its right -Z, its top +Y and its bottom -Y.
arch gfx1030
threads 5
image t cube size 1 format 32_float
asm image_sample_lz v4, v[0:2], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_CUBE
asm s_endpgm
set s[0:7] = tsharp(t)
set s[8:11] = ssharp(xy_mag_filter=bilinear)
set t.f32[64] = 1
set t.f32[128] = 2
set t.f32[192] = 3
set t.f32[256] = 4
set t.f32[320] = 5
set v0.f32 = {1.25, 1.75, 1.5, 1.5, 1.5}
set v1.f32 = {1.5, 1.5, 1.25, 1.75, 1.5}
set v2.f32 = {0, 0, 0, 0, 3}
run
expect v4.f32 == {1, 1.25, 0.5, 0.75, 3} abs 0.04

case the-ps5s-adjusted-sample-is-a-sample
arch gfx1013
threads 4
image t size 1 format 32_float
words 0xF0800109 0x00400400 # image_sample_a v4, v[0:1], s[0:7], s[8:11] dmask:1 dim:2D
words 0xBF810000
set s[0:7] = tsharp(t)
set t.f32[0] = 7
run
expect v4.f32 == {7, 7, 7, 7}

case a-tiled-tsharp-reads-supplied-texels
arch gfx700
threads 1
image t tsharp {0x1000, 0x10400000, 0x4001, 0x90D00FAC, 0xE000, 0, 0, 0}
asm image_load v4, v0, s[0:7] dmask:1 unorm
asm image_load v5, v0, s[8:15] dmask:1 unorm
asm s_endpgm
set s[0:7] = {0x1000, 0x10400000, 0x4001, 0x90D00FAC, 0xE000, 0, 0, 0}
set t.u32[8] = 42
set v1 = 1
set v5 = 1
run
expect v4[0] == 42
expect v5[0] == 0 # a null T#

case an-image-takes-the-tiling-of-its-tsharp
arch gfx700
threads 1
image t tsharp {0x1000, 0x10400000, 0x4001, 0x90D00FAC, 0xE000, 0, 0, 0} tiled
asm image_load v4, v0, s[0:7] dmask:1 unorm
asm image_load v5, v0, s[8:15] dmask:1 unorm
asm s_endpgm
set s[0:7] = {0x1000, 0x10400000, 0x4001, 0x90D00FAC, 0xE000, 0, 0, 0}
set t.u32[2] = 42 # in a micro tile, y's low bit comes second
set v1 = 1
set v5 = 1
run
expect v4[0] == 42
expect v5[0] == 0 # a null T#
