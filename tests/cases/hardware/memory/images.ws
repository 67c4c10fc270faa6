# One case for each measured rule of the sampler and of images, and the by and pck opcodes.
# The inputs and results are from github.com/boykopovar/AnyPS5, whose contributors measured them on
# AMD GPUs. `measured` and `pinned` rows are theirs; `rule` rows follow a rule that they confirmed.
# A .cpp file is in its tests/execution, and a quoted title is an entry in its docs/dev/debt.

case position-8192
# measured: docs/dev/debt, "Subtexel positions"
arch gfx1030
wave 32
asm image_sample_lz v10, v[1:2], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 8192 1 format 32_float
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.f32[1947] = 1.0
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=bilinear, xy_min_filter=bilinear)
set v1 = {0.23772274}
set v2 = {0.5}
set exec = 0x1
run
expect v10.f32 == {237 / 256.0}

case get-lod
# measured: docs/dev/debt, "image_get_lod"
# Each quad steps by 1.125, 3.0 texels.
arch gfx1030
wave 32
asm image_get_lod v[10:11], v[1:2], s[8:15], s[16:19] dmask:3 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 64 64 format 32_float levels 7
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=bilinear, xy_min_filter=bilinear, mip_filter=linear)
set v1 = {0.25, 0.267578125, 0.25, 0.267578125, 0.25, 0.296875, 0.25, 0.296875}
set v2 = {0.25, 0.25, 0.267578125, 0.267578125, 0.25, 0.25, 0.296875, 0.296875}
set exec = 0xFF
run
expect v10.f32 == {0.171875, 0.171875, 0.171875, 0.171875, 1.5859375, 1.5859375, 1.5859375, 1.5859375}
expect v11.f32 == {0.171875, 0.171875, 0.171875, 0.171875, 1.5859375, 1.5859375, 1.5859375, 1.5859375}

case mip-blend
# rule: docs/dev/debt, "Mip selection and blending"
# The result is the LOD in 256ths. The first six lanes are ties.
arch gfx1030
wave 32
asm image_sample_l v10, v[1:3], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 8 8 format 32_float levels 4
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.f32[448] = 0.0
set tex.f32[192] = 256.0
set tex.f32[64] = 512.0
set tex.f32[0] = 768.0
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=point, xy_min_filter=point, mip_filter=linear)
set v1 = {0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125,
    0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125}
set v2 = {0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125,
    0.03125, 0.03125, 0.03125, 0.03125, 0.03125, 0.03125}
set v3 = {1.166015625, 1.345703125, 1.009765625, 1.251953125, 2.041015625, 0.861328125,
    0.889160156, 0.0786132812, 0.213378906, 0.277099609, 2.1103515625, 2.47094727,
    2.44384766, 0.953613281, 1.53125, 2.99267578}
set exec = 0xFFFF
run
expect v10.f32 == {298.0, 344.0, 258.0, 320.0, 522.0, 220.0, 228.0, 20.0, 55.0, 71.0, 540.0, 633.0, 626.0,
    244.0, 392.0, 766.0}

case z-filter-bilinear-point
# rule: docs/dev/debt, "S# Z_FILTER"
arch gfx1030
wave 32
asm image_sample_lz v10, v[1:3], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_3D
asm s_waitcnt 0
asm s_endpgm
image tex 3d size 4 4 4 format 32_float
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.f32[0] = {0.0, 1.0, 2.0, 3.0}
set tex.f32[256] = {100.0, 101.0, 102.0, 103.0}
set tex.f32[512] = {200.0, 201.0, 202.0, 203.0}
set tex.f32[768] = {300.0, 301.0, 302.0, 303.0}
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=bilinear, xy_min_filter=bilinear, z_filter=point)
set v1 = {0.4375, 0.3125, 0.75}
set v2 = {0.125, 0.125, 0.125}
set v3 = {0.4375, 0.6875, 0.3125}
set exec = 0x7
run
expect v10.f32 == {101.25, 200.75, 102.5}

