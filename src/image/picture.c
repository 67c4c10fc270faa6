// Reads and writes PNG files with libpng.
#include "image/picture.h"

#include <inttypes.h>
#include <png.h>

#include "base/file.h"
#include "base/limits.h"

bool picture_create(Picture *picture, uint32_t width, uint32_t height, Error *error)
{
    *picture = (Picture){.width = width, .height = height};
    if ((uint64_t)width * height > LIMIT_IMAGE_TEXELS)
        return fail(error, ERROR_INPUT,
                    "a picture of %u by %u is over the limit of %" PRIu64 " pixels", width, height,
                    LIMIT_IMAGE_TEXELS);
    picture->pixels = calloc((size_t)width * height, sizeof *picture->pixels);
    return picture->pixels ||
           fail(error, ERROR_INPUT, "there's no memory for a picture of %u by %u", width, height);
}

void picture_free(Picture *picture)
{
    free(picture->pixels);
    *picture = (Picture){0};
}

bool is_png(const void *bytes, size_t size)
{
    return size >= 8 && png_sig_cmp(bytes, 0, 8) == 0;
}

bool picture_decode_png(Picture *picture, const void *bytes, size_t size, Error *error)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&png, bytes, size)) {
        png.format = PNG_FORMAT_RGBA;
        png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; // which leaves deep samples' curve alone
        if (!picture_create(picture, png.width, png.height, error)) {
            png_image_free(&png);
            return false;
        }
        if (png_image_finish_read(&png, NULL, picture->pixels, 0, NULL))
            return true;
        picture_free(picture);
    }
    return fail(error, ERROR_INPUT, "the PNG is damaged (%s); save it again", png.message);
}

bool picture_write_png(const Picture *picture, const char *path, Error *error)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = picture->width,
                     .height = picture->height,
                     .format = PNG_FORMAT_RGBA};
    NewFile file;
    if (!file_create(&file, path, error))
        return false;
    if (png_image_write_to_stdio(&png, file.stream, 0, picture->pixels, 0, NULL))
        return file_commit(&file, error);
    file_discard(&file);
    return fail(error, ERROR_INPUT, "can't write %s: %s", path, png.message);
}
