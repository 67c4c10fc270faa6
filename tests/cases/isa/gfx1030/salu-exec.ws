# gfx1030: salu-exec. See ../README.md for where the values come from.

case s_and_saveexec_b32-1
arch gfx1030
wave 32
words 0xBE823C00 # s_and_saveexec_b32 s2, s0
words 0xBF810000 # s_endpgm
set exec = 0xCD0654AB
set scc = 1
set s0 = 0x84157870
set s2 = 0x70008
run
expect s2 == 0xCD0654AB
expect exec == 0x84045020
expect scc == 1

case s_and_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE882406 # s_and_saveexec_b64 s[8:9], s[6:7]
words 0xBF810000 # s_endpgm
set exec = 0x2E620A199503B9F4
set scc = 0
set s[6:9] = {0x55555555, 0x55555555, 0xF, 0xF}
run
expect s[8:9] == {0x9503B9F4, 0x2E620A19}
expect exec == 0x440001115011154
expect scc == 1

case s_andn1_saveexec_b32-2
arch gfx1030
wave 32
words 0xBE824400 # s_andn1_saveexec_b32 s2, s0
words 0xBF810000 # s_endpgm
set exec = 0x9B809444
set scc = 0
set s0 = 0x1F0B4ED
set s2 = 0x8000E
run
expect s2 == 0x9B809444
expect exec == 0x9A000000
expect scc == 1

case s_andn1_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE863704 # s_andn1_saveexec_b64 s[6:7], s[4:5]
words 0xBF810000 # s_endpgm
set exec = 0x95DE7C4DD90E16EB
set scc = 1
set s[4:7] = {0xCC59055, 0, 0xB, 0xF}
run
expect s[6:7] == {0xD90E16EB, 0x95DE7C4D}
expect exec == 0x95DE7C4DD10A06AA
expect scc == 1

case s_andn1_wrexec_b32-2
arch gfx1030
wave 32
words 0xBE824600 # s_andn1_wrexec_b32 s2, s0
words 0xBF810000 # s_endpgm
set exec = 0x93BB3668
set scc = 0
set s0 = 0x6C44C997
set s2 = 0xC0002
run
expect s2 == 0x93BB3668
expect exec == 0x93BB3668
expect scc == 1

case s_andn1_wrexec_b64-1
arch gfx1030
wave 64
words 0xBE883906 # s_andn1_wrexec_b64 s[8:9], s[6:7]
words 0xBF810000 # s_endpgm
set exec = 0xE40FB61E5AA8104
set scc = 1
set s[6:9] = {0x8E928267, 0x628317, 0xF, 0xB}
run
expect s[8:9] == {0x61280100, 0xE007860}
expect exec == 0xE00786061280100
expect scc == 1

case s_andn2_saveexec_b32-1
arch gfx1030
wave 32
words 0xBE883F06 # s_andn2_saveexec_b32 s8, s6
words 0xBF810000 # s_endpgm
set exec = 0xEB7BBBAB
set scc = 1
set s6 = 0x4B4DC94
set s8 = 0xA0005
run
expect s8 == 0xEB7BBBAB
expect exec == 0x4844414
expect scc == 1

case s_andn2_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE862704 # s_andn2_saveexec_b64 s[6:7], s[4:5]
words 0xBF810000 # s_endpgm
set exec = 0x4D9645814E3C429C
set scc = 0
set s[4:7] = {0xD13274A7, 0x24C70EBA, 0xB, 0xE}
run
expect s[6:7] == {0x4E3C429C, 0x4D964581}
expect exec == 0x20410A3A91023423
expect scc == 1

case s_andn2_wrexec_b32-2
arch gfx1030
wave 32
words 0xBE844702 # s_andn2_wrexec_b32 s4, s2
words 0xBF810000 # s_endpgm
set exec = 0x475EC324
set scc = 0
set s2 = 0xFF800000
set s4 = 0x60008
run
expect s4 == 0xB8800000
expect exec == 0xB8800000
expect scc == 1

case s_andn2_wrexec_b64-1
arch gfx1030
wave 64
words 0xBE843A02 # s_andn2_wrexec_b64 s[4:5], s[2:3]
words 0xBF810000 # s_endpgm
set exec = 0x330B5FA88614C6FF
set scc = 0
set s[2:5] = {0xFFFFFFFF, 0x7FFFFFFF, 7, 0xF}
run
expect s[4:5] == {0x79EB3900, 0x4CF4A057}
expect exec == 0x4CF4A05779EB3900
expect scc == 1

case s_nand_saveexec_b32-1
arch gfx1030
wave 32
words 0xBE864104 # s_nand_saveexec_b32 s6, s4
words 0xBF810000 # s_endpgm
set exec = 0x9A936029
set scc = 0
set s4 = 0x71FB93F1
set s6 = 0x6000D
run
expect s6 == 0x9A936029
expect exec == 0xEF6CFFDE
expect scc == 1

case s_nand_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE862904 # s_nand_saveexec_b64 s[6:7], s[4:5]
words 0xBF810000 # s_endpgm
set exec = 0x34D25CDE097A4C53
set scc = 1
set s[4:7] = {0x960B9B2, 0x79616CA, 0xF, 0xF}
run
expect s[6:7] == {0x97A4C53, 0x34D25CDE}
expect exec == 0xFB6DEB35F69FF7ED
expect scc == 1

