// What the pages of SPIR-V and GLSL have worked out. Each part is made when first looked at.
#pragma once

#include "glsl/listing.h"
#include "view/pages.h"

enum { LANGUAGES = 2, TEXT_DECOMPILED = LANGUAGES, OWN_TEXTS };

typedef struct {
    bool made;
    SpirvListing lines; // none if that failed
    Error error;
} ModuleText;

struct Translations {
    ModuleText texts[OWN_TEXTS]; // our own, of the whole program
    struct ForeignRun *foreign;
    struct OwnRun *own;
    Wave *faulty_wave; // the selected one, with a module's values for the fault just passed
};

void translations_outdate(Translations *translations); // the code or the lowering has changed
void translations_free(Translations *translations);

static inline Language language_of(Syntax syntax)
{
    return syntax == SYNTAX_SPIRV ? LANGUAGE_SPIRV : LANGUAGE_GLSL;
}
