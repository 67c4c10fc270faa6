// Counts the opcodes in a folder of programs.
#include "load/census.h"

#include <sys/stat.h>

#include "base/bits.h"
#include "base/folder.h"
#include "base/progress.h"
#include "lift/lift.h"
#include "loaders.h"

// One with a program's name is reported if it can't be read, and fetch shaders count too. Any other
// .bin is taken for a texture, unless it decodes and either ends or is for a GPU that was named.
static bool is_program(const char *path, const LoadOptions *options)
{
    static const char *const endings[] = {".hex", ".hsaco", ".co", NULL};
    static const char *const raw[] = {".bin", NULL};
    if (path_has_ending(path, endings) || dump_name(path).is_part || path_is_dump(path))
        return true;
    if (!path_has_ending(path, raw))
        return false;
    struct stat status;
    if (stat(path, &status) || !status.st_size || status.st_size % 4)
        return true;
    Error error;
    LoadOptions any = *options;
    any.arch_given = true;
    Program *program = program_load(path, &any, &error);
    Survey survey = program ? survey_program(program) : (Survey){.invalid_words = 1};
    bool decodes = !survey.invalid_words && (survey.ends || options->arch_given);
    program_free(program);
    return decodes;
}

bool census_can_run(Opcode opcode)
{
    return opcode != OP_INVALID && lift_support(opcode) != SUPPORT_NONE;
}

static void count_program(Census *census, const char *path, const Program *program)
{
    bool seen[OP_COUNT] = {0}, runnable = true, ended = false;
    Inst inst;
    for (uint32_t pc = 0; (pc = program_skip_data(program, pc)) < program->code_size;
         pc += MAX(inst.size, 1)) {
        bool valid = program_decode(program, pc, &inst);
        // A code object has padding between its functions.
        if (ended && (!valid || !inst.words[0] || inst.opcode == OP_s_code_end))
            continue;
        ended = opcode_info(inst.opcode)->flags & OPF_END || inst.opcode == OP_s_setpc_b64;
        runnable &= census_can_run(inst.opcode);

        Tally *tally = &census->opcodes[inst.opcode];
        tally->uses++;
        tally->programs += !seen[inst.opcode];
        seen[inst.opcode] = true;
        if (!tally->first_file) {
            tally->first_file = alloc_string(path);
            tally->first_pc = pc;
        }
    }
    census->programs++;
    census->runnable += runnable;
}

static void count_file(Census *census, const char *path, const LoadOptions *options)
{
    Error error;
    Program *program = program_load(path, options, &error);
    if (!program) {
        Text reason = {0};
        text_add_error(&reason, &error);
        VEC_PUSH(&census->unreadable, text_take(&reason));
        return;
    }
    count_program(census, path, program);
    program_free(program);
}

bool census_add(Census *census, const char *path, const LoadOptions *options, Error *error)
{
    LoadOptions alone = *options;
    alone.alone = alone.all_kernels = true;
    FolderFiles files = {0};
    bool ok = folder_list(path, LIMIT_FOLDER_ENTRIES, &files, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        const FolderFile *file = &files.items[i];
        if (file->problem)
            ok = fail(error, ERROR_INPUT, "can't read %s: %s", file->path, strerror(file->problem));
        else if (!strcmp(file->path, path) || (!file->is_special && is_program(file->path, &alone)))
            count_file(census, file->path, &alone);
        ok = ok && progress_tick("counting opcodes", i, files.count, error);
    }
    folder_files_free(&files);
    return ok;
}

void census_free(Census *census)
{
    for (Opcode opcode = 0; opcode < OP_COUNT; opcode++)
        free(census->opcodes[opcode].first_file);
    strings_free(&census->unreadable);
}
