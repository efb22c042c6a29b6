// How deep a line of C or C++ belongs.
#pragma once

#include <string_view>

namespace ks {

/// In columns, for the line that starts at that offset. A tab is as wide as one step.
int indentationAt(std::string_view text, std::size_t lineStart, int step);

/// The step that the text uses already: 2, or else 4.
int indentationStepOf(std::string_view text);

} // namespace ks
