# gfx1030: salu-sop1. See ../README.md for where the values come from.

case s_abs_i32-1
arch gfx1030
wave 64
words 0xBE883400 # s_abs_i32 s8, s0
words 0x85108081 # s_cselect_b32 s16, 1, 0
words 0xBE893401 # s_abs_i32 s9, s1
words 0x85118081 # s_cselect_b32 s17, 1, 0
words 0xBE8A3402 # s_abs_i32 s10, s2
words 0x85128081 # s_cselect_b32 s18, 1, 0
words 0xBE8B3403 # s_abs_i32 s11, s3
words 0x85138081 # s_cselect_b32 s19, 1, 0
words 0xBE8C3404 # s_abs_i32 s12, s4
words 0x85148081 # s_cselect_b32 s20, 1, 0
words 0xBE8D3405 # s_abs_i32 s13, s5
words 0x85158081 # s_cselect_b32 s21, 1, 0
words 0xBE8E3406 # s_abs_i32 s14, s6
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xBE8F3407 # s_abs_i32 s15, s7
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {0xFFFFFCFA, 0x2ED241B1, 0x31CD6543, 0, 0, 0xFFFFFFEC, 0x80, 0}
set s[8:15] = {0xF0005, 0xA000C, 0xA000E, 0xF000E, 0x1000A, 0x7000A, 0x60008, 0x5000F}
run
expect s[8:15] == {0x306, 0x2ED241B1, 0x31CD6543, 0, 0, 0x14, 0x80, 0}
expect s[16:23] == {1, 1, 1, 0, 0, 1, 1, 0}
expect scc == 0

case s_bcnt0_i32_b32-2
arch gfx1030
wave 32
words 0xBE820DC6 # s_bcnt0_i32_b32 s2, -6
words 0xBF810000 # s_endpgm
set scc = 1
set s2 = 0xF000D
run
expect s2 == 2
expect scc == 1

case s_bcnt0_i32_b64-2
arch gfx1030
wave 32
words 0xBE860EBB # s_bcnt0_i32_b64 s6, 59
words 0xBF810000 # s_endpgm
set scc = 1
set s6 = 0xE0002
run
expect s6 == 0x3B
expect scc == 1

case s_bcnt1_i32_b32-1
arch gfx1030
wave 32
words 0xBE8C0F04 # s_bcnt1_i32_b32 s12, s4
words 0x85148081 # s_cselect_b32 s20, 1, 0
words 0xBE8D0F05 # s_bcnt1_i32_b32 s13, s5
words 0x85158081 # s_cselect_b32 s21, 1, 0
words 0xBE8E0F06 # s_bcnt1_i32_b32 s14, s6
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xBE8F0F07 # s_bcnt1_i32_b32 s15, s7
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xBE900F08 # s_bcnt1_i32_b32 s16, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xBE910F09 # s_bcnt1_i32_b32 s17, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xBE920F0A # s_bcnt1_i32_b32 s18, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBE930F0B # s_bcnt1_i32_b32 s19, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0x943A0267, 0xFFFF, 0xAAAAAAAA, 0xAAAAAAAA, 0, 0x17E1B9, 0x7FFFFFC0, 0}
set s[12:19] = {0xE0008, 0x50006, 0x40005, 0xD000A, 0xD0002, 0x10005, 0x50009, 0xB000D}
run
expect s[12:19] == {0xD, 0x10, 0x10, 0x10, 0, 0xD, 0x19, 0}
expect s[20:27] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_bcnt1_i32_b64-1
arch gfx1030
wave 64
words 0xBE901000 # s_bcnt1_i32_b64 s16, s[0:1]
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xBE911002 # s_bcnt1_i32_b64 s17, s[2:3]
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xBE921004 # s_bcnt1_i32_b64 s18, s[4:5]
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBE931006 # s_bcnt1_i32_b64 s19, s[6:7]
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBE941008 # s_bcnt1_i32_b64 s20, s[8:9]
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBE95100A # s_bcnt1_i32_b64 s21, s[10:11]
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBE96100C # s_bcnt1_i32_b64 s22, s[12:13]
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBE97100E # s_bcnt1_i32_b64 s23, s[14:15]
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0xDF0, 0, 0x36B8A8F3, 0x39100253, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFF}
set s[8:15] = {0, 0, 0xED5B191F, 0xFFF8006E, 0, 0x651C4000, 0, 0}
set s[16:23] = {0x60009, 0x60006, 0x40003, 0x2000A, 0xD0006, 0xE0007, 0x9000F, 0x70005}
run
expect s[16:23] == {7, 0x1B, 0x40, 0x3F, 0, 0x25, 8, 0}
expect s[24:31] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_bitset0_b32-1
arch gfx1030
wave 32
words 0xBE881B00 # s_bitset0_b32 s8, s0
words 0xBE891B01 # s_bitset0_b32 s9, s1
words 0xBE8A1B02 # s_bitset0_b32 s10, s2
words 0xBE8B1B03 # s_bitset0_b32 s11, s3
words 0xBE8C1B04 # s_bitset0_b32 s12, s4
words 0xBE8D1B05 # s_bitset0_b32 s13, s5
words 0xBE8E1B06 # s_bitset0_b32 s14, s6
words 0xBE8F1B07 # s_bitset0_b32 s15, s7
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0x4A5C248F, 0x2B24343C, 0xF, 0x13, 0x90DCD174, 0x2894B9A4, 0, 0x38}
set s[8:15] = {0x800000, 0x5D1A6FCF, 0x800000, 0xD80FE2EE, 0xBE060826, 0x10BAF3, 0xEA43E124, 0x3F8C5397}
run
expect s[8:15] == {0x800000, 0x4D1A6FCF, 0x800000, 0xD807E2EE, 0xBE060826, 0x10BAE3, 0xEA43E124, 0x3E8C5397}
expect scc == 0

