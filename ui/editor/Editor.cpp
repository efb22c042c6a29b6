#include "ui/editor/Editor.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/common/device/BackendFacts.h"
#include "model/QtText.h"
#include "ui/editor/TypingAids.h"
#include "ui/theme/Theme.h"

#include <QRegularExpression>
#include <QScopedValueRollback>
#include <Qsci/qscistyle.h>

namespace ks {
namespace {

constexpr int errorIndicator = 8, warningIndicator = 9;
constexpr int errorStyle = 200, warningStyle = 201;

Language languageOf(const std::string& path)
{
    if (extensionOf(path) == ".toml")
        return Language::Toml;
    if (extensionOf(path) == ".py")
        return Language::Python;
    return isPrecompiledFile(path) ? Language::Assembly : Language::Kernel;
}

/// Scintilla wraps code, but cuts annotations off.
QString wrappedTo(const QString& message, const QFontMetrics& metrics, int width)
{
    QStringList lines;
    for (const QString& word : message.split(' ')) {
        if (lines.isEmpty() || metrics.horizontalAdvance(lines.last() + ' ' + word) > width)
            lines << word;
        else
            lines.last() += ' ' + word;
    }
    return lines.join('\n');
}

} // namespace

Editor::Editor(Document& document)
    : CodeView(languageOf(document.path()), fileNameOf(document.path()), backendOfSource(document.path())),
      m_document(document)
{
    setReadOnly(false);
    setText(qt(document.text()));
    SendScintilla(SCI_EMPTYUNDOBUFFER);
    SendScintilla(SCI_SETPASTECONVERTENDINGS, 1);
    setWrapMode(WrapWord);
    setWrapIndentMode(WrapIndentIndented);
    new TypingAids(*this, languageOf(document.path()) == Language::Kernel);
    setIndentationsUseTabs(document.text().find("\n\t") != std::string::npos);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setCaretLineVisible(true);
    setMarginLineNumbers(0, true);
    setMarginWidth(1, 16);
    setMarginMarkerMask(1, 1 << ErrorSign | 1 << WarningSign);
    setAnnotationDisplay(AnnotationIndented);
    setAutoCompletionSource(AcsAll);
    setAutoCompletionThreshold(3);
    indicatorDefine(SquiggleIndicator, errorIndicator);
    indicatorDefine(SquiggleIndicator, warningIndicator);
    fitMargin();
    connect(this, &Editor::linesChanged, this, &Editor::fitMargin);
    connect(&theme(), &Theme::changed, this, &Editor::fitMargin);
    connect(&document, &Document::changedOutsideEditor, this, &Editor::followDocument);
    // Scintilla forbids changes from inside its notification, and an undo comes as several.
    connect(this, &Editor::textChanged, this, [this] {
        if (!m_following && !std::exchange(m_isAhead, true))
            QMetaObject::invokeMethod(this, &Editor::tellDocument, Qt::QueuedConnection);
    });
}

/// The document gets a typed edit at once, so that Live starts its run before the window is painted.
void Editor::keyPressEvent(QKeyEvent* event)
{
    CodeView::keyPressEvent(event);
    tellDocument();
}

void Editor::tellDocument()
{
    if (std::exchange(m_isAhead, false))
        m_document.setTyped(std::string(contents()));
}

void Editor::fitMargin()
{
    setMarginWidth(0, QString::number(std::max(lines(), 10) * 10));
}

std::string_view Editor::contents() const
{
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)),
            static_cast<std::size_t>(length())};
}

int Editor::caret() const
{
    return static_cast<int>(SendScintilla(SCI_GETCURRENTPOS));
}

void Editor::setCaret(int position)
{
    SendScintilla(SCI_GOTOPOS, position);
    SendScintilla(SCI_CHOOSECARETX);
}

Place Editor::placeAt(int position) const
{
    m_document.setTyped(std::string(contents()));
    const auto line = SendScintilla(SCI_LINEFROMPOSITION, position);
    return {m_document.path(), static_cast<int>(line + 1),
            static_cast<int>(position - SendScintilla(SCI_POSITIONFROMLINE, line) + 1)};
}

