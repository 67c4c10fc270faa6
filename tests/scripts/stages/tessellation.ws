# Local, hull and domain shaders: their ids, and what they pass on through LDS and buffers.

case local-stores-by-its-place-in-the-group
arch gfx700
stage local
threads 96
asm s_mov_b32 m0, -1
asm v_lshlrev_b32 v2, 2, v1
asm v_add_i32 v0, vcc, 100, v0
asm ds_write_b32 v2, v0
asm s_endpgm
run
expect lds.u32[62] == {162, 163, 164, 165}
expect lds.u32[95] == {195, 0}

case hull-reads-lds-and-writes-factors
arch gfx700
stage hull
groups 2
threads 8
primitive 4
rsrc2 0x88            # 4 user SGPRs, then the off-chip offset and the factors' offset
buffer factors 96
set s[0:3] = vsharp(factors)
set lds.u32[0] = {10, 11, 12, 13, 20, 21, 22, 23}
asm s_mov_b32 m0, -1
asm v_and_b32 v2, 0xFF, v1
asm v_bfe_u32 v3, v1, 8, 5
asm v_lshlrev_b32 v3, 2, v3
asm v_mad_u32_u24 v4, v2, 16, v3
asm ds_read_b32 v4, v4
asm s_waitcnt lgkmcnt(0)
asm v_mad_u32_u24 v4, v0, 64, v4
asm v_mad_u32_u24 v5, v2, 24, v3
asm buffer_store_dword v4, v5, s[0:3], s5 offen
asm s_endpgm
run
expect factors.u32[0] == {10, 11, 12, 13, 0, 0, 84, 85, 86, 87, 0, 0}
expect factors.u32[12] == {138, 139, 140, 141, 0, 0, 212, 213, 214, 215, 0, 0}

case domain-points
arch gfx700
stage domain
threads 128
words 0xBF810000
expect v0.f32[11] == 3 / 16.0
expect v1.f32[11] == 1 / 16.0
expect v3 == 0
wave 1
expect v2 == 1
expect v3 == 1

case rdna-merges-local-and-hull
arch gfx1030
stage hull
threads 7
words 0xBF810000
expect s3 == 0x10000607
expect v0 == {0, 0, 0, 1, 1, 1}
expect v1 == {0, 0x100, 0x200, 1, 0x101, 0x201}
expect v2 == {0, 1, 2, 3, 4, 5, 6}
expect v3 == {0, 1, 2, 3, 4, 5, 6}

case rdna-domain-points-start-at-v5
arch gfx1030
stage domain
words 0xBF810000
expect v5.f32[11] == 3 / 16.0
expect v6.f32[11] == 1 / 16.0
