// Reads an experiment from its TOML file.
#pragma once

#include "engine/backends/Backends.h"
#include "engine/common/plan/Experiment.h"

#include <cstdint>

namespace ks {

inline constexpr std::uint64_t maxExperimentBytes = 4 << 20;

/// `path` is where the text is or would be stored; no file is touched.
Experiment parseExperiment(std::string_view toml, const std::string& path);

/// Takes a .toml, or a kernel's file: that gives the experiment beside it, or else a bare one.
Experiment loadExperiment(const std::string& path);

/// By its extension, or else by its content.
bool isKernelFile(const std::string& path);
Backend backendOfSource(const std::string& path);
/// That of its first source.
Backend backendOf(const Experiment& experiment);
/// NAME.toml, or NAME-cuda.toml, if it is there and names this source; otherwise empty. Fails if it mentions
/// the source and cannot be read.
std::string experimentBeside(const std::string& source);

/// The values of a tunable or a sweep as a list. Fails if there are none, or they are nested.
Value choicesOf(const Value& value);

/// For an entry that looked like a slider, but sets a struct whose fields have those names.
void takeAsStruct(Experiment& experiment, const std::string& name);

} // namespace ks
