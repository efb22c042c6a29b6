// What a program asks of the system about itself, and sets for itself and its children.
#pragma once

#include "engine/common/system/Descriptor.h"

#include <cstdint>
#include <cstdio>
#include <string>

namespace ks {

/// Both as far as the system allows.
void raiseStackLimit(std::uint64_t bytes);
void raiseDescriptorLimit(std::uint64_t count);
void forgoCoreDumps();
/// From now on a bad access ends the process with `wildAccessCode`, unless the thread has run out of stack:
/// then it dies of the signal.
void tellStackOverflowsApart();
inline constexpr int wildAccessCode = 99;
/// A write to a closed pipe then fails, and does not end the process.
void ignoreBrokenPipes();
/// Ends the process after that long, whatever it is doing.
void endAfter(unsigned seconds);

/// What is printed from then on goes to standard error.
Descriptor takeStandardOutput();
void keepFromChildren(int descriptor);

bool isTerminal(std::FILE* stream);
/// In place of std::random_device, which would make the worker need glibc 2.36.
std::uint32_t randomSeed();
bool mayUseAllCores();
std::string ownProcessor(); ///< "x86_64"

} // namespace ks
