// Jobs, and the request that carries one to a translator.
#include "base/bits.h"
#include "base/limits.h"
#include "launch/launch.h"
#include "message.h"

enum { DEFAULT_CODE_ADDRESS = 0x100000, MAX_USER_SGPRS = 32 };

ForeignJob foreign_job(Target target)
{
    return (ForeignJob){.target = target,
                        .code_address = DEFAULT_CODE_ADDRESS,
                        .threads = {1, 1, 1},
                        .groups = {1, 1, 1},
                        .mode = MODE_DEFAULT,
                        .vgprs = VGPR_COUNT};
}

void foreign_job_free(ForeignJob *job)
{
    VEC_EACH (region, &job->memory)
        VEC_FREE(&region->bytes);
    VEC_FREE(&job->memory);
    VEC_FREE(&job->code);
    VEC_FREE(&job->user_sgprs);
}

uint8_t *foreign_job_add_memory(ForeignJob *job, uint64_t address, size_t size)
{
    uint8_t *bytes = alloc_zeroed(size + 1, 1);
    VEC_PUSH(&job->memory, (GuestRegion){address, {bytes, size, size + 1}});
    return bytes;
}

void request_free(TranslatorRequest *request)
{
    foreign_job_free(&request->job);
    free(request->spirv_out);
    strings_free(&request->device.features);
}

static json_t *numbers_json(const uint32_t *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(numbers[i]));
    return list;
}

static json_t *memory_json(const ForeignJob *job)
{
    json_t *list = json_array();
    VEC_EACH (region, &job->memory) {
        const Bytes *bytes = &region->bytes;
        bool zeros = !bytes->count || (!bytes->items[0] &&
                                       !memcmp(bytes->items, bytes->items + 1, bytes->count - 1));
        json_array_append_new(
            list, json_pack("{so sI so*}", "address", address_json(region->address), "size",
                            (json_int_t)bytes->count, "data", zeros ? NULL : bytes_json(bytes)));
    }
    return list;
}

json_t *request_json(const TranslatorRequest *request)
{
    const ForeignJob *job = &request->job;
    const RequestDevice *device = &request->device;
    // clang-format off
    return json_pack("{si ss si so so ss so s[bbb] so so so s{} sI si si so* so* s{si si so}}",
        "protocol", PROTOCOL_VERSION,
        "arch", arch_name(job->target.arch),
        "wave_size", job->target.wave_size,
        "code", bytes_json(&job->code),
        "code_address", address_json(job->code_address),
        "spirv_out", request->spirv_out,
        "user_sgprs", numbers_json(job->user_sgprs.items, job->user_sgprs.count),
        "group_id_sgprs", job->group_ids[0], job->group_ids[1], job->group_ids[2],
        "local_size", numbers_json(job->threads, 3),
        "groups", numbers_json(job->groups, 3),
        "memory", memory_json(job),
        "options",
        "mode", (json_int_t)job->mode,
        "lds_bytes", job->lds_bytes,
        "vgprs", job->vgprs,
        "scratch_bytes", job->scratch_bytes ? json_integer(job->scratch_bytes) : NULL,
        "gds_bytes", job->gds_bytes ? json_integer(job->gds_bytes) : NULL,
        "device",
            "subgroup_size", device->subgroup_size,
            "storage_alignment", device->storage_alignment,
            "features", strings_json(&device->features));
    // clang-format on
}

// Fills as many of `numbers` as the list has.
static bool read_numbers(const json_t *json, const char *key, size_t most, uint32_t *numbers,
                         Error *error)
{
    const json_t *list = NULL;
    if (!read_list(json, key, most, &list, error))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        uint64_t number;
        if (!number_of(json_array_get(list, i), key, UINT32_MAX, &number, error))
            return false;
        numbers[i] = number;
    }
    return true;
}

