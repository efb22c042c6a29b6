// Finds where each key and value of a TOML text stands, so that one can be changed and the rest kept.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ks {

/// From the root: {"args", "x", "fill"}. An item of an array has its index: {"launch", "0", "global"}.
using KeyPath = std::vector<std::string>;

/// Offsets count bytes.
struct TomlItem {
    enum class Kind {
        Section, ///< A header such as [args]; its value is the header itself.
        Line,    ///< `key = value` on a line of its own.
        Member,  ///< Of an inline table or an array.
    };

    Kind kind = Kind::Line;
    KeyPath path;
    std::size_t ownKeys = 0; ///< How many of the path's last keys are spelt at `begin`.
    std::size_t begin = 0, valueBegin = 0, end = 0;
};

inline constexpr std::size_t maxTomlNesting = 32;

/// In the text's order, up to the first thing that is not TOML. Fails, naming `file`, at a header with no
/// name and where keys nest too deep: toml++ crashes on both.
std::vector<TomlItem> outlineToml(std::string_view text, const std::string& file);

} // namespace ks
