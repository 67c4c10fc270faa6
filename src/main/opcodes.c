// The `opcodes` subcommand.
#include "lift/evidence.h"
#include "options.h"

static int run_opcodes(const Options *options, Error *error)
{
    (void)error;
    static const char *const statuses[] = {
        [SUPPORT_RUNS] = "runs",   [SUPPORT_NO_OP] = "no-op", [SUPPORT_FIXED_VALUE] = "fixed",
        [SUPPORT_EVENT] = "event", [SUPPORT_NONE] = "stops",
    };
    const LoadOptions *load = &options->settings.load;
    printf("%-34s %-7s %-30s %-6s %s\n", "opcode", "kind", "targets", "status", "checked against");
    for (Opcode opcode = OP_INVALID + 1; opcode < OP_COUNT; opcode++) {
        if (load->arch_given && !opcode_exists(opcode, load->target.arch))
            continue;
        Text targets = {0}, evidence = {0};
        for (Arch arch = 0; arch < ARCH_COUNT; arch++)
            if (opcode_exists(opcode, arch))
                text_printf(&targets, "%s%s", targets.length ? "," : "", arch_name(arch));
        evidence_print(lift_evidence(opcode), &evidence);
        const OpcodeInfo *info = opcode_info(opcode);
        printf("%-34s %-7s %-30s %-6s %s\n", info->name, encoding_name(info->encoding),
               text_string(&targets), statuses[lift_support(opcode)], text_string(&evidence));
        text_free(&targets);
        text_free(&evidence);
    }
    return 0;
}

// clang-format off
const Subcommand opcodes_subcommand = {
    "opcodes", "[--arch ARCH]", 0, 0, "arch",
    "Lists each opcode with its status, and what its meaning was checked against. An opcode `runs`, "
    "is a `no-op`, gives a `fixed` value, is recorded as an `event`, or `stops` the run. The checks "
    "are `hardware` (results that others read from AMD GPUs, nearly all desktop parts of the "
    "PS5's generation), `pseudocode` (another emulator running AMD's published pseudocode), "
    "`programs` (compiled programs with independently known results) and `worked` (cases worked out "
    "from AMD's definitions). A case counts only if it fails when the opcode does nothing. With "
    "`none`, the meaning rests on a reading of the manuals alone, or there is no result to check.",
    run_opcodes,
};
// clang-format on
