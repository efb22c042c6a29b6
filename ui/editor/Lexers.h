// Highlights and completes OpenCL C and CUDA C++; highlights TOML, Python and generated code.
#pragma once

#include "engine/backends/Backends.h"

class QObject;
class QFont;
class QsciLexer;

namespace ks {

enum class Language { Plain, Kernel, Toml, Python, Assembly };

/// `backend` gives the words of Language::Kernel.
QsciLexer* newLexer(Language language, QObject* parent, Backend backend = defaultBackend);
/// In the theme's colours.
void styleLexer(QsciLexer& lexer, const QFont& font);

} // namespace ks
