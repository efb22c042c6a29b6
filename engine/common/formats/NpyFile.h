// Converts between NumPy's arrays and a kernel's elements.
#pragma once

#include "engine/common/formats/DataFile.h"

namespace ks {

bool isNpy(ByteSpan file);
DataArray decodeNpy(ByteSpan file, const std::string& fileName, const Type& element);
/// Components become a last axis and structs become records, with no padding; bfloat16 and fp8 become
/// float32.
Bytes encodeNpy(BufferView buffer, const std::vector<std::uint64_t>& shape, bool withHeader = true);

} // namespace ks
