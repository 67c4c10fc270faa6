// What the decoding of variables shares with that of the pointers into them.
#pragma once

#include "decoder.h"

static inline bool is_own(SpvStorageClass storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
}

static inline bool is_block(const SpirvDecoder *d, const DecodedType *type)
{
    return has_decoration(d, type->definition->result, SpvDecorationBlock) ||
           has_decoration(d, type->definition->result, SpvDecorationBufferBlock);
}

static inline RowRef wide(SpirvDecoder *d, uint64_t value)
{
    return constant_row(d, 64, value);
}

static inline void store_value(SpirvDecoder *d, DecodedValue pointer, DecodedValue value)
{
    emit_store(d, pointer, value.count ? d->references.items + value.first : NULL, value.count);
}
