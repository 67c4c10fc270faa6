# gfx1030: salu-sop2. See ../README.md for where the values come from.

case s_absdiff_i32-2
arch gfx1030
wave 32
words 0x9608F004 # s_absdiff_i32 s8, s4, 0.5
words 0xBF810000 # s_endpgm
set scc = 1
set s4 = 0xFFFF0000
set s8 = 0x7000F
run
expect s8 == 0x3F010000
expect scc == 1

case s_add_i32-1
arch gfx1030
wave 32
words 0x81120A02 # s_add_i32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x81130B03 # s_add_i32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x81140C04 # s_add_i32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x81150D05 # s_add_i32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x81160E06 # s_add_i32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x81170F07 # s_add_i32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x81181008 # s_add_i32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x81191109 # s_add_i32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0x8C1040D7, 0xAAAAAAAA, 0xAAAAAAAA, 0x80, 0x7FFFFF, 0xFFFF, 0x9A000029, 0x1000000}
set s[10:17] = {0x8C1040D7, 0xAAAAAAAA, 0x9B0A3D35, 0x1000003, 0x800000, 0xFFFD9496, 0x1FC88C03, 0x80}
set s[18:25] = {0xC000E, 0x20005, 0xC0006, 0x20006, 0xC0007, 0xD000C, 0x20001, 0x3000D}
run
expect s[18:25] == {0x182081AE, 0x55555554, 0x45B4E7DF, 0x1000083, 0xFFFFFF, 0xFFFE9495, 0xB9C88C2C, 0x1000080}
expect s[26:33] == {1, 1, 1, 0, 0, 0, 0, 0}
expect scc == 0

case s_add_u32-1
arch gfx1030
wave 64
words 0x80140C04 # s_add_u32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x80150D05 # s_add_u32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x80160E06 # s_add_u32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x80170F07 # s_add_u32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x80181008 # s_add_u32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x80191109 # s_add_u32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0x801A120A # s_add_u32 s26, s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0x801B130B # s_add_u32 s27, s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[4:11] = {0xB726C8C4, 0xDA1D5796, 0x898C31CD, 0xAAAAAAAA, 0x8FAB4ED7, 0xAAF01F4F, 0x60CD154B, 2}
set s[12:19] = {0xB68F8215, 0xEDF7B46D, 0xAC000000, 0x44D5DC17, 0x10000, 1, 0x87B10F0E, 1}
set s[20:27] = {0x90003, 0x70008, 0x10005, 0x5000D, 0x1000F, 0xE000D, 0x6000C, 0xC000F}
run
expect s[20:27] == {0x6DB64AD9, 0xC8150C03, 0x358C31CD, 0xEF8086C1, 0x8FAC4ED7, 0xAAF01F50, 0xE87E2459, 3}
expect s[28:35] == {1, 1, 1, 0, 0, 0, 0, 0}
expect scc == 0

case s_addc_u32-3
arch gfx1030
wave 32
words 0x820AFF06 0x0000009D # s_addc_u32 s10, s6, 0x9d
words 0xBF810000 # s_endpgm
set scc = 1
set s6 = 0xFFFF
set s10 = 0x90002
run
expect s10 == 0x1009D
expect scc == 0

case s_and_b32-1
arch gfx1030
wave 32
words 0x87160E06 # s_and_b32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x87170F07 # s_and_b32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x87181008 # s_and_b32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x87191109 # s_and_b32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0x871A120A # s_and_b32 s26, s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0x871B130B # s_and_b32 s27, s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0x871C140C # s_and_b32 s28, s12, s20
words 0x85248081 # s_cselect_b32 s36, 1, 0
words 0x871D150D # s_and_b32 s29, s13, s21
words 0x85258081 # s_cselect_b32 s37, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[6:13] = {0xFFFFFFFE, 0x23464F6B, 0xE5CFC9AA, 0xCE, 0x72D2D157, 0x80000001, 0x9092F40C, 0x92464A57}
set s[14:21] = {0xD295A530, 0x34FA8FDA, 0x80000000, 0xE0332A5D, 0x80000000, 0x8E14B36F, 0x6F6D0BF4, 0x48000000}
set s[22:29] = {0x70003, 0xD000E, 0xE000C, 0x80001, 0x90001, 0xD000F, 0xE000D, 0x20005}
run
expect s[22:29] == {0xD295A530, 0x20420F4A, 0x80000000, 0x4C, 0, 0x80000001, 4, 0}
expect s[30:37] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_and_b64-1
arch gfx1030
wave 32
words 0x87A01000 # s_and_b64 s[32:33], s[0:1], s[16:17]
words 0x85308081 # s_cselect_b32 s48, 1, 0
words 0x87A21202 # s_and_b64 s[34:35], s[2:3], s[18:19]
words 0x85318081 # s_cselect_b32 s49, 1, 0
words 0x87A41404 # s_and_b64 s[36:37], s[4:5], s[20:21]
words 0x85328081 # s_cselect_b32 s50, 1, 0
words 0x87A61606 # s_and_b64 s[38:39], s[6:7], s[22:23]
words 0x85338081 # s_cselect_b32 s51, 1, 0
words 0x87A81808 # s_and_b64 s[40:41], s[8:9], s[24:25]
words 0x85348081 # s_cselect_b32 s52, 1, 0
words 0x87AA1A0A # s_and_b64 s[42:43], s[10:11], s[26:27]
words 0x85358081 # s_cselect_b32 s53, 1, 0
words 0x87AC1C0C # s_and_b64 s[44:45], s[12:13], s[28:29]
words 0x85368081 # s_cselect_b32 s54, 1, 0
words 0x87AE1E0E # s_and_b64 s[46:47], s[14:15], s[30:31]
words 0x85378081 # s_cselect_b32 s55, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0xCE88F538, 0xB816A23C, 2, 0, 0x921589BC, 0x1FCF, 0, 0x6B9DA800}
set s[8:15] = {0xDDE0A53, 0xD60EFF16, 0x55555555, 0x55555555, 1, 0x80000000, 0, 0}
set s[16:23] = {0x2DE642F1, 0x80AFCE12, 2, 0x80000000, 0x921589BC, 0x1FCF, 1, 0x80000000}
set s[24:31] = {0xF221F5AC, 0x29F100E9, 0, 0xFFFFFFFF, 1, 0x80000000, 0xFFFFFFFF, 0x7FFFFFFF}
set s[32:39] = {0xE, 0xC, 0xD, 0xB, 0xD, 5, 7, 0xD}
set s[40:47] = {0xE, 0xF, 0xE, 0xE, 0xD, 0xF, 0xF, 7}
run
expect s[32:39] == {0xC804030, 0x80068210, 2, 0, 0x921589BC, 0x1FCF, 0, 0}
expect s[40:47] == {0, 0, 0, 0x55555555, 1, 0x80000000, 0, 0}
expect s[48:55] == {1, 1, 1, 0, 0, 1, 1, 0}
expect scc == 0

