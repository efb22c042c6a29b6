// A kernel's files joined into one text, with their includes in place.
//
// One text travels to any machine, is cached by its content, and needs no -I, which some drivers cannot
// take with a space in it. Compilers count its lines, and placeOf() turns those back into the user's.
#pragma once

#include "engine/common/base/Error.h"

#include <functional>
#include <optional>
#include <set>
#include <vector>

namespace ks {

inline constexpr std::uint64_t maxSourceBytes = 64 << 20;

struct FlatSource {
    /// From `first` on, lines of the text are those of `file` from `line` on.
    struct Stretch {
        int first = 1;
        std::size_t file = 0;
        int line = 1;
    };

    std::string text;
    std::vector<std::string> files;
    std::vector<Stretch> stretches;
    std::set<std::string> foreignIncludes; ///< Those that are not the user's files, left to the compiler.

    Place placeOf(int line, int column = 0) const;
};

/// Gives a file's text, or nothing if there is no such file.
using SourceReader = std::function<std::optional<std::string>(const std::string& path)>;

/// `preamble` goes before the first source.
FlatSource flattenSources(const std::vector<std::string>& sources,
                          const std::vector<std::string>& includeDirs, const std::string& preamble,
                          const SourceReader& read);

} // namespace ks
