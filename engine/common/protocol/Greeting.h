// A worker's handshake, which names its build of the protocol.
#pragma once

#include <string>
#include <string_view>

namespace ks {

inline constexpr std::string_view greetingMagic = "\x01\x02kernelscope\x03";

/// "0.1.0+3f9c…": the version, and a hash of the worker's sources. It is the same whatever the compiler, and
/// stands as plain text in the worker's file.
std::string_view protocolBuild();

/// Fails with Cause::Driver unless what followed the magic bytes is our build.
void checkGreeting(std::string_view build);

} // namespace ks
