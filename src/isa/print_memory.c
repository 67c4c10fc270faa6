// The operands and modifiers of memory, image and export instructions.
#include "base/bits.h"
#include "format_names.h"
#include "isa/target_rules.h"
#include "printer.h"

static void print_number(Printer *p, const char *name, int value)
{
    if (value)
        text_printf(p->text, " %s:%d", name, value);
}

static void print_cache_flags(Printer *p)
{
    print_flag(p, p->inst->memory.glc, "glc");
    print_flag(p, p->inst->memory.slc, "slc");
    print_flag(p, p->inst->memory.dlc, "dlc");
}

// Where one field is both the data and the result, the text names the wider.
static void print_data(Printer *p)
{
    const Inst *inst = p->inst;
    Operand data = inst->src[0].dwords > inst->dst.dwords ? inst->src[0] : inst->dst;
    if (inst->image.lwe && !inst->memory.tfe && inst->dst.dwords > inst->src[0].dwords)
        data.dwords--; // LLVM counts a status dword only under tfe
    print_operand(p, &data);
}

void print_scalar_memory(Printer *p)
{
    const Inst *inst = p->inst;
    const Operand *soffset = &inst->memory.soffset;
    if (inst->opcode == OP_s_atc_probe || inst->opcode == OP_s_atc_probe_buffer)
        text_printf(print_next(p), inst->simm16 > 64 ? "0x%x" : "%d", inst->simm16);
    print_data(p);
    print_operand(p, &inst->memory.base);
    int64_t offset = inst->memory.offset + (int64_t)soffset->value;
    offset /= target_rules(p->target.arch)->has_smrd ? 4 : 1;
    const char *sign = offset < 0 ? "-" : "";
    unsigned magnitude = offset < 0 ? -offset : offset;
    if (soffset->kind == OPERAND_SGPR) {
        print_operand(p, soffset);
        if (offset)
            text_printf(p->text, " offset:%s0x%x", sign, magnitude);
    } else if (inst->memory.base.kind != OPERAND_NONE) {
        if (offset == 0 && target_rules(p->target.arch)->has_null)
            text_add(print_next(p), "null");
        else
            text_printf(print_next(p), "%s0x%x", sign, magnitude);
    }
    print_cache_flags(p);
}

// The five bits of a lane's number are each set, cleared, preserved or inverted. False for masks
// that no such string gives.
static bool print_lane_masks(unsigned kept, unsigned set, unsigned flipped, Text *text)
{
    if (set & (kept | flipped) || flipped & ~kept)
        return false;
    text_add(text, " offset:swizzle(BITMASK_PERM,\"");
    for (unsigned bit = 16; bit; bit >>= 1)
        text_append(text, kept & bit ? &"pi"[(flipped & bit) != 0] : &"01"[(set & bit) != 0], 1);
    text_add(text, "\")");
    return true;
}

static bool print_swizzle(unsigned offset, Text *text)
{
    unsigned kept = bit_field(offset, 4, 0), set = bit_field(offset, 9, 5), flipped = offset >> 10;
    unsigned group = 32 - kept;
    if (offset >> 8 == 0x80)
        text_printf(text, " offset:swizzle(QUAD_PERM,%u,%u,%u,%u)", offset & 3, offset >> 2 & 3,
                    offset >> 4 & 3, offset >> 6 & 3);
    else if (offset == 0 || offset >> 15)
        return false;
    else if (kept == 31 && !set && __builtin_popcount(flipped) == 1)
        text_printf(text, " offset:swizzle(SWAP,%u)", flipped);
    else if (kept == 31 && !set && flipped && __builtin_popcount(flipped + 1) == 1)
        text_printf(text, " offset:swizzle(REVERSE,%u)", flipped + 1);
    else if (group > 1 && __builtin_popcount(group) == 1 && set < group && !flipped)
        text_printf(text, " offset:swizzle(BROADCAST,%u,%u)", group, set);
    else
        return print_lane_masks(kept, set, flipped, text);
    return true;
}

void print_data_share(Printer *p)
{
    const Inst *inst = p->inst;
    print_operand(p, &inst->dst);
    print_operand(p, &inst->memory.address);
    print_operand(p, &inst->src[0]);
    print_operand(p, &inst->src[1]);
    if (p->info->flags & OPF_PAIR) {
        print_number(p, "offset0", inst->memory.offset & 0xFF);
        print_number(p, "offset1", inst->memory.offset >> 8);
    } else if (inst->opcode != OP_ds_swizzle_b32 || !print_swizzle(inst->memory.offset, p->text)) {
        print_number(p, "offset", inst->memory.offset);
    }
    print_flag(p, inst->memory.gds, "gds");
}

