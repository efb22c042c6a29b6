// Judges the facts of a machine: what is wrong, and the command that fixes it.
#pragma once

#include "engine/common/device/MachineFacts.h"

namespace ks {

struct Finding {
    /// An error is something installed that does not work; a warning may keep a device from being used.
    enum class Severity { Error, Warning, Info };

    Severity severity = Severity::Info;
    std::string check; ///< Names the kind of finding for scripts: "icd-missing-library".
    std::string message;
    std::string fix;     ///< For a shell. Empty only where nothing is wrong.
    std::string machine; ///< Empty if only one was examined.
};

/// The gravest first.
std::vector<Finding> diagnose(const MachineFacts& facts);

std::string findingsText(const std::vector<Finding>& findings);
Json findingsToJson(const std::vector<Finding>& findings);

} // namespace ks
