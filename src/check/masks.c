// Lane masks that are used as numbers, which a translator that keeps a bool in each lane can't do.
#include "checker.h"

typedef struct {
    SgprSet masks[MAX_WAVES]; // the SGPRs that hold one
} State;

#define EXEC_PAIR ((SgprSet)3 << REG_EXEC)

static void start_wave(void *state, Checker *checker, const Wave *wave)
{
    (void)checker;
    ((State *)state)->masks[wave->index] = EXEC_PAIR;
}

static bool treats_bits_apart(const Uop *op)
{
    static const UopKind kinds[] = {UOP_CONST, UOP_GET_SCALAR, UOP_SET_SCALAR, UOP_AND,    UOP_OR,
                                    UOP_XOR,   UOP_NOT,        UOP_SELECT,     UOP_EQ,     UOP_NE,
                                    UOP_PAIR,  UOP_LOW,        UOP_HIGH,       UOP_TO_MASK};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (op->kind == kinds[i])
            return true;
    return false;
}

static SgprSet sgprs_of(const Operand *operand)
{
    return operand->kind == OPERAND_SGPR ? (SgprSet)low_bits(operand->dwords) << operand->reg : 0;
}

// Its first SGPR, unless the instruction asks for a mask there.
static SgprSet taken_as_number(const Operand *source)
{
    return source->kind == OPERAND_SGPR && source->type != T_MASK ? (SgprSet)1 << source->reg : 0;
}

static bool study(Summary *summary, Arch arch)
{
    (void)arch;
    const Inst *inst = &summary->lifted->inst;
    for (unsigned n = 0; n < 3; n++)
        summary->masks.sources |= taken_as_number(&inst->src[n]);
    SgprSet result = summary->masks.result = sgprs_of(&inst->dst);
    summary->masks.made = (opcode_has(inst->opcode, OPF_WRITES_EXEC) ? result : 0) |
                          sgprs_of(&inst->sdst) | EXEC_PAIR;
    bool apart = true;
    VEC_EACH (op, &summary->lifted->uops.ops)
        apart &= treats_bits_apart(op);
    summary->masks.treats_bits_apart =
        apart || inst->opcode == OP_s_wqm_b32 || inst->opcode == OP_s_wqm_b64;
    return summary->masks.sources || result || summary->masks.made != EXEC_PAIR;
}

static bool misuses(const Summary *summary, SgprSet masks)
{
    return masks & summary->masks.sources && !summary->masks.treats_bits_apart;
}

static SgprSet masks_after(const Summary *summary, SgprSet masks)
{
    bool spreads = masks & summary->masks.sources && summary->masks.treats_bits_apart;
    return (spreads ? masks | summary->masks.result : masks & ~summary->masks.result) |
           summary->masks.made;
}

OUT_OF_LINE static void report_misuse(Checker *checker, const Step *step, SgprSet masks)
{
    const Operand *mask = &step->lifted->inst.src[2];
    while (!(taken_as_number(mask) & masks))
        mask--;
    Text name = {0};
    isa_print_operand(step->machine->context.target, mask, &name);
    report(checker, step, FINDING_MASK_AS_NUMBER, ANY_CAUSE,
           "%s holds a lane mask, and is used as a number", text_string(&name));
    text_free(&name);
}

static inline bool is_news(const Checker *checker, const Summary *summary, SgprSet masks)
{
    return misuses(summary, masks) &&
           !is_reported(checker, summary->lifted, FINDING_MASK_AS_NUMBER);
}

static void after(void *state, Checker *checker, const Step *step)
{
    SgprSet *masks = &((State *)state)->masks[step->wave->index];
    if (is_news(checker, checker->summary, *masks))
        report_misuse(checker, step, *masks);
    *masks = masks_after(checker->summary, *masks);
}

OUT_OF_LINE static unsigned follow_stretch(const Checker *checker, Stretch *stretch, SgprSet before)
{
    SgprSet masks = before;
    stretch->masks_before = 0;
    VEC_EACH (member, &stretch->members) {
        if (is_news(checker, member->summary, masks))
            return member - stretch->members.items;
        masks = member->masks = masks_after(member->summary, masks);
    }
    stretch->masks_before = before;
    return stretch->members.count;
}

// A stretch nearly always begins with the masks where they were the last time.
static unsigned admit(void *state, Checker *checker, Stretch *stretch, const Step *first)
{
    SgprSet masks = ((State *)state)->masks[first->wave->index];
    return masks == stretch->masks_before ? stretch->members.count
                                          : follow_stretch(checker, stretch, masks);
}

static void pass(void *state, const Stretch *stretch, const Step *first, unsigned steps)
{
    ((State *)state)->masks[first->wave->index] = stretch->members.items[steps - 1].masks;
}

const Listener mask_listener = {sizeof(State),  start_wave,     after,
                                .study = study, .admit = admit, .pass = pass};