case z-filter-point-linear
# rule: docs/dev/debt, "S# Z_FILTER"
arch gfx1030
wave 32
asm image_sample_lz v10, v[1:3], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_3D
asm s_waitcnt 0
asm s_endpgm
image tex 3d size 4 4 4 format 32_float
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.f32[0] = {0.0, 1.0, 2.0, 3.0}
set tex.f32[256] = {100.0, 101.0, 102.0, 103.0}
set tex.f32[512] = {200.0, 201.0, 202.0, 203.0}
set tex.f32[768] = {300.0, 301.0, 302.0, 303.0}
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=point, xy_min_filter=point, z_filter=linear)
set v1 = {0.4375, 0.3125, 0.75}
set v2 = {0.125, 0.125, 0.125}
set v3 = {0.4375, 0.6875, 0.3125}
set exec = 0x7
run
expect v10.f32 == {126.0, 226.0, 78.0}

case reduce-near-centre-min
# rule: docs/dev/debt, "Min/max reduction"
arch gfx1030
wave 32
asm image_sample_lz v10, v[1:2], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 4 4 format 32_float
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.f32[0] = {17.0, 11.0, 23.0, 14.0}
set tex.f32[64] = {20.0, 25.0, 12.0, 19.0}
set tex.f32[128] = {13.0, 22.0, 16.0, 24.0}
set tex.f32[192] = {21.0, 10.0, 18.0, 15.0}
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=bilinear, xy_min_filter=bilinear, filter_mode=min)
set v1 = {0.625732422, 0.6875, 0.375244141, 0.374267578, 0.62512207, 0.375732422, 0.874267578,
    0.624755859, 0.625244141, 0.625244141, 0.375732422, 0.375732422}
set v2 = {0.1875, 0.375732422, 0.874755859, 0.874755859, 0.1875, 0.125732422, 0.6875, 0.6875,
    0.125732422, 0.624755859, 0.6875, 0.625244141}
set exec = 0xFFF
run
expect v10.f32 == {12.0, 12.0, 10.0, 10.0, 12.0, 11.0, 15.0, 16.0, 12.0, 16.0, 10.0, 16.0}

case nan-point-f32
# pinned: ImageSampleNan.cpp
arch gfx1030
wave 32
asm image_sample_lz v10, v[1:2], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 4 4 format 32_float
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u32[0] = {0x7F800001, 0xFF812345, 0x7FC00000, 0x3F800000}
set tex.u32[64] = {0xFFFFFFFF, 0x40000000, 0x7F800000, 0xFF800000}
set tex.u32[128] = {0}
set tex.u32[192] = {0}
set s[16:19] = ssharp(clamp_x=wrap, clamp_y=wrap, clamp_z=wrap, xy_mag_filter=point, xy_min_filter=point)
set v1 = {0.125, 0.375, 0.625, 0.875, 0.125, 0.375, 0.625, 0.875}
set v2 = {0.125, 0.125, 0.125, 0.125, 0.375, 0.375, 0.375, 0.375}
set exec = 0xFF
run
expect v10 == {0xFFC00000, 0xFFC00000, 0xFFC00000, 0x3F800000, 0xFFC00000, 0x40000000, 0x7F800000,
    0xFF800000}

case nan-load-f16
# rule: docs/dev/debt, "NaN texels through the sampler"
arch gfx1030
wave 32
asm image_load v10, v[1:2], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 4 4 format 16_float
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u16[0] = {0x7C01, 0xFDEE, 0x7E00, 0x3C00}
set tex.u16[128] = {0xFFFF, 0x4000, 0x7C00, 0xFC00}
set tex.u16[256] = {0}
set tex.u16[384] = {0}
set v1 = {0, 1, 2, 3, 0, 1, 2, 3}
set v2 = {0, 0, 0, 0, 1, 1, 1, 1}
set exec = 0xFF
run
expect v10 == {0x7F802000, 0xFFBDC000, 0x7FC00000, 0x3F800000, 0xFFFFE000, 0x40000000, 0x7F800000,
    0xFF800000}

case srgb-load-8_srgb
# rule: docs/dev/debt, "8_SRGB and 8_8_SRGB loads"
arch gfx1030
wave 64
asm image_load v10, v[0:1], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 64 1 format 8_srgb
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u8[0] = {14, 26, 29, 36, 52, 55, 60, 63, 65, 82, 83, 87, 89, 91, 98, 103, 105, 108, 114, 130, 136,
    144, 156, 172, 175, 181, 183, 187, 189, 196, 201, 206, 209, 212, 217, 222, 237, 242, 244,
    250}
