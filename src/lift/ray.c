// image_bvh_intersect_ray: one ray for each lane, against one node. The behaviour is as AnyPS5
// measured it on gfx1036, but hardware's last bits of a triangle's results differ from these.
#include "image.h"
#include "isa/bvh.h"

static const FloatMode f32 = {.format = FLOAT_F32};

#define INFINITE f32_bits(__builtin_inff())
#define QUIET_NAN 0x7FC00000

typedef struct {
    Value axis[3];
} Vector;

typedef struct {
    Lift *l;
    Value descriptor[4];
    Value kind, exists; // of its node; whether that's within the descriptor's size
    Value node[BVH_FULL_BOX_DWORDS];
    Value extent;
    Vector origin, direction, inverse;
} Ray;

static Value descriptor_field(const Ray *ray, DescriptorField field)
{
    return field_value(ray->l->context->target.arch, field, ray->descriptor);
}

static Value address_dword(Lift *l, unsigned n)
{
    return get_vector(l, l->inst->image.addresses[n]);
}

static Value half_of(Value dword, unsigned n)
{
    return f_convert(f32, FLOAT_F16, shr(dword, 16 * (n % 2)));
}

// Gives the node's pointer.
static Value read_ray(Ray *ray)
{
    Lift *l = ray->l;
    unsigned first = has(l, DOUBLE) ? 2 : 1;
    ray->extent = address_dword(l, first);
    for (unsigned n = 0; n < 3; n++)
        ray->origin.axis[n] = address_dword(l, first + 1 + n);
    for (unsigned n = 0; n < 6; n++)
        (n < 3 ? &ray->direction : &ray->inverse)->axis[n % 3] =
            l->inst->image.a16 ? half_of(address_dword(l, first + 4 + n / 2), n)
                               : address_dword(l, first + 4 + n);
    return pair(address_dword(l, 0), has(l, DOUBLE) ? address_dword(l, 1) : VALUE(0));
}

// The descriptor's size is the index of its last unit, and a node of full boxes takes two.
static void read_node(Ray *ray, Value pointer)
{
    Value index = shr(pointer, BVH_KIND_BITS);
    ray->kind = ubits(low32(pointer), 0, BVH_KIND_BITS);
    Value is_large = eq(ray->kind, BVH_FULL_BOXES);
    ray->exists = ule(add(index, zext64(pick(is_large, 1, 0))), descriptor_field(ray, BVH_size));
    Value address = add(descriptor_field(ray, BVH_base_address), mul(index, BVH_NODE_BYTES));
    Value reads = band(band(lane_active(ray->l), ule(ray->kind, BVH_FULL_BOXES)),
                       uge(descriptor_field(ray, BVH_type), BVH_TYPE));
    for (unsigned n = 0; n < BVH_FULL_BOX_DWORDS; n += 4) {
        Value active = 4 * n < BVH_NODE_BYTES ? reads : band(reads, is_large);
        load(ray->l, (GuestAddress){SPACE_GLOBAL, add(address, 4 * n), active, ray->exists}, 16,
             ray->node + n);
    }
}

static Value negated(Value x)
{
    return bxor(x, float_sign_bit(FLOAT_F32));
}

static Value at_most(Value a, Value b)
{
    return f_cmp(f32, REL_LESS | REL_EQUAL, a, b);
}

// ---- Boxes.

// Narrows the time of entry, or with `exits` that of leaving, by one axis's planes. A time that is
// a NaN sets no limit.
static Value slab_time(UopList *function, uint32_t exits)
{
    function_name(function, exits ? "ray_exit_time" : "ray_entry_time");
    Value time = function_param(function, TYPE_B32, "time");
    Value least = function_param(function, TYPE_B32, "least");
    Value most = function_param(function, TYPE_B32, "most");
    Value origin = function_param(function, TYPE_B32, "origin");
    Value inverse = function_param(function, TYPE_B32, "inverse");
    Value plane = pick(slt(inverse, 0), exits ? least : most, exits ? most : least);
    Value crossing = f_mul(f32, f_add(f32, plane, negated(origin)), inverse);
    return float_op(exits ? UOP_FMIN : UOP_FMAX, f32, time, crossing);
}

