// The images that our own translator's module reads, and the descriptors to bind for them.
#pragma once

#include "cpu/image.h"
#include "foreign/protocol.h"

typedef struct {
    ImageSites sites;
    TranslatorReply *reply;
    bool is_exact;      // the lowering of floats
    int64_t unknown_pc; // of an instruction that may read several images, or -1
} AdapterImages;

void adapter_images_open(AdapterImages *images, const Launch *launch, bool is_exact,
                         TranslatorReply *reply);

// For TranslateOptions.image_form, with the images as its context. It adds to the reply.
ImageForm adapter_image_form(void *context, uint64_t address, uint32_t binding);
