// The language, explained once for `help` and the manual.
#include "commands.h"

const HelpTopic language_topics[] = {
    {"cases", "Scripts and cases",
     "A script has one command a line. `#` starts a comment, and a `{...}` list may span lines. "
     "Paths are relative to the script, and may be in double quotes. Commands and registers may be "
     "in upper case. At the prompt a command may be shortened, an empty line repeats a "
     "move, and gdb's names work too: `info threads`, `thread`, `frame`, `set var`, `layout src` "
     "and the like.\n\n"
     "`case NAME` starts a fresh case. Its set-up comes in any order before the first step, except "
     "that `arch` and `wave` precede `load`, and a name is made before it is used. A case passes "
     "if it has no error, no fault, no failed `expect` and no divergence."},
    {"places", "Places",
     "Registers are `v3`, `v[2:3]`, `s4`, `s[8:11]`, `exec`, `vcc`, `scc`, `m0`, `mode` and `pc`, "
     "which counts bytes from the program's start. A range may have any start and length. `exec` "
     "and `vcc` are 64 bits at either wave size, with halves `exec_lo`, `vcc_hi` and so on. There "
     "are also `flat_scratch`, `trapsts` and the `ttmp` registers. `v3[5]` is lane 5, and "
     "`exec[5]` is that lane's bit of a mask. As in gdb, a name may start with `$`.\n\n"
     "A type is one of `u8 i8 u16 i16 u32 i32 u64 i64 f16 f32 f64`. A register takes one as a "
     "view: `v3.f32`, `v3.f16` (the low half), `v[2:3].f64`. Memory is `NAME.TYPE[INDEX]`; "
     "`lds.TYPE[INDEX]` is the current group's LDS, and `gds.TYPE[INDEX]` is GDS.\n\n"
     "Exports are `mrt0.x`, `mrtz.x`, `pos0.w` and `param3.y`: a dword for each lane, with views "
     "as for a register. A compressed export is its two packed dwords, in `.x` and `.y`. "
     "`mrt0.lanes` is the mask of the lanes that have exported to that target. `survivors` is "
     "the mask of the pixels that a wave leaves alive: EXEC at its last export with `vm`, or at "
     "its "
     "start if there is none. A pixel wave's "
     "interpolation parameters are `attr0.x = {P0, P10, P20}`, as floats; interpolation gives P0 + "
     "i*P10 + j*P20."},
    {"values", "Values",
     "Expressions have C's operators, over 64-bit integers (decimal, `0x`, `0b`) and floats (also "
     "`0x1.8p1`, `inf`, `nan`). A cast such as `(i16)` or `(f32)` converts a number. The names are "
     "the places, the program's labels, `lane`, `thread.x`, `group.x` (and `.y`, `.z`), `wave`, "
     "`step`, and `&NAME` for a buffer's address. `vsharp(NAME)` is the four dwords of a raw "
     "descriptor for all of a buffer, and `tsharp(NAME)` the eight of an image's. Those and "
     "`ssharp()` also take fields by name: see `describe`.\n\n"
     "In a place with no view an integer is the bit pattern, and a float is an f32, or an f64 in a "
     "pair. In a float view every number is a numeric value, rounded to nearest even, and `nan` is "
     "stored as the default quiet NaN. An integer must fit its place, as signed or as unsigned.\n\n"
     "One value fills every lane of a vector register. A list gives lanes 0, 1, ... of a vector "
     "register or pair, the dwords of a scalar range, or consecutive elements of memory, and says "
     "nothing about the rest; `_` skips one."},
    {"locations", "Locations",
     "`*0x1C` or `*EXPRESSION` is the instruction at that pc. `loop` is a label or a function. "
     "`12` or `kernel.cl:12` is where a source line begins, in each copy that unrolling or "
     "inlining has left between branches. `s_barrier` or `v_cmp*_f32` is every "
     "instruction whose opcode matches, with `*`, `?` and `[...]` as in the shell."},
    {"conditions", "Conditions",
     "A condition is an expression, worked out in the wave that has stopped. One that differs by "
     "lane must hold in `any` active lane, which is the default, in `all` of them, or in one, as "
     "in `break loop if lane 5 v3 > 100`. A register with no view is compared as a float with a "
     "float, and as signed with a negative number. Conditions are tested inside the interpreter "
     "and cost little, except that one on `step`, or on an element whose index varies, may cost a "
     "stop each time."},
    {"entry", "Entry state",
     "A code object starts as its descriptor says. In any other program, registers and LDS are 0; "
     "`v0`, `v1` and `v2` hold the thread's x, y and z in a compute wave; `exec` has a bit for "
     "each thread; and `mode` is `0x1C0`: round to nearest even, f32 denormals flushed, f16 and "
     "f64 denormals kept, DX10 clamp on, IEEE off. In a pixel or vertex wave all VGPRs start as 0, "
     "and lanes 4q to 4q+3 are a quad: top left, top right, bottom left, bottom right."},
    {"faults", "Faults",
     "A buffer, image or LDS access out of range does what the hardware does, reading 0 and "
     "dropping the write, and is no fault. On the PS4 `m0` bounds LDS addresses. A scalar, flat or "
     "global access that begins outside every buffer is a fault; what a wide scalar load reaches "
     "past a buffer's end reads 0. Code, a code object's segments, kernel arguments, the dispatch "
     "packet and scratch count as buffers. An unsupported instruction is a fault only when it is "
     "executed. Where lanes collide, they act in ascending order."},
    {"trust", "Trust",
     "Scripts and traces may come from strangers. Without `--trust`, one can't write a file, or "
     "start a program other than llvm-mc, clang and lld. The prompt, `-e` and the start-up file "
     "can. A breakpoint's commands have the trust of whoever gave them.\n\n"
     "Nor can it read a file, unless that lies below its own folder or one that the command line "
     "names, as an argument or by `--allow`. Links are resolved first, and hidden names there are "
     "refused. That holds for every command that names a file, for `.include`, `.incbin` and "
     "`#include` in its code, and for the source files that a line table names. At a terminal, the "
     "debugger asks. Its assembly may include a file only by a plain directive, and not through a "
     "macro or from OpenCL C.\n\n"
     "No command writes over a file that the run has read, under any of its names.\n\n"
     "Guest code reaches only guest memory. A `module` is different: on a device it goes to the "
     "driver as it is, and a driver that runs on the CPU may not keep it within its buffers."},
    {0},
};
