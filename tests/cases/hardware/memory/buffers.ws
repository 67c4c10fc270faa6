# One case for each measured rule of buffers, LDS and float atomics.
# The inputs and results are from github.com/boykopovar/AnyPS5, whose contributors measured them on
# AMD GPUs. `measured` and `pinned` rows are theirs; `rule` rows follow a rule that they confirmed.
# A .cpp file is in its tests/execution, and a quoted title is an entry in its docs/dev/debt.

case short-straddle-ushort-8-0-0
# pinned: BufferHalfStraddle.cpp
arch gfx1030
wave 64
asm buffer_load_ushort v10, v0, s[8:11], s12 offen offset:0
asm s_waitcnt 0
asm s_endpgm
buffer mem 256 at 0x100000
set mem.u32[0] = {0x968F8881, 0xB2ABA49D, 0xCEC7C0B9, 0xEAE3DCD5, 0x6FFF8F1, 0x221B140D, 0x3E373029,
    0x5A534C45, 0x766F6861, 0x928B847D, 0xAEA7A099, 0xCAC3BCB5, 0xE6DFD8D1, 0x2FBF4ED,
    0x1E171009, 0x3A332C25, 0x564F4841, 0x726B645D, 0x8E878079, 0xAAA39C95}
set s[8:11] = {&mem, 0, 8, 0x31016FAC}
set s12 = 0
run
expect v10 == {0x8881, 0x8F88, 0x968F, 0x9D96, 0xA49D, 0xABA4, 0xB2AB, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}

case record-end-dword-stride-16-index-1
# rule: docs/dev/debt, "Structured buffer range of unaligned accesses"
arch gfx1030
wave 32
asm buffer_load_dword v10, v[2:3], s[8:11], 0 idxen offen
asm s_waitcnt 0
asm s_endpgm
buffer mem 256 at 0x100000
set mem.u32[0] = {0x968F8881, 0xB2ABA49D, 0xCEC7C0B9, 0xEAE3DCD5, 0x6FFF8F1, 0x221B140D, 0x3E373029,
    0x5A534C45, 0x766F6861, 0x928B847D, 0xAEA7A099, 0xCAC3BCB5, 0xE6DFD8D1, 0x2FBF4ED,
    0x1E171009, 0x3A332C25, 0x564F4841, 0x726B645D, 0x8E878079, 0xAAA39C95}
set s[8:11] = {&mem, 0x100000, 4, 0x1016FAC}
set v2 = 1
set v3 = lane
set exec = 0xFFFFF
run
expect v10 == {0x6FFF8F1, 0xD06FFF8, 0x140D06FF, 0x1B140D06, 0x221B140D, 0x29221B14, 0x3029221B,
    0x37302922, 0x3E373029, 0x453E3730, 0x4C453E37, 0x534C453E, 0x5A534C45, 0, 0, 0, 0, 0, 0,
    0}

case range-0-22
# rule: docs/dev/debt, "Scalar buffer descriptors"
arch gfx1030
wave 32
asm s_buffer_load_dwordx4 s[16:19], s[8:11], 16
asm s_buffer_load_dword s20, s[8:11], 24
asm s_waitcnt 0
asm s_endpgm
buffer mem 64 at 0x100000
set mem.u32[0] = {0x51000, 0x51001, 0x51002, 0x51003, 0x51004, 0x51005, 0x51006, 0x51007, 0x51008, 0x51009,
    0x5100A, 0x5100B, 0x5100C, 0x5100D, 0x5100E, 0x5100F}
set s[8:11] = {&mem, 0, 22, 0x31016FAC}
set s[16:20] = {0xCAFE, 0xCAFE, 0xCAFE, 0xCAFE, 0xCAFE}
run
expect s[16:20] == {0x51004, 0, 0, 0, 0}

case typed-16-mubuf-12-0-0
# pinned: TypedBufferAlignment.cpp
arch gfx1030
wave 32
asm buffer_load_format_x v10, v3, s[8:11], s12 offen offset:0
asm s_waitcnt 0
asm s_endpgm
buffer mem 256 at 0x100000
set mem.u32[0] = {0x968F8881, 0xB2ABA49D, 0xCEC7C0B9, 0xEAE3DCD5, 0x6FFF8F1, 0x221B140D, 0x3E373029,
    0x5A534C45}
