# A first look: 32 lanes part at an `if`, and each side does something that GPUs get wrong.
#
#     float x = lane;
#     if (lane < 12) { x = 1 + x / 4096; x = fma(x, x, -1); }
#     else           { x = x * 0x1p-140; }
#     out[lane] = x;

echo Welcome. The 32 lanes of this wave are about to part at an `if`.
echo `s` steps and `S` steps back: watch EXEC, above. `?` lists every key.
echo `d` finds where your GPU diverges. Try it, then `M` for host floats and `d` again.

arch gfx1030
wave 32
asm v_cvt_f32_u32 v1, v0
asm v_cmp_gt_u32 vcc_lo, 12, v0
asm s_and_saveexec_b32 s4, vcc_lo
asm s_xor_b32 s4, exec_lo, s4
asm s_cbranch_execz .Lelse
asm     v_fma_f32 v2, v1, s0, 1.0
asm     v_fma_f32 v2, v2, v2, -1.0      # the product is inexact, so it matters that this rounds once
asm .Lelse:
asm s_andn2_saveexec_b32 s4, s4
asm s_cbranch_execz .Lend
asm     v_mul_f32 v2, s1, v1            # a denormal, which many devices flush to zero
asm .Lend:
asm s_or_b32 exec_lo, exec_lo, s4
asm v_lshlrev_b32 v3, 2, v0
asm buffer_store_dword v2, v3, s[8:11], 0 offen
asm s_endpgm

buffer out 128
set s[8:11] = vsharp(out)
set s0 = 0x1p-12
set s1 = 0x1p-140
set mode = 0x1F0                        # keep f32 denormals
run

expect v2.f32 == (lane < 12 ? lane * 0x1p-11 + lane * lane * 0x1p-24 : lane * 0x1p-140)
expect out.f32[1] == 0x1.0008p-11
expect out.f32[16] == 0x1p-136