case s_andn2_b32-3
arch gfx1030
wave 32
words 0x8A04FF00 0x3FC15F34 # s_andn2_b32 s4, s0, 0x3fc15f34
words 0xBF810000 # s_endpgm
set scc = 1
set s0 = 0xE01C841E
set s4 = 0x3000C
run
expect s4 == 0xC01C800A
expect scc == 1

case s_andn2_b64-2
arch gfx1030
wave 32
words 0x8A8AC306 # s_andn2_b64 s[10:11], s[6:7], -3
words 0xBF810000 # s_endpgm
set scc = 1
set s[6:7] = {0x25B2604D, 0x6C33ADC9}
set s[10:11] = {0xF, 8}
run
expect s[10:11] == {0, 0}
expect scc == 0

case s_ashr_i32-1
arch gfx1030
wave 32
words 0x91100800 # s_ashr_i32 s16, s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0x91110901 # s_ashr_i32 s17, s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0x91120A02 # s_ashr_i32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x91130B03 # s_ashr_i32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x91140C04 # s_ashr_i32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x91150D05 # s_ashr_i32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x91160E06 # s_ashr_i32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x91170F07 # s_ashr_i32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {0x99BCACB, 0x7FFFFFC0, 0xBED7D414, 0x7203A79, 4, 0xC385B84D, 0x26587C54, 0}
set s[8:15] = {0x1E, 0x29, 0xB, 0x24, 7, 0xF, 0x257418A4, 0xE9353D8E}
set s[16:23] = {0x1000C, 0xE0006, 0xB0003, 0x7000B, 0xD0009, 0xE000C, 0xA000A, 0x30009}
run
expect s[16:23] == {0, 0x3FFFFF, 0xFFF7DAFA, 0x7203A7, 0, 0xFFFF870B, 0x26587C5, 0}
expect s[24:31] == {0, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_ashr_i64-1
arch gfx1030
wave 32
words 0x919E1606 # s_ashr_i64 s[30:31], s[6:7], s22
words 0x852E8081 # s_cselect_b32 s46, 1, 0
words 0x91A01708 # s_ashr_i64 s[32:33], s[8:9], s23
words 0x852F8081 # s_cselect_b32 s47, 1, 0
words 0x91A2180A # s_ashr_i64 s[34:35], s[10:11], s24
words 0x85308081 # s_cselect_b32 s48, 1, 0
words 0x91A4190C # s_ashr_i64 s[36:37], s[12:13], s25
words 0x85318081 # s_cselect_b32 s49, 1, 0
words 0x91A61A0E # s_ashr_i64 s[38:39], s[14:15], s26
words 0x85328081 # s_cselect_b32 s50, 1, 0
words 0x91A81B10 # s_ashr_i64 s[40:41], s[16:17], s27
words 0x85338081 # s_cselect_b32 s51, 1, 0
words 0x91AA1C12 # s_ashr_i64 s[42:43], s[18:19], s28
words 0x85348081 # s_cselect_b32 s52, 1, 0
words 0x91AC1D14 # s_ashr_i64 s[44:45], s[20:21], s29
words 0x85358081 # s_cselect_b32 s53, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[6:13] = {0xFFFFFFFF, 0xFFFFFFFF, 0xC1000000, 0xEFCF9655, 0xFB54ED, 0xFFE2E1CC, 0, 0}
set s[14:21] = {0xFF, 0, 0x19754F, 0, 0xA044C75D, 0x28D264DB, 0x92C3E, 0}
set s[22:29] = {2, 0x21, 0x31B31876, 0x30, 0xACA297B2, 9, 0x19, 0x1F}
set s[30:37] = {0xF, 0xF, 0xD, 7, 0xF, 0xF, 0xF, 0xA}
set s[38:45] = {6, 0xE, 0xF, 0xD, 0xA, 0xF, 0xF, 7}
run
expect s[30:37] == {0xFFFFFFFF, 0xFFFFFFFF, 0xF7E7CB2A, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0, 0}
expect s[38:45] == {0, 0, 0xCBA, 0, 0x69326DD0, 0x14, 0, 0}
expect s[46:53] == {1, 1, 1, 0, 0, 1, 1, 0}
expect scc == 0

case s_bfe_i32-1
arch gfx1030
wave 32
words 0x94160E06 # s_bfe_i32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x94170F07 # s_bfe_i32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x94181008 # s_bfe_i32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x94191109 # s_bfe_i32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0x941A120A # s_bfe_i32 s26, s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0x941B130B # s_bfe_i32 s27, s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0x941C140C # s_bfe_i32 s28, s12, s20
words 0x85248081 # s_cselect_b32 s36, 1, 0
words 0x941D150D # s_bfe_i32 s29, s13, s21
words 0x85258081 # s_cselect_b32 s37, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[6:13] = {0xFFFFFFFF, 0x2C800000, 0x55555555, 0xFFFFFF80, 0x25, 0x4117851E, 0xFFFF, 0x5DF25710}
set s[14:21] = {0x3001F, 0x1F001A, 0xBF94A185, 0x9001C, 0x5000B, 0xB0010, 0x10005, 0x1B80F092}
set s[22:29] = {0x30006, 0xC0006, 0x20003, 0x20004, 0x10009, 0x10002, 0xE0003, 0x50001}
run
expect s[22:29] == {0xFFFFFFFF, 0xB, 0xFFFAAAAA, 0xFFFFFFFF, 0, 0x117, 0xFFFFFFFF, 0}
expect s[30:37] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_bfe_i64-1
arch gfx1030
wave 32
words 0x951C1404 # s_bfe_i64 s[28:29], s[4:5], s20
words 0x852C8081 # s_cselect_b32 s44, 1, 0
words 0x951E1506 # s_bfe_i64 s[30:31], s[6:7], s21
words 0x852D8081 # s_cselect_b32 s45, 1, 0
words 0x95201608 # s_bfe_i64 s[32:33], s[8:9], s22
words 0x852E8081 # s_cselect_b32 s46, 1, 0
words 0x9522170A # s_bfe_i64 s[34:35], s[10:11], s23
words 0x852F8081 # s_cselect_b32 s47, 1, 0
words 0x9524180C # s_bfe_i64 s[36:37], s[12:13], s24
words 0x85308081 # s_cselect_b32 s48, 1, 0
words 0x9526190E # s_bfe_i64 s[38:39], s[14:15], s25
words 0x85318081 # s_cselect_b32 s49, 1, 0
words 0x95281A10 # s_bfe_i64 s[40:41], s[16:17], s26
words 0x85328081 # s_cselect_b32 s50, 1, 0
words 0x952A1B12 # s_bfe_i64 s[42:43], s[18:19], s27
words 0x85338081 # s_cselect_b32 s51, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[4:11] = {0x1E8E313, 0x44, 0xFFFFFFFF, 0xFFFFFFFF, 0x7273A3BF, 0x5EFD598F, 0x535902DA, 0xFFFFFFDD}
set s[12:19] = {2, 0, 0xD887D40B, 0xED7F3BD3, 0xFFFFFFFF, 0, 2, 0}
set s[20:27] = {0x93AC4F64, 0x118DB49, 0x4B94055, 0x10023, 0x28000D, 0xD0014, 0x10029, 0x1002B}
set s[28:35] = {0xB, 7, 3, 0xB, 6, 0xF, 2, 0xF}
set s[36:43] = {7, 7, 0xF, 0xF, 6, 0xE, 0xB, 0xC}
run
expect s[28:35] == {4, 0, 0xFFFFFFFF, 0xFFFFFFFF, 0xEACC7B93, 0x2F7, 0xFFFFFFFF, 0xFFFFFFFF}
expect s[36:43] == {0, 0, 0xFFFFFD88, 0xFFFFFFFF, 0, 0, 0, 0}
expect s[44:51] == {1, 1, 1, 1, 0, 1, 0, 0}
expect scc == 0

case s_bfe_u32-1
arch gfx1030
wave 32
words 0x93900800 # s_bfe_u32 s16, s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0x93910901 # s_bfe_u32 s17, s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0x93920A02 # s_bfe_u32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x93930B03 # s_bfe_u32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x93940C04 # s_bfe_u32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x93950D05 # s_bfe_u32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x93960E06 # s_bfe_u32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x93970F07 # s_bfe_u32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0x1B, 0x60ECD730, 0xBFA2A9A5, 2, 0xFFFFFFFF, 0x1000003, 0xFFFF, 0x1000001}
set s[8:15] = {0x1B0006, 0xC000E, 0x1F0010, 0xF2051180, 0xDE00A84A, 0x170010, 0x30015, 0xA7892DCD}
set s[16:23] = {0x20004, 0x50001, 0x5000F, 0x60003, 0x70003, 0xD0002, 0x70005, 0x30001}
run
expect s[16:23] == {0, 0x3B3, 0xBFA2, 2, 0, 0x100, 0, 0}
expect s[24:31] == {0, 1, 1, 1, 0, 1, 0, 0}
expect scc == 0

case s_bfe_u64-1
arch gfx1030
wave 32
words 0x949A1202 # s_bfe_u64 s[26:27], s[2:3], s18
words 0x852A8081 # s_cselect_b32 s42, 1, 0
words 0x949C1304 # s_bfe_u64 s[28:29], s[4:5], s19
words 0x852B8081 # s_cselect_b32 s43, 1, 0
words 0x949E1406 # s_bfe_u64 s[30:31], s[6:7], s20
words 0x852C8081 # s_cselect_b32 s44, 1, 0
words 0x94A01508 # s_bfe_u64 s[32:33], s[8:9], s21
words 0x852D8081 # s_cselect_b32 s45, 1, 0
words 0x94A2160A # s_bfe_u64 s[34:35], s[10:11], s22
words 0x852E8081 # s_cselect_b32 s46, 1, 0
words 0x94A4170C # s_bfe_u64 s[36:37], s[12:13], s23
words 0x852F8081 # s_cselect_b32 s47, 1, 0
words 0x94A6180E # s_bfe_u64 s[38:39], s[14:15], s24
words 0x85308081 # s_cselect_b32 s48, 1, 0
words 0x94A81910 # s_bfe_u64 s[40:41], s[16:17], s25
words 0x85318081 # s_cselect_b32 s49, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0xE8EC8FA2, 0xE39A80A3, 0x99614FEB, 0xF3DE125F, 0x15BF9A70, 0x37F1096D, 0, 0x80000000}
set s[10:17] = {0x199D09, 0, 0, 0, 0xEFDC7C5F, 0xC2, 2, 0}
set s[18:25] = {0x1E000C, 0x260025, 0x310007, 0x15, 0x10036, 0xF51E6ABF, 0x10034, 0x2C001B}
set s[26:33] = {0xF, 0xF, 0xF, 0xF, 0xF, 0xF, 7, 0xF}
set s[34:41] = {9, 0xF, 0xD, 0xC, 0xF, 0xF, 0xE, 0xF}
run
expect s[26:33] == {0xA3E8EC8, 0, 0x79EF092, 0, 0xDA2B7F34, 0x1E212, 0, 0}
expect s[34:41] == {0, 0, 0, 0, 0, 0, 0, 0}
expect s[42:49] == {1, 1, 1, 0, 0, 0, 0, 0}
expect scc == 0

case s_bfm_b32-3
arch gfx1030
wave 32
words 0x9208FF04 0xA5B4E685 # s_bfm_b32 s8, s4, 0xa5b4e685
words 0xBF810000 # s_endpgm
set scc = 0
set s4 = 0xF9E99FC8
set s8 = 0xA000D
run
expect s8 == 0x1FE0
expect scc == 0

case s_bfm_b64-1
arch gfx1030
wave 32
words 0x92940C04 # s_bfm_b64 s[20:21], s4, s12
words 0x92960D05 # s_bfm_b64 s[22:23], s5, s13
words 0x92980E06 # s_bfm_b64 s[24:25], s6, s14
words 0x929A0F07 # s_bfm_b64 s[26:27], s7, s15
words 0x929C1008 # s_bfm_b64 s[28:29], s8, s16
words 0x929E1109 # s_bfm_b64 s[30:31], s9, s17
words 0x92A0120A # s_bfm_b64 s[32:33], s10, s18
words 0x92A2130B # s_bfm_b64 s[34:35], s11, s19
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0, 0x40, 0x38, 0x17460EB5, 0x7A218952, 0x17, 8, 0x27}
set s[12:19] = {0x7C21B0A7, 0x19B342D6, 0x18, 0x8F522A9, 8, 0x17, 9, 0x36}
set s[20:27] = {0xF, 7, 0xA, 0xF, 7, 0xD, 0xB, 0xF}
set s[28:35] = {0xF, 6, 0xE, 5, 7, 0xD, 0xE, 0xF}
run
expect s[20:27] == {0, 0, 0, 0, 0xFF000000, 0xFFFFFFFF, 0, 0xFFFFFE00}
expect s[28:35] == {0x3FFFF00, 0, 0xFF800000, 0x3FFF, 0x1FE00, 0, 0, 0xFFC00000}
expect scc == 1

