// Any bytes, as a program of two groups that has buffers to reach. The interpreter's fast path must
// end as its plain one does, and going back must find the same state again.
#include "base/bits.h"
#include "fuzz.h"
#include "isa/generate.h"
#include "support/machine_rig.h"

// Few random words are instructions, so many of the changes insert one that is.
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    static const OperandPool pool = {0, 16, 0, 12, .modifiers = true, .specials = true};
    Random random = {seed};
    Target target = fuzz_target(size ? bytes[size - 1] : 0);
    InstForm forms[MAX_INST_FORMS];
    unsigned count = isa_forms(target.arch, 1 + random_below(&random, OP_COUNT - 1), forms);
    Inst inst;
    if (!size || !count || seed % 4 == 0 ||
        !isa_generate(target, forms[random_below(&random, count)], &pool, &random, &inst) ||
        size + inst.size > most)
        return LLVMFuzzerMutate(bytes, size, most);
    size_t at = 4 * random_below(&random, (size - 1) / 4 + 1);
    memmove(bytes + at + inst.size, bytes + at, size - at);
    memcpy(bytes + at, inst.words, inst.size);
    return size + inst.size;
}

// Every four SGPRs describe the data, and are its address too. The even VGPRs are offsets in it.
static void start_wave(void *context, Wave *wave)
{
    (void)context;
    Random random = {wave->index};
    for (unsigned reg = 0; reg < 16; reg += 4)
        memcpy(&wave->scalar[reg], (uint32_t[]){RIG_DATA, reg << 16, 1024, 0x31027FAC}, 16);
    for (unsigned reg = 2; reg < 12; reg++)
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            wave->vector[reg][lane] = random_next(&random) & (reg % 2 ? UINT32_MAX : 1023);
    wave->scalar[REG_M0] = RIG_LDS_BYTES;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < 5)
        return 0;
    Target target = fuzz_target(bytes[size - 1]);
    Bytes code = {0};
    VEC_APPEND(&code, bytes, (size - 1) / 4 * 4);
    VEC_APPEND(&code, &(uint32_t){0xBF810000}, 4); // s_endpgm
    Rig rig;
    rig_open(&rig, program_from_code(target, code.items, code.count), 2, target.wave_size + 5);
    rig.launch.presets = (Presets){.start_wave = start_wave, .vector_count = 12};
    fuzz_compare_paths(&rig.launch, 120); // bytes that happen to be a loop take all the steps
    rig_close(&rig);
    VEC_FREE(&code);
    return 0;
}
