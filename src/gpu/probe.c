// Finds out what a device really does, by running a small module on it.
#include "base/bits.h"
#include "handle.h"
#include "spirv/writer.h"

enum { INVOCATIONS = 128 }; // as many as every device allows

// The operands come from memory, so that the driver can't work the results out while compiling.
typedef struct {
    uint64_t near_one, minus_square, smallest, half; // an f32 is in the low half
    uint64_t fused, doubled, halved;                 // the results
} FloatProbe;

typedef struct {
    FloatProbe f32, f64;
    uint32_t subgroup_size, next_ticket;
    uint32_t tickets[INVOCATIONS];
} Probe;

typedef struct {
    SpvWriter *w;
    SpvId buffer, type;
    unsigned width;
    size_t base; // of a FloatProbe, in bytes
} FloatWriter;

static SpvId word_at(SpvWriter *w, SpvId buffer, size_t offset)
{
    return spv_buffer_element(w, buffer, 1, spv_u32(w, offset / 4));
}

static SpvId load_float(const FloatWriter *f, size_t offset)
{
    SpvWriter *w = f->w;
    SpvId bits = spv_load(w, w->u32, word_at(w, f->buffer, f->base + offset));
    if (f->width == 64)
        bits = spv_op(w, SpvOpCompositeConstruct, spv_vector_type(w, w->u32, 2), bits,
                      spv_load(w, w->u32, word_at(w, f->buffer, f->base + offset + 4)));
    return spv_op(w, SpvOpBitcast, f->type, bits);
}

static void store_float(const FloatWriter *f, size_t offset, SpvId value)
{
    SpvWriter *w = f->w;
    unsigned dwords = f->width / 32;
    spv_decorate(w, value, SpvDecorationNoContraction);
    SpvId bits = spv_op(w, SpvOpBitcast, spv_vector_type(w, w->u32, dwords), value);
    for (unsigned i = 0; i < dwords; i++)
        spv_store(w, word_at(w, f->buffer, f->base + offset + 4 * i),
                  dwords == 1 ? bits : spv_extract(w, w->u32, bits, i));
}

static void write_float_probe(SpvWriter *w, SpvId buffer, unsigned width, size_t base)
{
    FloatWriter f = {w, buffer, spv_float_type(w, width), width, base};
    SpvId x = load_float(&f, offsetof(FloatProbe, near_one));
    SpvId addend = load_float(&f, offsetof(FloatProbe, minus_square));
    SpvId smallest = load_float(&f, offsetof(FloatProbe, smallest));
    SpvId half = load_float(&f, offsetof(FloatProbe, half));
    SpvId doubled = spv_op(w, SpvOpFAdd, f.type, smallest, smallest);
    store_float(&f, offsetof(FloatProbe, fused), spv_glsl(w, GLSLstd450Fma, f.type, x, x, addend));
    store_float(&f, offsetof(FloatProbe, doubled), doubled);
    store_float(&f, offsetof(FloatProbe, halved), spv_op(w, SpvOpFMul, f.type, doubled, half));
}

// After a barrier each invocation takes two tickets, the second needing the first.
static void write_order_probe(SpvWriter *w, SpvId buffer, SpvId index)
{
    SpvId counter = word_at(w, buffer, offsetof(Probe, next_ticket));
    SpvId scope = spv_u32(w, SpvScopeWorkgroup), relaxed = spv_u32(w, 0);
    spv_barrier(w, SpvScopeWorkgroup);
    SpvId first = spv_op(w, SpvOpAtomicIAdd, w->u32, counter, scope, relaxed, spv_u32(w, 1));
    SpvId one = spv_math_by(w, SpvOpIAdd, spv_math_by(w, SpvOpShiftRightLogical, first, 31), 1);
    SpvId second = spv_op(w, SpvOpAtomicIAdd, w->u32, counter, scope, relaxed, one);
    SpvId slot = spv_math_by(w, SpvOpIAdd, index, offsetof(Probe, tickets) / 4);
    spv_store(w, spv_buffer_element(w, buffer, 1, slot), second);
}

static Words write_probe(const DeviceInfo *info)
{
    SpvWriter writer, *w = &writer;
    spv_init(w);
    SpvId buffer = spv_storage_buffer(w, 0, 1, "probe");
    SpvId entry = spv_begin_function(w, "main", w->void_type, NULL, 0);
    SpvId index = spv_builtin(w, SpvBuiltInLocalInvocationIndex, w->u32);
    write_order_probe(w, buffer, index);

    SpvConstruct first_only = spv_if(w, spv_test_by(w, SpvOpIEqual, index, 0));
    write_float_probe(w, buffer, 32, offsetof(Probe, f32));
    if (info->has_float64)
        write_float_probe(w, buffer, 64, offsetof(Probe, f64));
    spv_capability(w, SpvCapabilityGroupNonUniform);
    spv_store(w, word_at(w, buffer, offsetof(Probe, subgroup_size)),
              spv_builtin(w, SpvBuiltInSubgroupSize, w->u32));
    spv_end_if(w, first_only);
    spv_end_function(w, 0);

    Words module = spv_finish(w, entry, (uint32_t[]){INVOCATIONS, 1, 1});
    spv_free(w);
    return module;
}

static bool subgroups_ran_in_order(const Probe *probe)
{
    unsigned size = probe->subgroup_size;
    for (unsigned i = 0; size && i < INVOCATIONS; i++)
        if (probe->tickets[i] / (2 * size) != i / size)
            return false;
    return size > 0;
}

static bool keeps_denormals(const FloatProbe *probe)
{
    return probe->doubled == 2 && probe->halved == 1;
}

bool device_probe(Device *device, DeviceFacts *facts, Error *error)
{
    // (1 + e)^2 less its own rounded value is e^2 if fused, and otherwise 0.
    Probe probe = {
        .f32 = {f32_bits(1 + 0x1p-23f), f32_bits(-1 - 0x1p-22f), .smallest = 1,
                .half = f32_bits(0.5f)},
        .f64 = {f64_bits(1 + 0x1p-52), f64_bits(-1 - 0x1p-51), .smallest = 1,
                .half = f64_bits(0.5)},
    };
    Words module = write_probe(&device->info);
    Binding binding = {.type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                       .object = device_buffer(device, sizeof probe)};
    device_write(device, binding.object, 0, &probe, sizeof probe);
    device_dispatch(device,
                    &(Dispatch){.shader = {.words = module.items, .word_count = module.count},
                                .bindings = &binding,
                                .binding_count = 1,
                                .groups = {1, 1, 1}});
    device_read(device, binding.object, 0, &probe, sizeof probe);
    device_release(device, binding.object);
    VEC_FREE(&module);
    if (!device_finish(device, "probing the device", error))
        return false;

    facts->floats = (FloatFacts){
        .fma32_fused = probe.f32.fused == f32_bits(0x1p-46f),
        .fma64_fused = probe.f64.fused == f64_bits(0x1p-104),
        .denormals32_kept = keeps_denormals(&probe.f32),
        .denormals64_kept = keeps_denormals(&probe.f64),
    };
    if (probe.subgroup_size != facts->subgroup_size)
        facts->subgroup_size = 0;
    // On hardware, subgroups that happened to run in order this time needn't the next.
    facts->subgroups_in_order = facts->subgroup_size &&
                                strcmp(device->info.kind, "software") == 0 &&
                                subgroups_ran_in_order(&probe);
    return true;
}
