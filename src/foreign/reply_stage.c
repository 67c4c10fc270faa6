// What a reply says of the inputs and outputs of a vertex or fragment module.
#include "base/bits.h"
#include "message.h"

enum { MOST_LOCATIONS = 1024 };

static json_t *input_json(const InputBinding *input)
{
    json_t *names = json_array();
    for (unsigned i = 0; i < input->count; i++) {
        Text name = {0};
        register_name(input->registers[i], 0, &name); // every target has these names
        json_array_append_new(names, json_string(name.chars));
        text_free(&name);
    }
    return json_pack("{si so}", "location", input->location, "registers", names);
}

void add_stage_bindings(const StageBindings *stage, json_t *reply)
{
    json_t *inputs = json_array(), *outputs = json_array();
    VEC_EACH (input, &stage->inputs)
        json_array_append_new(inputs, input_json(input));
    VEC_EACH (output, &stage->outputs) {
        Text name = {0};
        export_target_name(output->target, &name);
        json_array_append_new(
            outputs, json_pack("{si ss}", "location", output->location, "export", name.chars));
        text_free(&name);
    }
    json_object_set_new(reply, "inputs", inputs);
    json_object_set_new(reply, "outputs", outputs);
}

// The name tells where to look, and must then be that of one of the registers there.
static bool register_parse(const char *name, Location *at, Error *error)
{
    enum { ATTRIBUTE_DWORDS = 12 };
    unsigned long number = strtoul(name + strcspn(name, "0123456789"), NULL, 10);
    Location run =
        *name == 'v'   ? register_location(true, number % VGPR_COUNT, 1)
        : *name == 's' ? register_location(false, number % REG_GCN_FLAT_SCRATCH, 1)
        : *name == 'e'
            ? register_location(false, REG_EXEC, 2)
            : register_location(false, REG_ATTRIBUTE + number % ATTRIBUTE_COUNT * ATTRIBUTE_DWORDS,
                                ATTRIBUTE_DWORDS);
    bool found = false;
    for (unsigned i = 0; !found && i < run.count; i++) {
        Text own = {0};
        *at = (Location){run.in, run.first + i, 1};
        register_name(*at, 0, &own);
        found = !strcmp(own.chars, name);
        text_free(&own);
    }
    return found ||
           fail(error, ERROR_INPUT,
                "'%s' is no register of a stage's, as v0, s3, exec_lo and attr0.x.p10 are", name);
}

static bool read_input(const json_t *json, InputBinding *input, Error *error)
{
    Strings names = {0};
    const json_t *list;
    bool read = need_field(json, "location", error) && need_field(json, "registers", error) &&
                read_u32(json, "location", MOST_LOCATIONS, &input->location, error) &&
                read_list(json, "registers", COUNT_OF(input->registers), &list, error) &&
                read_strings(json, "registers", &names, error);
    VEC_EACH (name, &names)
        read = read && register_parse(*name, &input->registers[input->count++], error);
    strings_free(&names);
    return read;
}

static bool read_output(const json_t *json, OutputBinding *output, Error *error)
{
    const char *name = "";
    return need_field(json, "location", error) && need_field(json, "export", error) &&
           read_u32(json, "location", MOST_LOCATIONS, &output->location, error) &&
           read_string(json, "export", &name, error) &&
           export_target_parse(name, &output->target, error);
}

bool read_stage_bindings(const json_t *reply, StageBindings *stage, Error *error)
{
    const json_t *inputs = NULL, *outputs = NULL;
    if (!read_list(reply, "inputs", MOST_LOCATIONS, &inputs, error) ||
        !read_list(reply, "outputs", EXPORT_TARGETS, &outputs, error))
        return false;
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        VEC_PUSH(&stage->inputs, (InputBinding){0});
        if (!read_input(json_array_get(inputs, i), &VEC_LAST(&stage->inputs), error))
            return error_prefix(error, "inputs[%zu]", i);
    }
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        VEC_PUSH(&stage->outputs, (OutputBinding){0});
        if (!read_output(json_array_get(outputs, i), &VEC_LAST(&stage->outputs), error))
            return error_prefix(error, "outputs[%zu]", i);
    }
    return true;
}
