# Export and geometry shaders, and the rings between them.

case export-interleaves-its-lanes-in-the-ring
arch gfx700
stage export
threads 128
ring 8
rsrc2 8               # 4 user SGPRs, then the ring offset
buffer esgs 1024
set s[0:3] = {&esgs, 0x80000000, 1024, 0xEA7FAC}  # swizzled by 64 lanes, with the lane added
asm v_add_i32 v1, vcc, 1000, v0
asm buffer_store_dword v0, off, s[0:3], s4
asm buffer_store_dword v1, off, s[0:3], s4 offset:4
asm s_endpgm
run
expect esgs.u32[62] == {62, 63, 1000, 1001}
expect esgs.u32[126] == {1062, 1063, 64, 65}
expect esgs.u32[192] == 1064

case geometry-reads-that-ring-and-emits
arch gfx700
stage geometry
threads 32
ring 8
rsrc2 16              # 8 user SGPRs, then the ring offset and the wave's id
buffer esgs 1024
buffer gsvs 512
set s[0:3] = vsharp(esgs)
set s[4:7] = {&gsvs, 0x80000000, 512, 0xEA7FAC}
set esgs.u32[63] = 63
set esgs.u32[128] = {64, 65}
asm v_lshlrev_b32 v0, 2, v0
asm v_lshlrev_b32 v3, 2, v3
asm buffer_load_dword v8, v0, s[0:3], 0 offen
asm buffer_load_dword v9, v3, s[0:3], 0 offen
asm s_mov_b32 m0, s9
asm s_waitcnt vmcnt(0)
asm buffer_store_dword v8, off, s[4:7], s8
asm s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
asm buffer_store_dword v9, off, s[4:7], s8 offset:4
asm s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT_CUT, 0)
asm s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)
asm s_endpgm
expect v2 == {0, 1, 2, 3}
run
# Triangle 21 is the vertices 63, 64 and 65, which two export waves wrote.
expect gsvs.u32[21] == 63
expect gsvs.u32[64 + 21] == 65

case rdna-passes-vertices-through-lds
arch gfx1030
stage geometry
threads 6
ring 16
asm v_lshlrev_b32 v9, 4, v5
asm v_add_nc_u32 v10, 100, v5
asm ds_write_b32 v9, v10
asm s_waitcnt lgkmcnt(0)
asm s_barrier
asm s_bfe_u32 s0, s3, 0x80008
asm s_bfm_b64 exec, s0, 0
asm v_lshrrev_b32 v0, 16, v0
asm v_lshlrev_b32 v0, 2, v0
asm ds_read_b32 v11, v0
asm s_endpgm
run
expect v11 == {101, 104, 0}
