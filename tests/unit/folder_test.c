// Listing a folder, and finding a file by a rough name.
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/folder.h"
#include "support/unit.h"

static int enter_new_folder(void **state)
{
    return !(*state = path_make_temporary_folder(&(Error){0})) || chdir(*state);
}

static int remove_folder(void **state)
{
    path_remove_tree(*state);
    free(*state);
    return 0;
}

static void touch(const char *path)
{
    assert_true(file_write(path, NULL, 0, &(Error){0}));
}

static void entries_at_all_depths_count_toward_the_limit(void **state)
{
    (void)state;
    assert_int_equal(mkdir("b", S_IRWXU), 0);
    touch("c"), touch("b/z"), touch("a");
    FolderFiles files = {0};
    Error error;
    assert_true(folder_list("./", 4, &files, &error));
    assert_int_equal(files.count, 3);
    assert_string_equal(files.items[0].path, "./a");
    assert_string_equal(files.items[1].path, "./b/z");
    assert_false(folder_list(".", 3, &files, &error));
    assert_non_null(strstr(error.message, "more than 3 files and folders below ."));
    folder_files_free(&files);
}

static void must_find(const char *start, const char *ending, NameMatch match, const char *wanted)
{
    char *found = path_find_first(start, ending, match);
    assert_string_equal(found ?: "none", wanted);
    free(found);
}

static void names_match_roughly(void **state)
{
    (void)state;
    touch("01_A.SPV"), touch("02_a.spv"), touch("02_A.spv"), touch("m_1.spv"), touch("M_2.BIN");
    assert_int_equal(mkfifo("pipe.spv", S_IRWXU), 0);
    must_find("01_a", ".spv", NAME_WHOLE, "01_A.SPV");
    must_find("./02_a", ".spv", NAME_WHOLE, "./02_A.spv");
    must_find("03_a", ".spv", NAME_WHOLE, "none");
    must_find("03_a", ".spv", NAME_ANY_NUMBER, "01_A.SPV");
    must_find("m_", ".bin", NAME_WHOLE, "none");
    must_find("m_", ".bin", NAME_ANY_MIDDLE, "M_2.BIN");
    must_find("pipe", ".spv", NAME_WHOLE, "none");
    char *exact = path_find(alloc_string("02_a.spv"));
    assert_string_equal(exact, "02_a.spv");
    free(exact);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(entries_at_all_depths_count_toward_the_limit,
                                        enter_new_folder, remove_folder),
        cmocka_unit_test_setup_teardown(names_match_roughly, enter_new_folder, remove_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
