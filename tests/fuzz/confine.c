// Keeps a fuzzed input to itself. The linker sends the product's calls here (see --wrap in the
// Makefile), so that none reads the machine's files, starts a program or asks for much memory.
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/progress.h"
#include "fuzz.h"
#include "launch/launch.h"

#define SECONDS_ALLOWED 0.25
enum { SECONDS_OF_A_HANG = 20 };

static char input_path[32];
static char *scratch; // holds fuzz_folder's

__typeof__(clock_gettime) __real_clock_gettime;
__typeof__(path_make_temporary_folder) __real_path_make_temporary_folder;

// So that an input gets as far on a busy machine as on an idle one.
int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    return __real_clock_gettime(clock == CLOCK_MONOTONIC ? CLOCK_PROCESS_CPUTIME_ID : clock, time);
}

static void give_up(int signal)
{
    (void)signal;
    abort();
}

void fuzz_begin(void)
{
    signal(SIGPROF, give_up);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = SECONDS_OF_A_HANG}, NULL);
    progress_reset(SECONDS_ALLOWED);
}

const char *fuzz_input_file(const uint8_t *bytes, size_t size)
{
    static int file = -1;
    if (file < 0)
        file = memfd_create("input", MFD_CLOEXEC);
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == (ssize_t)size);
    snprintf(input_path, sizeof input_path, "/dev/fd/%d", file);
    fuzz_begin();
    return input_path;
}

static void remove_scratch(void)
{
    path_remove_tree(scratch);
}

// Each has a new name, and a parent to itself, since a dump's module may be sought there.
const char *fuzz_folder(void)
{
    static char *folder;
    static unsigned count;
    if (!scratch) {
        REQUIRE(scratch = __real_path_make_temporary_folder(&(Error){0}));
        atexit(remove_scratch);
    }
    if (folder)
        path_remove_tree(folder);
    free(folder);
    folder = alloc_printf("%s/%08x", scratch, count++);
    REQUIRE(mkdir(folder, S_IRWXU) == 0);
    fuzz_begin();
    return folder;
}

void fuzz_write(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return;
    REQUIRE(fwrite(bytes, 1, size, file) == size);
    fclose(file);
}

__typeof__(file_read) __real_file_read;
__typeof__(file_read_text) __real_file_read_text;
__typeof__(launch_add_buffer) __real_launch_add_buffer;

// Any other name means a file of the working folder, where tests/fuzz/run keeps some to load.
static const char *confined(const char *path)
{
    return !strcmp(path, input_path) || (scratch && starts_with(path, scratch)) ? path
                                                                                : basename(path);
}

bool __wrap_file_read(const char *path, size_t limit, Bytes *bytes, Error *error)
{
    return __real_file_read(confined(path), limit, bytes, error);
}

bool __wrap_file_read_text(const char *path, size_t limit, Text *text, Error *error)
{
    return __real_file_read_text(confined(path), limit, text, error);
}

// No input is trusted, so to get as far as this is a finding.
bool __wrap_file_create(NewFile *file, const char *path, Error *error)
{
    (void)file, (void)error;
    fprintf(stderr, "an input that isn't trusted would have written %s\n", path);
    abort();
}

bool __wrap_file_write(const char *path, const void *bytes, size_t size, Error *error)
{
    (void)bytes, (void)size;
    return __wrap_file_create(NULL, path, error);
}

// LLVM's tools are given up here, before their input is written.
char *__wrap_path_make_temporary_folder(Error *error)
{
    fail(error, ERROR_INPUT, "a fuzzer makes no folders");
    return NULL;
}

int __wrap_posix_spawn(void)
{
    return EPERM;
}

int __wrap_posix_spawnp(void)
{
    return EPERM;
}

const Buffer *__wrap_launch_add_buffer(Launch *launch, const char *name, uint64_t size,
                                       const uint64_t *address, uint32_t fill, Error *error)
{
    if (size <= MIB || size > LIMIT_BUFFER_BYTES)
        return __real_launch_add_buffer(launch, name, size, address, fill, error);
    fail(error, ERROR_INPUT, "a fuzzer's buffers are small");
    return NULL;
}

// One program stands for all assembly, so that what follows it in a script has something to run.
// The fuzzer of listings has a closer stand-in.
__attribute__((weak)) Program *__wrap_program_assemble(Target target, const AsmLine *lines,
                                                       size_t count, Error *error)
{
    (void)lines, (void)error;
    const uint32_t code[] = {
        0x34020082,             // v_lshlrev_b32 v1, 2, v0
        0xBEFC03C1,             // s_mov_b32 m0, -1
        0x7D880085,             // v_cmp_gt_u32 vcc, 5, v0
        0xBE84246A,             // s_and_saveexec_b64 s[4:5], vcc
        0xD8340000, 0x00000001, // ds_write_b32 v1, v0
        0xBF8A0000,             // s_barrier
        0x7E040D00,             // v_cvt_f32_u32 v2, v0
        0x7E045502,             // v_rcp_f32 v2, v2
        0xE0701000, 0x80020201, // buffer_store_dword v2, v1, s[8:11], 0 offen
        0xBEFE0404,             // s_mov_b64 exec, s[4:5]
        0x80068106,             // s_add_u32 s6, s6, 1
        0xBF0A8306,             // s_cmp_lt_u32 s6, 3
        0xBF85FFF3,             // s_cbranch_scc1 to the compare
        0xBF810000,             // s_endpgm
    };
    // A single line is most likely a patch, which has to fit.
    return program_from_code(target, code, count == 1 ? sizeof *code : sizeof code);
}