case s_cselect_b32-2
arch gfx1030
wave 32
words 0x85089904 # s_cselect_b32 s8, s4, 25
words 0xBF810000 # s_endpgm
set scc = 1
set s4 = 0xF3433082
set s8 = 0x20009
run
expect s8 == 0xF3433082
expect scc == 1

case s_cselect_b64-2
arch gfx1030
wave 32
words 0x8588068A # s_cselect_b64 s[8:9], 10, s[6:7]
words 0xBF810000 # s_endpgm
set scc = 0
set s[6:9] = {0, 0, 0xF, 0xD}
run
expect s[8:9] == {0, 0}
expect scc == 0

case s_lshl1_add_u32-1
arch gfx1030
wave 32
words 0x97100800 # s_lshl1_add_u32 s16, s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0x97110901 # s_lshl1_add_u32 s17, s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0x97120A02 # s_lshl1_add_u32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x97130B03 # s_lshl1_add_u32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x97140C04 # s_lshl1_add_u32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x97150D05 # s_lshl1_add_u32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x97160E06 # s_lshl1_add_u32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x97170F07 # s_lshl1_add_u32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0x4428FBAC, 0x945BFC26, 0xFFFF0000, 0xFFFFFF, 0xFF, 0x6F357842, 0x82C3E7F9, 0x1000003}
set s[8:15] = {0x4C762D48, 0x6039D8F7, 0xFFFEFFFF, 0x8E2B642C, 3, 0x6F357842, 0x82C3E7F9, 0x1000003}
set s[16:23] = {0xA000A, 0x5000E, 0xF000F, 0x10009, 0xC0009, 0xD0008, 0x6000A, 0x90009}
run
expect s[16:23] == {0xD4C824A0, 0x88F1D143, 0xFFFCFFFF, 0x902B642A, 0x201, 0x4DA068C6, 0x884BB7EB, 0x3000009}
expect s[24:31] == {0, 1, 1, 0, 0, 1, 1, 0}
expect scc == 0