case s_bitset0_b64-3 # composed
arch gfx1030
wave 32
words 0xBE821CFF 0xD600B7B5 # s_bitset0_b64 s[2:3], 0xd600b7b5
words 0xBF810000 # s_endpgm
set scc = 1
set s[2:3] = {0xBFE9D8A4, 0xFFFF1EF6}
run
expect s[2:3] == {0xBFE9D8A4, 0xFFDF1EF6}
expect scc == 1

case s_bitset1_b32-1
arch gfx1030
wave 64
words 0xBE8C1D04 # s_bitset1_b32 s12, s4
words 0xBE8D1D05 # s_bitset1_b32 s13, s5
words 0xBE8E1D06 # s_bitset1_b32 s14, s6
words 0xBE8F1D07 # s_bitset1_b32 s15, s7
words 0xBE901D08 # s_bitset1_b32 s16, s8
words 0xBE911D09 # s_bitset1_b32 s17, s9
words 0xBE921D0A # s_bitset1_b32 s18, s10
words 0xBE931D0B # s_bitset1_b32 s19, s11
words 0xBF810000 # s_endpgm
set scc = 0
set s[4:11] = {0x20, 0x3F, 9, 0xAC9C8B9E, 8, 0x3F, 0x2D, 0xB9689042}
set s[12:19] = {0xFFFFFFE8, 0x86EB8686, 0xFFFFFFFE, 0x1D350, 0x61, 0x7FFFFFC0, 0x8000, 0x80000001}
run
expect s[12:19] == {0xFFFFFFE9, 0x86EB8686, 0xFFFFFFFE, 0x4001D350, 0x161, 0xFFFFFFC0, 0xA000, 0x80000005}
expect scc == 0

