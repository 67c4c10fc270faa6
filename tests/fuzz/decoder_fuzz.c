// Any bytes, as code for each target: decoded, printed, encoded again, lifted and laid out again.
#include "fuzz.h"
#include "isa/encode.h"
#include "isa/rewrite.h"
#include "lift/lift.h"

static void check_instruction(Target target, const Inst *inst)
{
    Text text = {0};
    isa_print(target, inst, &text);
    size_t plain = text.length;
    isa_print_exact(target, inst, &text);
    REQUIRE(plain && text.length > plain);
    text_free(&text);

    UopList uops = {0};
    lift(&(LiftContext){.target = target}, inst, 0, MODE_DEFAULT, &uops);
    uop_list_free(&uops);

    // Where llvm-mc gives the same bytes back, no bit is ignored, so our encoder must as well.
    if (inst->opcode != OP_INVALID && isa_assembles(target, inst) == ASSEMBLES_ALWAYS) {
        Inst again = *inst;
        Error error;
        REQUIRE(isa_encode(target, &again, &error));
        REQUIRE(again.size == inst->size && !memcmp(again.words, inst->words, inst->size));
    }
}

static void check_rewrite(const Listing *listing)
{
    Rewrite *rewrite = rewrite_start(listing);
    Bytes code = {0};
    Error error = {0};
    rewrite_insert_after(rewrite, listing->entries.count / 2, &(uint32_t){0xBF800000}, 1);
    bool ok = rewrite_lay_out(rewrite, &code, &error);
    REQUIRE_REASON(ok, error);
    REQUIRE(!ok || code.count > listing->size);
    VEC_FREE(&code);
    rewrite_free(rewrite);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return 0;
    Target target = fuzz_target(bytes[--size]);
    Listing listing = listing_make(target, bytes, size, 0);
    size_t covered = 0;
    for (size_t i = 0; i < listing.entries.count; i++) {
        Inst inst = listing_inst(&listing, i);
        check_instruction(target, &inst);
        covered += inst.size;
    }
    REQUIRE(covered == size);
    check_rewrite(&listing);
    listing_free(&listing);
    return 0;
}
