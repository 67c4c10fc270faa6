# An instruction that the guest has just stored is the one that runs, on both sides.
arch gfx1030
threads 1
asm s_getpc_b64 s[0:1]
asm from: v_mov_b32 v1, 0x7E040287  // v_mov_b32 v2, 7
asm v_mov_b32 v0, changed - from
asm global_store_dword v0, v1, s[0:1]
asm s_waitcnt_vscnt null, 0
asm s_icache_inv
asm changed: v_mov_b32 v2, 1
asm s_endpgm
run
expect v2[0] == 7
