// Integer, conversion, atomic, maths and geometric built-ins of OpenCL C 1.2.
kernel void built_ins(global uint *u, global float *f)
{
    u[1] = rotate(u[0], 28u);
    u[2] = convert_uchar_sat(f[0] * 100.0f);
    atomic_max(&u[3], clz(u[0]));
    f[1] = length((float2)(f[0], 4.0f));
    f[2] = pow(2.0f, f[0]);
}
