# Opcodes that end, jump, wait or only matter to hardware, by AMD's definitions.

case hints-and-events-change-no-register
arch gfx1013
wave 32
asm s_version 4
asm s_waitcnt_vmcnt s0, 0
asm s_waitcnt_expcnt s0, 0
asm s_waitcnt_lgkmcnt s0, 0
asm s_wait_idle
asm s_wakeup
asm s_sleep 1
asm s_icache_inv
asm s_dcache_inv
asm s_gl1_inv
asm s_dcache_discard s[0:1], 0
asm s_dcache_discard_x2 s[0:1], 0
asm s_atc_probe 0, s[0:1], 0
asm s_atc_probe_buffer 0, s[0:3], 0
asm buffer_gl1_inv
asm s_incperflevel 1
asm s_decperflevel 1
asm v_nop
asm v_pipeflush
asm v_clrexcp
asm ds_nop
asm s_sendmsg sendmsg(MSG_INTERRUPT)
asm s_sendmsghalt sendmsg(MSG_INTERRUPT)
asm s_sethalt 0
asm s_trap 3
asm s_ttracedata
asm s_ttracedata_imm 1
asm ds_gws_init v0 gds
asm ds_gws_sema_v gds
asm ds_gws_sema_p gds
asm ds_gws_sema_br v0 gds
asm ds_gws_sema_release_all gds
asm ds_gws_barrier v0 gds
asm s_cbranch_cdbgsys end
asm s_cbranch_cdbguser end
asm s_cbranch_cdbgsys_or_user end
asm s_cbranch_cdbgsys_and_user end
asm s_mov_b32 s4, 1
asm end:
asm s_endpgm_saved
asm s_mov_b32 s4, 2
asm s_endpgm
set s[0:3] = {10, 11, 12, 13}
set scc = 1
run
expect s[0:4] == {10, 11, 12, 13, 1}
expect v0 == lane
expect scc == 1

case an-ordered-end
arch gfx1030
asm s_endpgm_ordered_ps_done
asm s_mov_b32 s4, 2
asm s_endpgm
run
expect s4 == 0

case only-an-odd-operand-kills
arch gfx700
asm s_dcache_inv_vol
asm buffer_wbinvl1
asm buffer_wbinvl1_vol
asm s_setkill 0
asm s_mov_b32 s4, 1
asm s_setkill 1
asm s_mov_b32 s4, 2
asm s_endpgm
run
expect s4 == 1

case return-from-a-trap
arch gfx1030
asm s_getpc_b64 s[0:1]
asm s_add_u32 s0, s0, 12
asm s_rfe_b64 s[0:1]
asm s_add_u32 s2, s2, 1
asm s_add_u32 s2, s2, 2
asm s_endpgm
run
expect s2 == 2

case fork-to-an-address
# The lanes that stay are the smaller side, so they run first.
arch gfx700
asm s_getpc_b64 s[24:25]
asm s_add_u32 s24, s24, 20
asm s_cbranch_g_fork s[22:23], s[24:25]
asm s_add_u32 s21, s21, 10
asm v_mov_b32 v1, s21
asm s_branch join
asm s_add_u32 s21, s21, 1
asm v_mov_b32 v1, s21
asm join:
asm s_cbranch_join s20
asm s_endpgm
set s[22:23] = ~0b101
run
expect v1 == {10, 11, 10, 11, 11}