set s[8:11] = {&mem, 0, 12, 0x3100BFAC}
set s12 = 0
set v3 = lane
set exec = 0xFFFFF
run
expect v10 == {0x8881, 0, 0x968F, 0, 0xA49D, 0, 0xB2AB, 0, 0xC0B9, 0, 0xCEC7, 0, 0, 0, 0, 0, 0, 0, 0, 0}

case ps5-dword-base-0-offset-1
# measured: docs/dev/debt, "V# bases off a DWORD boundary"
arch gfx1013
wave 32
asm buffer_load_dword v10, v1, s[8:11], 0 offen
asm s_waitcnt 0
asm s_endpgm
buffer mem 64 at 0x100000
set mem.u32[0] = {0x44332211, 0x88776655, 0xCCBBAA99, 0x1FFEEDD, 0x5040302, 0x9080706}
set s[8:11] = {&mem, 0, 48, 0x31016FAC}
set v1 = 1
run
expect v10 == 0x44332211

case swizzle-index-dwordx2-8-32-16
# pinned: BufferSwizzledAddress.cpp
# The loop sets dword i to i * 0x9E3779B1 + 0x1234567.
arch gfx1030
wave 64
asm v_lshlrev_b32 v20, 2, v0
asm v_mul_lo_u32 v21, v0, s20
asm v_add_nc_u32 v21, s21, v21
asm again: buffer_store_dword v21, v20, s[16:19], 0 offen
asm v_add_nc_u32 v20, s22, v20
asm v_add_nc_u32 v21, s23, v21
asm s_sub_u32 s24, s24, 1
asm s_cmp_lg_u32 s24, 0
asm s_cbranch_scc1 again
asm s_waitcnt_vscnt null, 0
asm buffer_load_dwordx2 v[10:11], v[2:3], s[8:11], 0 idxen offen offset:0
asm s_waitcnt 0
asm s_endpgm
buffer mem 4096 at 0x100000
set s[16:19] = vsharp(mem)
set s[20:24] = {0x9E3779B1, 0x1234567, 0x100, 0x8DDE6C40, 16}
set s[8:11] = {&mem, 0x80200000, 0x1000, 0x1216FAC}
set v2 = lane
set v3 = 8
run
expect v10 == {0xC8127B87, 0x6649F538, 0x4816EE9, 0xA2B8E89A, 0x40F0624B, 0xDF27DBFC, 0x7D5F55AD,
    0x1B96CF5E, 0xB9CE490F, 0x5805C2C0, 0xF63D3C71, 0x9474B622, 0x32AC2FD3, 0xD0E3A984,
    0x6F1B2335, 0xD529CE6, 0xE3CF5407, 0x8206CDB8, 0x203E4769, 0xBE75C11A}
expect v11 == {0x6649F538, 0x4816EE9, 0xA2B8E89A, 0x40F0624B, 0xDF27DBFC, 0x7D5F55AD, 0x1B96CF5E,
    0xB9CE490F, 0x5805C2C0, 0xF63D3C71, 0x9474B622, 0x32AC2FD3, 0xD0E3A984, 0x6F1B2335,
    0xD529CE6, 0xAB8A1697, 0x8206CDB8, 0x203E4769, 0xBE75C11A, 0x5CAD3ACB}

case swizzle-no-index-dword-4-16-8
# pinned: BufferSwizzledAddress.cpp
# The loop sets dword i to i * 0x9E3779B1 + 0x1234567.
arch gfx1030
wave 32
asm v_lshlrev_b32 v20, 2, v0
asm v_mul_lo_u32 v21, v0, s20
asm v_add_nc_u32 v21, s21, v21
asm again: buffer_store_dword v21, v20, s[16:19], 0 offen
asm v_add_nc_u32 v20, s22, v20
asm v_add_nc_u32 v21, s23, v21
asm s_sub_u32 s24, s24, 1
asm s_cmp_lg_u32 s24, 0
asm s_cbranch_scc1 again
asm s_waitcnt_vscnt null, 0
asm buffer_load_dword v10, v3, s[8:11], 0 offen offset:0
asm s_waitcnt 0
asm s_endpgm
buffer mem 4096 at 0x100000
set s[16:19] = vsharp(mem)
set s[20:24] = {0x9E3779B1, 0x1234567, 128, 0xC6EF3620, 32}
set s[8:11] = {&mem, 0x80100000, 0x1000, 0x1016FAC}
set v2 = lane
set v3 = 4
run
expect v10 == {0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18,
    0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18,
    0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18, 0x9F5ABF18}

