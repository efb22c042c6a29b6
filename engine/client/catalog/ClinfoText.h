// Rewrites the forms of clinfo's output that people paste into the forms that ClinfoImport reads.
#pragma once

#include <string>
#include <string_view>

namespace ks {

/// Takes what clinfo prints with no options, or AMD's program of that name, with any text around it. Gives
/// the same as `clinfo --raw` would; empty if the text describes no platform and no device.
std::string rawFromPlainClinfo(std::string_view text);

/// Takes text that starts with a JSON object, and gives that object with the commas, values and quotes that
/// older versions of clinfo get wrong put right.
std::string repairedClinfoJson(std::string_view text);

} // namespace ks
