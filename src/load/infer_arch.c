// Tells which generation bare code is for, by how much of it each one can decode.
#include "isa/target_rules.h"
#include "load/survey.h"
#include "loaders.h"

// A few strange words may be opcodes of the console's own; one in so many is no code at all.
enum { STRANGE_WORD_RARITY = 16 };

// What the code would be on `arch`. Its data is found anew, since branches decode differently too.
static Survey survey_as(Program *program, Arch arch)
{
    Target target = program->target;
    program->target = (Target){arch, 64};
    program_find_data(program);
    Survey survey = survey_program(program);
    program_forget_survey(program);
    program->target = target;
    return survey;
}

static bool reads_alike(Program *program, Arch one, Arch other)
{
    if (target_rules(one)->encodings != target_rules(other)->encodings)
        return false;
    survey_as(program, one);
    Inst a, b;
    for (uint32_t pc = 0; (pc = program_skip_data(program, pc)) < program->code_size;
         pc += a.size) {
        isa_decode((Target){one, 64}, program->image.items + pc, program->code_size - pc, &a);
        isa_decode((Target){other, 64}, program->image.items + pc, program->code_size - pc, &b);
        if (a.opcode != b.opcode)
            return false;
    }
    return true;
}

// The instructions with bits that mean nothing on `arch`, and padding that is another's.
static size_t count_oddities(Program *program, Arch arch)
{
    const uint32_t s_code_end = 0xBF9F0000;
    survey_as(program, arch);
    size_t count = 0;
    Inst inst;
    for (uint32_t pc = 0; (pc = program_skip_data(program, pc)) < program->code_size;
         pc += inst.size)
        if (isa_decode((Target){arch, 64}, program->image.items + pc, program->code_size - pc,
                       &inst))
            count += isa_assembles((Target){arch, 64}, &inst) == ASSEMBLES_NEVER &&
                     (!target_rules(arch)->has_wave32 ||
                      isa_assembles((Target){arch, 32}, &inst) == ASSEMBLES_NEVER);
    VEC_EACH (range, &program->data)
        count += read_number(program->image.items + range->start, 4) == s_code_end &&
                 !opcode_exists(OP_s_code_end, arch);
    return count;
}

// Of those that decode as much as `best` does, the one that finds least odd. False if that leaves
// several, to which the code means different things.
static bool break_tie(Program *program, const size_t *strange, Arch *best)
{
    size_t oddities[ARCH_COUNT];
    for (Arch arch = 0; arch < ARCH_COUNT; arch++)
        oddities[arch] = strange[arch] == strange[*best] ? count_oddities(program, arch) : SIZE_MAX;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++)
        *best = oddities[arch] < oddities[*best] ? arch : *best;
    for (Arch arch = *best + 1; arch < ARCH_COUNT; arch++)
        if (oddities[arch] == oddities[*best] && !reads_alike(program, *best, arch))
            return false;
    return true;
}

bool opens_as_ps5_shader(const uint8_t *code)
{
    const uint32_t s_inst_prefetch = 0xBFA00000; // with 0 it is also the float -1.25
    return read_number(code, 4) - (s_inst_prefetch + 1) < 3;
}

// The consoles' compilers each open a shader in a way of their own.
static void read_opening(Loader *loader)
{
    Program *program = loader->program;
    bool ps5 = opens_as_ps5_shader(program->image.items);
    bool ps4 = program->code_size > 8 && read_number(program->image.items, 4) == TRAILER_POINTER;
    program->is_dump |= ps4 || ps5;
    if (ps5 && (!loader->favoured_reason || loader->favoured_arch == ARCH_OF_PS4))
        loader_favour_arch(loader, ARCH_OF_PS5, "it opens as PS5 shaders do");
    else if (ps4 && !loader->favoured_reason)
        loader_favour_arch(loader, ARCH_OF_PS4, "it opens as PS4 shaders do");
}

// The favoured arch stands unless another decodes all of the code, or far more of it.
static void weigh_favoured(Loader *loader, const size_t *strange, Arch best)
{
    size_t favoured = strange[loader->favoured_arch];
    bool is_kin = target_rules(best)->encodings == target_rules(loader->favoured_arch)->encodings;
    // The PS5 has opcodes that only its successor has a name for, so those count for nothing.
    bool yields = favoured > 2 * strange[best] + (loader->program->is_dump ? 1 : 0) &&
                  !(is_kin && loader->favoured_arch == ARCH_OF_PS5);
    loader_assume_arch(loader, yields ? best : loader->favoured_arch,
                       yields ? "by its encodings" : loader->favoured_reason);
}

// A console's dump says nothing of the model, but its instructions may.
static void weigh_later_model(Loader *loader)
{
    Program *program = loader->program;
    bool is_assumed = loader->options.arch_given;
    Arch arch = is_assumed ? loader->options.target.arch : loader->favoured_arch;
    Arch later = arch_extended(arch);
    if (later == arch || !(is_assumed ? program->reasons.arch : loader->favoured_reason))
        return;
    size_t strange = survey_as(program, arch).invalid_words;
    if (!strange || 2 * survey_as(program, later).invalid_words >= strange)
        return;
    loader->options.arch_given = false;
    (is_assumed ? loader_assume_arch : loader_favour_arch)(
        loader, later, "it has instructions that only that model has");
}

static void weigh_archs(Loader *loader)
{
    Program *program = loader->program;
    read_opening(loader);
    weigh_later_model(loader);
    if (loader->favoured_reason && !loader->options.arch_given &&
        !survey_as(program, loader->favoured_arch).invalid_words)
        loader_assume_arch(loader, loader->favoured_arch, loader->favoured_reason);
    if (loader->options.arch_given)
        return;

    size_t strange[ARCH_COUNT];
    Arch best = 0;
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        strange[arch] = survey_as(program, arch).invalid_words;
        best = strange[arch] < strange[best] ? arch : best;
    }
    if (loader->favoured_reason) {
        weigh_favoured(loader, strange, best);
        return;
    }
    if (!break_tie(program, strange, &best))
        return;
    survey_as(program, best);
    if (strange[best] * STRANGE_WORD_RARITY <= program_instruction_count(program))
        loader_assume_arch(loader, best, "by its encodings");
}

// The start of a long program is enough to go by.
void infer_arch(Loader *loader)
{
    enum { BYTES_WEIGHED = 64 * 1024 };
    Program *program = loader->program;
    uint32_t size = program->code_size;
    program->code_size = MIN(size, BYTES_WEIGHED);
    weigh_archs(loader);
    program->code_size = size;
}

// One strange word may be data or an opcode of the console's own; several that all make sense to
// another generation are that generation's code.
bool check_arch(Program *program, const Survey *survey, Error *error)
{
    if (survey->invalid_words < 2 || program->reasons.arch)
        return true;
    Text fitting = {0};
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        Survey other = survey_as(program, arch);
        bool adds_nothing =
            arch_base(arch) != arch && !survey_as(program, arch_base(arch)).invalid_words;
        if (!other.invalid_words && other.ends && !adds_nothing)
            text_printf(&fitting, "%s%s", fitting.length ? " or " : "", arch_name(arch));
    }
    program_find_data(program);
    bool ok = !fitting.length ||
              fail(error, ERROR_INPUT,
                   "this looks like %s code: %zu of its words are no %s instruction, the first at "
                   "byte 0x%x; use --arch %s (`arch` in a script)",
                   fitting.chars, survey->invalid_words, arch_name(program->target.arch),
                   survey->first_invalid, fitting.chars);
    text_free(&fitting);
    return ok;
}