set exec = 0xFFFFFFFFFF
run
expect v10 == {0x3B900000, 0x3C290000, 0x3C490000, 0x3C910000, 0x3D0D0000, 0x3D1C0000, 0x3D390000,
    0x3D4C0000, 0x3D590000, 0x3DAD0000, 0x3DB10000, 0x3DC30000, 0x3DCD0000, 0x3DD60000,
    0x3DFA0000, 0x3E0B0000, 0x3E110000, 0x3E1A0000, 0x3E2C0000, 0x3E650000, 0x3E7C0000,
    0x3E8F0000, 0x3EAA0000, 0x3ED30000, 0x3EDB0000, 0x3EED0000, 0x3EF20000, 0x3EFE0000,
    0x3F020000, 0x3F0D0000, 0x3F160000, 0x3F1E0000, 0x3F230000, 0x3F290000, 0x3F320000,
    0x3F3B0000, 0x3F590000, 0x3F630000, 0x3F680000, 0x3F750000}

case degamma-8_8_8_8_srgb-skip-force
# rule: docs/dev/debt, "DISABLE_DEGAMMA"
arch gfx1030
wave 32
asm image_sample_lz v10, v[1:2], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 1 1 format 8_8_8_8_srgb
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u8[0] = 83
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=point, xy_min_filter=point, skip_degamma=1, force_degamma=1)
set v1 = {0.5}
set v2 = {0.5}
set exec = 0x1
run
expect v10 == {0x3DB10000}

case compare-colour-8_unorm-always
# rule: docs/dev/debt, "Color comparison descriptor forms"
arch gfx1030
wave 32
asm image_sample_c_lz v10, v[1:3], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 1 1 format 8_unorm
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u8[0] = 255
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=point, xy_min_filter=point, depth_compare_func=always)
set v1 = {0.0, 0.25, 0.5, 0.75, 1.0}
set v2 = {0.5, 0.5, 0.5, 0.5, 0.5}
set v3 = {0.5, 0.5, 0.5, 0.5, 0.5}
set exec = 0x1F
run
expect v10.f32 == {0.0, 0.0, 0.0, 0.0, 0.0}

case missing-channel-11_11_10_float-wzyx
# rule: docs/dev/debt, "Missing texture channels"; docs/dev/debt, "DST_SEL of a channel a format lacks"
arch gfx1030
wave 32
asm image_sample_lz v[10:13], v[1:2], s[8:15], s[16:19] dmask:15 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 4 4 format 11_11_10_float
set s[8:15] = tsharp(tex, dst_sel_x=w, dst_sel_y=z, dst_sel_z=y, dst_sel_w=x)
set tex.u32[0] = {0x741001F0}
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=point, xy_min_filter=point)
set v1 = {0.125}
set v2 = {0.125}
set exec = 0x1
run
expect v10.f32 == {1.5}
expect v11.f32 == {0.75}
expect v12.f32 == {2.0}
expect v13.f32 == {1.5}

case d16-16_float
# measured: ImageD16Load.cpp
arch gfx1030
wave 32
asm image_load v10, v[0:1], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D d16
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 16 1 format 16_float
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u16[0] = {0x7C01, 0x7E00, 0xFE00, 0x7C00, 0xFC00, 0x8001, 0x3C00, 0xD400, 0x7D23, 0x8000, 0x3555}
set v10 = 0xCAFE0000
set exec = 0x7FF
run
expect v10 == {0x7C01, 0x7E00, 0xFE00, 0x7C00, 0xFC00, 0x8001, 0x3C00, 0xD400, 0x7D23, 0x8000, 0x3555}

case bc1-four-colours
# rule: docs/dev/debt, "BC1 to BC5 textures"
arch gfx1030
wave 32
asm image_sample_lz v[10:12], v[1:2], s[8:15], s[16:19] dmask:7 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 4 4 format bc1_unorm
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u32[0] = {0x3059824, 0xE4E4E4E4}
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=point, xy_min_filter=point)
set v1 = {0.125, 0.375, 0.625, 0.875}
set v2 = {0.125, 0.125, 0.125, 0.125}
set exec = 0xF
run
expect v10.f32 == {156 / 255.0, 0 / 255.0, 105 / 255.0, 51 / 255.0} ulp 2
expect v11.f32 == {4 / 255.0, 97 / 255.0, 35 / 255.0, 66 / 255.0} ulp 2
expect v12.f32 == {33 / 255.0, 41 / 255.0, 36 / 255.0, 38 / 255.0} ulp 2

