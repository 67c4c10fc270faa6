# Two threads each take the odd elements of a vector of eight shorts.
arch gfx1030
wave 32
load vector-odd.cl
threads 2
buffer out 24 fill 0xCAFEBABE
buffer in 32
set in.i16[0] = {0, -1, 2, -3, 4, -5, 6, -7, 8, 9, 10, 11, 12, 13, 14, 15}
arg &out
arg &in
run
expect out.i16[0] == {-1, -3, -5, -7, 9, 11, 13, 15}
expect out.u32[4] == {0xCAFEBABE, 0xCAFEBABE}
