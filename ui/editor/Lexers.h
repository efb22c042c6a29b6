// Highlights and completes OpenCL C and CUDA C++; highlights TOML and generated code.
#pragma once

class QObject;
class QFont;
class QsciLexer;

namespace ks {

enum class Language { Plain, OpenCl, Cuda, Toml, Assembly };

QsciLexer* newLexer(Language language, QObject* parent);
/// In the theme's colours.
void styleLexer(QsciLexer& lexer, const QFont& font);

} // namespace ks
