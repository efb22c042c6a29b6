#include "ui/editor/Lexers.h"

#include "engine/common/device/BackendFacts.h"
#include "ui/theme/Theme.h"

#include <QRegularExpression>
#include <Qsci/qsciabstractapis.h>
#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexercustom.h>
#include <Qsci/qsciscintilla.h>

namespace ks {
namespace {

using Style = QsciLexerCPP;

QByteArray keywordsOf(const Vocabulary& words)
{
    return QByteArray("break case const continue default do else enum extern false for goto if inline return "
                      "sizeof static struct switch true typedef union volatile while ") +
           QByteArray(words.keywords.data());
}

QByteArray typesOf(const Vocabulary& words)
{
    QByteArray types =
        "bool ptrdiff_t signed size_t unsigned void int32_t int64_t uint8_t uint32_t uint64_t ";
    types += words.types.data();
    for (const char* scalar :
         {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"}) {
        for (const char* components : {"", "2", "3", "4", "8", "16"})
            types += QByteArray(" ") + scalar + components;
    }
    return types;
}

QByteArray builtinsOf(const Vocabulary& words)
{
    QByteArray names = "abs max min printf ";
    for (const QByteArray& function :
         QByteArray("acos asin atan atan2 cbrt ceil copysign cos cosh erf exp exp2 fabs floor fma fmax fmin "
                    "fmod hypot log log10 log2 pow round rsqrt sin sincos sinh sqrt tan tanh trunc")
             .split(' '))
        names +=
            function + ' ' + (words.floatSuffix.empty() ? "" : function + words.floatSuffix.data() + ' ');
    return names + words.functions.data();
}

class Completions : public QsciAbstractAPIs {
public:
    Completions(QsciLexer* lexer, QStringList words) : QsciAbstractAPIs(lexer), m_words(std::move(words)) {}

    void updateAutoCompletionList(const QStringList& context, QStringList& list) override
    {
        for (const QString& word : m_words) {
            if (context.size() == 1 && word.startsWith(context.last()) && !list.contains(word))
                list << word;
        }
    }

    QStringList callTips(const QStringList&, int, QsciScintilla::CallTipsStyle, QList<int>&) override
    {
        return {};
    }

private:
    QStringList m_words;
};

class KernelLexer : public QsciLexerCPP {
public:
    KernelLexer(const Vocabulary& words, QObject* parent)
        : QsciLexerCPP(parent), m_sets{keywordsOf(words), typesOf(words), {}, builtinsOf(words)}
    {
        new Completions(this, QString::fromLatin1(m_sets.join(' ')).split(' ', Qt::SkipEmptyParts));
    }

    const char* keywords(int set) const override
    {
        return set >= 1 && set <= m_sets.size() ? m_sets[set - 1].constData() : nullptr;
    }

private:
    QByteArrayList m_sets;
};

/// Each group of the pattern marks what gets one style.
class PatternLexer : public QsciLexerCustom {
public:
    PatternLexer(const QString& pattern, QList<int> styles, QObject* parent)
        : QsciLexerCustom(parent),
          m_pattern(pattern, QRegularExpression::MultilineOption),
          m_styles(std::move(styles))
    {
    }

    const char* language() const override { return "Pattern"; }
    QString description(int style) const override { return style < 20 ? QString::number(style) : QString(); }

    void styleText(int start, int end) override
    {
        const QString text =
            QString::fromLatin1(editor()->bytes(start, end).left(end - start)); // a character for each byte
        startStyling(start);
        qsizetype done = 0;
        for (auto matches = m_pattern.globalMatch(text); matches.hasNext();) {
            const QRegularExpressionMatch match = matches.next();
            setStyling(static_cast<int>(match.capturedStart() - done), Style::Default);
            setStyling(static_cast<int>(match.capturedLength()),
                       m_styles.value(match.lastCapturedIndex() - 1));
            done = match.capturedEnd();
        }
        setStyling(static_cast<int>(text.size() - done), Style::Default);
    }

private:
    QRegularExpression m_pattern;
    QList<int> m_styles;
};

} // namespace

QsciLexer* newLexer(Language language, QObject* parent, Backend backend)
{
    if (language == Language::Kernel)
        return new KernelLexer(factsOf(backend).vocabulary, parent);
    if (language == Language::Toml)
        return new PatternLexer(
            R"((#.*)|("(?:[^"\\\n]|\\.)*+"?|'[^'\n]*'?)|(^ *\[+[a-z][\w.]*\]+)|([\w.-]++(?= *=))|(\b(?:true|false|\d[\w.]*)))",
            {Style::Comment, Style::DoubleQuotedString, Style::Keyword, Style::GlobalClass, Style::Number},
            parent);
    if (language == Language::Python)
        return new PatternLexer(
            R"((#.*)|("(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)|(\b(?:and|as|assert|break|class|continue|def|del|elif|else|except|finally|for|from|global|if|import|in|is|lambda|not|or|pass|raise|return|try|while|with|yield|None|True|False)\b)|(\b[A-Za-z_]\w*+(?=\())|(\b\d[\w.]*))",
            {Style::Comment, Style::DoubleQuotedString, Style::Keyword, Style::GlobalClass, Style::Number},
            parent);
    if (language == Language::Assembly)
        return new PatternLexer(
            R"((//.*|/\*.*?\*/|^[ \t]*[;#].*)|(^[\w$.]++:)|(%[\w.]+|\bU?[RP]\d+\b)|(\b\d\w*)|((?<=^\t|^  |\*/ |   |= )[A-Za-z][\w.]*))",
            {Style::Comment, Style::PreProcessor, Style::KeywordSet2, Style::Number, Style::GlobalClass},
            parent);
    return new PatternLexer("(^@.*|^\xe2\x8b\xaf)", {Style::Comment}, parent);
}

void styleLexer(QsciLexer& lexer, const QFont& font)
{
    const Colours& colours = theme().colours();
    lexer.setDefaultFont(font);
    lexer.setDefaultPaper(colours.surface);
    lexer.setDefaultColor(colours.text);
    lexer.setFont(font);
    lexer.setPaper(colours.surface);
    lexer.setColor(colours.text);
    const auto paint = [&](const QColor& colour, std::initializer_list<int> styles) {
        for (const int style : styles) {
            lexer.setColor(colour, style);
            lexer.setColor(colour, style + Style::InactiveDefault); // macros come from the experiment too
        }
    };
    paint(colours.comment,
          {Style::Comment, Style::CommentLine, Style::CommentDoc, Style::CommentLineDoc,
           Style::CommentDocKeyword, Style::CommentDocKeywordError, Style::PreProcessorComment});
    paint(colours.string,
          {Style::DoubleQuotedString, Style::SingleQuotedString, Style::UnclosedString, Style::RawString});
    paint(colours.number, {Style::Number});
    paint(colours.keyword, {Style::Keyword});
    paint(colours.type, {Style::KeywordSet2});
    paint(colours.builtin, {Style::GlobalClass});
    paint(colours.directive, {Style::PreProcessor});
}

} // namespace ks
