// Copies a captured kernel's source, with its headers and options, or else its binary, into the folder.
#pragma once

#include "engine/client/capture/CaptureFolder.h"
#include "engine/client/capture/CaptureSupport.h"
#include "engine/common/plan/Experiment.h"
#include "engine/common/source/SourceFiles.h"

namespace ks {

/// An experiment with no arguments that builds the source where the program had it. Options that an
/// experiment may not pass are left out, each with a warning.
Draft draftOfSource(const SourceCandidate& candidate, std::vector<std::string>& warnings);

/// Gives the top of an experiment that builds the copies: `source`, `options`, `compiler` and [defines].
/// `files` are those that building the draft has read.
std::string copySource(const Draft& draft, const SourceFiles& files, const std::string& kernel,
                       CaptureFolder& folder);

} // namespace ks
