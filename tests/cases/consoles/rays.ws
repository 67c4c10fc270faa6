# The ray instructions. The inputs and the rules are from github.com/boykopovar/AnyPS5, whose
# contributors measured them on gfx1036. One ray is one lane.

case boxes-fixed-64-a16
# rule: Bvh64IntersectRay.cpp, with TYPE 8
arch gfx1013
wave 32
words 0xF19C9F01 0x40021401  # image_bvh64_intersect_ray v[20:23], v[1:9], s[8:11] a16
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
buffer bvh 1024 at 0x100000
set bvh.u32[32] = {0x1000, 0x1001, 0x1002, 0x1003}
set bvh.f32[36] = {1.0, 2.0, 4.0, 2.0, 4.0, 8.0, 10.0, 0.0, 0.0, 11.0, 1.0, 1.0, 0.25, 0.5, 1.0, 0.5, 1.0,
    2.0, -2.0, -4.0, -8.0, -1.0, -2.0, -4.0}
set bvh.u32[64] = {0x2000, 0x2001, 0x2002, 0x2003}
set bvh.f16[136] = {1.0, 2.0, 4.0, 2.0, 4.0, 8.0, 10.0, 0.0, 0.0, 11.0, 1.0, 1.0, 0.25, 0.5, 1.0, 0.5, 1.0,
    2.0, -2.0, -4.0, -8.0, -1.0, -2.0, -4.0}
set s[8:11] = {0x1000, 0x80000000, 6, 0x80000000}
set v1 = {21, 36, 21}
set v2 = {0, 0, 0}
set v3 = {100.0, 100.0, 2.0}
set v4 = {0.0, 0.0, 0.0}
set v5 = {0.0, 0.0, 0.0}
set v6 = {0.0, 0.0, 0.0}
set v7 = {0x38003400, 0x38003400, 0x38003400}
set v8 = {0x44003C00, 0x44003C00, 0x44003C00}
set v9 = {0x3C004000, 0x3C004000, 0x3C004000}
set exec = 0x7
run
expect v20 == {0x1002, 0x2002, 0x1002}
expect v21 == {0x1000, 0x2000, 0xFFFFFFFF}
expect v22 == {0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF}
expect v23 == {0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF}

case boxes-nan
# rule: BvhBoxNanSlabs.cpp, with TYPE 8; docs/dev/debt, "image_bvh_intersect_ray boxes"
arch gfx1030
wave 32
words 0xF1989F01 0x00021401  # image_bvh_intersect_ray v[20:23], v[1:11], s[8:11]
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
buffer bvh 1024 at 0x100000
set bvh.u32[32] = {0x1000, 0x1001, 0x1002, 0x1003}
set bvh.f32[36] = {1.0, 2.0, 4.0, 2.0, 4.0, 8.0, 10.0, 0.0, 0.0, 11.0, 1.0, 1.0, 0.25, 0.5, 1.0, 0.5, 1.0,
    2.0, -2.0, -4.0, -8.0, -1.0, -2.0, -4.0}
set bvh.u32[64] = {0x2000, 0x2001, 0x2002, 0x2003}
set bvh.f16[136] = {1.0, 2.0, 4.0, 2.0, 4.0, 8.0, 10.0, 0.0, 0.0, 11.0, 1.0, 1.0, 0.25, 0.5, 1.0, 0.5, 1.0,
    2.0, -2.0, -4.0, -8.0, -1.0, -2.0, -4.0}
set bvh.u32[96] = {0x3000, 0x3001, 0x3002, 0x3003}
set bvh.f32[100] = {1.0, 2.0, 4.0, 2.0, 4.0, 8.0, 10.0, 0.0, 0.0, 11.0, 1.0, 1.0, nan, 0.5, 1.0, 0.5, 1.0,
    2.0, -2.0, -4.0, -8.0, -1.0, -2.0, -4.0}
set s[8:11] = {0x1000, 0x80000000, 9, 0x80000000}
set v1 = {21, 21, 36, 53, 53, 21, 36}
set v2 = {100.0, 100.0, 100.0, 100.0, 100.0, 100.0, 100.0}
set v3 = {0.375, 0.25, 0.25, 0.375, 0.25, nan, 0.375}
set v4 = {0.75, 0.75, 0.75, 0.75, 0.75, 0.75, 0.75}
set v5 = {0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0}
set v6 = {0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0}
set v7 = {0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0}
set v8 = {1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0}
set v9 = {inf, inf, inf, inf, inf, inf, nan}
set v10 = {inf, inf, inf, inf, inf, inf, inf}
set v11 = {1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0}
set exec = 0x7F
run
expect v20 == {0x1002, 0x1002, 0x2002, 0x3002, 0x3002, 0xFFFFFFFF, 0xFFFFFFFF}
expect v21 == {0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF}
expect v22 == {0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF}
expect v23 == {0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF, 0xFFFFFFFF}

