// Declares the names that missing headers would have declared.
//
// Clang drops a whole statement, or a whole loop, that has an undeclared name in it. With a stand-in the
// statement is kept, and only that name's value is unknown.
#pragma once

#include "engine/client/syntax/Prelude.h"
#include "engine/client/syntax/TranslationUnit.h"

namespace ks::syntax {

/// Parses again while that helps. The stand-ins are remembered for texts with the same words.
TranslationUnit parseWithStandIns(const SourceSet& sources);

} // namespace ks::syntax
