# The rarer forms of image instructions, with values worked out from AMD's definitions.

case integer-atomics
arch gfx1030
threads 1
image t 1d size 12 format 32_uint
asm .macro at x, name
asm v_mov_b32 v0, \x
asm v_mov_b32 v[10+\x], v1
asm image_atomic_\name v[10+\x], v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D unorm glc
asm .endm
asm at 0, swap
asm at 1, sub
asm at 2, smin
asm at 3, umin
asm at 4, smax
asm at 5, umax
asm at 6, and
asm at 7, or
asm at 8, xor
asm at 9, inc
asm at 10, dec
asm at 12, swap
asm s_endpgm
set s[0:7] = tsharp(t)
set t.i32[0] = {-3, -3, -3, -3, -3, -3, -3, -3, -3, -3, -3, -3}
set v1 = 6
run
expect t.i32[0] == {6, -9, -3, 6, 6, -3, 4, -1, -5, 0, 6, -3, 0}
expect v10[0] == -3
expect v20[0] == -3
expect v22[0] == 0 # out of range

case float-and-reversed-atomics
arch gfx700
threads 1
image t 1d size 4 format 32_float
asm image_atomic_fmin v4, v0, s[0:7] dmask:1 unorm
asm image_atomic_fmax v4, v1, s[0:7] dmask:1 unorm
asm image_atomic_fcmpswap v[4:5], v2, s[0:7] dmask:3 unorm
asm image_atomic_rsub v6, v3, s[0:7] dmask:1 unorm glc
asm s_endpgm
set s[0:7] = tsharp(t)
set t.f32[0] = {-1, -3, -0.0}
set t.u32[3] = 4
set v1 = 1
set v2 = 2
set v3 = 3
set v4 = -2.0
set v6 = 10
run
expect t.f32[0] == {-2, -2, -2}
expect t.u32[3] == 6
expect v4[0] == -2.0 # nothing is returned without glc
expect v6[0] == 4

case atomics-of-64-bits
arch gfx1013
threads 2
image t 1d size 1 format 32_32_uint
asm image_atomic_add v[4:5], v1, s[0:7] dmask:3 dim:SQ_RSRC_IMG_1D unorm glc
asm s_endpgm
set s[0:7] = tsharp(t)
set v[4:5] = 0x180000000
run
expect t.u64[0] == 0x300000000
expect v[4:5] == {0, 0x180000000}

case d16-and-packed-stores
arch gfx1030
threads 1
image f size 2 1 format 32_32_32_32_float
image i size 1 1 format 32_32_sint
image p size 1 1
asm image_store v[4:5], v[0:1], s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D d16
asm image_store v[4:5], v[2:3], s[0:7] dmask:13 dim:SQ_RSRC_IMG_2D d16
asm image_store v4, v[0:1], s[8:15] dmask:3 dim:SQ_RSRC_IMG_2D d16
asm image_store_pck v4, v[0:1], s[16:23] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_endpgm
set s[0:7] = tsharp(f)
set s[8:15] = tsharp(i)
set s[16:23] = tsharp(p)
set v2 = 1
set v[4:5] = 0x44003800C0003C00
run
expect f.f32[0] == {1, -2, 0.5, 4, 1, 0, -2, 0.5}
expect i.i32[0] == {0x3C00, -0x4000}
expect p.u32[0] == 0xC0003C00

case the-status-register-is-written-only-on-failure
arch gfx1030
threads 1
image t size 1 1 format 32_32_float
asm image_load v[4:6], v[0:1], s[0:7] dmask:3 dim:SQ_RSRC_IMG_2D tfe
asm image_sample_lz v[7:8], v[0:1], s[0:7], s[8:11] dmask:2 dim:SQ_RSRC_IMG_2D tfe lwe
asm image_load v9, v[0:1], s[0:7] dmask:0 dim:SQ_RSRC_IMG_2D
asm s_endpgm
set s[0:7] = tsharp(t)
set t.f32[0] = {3, 5}
set v6 = 7
set v8 = 7
set v9 = 7
run
expect v4[0] == 3.0
expect v5[0] == 5.0
expect v6[0] == 7
expect v7[0] == 5.0
expect v8[0] == 7
expect v9[0] == 0

case unnormalized-coordinates
# By the instruction's bit or by the sampler's, and through a T# of 128 bits.
arch gfx1030
threads 3
image t size 4 2 format 32_float
asm image_sample_lz v4, v[0:1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D unorm
asm image_sample_lz v5, v[0:1], s[0:7], s[12:15] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_lz v6, v[0:1], s[0:7], s[12:15] dmask:1 dim:SQ_RSRC_IMG_2D r128
asm s_endpgm
set s[0:7] = tsharp(t)
set s[8:11] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel)
set s[12:15] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, force_unnormalized=1, xy_mag_filter=bilinear, xy_min_filter=bilinear)
set t.f32[0] = {0, 4, 8, 12}
set t.f32[64] = {16, 20, 24, 28}
set v0.f32 = {1.25, 2.5, 9}
set v1.f32 = {0.5, 1.25, 9}
run
expect v4.f32 == {4, 24, 28}
expect v5.f32 == {3, 20, 28} abs 0.1
expect v6.f32 == {3, 20, 28} abs 0.1

