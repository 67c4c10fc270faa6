# A recursive function gets more stack than its code object asks for.

case recursion-gfx700
arch gfx700
load recursion.cl
threads 72
buffer out 288
arg &out
run
expect out.u32[0] == {0, 1, 3, 10, 33, 109, 360, 1189}
expect out.u32[64] == {0, 1, 3, 10, 33, 109, 360, 1189}

case recursion-gfx1030
arch gfx1030
load recursion.cl
threads 72
buffer out 288
arg &out
run
expect out.u32[0] == {0, 1, 3, 10, 33, 109, 360, 1189}
expect out.u32[64] == {0, 1, 3, 10, 33, 109, 360, 1189}
