# Moves relative to M0.

case v_movrels_b32-out-of-range
# pinned: AnyPS5, RelativeIndexing.cpp. M0 is unsigned, and a source out of range reads v0.
arch gfx1030
wave 32
asm s_mov_b32 m0, -1
asm v_movrels_b32 v10, v12
asm s_endpgm
set v11 = 0x1001
set v12 = 0x1030
run
expect v10 == lane

case v_swaprel_b32-out-of-range
# pinned: AnyPS5, RelativeIndexing.cpp. With one side out of range, nothing moves.
arch gfx1030
wave 32
asm s_mov_b32 m0, 0x103FF
asm v_swaprel_b32 v11, v12
asm s_endpgm
set v12 = 0x1030
run
expect v12 == 0x1030

case s_movrels_b64-odd
# measured: AnyPS5, ScalarRelativeIndexing.cpp. A pair that would start at an odd register starts one lower.
arch gfx1030
wave 32
asm s_mov_b32 m0, 3
asm s_movrels_b64 s[40:41], s[20:21]
asm s_endpgm
set s[20:35] = {0x2020, 0x2021, 0x2022, 0x2023, 0x2024, 0x2025, 0x2026, 0x2027,
    0x2028, 0x2029, 0x2030, 0x2031, 0x2032, 0x2033, 0x2034, 0x2035}
run
expect s[40:41] == {0x2022, 0x2023}

case s_movreld_b64-odd
# measured: AnyPS5, ScalarRelativeIndexing.cpp. A pair that would start at an odd register starts one lower.
arch gfx1030
wave 32
asm s_mov_b32 m0, 3
asm s_movreld_b64 s[26:27], s[34:35]
asm s_endpgm
set s[20:35] = {0x2020, 0x2021, 0x2022, 0x2023, 0x2024, 0x2025, 0x2026, 0x2027,
    0x2028, 0x2029, 0x2030, 0x2031, 0x2032, 0x2033, 0x2034, 0x2035}
run
expect s[28:30] == {0x2034, 0x2035, 0x2030}
