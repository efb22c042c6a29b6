// Surveys as the JSON of `devices` and `report`, and back.
#pragma once

#include "engine/common/device/Survey.h"

#include <span>

namespace ks {

/// One machine's keys stand at the top; several machines stand under "machines".
Json surveysToJson(std::span<const Survey> surveys);
Json platformToJson(const Platform& platform);

/// Reads our JSON report, or the output of `clinfo --json` or `clinfo --raw`. Fails, naming the file and
/// the key.
std::vector<Survey> parseReport(std::string_view text, const std::string& file);

} // namespace ks
