// Drawing pictures in a terminal.
#pragma once

#include "image/picture.h"
#include "view/styled.h"

// Draws it within `columns` by `lines`, two pixels to a character, enlarged by a whole factor or
// averaged down. What is transparent shows a chequerboard.
void picture_draw(const Picture *picture, unsigned columns, unsigned lines, Styled *out);
