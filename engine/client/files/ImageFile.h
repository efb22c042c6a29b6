// Reads and writes pictures, and turns them into a kernel's elements.
#pragma once

#include "engine/common/base/Bytes.h"
#include "engine/common/values/Type.h"

namespace ks {

inline constexpr std::uint64_t maxPixels = 1 << 28;

struct Picture {
    std::uint64_t width = 0, height = 0;
    std::uint64_t channels = 4; ///< 1 for grey; otherwise red, green, blue and alpha.
    Bytes pixels;               ///< Row after row from the top.
    std::uint64_t depth = 1;    ///< Bytes for each channel: 1, or 2 in the host's order.
};

bool isImageFile(const std::string& path); ///< By its extension.
Picture readPicture(const std::string& path);
void writePicture(const Picture& picture, const std::string& path);

/// Fails unless Qt can write pictures with that extension.
void checkPictureFormat(const std::string& path);

/// A .npy file of the picture's shape. Channels become the element's components or fields, and a scalar gets
/// grey. Floating-point values run from 0 to 1, and integers to 255; to 65,535 if both the picture and the
/// type have 16 bits.
Bytes pictureAsNpy(const Picture& picture, const Type& element, const std::string& path = {});

} // namespace ks
