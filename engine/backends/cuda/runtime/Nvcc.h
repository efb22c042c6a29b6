// Compiles CUDA with the toolkit's nvcc, which takes host code and can link device code.
#pragma once

#include "engine/common/source/Program.h"

#include <stop_token>

namespace ks {

/// The program's -D options as #define lines. As options they would reach NVRTC's built-in header, whose
/// templates a macro `T` breaks, and nvcc hands its options to a shell.
std::string macroLines(const Program& program);

/// Fails with Cause::Driver if nvcc is not installed.
Build compileWithNvcc(const Program& program, const std::stop_token& stop);

} // namespace ks
