// The wave size in a PAL pipeline's metadata (AMDGPUUsage, "AMDPAL").
#include "isa/target_rules.h"
#include "metadata.h"

// The bit that makes each hardware stage wave32.
static const struct {
    const char *stage;
    uint32_t reg, bit;
} wave32_bits[] = {
    {".cs", 0x2E00, 15}, // COMPUTE_DISPATCH_INITIATOR
    {".ps", 0xA1B6, 15}, // SPI_PS_IN_CONTROL
    {".hs", 0xA2D5, 21}, // VGT_SHADER_STAGES_EN
    {".gs", 0xA2D5, 22}, {".vs", 0xA2D5, 23},
};

static void state_wave_size(const ElfObject *object, unsigned size)
{
    Loader *loader = object->loader;
    if (target_rules(loader->options.target.arch)->has_wave32 && (size == 32 || size == 64))
        loader_state_wave_size(loader, size, "by its PAL metadata");
}

// `stage` is NULL if the metadata names none, and then any stage's bit counts.
static void read_register(const ElfObject *object, const msgpack_object *stage, uint32_t reg,
                          uint32_t value)
{
    for (size_t i = 0; i < COUNT_OF(wave32_bits); i++) {
        bool is_set = value >> wave32_bits[i].bit & 1;
        if (reg == wave32_bits[i].reg && (stage ? is_string(*stage, wave32_bits[i].stage) : is_set))
            state_wave_size(object, is_set ? 32 : 64);
    }
}

void read_pal_registers(const ElfObject *object, const uint8_t *pairs, size_t size)
{
    for (size_t at = 0; at + 8 <= size; at += 8)
        read_register(object, NULL, read_number(pairs + at, 4), read_number(pairs + at + 4, 4));
}

// The stage that is to run: the one that the user named, or else the one whose code comes first.
static const msgpack_object_kv *find_stage(const ElfObject *object, msgpack_object_map stages)
{
    const char *wanted = object->loader->options.kernel;
    const Section *table = object_symbol_table(object);
    ObjectSymbol symbol;
    for (size_t i = 1; object_symbol(object, table, i, &symbol); i++) {
        bool runs = wanted ? !strcmp(symbol.name, wanted)
                           : symbol.offset == object->loader->program->code_start;
        for (size_t k = 0; runs && k < stages.size; k++)
            if (is_string(member(stages.ptr[k].val, ".entry_point"), symbol.name))
                return &stages.ptr[k];
    }
    return stages.size == 1 ? stages.ptr : NULL;
}

void read_pal_metadata(const ElfObject *object, msgpack_object metadata)
{
    msgpack_object_array pipelines = as_array(member(metadata, "amdpal.pipelines"));
    if (!pipelines.size)
        return;
    const msgpack_object_kv *stage =
        find_stage(object, as_map(member(pipelines.ptr[0], ".hardware_stages")));
    msgpack_object_map registers = as_map(member(pipelines.ptr[0], ".registers"));
    for (size_t i = 0; i < registers.size; i++)
        read_register(object, stage ? &stage->key : NULL, as_number(registers.ptr[i].key),
                      as_number(registers.ptr[i].val));
    if (stage)
        state_wave_size(object, as_number(member(stage->val, ".wavefront_size")));
}
