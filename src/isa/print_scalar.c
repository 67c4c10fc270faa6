// The operands of scalar instructions, and the names in their immediates.
#include "base/bits.h"
#include "isa/target_rules.h"
#include "printer.h"

static void print_hardware_register(Arch arch, unsigned imm, Text *text)
{
    // These are the names that every version of LLVM knows.
    static const char *const names[64] = {[1] = "MODE",    "STATUS",
                                          "TRAPSTS",       "HW_ID",
                                          "GPR_ALLOC",     "LDS_ALLOC",
                                          "IB_STS",        [15] = "SH_MEM_BASES",
                                          "TBA_LO",        "TBA_HI",
                                          "TMA_LO",        "TMA_HI",
                                          "FLAT_SCR_LO",   "FLAT_SCR_HI",
                                          [23] = "HW_ID1", "HW_ID2",
                                          "POPS_PACKER",   [29] = "SHADER_CYCLES"};
    unsigned id = bit_field(imm, 5, 0), offset = bit_field(imm, 10, 6);
    unsigned width = bit_field(imm, 15, 11) + 1;
    bool known = target_rules(arch)->hardware_registers >> id & 1;
    if (known && names[id])
        text_printf(text, "hwreg(HW_REG_%s", names[id]);
    else
        text_printf(text, "hwreg(%u", id);
    if (offset != 0 || width != 32)
        text_printf(text, ", %u, %u", offset, width);
    text_add(text, ")");
}

static void print_wait_counts(Arch arch, unsigned imm, Text *text)
{
    imm &= wait_count_bits(arch);
    WaitCounts counts = wait_counts(arch, imm), most = wait_counts(arch, UINT16_MAX);
    const struct {
        const char *name;
        unsigned count, most;
    } counters[] = {
        {"vmcnt", counts.vmcnt, most.vmcnt},
        {"expcnt", counts.expcnt, most.expcnt},
        {"lgkmcnt", counts.lgkmcnt, most.lgkmcnt},
    };

    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        if (counters[i].count != counters[i].most || imm == wait_count_bits(arch)) {
            text_printf(text, "%s%s(%u)", separator, counters[i].name, counters[i].count);
            separator = " ";
        }
    }
}

static void print_message(Arch arch, unsigned imm, Text *text)
{
    enum { MSG_INTERRUPT = 1, MSG_GS, MSG_GS_DONE };
    static const char *const plain[] = {[MSG_INTERRUPT] = "INTERRUPT",
                                        [4] = "SAVEWAVE",
                                        "STALL_WAVE_GEN",
                                        "HALT_WAVES",
                                        "ORDERED_PS_DONE",
                                        [9] = "GS_ALLOC_REQ",
                                        "GET_DOORBELL",
                                        "GET_DDID"};
    static const char *const operations[] = {"NOP", "CUT", "EMIT", "EMIT_CUT"};
    unsigned id = bit_field(imm, 3, 0), operation = bit_field(imm, 6, 4), stream = imm >> 8;
    if (imm & ~0x37FU)
        text_printf(text, "%u", imm);
    else if (imm < COUNT_OF(plain) && plain[imm] &&
             (target_rules(arch)->has_more_messages || imm == MSG_INTERRUPT))
        text_printf(text, "sendmsg(MSG_%s)", plain[imm]);
    else if (imm == MSG_GS_DONE)
        text_add(text, "sendmsg(MSG_GS_DONE, GS_OP_NOP)");
    else if ((id == MSG_GS || id == MSG_GS_DONE) && operation > 0 &&
             operation < COUNT_OF(operations))
        text_printf(text, "sendmsg(MSG_GS%s, GS_OP_%s, %u)", id == MSG_GS ? "" : "_DONE",
                    operations[operation], stream);
    else
        text_printf(text, "sendmsg(%u, %u, %u)", id, operation, stream);
}

static void print_immediate(Printer *p)
{
    unsigned imm = (uint16_t)p->inst->simm16;
    Text *text = print_next(p);
    switch (p->inst->opcode) {
    case OP_s_getreg_b32:
    case OP_s_setreg_b32:
    case OP_s_setreg_imm32_b32: print_hardware_register(p->target.arch, imm, text); break;
    case OP_s_waitcnt: print_wait_counts(p->target.arch, imm, text); break;
    case OP_s_sendmsg:
    case OP_s_sendmsghalt: print_message(p->target.arch, imm, text); break;
    case OP_s_clause:
    case OP_s_inst_prefetch:
    case OP_s_round_mode:
    case OP_s_ttracedata_imm:
    case OP_s_waitcnt_depctr: text_printf(text, "0x%x", imm); break;
    default:
        if (p->info->flags & (OPF_BRANCH | OPF_END) || (p->inst->encoding == ENC_SOPP && imm <= 64))
            text_printf(text, "%u", imm);
        else
            text_printf(text, "0x%x", imm);
    }
}

void print_scalar(Printer *p)
{
    const Inst *inst = p->inst;
    if (inst->opcode == OP_s_setreg_b32 || inst->opcode == OP_s_setreg_imm32_b32) {
        print_immediate(p);
        int32_t value = (int32_t)inst->src[0].value;
        if (inst->src[0].kind == OPERAND_CONSTANT && value >= -16 && value <= 64)
            text_printf(print_next(p), "%d", value);
        else
            print_operand(p, &inst->src[0]);
        return;
    }
    print_operand(p, &inst->dst);
    if (inst->encoding != ENC_SOPK || inst->dst.kind == OPERAND_NONE)
        print_operand(p, &inst->src[0]);
    print_operand(p, &inst->src[1]);
    bool optional = p->info->flags & OPF_BARE || inst->opcode == OP_s_endpgm;
    if ((inst->encoding == ENC_SOPK || inst->encoding == ENC_SOPP) && (!optional || inst->simm16))
        print_immediate(p);
}
