// What a card is doing at one moment. A reading that the card lacks is empty.
#pragma once

#include "engine/common/base/Fields.h"

#include <optional>

namespace ks {

struct CardSample {
    std::optional<double> load;       ///< Percent of the time that a kernel ran.
    std::optional<double> memoryLoad; ///< Percent of the time that memory was busy.
    std::optional<double> memoryUsed; ///< Bytes.
    std::optional<double> memoryTotal;
    std::optional<double> clock; ///< Hertz.
    std::optional<double> memoryClock;
    std::optional<double> temperature; ///< Degrees Celsius.
    std::optional<double> power;       ///< Watts.

    KS_FIELDS(load, memoryLoad, memoryUsed, memoryTotal, clock, memoryClock, temperature, power)
};

} // namespace ks
