# gfx1030: branch. See ../README.md for where the values come from.

case s_branch-0
arch gfx1030
wave 32
words 0xBF820002 # s_branch 2
words 0xBE9D03FF 0x11D3B3A5 # s_mov_b32 s29, 0x11d3b3a5
words 0xBE930381 # s_mov_b32 s19, 1
words 0xBF810000 # s_endpgm
set scc = 1
set vcc = 0x4AAB2BB
run
expect s19 == 1
expect s29 == 0

case s_cbranch_execnz-1
arch gfx1030
wave 32
words 0xBF890002 # s_cbranch_execnz 2
words 0xBE8B03FF 0x2BBA4B50 # s_mov_b32 s11, 0x2bba4b50
words 0xBEB30381 # s_mov_b32 s51, 1
words 0xBF810000 # s_endpgm
set exec = 0x100
set scc = 0
set vcc = 0xAFFC132D
run
expect s11 == 0
expect s51 == 1

case s_cbranch_execz-0
arch gfx1030
wave 32
words 0xBF880002 # s_cbranch_execz 2
words 0xBEAE03FF 0x1104121F # s_mov_b32 s46, 0x1104121f
words 0xBEB20381 # s_mov_b32 s50, 1
words 0xBF810000 # s_endpgm
set exec = 0
set scc = 1
set vcc = 0x61F3C36A
run
expect s46 == 0
expect s50 == 1

case s_cbranch_scc0-2
arch gfx1030
wave 32
words 0xBF840002 # s_cbranch_scc0 2
words 0xBE9203FF 0x37ED3F32 # s_mov_b32 s18, 0x37ed3f32
words 0xBEB30381 # s_mov_b32 s51, 1
words 0xBF810000 # s_endpgm
set scc = 0
set vcc = 0xEBD15059
run
expect s18 == 0
expect s51 == 1

case s_cbranch_scc1-1
arch gfx1030
wave 32
words 0xBF850002 # s_cbranch_scc1 2
words 0xBEB103FF 0x339F0042 # s_mov_b32 s49, 0x339f0042
words 0xBE9C0381 # s_mov_b32 s28, 1
words 0xBF810000 # s_endpgm
set scc = 1
set vcc = 0x14D8A4F2
run
expect s28 == 1
expect s49 == 0

case s_cbranch_vccnz-1
arch gfx1030
wave 32
words 0xBF870002 # s_cbranch_vccnz 2
words 0xBEAA03FF 0x3FEAC160 # s_mov_b32 s42, 0x3feac160
words 0xBE990381 # s_mov_b32 s25, 1
words 0xBF810000 # s_endpgm
set scc = 1
set vcc = 2
run
expect s25 == 1
expect s42 == 0

case s_cbranch_vccz-2
arch gfx1030
wave 32
words 0xBF860002 # s_cbranch_vccz 2
words 0xBE9703FF 0x1882AE06 # s_mov_b32 s23, 0x1882ae06
words 0xBEB20381 # s_mov_b32 s50, 1
words 0xBF810000 # s_endpgm
set scc = 1
set vcc = 0
run
expect s23 == 0
expect s50 == 1
