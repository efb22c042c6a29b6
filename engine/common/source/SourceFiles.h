// The files that one build reads: its sources, and every header that they can include.
//
// A compiler sees these files and no others of the user's, so the set is also the cache key, what travels to
// another machine, and what a stored run keeps. Compilers know each file only by its number.
#pragma once

#include "engine/common/base/Error.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ks {

inline constexpr std::uint64_t maxSourceBytes = 64 << 20;

/// An #include that names none of the user's files, and is left to the compiler.
struct ForeignInclude {
    std::string name;
    bool quoted = false;
    Place place;
};

struct SourceFiles {
    std::vector<std::string> files;           ///< Absolute paths, by number. The first is the first source.
    std::map<std::string, std::string> texts; ///< By path, as they were read. Empty for a binary.
    std::vector<ForeignInclude> foreignIncludes;
    std::string text; ///< The code of all files, for searching.

    /// Turns a place as a compiler names it into one in the user's files.
    Place locate(Place place) const;
    /// Empty if the place is in none of the files.
    std::string_view lineAt(const Place& place) const;
};

/// The name under which compilers see the file with that number.
std::string compiledName(std::size_t file);
/// The number in the first such name within the text.
std::optional<std::size_t> fileNumberIn(std::string_view text);

} // namespace ks
