// What games.cl and pixels.cl have in common.

#define HELPER static inline __attribute__((always_inline))

typedef struct {
    float x, y, z;
} Triple;

HELPER Triple triple(float x, float y, float z)
{
    return (Triple){x, y, z};
}
HELPER Triple fetch(__global const float *in, uint at)
{
    return triple(in[at], in[at + 1], in[at + 2]);
}
HELPER Triple scaled(Triple a, float k)
{
    return triple(a.x * k, a.y * k, a.z * k);
}
HELPER Triple along(Triple a, Triple b, float k)
{
    return triple(a.x + b.x * k, a.y + b.y * k, a.z + b.z * k);
}
HELPER float inner(Triple a, Triple b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
HELPER Triple across(Triple a, Triple b)
{
    return triple(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
HELPER Triple unit(Triple a)
{
    return scaled(a, RSQ(inner(a, a)));
}
HELPER float saturate(float x)
{
    return LESSER(GREATER(x, 0.0f), 1.0f);
}
HELPER float power(float x, float y)
{
    return EXP2(LOG2(x) * y);
}
HELPER float blend(float a, float b, float k)
{
    return a + (b - a) * k;
}
HELPER uint byte(float x)
{
    return (uint)(saturate(x) * 255 + 0.5f);
}
HELPER uint colour(Triple c)
{
    return byte(c.x) | byte(c.y) << 8 | byte(c.z) << 16;
}
HELPER uint scramble(uint h)
{
    return (h ^ h >> 15) * 0x2C1B3C6D;
}

HELPER Triple texel(IMAGE image, float u, float v)
{
    Texel t = SAMPLE(image, u, v);
    return triple(t.x, t.y, t.z);
}
