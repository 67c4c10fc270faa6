// Draws a picture with half-block characters, whose ink is one pixel and whose paper the next
// below.
#include "view/picture.h"

#include "base/bits.h"

enum { LIGHT_SQUARE = 0x50, DARK_SQUARE = 0x38 };

// `shrink` pixels of the picture to `zoom` of the drawing; one of them is 1.
typedef struct {
    unsigned zoom, shrink;
} Scale;

static unsigned scaled(unsigned length, Scale scale)
{
    return (length * scale.zoom + scale.shrink - 1) / scale.shrink;
}

static uint32_t colour_at(const Picture *picture, Scale scale, unsigned x, unsigned y)
{
    unsigned left = x / scale.zoom * scale.shrink, top = y / scale.zoom * scale.shrink;
    unsigned behind = (x / 2 + y / 2) % 2 ? LIGHT_SQUARE : DARK_SQUARE;
    uint64_t sums[3] = {0}, weight = 0;
    for (size_t row = top; row < MIN(top + scale.shrink, picture->height); row++) {
        for (size_t column = left; column < MIN(left + scale.shrink, picture->width); column++) {
            const uint8_t *pixel = picture->pixels[row * picture->width + column];
            for (unsigned c = 0; c < 3; c++)
                sums[c] += pixel[c] * pixel[3] + behind * (UINT8_MAX - pixel[3]);
            weight += UINT8_MAX;
        }
    }
    return weight ? sums[0] / weight << 16 | sums[1] / weight << 8 | sums[2] / weight : 0;
}

void picture_draw(const Picture *picture, unsigned columns, unsigned lines, Styled *out)
{
    unsigned rows = 2 * lines;
    Scale scale = {
        .zoom = MAX(MIN(columns / picture->width, rows / picture->height), 1),
        .shrink = MAX((picture->width - 1) / columns, (picture->height - 1) / rows) + 1,
    };
    for (unsigned y = 0; y < scaled(picture->height, scale); y += 2) {
        for (unsigned x = 0; x < scaled(picture->width, scale); x++)
            styled_add_pixel(out, "▀", colour_at(picture, scale, x, y),
                             colour_at(picture, scale, x, y + 1));
        styled_end_line(out);
    }
}
