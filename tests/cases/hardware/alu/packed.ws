# Packed 16-bit operations.

case v_pk_max_i16-neg
# rule: AnyPS5, PackedIntegerNegate.cpp. neg flips bit 15 of an integer half.
arch gfx1030
wave 32
asm .long 0xCC07410A, 0x58020501 // v_pk_max_i16 v10, v1, v2 neg_lo:[0,1] neg_hi:[1,0]
asm s_endpgm
set mode = 0x1C0
set v1 = {0x1234021B, 0xC000021B, 0x000F8000, 0xFFFF4000, 0x7FFEFFFF, 0x00FFC000}
set v2 = {0xFFFF7FFF, 0x0002021B, 0x000F021B, 0x00FF8000, 0x021BFFFF, 0xFFFF0002}
run
expect v10 == {0xFFFF021B, 0x4000021B, 0x000F821B, 0x7FFF4000, 0x021B7FFF, 0xFFFFC000}

case v_pk_add_u16-neg
# rule: AnyPS5, PackedIntegerNegate.cpp. neg flips bit 15 of an integer half.
arch gfx1030
wave 32
asm .long 0xCC0A410A, 0x58020501 // v_pk_add_u16 v10, v1, v2 neg_lo:[0,1] neg_hi:[1,0]
asm s_endpgm
set mode = 0x1C0
set v1 = {0x1234021B, 0xC000021B, 0x000F8000, 0xFFFF4000, 0x7FFEFFFF, 0x00FFC000}
set v2 = {0xFFFF7FFF, 0x0002021B, 0x000F021B, 0x00FF8000, 0x021BFFFF, 0xFFFF0002}
run
expect v10 == {0x9233021A, 0x40028436, 0x801E021B, 0x80FE4000, 0x02197FFE, 0x80FE4002}

case v_pk_sub_i16-neg
# rule: AnyPS5, PackedIntegerNegate.cpp. neg flips bit 15 of an integer half.
arch gfx1030
wave 32
asm .long 0xCC03410A, 0x58020501 // v_pk_sub_i16 v10, v1, v2 neg_lo:[0,1] neg_hi:[1,0]
asm s_endpgm
set mode = 0x1C0
set v1 = {0x1234021B, 0xC000021B, 0x000F8000, 0xFFFF4000, 0x7FFEFFFF, 0x00FFC000}
set v2 = {0xFFFF7FFF, 0x0002021B, 0x000F021B, 0x00FF8000, 0x021BFFFF, 0xFFFF0002}
run
expect v10 == {0x9235021C, 0x3FFE8000, 0x8000FDE5, 0x7F004000, 0xFDE38000, 0x81003FFE}

case v_pk_max_u16-neg
# rule: AnyPS5, PackedIntegerNegate.cpp. neg flips bit 15 of an integer half.
arch gfx1030
wave 32
asm .long 0xCC0C410A, 0x58020501 // v_pk_max_u16 v10, v1, v2 neg_lo:[0,1] neg_hi:[1,0]
asm s_endpgm
set mode = 0x1C0
set v1 = {0x1234021B, 0xC000021B, 0x000F8000, 0xFFFF4000, 0x7FFEFFFF, 0x00FFC000}
set v2 = {0xFFFF7FFF, 0x0002021B, 0x000F021B, 0x00FF8000, 0x021BFFFF, 0xFFFF0002}
run
expect v10 == {0xFFFFFFFF, 0x4000821B, 0x800F821B, 0x7FFF4000, 0xFFFEFFFF, 0xFFFFC000}

case v_pk_mul_lo_u16-neg
# rule: AnyPS5, PackedIntegerNegate.cpp. neg flips bit 15 of an integer half.
arch gfx1030
wave 32
asm .long 0xCC01410A, 0x58020501 // v_pk_mul_lo_u16 v10, v1, v2 neg_lo:[0,1] neg_hi:[1,0]
asm s_endpgm
set mode = 0x1C0
set v1 = {0x1234021B, 0xC000021B, 0x000F8000, 0xFFFF4000, 0x7FFEFFFF, 0x00FFC000}
set v2 = {0xFFFF7FFF, 0x0002021B, 0x000F021B, 0x00FF8000, 0x021BFFFF, 0xFFFF0002}
run
expect v10 == {0x6DCCFDE5, 0x8000EED9, 0x80E18000, 0x7F010000, 0xFBCA8001, 0x7F018000}

case v_pk_mad_i16-neg
# rule: AnyPS5, PackedIntegerNegate.cpp. neg flips bit 15 of an integer half.
arch gfx1030
wave 32
asm .long 0xCC00410A, 0x9C0E0501 // v_pk_mad_i16 v10, v1, v2, v3 neg_lo:[0,0,1] neg_hi:[1,0,0]
asm s_endpgm
set mode = 0x1C0
set v1 = {0x1234021B, 0xC000021B, 0x000F8000, 0xFFFF4000, 0x7FFEFFFF, 0x00FFC000}
set v2 = {0xFFFF7FFF, 0x0002021B, 0x000F021B, 0x00FF8000, 0x021BFFFF, 0xFFFF0002}
set v3 = {0x8001EDCC, 0x000FEDCC, 0x00FF021B, 0x00021234, 0x8010C000, 0xFFFEFFFE}
run
expect v10 == {0xEDCDEBB1, 0x800FDCA5, 0x81E0021B, 0x7F039234, 0x7BDA4001, 0x7EFFFFFE}

case v_pk_ashrrev_i16-neg
# rule: AnyPS5, PackedIntegerNegate.cpp. neg flips bit 15 of an integer half.
arch gfx1030
wave 32
asm .long 0xCC06430A, 0x58020501 // v_pk_ashrrev_i16 v10, v1, v2 neg_lo:[0,1] neg_hi:[1,1]
asm s_endpgm
set mode = 0x1C0
set v1 = {0x1234021B, 0xC000021B, 0x000F8000, 0xFFFF4000, 0x7FFEFFFF, 0x00FFC000}
set v2 = {0xFFFF7FFF, 0x0002021B, 0x000F021B, 0x00FF8000, 0x021BFFFF, 0xFFFF0002}
run
expect v10 == {0x07FFFFFF, 0x8002FFF0, 0xFFFF821B, 0xFFFF0000, 0xFFFE0000, 0x00008002}