case s_bitset1_b64-1 # composed
arch gfx1030
wave 64
words 0xBE8C1E04 # s_bitset1_b64 s[12:13], s4
words 0xBE8E1E05 # s_bitset1_b64 s[14:15], s5
words 0xBE901E06 # s_bitset1_b64 s[16:17], s6
words 0xBE921E07 # s_bitset1_b64 s[18:19], s7
words 0xBE941E08 # s_bitset1_b64 s[20:21], s8
words 0xBE961E09 # s_bitset1_b64 s[22:23], s9
words 0xBE981E0A # s_bitset1_b64 s[24:25], s10
words 0xBE9A1E0B # s_bitset1_b64 s[26:27], s11
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0x5D2CC594, 0x35, 0x1C, 7, 0xB83F99FF, 0x1B, 0x4F0E1B71, 4}
set s[12:19] = {0xFFFFFFFF, 0xFFFFFFFF, 0x21F24558, 0xBDF737B0, 0xEEF59E3F, 0x3F5846, 1, 0}
set s[20:27] = {1, 0, 0x2887B03D, 0x1DB72925, 0xFFFFFFFE, 0xFFFFFFFF, 0x8DD35F9F, 0x52594D54}
run
expect s[12:19] == {0xFFFFFFFF, 0xFFFFFFFF, 0x21F24558, 0xBDF737B0, 0xFEF59E3F, 0x3F5846, 0x81, 0}
expect s[20:27] == {1, 0x80000000, 0x2887B03D, 0x1DB72925, 0xFFFFFFFE, 0xFFFFFFFF, 0x8DD35F9F, 0x52594D54}
expect scc == 1

case s_brev_b32-1
arch gfx1030
wave 64
words 0xBE8A0B02 # s_brev_b32 s10, s2
words 0xBE8B0B03 # s_brev_b32 s11, s3
words 0xBE8C0B04 # s_brev_b32 s12, s4
words 0xBE8D0B05 # s_brev_b32 s13, s5
words 0xBE8E0B06 # s_brev_b32 s14, s6
words 0xBE8F0B07 # s_brev_b32 s15, s7
words 0xBE900B08 # s_brev_b32 s16, s8
words 0xBE910B09 # s_brev_b32 s17, s9
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0xED27, 0x4DEA6829, 0x95A3799A, 0x7FFFFF, 0x8000, 0x7FFFFFFF, 0xFFFFFFFF, 0xD0550000}
set s[10:17] = {0x20002, 0x4000D, 0xA0005, 0xF0001, 0xF000E, 0xB000C, 0x9000D, 0x10004}
run
expect s[10:17] == {0xE4B70000, 0x941657B2, 0x599EC5A9, 0xFFFFFE00, 0x10000, 0xFFFFFFFE, 0xFFFFFFFF, 0xAA0B}
expect scc == 0

case s_brev_b64-3
arch gfx1030
wave 32
words 0xBE840CFF 0x000000FF # s_brev_b64 s[4:5], 0xff
words 0xBF810000 # s_endpgm
set scc = 0
set s[4:5] = {0xF, 0xB}
run
expect s[4:5] == {0, 0xFF000000}
expect scc == 0

case s_cmov_b32-1
arch gfx1030
wave 32
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xBE880500 # s_cmov_b32 s8, s0
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xBE890501 # s_cmov_b32 s9, s1
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xBE8A0502 # s_cmov_b32 s10, s2
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xBE8B0503 # s_cmov_b32 s11, s3
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xBE8C0504 # s_cmov_b32 s12, s4
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xBE8D0505 # s_cmov_b32 s13, s5
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xBE8E0506 # s_cmov_b32 s14, s6
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xBE8F0507 # s_cmov_b32 s15, s7
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0x4A93, 0x7FFFFFC0, 2, 0xFFFFFFFE, 0x536F217, 0x28000000, 0xFF, 0x80AD8539}
set s[8:15] = {0xF0002, 0x3000B, 0xE0008, 0x7000B, 0x9000E, 0xB0004, 0xD0001, 0x80004}
run
expect s[8:15] == {0xF0002, 0x7FFFFFC0, 0xE0008, 0xFFFFFFFE, 0x9000E, 0x28000000, 0xD0001, 0x80AD8539}
expect scc == 1

