#include "model/editor/TextSearch.h"

#include "model/QtText.h"

namespace ks {

QRegularExpression TextQuery::expression() const
{
    const QString pattern = isPattern ? text : QRegularExpression::escape(text);
    return QRegularExpression(
        wholeWords ? "(?<!\\w)(?:" + pattern + ")(?!\\w)" : pattern,
        QRegularExpression::MultilineOption |
            (exactCase ? QRegularExpression::NoPatternOption : QRegularExpression::CaseInsensitiveOption));
}

std::vector<TextMatch> findAll(std::string_view text, const TextQuery& query)
{
    const QRegularExpression expression = query.expression();
    if (query.text.isEmpty() || !expression.isValid())
        return {};
    const QString whole = qt(text);
    std::vector<TextMatch> matches;
    qsizetype read = 0;
    std::size_t bytes = 0;
    const auto offsetOf = [&](qsizetype position) {
        bytes += static_cast<std::size_t>(QStringView(whole).sliced(read, position - read).toUtf8().size());
        read = position;
        return bytes;
    };
    for (auto all = expression.globalMatch(whole); all.hasNext() && matches.size() < maxMatches;) {
        if (const QRegularExpressionMatch match = all.next(); match.capturedLength() > 0)
            matches.push_back(
                {offsetOf(match.capturedStart()), offsetOf(match.capturedEnd()), match.capturedTexts()});
    }
    return matches;
}

QString replacementFor(const TextMatch& match, const TextQuery& query, const QString& replacement)
{
    QString text;
    for (qsizetype k = 0; k < replacement.size(); ++k) {
        const bool namesGroup = query.isPattern && (replacement[k] == u'$' || replacement[k] == u'\\') &&
                                k + 1 < replacement.size() && replacement[k + 1].isDigit();
        text += namesGroup ? match.groups.value(replacement[++k].digitValue()) : QString(replacement[k]);
    }
    return text;
}

} // namespace ks
