# Which NaN comes out, and when a signalling NaN is made quiet.

case v_cvt_f64_f32
# rule: AnyPS5, shader.md. Without IEEE mode a signalling NaN stays signalling.
arch gfx1030
wave 32
asm v_cvt_f64_f32 v[10:11], v1
asm s_endpgm
set mode = 0x1C0
set v1 = {0x7F800001, 0xFFA5A5A5, 0x7FC12345, 0xFF800001}
run
expect v[10:11] == {0x7FF0000020000000, 0xFFF4B4B4A0000000, 0x7FF82468A0000000, 0xFFF0000020000000}

case v_pack_b32_f16-ieee
# rule: AnyPS5, shader.md
arch gfx1030
wave 32
asm v_pack_b32_f16 v10, v1, v2
asm s_endpgm
set mode = 0x3C0
set v1 = {0x00007C01, 0x00004000, 0x00007E00, 0x0000FDFF}
set v2 = {0x00003C00, 0x0000FD55, 0x00007C00, 0x00007C10}
run
expect v10 == {0x3C007E01, 0xFF554000, 0x7C007E00, 0x7E10FFFF}

case v_subrev_f16-special-denorm-ieee
# measured: pantheonsim, asm_nan.gfx1030.card.txt
arch gfx1030
wave 32
asm v_subrev_f16 v10, v1, v2
asm s_endpgm
set mode = 0x3F0
set v1 = {0x00007E00, 0x0000FC01, 0x00007E00, 0x00007D55, 0x00007E00, 0x0000FC01, 0x00007C00, 0x0000FC01,
    0x00008000, 0x00008000}
set v2 = {0x00007D55, 0x0000FC01, 0x00007C01, 0x00007D55, 0x00007E00, 0x0000FE00, 0x00003C00, 0,
    0x0000FC01, 0x0000FE00}
run
expect v10 == {0x0000FE00, 0x00007E01, 0x0000FE00, 0x0000FF55, 0x0000FE00, 0x00007E01, 0x0000FC00, 0x00007E01,
    0x0000FE01, 0x0000FE00}

case v_subrev_f32-special-denorm-ieee
# measured: pantheonsim, asm_nan.gfx1030.card.txt
arch gfx1030
wave 32
asm v_subrev_f32 v10, v1, v2
asm s_endpgm
set mode = 0x3F0
set v1 = {0x7FC00000, 0xFF800001, 0xFFC00000, 0x7FC00000, 0xFFC00000, 0xFF800001, 0xFF800001, 0x7F800001,
    0x7F800001, 0x7FC00000}
set v2 = {0x7FD55555, 0x7FC00000, 0x7FD55555, 0x7FC00000, 0xFFC00000, 0xFFC00000, 0, 0x80000000,
    0x3F800000, 0x80000000}
run
expect v10 == {0xFFC00000, 0x7FC00001, 0x7FC00000, 0xFFC00000, 0x7FC00000, 0x7FC00001, 0x7FC00001, 0xFFC00001,
    0xFFC00001, 0xFFC00000}

case v_cvt_f32_f16-special-denorm
# measured: pantheonsim, asm_nan.gfx1030.card.txt
arch gfx1030
wave 32
asm v_cvt_f32_f16 v10, v1
asm s_endpgm
set mode = 0x1F0
set v1 = {0x00007C01, 0x00007D55, 0x00008000, 0x00003C00, 0x0000FC00, 0x00007C00, 0x0000BC00, 0}
run
expect v10 == {0x7F802000, 0x7FAAA000, 0x80000000, 0x3F800000, 0xFF800000, 0x7F800000, 0xBF800000, 0}

case v_subrev_f16_sdwa-special-denorm-ieee
# measured: pantheonsim, asm_nan2.gfx1030.card.txt
arch gfx1030
wave 32
asm v_subrev_f16_sdwa v10, v1, v2 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE src0_sel:WORD_0 src1_sel:WORD_0
asm s_endpgm
set mode = 0x3F0
set v10 = 0x5A5A5A5A
set v1 = {0x00007E00, 0x00007C01, 0x00007C01, 0x0000FC01, 0x00007F55, 0x0000FC01, 0x00007D55, 0x00003C00,
    0x0000BC00, 0x00007C00}
set v2 = {0x00007D55, 0x00007C01, 0x00007D55, 0x00007D55, 0x00007C01, 0x00007E00, 0x0000FC00, 0x0000FC00,
    0x00007E00, 0x00003C00}
run
expect v10 == {0x5A5AFE00, 0x5A5AFE01, 0x5A5AFE01, 0x5A5A7E01, 0x5A5AFF55, 0x5A5A7E01, 0x5A5AFF55, 0x5A5AFC00,
    0x5A5A7E00, 0x5A5AFC00}

