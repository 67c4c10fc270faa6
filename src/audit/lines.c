// Turns the rows of an idiom into code.
#include "base/bits.h"
#include "idiom.h"
#include "isa/target_rules.h"
#include "load/program.h"

static Operand operand_of(int64_t spelled)
{
    if (spelled >> 32 == OPERAND_CONSTANT)
        return immediate((uint32_t)spelled);
    if (spelled >> 32 <= OPERAND_NONE)
        return no_operand;
    return (Operand){.kind = spelled >> 32, .select = SEL_DWORD, .reg = (uint16_t)spelled};
}

static Inst export_of(const IdiomLine *line)
{
    Inst inst = {OP_exp, .export = {(uint8_t)line->result, line->b, line->result & COMPRESSED,
                                    line->result & DONE, line->result & VALID}};
    for (unsigned i = 0; i < (inst.export.compressed ? 2 : 4); i++)
        if (line->b >> (i << inst.export.compressed) & 1)
            inst.src[i] = operand_of(line->a + i);
    return inst;
}

static Inst access_of(const IdiomLine *line)
{
    Inst inst = {line->opcode, .src = {operand_of(line->b)}, .memory.address = operand_of(line->a)};
    *(opcode_has(line->opcode, OPF_STORE) ? &inst.src[0] : &inst.dst) = operand_of(line->result);
    inst.memory.offset = (int32_t)line->c;
    if (opcode_info(line->opcode)->encoding == ENC_MUBUF) {
        inst.memory.base = sgpr(S_DATA);
        inst.memory.soffset = immediate(0);
        inst.memory.offen = true;
    }
    return inst;
}

static Inst inst_of(Target target, const IdiomLine *line)
{
    Opcode opcode = line->opcode;
    Encoding encoding = opcode_info(opcode)->encoding;
    if (encoding >= ENC_DS)
        return opcode == OP_exp ? export_of(line) : access_of(line);
    Inst inst = {mask_opcode(target, opcode), .dst = operand_of(line->result),
                 .src = {operand_of(line->a), operand_of(line->b), operand_of(line->c)}};
    if (encoding == ENC_SOPP || encoding == ENC_SOPK)
        inst.simm16 = (int16_t)line->c;
    if (opcode_has(opcode, OPF_LITERAL0))
        inst.src[0].code = CODE_LITERAL;
    if (opcode_has(opcode, OPF_BRANCH) && opcode_info(opcode)->dst)
        inst.dst = inst.src[0];
    if (opcode_has(opcode, OPF_INTERPOLATES))
        inst.interp =
            (__typeof__(inst.interp)){line->b / 4, line->b % 4, inst.src[0].kind ? 0 : line->a};
    if (encoding == ENC_VOPC) {
        if (!opcode_has(opcode, OPF_WRITES_EXEC) || target_rules(target.arch)->cmpx_writes_mask)
            inst.sdst = inst.dst;
        inst.dst = no_operand;
    } else if (opcode_has(opcode, OPF_MASK_OUT)) {
        inst.sdst = sgpr(REG_VCC);
    }
    return inst;
}

void put_lines(Coder *coder, const IdiomLine *lines)
{
    size_t starts[COUNT_OF((IdiomRow){0}.lines) + 1], count = 0;
    for (; lines[count].opcode; count++) {
        starts[count] = coder->code.count;
        put(coder, inst_of(coder->target, &lines[count]));
    }
    starts[count] = coder->code.count;
    for (size_t i = 0; i < count && !coder->failed; i++)
        if (opcode_has(lines[i].opcode, OPF_BRANCH))
            land_branch(coder, starts[i], starts[i + 1 + lines[i].result]);
}

// How many registers from `first` on the idiom writes.
static unsigned results_from(const IdiomRow *idiom, int64_t first)
{
    enum { MOST_RESULTS = 8 };
    int64_t count = 0;
    for (const IdiomLine *line = idiom->lines; line->opcode; line++)
        if (line->result >= first && line->result < first + MOST_RESULTS)
            count = MAX(count, line->result - first + 1);
    return count;
}

static void write_idiom(Coder *coder, const AuditTrial *trial)
{
    const IdiomRow *idiom = trial->idiom;
    bool computes = trial->setup.stage == STAGE_COMPUTE, exports = false;
    for (const IdiomLine *line = idiom->lines; line->opcode; line++)
        exports |= line->opcode == OP_exp;
    unsigned vectors = exports ? 0 : results_from(idiom, R);
    for (unsigned i = 0; i < vectors && computes; i++)
        put_op(coder, OP_v_mov_b32, vgpr(V_RESULT + i), immediate(i), no_operand);
    coder->shown[0] = coder->code.count;
    coder->lengthened = ends_with(trial->name, "_e64") ? trial->subject.opcode : OP_INVALID;
    put_lines(coder, idiom->lines);
    coder->lengthened = OP_INVALID;
    coder->shown[1] = coder->code.count;
    keep_registers(coder, vgpr(V_RESULT), vectors);
    keep_registers(coder, sgpr(S_RESULT), results_from(idiom, SR));
}

static Stage stage_on(Arch arch, Stage stage)
{
    return stage == STAGE_VERTEX && target_rules(arch)->merges_stages ? STAGE_MERGED : stage;
}

void plan_add_table(Plan *plan, const IdiomRow *idioms, size_t count)
{
    enum { ROUNDS = 8 };
    for (const IdiomRow *idiom = idioms; idiom < idioms + count; idiom++) {
        char *stem = alloc_printf("%.*s", (int)strcspn(idiom->name, "."), idiom->name);
        if (ends_with(stem, "_e64"))
            stem[strlen(stem) - strlen("_e64")] = '\0';
        Opcode opcode = opcode_find(stem);
        bool is_named = opcode || starts_with(stem, "self-test") || strchr(idiom->name, '.');
        free(stem);
        AuditTrial trial =
            plan_root(plan, alloc_printf("%s%s", is_named ? "" : "idiom.", idiom->name));
        trial.parent = plan->trials.count ? SERVICE_STORES : NO_PARENT;
        trial.write = write_idiom;
        trial.idiom = idiom;
        trial.subject.opcode = opcode;
        trial.share = idiom->share;
        trial.alone = true;
        trial.setup = idiom->setup;
        trial.setup.stage = stage_on(plan->target.arch, idiom->setup.stage);
        trial.setup.threads = idiom->setup.threads ?: plan->target.wave_size;
        trial.setup.rounds = trial.setup.stage == STAGE_COMPUTE ? ROUNDS : 1;
        trial.setup.span = LANE_SPAN;
        plan_offer(plan, trial);
    }
}