case s_lshl2_add_u32-3
arch gfx1030
wave 32
words 0x978A08FF 0x0264BDFD # s_lshl2_add_u32 s10, 0x264bdfd, s8
words 0xBF810000 # s_endpgm
set scc = 0
set s8 = 0x80000000
set s10 = 0x10001
run
expect s10 == 0x8992F7F4
expect scc == 0

case s_lshl3_add_u32-1
arch gfx1030
wave 32
words 0x98120A02 # s_lshl3_add_u32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x98130B03 # s_lshl3_add_u32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x98140C04 # s_lshl3_add_u32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x98150D05 # s_lshl3_add_u32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x98160E06 # s_lshl3_add_u32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x98170F07 # s_lshl3_add_u32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x98181008 # s_lshl3_add_u32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x98191109 # s_lshl3_add_u32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[2:9] = {0x7FFFFF, 0x3D14775F, 0xFFFFFFFF, 0x21BAB615, 1, 0xFFFF4252, 0xB7EECD57, 0x1000000}
set s[10:17] = {0xFFFFFF, 0x71F33, 0x7FFFFF, 0x21BAB615, 1, 0xFFFF4252, 0x37EECD57, 0xC27B0A94}
set s[18:25] = {0x10005, 0x70003, 0xA000B, 0xA0003, 0x3000C, 0x70004, 0x2000A, 0x90002}
run
expect s[18:25] == {0x4FFFFF7, 0xE8AADA2B, 0x7FFFF7, 0x2F9066BD, 9, 0xFFF954E2, 0xF765380F, 0xCA7B0A94}
expect s[26:33] == {0, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_lshl4_add_u32-2
arch gfx1030
wave 32
words 0x98888B04 # s_lshl4_add_u32 s8, s4, 11
words 0xBF810000 # s_endpgm
set scc = 1
set s4 = 0x16E55A19
set s8 = 0x40005
run
expect s8 == 0x6E55A19B
expect scc == 1

case s_lshl_b32-1
arch gfx1030
wave 64
words 0x8F160E06 # s_lshl_b32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x8F170F07 # s_lshl_b32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x8F181008 # s_lshl_b32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x8F191109 # s_lshl_b32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0x8F1A120A # s_lshl_b32 s26, s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0x8F1B130B # s_lshl_b32 s27, s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0x8F1C140C # s_lshl_b32 s28, s12, s20
words 0x85248081 # s_cselect_b32 s36, 1, 0
words 0x8F1D150D # s_lshl_b32 s29, s13, s21
words 0x85258081 # s_cselect_b32 s37, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[6:13] = {0x2586EB70, 0xC340F9D, 0xFFFFFFFE, 0x80000001, 0x80000000, 0x3A42D12D, 0xAA24D40B, 0}
set s[14:21] = {8, 0xC, 0xDC9F2C61, 0x40, 8, 0, 0xAAD6640C, 7}
set s[22:29] = {0x80002, 0xA000D, 0xD000F, 0x4000F, 0x60006, 0xA0001, 0x8000A, 0x3000B}
run
expect s[22:29] == {0x86EB7000, 0x40F9D000, 0xFFFFFFFC, 0x80000001, 0, 0x3A42D12D, 0x4D40B000, 0}
expect s[30:37] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_lshl_b64-2
arch gfx1030
wave 32
words 0x8F8A0887 # s_lshl_b64 s[10:11], 7, s8
words 0xBF810000 # s_endpgm
set scc = 1
set s8 = 0xA60CC14D
set s[10:11] = {0xF, 0xD}
run
expect s[10:11] == {0xE000, 0}
expect scc == 1

case s_lshr_b32-1
arch gfx1030
wave 32
words 0x90120A02 # s_lshr_b32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x90130B03 # s_lshr_b32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x90140C04 # s_lshr_b32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x90150D05 # s_lshr_b32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x90160E06 # s_lshr_b32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x90170F07 # s_lshr_b32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x90181008 # s_lshr_b32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x90191109 # s_lshr_b32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[2:9] = {0xB8725990, 0xFFFFAFD3, 0xFF, 0, 0x80, 0x1000003, 0xF2481881, 2}
set s[10:17] = {8, 0, 0x21, 0x21, 9, 0x1A, 0x36, 0xE86AB26D}
set s[18:25] = {0x5000F, 0x30009, 0x20009, 0xE000B, 0x4000A, 0xA0006, 0xA000E, 0x5000F}
run
expect s[18:25] == {0xB87259, 0xFFFFAFD3, 0x7F, 0, 0, 0, 0x3C9, 0}
expect s[26:33] == {1, 1, 1, 0, 0, 0, 1, 0}
expect scc == 0

case s_lshr_b64-1
arch gfx1030
wave 32
words 0x909E1606 # s_lshr_b64 s[30:31], s[6:7], s22
words 0x852E8081 # s_cselect_b32 s46, 1, 0
words 0x90A01708 # s_lshr_b64 s[32:33], s[8:9], s23
words 0x852F8081 # s_cselect_b32 s47, 1, 0
words 0x90A2180A # s_lshr_b64 s[34:35], s[10:11], s24
words 0x85308081 # s_cselect_b32 s48, 1, 0
words 0x90A4190C # s_lshr_b64 s[36:37], s[12:13], s25
words 0x85318081 # s_cselect_b32 s49, 1, 0
words 0x90A61A0E # s_lshr_b64 s[38:39], s[14:15], s26
words 0x85328081 # s_cselect_b32 s50, 1, 0
words 0x90A81B10 # s_lshr_b64 s[40:41], s[16:17], s27
words 0x85338081 # s_cselect_b32 s51, 1, 0
words 0x90AA1C12 # s_lshr_b64 s[42:43], s[18:19], s28
words 0x85348081 # s_cselect_b32 s52, 1, 0
words 0x90AC1D14 # s_lshr_b64 s[44:45], s[20:21], s29
words 0x85358081 # s_cselect_b32 s53, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[6:13] = {0xD0186874, 0x8B6E68D9, 0x55555555, 0x55555555, 0, 0x80000000, 0xB4B40EC3, 0xEFDCE4AF}
set s[14:21] = {2, 0, 0x50BDC182, 0x59715CB1, 0x70000000, 0x96C81204, 0x2A42C, 0}
set s[22:29] = {0x18, 0x36, 0xCC6A67D2, 0x3B, 0x3F, 0x3E, 0xB8E4715D, 0x18}
set s[30:37] = {0xF, 6, 7, 7, 0xE, 7, 0xF, 0xF}
set s[38:45] = {9, 0xF, 0xD, 7, 0xB, 7, 0xD, 9}
run
expect s[30:37] == {0x6E68D9D0, 0x8B, 0x155, 0, 0, 0x2000, 0x1D, 0}
expect s[38:45] == {0, 0, 1, 0, 0xB6409023, 4, 0, 0}
expect s[46:53] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_max_i32-1
arch gfx1030
wave 32
words 0x84100800 # s_max_i32 s16, s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0x84110901 # s_max_i32 s17, s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0x84120A02 # s_max_i32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x84130B03 # s_max_i32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x84140C04 # s_max_i32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x84150D05 # s_max_i32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x84160E06 # s_max_i32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x84170F07 # s_max_i32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {0x1144A, 0x10000, 5, 0xF9AE5F9F, 0x864EF0AB, 0xFFFFFF40, 0xF7279E09, 0x2CE6BDD6}
set s[8:15] = {0x8000, 0xFFFFFFBA, 0xFFFFFFFA, 0xE6A01888, 0xF627B652, 0xFFFFFF80, 0x8D861F6, 0x590BE091}
set s[16:23] = {0x8000A, 0xF0003, 0x90006, 0x90005, 0xD000F, 0x7000D, 0x60006, 0xB000B}
run
expect s[16:23] == {0x1144A, 0x10000, 5, 0xF9AE5F9F, 0xF627B652, 0xFFFFFF80, 0x8D861F6, 0x590BE091}
expect s[24:31] == {1, 1, 1, 1, 0, 0, 0, 0}
expect scc == 0

case s_max_u32-3
arch gfx1030
wave 32
words 0x8484FF00 0xD807243D # s_max_u32 s4, s0, 0xd807243d
words 0xBF810000 # s_endpgm
set scc = 1
set s0 = 0xD65C4260
set s4 = 0x2000C
run
expect s4 == 0xD807243D
expect scc == 0

case s_min_i32-3
arch gfx1030
wave 32
words 0x8308FF04 0x846663B9 # s_min_i32 s8, s4, 0x846663b9
words 0xBF810000 # s_endpgm
set scc = 0
set s4 = 0xB4265CF8
set s8 = 0xB0007
run
expect s8 == 0x846663B9
expect scc == 0

case s_min_u32-1
arch gfx1030
wave 32
words 0x83900800 # s_min_u32 s16, s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0x83910901 # s_min_u32 s17, s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0x83920A02 # s_min_u32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x83930B03 # s_min_u32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x83940C04 # s_min_u32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x83950D05 # s_min_u32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x83960E06 # s_min_u32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x83970F07 # s_min_u32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0x190EF4D5, 0x3B6A123B, 0x1B343, 0, 0x80, 0x800000, 0xFFFFFFFF, 2}
set s[8:15] = {0x5F8AD24, 0xA5F02000, 0xFFFF0000, 0xFFFFFFFF, 0x80, 0, 0x2ADD457A, 0}
set s[16:23] = {0x60001, 0x20004, 0x20001, 0x90005, 0xD0001, 0x70007, 0xC000E, 0xE000C}
run
expect s[16:23] == {0x5F8AD24, 0x3B6A123B, 0x1B343, 0, 0x80, 0, 0x2ADD457A, 0}
expect s[24:31] == {0, 1, 1, 1, 0, 0, 0, 0}
expect scc == 0

case s_mul_hi_i32-1
arch gfx1030
wave 32
words 0x9B160E06 # s_mul_hi_i32 s22, s6, s14
words 0x9B170F07 # s_mul_hi_i32 s23, s7, s15
words 0x9B181008 # s_mul_hi_i32 s24, s8, s16
words 0x9B191109 # s_mul_hi_i32 s25, s9, s17
words 0x9B1A120A # s_mul_hi_i32 s26, s10, s18
words 0x9B1B130B # s_mul_hi_i32 s27, s11, s19
words 0x9B1C140C # s_mul_hi_i32 s28, s12, s20
words 0x9B1D150D # s_mul_hi_i32 s29, s13, s21
words 0xBF810000 # s_endpgm
set scc = 1
set s[6:13] = {0x7FFFFFFF, 1, 0x8000, 0xB542D48D, 0x36, 0xBB561E51, 0x5B981484, 0x54D765B2}
set s[14:21] = {0x80000000, 1, 0xC3144B31, 0xFFD00F6C, 0x3B36CB0D, 0xADF2C000, 0x5B981484, 0xD4D765B2}
set s[22:29] = {0xA000E, 0xF000D, 0xD000A, 0xA0006, 0x7000A, 0x70003, 0xC000B, 0xB0005}
run
expect s[22:29] == {0xC0000000, 0, 0xFFFFE18A, 0xDFEF7, 0xC, 0x1601F814, 0x20C578EE, 0xF1B25D1F}
expect scc == 1

case s_mul_hi_u32-1
arch gfx1030
wave 32
words 0x9A900800 # s_mul_hi_u32 s16, s0, s8
words 0x9A910901 # s_mul_hi_u32 s17, s1, s9
words 0x9A920A02 # s_mul_hi_u32 s18, s2, s10
words 0x9A930B03 # s_mul_hi_u32 s19, s3, s11
words 0x9A940C04 # s_mul_hi_u32 s20, s4, s12
words 0x9A950D05 # s_mul_hi_u32 s21, s5, s13
words 0x9A960E06 # s_mul_hi_u32 s22, s6, s14
words 0x9A970F07 # s_mul_hi_u32 s23, s7, s15
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {0x55555555, 0x1000001, 0x64855423, 0x8EE93C68, 0xC6F76DED, 0x8000, 0xFFFFFE40, 0xE79EB62D}
set s[8:15] = {0x1332D0, 0xE86F39C3, 0x18AE78A1, 0x8EE93C68, 0x8000, 0xFFFF8000, 0x1BF, 0xE79EB62D}
set s[16:23] = {0xB0007, 0xC0008, 0x3000E, 0x20008, 0xA000F, 0xA0007, 0xD0006, 0x10007}
run
expect s[16:23] == {0x66645, 0xE86F3A, 0x9B101E0, 0x4FC79382, 0x637B, 0x7FFF, 0x1BE, 0xD18FCF2A}
expect scc == 1

case s_mul_i32-3
arch gfx1030
wave 32
words 0x930402FF 0x0476FCBA # s_mul_i32 s4, 0x476fcba, s2
words 0xBF810000 # s_endpgm
set scc = 1
set s2 = 0x8FC3D8BC
set s4 = 0x90005
run
expect s4 == 0x144C8898
expect scc == 1

case s_nand_b32-1
arch gfx1030
wave 32
words 0x8C100800 # s_nand_b32 s16, s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0x8C110901 # s_nand_b32 s17, s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0x8C120A02 # s_nand_b32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x8C130B03 # s_nand_b32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x8C140C04 # s_nand_b32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x8C150D05 # s_nand_b32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x8C160E06 # s_nand_b32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x8C170F07 # s_nand_b32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0x80000001, 0x5EFE0251, 1, 0x7FFFFFC0, 0xFFFFFFFF, 0x3D, 0xA389608D, 0x9C8C8}
set s[8:15] = {0x3016CB83, 0xBEA480D0, 2, 1, 0xFFFFFFFF, 1, 0x7FFFFFFF, 0x9C8C9}
set s[16:23] = {0xE000B, 0xE0007, 0xB000C, 0xF0003, 0xE000A, 0xD000A, 0x40005, 0xF0004}
run
expect s[16:23] == {0xFFFFFFFE, 0xE15BFFAF, 0xFFFFFFFF, 0xFFFFFFFF, 0, 0xFFFFFFFE, 0xDC769F72, 0xFFF63737}
expect s[24:31] == {1, 1, 1, 1, 0, 1, 1, 1}
expect scc == 1

case s_nand_b64-3
arch gfx1030
wave 32
words 0x8C84FF00 0x7FFFFFFF # s_nand_b64 s[4:5], s[0:1], 0x7fffffff
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:1] = {0, 0x80000000}
set s[4:5] = {0xB, 0xF}
run
expect s[4:5] == {0xFFFFFFFF, 0xFFFFFFFF}
expect scc == 1

