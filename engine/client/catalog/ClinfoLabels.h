// The words by which clinfo, and AMD's program of the same name, show properties to people.
#pragma once

#include <span>
#include <string_view>

namespace ks {

struct ClinfoLabel {
    std::string_view text; ///< AMD's labels end with a colon.
    /// Without "CL_DEVICE_", unless it starts with "CL_". Several share the value's numbers in order; with
    /// none, the label is only a heading.
    std::string_view keys;
    std::string_view heading = {}; ///< If not empty, the label counts only under that one.
};

/// How a bit or a choice is spelt, and the end of its constant's name.
struct ClinfoPhrase {
    std::string_view text, constant;
};

std::span<const ClinfoLabel> clinfoLabels();
/// Those that are not simply the end of the constant's name.
std::span<const ClinfoPhrase> clinfoPhrases();

} // namespace ks
