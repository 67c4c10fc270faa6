// Keeping compiled blocks, and running them.
#include "engine.h"

#include "base/hash.h"
#include "stretch.h"

#define COMPILED_BYTES (32 * MIB) // past this, everything is compiled afresh

bool engine_choose_simd(Simd *simd, Error *error)
{
    const struct {
        const char *name;
        Simd simd;
        bool available;
    } choices[] = {
#ifdef __x86_64__
        {"avx512",
         {&avx512_handlers, &avx512_links},
         __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")},
        {"avx2",
         {&avx2_handlers, &avx2_links},
         __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
             __builtin_cpu_supports("bmi2")},
#endif
        {"portable", {&portable_handlers, NULL}, true},
        {"plain", {0}, true},
    };
    const char *wanted = getenv("WAVESTEP_SIMD");
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (choices[i].available &&
            (!wanted || !*wanted || strcasecmp(wanted, choices[i].name) == 0)) {
            *simd = choices[i].simd;
            return true;
        }
    }
    Text names = {0};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i].available)
            text_printf(&names, "%s%s", names.length ? ", " : "", choices[i].name);
    fail(error, ERROR_INPUT, "WAVESTEP_SIMD is '%s', but this processor offers only %s", wanted,
         text_string(&names));
    text_free(&names);
    return false;
}

static Region local_region(uint8_t *bytes, size_t size, uint8_t *pages)
{
    return (Region){.size = size, .bytes = bytes, .pages = pages};
}

Engine *engine_create(Core *core, Simd simd)
{
    const Machine *machine = &core->machine;
    Engine *engine = NEW(Engine);
    engine->core = core;
    engine->handlers = simd.handlers;
    engine->links = simd.links;
    engine->can_flush = simd.links && simd.links->can_flush();
    engine->lds = local_region(machine->lds, machine->launch->lds_bytes, engine->open_pages);
    engine->gds = local_region(machine->gds, GDS_BYTES, engine->open_pages);
    return engine;
}

void engine_forget(Engine *engine)
{
    if (engine->stretches)
        stretches_forget(engine->stretches);
    VEC_EACH (entry, &engine->blocks) {
        Block *block = *entry;
        *block->owner = NULL;
        block_release(block);
        free(block);
    }
    VEC_FREE(&engine->blocks);
    map_free(&engine->constants, NULL);
    map_free(&engine->constant_rows, NULL);
    engine->bytes = 0;
}

void engine_free(Engine *engine)
{
    engine_forget(engine);
    for (size_t i = 0; i < KEPT_IMAGES; i++)
        free(engine->images[i]);
    free(engine);
}

static uint64_t hash_more(uint64_t hash, uint64_t value)
{
    return hash_bytes(hash, &value, sizeof value);
}

static uint64_t hash_condition(uint64_t hash, const UopList *list)
{
    VEC_EACH (op, &list->ops) {
        uint64_t fields[] = {op->kind,         op->type, op->mode.bits,          op->access.space,
                             op->access.bytes, op->imm,  (uintptr_t)op->function};
        hash = hash_bytes(hash, fields, sizeof fields);
        for (unsigned n = 0; n < op->arg_count; n++)
            hash = hash_more(hash, uop_arg(list, op, n));
    }
    return hash_more(hash, list->result);
}

// 0 with no stop points, watches or interest.
static uint64_t hash_plan(const RunPlan *plan)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < plan->point_count; i++) {
        hash = hash_more(hash + 1, plan->points[i].address);
        if (plan->points[i].condition)
            hash = hash_condition(hash, plan->points[i].condition);
    }
    for (size_t i = 0; i < plan->watch_count; i++) {
        const Watch *watch = &plan->watches[i];
        uint64_t fields[] = {watch->at.in, watch->at.first, watch->at.count, watch->lanes};
        hash = hash_bytes(hash, fields, sizeof fields);
        if (watch->condition)
            hash = hash_condition(hash, watch->condition);
    }
    Interest in = plan->interest;
    unsigned kinds = in.nan | in.infinity << 1 | in.exec_changed << 2 | in.exec_empty << 3;
    return kinds || in.lanes_off ? hash_more(hash_more(hash, kinds), in.lanes_off) : hash;
}

static void mark_watched(Region *region, unsigned kind, const RunPlan *plan)
{
    region->watched = (ByteRange){0};
    for (size_t i = 0; i < plan->watch_count; i++) {
        const Watch *watch = &plan->watches[i];
        if (locations_overlap(watch->at, (Location){kind, region->address, region->size})) {
            uint64_t first = watch->at.first & ADDRESS_MASK, start = MAX(first, region->address);
            span_include(&region->watched, start - region->address,
                         watch->at.count - (start - first));
        }
    }
}

void engine_follow(Engine *engine, const RunPlan *plan)
{
    Memory *memory = engine->core->machine.memory;
    engine->plan = plan;
    uint64_t hash = hash_plan(plan);
    if (hash == engine->plan_hash)
        return;
    engine->plan_hash = hash;
    engine_forget(engine);
    mark_watched(&engine->lds, IN_LDS, plan);
    for (size_t i = 0; i < memory->count; i++)
        mark_watched(&memory->regions[i], IN_MEMORY, plan);
}