case s_cmov_b64-1 # composed
arch gfx1030
wave 64
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xBE960606 # s_cmov_b64 s[22:23], s[6:7]
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xBE980608 # s_cmov_b64 s[24:25], s[8:9]
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xBE9A060A # s_cmov_b64 s[26:27], s[10:11]
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xBE9C060C # s_cmov_b64 s[28:29], s[12:13]
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xBE9E060E # s_cmov_b64 s[30:31], s[14:15]
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xBEA00610 # s_cmov_b64 s[32:33], s[16:17]
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0xBEA20612 # s_cmov_b64 s[34:35], s[18:19]
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0xBEA40614 # s_cmov_b64 s[36:37], s[20:21]
words 0xBF810000 # s_endpgm
set scc = 1
set s[6:13] = {0x8C0D715F, 0x50628E1C, 0x1B189484, 0x1906, 0x28, 0, 0, 0x80000000}
set s[14:21] = {2, 0, 0xF91850FC, 0x16116EF8, 0xFFFFFFFE, 0xFFFFFFFF, 0, 0x24000000}
set s[22:29] = {0xB, 9, 0xE, 0xF, 5, 7, 0xF, 7}
set s[30:37] = {0xD, 6, 0xF, 0xB, 0xE, 0xB, 0xF, 5}
run
expect s[22:29] == {0xB, 9, 0x1B189484, 0x1906, 5, 7, 0, 0x80000000}
expect s[30:37] == {0xD, 6, 0xF91850FC, 0x16116EF8, 0xE, 0xB, 0, 0x24000000}
expect scc == 1

case s_ff0_i32_b32-3
arch gfx1030
wave 32
words 0xBE8211FF 0x7FFFFFC0 # s_ff0_i32_b32 s2, 0x7fffffc0
words 0xBF810000 # s_endpgm
set scc = 1
set s2 = 0x1000B
run
expect s2 == 0
expect scc == 1

case s_ff0_i32_b64-2
arch gfx1030
wave 32
words 0xBE881281 # s_ff0_i32_b64 s8, 1
words 0xBF810000 # s_endpgm
set scc = 0
set s8 = 0x70005
run
expect s8 == 1
expect scc == 0

case s_ff1_i32_b32-1
arch gfx1030
wave 32
words 0xBE881300 # s_ff1_i32_b32 s8, s0
words 0xBE891301 # s_ff1_i32_b32 s9, s1
words 0xBE8A1302 # s_ff1_i32_b32 s10, s2
words 0xBE8B1303 # s_ff1_i32_b32 s11, s3
words 0xBE8C1304 # s_ff1_i32_b32 s12, s4
words 0xBE8D1305 # s_ff1_i32_b32 s13, s5
words 0xBE8E1306 # s_ff1_i32_b32 s14, s6
words 0xBE8F1307 # s_ff1_i32_b32 s15, s7
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {0x26911854, 0x2A842D, 0xFFFFFFFE, 0, 0x2068, 0x2B52, 0xFFFF0000, 0x2F54FF20}
set s[8:15] = {0xA0008, 0x90002, 0xE0009, 0xA000D, 0x20003, 0x2000D, 0x60007, 0x60007}
run
expect s[8:15] == {2, 0, 1, 0xFFFFFFFF, 3, 1, 0x10, 5}
expect scc == 1

case s_ff1_i32_b64-1
arch gfx1030
wave 32
words 0xBE901400 # s_ff1_i32_b64 s16, s[0:1]
words 0xBE911402 # s_ff1_i32_b64 s17, s[2:3]
words 0xBE921404 # s_ff1_i32_b64 s18, s[4:5]
words 0xBE931406 # s_ff1_i32_b64 s19, s[6:7]
words 0xBE941408 # s_ff1_i32_b64 s20, s[8:9]
words 0xBE95140A # s_ff1_i32_b64 s21, s[10:11]
words 0xBE96140C # s_ff1_i32_b64 s22, s[12:13]
words 0xBE97140E # s_ff1_i32_b64 s23, s[14:15]
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {0x85E3663E, 0x9F7C1CC5, 1, 0x80000000, 0xFF, 0, 0x55555555, 0x55555555}
set s[8:15] = {0xAAAAAAAA, 0xAAAAAAAA, 2, 0, 0x55555555, 0x55555555, 0xFFFFFFFF, 0x7FFFFFFF}
set s[16:23] = {0xA0003, 0x50001, 0x9000C, 0x6000D, 0x40009, 0x5000E, 0x2000C, 0x6000B}
run
expect s[16:23] == {1, 0, 0, 0, 1, 1, 0, 0}
expect scc == 1

