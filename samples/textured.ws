# A pixel shader that samples a texture, over one triangle in an 8x8 tile:
#
#     colour = texture(albedo, uv);
#
# Step to the sample, and try `describe`, `view albedo` and `view v[2:3]`. At the end, `view mrt0`.
# For a picture of your own, put `image albedo from FILE.png` in place of the texels below.

arch gfx1030
stage pixel
asm s_mov_b32 m0, s12
asm s_mov_b64 s[14:15], exec
asm s_wqm_b64 exec, exec                # whole quads, whose coordinates choose the mip level
asm v_interp_p1_f32 v2, v0, attr0.x
asm v_interp_p1_f32 v3, v0, attr0.y
asm v_interp_p2_f32 v2, v1, attr0.x
asm v_interp_p2_f32 v3, v1, attr0.y
asm s_mov_b64 exec, s[14:15]
asm image_sample v[4:7], v[2:3], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D
asm s_waitcnt vmcnt(0)
asm v_cvt_pkrtz_f16_f32 v0, v4, v5
asm v_cvt_pkrtz_f16_f32 v1, v6, v7
asm exp mrt0 v0, v0, v1, v1 done compr vm
asm s_endpgm

# Red and green above blue and white. Rows are 256 bytes apart.
image albedo size 2 2 format 8_8_8_8_unorm
set albedo.u32[0] = {0xFF0000FF, 0xFF00FF00}
set albedo.u32[64] = {0xFFFF0000, 0xFFFFFFFF}
set s[0:7] = tsharp(albedo)
set s[8:11] = ssharp(xy_mag_filter=bilinear, clamp_x=clamp_last_texel, clamp_y=clamp_last_texel)

# The texture spans the tile, and the triangle leaves out the bottom right corner.
triangle {0, 0} {12, 0} {0, 12}
set attr0.x = {0, 1.5, 0}
set attr0.y = {0, 0, 1.5}

run

# Lane 0 is the top left pixel. Lane 7 is pixel (3, 1), three eighths of the way from red to green.
expect v4.f32 == {1, _, _, _, _, _, _, 0.625} abs 0.01
expect v5.f32 == {0, _, _, _, _, _, _, 0.375} abs 0.01
expect mrt0.x[0] == 0x00003C00