static inline Block *compiled(Engine *engine, Cached *cached, bool single)
{
    Block **owner = single ? &cached->single : &cached->trace;
    if (!*owner) {
        Block *block = NEW(Block);
        block->owner = owner;
        compile_block(engine, cached, single, block);
        VEC_PUSH(&engine->blocks, block);
        *owner = block;
    }
    return *owner;
}

// The trace at the wave's address. Code that runs only once doesn't get one.
static Block *trace_at(Engine *engine, const Wave *wave, uint64_t budget)
{
    Cached *cached = code_at(engine->core, wave->address, wave->scalar[REG_MODE]);
    if (!cached || (!cached->trace && (!cached->visited || budget < MAX_TRACE_STEPS)))
        return NULL;
    Block *block = compiled(engine, cached, false);
    return block->steps ? block : NULL;
}

// A lost bet takes about as long as winning saves over this many steps.
static void note_lost_bet(Engine *engine, uint64_t step)
{
    enum { LOSS_STEPS = 256, MOST_LOSSES = 256 };
    uint64_t owed = engine->bets.paid_off_at > step ? engine->bets.paid_off_at - step : 0;
    engine->bets.paid_off_at = step + owed + LOSS_STEPS;
    if (owed > (uint64_t)MOST_LOSSES * LOSS_STEPS) {
        engine->bets.given_up = true;
        engine_forget(engine);
    }
}

uint64_t engine_run(Engine *engine, uint64_t budget, TurnEnd *end)
{
    if (engine->bytes > COMPILED_BYTES)
        engine_forget(engine);
    Wave *wave = current_wave(engine->core);
    uint64_t left = budget;
    for (Block *block = engine->handlers ? trace_at(engine, wave, left) : NULL;
         block && block->steps <= left;) {
        Exit *exit;
        do {
            exit = block->ops->run(block->ops, (uint8_t *)wave);
            left -= exit->steps;
        } while ((block = exit->next) && block->steps <= left);

        leave(wave, exit, end);
        if (exit->careful || exit->end != TURN_GOES_ON) {
            if (exit->lost_bet)
                note_lost_bet(engine, engine->core->machine.step + budget - left);
            break;
        }
        block = trace_at(engine, wave, left);
        if (!exit->varies)
            exit->next = block;
    }
    return budget - left;
}

// A V#'s odd dwords have its stride, swizzle and format. The first of a T# is only address.
unsigned steady_registers(const Inst *inst, unsigned registers[MOST_STEADY_DWORDS])
{
    enum { TSHARP_SHAPE = 0x3E, SSHARP_SHAPE = 7, VSHARP_SHAPE = 0xA };
    bool is_buffer = inst->encoding == ENC_MUBUF || inst->encoding == ENC_MTBUF;
    if ((!is_buffer && inst->encoding != ENC_MIMG) || inst->memory.base.kind != OPERAND_SGPR)
        return 0;
    unsigned count = 0;
    EACH_BIT (n, (is_buffer ? VSHARP_SHAPE : TSHARP_SHAPE) & low_bits(inst->memory.base.dwords))
        registers[count++] = inst->memory.base.reg + n;
    EACH_BIT (n, !is_buffer && inst->image.sampler.kind == OPERAND_SGPR ? SSHARP_SHAPE : 0)
        registers[count++] = inst->image.sampler.reg + n;
    return count;
}

static void note_descriptor(Engine *engine, Cached *cached, const Wave *wave)
{
    unsigned registers[MOST_STEADY_DWORDS];
    unsigned count = steady_registers(&cached->lifted.inst, registers);
    if (!count || cached->descriptor_state == DESCRIPTOR_VARIES)
        return;
    uint32_t now[MOST_STEADY_DWORDS] = {0};
    for (unsigned n = 0; n < count; n++)
        now[n] = wave->scalar[registers[n]];
    if (cached->descriptor_state == DESCRIPTOR_UNSEEN) {
        cached->descriptor_state = DESCRIPTOR_STEADY;
        memcpy(cached->descriptor, now, sizeof now);
    } else if (memcmp(cached->descriptor, now, sizeof now) != 0) {
        cached->descriptor_state = DESCRIPTOR_VARIES;
        if (engine->surprises++ < MAX_SURPRISES)
            engine_forget(engine);
    }
}

bool engine_step(Engine *engine, Cached *cached, TurnEnd *end, struct StepValues *values)
{
    if (!engine->handlers)
        return false;
    if (engine->bytes > COMPILED_BYTES)
        engine_forget(engine);
    Wave *wave = current_wave(engine->core);
    note_descriptor(engine, cached, wave);
    cached->visited = true;
    const Block *block = compiled(engine, cached, true);
    if (!block->steps)
        return false;
    *values = (struct StepValues){.slots = block->slots};
    return !block_run(block, wave, end)->careful;
}
