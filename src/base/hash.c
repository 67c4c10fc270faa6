// Hashing bytes. Shards and caches depend on the exact values.
#include "base/hash.h"

#include "base/bits.h"

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    uint64_t hash = hash_mix(seed + size + UINT64_C(0x9E3779B97F4A7C15));
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const uint8_t *)bytes + at, sizeof word);
        else
            memcpy(&word, (const uint8_t *)bytes + at, size - at);
        hash = hash_mix(hash ^ word) + at;
    }
    return hash;
}

uint64_t hash_string(uint64_t seed, const char *string)
{
    return hash_bytes(seed, string, strlen(string));
}
