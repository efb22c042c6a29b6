// Reads and writes a buffer as a .npy file, a .csv file or raw bytes; the file's name says which.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/values/Type.h"

namespace ks {

struct DataArray {
    std::vector<std::uint64_t> shape; ///< In elements, slowest first. Never empty.
    std::uint64_t count = 0;
    Bytes bytes;       ///< In the device's layout; padding is zero.
    std::string doubt; ///< Of a file that could also be read in another way, with its place.
};

/// What an experiment says of a table's marks; 0 leaves one to be worked out.
struct TableFormat {
    char separator = 0, decimal = 0;
};

/// By its name. Such a file is decoded from UTF-8 with LF, which the app makes of it.
bool isTableFile(const std::string& fileName);

/// Values are converted to the element's types. Fails, naming the file, where one does not fit.
/// Content that starts as a .npy file does is read as one, whatever its name.
DataArray decodeData(ByteSpan file, const std::string& fileName, const Type& element, TableFormat table = {});

/// The buffer may be one part of an array of that shape, from its element `first` on: the parts' bytes,
/// joined, are the file.
Bytes encodeData(BufferView buffer, const std::vector<std::uint64_t>& shape, const std::string& fileName,
                 std::uint64_t first = 0);

} // namespace ks
