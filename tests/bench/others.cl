// Kernels of other kinds, to keep the tuning honest. scalar.c compiles this same file as C.
#define ID (GROUP_X * 64 + THREAD_X)

// 64-bit integers, and lanes that leave a loop at very different times.
KERNEL(64, 1) collatz(__global uint *out)
{
    uint steps = 0;
    for (ulong value = ID + 1; value != 1; steps++)
        value = value & 1 ? 3 * value + 1 : value / 2;
    out[ID] = steps;
}

#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))

// Adds, rotates and exclusive ors, which a scalar processor does several at a time.
KERNEL(64, 1) cipher(__global uint *out, uint rounds)
{
    uint a = ID, b = 0x3320646E, c = 0x79622D32, d = 0x6B206574;
    for (uint k = 0; k < rounds; k++) {
        a += b, d = ROTATE(d ^ a, 16);
        c += d, b = ROTATE(b ^ c, 12);
        a += b, d = ROTATE(d ^ a, 8);
        c += d, b = ROTATE(b ^ c, 7);
    }
    out[ID] = a ^ b ^ c ^ d;
}

// Square roots and full divisions.
KERNEL(64, 1) gravity(__global float *out, uint bodies)
{
    float x = (float)(ID & 1023), y = (float)(ID >> 10), force = 0;
    for (uint k = 0; k < bodies; k++) {
        float dx = x - (float)k, square = dx * dx + y * y + 0.5f;
        force += dx / (square * SQRT(square));
    }
    out[ID] = force;
}

// Doubles.
KERNEL(64, 1) spring(__global float *out, uint steps)
{
    double x = ID, speed = 0;
    for (uint k = 0; k < steps; k++) {
        speed -= (x + 0.1 * speed) * 0.01;
        x += speed * 0.01;
    }
    out[ID] = (float)x;
}

// Loads of single bytes, at clamped addresses.
KERNEL(64, 1) blur(__global uint *out, __global const uchar *image)
{
    int x = ID & 1023, y = ID >> 10 & 1023;
    uint sum = 0;
    for (int row = y - 2; row <= y + 2; row++)
        for (int column = x - 2; column <= x + 2; column++)
            sum += image[(row & 1023) * 1024 + (column < 0 ? 0 : column > 1023 ? 1023 : column)];
    out[ID] = sum;
}

// Scattered atomics.
KERNEL(64, 1) histogram(__global uint *out, uint samples)
{
    uint h = ID;
    for (uint k = 0; k < samples; k++) {
        h = h * 1664525 + 1013904223;
        COUNT(&out[h >> 16]);
    }
}

// An array indexed lane by lane, which the compiler keeps in scratch.
KERNEL(64, 1) shuffle(__global uint *out, uint swaps)
{
    uint cards[64], h = ID;
    for (uint k = 0; k < 64; k++)
        cards[k] = k;
    for (uint k = 0; k < swaps; k++) {
        h = h * 1664525 + 1013904223;
        uint held = cards[k & 63];
        cards[k & 63] = cards[h >> 26];
        cards[h >> 26] = held;
    }
    out[ID] = cards[h & 63];
}
