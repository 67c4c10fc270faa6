# gfx1030: salu-compare. See ../README.md for where the values come from.

case s_bitcmp0_b32-1
arch gfx1030
wave 32
words 0xBF0C0800 # s_bitcmp0_b32 s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xBF0C0901 # s_bitcmp0_b32 s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xBF0C0A02 # s_bitcmp0_b32 s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBF0C0B03 # s_bitcmp0_b32 s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF0C0C04 # s_bitcmp0_b32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF0C0D05 # s_bitcmp0_b32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF0C0E06 # s_bitcmp0_b32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF0C0F07 # s_bitcmp0_b32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0x2BD5, 0x800000, 0x800000, 0x55555555, 0xFFFFFF80, 0xF5208000, 0xFFFFFFFF, 0x7FFFFFC0}
set s[8:15] = {7, 0, 0x10, 0x27, 0x1B, 0xB845081F, 0x1F, 0x1B}
run
expect s[24:31] == {0, 1, 1, 1, 0, 0, 0, 0}
expect scc == 0

case s_bitcmp0_b64-1
arch gfx1030
wave 32
words 0xBF0E1202 # s_bitcmp0_b64 s[2:3], s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0xBF0E1304 # s_bitcmp0_b64 s[4:5], s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0xBF0E1406 # s_bitcmp0_b64 s[6:7], s20
words 0x85248081 # s_cselect_b32 s36, 1, 0
words 0xBF0E1508 # s_bitcmp0_b64 s[8:9], s21
words 0x85258081 # s_cselect_b32 s37, 1, 0
words 0xBF0E160A # s_bitcmp0_b64 s[10:11], s22
words 0x85268081 # s_cselect_b32 s38, 1, 0
words 0xBF0E170C # s_bitcmp0_b64 s[12:13], s23
words 0x85278081 # s_cselect_b32 s39, 1, 0
words 0xBF0E180E # s_bitcmp0_b64 s[14:15], s24
words 0x85288081 # s_cselect_b32 s40, 1, 0
words 0xBF0E1910 # s_bitcmp0_b64 s[16:17], s25
words 0x85298081 # s_cselect_b32 s41, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0xFFFFFFFF, 0xFFFFFFFF, 0xD0108635, 0x14D6AE64, 0xDCBD882A, 0x2EC, 0x1F05F87C, 0x993EE135}
set s[10:17] = {0xF6F79675, 0xB437F499, 0x19B2D0D8, 0x6849, 1, 0x80000000, 0xD1FD1C9E, 0x4EEB74D5}
set s[18:25] = {7, 0x18, 0, 0xE, 0x8D6022D9, 0x21, 0xFFFFFFFF, 0xC6A90D42}
run
expect s[34:41] == {0, 1, 1, 0, 0, 1, 0, 0}
expect scc == 0

case s_bitcmp1_b32-1
arch gfx1030
wave 32
words 0xBF0D0C04 # s_bitcmp1_b32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF0D0D05 # s_bitcmp1_b32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF0D0E06 # s_bitcmp1_b32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF0D0F07 # s_bitcmp1_b32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF0D1008 # s_bitcmp1_b32 s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0xBF0D1109 # s_bitcmp1_b32 s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF0D120A # s_bitcmp1_b32 s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0xBF0D130B # s_bitcmp1_b32 s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0xFFFFFFFF, 0xFFFFFFFF, 0x8B1AEFCD, 0xD5B05600, 0x720DE448, 0, 0xFFFFFFFF, 0xFF}
set s[12:19] = {3, 0x1F, 0x3F, 0x1D, 0x3F, 0x8271B468, 0x21, 0x31}
run
expect s[28:35] == {1, 1, 1, 0, 0, 0, 1, 0}
expect scc == 0

case s_bitcmp1_b64-1
arch gfx1030
wave 32
words 0xBF0F1000 # s_bitcmp1_b64 s[0:1], s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0xBF0F1102 # s_bitcmp1_b64 s[2:3], s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF0F1204 # s_bitcmp1_b64 s[4:5], s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0xBF0F1306 # s_bitcmp1_b64 s[6:7], s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0xBF0F1408 # s_bitcmp1_b64 s[8:9], s20
words 0x85248081 # s_cselect_b32 s36, 1, 0
words 0xBF0F150A # s_bitcmp1_b64 s[10:11], s21
words 0x85258081 # s_cselect_b32 s37, 1, 0
words 0xBF0F160C # s_bitcmp1_b64 s[12:13], s22
words 0x85268081 # s_cselect_b32 s38, 1, 0
words 0xBF0F170E # s_bitcmp1_b64 s[14:15], s23
words 0x85278081 # s_cselect_b32 s39, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0xCF0C577C, 0xE7B95E32, 0xFFFFFFFE, 0xFFFFFFFF, 0xEE84D6F, 0xC6330C50, 0x528B420A, 0x2383A7}
set s[8:15] = {0x8C45C5F8, 0x4F1499CD, 0x2CA79C48, 0x4E2B7BEB, 0xFF, 0, 0xC9F2820, 0xA5AD2826}
set s[16:23] = {0x36, 0xF2E45332, 0x13, 0x34, 0x13, 0x3B, 0xA, 0x3B}
run
expect s[32:39] == {0, 1, 1, 0, 0, 1, 0, 0}
expect scc == 0

