# gfx1030: salu-sopk. See ../README.md for where the values come from.

case s_addk_i32-1
arch gfx1030
wave 32
words 0xB780D648 # s_addk_i32 s0, 0xd648
words 0x85088081 # s_cselect_b32 s8, 1, 0
words 0xB7817FFF # s_addk_i32 s1, 0x7fff
words 0x85098081 # s_cselect_b32 s9, 1, 0
words 0xB78258BF # s_addk_i32 s2, 0x58bf
words 0x850A8081 # s_cselect_b32 s10, 1, 0
words 0xB7830000 # s_addk_i32 s3, 0x0
words 0x850B8081 # s_cselect_b32 s11, 1, 0
words 0xB784FFFF # s_addk_i32 s4, 0xffff
words 0x850C8081 # s_cselect_b32 s12, 1, 0
words 0xB7850004 # s_addk_i32 s5, 0x4
words 0x850D8081 # s_cselect_b32 s13, 1, 0
words 0xB786FFFF # s_addk_i32 s6, 0xffff
words 0x850E8081 # s_cselect_b32 s14, 1, 0
words 0xB787C5F5 # s_addk_i32 s7, 0xc5f5
words 0x850F8081 # s_cselect_b32 s15, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {0x80004AA2, 0x7FFFEB72, 0x7FFFC796, 0x9E5A50BB, 3, 0x800000, 0xFFFFFF80, 0xFFFFFFFC}
run
expect s[0:7] == {0x800020EA, 0x80006B71, 0x80002055, 0x9E5A50BB, 2, 0x800004, 0xFFFFFF7F, 0xFFFFC5F1}
expect s[8:15] == {0, 1, 1, 0, 0, 0, 0, 0}
expect scc == 0

case s_cmovk_i32-1
arch gfx1030
wave 32
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xB1048000 # s_cmovk_i32 s4, 0x8000
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xB105503B # s_cmovk_i32 s5, 0x503b
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xB1068001 # s_cmovk_i32 s6, 0x8001
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xB1078000 # s_cmovk_i32 s7, 0x8000
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xB1080000 # s_cmovk_i32 s8, 0x0
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xB109D400 # s_cmovk_i32 s9, 0xd400
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xB10A771A # s_cmovk_i32 s10, 0x771a
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xB10B8000 # s_cmovk_i32 s11, 0x8000
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0x50002, 0x9000A, 0x90002, 0x30004, 0xD0009, 0xB000D, 0xD0004, 0xB000B}
run
expect s[4:11] == {0x50002, 0x503B, 0x90002, 0xFFFF8000, 0xD0009, 0xFFFFD400, 0xD0004, 0xFFFF8000}
expect scc == 1

case s_cmpk_eq_i32-2
arch gfx1030
wave 32
words 0xB182C800 # s_cmpk_eq_i32 s2, 0xc800
words 0xBF810000 # s_endpgm
set scc = 0
set s2 = 0xFFFFC800
run
expect scc == 1

case s_cmpk_eq_u32-2
arch gfx1030
wave 32
words 0xB480FD8B # s_cmpk_eq_u32 s0, 0xfd8b
words 0xBF810000 # s_endpgm
set scc = 1
set s0 = 0xFFFFFD8B
run
expect scc == 0

case s_cmpk_ge_i32-1
arch gfx1030
wave 64
words 0xB3042A8E # s_cmpk_ge_i32 s4, 0x2a8e
words 0x85148081 # s_cselect_b32 s20, 1, 0
words 0xB3050080 # s_cmpk_ge_i32 s5, 0x80
words 0x85158081 # s_cselect_b32 s21, 1, 0
words 0xB3068000 # s_cmpk_ge_i32 s6, 0x8000
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xB30713C7 # s_cmpk_ge_i32 s7, 0x13c7
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xB3080100 # s_cmpk_ge_i32 s8, 0x100
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xB309FFF9 # s_cmpk_ge_i32 s9, 0xfff9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xB30AFFFE # s_cmpk_ge_i32 s10, 0xfffe
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xB30B60CA # s_cmpk_ge_i32 s11, 0x60ca
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0xFFFF, 0x78182, 3, 0x18C, 0xFFFFFFD8, 0xFFF8, 0xFFFF6605, 0xFFFFFF5D}
run
expect s[20:27] == {1, 1, 1, 0, 0, 1, 0, 0}
expect scc == 0

