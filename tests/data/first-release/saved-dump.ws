load "fs_0x000000005eed7e87_0.bin"
image image1 2d size 16 16 format 8_8_8_8_unorm pattern 8601
set s[0:7] = tsharp(image1)
set s[8:11] = ssharp()
triangle {0, 0} {1, 11, 0.25, 1.5} {14, 1, 0.75, 2}
set attr0.x = {0.23, -0.77, -0.15}
set attr0.y = {0.06, 0.87, 0.27}
set attr0.z = {0.91, -0.88, -0.33}
set attr0.w = {-0.19, 0.77, 0.62}
run
expect mrt0.x[0] == 0x39153804
expect mrt0.y[9] == 0x39E53955
