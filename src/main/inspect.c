// `wavestep disasm` and `wavestep devices`.
#include "isa/listing.h"
#include "options.h"
#include "trace/trace.h"

static void print_code(const Program *program)
{
    uint32_t size = program->fetch_pc ? program->fetch_pc : program->code_size;
    Text line = {0};
    Inst inst;
    for (uint32_t pc = 0; pc < size && !ferror(stdout); pc += inst.size) {
        program_decode(program, pc, &inst);
        text_truncate(&line, 0);
        if (program->is_dump && program_is_data(program, pc) && inst.opcode != OP_s_code_end) {
            text_printf(&line, ".long 0x%08x ; data", inst.words[0]);
            inst.size = sizeof *inst.words;
        } else {
            isa_print_exact(program->target, &inst, &line);
        }
        puts(text_string(&line));
    }
    text_free(&line);
}

// The program needs no launch, so a kernel's arguments may be missing.
static int run_disasm(const Options *given, Error *error)
{
    Options options = *given;
    options.settings.load.all_kernels = true;
    const char *path = options.operands[0];
    if (options.case_name && !path_is_script(path))
        return !fail(error, ERROR_INPUT, "only a script has cases; leave out --case");
    if (path_is_trace(path)) {
        Program *program = trace_program(path, error);
        if (program)
            print_code(program);
        program_free(program);
        return !program;
    }
    Console *console = make_console(&options);
    Session *session = &console->session;
    Styled said = {0};
    bool ok = path_is_script(path) ? console_open(console, path, options.case_name, &said, error) &&
                                         session_make_program(session, error)
                                   : session_load(session, path, NULL, error);
    bool failed = console->failures;
    if (!failed)
        styled_clear(&said);
    ok = ok && options_check_case(&options, session, &said, error);
    note_first_case(console, &options, &said);
    print_styled(stderr, &said);
    if (ok) {
        print_code(session->program);
        error->kind = ERROR_NONE;
    } else {
        error_locate(error, path, 0);
    }
    styled_free(&said);
    close_console(console);
    return !ok || failed;
}

const Subcommand disasm_subcommand = {
    "disasm",
    "[--arch ARCH] [--wave N] FILE",
    1,
    1,
    "case arch wave kernel trust allow",
    "Prints one instruction a line, so that llvm-mc gives the same bytes back. Where no mnemonic "
    "would, the line is `.long WORDS ; the instruction`.",
    run_disasm,
};

static int run_devices(const Options *options, Error *error)
{
    (void)options;
    DeviceList devices = {0};
    Styled out = {0};
    bool ok = device_list(&devices, error), usable = false;
    VEC_EACH (device, &devices) {
        styled_printf(&out, ROLE_HEADING, "%u: %s", device->number, device->name);
        styled_printf(
            &out, ROLE_PLAIN,
            "%s\n   %s, %s, Vulkan %u.%u\n   subgroups of %u, %u bytes of shared memory\n",
            device->is_default ? " (default)" : "", device->kind, device->driver,
            device->vulkan_major, device->vulkan_minor, device->subgroup_size,
            device->shared_bytes);
        if (*device->lacks)
            styled_printf(&out, ROLE_WARNING, "   can't be used: it lacks %s\n", device->lacks);
        usable |= !*device->lacks && !device->is_interpreter;
    }
    print_styled(stdout, &out);
    styled_free(&out);
    VEC_FREE(&devices);
    return !ok || (!usable && !fail(error, ERROR_DEVICE, "none of the Vulkan devices can be used"));
}

const Subcommand devices_subcommand = {
    "devices", "", 0, 0, "", "Lists the Vulkan devices, and the SPIR-V interpreter.", run_devices};
