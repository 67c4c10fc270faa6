// Work of the kinds that games' compute and pixel shaders do, a thread to each element or pixel.
// games.c compiles this same file as C. Each takes a table of 65,536 floats, and an image.

#define GAME(name) KERNEL(64, 1) name(__global uint *out, __global const float *in, IMAGE image)
#define ID (GROUP_X * 64 + THREAD_X)
#define U ((float)(ID & 1023) * (1.0f / 1024))
#define V ((float)(ID >> 10) * (1.0f / 1024))

// ---- Those that the interpreter is tuned to.

// Four bones to a vertex, each a matrix that the lane picks.
GAME(skinning)
{
    Triple at = fetch(in, (ID & 8191) * 4), sum = triple(0, 0, 0);
    for (uint k = 0, bones = scramble(ID); k < 4; k++, bones >>= 8) {
        uint m = (bones & 63) * 12;
        sum = along(sum,
                    triple(inner(fetch(in, m), at) + in[m + 3],
                           inner(fetch(in, m + 4), at) + in[m + 7],
                           inner(fetch(in, m + 8), at) + in[m + 11]),
                    0.02f);
    }
    out[ID] = colour(sum);
}

GAME(particles)
{
    Triple at = triple(U, V + 1, 0.5f), speed = fetch(in, (ID & 8191) * 4);
    for (uint k = 0; k < 16; k++) {
        Triple pull = along(fetch(in, 4 * k), at, -1);
        float near = RSQ(inner(pull, pull) + 0.1f);
        speed = along(scaled(speed, 0.9f), pull, near * near * near * 0.01f);
        speed.y -= 0.4f;
        at = along(at, speed, 0.05f);
        if (at.y < 0)
            at.y = -at.y, speed.y *= -0.6f;
    }
    out[ID] = colour(scaled(at, 0.4f));
}

// Boxes against a frustum, leaving at the first plane that rejects one.
GAME(culling)
{
    Triple centre = triple(U * 8 - 6, V * 8 - 4, (float)(scramble(ID) >> 30));
    Triple extent = fetch(in, (ID & 8191) * 4);
    uint k = 0;
    for (; k < 6; k++) {
        Triple n = fetch(in, 4 * k), size = triple(ABS(n.x), ABS(n.y), ABS(n.z));
        if (inner(n, centre) + inner(size, extent) < in[4 * k + 3] * (float)k)
            break;
    }
    out[ID] = k;
}

// Eight lights, by Blinn and Phong.
GAME(lighting)
{
    Triple at = triple(U, V, 0), normal = unit(triple(U - 0.5f, V - 0.5f, 1)),
           sum = triple(0, 0, 0);
    for (uint k = 0; k < 8; k++) {
        Triple light = unit(along(fetch(in, 8 * k), at, -1));
        float shine =
            power(GREATER(inner(normal, unit(along(light, triple(0, 0, 1), 1))), 0.01f), 24);
        sum = along(sum, fetch(in, 8 * k + 4), (saturate(inner(normal, light)) + shine) * 0.04f);
    }
    out[ID] = colour(sum);
}

HELPER float filmic(float x)
{
    return power(x * (2.51f * x + 0.03f) * RCP(x * (2.43f * x + 0.59f) + 0.14f), 1 / 2.2f);
}

GAME(tonemap)
{
    Triple c = scaled(fetch(in, (ID & 8191) * 4), EXP2(U - V - 2));
    out[ID] = colour(triple(filmic(c.x), filmic(c.y * 0.9f), filmic(c.z * 0.8f)));
}

GAME(bloom)
{
    Triple sum = triple(0, 0, 0);
    for (int k = -4; k <= 4; k++)
        sum = along(sum, texel(image, U + (float)k * 0.0013f, V), in[k + 4] * 0.07f);
    out[ID] = colour(sum);
}

// A cloth's knot, pulled towards its four neighbours, with whole divisions.
GAME(cloth)
{
    Triple at = along(triple(U, V, 0), fetch(in, (ID & 8191) * 4), 0.1f), pull = triple(0, 0, 0);
    for (uint k = 0; k < 4; k++) {
        Triple gap =
            along(fetch(in, ((ID + (k & 1 ? 1 : 128) * (k & 2 ? -1 : 1)) & 8191) * 4), at, -1);
        float length = ROOT(inner(gap, gap));
        pull = along(pull, gap, (length - 0.3f) / (length + 0.01f));
    }
    out[ID] = colour(along(at, pull, 0.05f));
}

// ---- Those that are set aside: never profile these.

