// Reads back a compute module's LDS size, and which SGPRs have the group's ids.
#include "base/limits.h"
#include "infer.h"

enum { GROUP_WORDS = 4, MOST_WAYS = 4 };

typedef struct {
    int sgprs[GROUP_WORDS];
    unsigned cost;
} GroupIds;

void layout_read_lds(ModuleLayout *layout, const char *variable)
{
    const SpirvModule *spirv = layout->module->spirv;
    uint32_t id = module_variable(spirv, variable);
    if (!id || layout->lds_bytes || layout->module->interface.stage != SpvExecutionModelGLCompute)
        return;
    layout->lds_bytes = MIN(spirv_type_bytes(spirv, spirv_pointee(spirv, id)), LIMIT_LDS_BYTES);
    add_phrase(&layout->assumed, "%u bytes of LDS", layout->lds_bytes);
}

void layout_set_group_ids(ModuleLayout *layout, const int sgprs[4])
{
    static const char *const words[] = {"group x", "group y", "group z", "the group's size"};
    layout->invent.has_group_ids = true;
    memcpy(layout->invent.group_sgprs, sgprs, sizeof layout->invent.group_sgprs);
    for (unsigned word = 0; word < GROUP_WORDS; word++)
        if (sgprs[word] >= 0)
            add_phrase(&layout->assumed, "s%d is %s", sgprs[word], words[word]);
}

// The words that are enabled follow one another from `first`. Those that the guest never reads
// might as well not be there.
static GroupIds lay_out(unsigned first, unsigned enabled, uint64_t system, uint32_t used)
{
    GroupIds ids = {{-1, -1, -1, -1}, 0};
    EACH_BIT (word, enabled) {
        bool is_read = first < 64 && system >> first & 1;
        if (is_read) {
            ids.sgprs[word] = (int)first;
            system &= ~(UINT64_C(1) << first);
        }
        ids.cost += !is_read ? 1 : used >> word & 1 ? 0 : 4 + word;
        used &= ~((uint32_t)is_read << word);
        first++;
    }
    ids.cost += 16 * (__builtin_popcountll(system) + __builtin_popcount(used));
    return ids;
}

static int by_cost(const void *a, const void *b)
{
    const GroupIds *first = a, *second = b;
    return (int)(first->cost - second->cost) ?: memcmp(a, b, sizeof first->sgprs);
}

void layout_find_group_ids(ModuleLayout *layout, uint64_t system)
{
    const Interface *interface = &layout->module->interface;
    if (interface->stage != SpvExecutionModelGLCompute)
        return;
    const StageSlot *slot = interface_built_in(&interface->inputs, SpvBuiltInWorkgroupId);
    uint32_t used = slot ? module_parts_used(layout->module->spirv, slot->variable) : 0;
    GroupIds all[1 << GROUP_WORDS], ways[MOST_WAYS];
    for (unsigned enabled = 0; enabled < COUNT_OF(all); enabled++)
        all[enabled] = lay_out(system ? __builtin_ctzll(system) : 0, enabled, system, used);
    qsort(all, COUNT_OF(all), sizeof *all, by_cost);
    unsigned count = 0;
    for (size_t i = 0; i < COUNT_OF(all) && count < MOST_WAYS && all[i].cost < all[0].cost + 16;
         i++) {
        bool is_new = true;
        for (unsigned known = 0; known < count; known++)
            is_new &= memcmp(ways[known].sgprs, all[i].sgprs, sizeof all[i].sgprs) != 0;
        if (is_new)
            ways[count++] = all[i];
    }
    layout_set_group_ids(layout, ways[layout_guess(layout, GUESS_GROUP_IDS, 0, count)].sgprs);
}
