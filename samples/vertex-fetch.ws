# A PS4 vertex shader. It calls a fetch shader for its attributes, then scales and moves each
# vertex by a constant buffer. `step` goes into the call, and `next` goes over it.
arch ps4
stage vertex
threads 3
rsrc2 8 << 1                     # eight user SGPRs; v0 starts as the vertex's number

asm s_swappc_b64 s[0:1], s[0:1]
asm s_buffer_load_dwordx4 s[8:11], s[4:7], 0
asm s_waitcnt lgkmcnt(0)
asm v_mov_b32 v0, s10
asm v_mov_b32 v1, s11
asm v_mac_f32 v0, s8, v4
asm v_mac_f32 v1, s9, v5
asm v_mov_b32 v2, 0
asm v_mov_b32 v3, 1.0
asm exp pos0 v0, v1, v2, v3 done
asm exp param0 v8, v9, v10, v11
asm s_endpgm
fetch vertex-fetch.s             # its address goes in s[0:1]

buffer positions 24
set positions.f32[0] = {0, 0,  640, 0,  320, 480}
buffer colours 12
set colours.u32[0] = {0xFF0000FF, 0xFF00FF00, 0xFFFF0000}
buffer streams 32
set streams.u32[0] = vsharp(positions, stride=8, format=32_32_float)
set streams.u32[4] = vsharp(colours, stride=4, format=8_8_8_8_unorm)
set s[2:3] = &streams
buffer viewport 16
set viewport.f32[0] = {1 / 512.0, 1 / 256.0, -1, -1}
set s[4:7] = vsharp(viewport)

run
expect pos0.x.f32 == {-1, 0.25, -0.375}
expect pos0.y.f32 == {-1, -1, 0.875}
expect param0.y.f32 == {0, 1, 0}
