// Hands a state's launch of the module to a device.
#include "pair/confirm.h"

#include "gpu/confirm.h"
#include "runs.h"

typedef struct {
    const Module *module;
    Device *device;
    Confirmation confirmation;
} Confirmer;

static bool confirm(void *context, const SpirvLaunch *launch, Error *error)
{
    Confirmer *confirmer = context;
    const Module *module = confirmer->module;
    SpirvChoices choices = {module->interface.entry, module->constants.items,
                            module->constants.count};
    return gpu_confirm(confirmer->device, module->spirv, &choices, launch, &confirmer->confirmation,
                       error);
}

bool pair_confirm(const Pair *pair, PairState *state, Device *device, Comparison *comparison,
                  Error *error)
{
    const DeviceInfo *info = device_info(device, error);
    if (!info || info->is_interpreter)
        return info;
    if (pair->module->warning.length)
        return fail(error, ERROR_DEVICE,
                    "the module isn't sent to %s, as it's not valid for Vulkan: %s", info->name,
                    pair->module->warning.chars);
    Confirmer confirmer = {pair->module, device, {0}};
    bool ok = module_lend_launch(state->runs, confirm, &confirmer, error);
    Text *text = &confirmer.confirmation.text;
    if (ok && confirmer.confirmation.agreement == DEVICE_AT_FAULT)
        VEC_PUSH(&comparison->divergences, (Divergence){.instruction = alloc_string("the module"),
                                                        .place = alloc_string(""),
                                                        .cause = CAUSE_DRIVER_FAILED,
                                                        .detail = text_take(text),
                                                        .count = 1,
                                                        .seed = state->seed});
    else if (ok)
        text_printf(&comparison->notes, "%s.\n", text->chars);
    text_free(text);
    return ok;
}