case triangles-hit-barycentric-64
# rule: docs/dev/debt, "image_bvh_intersect_ray triangles"
# Lane i tests triangle i % 4 of the node.
arch gfx1030
wave 32
words 0xF19C9F01 0x00021401  # image_bvh64_intersect_ray v[20:23], v[1:12], s[8:11]
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
buffer bvh 1024 at 0x100000
set bvh.f32[32] = {-3.0, -4.0, 5.0, 3.0, -3.0, 5.0, -0.5, -0.5, 7.0, 5.5, 4.5, 7.0, -3.0, 4.5, 5.0}
set bvh.u32[47] = 0x9090909
set s[8:11] = {0x1000, 0x80000000, 15, 0x81000000}
set v1 = {16, 17, 18, 19, 16, 17, 18, 19}
set v2 = {0, 0, 0, 0, 0, 0, 0, 0}
set v3 = {100.0, 100.0, 100.0, 100.0, 100.0, 100.0, 100.0, 100.0}
set v4 = {-2.0, 4.5, 4.75, -2.0, 0.5, 0.5, 1.75, -1.75}
set v5 = {-3.75, -3.5, 2.25, 1.5, 0.75, -1.5, 4.75, -3.0}
set v6 = {0.0, 12.0, 12.0, 0.0, 12.0, 0.0, 0.0, 12.0}
set v7 = {0.25, -0.25, -0.25, -0.125, -0.125, 0.25, -0.25, -0.125}
set v8 = {0.25, 0.25, 0.25, -0.5, -0.5, 0.25, -0.5, 0.125}
set v9 = {1.0, -1.0, -1.0, 1.0, -1.0, 1.0, 1.0, -1.0}
set v10 = {4.0, -4.0, -4.0, -8.0, -8.0, 4.0, -4.0, -8.0}
set v11 = {4.0, 4.0, 4.0, -2.0, -2.0, 4.0, -2.0, 8.0}
set v12 = {1.0, -1.0, -1.0, 1.0, -1.0, 1.0, 1.0, -1.0}
set exec = 0xFF
run
expect v20.f32 == {-93.5, 248.5, 193.0, -123.25, 79.5, -205.5, -257.0, 127.5} ulp 16
expect v21.f32 == {-16.0, 38.0, 37.0, -23.375, 12.75, -32.0, -39.0, 19.125} ulp 16
expect v22.f32 == {-3.75, 4.25, 26.0, -6.5625, 3.75, -8.5, -7.25, 2.8125} ulp 16
expect v23.f32 == {-6.75, 4.5, 4.0, -13.625, 4.875, -14.25, -8.0, 13.125} ulp 16

case triangles-miss-id
# rule: docs/dev/debt, "image_bvh_intersect_ray triangles"
# Lane i tests triangle i % 4 of the node.
arch gfx1013
wave 32
words 0xF1989F01 0x00021401  # image_bvh_intersect_ray v[20:23], v[1:11], s[8:11]
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
buffer bvh 1024 at 0x100000
set bvh.f32[32] = {-3.0, -3.0, 5.0, 3.5, -4.5, 6.0, 1.0, 0.5, 7.0, 5.0, 3.0, 7.0, -5.0, 5.5, 6.0}
set bvh.u32[47] = 0x76C90
set s[8:11] = {0x1000, 0x80000000, 15, 0x80000000}
set v1 = {16, 17, 18, 19, 16, 17, 18, 19}
set v2 = {100.0, 100.0, 100.0, 100.0, 100.0, 100.0, 100.0, 100.0}
set v3 = {-6.0, -2.5, -0.5, -2.5, 7.75, -5.25, 0.5, -2.75}
set v4 = {6.5, -7.25, 6.25, 7.75, 7.25, 7.0, -1.5, 4.75}
set v5 = {12.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0}
set v6 = {-0.125, -0.125, -0.25, 0.5, -0.25, 0.5, -0.25, 0.5}
set v7 = {-0.5, -0.5, 0.125, 0.125, 0.25, -0.5, 0.25, 0.25}
set v8 = {-1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0}
set v9 = {-8.0, -8.0, -4.0, 2.0, -4.0, 2.0, -4.0, 2.0}
set v10 = {-2.0, -2.0, 8.0, 8.0, 4.0, -2.0, 4.0, 4.0}
set v11 = {-1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0}
set exec = 0xFF
run
expect v22 == {0x76C90, 0x76C91, 0x76C92, 0x76C93, 0x76C90, 0x76C91, 0x76C92, 0x76C93}
expect v23 == {0, 0, 0, 0, 0, 0, 0, 0}