void Editor::followDocument(bool continuesGesture)
{
    const QScopedValueRollback guard(m_following, true);
    if (continuesGesture && m_canMerge)
        undo();
    const std::string_view before = contents();
    const std::string& after = m_document.text();
    m_canMerge = before != after;
    const auto head = std::ranges::mismatch(before, after).in1 - before.begin();
    const auto tail =
        std::mismatch(before.rbegin(), before.rend() - head, after.rbegin(), after.rend() - head).first -
        before.rbegin();
    beginUndoAction();
    SendScintilla(SCI_SETTARGETRANGE, static_cast<unsigned long>(head), std::ssize(before) - tail);
    SendScintilla(SCI_REPLACETARGET, static_cast<std::uintptr_t>(std::ssize(after) - head - tail),
                  after.data() + head);
    endUndoAction();
}

void Editor::showProblems(const std::vector<Diagnostic>& problems)
{
    const Colours& colours = theme().colours();
    clearAnnotations();
    for (const bool isError : {true, false}) {
        markerDeleteAll(isError ? ErrorSign : WarningSign);
        clearIndicatorRange(0, 0, lines(), 0, isError ? errorIndicator : warningIndicator);
        setIndicatorForegroundColor(isError ? colours.bad : colours.warning,
                                    isError ? errorIndicator : warningIndicator);
    }
    int shown = 0;
    for (const Diagnostic& problem : problems) {
        if (problem.place.file != m_document.path() || problem.place.line < 1 ||
            problem.severity == Severity::Note || ++shown > 200)
            continue;
        const bool isError = problem.severity == Severity::Error;
        const int line = std::min(problem.place.line, lines()) - 1;
        const QString code = text(line).remove('\n');
        const int last = static_cast<int>(code.size());
        const int from = std::max(0, std::min(problem.place.column > 0
                                                  ? problem.place.column - 1
                                                  : static_cast<int>(code.indexOf(QRegularExpression("\\S"))),
                                              last - 1));
        const int wordEnd = static_cast<int>(code.indexOf(QRegularExpression("\\W"), from + 1));
        fillIndicatorRange(line, from, line, wordEnd < 0 || problem.place.column == 0 ? last : wordEnd,
                           isError ? errorIndicator : warningIndicator);
        markerAdd(line, isError ? ErrorSign : WarningSign);
        const QColor colour = isError ? colours.bad : colours.warning;
        const auto indent =
            SendScintilla(SCI_POINTXFROMPOSITION, 0UL, SendScintilla(SCI_GETLINEINDENTPOSITION, line));
        const int room = std::max(viewport()->width() - static_cast<int>(indent) - 24, 240);
        if (annotation(line).isEmpty())
            annotate(line, wrappedTo(qt(problem.message).section('\n', 0, 0).left(200), fontMetrics(), room),
                     QsciStyle(isError ? errorStyle : warningStyle, {}, colour,
                               blend(colours.surface, colour, 0.1), QWidget::font()));
    }
}

void Editor::goTo(int line, int column)
{
    const int row = std::clamp(line, 1, lines()) - 1;
    setCursorPosition(row, std::clamp(column - 1, 0, static_cast<int>(text(row).remove('\n').size())));
    ensureLineVisible(row);
    setFocus();
    emit cursorPositionChanged(row,
                               std::max(column - 1, 0)); // Scintilla reports only moves that the user makes
}

void Editor::toggleComment()
{
    int first = 0, last = 0, firstIndex = 0, lastIndex = 0;
    getSelection(&first, &firstIndex, &last, &lastIndex);
    if (first < 0)
        getCursorPosition(&first, &firstIndex);
    last = std::max(first, last - (lastIndex == 0));
    const Language language = languageOf(m_document.path());
    const QString mark = language == Language::Toml || language == Language::Python ? "#" : "//";
    bool allCommented = true;
    qsizetype indent = 1000;
    for (int line = first; line <= last; ++line) {
        if (const QString code = text(line).trimmed(); !code.isEmpty()) {
            allCommented = allCommented && code.startsWith(mark);
            indent = std::min(indent, text(line).indexOf(code));
        }
    }
    beginUndoAction();
    for (int line = first; line <= last; ++line) {
        const QString code = text(line);
        if (code.trimmed().isEmpty())
            continue;
        if (allCommented)
            SendScintilla(
                SCI_DELETERANGE,
                static_cast<unsigned long>(positionFromLineIndex(line, static_cast<int>(code.indexOf(mark)))),
                static_cast<long>(mark.size() + code.trimmed().startsWith(mark + ' ')));
        else
            insertAt(mark + ' ', line, static_cast<int>(indent));
    }
    endUndoAction();
}

} // namespace ks
