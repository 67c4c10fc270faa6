arch gfx1030
wave 32
load work-items.cl
groups 2 3
threads 40
buffer out 960
arg &out
arg local 160
run
expect out.u32[0] == {3039, 3038}
expect out.u32[198] == {3201, 3200, 3279}