case s_cmp_eq_i32-3
arch gfx1030
wave 32
words 0xBF00FF02 0x29B8313E # s_cmp_eq_i32 s2, 0x29b8313e
words 0xBF810000 # s_endpgm
set scc = 1
set s2 = 0xFFFFFF80
run
expect scc == 0

case s_cmp_eq_u32-1
arch gfx1030
wave 32
words 0xBF060C04 # s_cmp_eq_u32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF060D05 # s_cmp_eq_u32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF060E06 # s_cmp_eq_u32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF060F07 # s_cmp_eq_u32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF061008 # s_cmp_eq_u32 s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0xBF061109 # s_cmp_eq_u32 s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF06120A # s_cmp_eq_u32 s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0xBF06130B # s_cmp_eq_u32 s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0xFFFFFFE5, 0x1000000, 0x2BA6D, 0x19CF73FC, 0x10000, 0xFFC8A750, 0xE256760, 0x4963B11B}
set s[12:19] = {0x41BD8C00, 0x1000000, 0x2BA6D, 0xE6308C04, 2, 0x2D880DD7, 0x1000000, 0xAAAAAAAA}
run
expect s[28:35] == {0, 1, 1, 0, 0, 0, 0, 0}
expect scc == 0

case s_cmp_eq_u64-1
arch gfx1030
wave 64
words 0xBF121606 # s_cmp_eq_u64 s[6:7], s[22:23]
words 0x852E8081 # s_cselect_b32 s46, 1, 0
words 0xBF121808 # s_cmp_eq_u64 s[8:9], s[24:25]
words 0x852F8081 # s_cselect_b32 s47, 1, 0
words 0xBF121A0A # s_cmp_eq_u64 s[10:11], s[26:27]
words 0x85308081 # s_cselect_b32 s48, 1, 0
words 0xBF121C0C # s_cmp_eq_u64 s[12:13], s[28:29]
words 0x85318081 # s_cselect_b32 s49, 1, 0
words 0xBF121E0E # s_cmp_eq_u64 s[14:15], s[30:31]
words 0x85328081 # s_cselect_b32 s50, 1, 0
words 0xBF122010 # s_cmp_eq_u64 s[16:17], s[32:33]
words 0x85338081 # s_cselect_b32 s51, 1, 0
words 0xBF122212 # s_cmp_eq_u64 s[18:19], s[34:35]
words 0x85348081 # s_cselect_b32 s52, 1, 0
words 0xBF122414 # s_cmp_eq_u64 s[20:21], s[36:37]
words 0x85358081 # s_cselect_b32 s53, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[6:13] = {0, 0, 0, 0x43D9D17B, 0, 0x80000000, 0x2DABE523, 0x91D5D9CC}
set s[14:21] = {0, 0x228983E3, 0x5BFBB634, 0x2719B46, 0x8AB1E3BB, 0xBA76A2A, 0xFFFFFFFF, 0xFFFFFFFF}
set s[22:29] = {0, 0, 0, 0x43D9D17B, 0, 0x80000000, 0x80000000, 0}
set s[30:37] = {0xACBE7DC1, 0x1A4710DD, 0x80, 0, 0, 0x80000000, 0x74F881A6, 0xAF0E2685}
run
expect s[46:53] == {1, 1, 1, 0, 0, 0, 0, 0}
expect scc == 0

case s_cmp_ge_i32-1
arch gfx1030
wave 32
words 0xBF030800 # s_cmp_ge_i32 s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xBF030901 # s_cmp_ge_i32 s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xBF030A02 # s_cmp_ge_i32 s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBF030B03 # s_cmp_ge_i32 s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF030C04 # s_cmp_ge_i32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF030D05 # s_cmp_ge_i32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF030E06 # s_cmp_ge_i32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF030F07 # s_cmp_ge_i32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0x10000, 0x2357BC00, 0x35000000, 0, 0xFFFFFFFF, 0xFFFFFF5F, 0x55555555, 0x80000001}
set s[8:15] = {0xFFFF, 0x1CD60000, 0xFFFFC078, 0, 0xFF, 0x7FFFFFFF, 0xFF800000, 0xE22F993F}
run
expect s[24:31] == {1, 1, 1, 1, 0, 0, 1, 0}
expect scc == 0