case s_cmpk_ge_u32-1
arch gfx1030
wave 32
words 0xB6022428 # s_cmpk_ge_u32 s2, 0x2428
words 0x85128081 # s_cselect_b32 s18, 1, 0
words 0xB6035555 # s_cmpk_ge_u32 s3, 0x5555
words 0x85138081 # s_cselect_b32 s19, 1, 0
words 0xB60400FF # s_cmpk_ge_u32 s4, 0xff
words 0x85148081 # s_cselect_b32 s20, 1, 0
words 0xB6050100 # s_cmpk_ge_u32 s5, 0x100
words 0x85158081 # s_cselect_b32 s21, 1, 0
words 0xB606FFD4 # s_cmpk_ge_u32 s6, 0xffd4
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xB6070003 # s_cmpk_ge_u32 s7, 0x3
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xB608D1DD # s_cmpk_ge_u32 s8, 0xd1dd
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xB6092BE5 # s_cmpk_ge_u32 s9, 0x2be5
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0x2427, 0x5555, 0x7BE86370, 0xFFFF, 0xFFD3, 0x8000, 0xFFFFD1DD, 0x109}
run
expect s[18:25] == {0, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_cmpk_gt_i32-1
arch gfx1030
wave 32
words 0xB2860080 # s_cmpk_gt_i32 s6, 0x80
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xB2870080 # s_cmpk_gt_i32 s7, 0x80
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xB2888000 # s_cmpk_gt_i32 s8, 0x8000
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xB2897A02 # s_cmpk_gt_i32 s9, 0x7a02
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xB28A8000 # s_cmpk_gt_i32 s10, 0x8000
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xB28B8000 # s_cmpk_gt_i32 s11, 0x8000
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xB28CA000 # s_cmpk_gt_i32 s12, 0xa000
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xB28DFFFF # s_cmpk_gt_i32 s13, 0xffff
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[6:13] = {0xA0000000, 0x81, 0x8000, 0x7A02, 0xF8000000, 0x1DCE04, 0xFFFFA001, 0xFFFF7FFF}
run
expect s[22:29] == {0, 1, 1, 0, 0, 1, 1, 0}
expect scc == 0

case s_cmpk_gt_u32-1
arch gfx1030
wave 32
words 0xB5847FFF # s_cmpk_gt_u32 s4, 0x7fff
words 0x85148081 # s_cselect_b32 s20, 1, 0
words 0xB5858000 # s_cmpk_gt_u32 s5, 0x8000
words 0x85158081 # s_cselect_b32 s21, 1, 0
words 0xB5868824 # s_cmpk_gt_u32 s6, 0x8824
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xB587DB26 # s_cmpk_gt_u32 s7, 0xdb26
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xB5880000 # s_cmpk_gt_u32 s8, 0x0
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xB5890002 # s_cmpk_gt_u32 s9, 0x2
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xB58A00FF # s_cmpk_gt_u32 s10, 0xff
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xB58B0001 # s_cmpk_gt_u32 s11, 0x1
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0x4A4, 0xFFFF8000, 0xFFFF8824, 0xFFFFDB27, 0, 0x7FFF, 0xFE, 1}
run
expect s[20:27] == {0, 1, 1, 1, 0, 1, 0, 0}
expect scc == 0

case s_cmpk_le_i32-1
arch gfx1030
wave 32
words 0xB4060080 # s_cmpk_le_i32 s6, 0x80
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xB4070CCC # s_cmpk_le_i32 s7, 0xccc
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xB40879FA # s_cmpk_le_i32 s8, 0x79fa
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xB4090790 # s_cmpk_le_i32 s9, 0x790
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xB40A8549 # s_cmpk_le_i32 s10, 0x8549
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xB40BEB1B # s_cmpk_le_i32 s11, 0xeb1b
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xB40C0855 # s_cmpk_le_i32 s12, 0x855
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xB40D0009 # s_cmpk_le_i32 s13, 0x9
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[6:13] = {0xE8000000, 0xCCC, 0x79FA, 0x790, 0xFFFFC1A1, 0xFFFF2500, 0xFFFFFEEE, 0x10000}
run
expect s[22:29] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_cmpk_le_u32-2
arch gfx1030
wave 32
words 0xB700FFFE # s_cmpk_le_u32 s0, 0xfffe
words 0xBF810000 # s_endpgm
set scc = 0
set s0 = 0x8000
run
expect scc == 1

