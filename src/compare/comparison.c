// Frees and prints a comparison.
#include <inttypes.h>

#include "compare/side.h"

void comparison_free(Comparison *comparison)
{
    divergences_free(&comparison->divergences);
    text_free(&comparison->notes);
    machine_free(comparison->actual);
    comparison->actual = NULL;
}

void comparison_print(const Comparison *comparison, Text *text)
{
    size_t count = comparison->divergences.count;
    VEC_EACH (divergence, &comparison->divergences)
        divergence_print(divergence, "gpu", text);
    text_add(text, text_string(&comparison->notes));
    if (count)
        text_printf(text, "%zu divergence%s", count, count == 1 ? "" : "s");
    else
        text_add(text, "no divergence");
    text_printf(text, " in %" PRIu64 " step%s", comparison->steps,
                comparison->steps == 1 ? "" : "s");
    if (comparison->tolerated)
        text_printf(text, " (%" PRIu64 " more within tolerance)", comparison->tolerated);
    if (comparison->end == COMPARED_TO_FAULT)
        text_add(text, ", up to a fault");
    if (comparison->end == COMPARED_TO_FINDING)
        text_add(text, "; the rest was not compared");
    if (comparison->end == COMPARED_TOO_UNLIKE)
        text_add(text, "; the sides are too unlike to compare further, so mend these first");
    text_add(text, "\n");
}
