// Frees a comparison.
#include "compare/side.h"

void comparison_free(Comparison *comparison)
{
    divergences_free(&comparison->divergences);
    text_free(&comparison->notes);
    output_tallies_free(&comparison->outputs);
    machine_free(comparison->actual);
    comparison->actual = NULL;
}
