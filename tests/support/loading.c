// Loading programs in tests.
#include "support/loading.h"

#include <unistd.h>

#include "base/file.h"
#include "support/unit.h"

int enter_test_folder(void **state)
{
    Error error;
    char *folder = *state = path_make_temporary_folder(&error);
    return !folder || chdir(folder) || setenv("XDG_CACHE_HOME", folder, true);
}

int leave_test_folder(void **state)
{
    path_remove_tree(*state);
    free(*state);
    return 0;
}

LoadOptions options_for(Arch arch, unsigned wave_size)
{
    return (LoadOptions){{arch, wave_size}, .arch_given = true, .wave_given = true};
}

void write_text(const char *path, const char *text)
{
    Error error;
    assert_true(file_write(path, text, strlen(text), &error));
}

Program *must_load(const char *path, LoadOptions options)
{
    Error error;
    Program *program = program_load(path, &options, &error);
    if (!program)
        fail_msg("%s: %s", error.place, error.message);
    return program;
}

void must_contain(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' lacks '%s'", text, part);
}

void must_refuse(const char *path, LoadOptions options, const char *place, const char *message)
{
    Error error;
    if (program_load(path, &options, &error))
        fail_msg("%s was loaded; expected '%s'", path, message);
    assert_int_equal(error.kind, ERROR_INPUT);
    must_contain(error.message, message);
    assert_string_equal(error.place, place ? place : path);
}

void assert_code(const Program *program, const uint32_t *words, size_t count)
{
    assert_int_equal(program->code_size, 4 * count);
    assert_memory_equal(program->image.items + program->code_start, words, 4 * count);
}
