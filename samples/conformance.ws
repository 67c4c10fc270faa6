# A quick check of a translator's basics: a fused multiply-add, both halves of a signed product, and
# a store that EXEC masks out. Run it on both sides with `wavestep run --gpu samples/conformance.ws`.
case conformance
arch gfx1013
wave 32
threads 1
asm v_mov_b32 v1, 0x3FC00000                             # 1.5
asm v_mov_b32 v2, 0x40100000                             # 2.25
asm v_mov_b32 v3, 0x41200000                             # 10.0
asm v_fmac_f32 v3, v1, v2
asm buffer_store_dword v3, off, s[8:11], 0
asm v_mov_b32 v4, 0x7FFFFFFF
asm v_mov_b32 v5, 0x00010003
asm v_mul_hi_i32 v6, v4, v5
words 0xD56B0007 0x00020B04                              # v_mul_lo_i32 v7, v4, v5: VOP3 0x16B
asm buffer_store_dword v6, off, s[8:11], 0 offset:4
asm buffer_store_dword v7, off, s[8:11], 0 offset:8
asm s_mov_b32 s0, exec_lo
asm s_mov_b32 exec_lo, 0
asm buffer_store_dword v1, off, s[8:11], 0 offset:12     # no lane is on, so this stores nothing
asm s_mov_b32 exec_lo, s0
asm buffer_store_dword v1, off, s[8:11], 0 offset:16
asm s_endpgm
buffer out 64 fill 0xCAFEBABE
set s[8:11] = vsharp(out)
run
expect out.f32[0] == 13.375
expect out.u32[1] == {0x00008001, 0x7FFEFFFD}
expect out.u32[3] == 0xCAFEBABE
expect out.f32[4] == 1.5
expect out.u32[5] == {
    0xCAFEBABE, 0xCAFEBABE, 0xCAFEBABE, 0xCAFEBABE, 0xCAFEBABE, 0xCAFEBABE,
    0xCAFEBABE, 0xCAFEBABE, 0xCAFEBABE, 0xCAFEBABE, 0xCAFEBABE,
}
