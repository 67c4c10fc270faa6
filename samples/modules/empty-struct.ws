# What does a driver make of the struct {int, empty struct, empty struct, int}?
# Each case is a SPIR-V module alone, with no guest program: bind, dispatch, expect.
# An empty member has no contents, so the words at its offset are not checked.

case uniform-load-store
module uniform-load-store.spvasm
buffer source 64 fill 0x55555555
buffer result 64 fill 0xCAFEBABE
set source.i32[0] = 7
set source.i32[12] = -9
bind uniform 0 source
bind storage 1 result
dispatch
expect result.i32[0] == 7
expect result.i32[12] == -9

case uniform-copy-memory
module uniform-copy-memory.spvasm
buffer source 64 fill 0x55555555
buffer result 64 fill 0xCAFEBABE
set source.i32[0] = 7
set source.i32[12] = -9
bind uniform 0 source
bind storage 1 result
dispatch
expect result.i32[0] == 7
expect result.i32[12] == -9

case storage-load-store
module storage-load-store.spvasm
buffer source 16 fill 0x55555555
buffer result 16 fill 0xCAFEBABE
set source.i32[0] = 7
set source.i32[3] = -9
bind storage 0 source
bind storage 1 result
dispatch
expect result.i32[0] == 7
expect result.i32[3] == -9

case storage-copy-memory
module storage-copy-memory.spvasm
buffer source 16 fill 0x55555555
buffer result 16 fill 0xCAFEBABE
set source.i32[0] = 7
set source.i32[3] = -9
bind storage 0 source
bind storage 1 result
dispatch
expect result.i32[0] == 7
expect result.i32[3] == -9

case pointers
module pointers.spvasm
buffer source 16
buffer result 8 fill 0xCAFEBABE
bind storage 0 source
bind storage 1 result
dispatch
expect result.u32[0] == 1   # the two members are at different places
expect result.u32[1] == 1   # and each is where it is