case format-131
# rule: docs/dev/debt, "Image format 131"
# Three floats of 4 + 6 bits and a 2-bit alpha. 0x3FF was measured as 508.
arch gfx1030
wave 32
asm image_load v[10:13], v[0:1], s[8:15] dmask:15 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
buffer tex 256 at 0x100000
set s[8:15] = {0x1000, 0xC8300000, 3, 0x90000FAC, 0, 0, 0, 0}
set tex.u32[0] = {0xFFFFFFFF, 0xFF6CDB58, 0xFC283FC4, 0xE4D953E5, 0x26AA520B, 0xD243A580, 0x19E2E9C8,
    0x7134F1A, 0x14EDA2A6}
set exec = 0x1FF
run
expect v10.f32 == {508.0, 88.0, 272.0, 404.0, 2.34375, 0.5, 1.125, 45.0, 12.75}
expect v11.f32 == {508.0, 59.0, 2.46875, 5.25, 10.5, 0.1025390625, 0.0595703125, 0.0810546875, 104.0}
expect v12.f32 == {508.0, 472.0, 264.0, 4.8125, 6.625, 0.1953125, 0.734375, 0.0275878906, 0.3046875}
expect v13.f32 == {1.0, 1.0, 1.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0}

case half-16_float
# pinned: ImageStoreFloatRounding.cpp
arch gfx1030
wave 32
asm image_store v[4:7], v[0:1], s[8:15] dmask:15 dim:SQ_RSRC_IMG_2D unorm
asm s_waitcnt 0
asm s_endpgm
image tex 2d size 32 1 format 16_float
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set v4 = {0x3F801000, 0x477FE000, 0x38800000, 0x3EAAAAAB, 0xBAC82545, 0x3F26CAF7, 0x40622BBB,
    0xBD40ABDD, 0xBE7CF0D9, 0x42DA2233, 0x4415C9E4, 0xC0F36846}
set v5 = {0x3F803000, 0x477FF000, 0x33800000, 0x40490FDB, 0xC580C83E, 0x3A5E2ADC, 0xC3990213,
    0x3877B039, 0x39B3F4E5, 0xC6114A8B, 0xB7CD95EF, 0x3C2B054D}
set v6 = {0x3F800FFF, 0x47800000, 0x33000000, 1, 0x40B794D8, 0xBD9502A6, 0xBED1E3EA, 0x432F5B50,
    0xBCEBD8EC, 0x41497D02, 0x4284B1D7, 0xBF622175}
set v7 = {0x3F801001, 0xC7800000, 0x116C2, 0x80000001, 0xC3EFF0CF, 0x38CD2329, 0x3A08DBE4,
    0xC6667B56, 0xB822029A, 0x3C80907C, 0x3DBC55B8, 0x3A9A4652}
set exec = 0xFFF
run
expect tex.u16[0] == {0x3C00, 0x7BFF, 0x400, 0x3555, 0x9641, 0x3936, 0x4311, 0xAA05, 0xB3E7, 0x56D1, 0x60AE,
    0xC79B}

case size-cube-as-1d
# measured: ImageResinfoDimension.cpp
arch gfx1030
wave 32
asm image_get_resinfo v[10:13], v1, s[8:15] dmask:15 dim:SQ_RSRC_IMG_1D
asm s_waitcnt 0
asm s_endpgm
image tex cube size 8 8 6 format 32_float
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set v1 = 0
run
expect v10 == 8
expect v11 == 8
expect v12 == 0
expect v13 == 1

case plane-of-line-store
# rule: docs/dev/debt, "2D stores to 1D storage images"
arch gfx1030
wave 32
asm image_store v4, v[1:2], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
image tex 1d size 8 format 32_uint
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set v4 = lane + 70
set v1 = {0, 1, 2, 3}
set v2 = {0, 1, 4, 0xFFFFFFFF}
set exec = 0xF
run
expect tex.u32[0] == {70, 71, 72, 73}

