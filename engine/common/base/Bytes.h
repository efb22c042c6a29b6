// Raw bytes in memory.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace ks {

using Bytes = std::vector<std::byte>;
using ByteSpan = std::span<const std::byte>;

inline ByteSpan asBytes(std::string_view text)
{
    return std::as_bytes(std::span(text));
}
inline std::string_view asText(ByteSpan bytes)
{
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes toBytes(std::string_view text)
{
    return {asBytes(text).begin(), asBytes(text).end()};
}

} // namespace ks