static void print_format(Arch arch, unsigned format, Text *text)
{
    unsigned data = format & 15, number = format >> 4;
    if (format == 1) // 8_UNORM goes unsaid
        return;
    if (has_unified_formats(target_rules(arch)) && format >= UNIFIED_BUFFER_FORMATS)
        text_printf(text, " format:%u", format);
    else if (has_unified_formats(target_rules(arch)))
        text_printf(text, " format:[BUF_FMT_%s]", unified_format_names[format]);
    else if (data == 1)
        text_printf(text, " format:[BUF_NUM_FORMAT_%s]", split_number_format_names[number]);
    else if (number == 0)
        text_printf(text, " format:[BUF_DATA_FORMAT_%s]", split_data_format_names[data]);
    else
        text_printf(text, " format:[BUF_DATA_FORMAT_%s,BUF_NUM_FORMAT_%s]",
                    split_data_format_names[data], split_number_format_names[number]);
}

void print_buffer(Printer *p)
{
    const Inst *inst = p->inst;
    if (p->info->flags & OPF_NO_ADDRESS)
        return;
    print_data(p);
    print_operand_or_off(p, &inst->memory.address);
    print_operand(p, &inst->memory.base);
    print_operand(p, &inst->memory.soffset);
    if (inst->encoding == ENC_MTBUF)
        print_format(p->target.arch, inst->memory.format, p->text);
    print_flag(p, inst->memory.idxen, "idxen");
    print_flag(p, inst->memory.offen, "offen");
    print_flag(p, inst->memory.addr64, "addr64");
    print_number(p, "offset", inst->memory.offset);
    print_cache_flags(p);
    print_flag(p, inst->memory.lds, "lds");
    print_flag(p, inst->memory.tfe, "tfe");
}

void print_flat(Printer *p)
{
    const Inst *inst = p->inst;
    print_operand(p, &inst->dst);
    if (!(p->info->flags & OPF_NO_ADDRESS))
        print_operand_or_off(p, &inst->memory.address);
    print_operand(p, &inst->src[0]);
    if (inst->encoding != ENC_FLAT)
        print_operand_or_off(p, &inst->memory.base);
    print_number(p, "offset", inst->memory.offset);
    print_cache_flags(p);
    print_flag(p, inst->memory.lds, "lds");
}

unsigned image_address_span(Arch arch, const Inst *inst)
{
    // Without DIM an instruction doesn't say how long its address is, and LLVM lacks the odd
    // lengths.
    unsigned dwords = inst->memory.address.dwords;
    return !target_rules(arch)->has_image_dim && dwords > 4 ? 8 : dwords;
}

static void print_image_address(Printer *p)
{
    const Inst *inst = p->inst;
    Operand address = inst->memory.address;
    if (!inst->image.nsa) {
        address.dwords = image_address_span(p->target.arch, inst);
        print_operand(p, &address);
        return;
    }
    print_next(p);
    for (unsigned i = 0; i < address.dwords; i++)
        text_printf(p->text, "%sv%u", i ? ", " : "[", inst->image.addresses[i]);
    text_add(p->text, "]");
}

void print_image(Printer *p)
{
    static const char *const dims[] = {"1D",       "2D",       "3D",      "CUBE",
                                       "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    const Inst *inst = p->inst;
    bool ray = p->info->image_flags & IMG_RAY;
    Operand resource = inst->memory.base;
    resource.dwords = ray ? 4 : 8; // even under r128
    print_data(p);
    print_image_address(p);
    print_operand(p, &resource);
    print_operand(p, &inst->image.sampler);
    if (ray) {
        print_flag(p, inst->image.a16, "a16");
        return;
    }
    if (inst->image.dmask)
        text_printf(p->text, " dmask:0x%x", inst->image.dmask);
    if (target_rules(p->target.arch)->has_image_dim)
        text_printf(p->text, " dim:SQ_RSRC_IMG_%s", dims[inst->image.dim]);
    print_flag(p, inst->image.unorm, "unorm");
    print_cache_flags(p);
    print_flag(p, inst->image.r128, "r128");
    print_flag(p, inst->image.a16, "a16");
    print_flag(p, inst->memory.tfe, "tfe");
    print_flag(p, inst->image.lwe, "lwe");
    print_flag(p, inst->image.da, "da");
    print_flag(p, inst->image.d16, "d16");
}

void print_export(Printer *p)
{
    const Inst *inst = p->inst;
    text_add(p->text, " ");
    export_target_name(inst->export.target, p->text);
    for (unsigned i = 0; i < COUNT_OF(inst->src); i++) {
        if (inst->export.enable >> i & 1)
            print_operand(p, &inst->src[inst->export.compressed ? i / 2 : i]);
        else
            text_add(print_next(p), "off");
    }
    print_flag(p, inst->export.done, "done");
    print_flag(p, inst->export.compressed, "compr");
    print_flag(p, inst->export.valid_mask, "vm");
}