case s_flbit_i32-1
arch gfx1030
wave 32
words 0xBE8C1704 # s_flbit_i32 s12, s4
words 0xBE8D1705 # s_flbit_i32 s13, s5
words 0xBE8E1706 # s_flbit_i32 s14, s6
words 0xBE8F1707 # s_flbit_i32 s15, s7
words 0xBE901708 # s_flbit_i32 s16, s8
words 0xBE911709 # s_flbit_i32 s17, s9
words 0xBE92170A # s_flbit_i32 s18, s10
words 0xBE93170B # s_flbit_i32 s19, s11
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0x206DCB6C, 0xFF, 0xFFFFFFFE, 0x659FA49F, 0x80, 0x73B5, 0xA19A5F8, 0x9E2BB2C7}
set s[12:19] = {0xF0002, 0x10005, 0xA000A, 0x40001, 0x8000E, 0xE0001, 0x30004, 0xA000D}
run
expect s[12:19] == {2, 0x18, 0x1F, 1, 0x18, 0x11, 4, 1}
expect scc == 1

case s_flbit_i32_b32-3
arch gfx1030
wave 32
words 0xBE8215FF 0x00023B3D # s_flbit_i32_b32 s2, 0x23b3d
words 0xBF810000 # s_endpgm
set scc = 1
set s2 = 0xB000A
run
expect s2 == 0xE
expect scc == 1

case s_flbit_i32_b64-1
arch gfx1030
wave 32
words 0xBE941604 # s_flbit_i32_b64 s20, s[4:5]
words 0xBE951606 # s_flbit_i32_b64 s21, s[6:7]
words 0xBE961608 # s_flbit_i32_b64 s22, s[8:9]
words 0xBE97160A # s_flbit_i32_b64 s23, s[10:11]
words 0xBE98160C # s_flbit_i32_b64 s24, s[12:13]
words 0xBE99160E # s_flbit_i32_b64 s25, s[14:15]
words 0xBE9A1610 # s_flbit_i32_b64 s26, s[16:17]
words 0xBE9B1612 # s_flbit_i32_b64 s27, s[18:19]
words 0xBF810000 # s_endpgm
set scc = 0
set s[4:11] = {0x106, 0, 1, 0x80000000, 0xFFFFFFFF, 0xFFFFFFFF, 2, 0}
set s[12:19] = {0xFFFFFFFF, 0x7FFFFFFF, 0xD932A96, 0x79BCE91, 0xFFFFFFE7, 0xFFFFFFFF, 0, 1}
set s[20:27] = {0xE0004, 0xA0006, 0x90003, 0x3000D, 0x80006, 0x80002, 0x90001, 0x4000A}
run
expect s[20:27] == {0x37, 0, 0, 0x3E, 1, 5, 0, 0x1F}
expect scc == 0

case s_flbit_i32_i64-1
arch gfx1030
wave 64
words 0xBE921802 # s_flbit_i32_i64 s18, s[2:3]
words 0xBE931804 # s_flbit_i32_i64 s19, s[4:5]
words 0xBE941806 # s_flbit_i32_i64 s20, s[6:7]
words 0xBE951808 # s_flbit_i32_i64 s21, s[8:9]
words 0xBE96180A # s_flbit_i32_i64 s22, s[10:11]
words 0xBE97180C # s_flbit_i32_i64 s23, s[12:13]
words 0xBE98180E # s_flbit_i32_i64 s24, s[14:15]
words 0xBE991810 # s_flbit_i32_i64 s25, s[16:17]
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {1, 0, 0xFFFFFFFF, 0xFFFFFFFF, 0x70C7820C, 0x135CA7E0, 0xFFFFFFFE, 0xFFFFFFFF}
set s[10:17] = {0xA7BA234, 0xF24ACCBF, 0, 0xFFFFFFFF, 2, 0, 0, 0xDE0572C5}
set s[18:25] = {0x20001, 0x30003, 0xF000D, 0x9000A, 0x10008, 0x4000B, 0x20006, 0xB0001}
run
expect s[18:25] == {0x3F, 0xFFFFFFFF, 3, 0x3F, 4, 0x20, 0x3E, 2}
expect scc == 0

