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
asm     v_fma_f32 v2, v2, v2, -1.0
asm .Lelse:
asm s_andn2_saveexec_b32 s4, s4
asm s_cbranch_execz .Lend
asm     v_mul_f32 v2, s1, v1
asm .Lend:
asm s_or_b32 exec_lo, exec_lo, s4
asm v_lshlrev_b32 v3, 2, v0
asm buffer_store_dword v2, v3, s[8:11], 0 offen
asm s_endpgm
buffer out 128
set s[8:11] = vsharp(out)
set s0 = 0x1p-12
set s1 = 0x1p-140
set mode = 0x1F0
break v_mul_f32
display v2.f32[1]
step 3
set v1[1] = 8.0
patch 0x14 v_fma_f32 v2, v1, s0, 2.0
continue
why v2[1]
reverse-step
delete
run
expect out.f32[1] == 3.0078163