// When the ray enters, as bits that sort in order; BVH_MISS if it doesn't.
static Value hit_time(UopList *function, uint32_t variant)
{
    (void)variant;
    function_name(function, "ray_hit_time");
    Value entry = function_param(function, TYPE_B32, "entry");
    Value exit = function_param(function, TYPE_B32, "exit");
    Value extent = function_param(function, TYPE_B32, "extent");
    Value grow = function_param(function, TYPE_B32, "grow");
    Value are_known = bnot(f_cmp(f32, REL_UNORDERED, entry, exit));
    Value start = smax(entry, 0), end = f_min(f32, exit, extent);
    Value margin = f_mul(f32, f_from_int(f32, false, grow), f32_bits(0x1p-24f));
    Value grown = pick(eq(grow, 0), end, f_fma(f32, end, margin, end));
    return pick(band(are_known, at_most(start, grown)), start, BVH_MISS);
}

// Number n of a child's six.
static Value bound(const Ray *ray, unsigned child, unsigned n)
{
    const Value *bounds = ray->node + BVH_CHILDREN;
    unsigned index = 6 * child + n;
    return pick(eq(ray->kind, BVH_FULL_BOXES), bounds[index], half_of(bounds[index / 2], index));
}

static Value child_time(const Ray *ray, unsigned child)
{
    Value times[] = {VALUE(QUIET_NAN), VALUE(QUIET_NAN)}, can_hit = ray->exists;
    for (unsigned n = 0; n < 3; n++) {
        Value origin = ray->origin.axis[n], inverse = ray->inverse.axis[n];
        can_hit = band(can_hit, bnot(f_cmp(f32, REL_UNORDERED, origin, inverse)));
        for (unsigned exits = 0; exits < 2; exits++)
            times[exits] = call(slab_time, exits, times[exits], bound(ray, child, n),
                                bound(ray, child, n + 3), origin, inverse);
    }
    Value grow = descriptor_field(ray, BVH_box_grow_value);
    return pick(can_hit, call(hit_time, 0, times[0], times[1], ray->extent, grow), BVH_MISS);
}

static void swap_if(Value condition, Value *a, Value *b)
{
    Value first = pick(condition, *b, *a);
    *b = pick(condition, *a, *b);
    *a = first;
}

static void intersect_boxes(const Ray *ray, Value children[BVH_CHILDREN])
{
    static const uint8_t network[][2] = {{0, 2}, {1, 3}, {0, 1}, {2, 3}, {1, 2}};
    Value times[BVH_CHILDREN], sorts = ne(descriptor_field(ray, BVH_box_sort_en), 0);
    for (unsigned i = 0; i < BVH_CHILDREN; i++) {
        times[i] = pick(eq(ray->node[i], BVH_MISS), BVH_MISS, child_time(ray, i));
        children[i] = pick(eq(times[i], BVH_MISS), BVH_MISS, ray->node[i]);
    }
    for (size_t i = 0; i < COUNT_OF(network); i++) {
        unsigned a = network[i][0], b = network[i][1];
        Value swaps = band(sorts, ult(times[b], times[a]));
        swap_if(swaps, &times[a], &times[b]);
        swap_if(swaps, &children[a], &children[b]);
    }
}

// ---- Triangles, by the method of Moller and Trumbore, with the division left to the shader.

static Vector vertex(const Ray *ray, unsigned corner)
{
    Vector chosen;
    for (unsigned n = 0; n < 3; n++)
        for (unsigned kind = 0; kind < BVH_HALF_BOXES; kind++) {
            Value each = ray->node[3 * bvh_triangle_vertex(kind, corner) + n];
            chosen.axis[n] = kind ? pick(eq(ray->kind, kind), each, chosen.axis[n]) : each;
        }
    return chosen;
}