case s_mov_b32-1
arch gfx1030
wave 32
words 0xBE8E0306 # s_mov_b32 s14, s6
words 0xBE8F0307 # s_mov_b32 s15, s7
words 0xBE900308 # s_mov_b32 s16, s8
words 0xBE910309 # s_mov_b32 s17, s9
words 0xBE92030A # s_mov_b32 s18, s10
words 0xBE93030B # s_mov_b32 s19, s11
words 0xBE94030C # s_mov_b32 s20, s12
words 0xBE95030D # s_mov_b32 s21, s13
words 0xBF810000 # s_endpgm
set scc = 0
set s[6:13] = {0x81EB9, 0xFFFFFFFF, 0xAD5408C8, 0xE83068F0, 0xE8668CEC, 0x1000000, 0xCAE27E4, 0xFFFFFF}
set s[14:21] = {0x30005, 0x3000A, 0x1000A, 0x30009, 0x40009, 0x2000F, 0x60006, 0xE0006}
run
expect s[14:21] == {0x81EB9, 0xFFFFFFFF, 0xAD5408C8, 0xE83068F0, 0xE8668CEC, 0x1000000, 0xCAE27E4, 0xFFFFFF}
expect scc == 0

case s_mov_b64-1
arch gfx1030
wave 32
words 0xBE920402 # s_mov_b64 s[18:19], s[2:3]
words 0xBE940404 # s_mov_b64 s[20:21], s[4:5]
words 0xBE960406 # s_mov_b64 s[22:23], s[6:7]
words 0xBE980408 # s_mov_b64 s[24:25], s[8:9]
words 0xBE9A040A # s_mov_b64 s[26:27], s[10:11]
words 0xBE9C040C # s_mov_b64 s[28:29], s[12:13]
words 0xBE9E040E # s_mov_b64 s[30:31], s[14:15]
words 0xBEA00410 # s_mov_b64 s[32:33], s[16:17]
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0x55E5A, 0, 0x1E3208, 0, 0xFFFFFFFF, 0xFFFFFFFF, 0x3ED6EBA0, 0x4E126201}
set s[10:17] = {0x2786E65F, 0x28ED0D3E, 0, 0, 0x56F8C23C, 0x1F, 0x5AEE1, 0}
set s[18:25] = {0xF, 6, 0xC, 0xD, 0xB, 0xD, 0xB, 0xE}
set s[26:33] = {0xE, 0xF, 3, 0xF, 0xF, 0xC, 0xF, 0xF}
run
expect s[18:25] == {0x55E5A, 0, 0x1E3208, 0, 0xFFFFFFFF, 0xFFFFFFFF, 0x3ED6EBA0, 0x4E126201}
expect s[26:33] == {0x2786E65F, 0x28ED0D3E, 0, 0, 0x56F8C23C, 0x1F, 0x5AEE1, 0}
expect scc == 0

case s_not_b32-3
arch gfx1030
wave 32
words 0xBE8207FF 0x65E907A3 # s_not_b32 s2, 0x65e907a3
words 0xBF810000 # s_endpgm
set scc = 0
set s2 = 0x20007
run
expect s2 == 0x9A16F85C
expect scc == 1

case s_not_b64-3
arch gfx1030
wave 32
words 0xBE8608FF 0x55555555 # s_not_b64 s[6:7], 0x55555555
words 0xBF810000 # s_endpgm
set scc = 1
set s[6:7] = {0xF, 0xD}
run
expect s[6:7] == {0xAAAAAAAA, 0xFFFFFFFF}
expect scc == 1

