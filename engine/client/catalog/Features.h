// The answers to the questions that people most often ask of a device.
#pragma once

#include "engine/common/device/Device.h"

namespace ks {

struct Feature {
    std::string title;
    bool present = false;
};

/// One that the device's properties do not settle is left out.
std::vector<Feature> commonFeatures(const Device& device);

} // namespace ks
