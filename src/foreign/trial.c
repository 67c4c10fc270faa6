// The interpreter runs the very code that the translator gets, so probes need no model.
#include "trial.h"

#include "base/bits.h"
#include "base/hash.h"
#include "foreign/job.h"

static void free_module(void *module)
{
    foreign_module_free(module);
    free(module);
}

void bench_free(Bench *bench)
{
    map_free(&bench->modules, free_module);
    text_free(&bench->warning);
}

void trial_free(Trial *trial)
{
    probe_free(&trial->probe);
    VEC_FREE(&trial->expected);
    VEC_FREE(&trial->found);
    VEC_FREE(&trial->registers);
    VEC_FREE(&trial->words);
    *trial = (Trial){0};
}

bool trial_translate(Trial *trial, Bench *bench, const Walk *walk, ProbePlan plan, Error *error)
{
    *trial = (Trial){.lost_wave = -1};
    if (!probe_make(&trial->probe, walk, plan, error))
        return false;
    const ForeignJob *job = &trial->probe.job;
    uint64_t key = hash_bytes(0, job->code.items, job->code.count);
    key = hash_bytes(key, job->user_sgprs.items, 4 * job->user_sgprs.count);
    if ((trial->module = map_get(&bench->modules, key)))
        return true;
    map_put(&bench->modules, key, trial->module = NEW(ForeignModule));
    if (!foreign_translate(&bench->translator, job, trial->module, error))
        return false;
    if (!bench->warning.length)
        text_add(&bench->warning, text_string(&trial->module->warning));
    return true;
}

static uint64_t lanes_differing(const Trial *trial, const Subject *subject, unsigned wave,
                                uint64_t among, unsigned slot, uint32_t values[MAX_LANES])
{
    uint64_t lanes = 0;
    EACH_BIT (lane, among) {
        size_t at = probe_row(&trial->probe, wave * subject->target.wave_size + lane) + slot;
        values[lane] = trial->found.items[at];
        lanes |= (uint64_t)(values[lane] != trial->expected.items[at]) << lane;
    }
    return lanes;
}

// The lanes in which a scalar must be right, in any translator.
static uint64_t lanes_that_count(const Subject *subject, const Shadow *shadow, Item item)
{
    if (item.kind == ITEM_VECTOR || item.reg == REG_EXEC)
        return UINT64_MAX;
    if (item.reg > REG_SCC || (item.reg == REG_SCC && subject->facts[shadow->scc_writer].loose_scc))
        return 0;
    unsigned wanted = item.kind == ITEM_BIT ? HOLDS_MASK : HOLDS_NUMBER;
    bool is_only_bit = item.kind == ITEM_BIT && item.reg == REG_VCC &&
                       shadow->holds[item.reg] == HOLDS_NUMBER && !subject->names_vcc;
    return shadow->holds[item.reg] == wanted || is_only_bit ? ~shadow->idle[item.reg] : 0;
}

// Lanes with a program counter each may go past a cut at which they'd be idle. This is false if
// any has, since memory then can't be compared.
static bool compare_wave(Trial *trial, const Walk *walk, unsigned wave)
{
    const Subject *subject = walk->subject;
    const WaveWalk *own = &walk->waves[wave];
    WrongRegister wrong = {.wave = wave};
    uint64_t all = subject_lanes(subject, wave);
    uint64_t lanes = all & ~lanes_differing(trial, subject, wave, all, SLOT_SITE, wrong.values);
    uint64_t needed = own->next ? all & own->exec : all;
    bool parted = lanes != all;
    if (needed & ~lanes && trial->lost_wave < 0) {
        trial->lost_wave = (int)wave;
        trial->lost_site = wrong.values[__builtin_ctzll(needed & ~lanes)];
    }
    if (parted)
        lanes &= own->exec & ~lanes_differing(trial, subject, wave, all, SLOT_VISITS, wrong.values);
    VEC_EACH (reg, &subject->registers) {
        unsigned slot = SLOT_REGISTERS + (reg - subject->registers.items);
        wrong.item = reg->item;
        wrong.lanes = lanes_differing(trial, subject, wave,
                                      lanes & lanes_that_count(subject, &own->shadow, reg->item),
                                      slot, wrong.values);
        if (wrong.lanes)
            VEC_PUSH(&trial->registers, wrong);
    }
    return !parted;
}

