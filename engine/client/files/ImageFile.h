// Reads and writes pictures, and turns them into a kernel's elements.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/values/Type.h"

namespace ks {

inline constexpr std::uint64_t maxPixels = 1 << 28;

struct Picture {
    std::uint64_t width = 0, height = 0;
    std::uint64_t channels = 4; ///< 1 for grey; otherwise red, green, blue and alpha.
    Bytes pixels;               ///< A byte for each channel, row after row from the top.
};

bool isImageFile(const std::string& path); ///< By its extension.
Picture readPicture(const std::string& path);
void writePicture(const Picture& picture, const std::string& path);

/// A .npy file of the picture's shape. Channels become the element's components or fields, and a scalar gets
/// grey; integers run from 0 to 255, and floating-point values from 0 to 1.
Bytes pictureAsNpy(const Picture& picture, const Type& element);

} // namespace ks
