// A translator's reply, of which nothing is trusted.
#include "base/bits.h"
#include "base/limits.h"
#include "message.h"

enum {
    MAX_SET = 31,
    MAX_BINDING = 65535,
    MAX_ELEMENTS = LIMIT_BUFFERS,
    MAX_PUSH_BYTES = 4096,
    MAX_SUBGROUP = 128,
};

void reply_free(TranslatorReply *reply)
{
    VEC_EACH (element, &reply->elements) {
        VEC_FREE(&element->data);
        VEC_FREE(&element->windows);
    }
    VEC_FREE(&reply->elements);
    VEC_FREE(&reply->images);
    VEC_FREE(&reply->stage.inputs);
    VEC_FREE(&reply->stage.outputs);
    VEC_FREE(&reply->push_constants);
    strings_free(&reply->features);
    free(reply->message);
    reply->message = NULL;
}

static json_t *element_json(const BufferBinding *element)
{
    json_t *json = json_pack("{sI}", "size", (json_int_t)element->size);
    if (element->is_gds)
        json_object_set_new(json, "gds", json_true());
    else if (element->is_window)
        json_object_set_new(json, "address", address_json(element->address));
    else
        json_object_set_new(json, "data", bytes_json(&element->data));
    if (element->windows.count)
        json_object_set_new(json, "windows", json_array());
    VEC_EACH (window, &element->windows)
        json_array_append_new(
            json_object_get(json, "windows"),
            json_pack("{so sI sI}", window->is_gds ? "gds" : "address",
                      window->is_gds ? json_true() : address_json(window->address), "size",
                      (json_int_t)window->size, "offset", (json_int_t)window->offset));
    return json;
}

// Gives its list of elements.
static json_t *add_binding(json_t *bindings, uint32_t set, uint32_t binding, const char *type)
{
    json_t *elements = json_array();
    json_array_append_new(bindings, json_pack("{si si ss so}", "set", set, "binding", binding,
                                              "type", type, "elements", elements));
    return elements;
}

static json_t *bindings_json(const TranslatorReply *reply)
{
    json_t *bindings = json_array(), *elements = NULL;
    VEC_EACH (element, &reply->elements) {
        if (!element->index)
            elements = add_binding(bindings, element->set, element->binding,
                                   element->is_uniform ? "uniform" : "storage");
        json_array_append_new(elements, element_json(element));
    }
    VEC_EACH (image, &reply->images) {
        if (!image->index)
            elements = add_binding(bindings, image->set, image->binding, "image");
        json_array_append_new(
            elements,
            json_pack("{so* so}", "tsharp",
                      image->has_image ? numbers_json(image->tsharp, COUNT_OF(image->tsharp))
                                       : NULL,
                      "ssharp", numbers_json(image->ssharp, COUNT_OF(image->ssharp))));
    }
    return bindings;
}

json_t *reply_json(const TranslatorReply *reply)
{
    if (reply->refused)
        return json_pack("{ss ss* so*}", "status", "unsupported", "message", reply->message, "pc",
                         reply->pc < 0 ? NULL : json_integer(reply->pc));
    json_t *json =
        json_pack("{ss so so so? so ss* sb}", "status", "ok", "push_constants",
                  bytes_json(&reply->push_constants), "features", strings_json(&reply->features),
                  "subgroup_size", reply->subgroup_size ? json_integer(reply->subgroup_size) : NULL,
                  "bindings", bindings_json(reply), "layout",
                  reply->layout ? reply->layout->word : NULL, "stages", reply->heeds_stage);
    add_stage_bindings(&reply->stage, json);
    return json;
}

static bool read_window(const json_t *json, uint64_t most, Window *window, Error *error)
{
    window->is_gds = json_is_true(json_object_get(json, "gds"));
    bool read = (window->is_gds || need_field(json, "address", error)) &&
                need_field(json, "size", error) &&
                read_number(json, "address", UINT64_MAX, &window->address, error) &&
                read_number(json, "offset", most, &window->offset, error) &&
                read_number(json, "size", most - window->offset, &window->size, error);
    window->address &= window->is_gds ? 0 : ADDRESS_MASK;
    return read;
}

static bool read_own_buffer(const json_t *json, BufferBinding *element, Error *error)
{
    if (!has_field(json, "data") && !has_field(json, "size"))
        return fail(error, ERROR_INPUT, "it needs \"address\" and \"size\", or \"data\"");
    const json_t *windows = NULL;
    if (!read_number(json, "size", UINT32_MAX, &element->size, error) ||
        !read_bytes(json, "data", UINT32_MAX, &element->data, error) ||
        !read_list(json, "windows", LIMIT_BUFFERS, &windows, error))
        return false;
    element->size = MAX(element->size, element->data.count);
    for (size_t i = 0; i < json_array_size(windows); i++) {
        VEC_PUSH(&element->windows, (Window){0});
        if (!read_window(json_array_get(windows, i), element->size, &VEC_LAST(&element->windows),
                         error))
            return error_prefix(error, "windows[%zu]", i);
    }
    return true;
}

static bool read_element(const json_t *json, BufferBinding *element, Error *error)
{
    element->is_gds = json_is_true(json_object_get(json, "gds"));
    if (element->is_gds) {
        element->size = GDS_BYTES;
        return true;
    }
    element->is_window = has_field(json, "address");
    if (!element->is_window)
        return read_own_buffer(json, element, error);
    Window window = {0};
    bool read = read_window(json, UINT32_MAX, &window, error);
    element->address = window.address;
    element->size = window.size;
    return read;
}

