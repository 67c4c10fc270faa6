// Listing and choosing devices.
#include <ctype.h>

#include "base/bits.h"
#include "handle.h"

enum { DEFAULT_PATIENCE = 300, STARTING_PATIENCE = 60 }; // seconds

static const char starting[] = "starting Vulkan";

static unsigned rank_of(const DeviceInfo *info)
{
    static const char *const kinds[] = {"software", "virtual", "integrated", "discrete"};
    unsigned rank = COUNT_OF(kinds);
    while (rank && strcmp(info->kind, kinds[rank - 1]) != 0)
        rank--;
    return *info->lacks ? 0 : 1 + rank + (info->has_float64 ? 1 + COUNT_OF(kinds) : 0);
}

void device_mark_default(DeviceInfo *infos, size_t count)
{
    DeviceInfo *best = infos;
    for (size_t i = 1; i < count; i++)
        best = rank_of(&infos[i]) > rank_of(best) ? &infos[i] : best;
    best->is_default = true;
}

static bool start_and_list(Link *link, DeviceList *list, Error *error)
{
    if (!link_start(link, error))
        return false;
    RequestBatch batch = {0};
    Bytes answers = {0};
    batch_request(&batch, REQUEST_LIST, 0, NULL, 0);
    bool ok = link_exchange(link, &batch, starting, STARTING_PATIENCE, &answers, error);
    if (ok)
        VEC_APPEND(list, answers.items, answers.count / sizeof(DeviceInfo));
    VEC_FREE(&answers);
    return ok;
}

static void list_interpreter(DeviceList *list)
{
    DeviceInfo info;
    interpreter_describe(&info, &(DeviceFacts){0});
    info.number = list->count;
    VEC_PUSH(list, info);
}

bool device_list(DeviceList *list, Error *error)
{
    Link link = {0};
    bool ok = start_and_list(&link, list, error);
    link_stop(&link);
    list_interpreter(list);
    return ok;
}

Device *device_create(const char *choice)
{
    Device *device = NEW(Device);
    device->choice = choice ? alloc_string(choice) : NULL;
    device->patience = DEFAULT_PATIENCE;
    return device;
}

void device_free(Device *device)
{
    if (!device)
        return;
    link_stop(&device->link);
    interpreter_close(device->interpreter);
    batch_free(&device->batch);
    map_free(&device->compiled, NULL);
    free(device->choice);
    free(device);
}

void device_set_patience(Device *device, double seconds)
{
    device->patience = seconds;
}

static bool is_chosen(const DeviceInfo *info, const char *choice)
{
    if (!choice)
        return info->is_default;
    char *end;
    unsigned long number = strtoul(choice, &end, 10);
    // No machine has a hundred devices, and "4090" is part of a name.
    if (isdigit((unsigned char)*choice) && !*end && number < 100)
        return number == info->number;
    // lavapipe reports the name of the OpenGL driver that it's built on.
    const char *part = strcasecmp(choice, "lavapipe") == 0 ? "llvmpipe" : choice;
    return strcasestr(info->name, part) || strcasestr(info->driver, part);
}

static bool choose(Device *device, const DeviceList *list, Error *error)
{
    VEC_EACH (info, list) {
        if (!is_chosen(info, device->choice))
            continue;
        device->info = *info;
        return !*info->lacks || fail(error, ERROR_DEVICE,
                                     "%s can't be used, as it lacks %s; choose another with "
                                     "--device, or install lavapipe (mesa-vulkan-drivers)",
                                     info->name, info->lacks);
    }
    Text names = {0};
    VEC_EACH (info, list)
        text_printf(&names, "%s%u (%s)", info->number ? ", " : "", info->number, info->name);
    fail(error, ERROR_DEVICE, "no Vulkan device matches '%s'; choose from %s", device->choice,
         text_string(&names));
    text_free(&names);
    return false;
}

static bool open_chosen(Device *device, Error *error)
{
    RequestBatch batch = {0};
    Bytes answers = {0};
    batch_request(&batch, REQUEST_OPEN, 0, &device->info.number, sizeof device->info.number);
    bool ok = link_exchange(&device->link, &batch, starting, STARTING_PATIENCE, &answers, error);
    if (ok && !device->probed)
        memcpy(&device->facts, answers.items, sizeof device->facts);
    VEC_FREE(&answers);
    return ok;
}

static bool open_interpreter(Device *device)
{
    unsigned number = device->info.number;
    interpreter_describe(&device->info, &device->facts);
    device->info.number = number;
    device->interpreter = interpreter_open();
    device->probed = true;
    return true;
}

bool device_connect(Device *device, Error *error)
{
    if (device->link.pid || device->interpreter)
        return true;
    if (device->choice && strcasecmp(device->choice, INTERPRETER_NAME) == 0)
        return open_interpreter(device);
    DeviceList list = {0};
    bool ok = start_and_list(&device->link, &list, error);
    list_interpreter(&list);
    ok = ok && choose(device, &list, error) &&
         (device->info.is_interpreter ? open_interpreter(device) : open_chosen(device, error));
    VEC_FREE(&list);
    if (!ok || device->interpreter)
        link_stop(&device->link);
    return ok;
}

const DeviceInfo *device_info(Device *device, Error *error)
{
    return device_connect(device, error) ? &device->info : NULL;
}

const DeviceFacts *device_facts(Device *device, Error *error)
{
    if (!device->probed && device_connect(device, error) && !device->interpreter)
        device->probed = device_probe(device, &device->facts, error);
    return device->probed ? &device->facts : NULL;
}
