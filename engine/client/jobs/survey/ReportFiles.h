// Opens saved reports.
#pragma once

#include "engine/common/device/Survey.h"

namespace ks {

/// The text of a report, in whatever encoding it was saved. Fails at once past 64 MiB.
std::string readReportText(const std::string& path);
/// The machines of our JSON report, or the one that the output of clinfo --json or --raw describes.
std::vector<Survey> readReport(const std::string& path);
/// Writes the text to `path` if it is a report.
std::vector<Survey> keepPastedReport(const std::string& text, const std::string& path);

} // namespace ks