case add-tid-idxen-dword-4-16-linear
# pinned: BufferSwizzledAddress.cpp
# The loop sets dword i to i * 0x9E3779B1 + 0x1234567.
arch gfx1030
wave 32
asm v_lshlrev_b32 v20, 2, v0
asm v_mul_lo_u32 v21, v0, s20
asm v_add_nc_u32 v21, s21, v21
asm again: buffer_store_dword v21, v20, s[16:19], 0 offen
asm v_add_nc_u32 v20, s22, v20
asm v_add_nc_u32 v21, s23, v21
asm s_sub_u32 s24, s24, 1
asm s_cmp_lg_u32 s24, 0
asm s_cbranch_scc1 again
asm s_waitcnt_vscnt null, 0
asm buffer_load_dword v10, v[2:3], s[8:11], 0 idxen offen offset:0
asm s_waitcnt 0
asm s_endpgm
buffer mem 4096 at 0x100000
set s[16:19] = vsharp(mem)
set s[20:24] = {0x9E3779B1, 0x1234567, 128, 0xC6EF3620, 32}
set s[8:11] = {&mem, 0x100000, 0x1000, 0x1816FAC}
set v2 = lane
set v3 = 4
run
expect v10 == {0x9F5ABF18, 0x1838A5DC, 0x91168CA0, 0x9F47364, 0x82D25A28, 0xFBB040EC, 0x748E27B0,
    0xED6C0E74, 0x6649F538, 0xDF27DBFC, 0x5805C2C0, 0xD0E3A984, 0x49C19048, 0xC29F770C,
    0x3B7D5DD0, 0xB45B4494, 0x2D392B58, 0xA617121C, 0x1EF4F8E0, 0x97D2DFA4}

case ps5-type-read-2-format-22-load_dword
# measured: docs/dev/debt, "Buffer descriptor type"
arch gfx1013
wave 32
asm buffer_load_dword v4, off, s[8:11], 0 glc
asm s_waitcnt 0
asm s_endpgm
buffer mem 64 at 0x100000 fill 0x11111111
set s[8:11] = {&mem, 0, 64, 0xB1016FAC}
set v4 = 0xCAFE
set exec = 0x1
run
expect v4[0] == 0xCAFE
expect mem.u32[0] == 0x11111111

case ps5-type-store-0-format-0-dword
# measured: docs/dev/debt, "Buffer descriptor type"
arch gfx1013
wave 32
asm buffer_store_dword v4, off, s[8:11], 0
asm s_waitcnt 0
asm s_endpgm
buffer mem 64 at 0x100000 fill 0x11111111
set s[8:11] = {&mem, 0, 64, 0x31000FAC}
set v4 = 0x40400000
set exec = 0x1
run
expect mem.u32[0] == 0x11111111

case ps5-aperture-shared_base
# pinned: docs/dev/debt, "The scalar aperture sources"; perhaps inferred from a game, not measured
arch gfx1013
wave 32
asm s_mov_b64 s[4:5], src_shared_base
asm s_waitcnt 0
asm s_endpgm
run
expect s[4:5] == {0, 0x80000000}

case two-bit-store-2_10_10_10_snorm
# measured: BufferFormatStoreTwoBitSnorm.cpp
arch gfx1030
wave 32
asm tbuffer_store_format_xyzw v[4:7], v1, s[8:11], 0 format:51 offen
asm s_waitcnt 0
asm s_endpgm
buffer mem 256 at 0x100000
set s[8:11] = {&mem, 0, 0x100, 0x31016FAC}
set v1 = lane * 4
set v4 = {0, 0x3E800000, 0x3EFFFFFD, 0xBF000000, 0x3F400000, 0x3FC00000, 0xBF000002, 0xBF400000,
    0x7F800000, 0x7FC00000}