case s_nor_b32-1
arch gfx1030
wave 32
words 0x8D120A02 # s_nor_b32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x8D130B03 # s_nor_b32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x8D140C04 # s_nor_b32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x8D150D05 # s_nor_b32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x8D160E06 # s_nor_b32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x8D170F07 # s_nor_b32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x8D181008 # s_nor_b32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x8D191109 # s_nor_b32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[2:9] = {0x26F3, 0xFFFF, 0, 0xECD5D898, 0xFFFFFFFF, 0x7FFFFFC0, 0x7FFFFF, 0x14}
set s[10:17] = {0x7FFFFF, 0x38D862, 0x8DC5E32E, 2, 0x7FFFFFFF, 0xD39A30A3, 0x10000, 0xFFFFFFEB}
set s[18:25] = {0x6000A, 0xD000E, 0xE0004, 0xA0006, 0x1000F, 0xE0009, 0xE000B, 0x90004}
run
expect s[18:25] == {0xFF800000, 0xFFC70000, 0x723A1CD1, 0x132A2765, 0, 0x1C, 0xFF800000, 0}
expect s[26:33] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_nor_b64-1
arch gfx1030
wave 32
words 0x8DA41404 # s_nor_b64 s[36:37], s[4:5], s[20:21]
words 0x85348081 # s_cselect_b32 s52, 1, 0
words 0x8DA61606 # s_nor_b64 s[38:39], s[6:7], s[22:23]
words 0x85358081 # s_cselect_b32 s53, 1, 0
words 0x8DA81808 # s_nor_b64 s[40:41], s[8:9], s[24:25]
words 0x85368081 # s_cselect_b32 s54, 1, 0
words 0x8DAA1A0A # s_nor_b64 s[42:43], s[10:11], s[26:27]
words 0x85378081 # s_cselect_b32 s55, 1, 0
words 0x8DAC1C0C # s_nor_b64 s[44:45], s[12:13], s[28:29]
words 0x85388081 # s_cselect_b32 s56, 1, 0
words 0x8DAE1E0E # s_nor_b64 s[46:47], s[14:15], s[30:31]
words 0x85398081 # s_cselect_b32 s57, 1, 0
words 0x8DB02010 # s_nor_b64 s[48:49], s[16:17], s[32:33]
words 0x853A8081 # s_cselect_b32 s58, 1, 0
words 0x8DB22212 # s_nor_b64 s[50:51], s[18:19], s[34:35]
words 0x853B8081 # s_cselect_b32 s59, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[4:11] = {0xFFFFFFFF, 0x7FFFFFFF, 1, 0x80000000, 0xAB0A20EF, 0xFFFFFF99, 1, 0x80000000}
set s[12:19] = {0x3810D02F, 0xF7B198D7, 0xB6678F11, 0x21C66F70, 1, 0x80000000, 0, 0xFFFFFFFF}
set s[20:27] = {0xFFFFFFFF, 0x7FFFFFFE, 0x75229663, 0x5BC, 0, 0xBB426200, 0x68712C49, 0xD8E399AF}
set s[28:35] = {0xFFFFFFFE, 0xFFFFFFFF, 0xB6678F11, 0xA1C66F70, 0xFFFFFFFE, 0x7FFFFFFF, 0xFFFFFFFF, 0}
set s[36:43] = {0xA, 0xD, 0xB, 0xE, 0xF, 0xF, 0xF, 7}
set s[44:51] = {0xD, 0xB, 0xF, 7, 9, 5, 0xA, 0xD}
run
expect s[36:43] == {0, 0x80000000, 0x8ADD699C, 0x7FFFFA43, 0x54F5DF10, 0x66, 0x978ED3B6, 0x271C6650}
expect s[44:51] == {0, 0, 0x499870EE, 0x5E39908F, 0, 0, 0, 0}
expect s[52:59] == {1, 1, 1, 1, 0, 1, 0, 0}
expect scc == 0

