// Finds text, or a regular expression, in files.
#pragma once

#include "engine/common/base/Error.h"

#include <QRegularExpression>

#include <vector>

namespace ks {

struct TextQuery {
    QString text;
    bool exactCase = false, wholeWords = false, isPattern = false;

    /// It is invalid if the pattern is.
    QRegularExpression expression() const;
};

struct TextMatch {
    std::size_t from = 0, to = 0; ///< In bytes.
    QStringList groups;           ///< The whole match first.
};

inline constexpr std::size_t maxMatches = 100'000;

/// Those that are not empty, up to maxMatches.
std::vector<TextMatch> findAll(std::string_view text, const TextQuery& query);
/// For a pattern, `$1` or `\1` stands for its first group.
QString replacementFor(const TextMatch& match, const TextQuery& query, const QString& replacement);

} // namespace ks
