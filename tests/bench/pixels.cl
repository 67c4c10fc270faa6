// Pixel shaders that run in the pixel stage: they interpolate, sample with derivatives, and export
// halves. games.c compiles this same file as C.

#define ATTRIBUTE(n) triple(INPUT(n, 0), INPUT(n, 1), INPUT(n, 2))

HELPER Triple tinted(Texel t, Triple k)
{
    return triple(t.x * k.x, t.y * k.y, t.z * k.z);
}

// ---- Those that the interpreter is tuned to.

PIXEL(sprite)
{
    Texel t = TEXTURE(image, INPUT(0, 0), INPUT(0, 1));
    EXPORT(along(tinted(t, ATTRIBUTE(1)), fetch(in, 0), 0.1f), t.w * INPUT(1, 3));
}

// No texture: a gradient, a sun and its glow.
PIXEL(sky)
{
    Triple way = unit(ATTRIBUTE(1)), sum = scaled(fetch(in, 0), 0.3f * saturate(1 - way.y));
    float facing = saturate(inner(way, scaled(fetch(in, 4), 0.38f)));
    sum =
        along(along(sum, fetch(in, 8), 0.2f * power(facing, 8)), fetch(in, 12), power(facing, 200));
    EXPORT(sum, 1);
}

// ---- Those that are set aside: never profile these.

// A normal map under a sun, in fog.
PIXEL(wall)
{
    Texel albedo = TEXTURE(image, INPUT(0, 0), INPUT(0, 1));
    Texel bump = TEXTURE(image, INPUT(0, 0) * 2, INPUT(0, 1) * 2);
    Triple normal = ATTRIBUTE(1), tangent = ATTRIBUTE(2);
    normal = unit(
        along(along(normal, tangent, bump.x * 2 - 1), across(normal, tangent), bump.y * 2 - 1));
    float lit = saturate(inner(normal, fetch(in, 0)) * 0.3f), clear = EXP2(-INPUT(0, 2) * in[3]);
    EXPORT(along(scaled(tinted(albedo, fetch(in, 4)), lit * clear), fetch(in, 8), 1 - clear), 1);
}

// Ripples bend the look-up of the bed, and the sky shows at a slant.
PIXEL(water)
{
    float ripple = SIN(INPUT(0, 0) * 9 + in[0]) * COS(INPUT(0, 1) * 7 + in[1]);
    Texel bed = TEXTURE(image, INPUT(0, 0) + ripple * 0.01f, INPUT(0, 1) - ripple * 0.01f);
    Triple normal = unit(triple(ripple * 0.2f, 1, ripple * 0.1f));
    float slant = 1 - saturate(inner(normal, unit(ATTRIBUTE(1))));
    EXPORT(along(tinted(bed, fetch(in, 4)), fetch(in, 8), slant * slant * slant), 1);
}

// Text from a field of distances, with an outline.
PIXEL(glyph)
{
    float distance = TEXTURE(image, INPUT(0, 0), INPUT(0, 1)).x - 0.5f;
    float body = saturate(distance * in[0] + 0.5f), outline = saturate(distance * in[1] + 0.6f);
    body = body * body * (3 - 2 * body);
    EXPORT(along(scaled(fetch(in, 4), 1 - body), ATTRIBUTE(1), body), outline);
}
