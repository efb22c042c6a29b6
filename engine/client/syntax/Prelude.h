// What a kernel language has built in, declared for libclang so that no toolkit's headers are needed.
#pragma once

#include "engine/client/syntax/SourceSet.h"

#include <set>

namespace ks::syntax {

using Words = std::set<std::string, std::less<>>;

/// Every identifier in the files and in the macros' values.
Words wordsOf(const SourceSet& sources);

/// Leaves out the larger parts that none of `words` asks for, since every edit parses it again.
std::string preludeFor(SourceSet::Language language, const Words& words);

/// For an editor of C++ with CUDA's extensions: all of that, and the built-in functions with their
/// parameters.
std::string editorPrelude();

} // namespace ks::syntax
