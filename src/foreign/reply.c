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
    VEC_FREE(&reply->push_constants);
    strings_free(&reply->features);
    free(reply->message);
    reply->message = NULL;
}

static json_t *element_json(const BufferBinding *element)
{
    json_t *json = json_pack("{sI}", "size", (json_int_t)element->size);
    if (element->is_window)
        json_object_set_new(json, "address", address_json(element->address));
    else
        json_object_set_new(json, "data", bytes_json(&element->data));
    if (element->windows.count)
        json_object_set_new(json, "windows", json_array());
    VEC_EACH (window, &element->windows)
        json_array_append_new(json_object_get(json, "windows"),
                              json_pack("{so sI sI}", "address", address_json(window->address),
                                        "size", (json_int_t)window->size, "offset",
                                        (json_int_t)window->offset));
    return json;
}

json_t *reply_json(const TranslatorReply *reply)
{
    if (reply->refused)
        return json_pack("{ss ss* so*}", "status", "unsupported", "message", reply->message, "pc",
                         reply->pc < 0 ? NULL : json_integer(reply->pc));
    json_t *bindings = json_array(), *elements = NULL;
    VEC_EACH (element, &reply->elements) {
        if (!element->index) {
            elements = json_array();
            json_array_append_new(bindings, json_pack("{si si ss so}", "set", element->set,
                                                      "binding", element->binding, "type",
                                                      element->is_uniform ? "uniform" : "storage",
                                                      "elements", elements));
        }
        json_array_append_new(elements, element_json(element));
    }
    return json_pack(
        "{ss so so so? so}", "status", "ok", "push_constants", bytes_json(&reply->push_constants),
        "features", strings_json(&reply->features), "subgroup_size",
        reply->subgroup_size ? json_integer(reply->subgroup_size) : NULL, "bindings", bindings);
}

static bool read_window(const json_t *json, uint64_t most, Window *window, Error *error)
{
    bool read = need_field(json, "address", error) && need_field(json, "size", error) &&
                read_number(json, "address", UINT64_MAX, &window->address, error) &&
                read_number(json, "offset", most, &window->offset, error) &&
                read_number(json, "size", most - window->offset, &window->size, error);
    window->address &= ADDRESS_MASK;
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
    element->is_window = has_field(json, "address");
    if (!element->is_window)
        return read_own_buffer(json, element, error);
    Window window = {0};
    bool read = read_window(json, UINT32_MAX, &window, error);
    element->address = window.address;
    element->size = window.size;
    return read;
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
        !read_list(json, "elements", MAX_ELEMENTS - reply->elements.count, &list, error))
        return false;
    element.is_uniform = strcmp(type, "uniform") == 0;
    if (!element.is_uniform && strcmp(type, "storage") != 0)
        return fail(error, ERROR_INPUT, "\"type\" must be \"storage\" or \"uniform\"");
    VEC_EACH (other, &reply->elements)
        if (other->set == element.set && other->binding == element.binding)
            return fail(error, ERROR_INPUT, "set %u, binding %u is given twice", element.set,
                        element.binding);
    for (; element.index < json_array_size(list); element.index++) {
        VEC_PUSH(&reply->elements, element);
        if (!read_element(json_array_get(list, element.index), &VEC_LAST(&reply->elements), error))
            return error_prefix(error, "elements[%u]", element.index);
    }
    return true;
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
    return true;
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