case s_cmpk_lg_i32-3
arch gfx1030
wave 32
words 0xB2020367 # s_cmpk_lg_i32 s2, 0x367
words 0xBF810000 # s_endpgm
set scc = 1
set s2 = 0x367
run
expect scc == 0

case s_cmpk_lg_u32-1
arch gfx1030
wave 64
words 0xB5040002 # s_cmpk_lg_u32 s4, 0x2
words 0x85148081 # s_cselect_b32 s20, 1, 0
words 0xB505D5E2 # s_cmpk_lg_u32 s5, 0xd5e2
words 0x85158081 # s_cselect_b32 s21, 1, 0
words 0xB506FB6D # s_cmpk_lg_u32 s6, 0xfb6d
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xB5075555 # s_cmpk_lg_u32 s7, 0x5555
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xB508820C # s_cmpk_lg_u32 s8, 0x820c
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xB5090100 # s_cmpk_lg_u32 s9, 0x100
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xB50A1000 # s_cmpk_lg_u32 s10, 0x1000
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xB50B58B2 # s_cmpk_lg_u32 s11, 0x58b2
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {2, 0xFFFFA4FE, 0xFFFFFB6D, 0xFFFF8000, 0x820C, 0xFF0AC32E, 0x1000, 0x58B2}
run
expect s[20:27] == {0, 1, 1, 1, 0, 1, 0, 0}
expect scc == 0

case s_cmpk_lt_i32-2
arch gfx1030
wave 32
words 0xB3800080 # s_cmpk_lt_i32 s0, 0x80
words 0xBF810000 # s_endpgm
set scc = 0
set s0 = 0xFFFFFF9C
run
expect scc == 1

case s_cmpk_lt_u32-1
arch gfx1030
wave 32
words 0xB6800000 # s_cmpk_lt_u32 s0, 0x0
words 0x85108081 # s_cselect_b32 s16, 1, 0
words 0xB681100B # s_cmpk_lt_u32 s1, 0x100b
words 0x85118081 # s_cselect_b32 s17, 1, 0
words 0xB682AAAA # s_cmpk_lt_u32 s2, 0xaaaa
words 0x85128081 # s_cselect_b32 s18, 1, 0
words 0xB683FFFF # s_cmpk_lt_u32 s3, 0xffff
words 0x85138081 # s_cselect_b32 s19, 1, 0
words 0xB6840000 # s_cmpk_lt_u32 s4, 0x0
words 0x85148081 # s_cselect_b32 s20, 1, 0
words 0xB6850034 # s_cmpk_lt_u32 s5, 0x34
words 0x85158081 # s_cselect_b32 s21, 1, 0
words 0xB6860100 # s_cmpk_lt_u32 s6, 0x100
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xB6871951 # s_cmpk_lt_u32 s7, 0x1951
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {1, 0x115, 0x4A38, 0xFFFF, 0, 0x14DB1B24, 0x100, 0x1951}
run
expect s[16:23] == {0, 1, 1, 0, 0, 0, 0, 0}
expect scc == 0

case s_movk_i32-3
arch gfx1030
wave 32
words 0xB000FFFC # s_movk_i32 s0, 0xfffc
words 0xBF810000 # s_endpgm
set scc = 1
set s0 = 0x40001
run
expect s0 == 0xFFFFFFFC
expect scc == 1

case s_mulk_i32-1
arch gfx1030
wave 32
words 0xB80261BC # s_mulk_i32 s2, 0x61bc
words 0xB8037D2F # s_mulk_i32 s3, 0x7d2f
words 0xB8049F44 # s_mulk_i32 s4, 0x9f44
words 0xB8051462 # s_mulk_i32 s5, 0x1462
words 0xB8061600 # s_mulk_i32 s6, 0x1600
words 0xB807215B # s_mulk_i32 s7, 0x215b
words 0xB80800FF # s_mulk_i32 s8, 0xff
words 0xB8091794 # s_mulk_i32 s9, 0x1794
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0xFFFFFF80, 0xFFFFFFFF, 0xFFFFFF80, 0xFFFF, 0xFFFFFF, 0xFF800000, 0x1000003, 0x37BC9E87}
run
expect s[2:9] == {0xFFCF2200, 0xFFFF82D1, 0x305E00, 0x1461EB9E, 0xFFFFEA00, 0x52800000, 0xFF0002FD, 0x2B49C70C}
expect scc == 0