case s_or_b32-1
arch gfx1030
wave 32
words 0x88140C04 # s_or_b32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x88150D05 # s_or_b32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x88160E06 # s_or_b32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x88170F07 # s_or_b32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x88181008 # s_or_b32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x88191109 # s_or_b32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0x881A120A # s_or_b32 s26, s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0x881B130B # s_or_b32 s27, s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0x15F6E5, 0x800000, 0xFFFFFF80, 0x55555555, 0, 0, 0x10000, 0xDB6990D1}
set s[12:19] = {0x15F6E4, 0x80000001, 0xFFFFFF80, 0xFFFFF1B0, 0, 1, 0x10000, 0xDB6990D0}
set s[20:27] = {0xB000F, 0xA0005, 0xE0003, 0xF0002, 0xF000E, 0x1000D, 0x80005, 0x10001}
run
expect s[20:27] == {0x15F6E5, 0x80800001, 0xFFFFFF80, 0xFFFFF5F5, 0, 1, 0x10000, 0xDB6990D1}
expect s[28:35] == {1, 1, 1, 1, 0, 1, 1, 1}
expect scc == 1

case s_or_b64-3
arch gfx1030
wave 32
words 0x8886FF02 0x18000000 # s_or_b64 s[6:7], s[2:3], 0x18000000
words 0xBF810000 # s_endpgm
set scc = 1
set s[2:3] = {0xB4AD9400, 0xFD386BA0}
set s[6:7] = {3, 0xE}
run
expect s[6:7] == {0xBCAD9400, 0xFD386BA0}
expect scc == 1

