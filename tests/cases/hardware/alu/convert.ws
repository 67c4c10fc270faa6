# Conversions between floats and integers, and between float formats.

case v_cvt_f32_f64
# measured: AnyPS5, CvtF32F64DenormalResult.cpp
arch gfx1030
wave 32
asm v_cvt_f32_f64 v10, v[2:3]
asm s_endpgm
set mode = 0x1C0
set v[2:3] = {0x3800000000000000, 0xB800000000000000, 0x380FFFFFEFFFFFFF, 0x380FFFFFF0000000,
    0xB80FFFFFFFFFFFFF, 0x380FFFFFE8000000, 0x3810000000000000, 0xB810000000000000,
    0x47EFFFFFE0000000, 0x381FFFFFF0000000}
run
expect v10 == {0, 0x80000000, 0, 0x00800000, 0x80800000, 0, 0x00800000, 0x80800000,
    0x7F7FFFFF, 0x01000000}

case v_sat_pk_u8_i16-denorm-ieee
# measured: AnyPS5, Float16Misc.cpp. The file states no mode; its NaNs show IEEE mode.
arch gfx1030
wave 32
asm v_sat_pk_u8_i16 v10, v1
asm s_endpgm
set mode = 0x3F0
set v10 = 0xABCDABCD
set v1 = {0xFC37BC00, 0xCAC52720, 0x0F84FBF2, 0x564027CB, 0x8BABB0E6, 0x006E8000, 0x10714D51, 0x88BC03FF,
    0x4E63FC00, 0x348803FF, 0xA6A28001, 0x80000000, 0x03FFBA37, 0x03FFBC00}
run
expect v10 == {0, 0x000000FF, 0x0000FF00, 0x0000FFFF, 0, 0x00006E00, 0x0000FFFF, 0x000000FF,
    0x0000FF00, 0x0000FFFF, 0, 0, 0x0000FF00, 0x0000FF00}
