// Reads and writes the user's files. A failure has Cause::Usage, and names the file and the cause.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace ks {

inline constexpr std::uint64_t maxDataBytes = 8ULL << 30;

/// Refuses a file of more than `limit` bytes before reading it. Pipes are read up to the limit.
std::string readFile(const std::string& path, std::uint64_t limit);
/// Up to that many bytes of a regular file; nothing of a pipe, which could not give them again.
std::string readFileStart(const std::string& path, std::uint64_t bytes);
/// As UTF-8 with LF, whatever the file's encoding and line ends.
std::string readText(const std::string& path, std::uint64_t limit);

/// Whatever happens, the file is either whole and new, or as it was. It keeps its permissions, and a
/// symbolic link stays one. A device or a pipe, such as /dev/stdout, is written to directly.
void writeFile(const std::string& path, std::string_view content);
/// The same for content that is too large to hold: `produce` hands it over part by part, or fails.
using PartWriter = std::function<void(std::string_view)>;
void writeFileInParts(const std::string& path, const std::function<void(const PartWriter&)>& produce);

/// Fails as writeFile() would, and changes nothing.
void checkWritable(const std::string& path);

/// With no "." or ".."; a relative path starts at `folder`, or else at the current folder.
std::string absolutePath(const std::string& path, const std::string& folder = {});
/// In lower case, with its dot: ".toml".
std::string extensionOf(const std::string& path);

} // namespace ks