case s_orn2_b32-1
arch gfx1030
wave 64
words 0x8B100800 # s_orn2_b32 s16, s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0x8B110901 # s_orn2_b32 s17, s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0x8B120A02 # s_orn2_b32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x8B130B03 # s_orn2_b32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x8B140C04 # s_orn2_b32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x8B150D05 # s_orn2_b32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x8B160E06 # s_orn2_b32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x8B170F07 # s_orn2_b32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0xFFF9F8D2, 0x8F9DA396, 0x8000, 0xA2D8A4C9, 0, 0x8000, 0x279187B2, 0}
set s[8:15] = {0x6072D, 0xCF240D38, 0x7FFF, 0xA2D8A4C9, 0x10000, 0x19821349, 0x1B50A076, 0xFFFFFFFF}
set s[16:23] = {0x3000F, 0xB0004, 0xE0001, 0xD0007, 0x60006, 0x30005, 0xE000F, 0xE0006}
run
expect s[16:23] == {0xFFF9F8D2, 0xBFDFF3D7, 0xFFFF8000, 0xFFFFFFFF, 0xFFFEFFFF, 0xE67DECB6, 0xE7BFDFBB, 0}
expect s[24:31] == {1, 1, 1, 1, 1, 1, 1, 0}
expect scc == 0

case s_orn2_b64-3
arch gfx1030
wave 32
words 0x8B88FF04 0x00000228 # s_orn2_b64 s[8:9], s[4:5], 0x228
words 0xBF810000 # s_endpgm
set scc = 0
set s[4:5] = {0x34000000, 0xC253ED8F}
set s[8:9] = {0xF, 0xF}
run
expect s[8:9] == {0xFFFFFDD7, 0xFFFFFFFF}
expect scc == 1

case s_pack_hh_b32_b16-1
arch gfx1030
wave 64
words 0x9A120A02 # s_pack_hh_b32_b16 s18, s2, s10
words 0x9A130B03 # s_pack_hh_b32_b16 s19, s3, s11
words 0x9A140C04 # s_pack_hh_b32_b16 s20, s4, s12
words 0x9A150D05 # s_pack_hh_b32_b16 s21, s5, s13
words 0x9A160E06 # s_pack_hh_b32_b16 s22, s6, s14
words 0x9A170F07 # s_pack_hh_b32_b16 s23, s7, s15
words 0x9A181008 # s_pack_hh_b32_b16 s24, s8, s16
words 0x9A191109 # s_pack_hh_b32_b16 s25, s9, s17
words 0xBF810000 # s_endpgm
set scc = 1
set s[2:9] = {0x552FACD4, 0x8D00D593, 0x80000001, 0xF87A, 0x60FAC936, 0xC7327F0F, 0x7FFFFFC0, 0xF5F779AF}
set s[10:17] = {0xD52FACD4, 0x87BA2400, 2, 0xFFFEC320, 0x60FAC936, 0x8C1EBB5E, 0, 0xF}
set s[18:25] = {0x5000E, 0x90004, 0x3000B, 0x8000F, 0x8000D, 0x10006, 0x40002, 0x30001}
run
expect s[18:25] == {0xD52F552F, 0x87BA8D00, 0x8000, 0xFFFE0000, 0x60FA60FA, 0x8C1EC732, 0x7FFF, 0xF5F7}
expect scc == 1

case s_pack_lh_b32_b16-3
arch gfx1030
wave 32
words 0x998806FF 0xEA61CD6A # s_pack_lh_b32_b16 s8, 0xea61cd6a, s6
words 0xBF810000 # s_endpgm
set scc = 0
set s6 = 0xAAAAAAAA
set s8 = 0xD000C
run
expect s8 == 0xAAAACD6A
expect scc == 0

case s_pack_ll_b32_b16-1
arch gfx1030
wave 64
words 0x99140C04 # s_pack_ll_b32_b16 s20, s4, s12
words 0x99150D05 # s_pack_ll_b32_b16 s21, s5, s13
words 0x99160E06 # s_pack_ll_b32_b16 s22, s6, s14
words 0x99170F07 # s_pack_ll_b32_b16 s23, s7, s15
words 0x99181008 # s_pack_ll_b32_b16 s24, s8, s16
words 0x99191109 # s_pack_ll_b32_b16 s25, s9, s17
words 0x991A120A # s_pack_ll_b32_b16 s26, s10, s18
words 0x991B130B # s_pack_ll_b32_b16 s27, s11, s19
words 0xBF810000 # s_endpgm
set scc = 1
set s[4:11] = {0xEDE49D1D, 0xFFFFFFFE, 0x8F83CF76, 0x7FFFFFFF, 0x5091BCF5, 0x6E32AD53, 0x80, 0xFFFF}
set s[12:19] = {0xEDE49D1C, 0xED482, 2, 0x3E04AFA8, 0x5091BCF6, 0x6E32AD53, 0x80000080, 0x8433407B}
set s[20:27] = {0x30003, 0xD000A, 0xF0001, 0x1000C, 0x50003, 0x70001, 0xE0005, 0xD0006}
run
expect s[20:27] == {0x9D1C9D1D, 0xD482FFFE, 0x2CF76, 0xAFA8FFFF, 0xBCF6BCF5, 0xAD53AD53, 0x800080, 0x407BFFFF}
expect scc == 1

case s_sub_i32-1
arch gfx1030
wave 64
words 0x81960E06 # s_sub_i32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x81970F07 # s_sub_i32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0x81981008 # s_sub_i32 s24, s8, s16
words 0x85208081 # s_cselect_b32 s32, 1, 0
words 0x81991109 # s_sub_i32 s25, s9, s17
words 0x85218081 # s_cselect_b32 s33, 1, 0
words 0x819A120A # s_sub_i32 s26, s10, s18
words 0x85228081 # s_cselect_b32 s34, 1, 0
words 0x819B130B # s_sub_i32 s27, s11, s19
words 0x85238081 # s_cselect_b32 s35, 1, 0
words 0x819C140C # s_sub_i32 s28, s12, s20
words 0x85248081 # s_cselect_b32 s36, 1, 0
words 0x819D150D # s_sub_i32 s29, s13, s21
words 0x85258081 # s_cselect_b32 s37, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[6:13] = {0, 0x80000000, 0, 0x7FFFFF, 0xA68F9800, 0xFFFFFF81, 0xFFFF, 0x383E3D93}
set s[14:21] = {0x57000000, 0x80, 0x80000000, 0x7FFFFF, 0xFFFFFFFE, 0xFFFFFF82, 0x800000, 0xFFFFFFFF}
set s[22:29] = {0x10002, 0xE000D, 0x1000B, 0xA0005, 0x6000A, 0x5000E, 0x10004, 0x9000F}
run
expect s[22:29] == {0xA9000000, 0x7FFFFF80, 0x80000000, 0, 0xA68F9802, 0xFFFFFFFF, 0xFF80FFFF, 0x383E3D94}
expect s[30:37] == {0, 1, 1, 0, 0, 0, 0, 0}
expect scc == 0

