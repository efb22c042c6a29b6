// Takes one array out of a file that holds several: NumPy's .npz, or .safetensors.
#pragma once

#include "engine/common/base/Bytes.h"

#include <iosfwd>
#include <optional>
#include <string>

namespace ks {

struct ArrayAddress {
    std::string path;
    std::string array; ///< Empty for the only one, or else the one named like the buffer.
    std::string buffer;
};

/// Splits "model.safetensors:layer0.weight"; nothing if the name is not that of such a file.
std::optional<ArrayAddress> arrayAddressOf(const std::string& name);

/// As a .npy file. Only that array is read.
Bytes readArray(const ArrayAddress& address);
Bytes readSafetensor(std::istream& file, const ArrayAddress& address);

bool isOtherContainer(const std::string& path); ///< By its extension.
/// Fails if the name or the first bytes are those of a container that cannot be read.
void refuseOtherContainers(const std::string& path, std::string_view start);

} // namespace ks
