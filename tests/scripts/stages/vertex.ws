# Compute and vertex waves that start from their hardware registers, and fetch shaders.

case compute-system-sgprs
arch gfx700
groups 2 3
threads 8 16
rsrc2 0x8D09          # 4 user SGPRs, group y, group info, scratch, thread x and y, 512 bytes of LDS
scratch 32
buffer out 72
set s[0:3] = vsharp(out)
asm s_mul_i32 s7, s4, 24
asm v_readfirstlane_b32 s8, v1
asm s_lshr_b32 s8, s8, 3
asm s_mul_i32 s8, s8, 12
asm s_add_u32 s7, s7, s8
asm v_mov_b32 v2, s4
asm v_mov_b32 v3, s5
asm v_mov_b32 v4, s6
asm buffer_store_dwordx3 v[2:4], off, s[0:3], s7
asm s_endpgm
run
expect out.u32[12] == {2, 0x80000002, 0, 2, 0x42, 64 * 32}

case vertex-with-nothing-given
arch gfx700
stage vertex
words 0xBF810000
expect v0 == 0

case fetch-shader-from-a-file
arch gfx700
stage vertex
rsrc2 8
asm s_swappc_b64 s[0:1], s[0:1]
asm v_add_f32 v4, v4, v5
asm exp pos0 v4, v5, v0, v0 done
asm s_endpgm
fetch fetch.s
buffer vertices 512
buffer table 16
set vertices.f32[0] = {1, 2, 3, 4, 5, 6}
set table.u32[0] = {&vertices, 8 << 16, 64, 0x5FFAC}  # records of two floats
set s[2:3] = &table
run
expect pos0.x.f32 == {3, 7, 11, 0}
expect pos0.z == lane

case fetch-shader-as-words
arch gfx700
stage vertex
fetch words 0x7E080287 0xBE802004   # v_mov_b32 v4, 7; s_setpc_b64 s[4:5]
asm s_swappc_b64 s[4:5], s[2:3]
asm v_add_i32 v4, vcc, 1, v4
asm s_endpgm
run
expect v4 == 8

case merged-stage
arch ps5
wave 32
stage merged
threads 36
words 0xBF810000
expect s2 == 36 << 12 | 12 << 22
expect s3 == 0x20000C20
expect v5 == lane
expect v8 == 0
expect v0[11] == 33 | 34 << 16
expect v1[11] == 35
wave 1
expect s3 == 0x21010004
expect v5 == {32, 33, 34, 35, 0}