case coarse-and-16-bit-gradients
# Each level holds its own number. A step of 1, 2 or 4 texels chooses level 0, 1 or 2.
arch gfx1013
threads 4
image t size 4 4 format 32_float levels 3
asm image_sample_d v20, [v1, v0, v0, v0, v0, v0], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_cd v21, [v1, v0, v0, v0, v0, v0], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_d_g16 v22, [v0, v2, v0, v0], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_d_cl_g16 v23, [v0, v2, v0, v0, v3], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_endpgm
set s[0:7] = tsharp(t)
set s[8:11] = ssharp(mip_filter=point)
set t.f32[0] = 2
set t.f32[64] = 1
set v0 = 0
set v1.f32 = {0.5, 0.25, 1, 0.25}
set v2 = {0x3400, 0x38000000, 0x3C00, 0}
set v3.f32 = 1
run
expect v20.f32 == {1, 0, 2, 0}
expect v21.f32 == {1, 1, 1, 1}
expect v22.f32 == {0, 1, 2, 0}
expect v23.f32 == {1, 1, 2, 1}

case gcn-reads-a-layer-only-under-da
# An array that the shader takes for one image, and one image that it takes for an array. The mip
# level follows the last coordinate that the instruction declares.
arch gfx700
threads 1
image layers 2d_array size 2 2 2 format 32_float levels 2
image plain size 2 2 format 32_float levels 2
asm image_store_mip v8, v[0:3], s[0:7] dmask:1 unorm
asm image_load_mip v10, v[4:7], s[0:7] dmask:1 unorm da
asm image_store_mip v8, v[4:7], s[8:15] dmask:1 unorm da
asm image_load_mip v11, v[0:3], s[8:15] dmask:1 unorm
asm s_endpgm
set s[0:7] = tsharp(layers)
set s[8:15] = tsharp(plain)
set v2 = 1
set v7 = 1
set v8 = 5.0
run
expect layers.f32[256] == 5
expect plain.f32[128] == 5
expect v10[0] == 5.0
expect v11[0] == 5.0

case gcn-gathers-integers-half-a-texel-on
# At 1.25 texels a filter blends columns and rows 0 and 1; for integers GCN takes 1 and 2.
arch gfx700
threads 1
image whole size 4 4 format 32_uint
asm image_gather4_lz v[4:7], v[0:1], s[0:7], s[16:19] dmask:1
asm image_gather4_lz v[8:11], v[0:1], s[8:15], s[16:19] dmask:1
asm s_endpgm
set s[0:7] = tsharp(whole)
set s[8:15] = tsharp(whole, num_format=float)
set whole.f32[0] = {1, 2, 3, 4}
set whole.f32[64] = {11, 12, 13, 14}
set whole.f32[128] = {21, 22, 23, 24}
set v0.f32 = 1.25 / 4
set v1.f32 = 1.25 / 4
run
expect v4[0] == 22.0
expect v5[0] == 23.0
expect v6[0] == 13.0
expect v7[0] == 12.0
expect v8[0] == 11.0
expect v10[0] == 2.0

case gather-in-a-row
# Two texels to either side of the place, in the row that holds it. Lane 1 wraps round.
arch gfx1030
threads 2
image t size 8 2 format 32_float
words 0xF1840108 0x00400400 # image_gather4h v[4:7], v[0:1], s[0:7], s[8:11] dmask:1 dim:2D
asm s_endpgm
set s[0:7] = tsharp(t)
set t.f32[0] = {0, 1, 2, 3, 4, 5, 6, 7}
set t.f32[64] = {10, 11, 12, 13, 14, 15, 16, 17}
set v0.f32 = {3.25 / 8, 0.75 / 8}
set v1.f32 = {0.4, 0.6}
run
expect v4.f32 == {1, 17}
expect v5.f32 == {2, 10}
expect v6.f32 == {3, 11}
expect v7.f32 == {4, 12}

case a-sampler-truncates-layers-and-skips-degamma
arch gfx1030
threads 1
image t 2d_array size 1 1 2 format 8_8_8_8_srgb
asm image_sample_lz v4, v[0:2], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D_ARRAY
asm image_sample_lz v5, v[0:2], s[0:7], s[12:15] dmask:1 dim:SQ_RSRC_IMG_2D_ARRAY
asm s_endpgm
set s[0:7] = tsharp(t)
set s[12:15] = ssharp(trunc_coord=1, skip_degamma=1)
set t.u8[0] = 51
set t.u8[256] = 255
set v2.f32 = 0.75
run
expect v4.f32[0] == 1
expect v5.f32[0] == 0.2

case packed-texels-of-a-level
# RDNA lays the smaller level first.
arch gfx1030
threads 1
image t size 2 2 format 16_unorm levels 2
asm image_store_mip_pck v4, v[0:2], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_load_mip_pck v5, v[0:2], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_load_mip_pck_sgn v6, v[0:2], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_load_pck_sgn v7, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_endpgm
set s[0:7] = tsharp(t)
set t.u16[128] = {0x8001, 0x1111}
set v2 = 1
set v4 = 0x1234ABCD
run
expect t.u32[0] == 0xABCD
expect v5[0] == 0xABCD
expect v6[0] == 0xFFFFABCD
expect v7[0] == 0xFFFF8001