set v5 = 0.25
set v6 = -0.75
set v7 = {0, 0x3E800000, 0x3EFFFFFD, 0xBF000000, 0x3F400000, 0x3FC00000, 0xBF000002, 0xBF400000,
    0x7F800000, 0x7FC00000}
set exec = 0x3FF
run
expect mem.u32[0] == {0x28120000, 0x28120080, 0x281200FF, 0xE8120300, 0x6812017F, 0x681201FF, 0xE8120300,
    0xE8120281, 0x681201FF, 0x28120000}

case store-selects-16_16_uint-xyzw
# measured: docs/dev/debt, "buffer_store_format_*"
arch gfx1030
wave 32
asm buffer_store_format_xyzw v[4:7], off, s[8:11], 0
asm s_waitcnt 0
asm s_endpgm
buffer mem 64 at 0x100000
set s[8:11] = {&mem, 0, 64, 0x3101BFAC}
set v4 = 11
set v5 = 22
set v6 = 33
set v7 = 44
set exec = 0x1
run
expect mem.u16[0] == {11, 44, 0}

case store-selects-32_uint-z0x1
# measured: docs/dev/debt, "buffer_store_format_*"
arch gfx1030
wave 32
asm buffer_store_format_xyzw v[4:7], off, s[8:11], 0
asm s_waitcnt 0
asm s_endpgm
buffer mem 64 at 0x100000
set s[8:11] = {&mem, 0, 64, 0x31014306}
set v4 = 11
set v5 = 22
set v6 = 33
set v7 = 44
set exec = 0x1
run
expect mem.u32[0] == {44, 0}

case load-to-lds-sbyte-m0-12
# rule: docs/dev/debt, "MUBUF loads to LDS"
arch gfx1030
wave 32
words 0xE0251000 0x80020A01  # buffer_load_sbyte v1, s[8:11], 0 offen offset:0 lds, with VDATA = v10
words 0xBF8C0000 0xBF810000
lds 4096
buffer mem 256 at 0x100000
set mem.u32[0] = {0x968F8881, 0xB2ABA49D, 0xCEC7C0B9, 0xEAE3DCD5, 0x6FFF8F1, 0x221B140D, 0x3E373029,
    0x5A534C45, 0x766F6861, 0x928B847D, 0xAEA7A099, 0xCAC3BCB5}
set s[8:11] = {&mem, 0, 28, 0x31016FAC}
set lds.u32[3] = {238, 238, 238, 238, 238, 238, 238, 238, 238, 238}
set m0 = 18
set v1 = lane * 4
set v10 = 0xCAFE
set exec = 0xEF
run
expect lds.u32[3] == {238, 0xFFFFFF81, 0xFFFFFF9D, 0xFFFFFFB9, 0xFFFFFFD5, 238, 13, 41, 0, 238}
expect v10 == 0xCAFE

case buffer-fmin-f32-mode-1C0
# rule: docs/dev/debt, "Image, buffer and global float atomics"
arch gfx1030
wave 32
asm buffer_atomic_fmin v4, v1, s[8:11], 0 offen glc
asm s_waitcnt 0
asm s_endpgm
buffer mem 256 at 0x100000
set s[8:11] = {&mem, 0, 0x100, 0x31016FAC}
set mode = 0x1C0
set mem.u32[0] = {0, 0x80000000, 0x3F800000, 0xBF800000, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00000,
    0x7F800001, 0xFF800001, 0x7FA00000, 1, 0x80000001, 0x7FFFFF, 0x800000, 0x7FC00001}
set v1 = lane * 4
set v4 = {0x7FC00001, 0x80000001, 0xBF800000, 0, 0x7FC00000, 0x7FC00001, 0x3F800000, 0xBF800000,
    0x7F800001, 0x7FC00000, 0xFFC00000, 0x7FC00000, 1, 0x7F800001, 0xFFC00000, 0x7FFFFF}
set exec = 0xFFFF
run
expect v4 == {0, 0x80000000, 0x3F800000, 0xBF800000, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00000,
    0x7F800001, 0xFF800001, 0x7FA00000, 1, 0x80000001, 0x7FFFFF, 0x800000, 0x7FC00001}
