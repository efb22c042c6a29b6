#include "engine/common/base/Hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ks {

std::string contentHash(std::string_view content)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(content.data(), content.size()));
    std::string text;
    for (const unsigned char byte : hash.digest) {
        text += "0123456789abcdef"[byte >> 4];
        text += "0123456789abcdef"[byte & 15];
    }
    return text;
}

std::uint64_t shortHash(std::string_view content)
{
    return XXH3_64bits(content.data(), content.size());
}

} // namespace ks
