// Converts between tables of numbers in text and a kernel's elements.
#pragma once

#include "engine/common/formats/DataFile.h"

namespace ks {

/// Takes UTF-8 with LF. A header that names the element's fields or components decides their order; otherwise
/// they come as they are listed.
DataArray decodeCsv(ByteSpan file, const std::string& fileName, const Type& element, TableFormat format);
/// Scalars fill rows as long as the last axis. Other elements take a row each, under a header.
Bytes encodeCsv(BufferView buffer, const std::vector<std::uint64_t>& shape, char separator,
                std::uint64_t first);

} // namespace ks
