// Jobs, and the request that carries one to a translator.
#include "base/bits.h"
#include "base/limits.h"
#include "launch/prepare.h"
#include "message.h"

enum { DEFAULT_CODE_ADDRESS = 0x100000, MAX_USER_SGPRS = MERGED_FIRST_USER_SGPR + 32 };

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
    VEC_FREE(&job->input_controls);
}

bool foreign_job_is_input(const ForeignJob *job, Location at)
{
    enum { VERTEX_VGPRS = 4, MERGED_VGPRS = 9 };
    if (job->stage == STAGE_COMPUTE)
        return false;
    if (at.in == IN_VECTOR)
        return at.first < (job->stage == STAGE_PIXEL
                               ? pixel_input_vgpr(job->ps_input_addr, PIXEL_INPUT_COUNT)
                           : job->stage == STAGE_VERTEX ? VERTEX_VGPRS
                                                        : MERGED_VGPRS);
    return (at.first | 1) == REG_EXEC + 1 ||
           (job->stage == STAGE_PIXEL && at.first >= REG_ATTRIBUTE) ||
           (job->stage == STAGE_MERGED && at.first < MERGED_FIRST_USER_SGPR);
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

static json_t *exports_json(const ForeignJob *job)
{
    json_t *exports = json_object();
    for (unsigned target = 0; target < EXPORT_TARGETS; target++) {
        Text name = {0};
        export_target_name(target, &name);
        if (job->exported[target])
            json_object_set_new(exports, name.chars, json_integer(job->exported[target]));
        text_free(&name);
    }
    return exports;
}

static void add_stage(const ForeignJob *job, json_t *json)
{
    json_object_set_new(json, "stage", json_string(stage_name(job->stage)));
    if (job->stage != STAGE_COMPUTE)
        json_object_set_new(json, "exports", exports_json(job));
    if (job->stage != STAGE_PIXEL)
        return;
    // clang-format off
    json_object_update_new(json, json_pack("{sI sI sI so so}",
        "ps_input_ena", (json_int_t)job->ps_input_ena,
        "ps_input_addr", (json_int_t)job->ps_input_addr,
        "baryc_cntl", (json_int_t)job->baryc_cntl,
        "input_controls", numbers_json(job->input_controls.items, job->input_controls.count),
        "export_formats", numbers_json(job->export_formats, COUNT_OF(job->export_formats))));
    // clang-format on
}

json_t *request_json(const TranslatorRequest *request)
{
    const ForeignJob *job = &request->job;
    const RequestDevice *device = &request->device;
    // clang-format off
    json_t *json = json_pack("{si ss si so so ss so s[bbb] so so so s{} sI si si so* so* s{si si so sb}}",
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
            "features", strings_json(&device->features),
            "interpreter", device->is_interpreter);
    // clang-format on
    add_stage(job, json);
    return json;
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

// What only another translator needs of a pixel shader is left out.
static bool read_stage(const json_t *json, ForeignJob *job, Error *error)
{
    const char *stage = stage_name(STAGE_COMPUTE);
    job->ps_input_ena = 1U << PERSPECTIVE_CENTRE;
    bool read = read_string(json, "stage", &stage, error) &&
                stage_parse(stage, &job->stage, error) &&
                read_u32(json, "ps_input_ena", UINT16_MAX, &job->ps_input_ena, error) &&
                read_u32(json, "ps_input_addr", UINT16_MAX, &job->ps_input_addr, error);
    job->ps_input_addr |= job->ps_input_ena;
    return read && (job->stage == STAGE_COMPUTE || job->stage == STAGE_PIXEL ||
                    job->stage == STAGE_VERTEX || job->stage == STAGE_MERGED ||
                    fail(error, ERROR_INPUT, "\"stage\" is compute, pixel, vertex or merged"));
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
    device->is_interpreter = json_is_true(json_object_get(json, "interpreter"));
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
                read_launch(json, &request->job, error) && read_stage(json, &request->job, error) &&
                read_memory(json, &request->job, error) &&
                read_device(json_object_get(json, "device"), &request->device, error) &&
                need_field(json, "spirv_out", error) && read_string(json, "spirv_out", &out, error);
    if (read)
        request->spirv_out = alloc_string(out);
    json_decref(json);
    return read;
}
