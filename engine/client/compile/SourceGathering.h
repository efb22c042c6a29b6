// Collects the files that a build can read.
//
// Nothing is preprocessed here. Every #include is followed, whatever #if it stands under, and is rewritten to
// its file's number. The compiler then decides which of them it reads.
#pragma once

#include "engine/common/source/Program.h"
#include "engine/common/source/SourceFiles.h"

#include <functional>

namespace ks {

struct SourceLookup {
    std::vector<std::string> includeDirs;
    /// Gives a file's text, or nothing if there is no such file.
    std::function<std::optional<std::string>(const std::string& path)> read;
    /// The path of a header that is in none of the folders; empty if there is none. May be null.
    std::function<std::string(const ForeignInclude& include)> findElsewhere;
    /// The names that `#include MACRO` expands to in the program so far. May be null.
    std::function<std::vector<std::string>(const Program& program)> expandIncludes;
};

/// Sets the program's files, sources and aliases. `first` becomes file 0, and `sources` are compiled in their
/// order. The program's options and preamble are set already, since their macros may name headers.
SourceFiles gatherSources(const std::string& first, const std::vector<std::string>& sources,
                          const SourceLookup& lookup, Program& program);

} // namespace ks
