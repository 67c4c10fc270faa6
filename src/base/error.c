// Making errors and saying where they are.
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

static void set_message(Error *error, Text *message)
{
    snprintf(error->message, sizeof error->message, "%s", text_string(message));
    text_free(message);
}

bool fail(Error *error, ErrorKind kind, const char *format, ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    set_message(error, &message);
    error->kind = kind;
    error->place[0] = '\0';
    return false;
}

bool error_locate(Error *error, const char *file, unsigned line)
{
    if (error->place[0] || !file)
        return false;
    if (line)
        snprintf(error->place, sizeof error->place, "%s:%u", file, line);
    else
        snprintf(error->place, sizeof error->place, "%s", file);
    return false;
}

bool error_prefix(Error *error, const char *format, ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    text_printf(&message, ": %s", error->message);
    set_message(error, &message);
    return false;
}