case by-by2-8_8_uint
# rule: docs/dev/debt, "MIMG BY2/BY4 loads"
arch gfx1030
wave 32
words 0xF1080F08 0x00020A01  # image_load_by2 v10, v1, s[8:15] dmask:15 dim:2D
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
image tex 2d size 61 3 format 8_8_uint levels 2
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u8[512] = {1, 44, 20, 63}
set tex.u8[516] = {39, 82, 58, 101}
set tex.u8[520] = {77, 120, 96, 139}
set tex.u8[524] = {115, 158, 134, 177}
set tex.u8[564] = {239, 26, 2, 45}
set tex.u8[568] = {21, 64, 40, 83}
set tex.u8[572] = {59, 102, 78, 121}
set tex.u8[768] = {82, 125, 101, 144}
set tex.u8[888] = {198, 241, 217, 4}
set tex.u8[1036] = {21, 64, 40, 83}
set tex.u8[1080] = {183, 226, 202, 245}
set v10 = 0xCAFE
set v11 = 0xCAFE
set v12 = 0xCAFE
set v13 = 0xCAFE
set v14 = 0xCAFE
set v1 = {0, 1, 2, 3, 5, 6, 7, 57, 58, 59, 60, 61, 29, 30, 0xFFFFFFFF, 0x80000000, 27, 28}
set v2 = {1, 0, 0, 0xFFFFFFFF, 0, 2, 0, 3, 3, 0xFFFFFFFF, 1, 2, 2, 0, 3, 0xFFFFFFFF, 0, 0}
set exec = 0x3FFFF
run
expect v10 == {82, 1, 39, 0, 77, 21, 115, 0, 0, 0, 0, 0, 183, 59, 0, 0, 239, 21}
expect v11 == {125, 44, 82, 0, 120, 64, 158, 0, 0, 0, 0, 0, 226, 102, 0, 0, 26, 64}
expect v12 == {101, 20, 58, 0, 96, 40, 134, 0, 0, 0, 0, 0, 202, 78, 0, 0, 2, 40}
expect v13 == {144, 63, 101, 0, 139, 83, 177, 0, 0, 0, 0, 0, 245, 121, 0, 0, 45, 83}
expect v14 == 0xCAFE

case pck-mip_pck4-8_uint
# pinned: ImagePckN.cpp
arch gfx1030
wave 32
words 0xF1D00108 0x00020A01  # image_load_mip_pck4 v10, v1, s[8:15] dmask:1 dim:2D
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
image tex 2d size 61 3 format 8_uint levels 2
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u8[0] = {56, 75, 94, 113}
set tex.u8[24] = {0, 19, 38, 57}
set tex.u8[28] = {76, 95, 114, 133}
set tex.u8[512] = {1, 20, 39, 58}
set tex.u8[516] = {77, 96, 115, 134}
set tex.u8[796] = {102, 121, 140, 159}
set tex.u8[824] = {122, 141, 160, 179}
set tex.u8[1084] = {23, 42, 61, 80}
set v10 = 0xCAFE
set v11 = 0xCAFE
set v1 = {0, 1, 2, 3, 5, 6, 7, 57, 58, 59, 60, 61, 29, 30, 0xFFFFFFFF, 0x80000000, 27, 28}
set v2 = {2, 0, 0, 0, 0, 2, 0, 1, 3, 2, 2, 1, 0, 1, 2, 0, 0, 0}
set v3 = {1, 1, 0, 0, 2, 1, 0, 0, 0, 1, 0, 2, 1, 0, 0, 2, 1, 1}
set exec = 0x3FFFF
run
expect v10 == {0, 0x715E4B38, 0x3A271401, 0x3A271401, 0, 0, 0x8673604D, 0xB3A08D7A, 0, 0, 0, 0, 0,
    0x9F8C7966, 0, 0, 0, 0}
expect v11 == 0xCAFE