case s_nor_saveexec_b32-1
arch gfx1030
wave 32
words 0xBE864204 # s_nor_saveexec_b32 s6, s4
words 0xBF810000 # s_endpgm
set exec = 0x41301030
set scc = 1
set s4 = 0x56F56B5F
set s6 = 0x50002
run
expect s6 == 0x41301030
expect exec == 0xA80A8480
expect scc == 1

case s_nor_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE822A00 # s_nor_saveexec_b64 s[2:3], s[0:1]
words 0xBF810000 # s_endpgm
set exec = 0x1B94245D82F2BB53
set scc = 1
set s[0:3] = {0xF8D4E9CF, 0x8B58DB57, 0xF, 0xF}
run
expect s[2:3] == {0x82F2BB53, 0x1B94245D}
expect exec == 0x642300A005090420
expect scc == 1

case s_or_saveexec_b32-1
arch gfx1030
wave 32
words 0xBE883D06 # s_or_saveexec_b32 s8, s6
words 0xBF810000 # s_endpgm
set exec = 0xCCDDE124
set scc = 1
set s6 = 0x8000
set s8 = 0x20003
run
expect s8 == 0xCCDDE124
expect exec == 0xCCDDE124
expect scc == 1

case s_or_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE882506 # s_or_saveexec_b64 s[8:9], s[6:7]
words 0xBF810000 # s_endpgm
set exec = 0x21C0A90343119849
set scc = 1
set s[6:9] = {0x2E9690C2, 0x28C5CCD, 7, 3}
run
expect s[8:9] == {0x43119849, 0x21C0A903}
expect exec == 0x23CCFDCF6F9798CB
expect scc == 1

case s_orn1_saveexec_b32-1
arch gfx1030
wave 32
words 0xBE864504 # s_orn1_saveexec_b32 s6, s4
words 0xBF810000 # s_endpgm
set exec = 0x3F5D1936
set scc = 0
set s4 = 0xCC060000
set s6 = 0xD000D
run
expect s6 == 0x3F5D1936
expect exec == 0x3FFDFFFF
expect scc == 1

case s_orn1_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE883806 # s_orn1_saveexec_b64 s[8:9], s[6:7]
words 0xBF810000 # s_endpgm
set exec = 0x322AE8DE3FB5039B
set scc = 1
set s[6:9] = {2, 0, 0xD, 0xE}
run
expect s[8:9] == {0x3FB5039B, 0x322AE8DE}
expect exec == 0xFFFFFFFFFFFFFFFF
expect scc == 1

case s_orn2_saveexec_b32-1
arch gfx1030
wave 32
words 0xBE824000 # s_orn2_saveexec_b32 s2, s0
words 0xBF810000 # s_endpgm
set exec = 0xEED29071
set scc = 0
set s0 = 0xF4A39E8F
set s2 = 0xD0002
run
expect s2 == 0xEED29071
expect exec == 0xF5AFFF8F
expect scc == 1

case s_orn2_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE842802 # s_orn2_saveexec_b64 s[4:5], s[2:3]
words 0xBF810000 # s_endpgm
set exec = 0x7B26E844BA82206D
set scc = 1
set s[2:5] = {0x23C0E369, 0xB444EB21, 0xE, 0xB}
run
expect s[4:5] == {0xBA82206D, 0x7B26E844}
expect exec == 0xB4DDFFBB67FDFFFB
expect scc == 1

case s_xnor_saveexec_b32-1
arch gfx1030
wave 32
words 0xBE884306 # s_xnor_saveexec_b32 s8, s6
words 0xBF810000 # s_endpgm
set exec = 0xEDB62750
set scc = 0
set s6 = 0x28B6E237
set s8 = 0xF0007
run
expect s8 == 0xEDB62750
expect exec == 0x3AFF3A98
expect scc == 1

case s_xnor_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE862B04 # s_xnor_saveexec_b64 s[6:7], s[4:5]
words 0xBF810000 # s_endpgm
set exec = 0xFB835BBDCAEEFDAD
set scc = 1
set s[4:7] = {0, 0xFFFFFFFF, 0xB, 6}
run
expect s[6:7] == {0xCAEEFDAD, 0xFB835BBD}
expect exec == 0xFB835BBD35110252
expect scc == 1

case s_xor_saveexec_b32-1
arch gfx1030
wave 32
words 0xBE823E00 # s_xor_saveexec_b32 s2, s0
words 0xBF810000 # s_endpgm
set exec = 0x855DEC1E
set scc = 1
set s0 = 0x1491E362
set s2 = 0x30008
run
expect s2 == 0x855DEC1E
expect exec == 0x91CC0F7C
expect scc == 1

case s_xor_saveexec_b64-1
arch gfx1030
wave 64
words 0xBE882606 # s_xor_saveexec_b64 s[8:9], s[6:7]
words 0xBF810000 # s_endpgm
set exec = 0xBBF79A401AE37BF0
set scc = 1
set s[6:9] = {0xD6B06E18, 0x71526311, 0xF, 5}
run
expect s[8:9] == {0x1AE37BF0, 0xBBF79A40}
expect exec == 0xCAA5F951CC5315E8
expect scc == 1