case s_quadmask_b32-1
arch gfx1030
wave 32
words 0xBE8A2C02 # s_quadmask_b32 s10, s2
words 0x85128081 # s_cselect_b32 s18, 1, 0
words 0xBE8B2C03 # s_quadmask_b32 s11, s3
words 0x85138081 # s_cselect_b32 s19, 1, 0
words 0xBE8C2C04 # s_quadmask_b32 s12, s4
words 0x85148081 # s_cselect_b32 s20, 1, 0
words 0xBE8D2C05 # s_quadmask_b32 s13, s5
words 0x85158081 # s_cselect_b32 s21, 1, 0
words 0xBE8E2C06 # s_quadmask_b32 s14, s6
words 0x85168081 # s_cselect_b32 s22, 1, 0
words 0xBE8F2C07 # s_quadmask_b32 s15, s7
words 0x85178081 # s_cselect_b32 s23, 1, 0
words 0xBE902C08 # s_quadmask_b32 s16, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xBE912C09 # s_quadmask_b32 s17, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[2:9] = {0x240000, 0x1004981, 0x8100018, 0x190D0, 0, 0x40804, 0x20008541, 0}
set s[10:17] = {0x10001, 0xE000B, 0x9000E, 0x60005, 0x20007, 0xD000C, 0x5000F, 0xE0006}
run
expect s[10:17] == {0x30, 0x4F, 0x63, 0x1A, 0, 0x15, 0x8F, 0}
expect s[18:25] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_quadmask_b64-1
arch gfx1030
wave 32
words 0xBE922D02 # s_quadmask_b64 s[18:19], s[2:3]
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0xBE942D04 # s_quadmask_b64 s[20:21], s[4:5]
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0xBE962D06 # s_quadmask_b64 s[22:23], s[6:7]
words 0x85248081 # s_cselect_b32 s36, 1, 0
words 0xBE982D08 # s_quadmask_b64 s[24:25], s[8:9]
words 0x85258081 # s_cselect_b32 s37, 1, 0
words 0xBE9A2D0A # s_quadmask_b64 s[26:27], s[10:11]
words 0x85268081 # s_cselect_b32 s38, 1, 0
words 0xBE9C2D0C # s_quadmask_b64 s[28:29], s[12:13]
words 0x85278081 # s_cselect_b32 s39, 1, 0
words 0xBE9E2D0E # s_quadmask_b64 s[30:31], s[14:15]
words 0x85288081 # s_cselect_b32 s40, 1, 0
words 0xBEA02D10 # s_quadmask_b64 s[32:33], s[16:17]
words 0x85298081 # s_cselect_b32 s41, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0x8000, 0x20808038, 0x18248004, 0x2600080, 0x900040C0, 0x40000800, 0x1A0400, 0x60000014}
set s[10:17] = {0, 0, 0x800C400, 0x280060C, 0x20010000, 0x14040090, 0, 0}
set s[18:25] = {0xE, 0xB, 0xF, 0xA, 0xE, 0xF, 0xF, 0xD}
set s[26:33] = {0xF, 0xF, 0xF, 0xF, 0xD, 0xF, 0xB, 0xF}
run
expect s[18:25] == {0xAB08, 0, 0x62F9, 0, 0x848A, 0, 0x8334, 0}
expect s[26:33] == {0, 0, 0x654C, 0, 0xD290, 0, 0, 0}
expect s[34:41] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_sext_i32_i16-3
arch gfx1030
wave 32
words 0xBE841AFF 0x01000000 # s_sext_i32_i16 s4, 0x1000000
words 0xBF810000 # s_endpgm
set scc = 0
set s4 = 0x80008
run
expect s4 == 0
expect scc == 0

case s_sext_i32_i8-2
arch gfx1030
wave 32
words 0xBE8219C3 # s_sext_i32_i8 s2, -3
words 0xBF810000 # s_endpgm
set scc = 0
set s2 = 0x10007
run
expect s2 == 0xFFFFFFFD
expect scc == 0

case s_wqm_b32-3
arch gfx1030
wave 32
words 0xBE8209FF 0x02000180 # s_wqm_b32 s2, 0x2000180
words 0xBF810000 # s_endpgm
set scc = 1
set s2 = 0x6000C
run
expect s2 == 0xF000FF0
expect scc == 1

case s_wqm_b64-2 # composed
arch gfx1030
wave 32
words 0xBE880AB2 # s_wqm_b64 s[8:9], 50
words 0xBF810000 # s_endpgm
set scc = 1
set s[8:9] = {7, 0xD}
run
expect s[8:9] == {0xFF, 0}
expect scc == 1