expect mem.u32[0] == {0, 0x80000000, 0xBF800000, 0xBF800000, 0x7F800000, 0xFF800000, 0x3F800000, 0xBF800000,
    0x7FC00001, 0xFFC00001, 0x7FE00000, 0, 0x80000000, 0x7FC00001, 0x800000, 0}

case global-fmax-f64-mode-130
# rule: docs/dev/debt, "Image, buffer and global float atomics"
arch gfx1030
wave 32
asm global_atomic_fmax_x2 v[10:11], v1, v[4:5], s[8:9] glc
asm s_waitcnt 0
asm s_endpgm
buffer mem 256 at 0x100000
set s[8:9] = &mem
set mode = 0x130
set mem.u64[0] = {0, 0x8000000000000000, 0x3FF0000000000000, 0xBFF0000000000000, 0x7FF0000000000000,
    0xFFF0000000000000, 0x7FF8000000000000, 0xFFF8000000000000, 0x7FF0000000000001,
    0xFFF0000000000001, 0x7FF4000000000000, 1, 0x8000000000000001, 0xFFFFFFFFFFFFF,
    0x10000000000000, 0x7FF8000000000001}
set v1 = lane * 8
set v[4:5] = {0xFFF0000000000001, 0x10000000000000, 0xBFF0000000000000, 0x8000000000000001,
    0xFFF8000000000000, 0x7FF0000000000000, 0xFFF0000000000000, 0x3FF0000000000000,
    0x3FF0000000000000, 0xFFF8000000000000, 0x7FF8000000000000, 0x8000000000000000,
    0x8000000000000000, 0x7FF8000000000000, 0xFFFFFFFFFFFFF, 0xFFF8000000000000}
set exec = 0xFFFF
run
expect v[10:11] == {0, 0x8000000000000000, 0x3FF0000000000000, 0xBFF0000000000000, 0x7FF0000000000000,
    0xFFF0000000000000, 0x7FF8000000000000, 0xFFF8000000000000, 0x7FF0000000000001,
    0xFFF0000000000001, 0x7FF4000000000000, 1, 0x8000000000000001, 0xFFFFFFFFFFFFF,
    0x10000000000000, 0x7FF8000000000001}
expect mem.u64[0] == {0xFFF8000000000001, 0x10000000000000, 0x3FF0000000000000, 0x8000000000000000,
    0x7FF0000000000000, 0x7FF0000000000000, 0xFFF0000000000000, 0x3FF0000000000000,
    0x7FF8000000000001, 0xFFF8000000000001, 0x7FFC000000000000, 0, 0x8000000000000000, 0,
    0x10000000000000, 0xFFF8000000000000}

case lds-cmpst-f32-mode-1C0
# rule: docs/dev/debt, "LDS float atomics"
arch gfx1030
wave 64
asm ds_cmpst_rtn_f32 v10, v1, v5, v4
asm s_waitcnt 0
asm s_endpgm
set mode = 0x1C0
set lds.u32[0] = {0, 0x80000000, 0x3F800000, 0xBF800000, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00000,
    0x7F800001, 0xFF800001, 0x7FA00000, 1, 0x80000001, 0x7FFFFF, 0x800000, 0x7FC00001}
set v1 = lane * 4
set v4 = {0x3F800001, 0x3F800002, 0x3F800003, 0x3F800004, 0x3F800005, 0x3F800006, 0x3F800007,
    0x3F800008, 0x3F800009, 0x3F80000A, 0x3F80000B, 0x3F80000C, 0x3F80000D, 0x3F80000E,
    0x3F80000F, 0x3F800010}
set v5 = {0, 0, 0x3F800000, 1, 1, 0x7F800000, 0x3F800000, 0x7FC00000, 0x7FFFFF, 0, 0x7FA00000,
    0x7FFFFF, 0x80000001, 0xFF800000, 0x800000, 0xBF800000}
set exec = 0xFFFF
run
expect v10 == {0, 0x80000000, 0x3F800000, 0xBF800000, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00000,
    0x7F800001, 0xFF800001, 0x7FA00000, 1, 0x80000001, 0x7FFFFF, 0x800000, 0x7FC00001}
expect lds.u32[0] == {0x3F800001, 0x3F800002, 0x3F800003, 0xBF800000, 0x7F800000, 0xFF800000, 0x7FC00000,
    0xFFC00000, 0x7F800001, 0xFF800001, 0x7FA00000, 0x3F80000C, 0x3F80000D, 0x7FFFFF,
    0x3F80000F, 0x7FC00001}

