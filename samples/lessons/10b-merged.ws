arch gfx1030
wave 32
stage merged
shader // lanes for primitives
asm s_bfe_u32 s0, s3, 0x80008
asm s_sub_i32 s0, 32, s0
asm s_lshr_b32 exec_lo, -1, s0
asm exp prim v0, off, off, off done
shader // lanes for vertices
asm s_and_b32 s0, s3, 0xff
asm s_sub_i32 s0, 32, s0
asm s_lshr_b32 exec_lo, -1, s0
shader float x = gl_VertexIndex;
asm v_cvt_f32_u32 v1, v5
shader gl_Position = vec4(x);
asm exp pos0 v1, v1, v1, v1 done
asm s_endpgm
set s3 = 0x10000409
set v5 = 100 + lane

lesson A merged vertex shader's prologue
say {On the PS5, a vertex shader is merged with the stage that makes primitives. One wave does both
     jobs, and it starts with every lane on. `s3` says how many lanes each job has: vertices in bits
     0-7, and primitives in bits 8-15. Here it is 0x10000409.}
say {`s_bfe_u32` takes a bit field. Its operand 0x80008 means 8 bits, from bit 8. What will `s0` be?}
predict s0 is 4 after step
mistake 9 {That is the lowest byte, the vertices. The field starts at bit 8.}
say {The next two turn that count into a mask, by shifting all ones right by 28. Which lanes will be
     on?}
predict lanes exec is 0-3 after step 2
mistake 28-31 {Lane 0 is the lowest bit, and a shift to the right leaves the low bits.}
pause

reverse-step
say No compare made this mask. It is arithmetic, and each lane takes its bit:
spirv
pause

step 2
say {Those lanes have sent out the primitives. Now the same steps are done for the other count. Which
     lanes will be on for the vertex shader proper?}
predict lanes exec is 0-8 after step 3
mistake 0-3 {EXEC is replaced here, and not narrowed, so lanes that were off come on.}
mistake 0-9 {Nine vertices take lanes 0 to 8.}
say A merged shader finds its vertex's index in `v5`, and not in `v0`:
glsl
pause

step
say {A Vulkan vertex shader is one vertex, with no wave round it and no primitives to send. So an
     emulator drops `exp prim`, and has to make up an `s3` that leaves its one lane on. If it leaves
     `s3` as 0, which lanes will it get from `-1 >> (32 - 0)`?}
predict lanes 0xFFFFFFFF >> (32 & 31) is all
mistake none {So you would hope. But a shift's count wraps at the width, and 32 is 0.}
say {That is the hardware's way. In SPIR-V such a shift is undefined, so a translator must mask the
     count, or the mesh is there on one driver and gone on another.}
