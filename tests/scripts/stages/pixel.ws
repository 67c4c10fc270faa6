# A pixel wave's entry state. Lanes 0 to 3 are the pixels (0,0), (1,0), (0,1) and (1,1).

case nothing-given
arch gfx700
stage pixel
words 0xBF810000
expect exec == 0xFFFFFFFFFFFFFFFF
expect v0 == 0
expect v1 == 0

case triangle-covers-and-interpolates
arch gfx1030
stage pixel
triangle {0, 0} {4, 0} {0, 4}
set attr0.x = {1, 8, 16}
asm v_interp_p1_f32 v2, v0, attr0.x
asm v_interp_p2_f32 v2, v1, attr0.x
asm s_endpgm
# The centres on the long edge are outside, as it is neither a top nor a left edge.
expect exec == 0x1001F
expect v0.f32 == {0.125, 0.375, 0.125, 0.375, 0.625, 0.875}
expect v1.f32 == {0.125, 0.125, 0.375, 0.375, 0.125, 0.125}
run
expect v2.f32 == {4, 6, 8, 10, 8}

case neighbour-takes-the-shared-edge
arch gfx1030
stage pixel
triangle {4, 0} {4, 4} {0, 4}
words 0xBF810000
expect exec == 0xFE00E0

case perspective-position-and-face
arch gfx700
stage pixel
tile 16 32
triangle {16.5, 32.5, 0, 1} {18.5, 32.5, 1, 3} {16.5, 34.5, 0, 1}
ps-input 0x9F22       # both centres, x, y, z, w, face, fixed position
words 0xBF810000
expect v0.f32 == {0, 0.25}
expect v2.f32 == {0, 0.5}
expect v4.f32 == {16.5, 17.5, 16.5}
expect v5.f32 == {32.5, 32.5, 33.5}
expect v6.f32 == {0, 0.5}
expect v7.f32 == {1, 1.5}
expect v8.f32 == -1
expect v9 == {0x200010, 0x200011, 0x210010}

case addr-lays-out-what-ena-does-not-load
arch gfx1013
wave 32
stage pixel
threads 64
ps-input 0x200 0x30A  # y alone, behind the centre, the pull model and x
rsrc1 0xF0000
words 0xBF810000
expect exec == 0xFFFFFFFF
expect v0 == 0
expect v5 == 0
expect v6.f32[31] == 3.5
expect mode == 0xF0
wave 1
expect v6.f32[0] == 4.5

case flat-and-default-inputs
arch gfx700
stage pixel
ps-input 2
attribute 0 flat
attribute 1 default 0001
attribute 2 control 0x220
set attr0.x = {5, 8, 16}
set attr1.w = {5, 8, 16}
asm v_interp_p1_f32 v2, v0, attr0.x
asm v_interp_p2_f32 v2, v1, attr0.x
asm v_interp_p1_f32 v3, v0, attr1.w
asm v_interp_p2_f32 v3, v1, attr1.w
asm v_interp_mov_f32 v4, p0, attr1.z
asm v_interp_mov_f32 v5, p0, attr2.z
asm v_interp_mov_f32 v6, p0, attr2.w
asm s_endpgm
run
expect v2.f32 == 5
expect v3.f32 == 1
expect v4.f32 == 0
expect v5.f32 == 1
expect v6.f32 == 0