// Packed normals, unpacked, turned and packed again.
GAME(normals)
{
    uint packed = scramble(ID);
    float x = (float)(packed & 0xFFFF) * (2.0f / 65535) - 1,
          y = (float)(packed >> 16) * (2.0f / 65535) - 1;
    float z = 1 - ABS(x) - ABS(y), fold = saturate(-z);
    Triple n = unit(triple(x + (x < 0 ? fold : -fold), y + (y < 0 ? fold : -fold), z));
    n = triple(inner(fetch(in, 0), n), inner(fetch(in, 4), n), inner(fetch(in, 8), n));
    out[ID] = colour(along(triple(0.5f, 0.5f, 0.5f), n, 0.15f));
}

GAME(ocean)
{
    Triple at = triple(U, 0.5f, V);
    for (uint k = 1; k <= 8; k++) {
        float turns = (in[2 * k] * U + in[2 * k + 1] * V) * (float)k * 0.37f, c = COS(turns);
        at = along(at, triple(c * in[2 * k], SIN(turns), c * in[2 * k + 1]), 0.02f);
    }
    out[ID] = colour(at);
}

HELPER float lattice(int x, int y)
{
    return (float)(scramble(x * 374761393U + y * 668265263U) >> 8) * 0x1p-24f;
}

GAME(terrain)
{
    float x = U * 8, y = V * 8, height = 0, weight = 0.5f;
    for (uint k = 0; k < 5; k++, x *= 2, y *= 2, weight *= 0.5f) {
        int i = (int)x, j = (int)y;
        float s = x - (float)i, t = y - (float)j;
        s = s * s * (3 - 2 * s), t = t * t * (3 - 2 * t);
        height += weight * blend(blend(lattice(i, j), lattice(i + 1, j), s),
                                 blend(lattice(i, j + 1), lattice(i + 1, j + 1), s), t);
    }
    out[ID] = byte(height);
}

// A ray through a field of distances, until it hits.
GAME(raymarch)
{
    Triple way = unit(triple(U - 0.5f, V - 0.5f, 1));
    float gone = 0, gap = 1;
    for (uint k = 0; k < 24 && gap > 0.002f; k++, gone += gap) {
        Triple at = along(triple(0, 0, -5), way, gone);
        gap = LESSER(ROOT(inner(at, at)) - in[0], at.y + in[1]);
    }
    out[ID] = byte(gone * 0.05f);
}

// A textured surface under four lights, by GGX.
GAME(material)
{
    Triple albedo = texel(image, U, V), sum = triple(0, 0, 0);
    Triple normal = unit(along(triple(U, V, 1), texel(image, U * 3, V * 3), 0.2f));
    for (uint k = 0; k < 4; k++) {
        Triple light = unit(along(fetch(in, 4 * k), triple(U, V, 0), -1));
        Triple between = unit(along(light, triple(0, 0, 1), 1));
        float lit = saturate(inner(normal, light)), facing = saturate(inner(normal, between));
        float d = facing * facing * -0.9f + 1,
              fresnel = 0.04f + power(1.001f - saturate(between.z), 5);
        float shine = 0.03f * fresnel * RCP(d * d * (lit * 0.8f + 0.2f));
        sum = along(along(sum, albedo, lit * 0.2f), triple(1, 1, 1), shine * lit);
    }
    out[ID] = colour(sum);
}

// Ambient occlusion, from scattered taps of a depth image.
GAME(occlusion)
{
    float depth = texel(image, U, V).x, hidden = 0;
    for (uint k = 0, h = ID; k < 8; k++) {
        h = scramble(h + k);
        float rise =
            depth -
            texel(image, U + (float)(h >> 24) * 1e-4f, V + (float)(h >> 16 & 255) * 1e-4f).x;
        hidden += saturate(rise * 8 + 0.31f) * RCP(1 + ABS(rise));
    }
    out[ID] = byte(1 - hidden / 8);
}

// Which of 32 lights reach a cell.
GAME(binning)
{
    uint reached = 0;
    for (uint k = 0; k < 32; k++) {
        Triple gap = along(fetch(in, 4 * k), triple(U * 3, V * 3, (float)k * 0.1f), -1);
        reached |= inner(gap, gap) < in[4 * k + 3] * in[4 * k + 3] ? 1U << k : 0;
    }
    out[ID] = reached;
}

// Two key frames of a rotation, blended, and applied to a point.
GAME(animation)
{
    uint key = (scramble(ID) >> 22) * 4;
    Triple axis = along(fetch(in, key), along(fetch(in, key + 4), triple(U, V, 1), -1), U);
    float w = blend(in[key + 3], in[key + 7], U), scale = RSQ(inner(axis, axis) + w * w);
    Triple q = scaled(axis, scale), at = triple(U, V, 0.5f);
    Triple turned = across(q, along(across(q, at), at, w * scale));
    out[ID] = colour(along(at, turned, 2));
}