case type-3
# rule: docs/dev/debt, "BVH descriptor type and size"
arch gfx1030
wave 32
words 0xF1989F01 0x00021401  # image_bvh_intersect_ray v[20:23], v[1:11], s[8:11]
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
buffer bvh 1024 at 0x100000
set bvh.f32[16] = {0.0, 0.0, 5.0, 1.0, 0.0, 5.0, 0.0, 1.0, 5.0}
set bvh.u32[31] = 0xABC120
set bvh.u32[32] = {0x1000, 0x1001, 0x1002, 0x1003}
set bvh.f32[36] = {1.0, 2.0, 4.0, 2.0, 4.0, 8.0, 10.0, 0.0, 0.0, 11.0, 1.0, 1.0, 0.25, 0.5, 1.0, 0.5, 1.0,
    2.0, -2.0, -4.0, -8.0, -1.0, -2.0, -4.0}
set s[8:11] = {0x1000, 0x80000000, 15, 0x30000000}
set v1 = {21, 8}
set v2 = {100.0, 100.0}
set v3 = {0.0, 0.25}
set v4 = {0.0, 0.25}
set v5 = {0.0, 0.0}
set v6 = {0.25, 0.0}
set v7 = {0.5, 0.0}
set v8 = {1.0, 1.0}
set v9 = {4.0, inf}
set v10 = {2.0, inf}
set v11 = {1.0, 1.0}
set exec = 0x3
run
expect v20 == {0, 0}
expect v21 == {0, 0}
expect v22 == {0, 0}
expect v23 == {0, 0}

case size-2-id
# rule: docs/dev/debt, "BVH descriptor type and size"
arch gfx1030
wave 32
words 0xF1989F01 0x00021401  # image_bvh_intersect_ray v[20:23], v[1:11], s[8:11]
words 0xBF8C0000 0xBF810000  # s_waitcnt 0, s_endpgm
buffer bvh 1024 at 0x100000
set bvh.f32[16] = {0.0, 0.0, 5.0, 1.0, 0.0, 5.0, 0.0, 1.0, 5.0}
set bvh.u32[31] = 0xABC120
set bvh.u32[32] = {0x1000, 0x1001, 0x1002, 0x1003}
set bvh.f32[36] = {1.0, 2.0, 4.0, 2.0, 4.0, 8.0, 10.0, 0.0, 0.0, 11.0, 1.0, 1.0, 0.25, 0.5, 1.0, 0.5, 1.0,
    2.0, -2.0, -4.0, -8.0, -1.0, -2.0, -4.0}
set bvh.u32[64] = {0x2000, 0x2001, 0x2002, 0x2003}
set bvh.f16[136] = {1.0, 2.0, 4.0, 2.0, 4.0, 8.0, 10.0, 0.0, 0.0, 11.0, 1.0, 1.0, 0.25, 0.5, 1.0, 0.5, 1.0,
    2.0, -2.0, -4.0, -8.0, -1.0, -2.0, -4.0}
set s[8:11] = {0x1000, 0x80000000, 2, 0x80000000}
set v1 = {21, 36, 8}
set v2 = {100.0, 100.0, 100.0}
set v3 = {0.0, 0.0, 0.25}
set v4 = {0.0, 0.0, 0.25}
set v5 = {0.0, 0.0, 0.0}
set v6 = {0.25, 0.25, 0.0}
set v7 = {0.5, 0.5, 0.0}
set v8 = {1.0, 1.0, 1.0}
set v9 = {4.0, 4.0, inf}
set v10 = {2.0, 2.0, inf}
set v11 = {1.0, 1.0, 1.0}
set exec = 0x7
run
expect v20 == {0xFFFFFFFF, 0xFFFFFFFF, _}
expect v21 == {0xFFFFFFFF, 0xFFFFFFFF, _}
expect v22 == {0xFFFFFFFF, 0xFFFFFFFF, 0xABC120}
expect v23 == {0xFFFFFFFF, 0xFFFFFFFF, 1}