case s_cmp_ge_u32-1
arch gfx1030
wave 32
words 0xBF090A02 # s_cmp_ge_u32 s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBF090B03 # s_cmp_ge_u32 s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF090C04 # s_cmp_ge_u32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF090D05 # s_cmp_ge_u32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF090E06 # s_cmp_ge_u32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF090F07 # s_cmp_ge_u32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF091008 # s_cmp_ge_u32 s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0xBF091109 # s_cmp_ge_u32 s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[2:9] = {0x800000, 0x7CDE6EC2, 0xAAAAAAAA, 0xAAAAAAAA, 0xFFFF, 0, 0xFFFFFFFF, 2}
set s[10:17] = {0xFFFFFFFE, 0x7CDE6EC2, 0xAAAAAAAA, 0xC2F7FBA8, 0xFF800000, 0, 0xDFDE6699, 0xF2FCFBE9}
run
expect s[26:33] == {0, 1, 1, 0, 0, 1, 1, 0}
expect scc == 0

case s_cmp_gt_i32-1
arch gfx1030
wave 64
words 0xBF020800 # s_cmp_gt_i32 s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xBF020901 # s_cmp_gt_i32 s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xBF020A02 # s_cmp_gt_i32 s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBF020B03 # s_cmp_gt_i32 s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF020C04 # s_cmp_gt_i32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF020D05 # s_cmp_gt_i32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF020E06 # s_cmp_gt_i32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF020F07 # s_cmp_gt_i32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0x7FFFFF, 0x311FEB0C, 0x1000001, 4, 0xE58933EC, 0x800000, 0x80, 0xEC900000}
set s[8:15] = {0xFFFFFFFF, 0xB944B8F, 0xFEFFFFFF, 0xFFFF, 0xFFFF, 0xFF800000, 0x7F, 0xFFFF}
run
expect s[24:31] == {1, 1, 1, 0, 0, 1, 1, 0}
expect scc == 0

case s_cmp_gt_u32-1
arch gfx1030
wave 64
words 0xBF080A02 # s_cmp_gt_u32 s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBF080B03 # s_cmp_gt_u32 s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF080C04 # s_cmp_gt_u32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF080D05 # s_cmp_gt_u32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF080E06 # s_cmp_gt_u32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF080F07 # s_cmp_gt_u32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF081008 # s_cmp_gt_u32 s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0xBF081109 # s_cmp_gt_u32 s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0xF659AE5E, 0x145593E3, 0xFFFFFFFF, 5, 0xF7AB2E97, 0x27E1F3E8, 0x4BEB1965, 0xFFFF}
set s[10:17] = {0xFFFFFFFE, 0x80, 0xFFFFD3D3, 0xA5BBBFCE, 0xF7AB2E97, 0xA7E1F3E8, 0xFFFFFFFE, 0xF19A4EE1}
run
expect s[26:33] == {0, 1, 1, 0, 0, 0, 0, 0}
expect scc == 0

case s_cmp_le_i32-1
arch gfx1030
wave 32
words 0xBF050C04 # s_cmp_le_i32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF050D05 # s_cmp_le_i32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF050E06 # s_cmp_le_i32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF050F07 # s_cmp_le_i32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF051008 # s_cmp_le_i32 s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0xBF051109 # s_cmp_le_i32 s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF05120A # s_cmp_le_i32 s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0xBF05130B # s_cmp_le_i32 s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0x80, 0xAAAAAAAA, 0x8FDB0580, 0x6ED1832C, 0x7FFFFFC0, 0x9DA359E2, 0xD7128A9E, 0x1000003}
set s[12:19] = {0xFFFFFF7F, 0x55555556, 0x8FDB0580, 0x3B480000, 0x5EA4D2EB, 0xD69CFA52, 0x3D91, 0x81000003}
run
expect s[28:35] == {0, 1, 1, 0, 0, 1, 1, 0}
expect scc == 0

case s_cmp_le_u32-3
arch gfx1030
wave 32
words 0xBF0BFF06 0x7E9CA834 # s_cmp_le_u32 s6, 0x7e9ca834
words 0xBF810000 # s_endpgm
set scc = 0
set s6 = 0x1000003
run
expect scc == 1

