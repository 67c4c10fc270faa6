// Reading and writing the fields of the protocol's JSON.
#include "message.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

#include "base/file.h"

static const char hex_digits[] = "0123456789abcdef";

json_t *address_json(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}

json_t *bytes_json(const Bytes *bytes)
{
    char *hex = alloc_zeroed(bytes->count + 1, 2);
    for (size_t i = 0; i < bytes->count; i++) {
        hex[2 * i] = hex_digits[bytes->items[i] >> 4];
        hex[2 * i + 1] = hex_digits[bytes->items[i] & 15];
    }
    json_t *json = json_stringn_nocheck(hex, 2 * bytes->count);
    free(hex);
    return json;
}

json_t *strings_json(const Strings *strings)
{
    json_t *list = json_array();
    VEC_EACH (string, strings)
        json_array_append_new(list, json_string(*string));
    return list;
}

bool message_write(json_t *message, const char *path, Error *error)
{
    char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    bool written = text ? file_write(path, text, strlen(text), error)
                        : fail(error, ERROR_INPUT, "can't put %s into JSON; is it UTF-8?", path);
    free(text);
    return written;
}

json_t *message_parse(const void *bytes, size_t size, Error *error)
{
    Text text = {0};
    if (!text_decode(bytes, size, &text, error)) {
        text_free(&text);
        return NULL;
    }
    json_error_t why;
    json_t *json = json_loadb(text_string(&text), text.length, 0, &why);
    text_free(&text);
    if (json_is_object(json))
        return json;
    if (json)
        fail(error, ERROR_INPUT, "it must be a JSON object");
    else
        fail(error, ERROR_INPUT, "it is not JSON: line %d: %s", why.line, why.text);
    json_decref(json);
    return NULL;
}

bool has_field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return value && !json_is_null(value);
}

bool need_field(const json_t *object, const char *key, Error *error)
{
    return has_field(object, key) || fail(error, ERROR_INPUT, "\"%s\" is missing", key);
}

bool number_of(const json_t *value, const char *key, uint64_t most, uint64_t *number, Error *error)
{
    const char *text = json_string_value(value);
    bool read = json_is_integer(value) && json_integer_value(value) >= 0;
    *number = json_integer_value(value);
    if (text && isxdigit((unsigned char)*text)) {
        char *end;
        errno = 0;
        *number = strtoull(text, &end, 16);
        read = !*end && !errno;
    }
    return (read && *number <= most) ||
           fail(error, ERROR_INPUT, "\"%s\" takes a number or a hex string, from 0 to %" PRIu64,
                key, most);
}

bool read_number(const json_t *object, const char *key, uint64_t most, uint64_t *number,
                 Error *error)
{
    return !has_field(object, key) ||
           number_of(json_object_get(object, key), key, most, number, error);
}

bool read_u32(const json_t *object, const char *key, uint32_t most, uint32_t *number, Error *error)
{
    uint64_t wide = *number;
    bool read = read_number(object, key, most, &wide, error);
    *number = (uint32_t)wide;
    return read;
}

bool read_string(const json_t *object, const char *key, const char **string, Error *error)
{
    if (!has_field(object, key))
        return true;
    *string = json_string_value(json_object_get(object, key));
    return *string || fail(error, ERROR_INPUT, "\"%s\" must be a string", key);
}

static int digit_value(char digit)
{
    return digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
}

bool read_bytes(const json_t *object, const char *key, uint64_t most, Bytes *bytes, Error *error)
{
    const char *hex = "";
    if (!read_string(object, key, &hex, error))
        return false;
    size_t length = strspn(hex, "0123456789abcdefABCDEF");
    if (hex[length] || length % 2)
        return fail(error, ERROR_INPUT, "\"%s\" must be two hex digits for each byte", key);
    if (length / 2 > most)
        return fail(error, ERROR_INPUT, "\"%s\" has %zu bytes, and may have %" PRIu64, key,
                    length / 2, most);
    VEC_RESERVE(bytes, length / 2);
    for (size_t i = 0; i < length / 2; i++)
        bytes->items[i] = digit_value(hex[2 * i]) << 4 | digit_value(hex[2 * i + 1]);
    bytes->count = length / 2;
    return true;
}

bool read_list(const json_t *object, const char *key, size_t most, const json_t **list,
               Error *error)
{
    if (!has_field(object, key))
        return true;
    *list = json_object_get(object, key);
    return (json_is_array(*list) && json_array_size(*list) <= most) ||
           fail(error, ERROR_INPUT, "\"%s\" must be a list of at most %zu", key, most);
}

bool read_strings(const json_t *object, const char *key, Strings *strings, Error *error)
{
    enum { MAX_STRINGS = 1024 };
    const json_t *list = NULL;
    if (!read_list(object, key, MAX_STRINGS, &list, error))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *string = json_string_value(json_array_get(list, i));
        if (!string)
            return fail(error, ERROR_INPUT, "\"%s\" must hold only strings", key);
        VEC_PUSH(strings, alloc_string(string));
    }
    return true;
}

json_t *numbers_json(const uint32_t *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(numbers[i]));
    return list;
}

bool read_numbers(const json_t *object, const char *key, size_t most, uint32_t *numbers,
                  Error *error)
{
    const json_t *list = NULL;
    if (!read_list(object, key, most, &list, error))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        uint64_t number;
        if (!number_of(json_array_get(list, i), key, UINT32_MAX, &number, error))
            return false;
        numbers[i] = number;
    }
    return true;
}

bool export_target_parse(const char *name, uint8_t *target, Error *error)
{
    Text own = {0};
    for (*target = 0; *target < EXPORT_TARGETS; ++*target) {
        text_free(&own);
        export_target_name(*target, &own);
        if (!strcmp(text_string(&own), name))
            break;
    }
    text_free(&own);
    return *target < EXPORT_TARGETS ||
           fail(error, ERROR_INPUT, "'%s' is no export's target, as mrt0, pos0 and param0 are",
                name);
}
