// Reads an experiment from its TOML file, and changes it as the command line asks.
#pragma once

#include "engine/core/experiment/Experiment.h"

#include <cstdint>

namespace ks {

inline constexpr std::uint64_t mostExperimentBytes = 4 << 20;

/// `path` is where the text is or would be stored; no file is touched.
Experiment parseExperiment(std::string_view toml, const std::string& path);

/// Takes a .toml, or a kernel's file: that gives the experiment beside it, or else a bare one.
Experiment loadExperiment(const std::string& path);

/// .cl, .cu, .ptx, .cubin, .fatbin or .spv
bool isKernelFile(const std::string& path);
/// NAME.toml, or NAME-cuda.toml, if it is there and names this source; else empty.
/// Fails if it mentions the source and cannot be read.
std::string experimentBeside(const std::string& source);

/// A TOML array or table if the text is one, else the text of an expression.
Value parseValue(std::string_view text, const Place& place);

/// Applies one --set: `n=4096`, `x.count=n`, `p.pos.x=1`, `v=[1,2]`. A name of [sweep], [tune] or [defines]
/// is pinned there instead. A key drops the one that it rules out: `file` and `fill`, `count` and `shape`,
/// `expect_file` and `expect`.
void overrideArgument(Experiment& experiment, std::string_view keyEqualsValue);

/// The key of a buffer that cannot stand beside `key`; empty if there is none.
std::string rivalKey(std::string_view key);

} // namespace ks