case store-pck2-8_uint
# rule: docs/dev/debt, "MIMG PCK2/PCK4 stores"
arch gfx1030
wave 32
words 0xF1D80108 0x00020401  # image_store_pck2 v4, v1, s[8:15] dmask:1 dim:2D
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
image tex 2d size 61 3 format 8_uint levels 2
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set v4 = {0x166735BB, 0xE2F03B0B, 0xE18A0083, 0xAF032BC, 0x65F7A394, 0xCAB36756}
set v1 = {0, 5, 10, 15, 20, 60}
set v2 = {0, 0, 0, 0, 0, 0}
set exec = 0x3F
run
expect tex.u8[512] == {187, 53, 0, 0, 0, 11, 59, 0, 0, 0, 131, 0, 0, 0, 0, 188, 0, 0, 0, 0, 148, 163, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0}

case gather4h-pck-8_8_unorm-dmask-3
# rule: docs/dev/debt, "Packed horizontal gathers"
arch gfx1030
wave 32
words 0xF1880308 0x00820A01  # image_gather4h_pck v10, v1, s[8:15], s[16:19] dmask:3 dim:2D
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
image tex 2d size 8 2 format 8_8_unorm
set s[8:15] = tsharp(tex, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set tex.u16[0] = {0xEFB1, 0x693F, 0x9E81, 0x7C5B, 0x3137, 0xE984, 0xC6CC, 0x4440}
set tex.u16[128] = {0x41B2, 0x51F7, 0x73BA, 0x1B29, 0xE019, 0xDB94, 0xC586, 0x947}
set s[16:19] = ssharp(clamp_x=clamp_last_texel, clamp_y=clamp_last_texel, clamp_z=clamp_last_texel, xy_mag_filter=point, xy_min_filter=point)
set v1 = {0.09375, 0.21875, 0.40625, 0.71875, 0.90625, 0.53125, 0.28125, 0.78125}
set v2 = {0.25, 0.75, 0.125, 0.875, 0.25, -0.75, 1.25, 0.625}
set exec = 0xFF
run
expect v10 == {0xEFB1EFB1, 0x51F741B2, 0x9E81693F, 0xDB94E019, 0xC6CCE984, 0x7C5B9E81, 0, 0xDB94E019}
expect v11 == {0x9E81693F, 0x1B2973BA, 0x31377C5B, 0x947C586, 0x44404440, 0xE9843137, 0, 0x947C586}

case size-4x-as-2d
# pinned: ImageResinfoDimension.cpp
arch gfx1030
wave 32
asm image_get_resinfo v[10:13], v1, s[8:15] dmask:15 dim:SQ_RSRC_IMG_2D
asm s_waitcnt 0
asm s_endpgm
buffer mem 65536 at 0x1000000
set s[8:15] = tsharp(mem, width=8, height=8, type=2d_msaa, format=32_float, sw_mode=64kb_s, last_level=2, max_mip=2, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set v1 = 0
run
expect v10 == 8
expect v11 == 8
expect v12 == 0
expect v13 == 1

case plane-reads-sample-0-load-64kb_z_x-4x
# rule: docs/dev/debt, "DIM 2D read of a 2D MSAA T#"
# Each lane stores one sample and loads it back. Then it reads the pixel with DIM 2D.
arch gfx1030
wave 32
asm image_store v4, v[1:3], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D_MSAA unorm
asm s_waitcnt_vscnt null, 0
asm image_load v10, v[1:3], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D_MSAA unorm glc dlc
asm image_load v11, v[1:2], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D unorm glc dlc
asm s_waitcnt 0
asm s_endpgm
buffer mem 65536 at 0x1000000
set s[8:15] = tsharp(mem, width=16, height=16, type=2d_msaa, format=16_uint, sw_mode=64kb_z_x, last_level=2, max_mip=2, dst_sel_x=x, dst_sel_y=y, dst_sel_z=z, dst_sel_w=w)
set v1 = lane / 4
set v2 = 5
set v3 = lane % 4
set v4 = lane + 1
run
expect v10 == lane + 1
expect v11 == lane / 4 * 4 + 1

case point-sample-rounds-its-place
# rule: docs/dev/debt, "TRUNC_COORD". The lanes are 1/1024 and 1/128 of a texel short of the second.
arch gfx1030
threads 2
asm image_sample_lz v10, v[1:2], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_lz v11, v[1:2], s[8:15], s[20:23] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_endpgm
image tex 2d size 2 1 format 32_float
set tex.f32[0] = {10, 20}
set s[8:15] = tsharp(tex)
set s[16:19] = ssharp()
set s[20:23] = ssharp(trunc_coord=1)
set v1.f32 = {0.5 - 0.5 / 1024, 0.5 - 0.5 / 128}
run
expect v10.f32 == {20, 10}
expect v11.f32 == {10, 10}

case unnormalized-sampler
# rule: docs/dev/debt, "unnormalized S#" and "MC_COORD_TRUNC"
arch gfx1030
threads 3
asm image_sample_lz v10, v[1:2], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_lz v11, v[1:2], s[8:15], s[20:23] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_lz v12, v[1:2], s[8:15], s[24:27] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_endpgm
image tex 2d size 4 1 format 32_float
set tex.f32[0] = {10, 20, 30, 40}
set s[8:15] = tsharp(tex)
set s[16:19] = ssharp(force_unnormalized=1, clamp_x=wrap)
set s[20:23] = ssharp(force_unnormalized=1, clamp_x=mirror)
set s[24:27] = ssharp(force_unnormalized=1, mc_coord_trunc=1, xy_mag_filter=bilinear)
set v1.f32 = {-1.5, 6.5, 1.25}
run
expect v10.f32 == {10, 40, 20}
expect v11.f32 == {20, 40, 20}
expect v12.f32 == {10, 40, 15}

case degamma-of-integers
# rule: docs/dev/debt, "FORCE_DEGAMMA on RGBA8_UINT"
arch gfx1030
threads 1
asm image_sample_lz v[10:11], v[1:2], s[8:15], s[16:19] dmask:9 dim:SQ_RSRC_IMG_2D
asm s_endpgm
image tex 2d size 1 1 format 8_8_8_8_uint
set tex.u32[0] = 0xFF000001
set s[8:15] = tsharp(tex)
set s[16:19] = ssharp(force_degamma=1)
run
expect v10[0] == 0x399F0000
expect v11.f32[0] == 1

case nan-reference-is-unordered
# rule: docs/dev/debt, "Shared sampling lowering"
arch gfx1030
threads 2
asm image_sample_c_lz v10, v[1:3], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm image_sample_c_lz v11, v[1:3], s[8:15], s[20:23] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_endpgm
image tex 2d size 1 1 format 32_float
set s[8:15] = tsharp(tex)
set s[16:19] = ssharp(depth_compare_func=not_equal)
set s[20:23] = ssharp(depth_compare_func=less_equal)
set v1.f32 = {nan, 0}
run
expect v10.f32 == {1, 0}
expect v11.f32 == {0, 1}

case line-takes-its-level-from-x
# rule: docs/dev/debt, "2D accesses through a 1D T#". The quad steps 2 texels in x, and far in y.
arch gfx1030
threads 4
asm image_get_lod v10, v[1:2], s[8:15], s[16:19] dmask:1 dim:SQ_RSRC_IMG_2D
asm s_endpgm
image tex 1d size 16 format 32_float levels 5
set s[8:15] = tsharp(tex)
set s[16:19] = ssharp(mip_filter=linear)
set v1.f32 = {0, 0.125, 0, 0.125}
set v2.f32 = {0, 0, 16, 16}
run
expect v10.f32 == {1, 1, 1, 1}

case plain-image-ignores-a-sample
# rule: docs/dev/debt, "MSAA-address image loads on 2D textures"
arch gfx1030
threads 3
asm image_load v10, v[1:3], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D_MSAA
asm s_endpgm
image tex 2d size 2 2 format 32_uint levels 2
set tex.u32[64] = 7
set s[8:15] = tsharp(tex)
set v3 = {0, 1, 0xFFFFFFFF}
run
expect v10 == {7, 7, 7}

case by-store-stops-at-the-end-of-a-dword
# rule: docs/dev/debt, "MIMG BY2/BY4 loads", on the stores
arch gfx1030
threads 2
words 0xF14C0F08 0x00020401  # image_store_by4 v[4:7], v[1:2], s[8:15] dmask:15 dim:2D
words 0xBF810000
image tex 2d size 12 1 format 8_unorm
set s[8:15] = tsharp(tex)
set v1 = {0, 6}
set v4.f32 = 1.0
set v5.f32 = 0.2
set v6.f32 = 0.4
set v7.f32 = 0.6
run
expect tex.u8[0] == {255, 51, 102, 153, 0, 0, 255, 51, 0, 0}
