// Any bytes, as a program of two groups that has buffers to reach. The interpreter's fast path must
// end as its plain one does, and going back must find the same state again.
#include "base/bits.h"
#include "fuzz.h"
#include "isa/generate.h"
#include "support/machine_rig.h"

// libFuzzer's own changes, which a replay has no need of.
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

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

// This is machine_digest's ground, but hashing under a fuzzer's instrumentation is slow.
static void require_same(const Machine *a, const Machine *b)
{
    REQUIRE(a->step == b->step && a->finished == b->finished && a->turn == b->turn);
    for (unsigned i = 0; i < a->wave_count; i++) {
        const Wave *one = &a->waves[i], *other = &b->waves[i];
        REQUIRE(one->address == other->address && one->status == other->status);
        REQUIRE(!memcmp(one->scalar, other->scalar, sizeof one->scalar));
        REQUIRE(!memcmp(one->vector, other->vector, sizeof one->vector));
    }
    VEC_EACH (buffer, &a->launch->buffers) {
        size_t size;
        const uint8_t *bytes = memory_view(a->memory, buffer->address, &size);
        const uint8_t *others = memory_view(b->memory, buffer->address, &size);
        REQUIRE(!memcmp(bytes, others, size));
    }
    REQUIRE(!memcmp(a->lds, b->lds, a->launch->lds_bytes));
}

static void compare_paths(const Rig *rig)
{
    // Bytes that happen to be a loop take all the steps that there are, so they're few.
    const RunPlan plan = {.until_step = 120};
    Machine *plain = rig_machine(rig, "plain"), *fast = rig_machine(rig, NULL);
    Error plain_error = {0}, error = {0};
    machine_run(plain, &plan, &plain_error);
    machine_run(fast, &plan, &error);
    REQUIRE(!strcmp(error.message, plain_error.message));
    require_same(plain, fast);

    machine_seek(fast, fast->step / 2, &error);
    machine_run(fast, &plan, &error);
    require_same(plain, fast);
    machine_free(fast);
    machine_free(plain);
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
    compare_paths(&rig);
    rig_close(&rig);
    VEC_FREE(&code);
    return 0;
}
