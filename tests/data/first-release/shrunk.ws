# step 0, pc 0x0: v_mul_f32_e32 v3, v2, v2: v3 differs in lane 0: wrong result
# To see it: wavestep diverge FILE
arch gfx700
wave 64
threads 1
asm v_mul_f32_e32 v3, v2, v2
asm s_endpgm
mistranslate 0 v_add_f32_e32 v3, v2, v2
set v2[0] = 0x3F800000
run
expect v3[0] == 0x3F800000
