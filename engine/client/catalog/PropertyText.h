// A property's value in words: with human units and decoded names, and as the API gives it.
#pragma once

#include "engine/common/base/Json.h"
#include "engine/common/device/Property.h"

namespace ks {

struct ValueText {
    std::string human;              ///< "48 KiB"
    std::string raw;                ///< "49152"; empty if it would only repeat `human`.
    std::vector<std::string> items; ///< Of a list of names, each as the API spells it.
};

/// The property is null for a key that no table has. Any value is accepted, since they also come from files.
ValueText valueText(const Property* property, const Json& value);

std::string frequencyText(double hertz); ///< "1980 MHz"

} // namespace ks
