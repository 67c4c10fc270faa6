/* OpenCL's .odd of a short8: the compiler picks the halves out with byte permutes or shifts. */
kernel void odd(global short4 *out, global const short8 *in)
{
    uint i = __builtin_amdgcn_workitem_id_x();
    out[i] = in[i].odd;
}
