// Compiling a block: following the instructions from its first.
#include "node.h"

// A handler's call to the next isn't a jump in every build, so a block's length is stack depth.
enum { MAX_TRACE_NODES = 768 };

// Below this length it's better to repeat a trace that exists than to go by way of it.
enum { MIN_TRACE_STEPS = 12 };

// Retreats unless the descriptor is as it has been, and from then on takes it as known.
static void assume_descriptor(Builder *builder, const Cached *cached)
{
    unsigned registers[MOST_STEADY_DWORDS];
    for (unsigned n = steady_registers(&cached->lifted.inst, registers); n--;) {
        NodeOperand reg = {PLACE_SCALAR, .dwords = 1, .id = registers[n]};
        NodeOperand value = scalar_constant(cached->descriptor[n], 1);
        if (reg.id >= REG_EXEC || builder->known[reg.id].kind)
            continue;
        assume_equal(builder, reg, value);
        builder->known[reg.id] = value;
    }
}

bool extend_block(Builder *builder, const Cached *cached, Exit *onward, uint32_t *mode)
{
    const Lifted *lifted = &cached->lifted;
    const RunPlan *plan = builder->engine->plan;
    size_t node_count = builder->first_node = builder->nodes.count;
    builder->retreat = (Exit){.address = lifted->address, .steps = onward->steps, .careful = true};
    builder->committed = false;
    if (!builder->observed && cached->descriptor_state == DESCRIPTOR_STEADY &&
        builder->engine->surprises < MAX_SURPRISES)
        assume_descriptor(builder, cached);
    for (size_t i = 0; i < plan->point_count && !builder->observed; i++)
        if (plan->points[i].address == lifted->address)
            guard_stop_point(builder, &plan->points[i]);

    Exit after = {.address = lifted->address + lifted->inst.size,
                  .steps = onward->steps + 1,
                  .varies = !lift_mode_after(&lifted->uops, lifted->mode, mode)};
    bool goes_on = !builder->failed && translate_instruction(builder, lifted, &after);
    if (builder->failed) {
        builder->nodes.count = node_count;
        return false;
    }
    *onward = after;
    return goes_on && !after.varies;
}

Builder begin_block(Engine *engine, Block *block)
{
    return (Builder){.engine = engine,
                     .block = block,
                     .wave_size = engine->core->machine.context.target.wave_size};
}

bool block_is_complete(const Builder *builder, const Cached *first, const Cached *next,
                       uint32_t steps)
{
    return !next || next == first || steps == MAX_TRACE_STEPS ||
           builder->nodes.count > MAX_TRACE_NODES;
}

void end_block(Builder *builder, Exit onward)
{
    if (onward.steps) {
        add_exit(builder, K_EXIT, (NodeOperand){0}, onward);
        optimise(builder);
        if (lay_out(builder))
            builder->block->steps = onward.steps;
    }
    VEC_FREE(&builder->nodes);
    VEC_FREE(&builder->terms);
}

void compile_block(Engine *engine, Cached *first, bool single, Block *block)
{
    Builder builder = begin_block(engine, block);
    builder.observed = single;
    builder.may_bet = !single && !engine->bets.given_up;
    Exit onward = {0};
    uint32_t mode;
    for (const Cached *next = first; extend_block(&builder, next, &onward, &mode) && !single;) {
        next = code_at(engine->core, onward.address, mode);
        if (block_is_complete(&builder, first, next, onward.steps) ||
            (next->trace && onward.steps >= MIN_TRACE_STEPS))
            break;
    }
    end_block(&builder, onward);
}

void block_release(Block *block)
{
    VEC_EACH (site, &block->sites)
        free(*site);
    VEC_FREE(&block->sites);
    free(block->slots);
    free(block->links);
    free(block->ops);
}
