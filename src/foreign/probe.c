// A probed job's memory and launch.
#include "probe.h"

#include "base/bits.h"
#include "base/limits.h"
#include "isa/descriptor.h"

#define PROBE_ADDRESS UINT64_C(0x60000000)

enum { HASH_SEED = 0x1E3779B9, CODE_ROOM = 16 << 20, TAPE_GRANULE = 64 };

bool probe_hashes(const Probe *probe, const Subject *subject, size_t index)
{
    const SubjectFacts *facts = &subject->facts[index];
    return index >= probe->plan.hash_from && index < probe->plan.hash_to && !facts->changes_flow &&
           subject->listing.entries.items[index].opcode != OP_exp;
}

bool probe_dumps(const Probe *probe, const Subject *subject, const Register *reg)
{
    if (reg->item.kind == ITEM_BIT && probe->plan.discreet)
        return reg->item.reg == REG_EXEC ? subject->writes_exec : reg->named;
    return reg->item.kind != ITEM_SCALAR || reg->item.reg <= REG_SCC;
}

bool probe_is_site(const Probe *probe, const Walk *walk, size_t index)
{
    bool is_site = index == probe->plan.other_site;
    for (unsigned wave = 0; wave < walk->subject->waves; wave++)
        is_site |= walk->waves[wave].next == index;
    return index && is_site && !probe->plan.alone;
}

static uint64_t free_address(const Launch *launch, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < launch->buffers.count; i++) {
        const Buffer *buffer = &launch->buffers.items[i];
        uint64_t start = buffer->address & ADDRESS_MASK;
        if (address < start + buffer->size && start < address + size) {
            address = round_up(start + buffer->size + 1, 1 << 16);
            i = -1;
        }
    }
    return address;
}

static size_t tape_dwords(const Walk *walk)
{
    size_t longest = 0;
    for (unsigned thread = 0; thread < walk->subject->threads; thread++)
        longest = MAX(longest, walk->tapes[thread].count);
    return 2 * round_up(longest, TAPE_GRANULE);
}

// A wave that has ended passes every cut.
static uint32_t passes_of(const Probe *probe, const Walk *walk, unsigned wave)
{
    uint32_t passes = 0;
    for (size_t i = 0; i < walk->subject->listing.entries.count; i++)
        passes += probe_is_site(probe, walk, i) ? *walk_visits(walk, wave, i, MAX_LANES) : 0;
    return probe->plan.alone ? 1 : walk->waves[wave].next ? passes : UINT32_MAX;
}

static void fill_rows(const Probe *probe, const Walk *walk, size_t tapes_at, uint32_t *words)
{
    const Subject *subject = walk->subject;
    size_t tape_size = tape_dwords(walk);
    for (unsigned wave = 0; wave < subject->waves; wave++) {
        uint32_t passes = passes_of(probe, walk, wave);
        EACH_BIT (lane, subject_lanes(subject, wave)) {
            unsigned thread = wave * subject->target.wave_size + lane;
            uint32_t *row = words + probe_row(probe, thread), *slot = row + SLOT_REGISTERS;
            size_t tape = tapes_at + thread * tape_size;
            row[SLOT_LEFT] = HASH_ALL;
            row[SLOT_HASH] = HASH_SEED;
            row[SLOT_THREAD] = thread;
            row[SLOT_PASSES] = passes;
            row[SLOT_TAPE] = 4 * tape;
            VEC_EACH (reg, &subject->registers)
                *slot++ = item_value(reg->item, &walk->start->waves[wave], lane);
            VEC_EACH (value, &walk->tapes[thread]) {
                words[tape++] = *value;
                words[tape++] = *value;
            }
        }
    }
}

static bool add_buffer(Probe *probe, const Walk *walk, Error *error)
{
    const Subject *subject = walk->subject;
    ForeignJob *job = &probe->job;
    probe->row_dwords = 1;
    while (probe->row_dwords <= SLOT_REGISTERS + subject->registers.count)
        probe->row_dwords *= 2;
    probe->lds_at = probe_row(probe, subject->threads);
    size_t tapes_at = probe->lds_at + round_up(subject->lds_words, subject->threads);
    uint64_t size = 4 * (tapes_at + subject->threads * tape_dwords(walk) + 2);
    if (size > LIMIT_FILE_BYTES)
        return fail(error, ERROR_INPUT,
                    "a group's image results and inputs take over %d MiB; compare fewer steps, "
                    "with `diverge N`",
                    (int)(LIMIT_FILE_BYTES / MIB));
    uint64_t address = free_address(subject->launch, PROBE_ADDRESS, CODE_ROOM + size);
    job->code_address = address + round_up(size, 1 << 16);
    uint32_t *words = (uint32_t *)foreign_job_add_memory(job, address, size);
    fill_rows(probe, walk, tapes_at, words);
    if (subject->lds_words)
        memcpy(words + probe->lds_at, walk->start->lds,
               MIN(4 * subject->lds_words, subject->lds_bytes));

    VEC_APPEND(&job->user_sgprs, walk->start->waves[0].scalar, USER_SGPRS);
    VEC_EACH (reg, &subject->registers)
        if (reg->item.kind == ITEM_SCALAR && reg->item.reg < USER_SGPRS && reg->varies)
            job->user_sgprs.items[reg->item.reg] = 0;
    uint32_t *vsharp = job->user_sgprs.items + probe_user_quad(subject);
    Record record = descriptor_record(subject->target.arch, DESCRIPTOR_BUFFER);
    descriptor_defaults(subject->target.arch, DESCRIPTOR_BUFFER, vsharp);
    return record_set(&record, vsharp, "base_address", address, error) &&
           record_set(&record, vsharp, "num_records", size, error);
}

bool probe_make(Probe *probe, const Walk *walk, ProbePlan plan, Error *error)
{
    const Subject *subject = walk->subject;
    *probe = (Probe){plan, foreign_job(subject->target),
                     .dumps_lds = subject->lds_words && subject->barriers_match};
    ForeignJob *job = &probe->job;
    job->threads[0] = subject->threads;
    job->mode = subject->mode;
    job->lds_bytes = subject->lds_bytes;
    job->scratch_bytes = subject->launch->scratch_bytes;
    job->gds_bytes = subject->uses_gds ? GDS_BYTES : 0;
    job->vgprs = subject->spare_vgpr + SPARE_VGPRS;
    VEC_EACH (reg, &subject->registers)
        job->vgprs = item_is_vgpr(reg->item) ? MAX(job->vgprs, reg->item.reg + 1) : job->vgprs;
    VEC_EACH (buffer, &subject->launch->buffers)
        if (buffer->size)
            memory_read(walk->start->memory, buffer->address,
                        foreign_job_add_memory(job, buffer->address & ADDRESS_MASK, buffer->size),
                        buffer->size);
    return add_buffer(probe, walk, error) && probe_write_code(probe, walk, error);
}

void probe_free(Probe *probe)
{
    foreign_job_free(&probe->job);
    VEC_FREE(&probe->pcs);
}
