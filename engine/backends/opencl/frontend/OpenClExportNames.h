// OpenCL's names for an experiment's images and samplers, without the prefix that each binding adds.
#pragma once

#include "engine/common/base/Text.h"
#include "engine/common/plan/Step.h"

#include <array>

namespace ks::backends::opencl {

inline std::string channelOrderName(const ImageLayout& image)
{
    return image.channels == 1 ? "R" : image.channels == 2 ? "RG" : "RGBA";
}

inline std::string channelTypeName(const ImageLayout& image)
{
    if (isFloatingPoint(image.scalar))
        return image.scalar == Scalar::Half ? "HALF_FLOAT" : "FLOAT";
    const bool hasSign = isSigned(image.scalar);
    return concat(image.unitRange ? (hasSign ? "SNORM" : "UNORM")
                  : hasSign       ? "SIGNED"
                                  : "UNSIGNED",
                  "_INT", 8 * sizeOf(image.scalar));
}

inline std::string addressingName(const Sampler& sampler)
{
    return std::array{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"}.at(
        static_cast<std::size_t>(sampler.address));
}

inline std::string filterName(const Sampler& sampler)
{
    return sampler.linear ? "LINEAR" : "NEAREST";
}

} // namespace ks::backends::opencl
