// The engine's UTF-8 text as Qt's.
#pragma once

#include <QRegularExpression>
#include <QString>

#include <string_view>

namespace ks {

inline QString qt(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// The engine's messages start in lower case, to follow a place.
inline QString sentence(std::string_view message)
{
    const QString text = qt(message);
    // The name of a file or of a variable keeps its case.
    static const QRegularExpression name(R"(^[\w-]*([_/\d\[(]|\.\w))");
    return text.contains(name) ? text : text.left(1).toUpper() + text.mid(1);
}

inline QString fileNameOf(std::string_view path)
{
    return qt(path.substr(path.rfind('/') + 1));
}

/// A tooltip that shows the text as it is, whatever markup it holds.
inline QString plainToolTip(const QString& text)
{
    return text.isEmpty() ? text
                          : QStringLiteral("<p style='white-space:%1'>%2</p>")
                                .arg(text.size() < 90 ? "pre" : "pre-wrap", text.toHtmlEscaped());
}

} // namespace ks
