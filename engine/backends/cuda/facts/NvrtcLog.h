// The files in a capture's spool that tell what a program has compiled with NVRTC.
#pragma once

namespace ks::capture {

inline constexpr const char* nvrtcLogPrefix = "/nvrtc";

/// A file is a row of fields, each with its letter first and a zero byte last. A source begins a compile, and
/// a folder ends one that has succeeded.
enum class NvrtcField : char {
    Source = 's',
    HeaderName = 'i',
    Header = 'h',
    Option = 'o',
    Folder = 'f',
};

} // namespace ks::capture
