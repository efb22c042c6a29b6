// Remembers benchmark results for each device and driver, in the user's data folder.
#pragma once

#include "engine/client/catalog/BenchResult.h"
#include "engine/common/device/Survey.h"

namespace ks {

/// `launcher` names the device's machine. A file that cannot be read counts as no results.
BenchResults rememberedBenchmarks(const std::string& launcher, const Device& device);
/// Adds to what is remembered. A failure does not replace a figure. Fails as writeFile() does.
void rememberBenchmarks(const std::string& launcher, const Device& device, const BenchResults& results);
/// Gives each device what is remembered of it.
void attachBenchmarks(Survey& survey, const std::string& launcher);

} // namespace ks