case lds-add-mode-1C0
# rule: docs/dev/debt, "LDS float atomics"
arch gfx1030
wave 32
asm ds_add_rtn_f32 v10, v1, v4
asm s_waitcnt 0
asm s_endpgm
set mode = 0x1C0
set lds.u32[0] = {0x7F800000, 0x7FA00000, 0x3F800000, 0x3F800001, 0x3F800000, 0x800001, 0x7FFFFF,
    0x80000001, 0x80000000, 0x80000000, 1, 0x7F800001, 0xBF800000, 0x7FFFFF, 0x80000000,
    0x7FA00000, 1, 0x80000001, 0x7FFFFF, 0xFF800001}
set v1 = lane * 4
set v4 = {0xFF800000, 0xFF800001, 0x33800001, 0x33800000, 0x33000000, 0x80800000, 1, 0x80000000,
    0x3F800000, 0x3F800000, 0xFF800000, 0xFF800000, 0x7FC00001, 0xFF800001, 0x7F800000,
    0xFF800000, 0x7FC00000, 1, 0x3F800000, 0x7FA00000}
set exec = 0xFFFFF
run
expect v10 == {0x7F800000, 0x7FA00000, 0x3F800000, 0x3F800001, 0x3F800000, 0x800001, 0x7FFFFF,
    0x80000001, 0x80000000, 0x80000000, 1, 0x7F800001, 0xBF800000, 0x7FFFFF, 0x80000000,
    0x7FA00000, 1, 0x80000001, 0x7FFFFF, 0xFF800001}
expect lds.u32[0] == {0xFFC00000, 0xFFC00001, 0x3F800001, 0x3F800002, 0x3F800000, 0, 0, 0x80000000, 0x3F800000,
    0x3F800000, 0xFF800000, 0x7FC00001, 0x7FC00001, 0xFFC00001, 0x7F800000, 0x7FE00000,
    0x7FC00000, 0, 0x3F800000, 0x7FE00000}

case write2-of-pairs-with-equal-offsets
# The same rule for 64 bits, which prosper missed at first (#2244). Unequal offsets write both.
arch gfx700
threads 1
lds 256
asm s_mov_b32 m0, -1
asm ds_write2_b64 v1, v[2:3], v[4:5] offset0:1 offset1:1
asm ds_write2_b64 v1, v[2:3], v[4:5] offset0:3 offset1:2
asm s_waitcnt lgkmcnt(0)
asm s_endpgm
set v1 = 0
set v2 = 11
set v3 = 12
set v4 = 21
set v5 = 22
run
expect lds.u32[0] == {0, 0, 11, 12, 21, 22, 11, 12}

case ps4-store-ignores-the-bits-above
# The same for a store. Bits 47:44 lie beyond the PS4's 44-bit field, so they are no part of the address either.
arch gfx700
threads 3
asm s_or_b32 s9, s9, 0x3F00
asm v_lshlrev_b32 v1, 2, v0
asm buffer_store_dword v1, v1, s[8:11], 0 offen
asm s_endpgm
buffer out 16 at 0x8000100000 fill 99
set s[8:11] = vsharp(out)
run
expect out.u32[0] == {0, 4, 8, 99}

case pass-through-gives-three-vertices
# With FLAT_SHADE (0x400) and bit 5 of OFFSET (0x20) both set, an attribute has no default and is not flat.
# Its three parameters are the three vertices' own values, and v_interp_mov_f32 reads them as they were set.
# From prosper #1449 and KytyPS5 5e64efc, where a game needed it.
arch gfx1013
stage pixel
threads 4
attribute 0 control 0x420
asm v_interp_mov_f32 v2, p0, attr0.x
asm v_interp_mov_f32 v3, p10, attr0.x
asm v_interp_mov_f32 v4, p20, attr0.x
asm s_endpgm
set attr0.x = {2.0, 5.0, 11.0}
run
expect v2.f32 == {2, 2, 2, 2}
expect v3.f32 == {5, 5, 5, 5}
expect v4.f32 == {11, 11, 11, 11}
