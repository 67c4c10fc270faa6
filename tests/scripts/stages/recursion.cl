// clang states the stack of one call only, since OpenCL C forbids recursion.

__attribute__((noinline)) uint series(uint n)
{
    return n < 2 ? n : 3 * series(n - 1) + series(n - 2);
}

kernel void recurse(global uint *out)
{
    uint thread = __builtin_amdgcn_workitem_id_x();
    out[thread] = series(thread % 8);
}
