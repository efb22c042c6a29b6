// Reads the name of one value of a buffer.
#pragma once

#include "engine/common/values/Type.h"

namespace ks {

struct ElementName {
    std::string buffer;
    std::vector<std::int64_t> indices; ///< One, or one for each axis of its shape.
    std::string field;                 ///< As Column::name.
};

/// "y[21]", "m[3][4]", "m[3, 4]" or "p[2].pos.x". Fails with Cause::Usage.
ElementName parseElementName(std::string_view text);

struct ByteRange {
    std::int64_t offset = 0;
    std::uint64_t size = 0;
};

/// As in expressions, a lone index with no field counts the components of vectors. The offset may lie
/// outside the buffer. Fails if the type has no such field, or the shape other axes.
ByteRange bytesOf(const ElementName& name, const Type& type, const std::vector<std::uint64_t>& shape);

} // namespace ks