case v_subrev_f32_sdwa-special-denorm-ieee
# measured: pantheonsim, asm_nan2.gfx1030.card.txt
arch gfx1030
wave 32
asm v_subrev_f32_sdwa v10, v1, v2 dst_sel:DWORD dst_unused:UNUSED_PRESERVE src0_sel:DWORD src1_sel:DWORD
asm s_endpgm
set mode = 0x3F0
set v1 = {0xFFC00000, 0xFFC00000, 0x7F955555, 0x7FC00000, 0x7F955555, 0x7F955555, 0xFF800000, 0x3F800000,
    0x3F800000, 0xFFC00000}
set v2 = {0x7F800001, 0xFFC00000, 0x7FD55555, 0x7FC00000, 0x7F800001, 0x7FC00000, 0x80000000, 0xFF800001,
    0xFF800000, 0xFF800000}
run
expect v10 == {0x7FC00000, 0x7FC00000, 0xFFD55555, 0xFFC00000, 0xFFD55555, 0xFFD55555, 0x7F800000, 0xFFC00001,
    0xFF800000, 0x7FC00000}

case v_subrev_f16_dpp-special-denorm-ieee
# measured: pantheonsim, asm_nan2.gfx1030.card.txt
arch gfx1030
wave 32
asm v_subrev_f16_dpp v10, v1, v2 quad_perm:[0,1,2,3]
asm s_endpgm
set mode = 0x3F0
set v10 = 0x5A5A5A5A
set v1 = {0x0000FC01, 0x00007D55, 0x00007D55, 0x00007F55, 0x00007D55, 0x0000FC01, 0x00007D55, 0x00003C00,
    0x00007D55, 0x00007F55}
set v2 = {0x0000FE00, 0x0000FC01, 0x00007E00, 0x0000FE00, 0x00007D55, 0x0000FC01, 0x00008000, 0x00008000,
    0, 0x0000BC00}
run
expect v10 == {0x5A5A7E01, 0x5A5AFF55, 0x5A5AFF55, 0x5A5AFF55, 0x5A5AFF55, 0x5A5A7E01, 0x5A5AFF55, 0x5A5ABC00,
    0x5A5AFF55, 0x5A5AFF55}

case v_subrev_f32_dpp-special-denorm-ieee
# measured: pantheonsim, asm_nan2.gfx1030.card.txt
arch gfx1030
wave 32
asm v_subrev_f32_dpp v10, v1, v2 quad_perm:[0,1,2,3]
asm s_endpgm
set mode = 0x3F0
set v1 = {0x7FC00000, 0x7F955555, 0xFF800001, 0x7F955555, 0x7F800001, 0x7F955555, 0x7FD55555, 0xFFC00000,
    0xBF800000, 0xFF800001}
set v2 = {0xFF800001, 0x7FC00000, 0x7F955555, 0xFF800001, 0x7FD55555, 0xFFC00000, 0, 0x7F800000,
    0x3F800000, 0x3F800000}
run
expect v10 == {0xFFC00000, 0xFFD55555, 0x7FC00001, 0xFFD55555, 0xFFC00001, 0xFFD55555, 0xFFD55555, 0x7FC00000,
    0x40000000, 0x7FC00001}

case v_cvt_f32_f16_sdwa-special-denorm
# measured: pantheonsim, asm_nan2.gfx1030.card.txt
arch gfx1030
wave 32
asm v_cvt_f32_f16_sdwa v10, v1 dst_sel:DWORD dst_unused:UNUSED_PRESERVE src0_sel:WORD_0
asm s_endpgm
set mode = 0x1F0
set v1 = {0x00007D55, 0x0000FC01, 0x0000FC00, 0x00007C00, 0x00008000, 0x00007F55, 0, 0x0000BC00}
run
expect v10 == {0x7FAAA000, 0xFF802000, 0xFF800000, 0x7F800000, 0x80000000, 0x7FEAA000, 0, 0xBF800000}

case v_cvt_f32_f16_dpp-special-denorm
# measured: pantheonsim, asm_nan2.gfx1030.card.txt
arch gfx1030
wave 32
asm v_cvt_f32_f16_dpp v10, v1 quad_perm:[0,1,2,3]
asm s_endpgm
set mode = 0x1F0
set v1 = {0x00007C01, 0x00007D55, 0x0000FE00, 0, 0x0000BC00, 0x00007F55, 0x00008000, 0x00007C00}
run
expect v10 == {0x7F802000, 0x7FAAA000, 0xFFC00000, 0, 0xBF800000, 0x7FEAA000, 0x80000000, 0x7F800000}