static bool read_images(const json_t *list, ImageBinding image, TranslatorReply *reply,
                        Error *error)
{
    for (; image.index < json_array_size(list); image.index++) {
        const json_t *json = json_array_get(list, image.index);
        VEC_PUSH(&reply->images, image);
        ImageBinding *added = &VEC_LAST(&reply->images);
        added->has_image = has_field(json, "tsharp");
        if ((!added->has_image && !need_field(json, "ssharp", error)) ||
            !read_numbers(json, "tsharp", COUNT_OF(image.tsharp), added->tsharp, error) ||
            !read_numbers(json, "ssharp", COUNT_OF(image.ssharp), added->ssharp, error))
            return error_prefix(error, "elements[%u]", image.index);
    }
    return true;
}

static bool is_bound(const TranslatorReply *reply, uint32_t set, uint32_t binding)
{
    bool found = false;
    VEC_EACH (element, &reply->elements)
        found |= element->set == set && element->binding == binding;
    VEC_EACH (image, &reply->images)
        found |= image->set == set && image->binding == binding;
    return found;
}

static bool read_binding(const json_t *json, TranslatorReply *reply, Error *error)
{
    BufferBinding element = {0};
    const char *type = "storage";
    const json_t *list = NULL;
    if (!need_field(json, "binding", error) || !need_field(json, "elements", error) ||
        !read_u32(json, "set", MAX_SET, &element.set, error) ||
        !read_u32(json, "binding", MAX_BINDING, &element.binding, error) ||
        !read_string(json, "type", &type, error) ||
        !read_list(json, "elements", MAX_ELEMENTS - reply->elements.count - reply->images.count,
                   &list, error))
        return false;
    if (is_bound(reply, element.set, element.binding))
        return fail(error, ERROR_INPUT, "set %u, binding %u is given twice", element.set,
                    element.binding);
    if (strcmp(type, "image") == 0)
        return read_images(list, (ImageBinding){element.set, .binding = element.binding}, reply,
                           error);
    element.is_uniform = strcmp(type, "uniform") == 0;
    if (!element.is_uniform && strcmp(type, "storage") != 0)
        return fail(error, ERROR_INPUT, "\"type\" must be \"storage\", \"uniform\" or \"image\"");
    for (; element.index < json_array_size(list); element.index++) {
        VEC_PUSH(&reply->elements, element);
        if (!read_element(json_array_get(list, element.index), &VEC_LAST(&reply->elements), error))
            return error_prefix(error, "elements[%u]", element.index);
    }
    return true;
}

static bool read_layout(const json_t *json, TranslatorReply *reply, Error *error)
{
    const char *word = NULL;
    if (!read_string(json, "layout", &word, error))
        return false;
    reply->layout = word ? emulator_named(word) : NULL;
    reply->heeds_stage = word || json_is_true(json_object_get(json, "stages"));
    return !word || reply->layout ||
           fail(error, ERROR_INPUT, "\"layout\" must be \"shadps4\", \"kytyps5\" or \"sharpemu\"");
}

static bool read_acceptance(const json_t *json, TranslatorReply *reply, Error *error)
{
    const json_t *bindings = NULL;
    if (!read_bytes(json, "push_constants", MAX_PUSH_BYTES, &reply->push_constants, error) ||
        !read_strings(json, "features", &reply->features, error) ||
        !read_u32(json, "subgroup_size", MAX_SUBGROUP, &reply->subgroup_size, error) ||
        !read_list(json, "bindings", MAX_ELEMENTS, &bindings, error))
        return false;
    if (reply->subgroup_size & (reply->subgroup_size - 1))
        return fail(error, ERROR_INPUT, "\"subgroup_size\" must be a power of 2");
    while (reply->push_constants.count % 4)
        VEC_PUSH(&reply->push_constants, 0);
    for (size_t i = 0; i < json_array_size(bindings); i++)
        if (!read_binding(json_array_get(bindings, i), reply, error))
            return error_prefix(error, "bindings[%zu]", i);
    return read_layout(json, reply, error) && read_stage_bindings(json, &reply->stage, error);
}

static bool read_refusal(const json_t *json, TranslatorReply *reply, Error *error)
{
    const char *message = NULL;
    uint64_t pc = UINT64_MAX;
    reply->refused = true;
    if (!read_string(json, "message", &message, error))
        return false;
    reply->message = message ? alloc_string(message) : NULL;
    if (!read_number(json, "pc", UINT32_MAX, &pc, error))
        return false;
    reply->pc = (int64_t)pc;
    return true;
}

bool reply_parse(const void *bytes, size_t size, TranslatorReply *reply, Error *error)
{
    *reply = (TranslatorReply){.pc = -1};
    json_t *json = message_parse(bytes, size, error);
    const char *status = "";
    bool read = json && read_string(json, "status", &status, error);
    if (read && strcmp(status, "ok") == 0)
        read = read_acceptance(json, reply, error);
    else if (read && strcmp(status, "unsupported") == 0)
        read = read_refusal(json, reply, error);
    else if (read)
        read = fail(error, ERROR_INPUT, "\"status\" must be \"ok\" or \"unsupported\"");
    json_decref(json);
    return read;
}