static void compare(Trial *trial, const Walk *walk, const Machine *cpu, const ForeignJob *gpu)
{
    const GuestRegion *buffer = &VEC_LAST(&gpu->memory);
    size_t size, count = buffer->bytes.count / 4;
    VEC_APPEND(&trial->found, probe_words(gpu), count);
    VEC_APPEND(&trial->expected, memory_view(cpu->memory, buffer->address, &size), count);
    bool whole = true;
    for (unsigned wave = 0; wave < walk->subject->waves; wave++)
        whole &= compare_wave(trial, walk, wave);
    for (const GuestRegion *region = gpu->memory.items; whole && region < buffer; region++)
        diff_bytes((Location){IN_MEMORY, region->address, region->bytes.count},
                   memory_view(cpu->memory, region->address, &size), region->bytes.items, SIZE_MAX,
                   &trial->words);
    size_t lds = trial->probe.lds_at;
    if (whole && trial->probe.dumps_lds)
        diff_bytes((Location){IN_LDS, 0, 4 * walk->subject->lds_words}, trial->expected.items + lds,
                   trial->found.items + lds, SIZE_MAX, &trial->words);
}

// The copy borrows all but memory.
static ForeignJob copy_memory(const ForeignJob *job, const Differences *carried)
{
    ForeignJob copy = *job;
    memset(&copy.memory, 0, sizeof copy.memory);
    VEC_EACH (region, &job->memory) {
        size_t size = region->bytes.count;
        uint8_t *bytes =
            memcpy(foreign_job_add_memory(&copy, region->address, size), region->bytes.items, size);
        for (size_t i = 0; carried && i < carried->count; i++) {
            const Difference *word = &carried->items[i];
            uint64_t at = word->at.first - region->address;
            if (word->at.in == IN_MEMORY && at < size)
                memcpy(bytes + at, &word->actual, MIN(4, size - at));
        }
    }
    return copy;
}

static Machine *interpret(const JobLaunch *job, Error *error)
{
    Machine *machine = machine_create(&job->launch, error);
    if (!machine)
        return NULL;
    Stop stop = machine_run(machine, &(RunPlan){.until_step = UINT64_MAX}, error);
    if (stop.reason == STOP_FINISHED)
        return machine;
    if (stop.reason == STOP_FAULT)
        error_prefix(error, "the program can't be probed, since it then faults on the interpreter");
    machine_free(machine);
    return NULL;
}

bool trial_run(Trial *trial, Bench *bench, const Walk *walk, const Differences *carried,
               Error *error)
{
    trial->found.count = trial->expected.count = trial->registers.count = trial->words.count = 0;
    trial->lost_wave = -1;
    if (!trial_ran(trial))
        return true;
    JobLaunch launch;
    const ForeignJob *job = &trial->probe.job;
    ForeignJob gpu = copy_memory(job, carried);
    Machine *cpu = job_launch_make(&launch, job, error) ? interpret(&launch, error) : NULL;
    bool ok = cpu && foreign_dispatch(&bench->translator, trial->module, &gpu, error);
    if (ok && trial_ran(trial))
        compare(trial, walk, cpu, &gpu);
    machine_free(cpu);
    job_launch_free(&launch);
    foreign_job_free(&(ForeignJob){.memory = gpu.memory});
    return ok;
}

bool trial_hash_differs(const Trial *trial, unsigned thread)
{
    size_t at = probe_row(&trial->probe, thread) + SLOT_HASH;
    return trial->found.items[at] != trial->expected.items[at];
}

void wrong_register_apply(const WrongRegister *wrong, Wave *wave)
{
    unsigned reg = wrong->item.reg;
    if (wrong->item.kind == ITEM_SCALAR)
        wave->scalar[reg] = wrong->values[__builtin_ctzll(wrong->lanes)];
    EACH_BIT (lane, wrong->lanes) {
        uint32_t *half = &wave->scalar[reg + lane / 32], bit = 1U << lane % 32;
        if (wrong->item.kind == ITEM_VECTOR)
            wave->vector[reg][lane] = wrong->values[lane];
        else if (wrong->item.kind == ITEM_BIT)
            *half = wrong->values[lane] ? *half | bit : *half & ~bit;
    }
}

void trial_apply(const Trial *trial, Wave *wave)
{
    VEC_EACH (wrong, &trial->registers)
        if (wrong->wave == wave->index)
            wrong_register_apply(wrong, wave);
}