case s_sub_u32-1
arch gfx1030
wave 32
words 0x80900800 # s_sub_u32 s16, s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0x80910901 # s_sub_u32 s17, s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0x80920A02 # s_sub_u32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0x80930B03 # s_sub_u32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0x80940C04 # s_sub_u32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0x80950D05 # s_sub_u32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0x80960E06 # s_sub_u32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0x80970F07 # s_sub_u32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {0x10000, 0x64CC3F51, 0x3C2C05BC, 0x80000001, 0xD9B2335B, 0xF17F1B, 0xFFFF, 0xC3E9DAD3}
set s[8:15] = {0xFFFFFF80, 0x64CC3F52, 0x42278366, 0x9D661713, 0x24153A27, 0xF17F1B, 0xAAAAAAAA, 0x1000003}
set s[16:23] = {0xA0008, 0xA0004, 0xF0009, 0x7000C, 0x3000D, 0xE0003, 0xF000B, 0x50007}
run
expect s[16:23] == {0x10080, 0xFFFFFFFF, 0xFA048256, 0xE299E8EE, 0xB59CF934, 0, 0x55565555, 0xC2E9DAD0}
expect s[24:31] == {1, 1, 1, 1, 0, 0, 1, 0}
expect scc == 0

case s_subb_u32-1
arch gfx1030
wave 32
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0x82900800 # s_subb_u32 s16, s0, s8
words 0x85188081 # s_cselect_b32 s24, 1, 0
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0x82910901 # s_subb_u32 s17, s1, s9
words 0x85198081 # s_cselect_b32 s25, 1, 0
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0x82920A02 # s_subb_u32 s18, s2, s10
words 0x851A8081 # s_cselect_b32 s26, 1, 0
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0x82930B03 # s_subb_u32 s19, s3, s11
words 0x851B8081 # s_cselect_b32 s27, 1, 0
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0x82940C04 # s_subb_u32 s20, s4, s12
words 0x851C8081 # s_cselect_b32 s28, 1, 0
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0x82950D05 # s_subb_u32 s21, s5, s13
words 0x851D8081 # s_cselect_b32 s29, 1, 0
words 0xBF068081 # s_cmp_eq_u32 1, 0
words 0x82960E06 # s_subb_u32 s22, s6, s14
words 0x851E8081 # s_cselect_b32 s30, 1, 0
words 0xBF068181 # s_cmp_eq_u32 1, 1
words 0x82970F07 # s_subb_u32 s23, s7, s15
words 0x851F8081 # s_cselect_b32 s31, 1, 0
words 0xBF810000 # s_endpgm
set scc = 0
set s[0:7] = {0xFFFFF47D, 0x80000000, 0x80000000, 0xA4E, 0xD543A182, 0x80, 0x1000003, 0xFFB6FA5A}
set s[8:15] = {0xBF344E55, 0xFFFFFF80, 0x9A130E43, 2, 0xD543A182, 0xFFFFFFFF, 0x10000, 0x18D7DFF3}
set s[16:23] = {0xA0003, 0xB000B, 0xA0002, 0xF0006, 0xE000F, 0xA0007, 0x8000B, 0xE0001}
run
expect s[16:23] == {0x40CBA628, 0x8000007F, 0xE5ECF1BD, 0xA4B, 0, 0x80, 0xFF0003, 0xE6DF1A66}
expect s[24:31] == {0, 1, 1, 0, 0, 1, 0, 0}
expect scc == 0

case s_xnor_b32-3
arch gfx1030
wave 32
words 0x8E0402FF 0x01000000 # s_xnor_b32 s4, 0x1000000, s2
words 0xBF810000 # s_endpgm
set scc = 1
set s2 = 0xC94B0BA
set s4 = 0xE000A
run
expect s4 == 0xF26B4F45
expect scc == 1

case s_xnor_b64-1
arch gfx1030
wave 32
words 0x8EA01000 # s_xnor_b64 s[32:33], s[0:1], s[16:17]
words 0x85308081 # s_cselect_b32 s48, 1, 0
words 0x8EA21202 # s_xnor_b64 s[34:35], s[2:3], s[18:19]
words 0x85318081 # s_cselect_b32 s49, 1, 0
words 0x8EA41404 # s_xnor_b64 s[36:37], s[4:5], s[20:21]
words 0x85328081 # s_cselect_b32 s50, 1, 0
words 0x8EA61606 # s_xnor_b64 s[38:39], s[6:7], s[22:23]
words 0x85338081 # s_cselect_b32 s51, 1, 0
words 0x8EA81808 # s_xnor_b64 s[40:41], s[8:9], s[24:25]
words 0x85348081 # s_cselect_b32 s52, 1, 0
words 0x8EAA1A0A # s_xnor_b64 s[42:43], s[10:11], s[26:27]
words 0x85358081 # s_cselect_b32 s53, 1, 0
words 0x8EAC1C0C # s_xnor_b64 s[44:45], s[12:13], s[28:29]
words 0x85368081 # s_cselect_b32 s54, 1, 0
words 0x8EAE1E0E # s_xnor_b64 s[46:47], s[14:15], s[30:31]
words 0x85378081 # s_cselect_b32 s55, 1, 0
words 0xBF810000 # s_endpgm
set scc = 1
set s[0:7] = {0x5BA55C0B, 0xBD7EC2AF, 0x7AECC79A, 0x790DAD29, 2, 0, 0x2852616D, 0xFDBECEF7}
set s[8:15] = {1, 0, 0x80, 0, 0xFFFFFFFF, 0x7FFFFFFF, 0xFFFFFFFE, 0xFFFFFFFF}
set s[16:23] = {0xFFFFFFFF, 0, 0xFFFFFFFE, 0xFFFFFFFF, 0x9DF23D6A, 0x8D91781E, 0xAF12E80, 0xBE6084CD}
set s[24:31] = {0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 1, 0}
set s[32:39] = {0xA, 0xF, 0xF, 0xF, 0xD, 0xE, 0xF, 0xB}
set s[40:47] = {0xD, 9, 0xF, 0xE, 0xF, 0xF, 0xE, 0xE}
run
expect s[32:39] == {0x5BA55C0B, 0x42813D50, 0x7AECC79B, 0x790DAD29, 0x620DC297, 0x726E87E1, 0xDD5CB012, 0xBC21B5C5}
expect s[40:47] == {0, 0, 0x80, 0, 0xFFFFFFFF, 0x7FFFFFFF, 0, 0}
expect s[48:55] == {1, 1, 1, 1, 0, 1, 1, 0}
expect scc == 0

case s_xor_b32-3
arch gfx1030
wave 32
words 0x890604FF 0x80000001 # s_xor_b32 s6, 0x80000001, s4
words 0xBF810000 # s_endpgm
set scc = 0
set s4 = 0x1C441E
set s6 = 0x9000C
run
expect s6 == 0x801C441F
expect scc == 1

case s_xor_b64-3
arch gfx1030
wave 32
words 0x898AFF06 0x68A83FB3 # s_xor_b64 s[10:11], s[6:7], 0x68a83fb3
words 0xBF810000 # s_endpgm
set scc = 0
set s[6:7] = {0xD031B863, 0x9698B3BE}
set s[10:11] = {0xF, 0xF}
run
expect s[10:11] == {0xB89987D0, 0x9698B3BE}
expect scc == 1