static bool read_program(const json_t *json, ForeignJob *job, Error *error)
{
    uint32_t version = 0;
    const char *arch = NULL;
    if (!read_u32(json, "protocol", UINT32_MAX, &version, error))
        return false;
    if (version != PROTOCOL_VERSION)
        return fail(error, ERROR_INPUT, "\"protocol\" must be %d", PROTOCOL_VERSION);
    unsigned *lanes = &job->target.wave_size;
    return need_field(json, "arch", error) && read_string(json, "arch", &arch, error) &&
           arch_parse(arch, &job->target.arch, error) &&
           read_u32(json, "wave_size", MAX_LANES, lanes, error) &&
           (*lanes == 32 || *lanes == 64 ||
            fail(error, ERROR_INPUT, "\"wave_size\" is 32 or 64")) &&
           need_field(json, "code", error) &&
           read_bytes(json, "code", LIMIT_CODE_BYTES, &job->code, error) &&
           read_number(json, "code_address", UINT64_MAX, &job->code_address, error);
}

static bool read_launch(const json_t *json, ForeignJob *job, Error *error)
{
    const json_t *ids = NULL;
    VEC_RESERVE(&job->user_sgprs, MAX_USER_SGPRS);
    if (!read_numbers(json, "user_sgprs", MAX_USER_SGPRS, job->user_sgprs.items, error) ||
        !read_list(json, "group_id_sgprs", 3, &ids, error))
        return false;
    job->user_sgprs.count = json_array_size(json_object_get(json, "user_sgprs"));
    for (unsigned axis = 0; axis < 3; axis++)
        job->group_ids[axis] = json_is_true(json_array_get(ids, axis));
    return read_numbers(json, "local_size", 3, job->threads, error) &&
           read_numbers(json, "groups", 3, job->groups, error) &&
           read_u32(json, "mode", UINT32_MAX, &job->mode, error) &&
           read_u32(json, "lds_bytes", LIMIT_LDS_BYTES, &job->lds_bytes, error) &&
           read_u32(json, "vgprs", VGPR_COUNT, &job->vgprs, error) &&
           read_u32(json, "scratch_bytes", LIMIT_SCRATCH_BYTES, &job->scratch_bytes, error) &&
           read_u32(json, "gds_bytes", GDS_BYTES, &job->gds_bytes, error);
}

static bool read_memory(const json_t *json, ForeignJob *job, Error *error)
{
    const json_t *list = NULL;
    uint64_t room = LIMIT_BUFFER_BYTES;
    if (!read_list(json, "memory", LIMIT_BUFFERS, &list, error))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *region = json_array_get(list, i);
        uint64_t address = 0, size = 0;
        if (!need_field(region, "address", error) || !need_field(region, "size", error) ||
            !read_number(region, "address", UINT64_MAX, &address, error) ||
            !read_number(region, "size", room, &size, error))
            return error_prefix(error, "memory[%zu]", i);
        room -= size;
        foreign_job_add_memory(job, address, size);
        Bytes *bytes = &VEC_LAST(&job->memory).bytes;
        if (!read_bytes(region, "data", size, bytes, error))
            return error_prefix(error, "memory[%zu]", i);
        bytes->count = size;
    }
    return true;
}

static bool read_device(const json_t *json, RequestDevice *device, Error *error)
{
    return read_u32(json, "subgroup_size", 2 * MAX_LANES, &device->subgroup_size, error) &&
           (!(device->subgroup_size & (device->subgroup_size - 1)) ||
            fail(error, ERROR_INPUT, "\"subgroup_size\" must be a power of 2")) &&
           read_u32(json, "storage_alignment", UINT32_MAX, &device->storage_alignment, error) &&
           read_strings(json, "features", &device->features, error);
}

bool request_parse(const void *bytes, size_t size, TranslatorRequest *request, Error *error)
{
    *request = (TranslatorRequest){.job = foreign_job((Target){.wave_size = MAX_LANES})};
    json_t *json = message_parse(bytes, size, error);
    const char *out = NULL;
    bool read = json && read_program(json, &request->job, error) &&
                read_launch(json, &request->job, error) &&
                read_memory(json, &request->job, error) &&
                read_device(json_object_get(json, "device"), &request->device, error) &&
                need_field(json, "spirv_out", error) && read_string(json, "spirv_out", &out, error);
    if (read)
        request->spirv_out = alloc_string(out);
    json_decref(json);
    return read;
}
