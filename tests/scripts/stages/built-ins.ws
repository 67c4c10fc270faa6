case gfx700
arch gfx700
load built-ins.cl
threads 1
buffer u 16
buffer f 12
set u.u32[0] = 0x1F
set f.f32[0] = 3.0
arg &u
arg &f
run
expect u.u32[1] == {0xF0000001, 255, 27}
expect f.f32[1] == {5.0, 8.0} ulp 4

case gfx1030
arch gfx1030
load built-ins.cl
threads 1
buffer u 16
buffer f 12
set u.u32[0] = 0x1F
set f.f32[0] = 3.0
arg &u
arg &f
run
expect u.u32[1] == {0xF0000001, 255, 27}
expect f.f32[1] == {5.0, 8.0} ulp 4
