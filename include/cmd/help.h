// Laying out help, for a terminal and for the manual. In the text, `backquotes` mark what is typed.
#pragma once

#include "view/styled.h"

void add_marked_text(Styled *out, const char *text); // without the backquotes

// Wrapped to fit 80 columns. The first line continues the open one.
void styled_add_paragraphs(Styled *out, const char *text, int indent);

void roff_add_text(Text *roff, const char *text);
void roff_add_entry(Text *roff, const char *name, const char *usage, const char *help);