static Vector from_to(Vector from, Vector to)
{
    for (unsigned n = 0; n < 3; n++)
        to.axis[n] = f_add(f32, to.axis[n], negated(from.axis[n]));
    return to;
}

static Vector cross(Vector a, Vector b)
{
    Vector product;
    for (unsigned n = 0; n < 3; n++) {
        unsigned i = (n + 1) % 3, j = (n + 2) % 3;
        product.axis[n] =
            f_add(f32, f_mul(f32, a.axis[i], b.axis[j]), negated(f_mul(f32, a.axis[j], b.axis[i])));
    }
    return product;
}

static Value dot(Vector a, Vector b)
{
    Value sum = f_mul(f32, a.axis[0], b.axis[0]);
    for (unsigned n = 1; n < 3; n++)
        sum = f_add(f32, sum, f_mul(f32, a.axis[n], b.axis[n]));
    return sum;
}

// The triangle's byte of the id says which of the three weights each barycentric is.
static Value barycentric(const Ray *ray, const Value weights[3], unsigned n)
{
    Value choice = ubits(shr(ray->node[BVH_TRIANGLE_ID], shl(ray->kind, 3)), 2 * n, 2);
    return pick(eq(choice, 0), weights[0], pick(eq(choice, 1), weights[1], weights[2]));
}

static void intersect_triangle(const Ray *ray, Value results[4])
{
    Vector a = vertex(ray, 0), side1 = from_to(a, vertex(ray, 1)),
           side2 = from_to(a, vertex(ray, 2));
    Vector offset = from_to(a, ray->origin);
    Vector p = cross(ray->direction, side2), q = cross(offset, side1);
    Value time = dot(side2, q), divisor = dot(p, side1), i = dot(offset, p),
          j = dot(ray->direction, q);

    Value sign = band(divisor, float_sign_bit(FLOAT_F32)), zero = number(ray->l, 0);
    Value hits = band(ray->exists, f_cmp(f32, REL_LESS | REL_GREATER, divisor, 0));
    hits = band(hits, at_most(bxor(f_add(f32, i, j), sign), bxor(divisor, sign)));
    for (unsigned n = 0; n < 3; n++)
        hits = band(hits, at_most(zero, bxor(n == 0 ? time : n == 1 ? i : j, sign)));

    Value weights[] = {f_add(f32, f_add(f32, divisor, negated(i)), negated(j)), i, j};
    Value gives_weights = ne(descriptor_field(ray, BVH_triangle_return_mode), 0);
    Value id = pick(ray->exists, add(ray->node[BVH_TRIANGLE_ID], ray->kind), BVH_MISS);
    results[0] = pick(hits, time, bor(pick(ray->exists, sign, 0), INFINITE));
    results[1] = pick(ray->exists, divisor, f32_bits(1));
    results[2] = pick(gives_weights, pick(ray->exists, barycentric(ray, weights, 0), 0), id);
    results[3] =
        pick(gives_weights, pick(ray->exists, barycentric(ray, weights, 1), 0), pick(hits, 1, 0));
}

Value define_ray(Lift *l, Value a, Value b, Value c)
{
    (void)a, (void)b, (void)c;
    Ray ray = {.l = l};
    for (unsigned n = 0; n < 4; n++)
        ray.descriptor[n] = read_dword(l, &l->inst->memory.base, n);
    read_node(&ray, read_ray(&ray));
    Value boxes[4], triangle[4], results[4];
    intersect_boxes(&ray, boxes);
    intersect_triangle(&ray, triangle);
    for (unsigned n = 0; n < 4; n++) {
        Value result = pick(ult(ray.kind, BVH_HALF_BOXES), triangle[n],
                            pick(ule(ray.kind, BVH_FULL_BOXES), boxes[n], BVH_MISS));
        results[n] = pick(ult(descriptor_field(&ray, BVH_type), BVH_TYPE), 0, result);
    }
    write_enabled(l, results);
    return NO_VALUE;
}