case s_cmp_lg_i32-1
arch gfx1030
wave 64
words 0xBF010E06 # s_cmp_lg_i32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF010F07 # s_cmp_lg_i32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF011008 # s_cmp_lg_i32 s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0xBF011109 # s_cmp_lg_i32 s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF01120A # s_cmp_lg_i32 s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0xBF01130B # s_cmp_lg_i32 s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0xBF01140C # s_cmp_lg_i32 s12, s20
words 0x85248081 # s_cselect_b32 s36, 1, 0
words 0xBF01150D # s_cmp_lg_i32 s13, s21
words 0x85258081 # s_cselect_b32 s37, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[6:13] = {0x3CBB7, 0xFFFFFF80, 0xFF800000, 0xB08FBC5C, 0, 0xFFFFFFFF, 0x80000001, 0xBE8C5069}
set s[14:21] = {0xAAAAAAAA, 0x6B1B2A8F, 0x286B, 0x665C625A, 0, 0xD9B21132, 0xD4000000, 0xBE8C5069}
run
expect s[30:37] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_cmp_lg_u32-2
arch gfx1030
wave 32
words 0xBF07C804 # s_cmp_lg_u32 s4, -8
words 0xBF810000 # s_endpgm
set scc = 0
set s4 = 0xD625C7F4
run
expect scc == 1

case s_cmp_lg_u64-1
arch gfx1030
wave 32
words 0xBF131202 # s_cmp_lg_u64 s[2:3], s[18:19]
words 0x852A8081 # s_cselect_b32 s42, 1, 0
words 0xBF131404 # s_cmp_lg_u64 s[4:5], s[20:21]
words 0x852B8081 # s_cselect_b32 s43, 1, 0
words 0xBF131606 # s_cmp_lg_u64 s[6:7], s[22:23]
words 0x852C8081 # s_cselect_b32 s44, 1, 0
words 0xBF131808 # s_cmp_lg_u64 s[8:9], s[24:25]
words 0x852D8081 # s_cselect_b32 s45, 1, 0
words 0xBF131A0A # s_cmp_lg_u64 s[10:11], s[26:27]
words 0x852E8081 # s_cselect_b32 s46, 1, 0
words 0xBF131C0C # s_cmp_lg_u64 s[12:13], s[28:29]
words 0x852F8081 # s_cselect_b32 s47, 1, 0
words 0xBF131E0E # s_cmp_lg_u64 s[14:15], s[30:31]
words 0x85308081 # s_cselect_b32 s48, 1, 0
words 0xBF132010 # s_cmp_lg_u64 s[16:17], s[32:33]
words 0x85318081 # s_cselect_b32 s49, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[2:9] = {0x45CC21C9, 0xB78A, 0xED4B890E, 0x777933A, 0x759885E8, 0xEEE6CEE6, 0x418C480F, 0x540B4867}
set s[10:17] = {0x80000000, 0, 0x55555555, 0x55555555, 0x75E33D4, 0, 0x2B13A634, 0x8E6A39FF}
set s[18:25] = {0x45CC21C9, 0xB78A, 1, 0, 0xED515D40, 0xB2AA3B95, 0xFFFFFFFF, 0xFFFFFFFF}
set s[26:33] = {0x80000000, 0, 0xFFFB4E99, 0xFFFFFFFF, 0xFC8FD105, 0xFFFFFFFF, 0x2B13A634, 0x8E6A39FF}
run
expect s[42:49] == {0, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_cmp_lt_i32-1
arch gfx1030
wave 32
words 0xBF040A02 # s_cmp_lt_i32 s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBF040B03 # s_cmp_lt_i32 s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF040C04 # s_cmp_lt_i32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF040D05 # s_cmp_lt_i32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF040E06 # s_cmp_lt_i32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF040F07 # s_cmp_lt_i32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF041008 # s_cmp_lt_i32 s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0xBF041109 # s_cmp_lt_i32 s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[2:9] = {0x1000001, 0xDFA0B632, 0x4D78000, 0x1000001, 0x7FF83561, 0x187403A3, 0xBC4FD020, 0xFFFFFF}
set s[10:17] = {0xDE7D6C67, 0x49103CB4, 0xA9651FF, 0x1000003, 0x80000001, 0x8000, 0x3B008E08, 0xAAAAAAAA}
run
expect s[26:33] == {0, 1, 1, 1, 0, 0, 1, 0}
expect scc == 0

case s_cmp_lt_u32-1
arch gfx1030
wave 64
words 0xBF0A0A02 # s_cmp_lt_u32 s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBF0A0B03 # s_cmp_lt_u32 s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF0A0C04 # s_cmp_lt_u32 s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF0A0D05 # s_cmp_lt_u32 s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF0A0E06 # s_cmp_lt_u32 s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF0A0F07 # s_cmp_lt_u32 s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF0A1008 # s_cmp_lt_u32 s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0xBF0A1109 # s_cmp_lt_u32 s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0, 0x25C9D91A, 0xF730E, 0x6F193B3, 0x5F35A857, 0xFFFFFFFF, 0x39865CB0, 0x2A69E91C}
set s[10:17] = {0x517FD46A, 0x2C5A8245, 0xAAAAAAAA, 0x86F193B3, 0x15F80000, 0x6AE69047, 0xAAAAAAAA, 0x2A69E91C}
run
expect s[26:33] == {1, 1, 1, 1, 0, 0, 1, 0}
expect scc == 0
