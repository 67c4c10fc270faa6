// Users' text in JSON.
#pragma once

#include <jansson.h>

json_t *json_printable(const char *string); // as text_add_printable spells it; null for NULL
