#include "ui/editor/TypingAids.h"

#include "engine/common/base/Text.h"
#include "model/editor/Indentation.h"
#include "ui/editor/Editor.h"

#include <QKeyEvent>

namespace ks {
namespace {

constexpr int closerIndicator =
    10; // marks the brackets that were put in for the user, who may type over them
constexpr std::string_view openers = "([{", closers = ")]}";

} // namespace

TypingAids::TypingAids(Editor& editor, bool indents) : QObject(&editor), m_editor(editor), m_indents(indents)
{
    editor.setAutoIndent(!indents);
    editor.setIndentationWidth(indentationStepOf(editor.contents()));
    editor.indicatorDefine(Editor::HiddenIndicator, closerIndicator);
    editor.installEventFilter(this);
    connect(&editor, &Editor::SCN_CHARADDED, this, [this] {
        const int caret = m_editor.caret();
        const std::string_view before = m_editor.contents().substr(0, static_cast<std::size_t>(caret));
        const std::string_view line = trimmed(before.substr(before.rfind('\n') + 1));
        const bool isLabel = before.ends_with(':') && (line.starts_with("case ") || line == "default:");
        if (m_indents && ((line == "}" && before.ends_with('}')) || before.ends_with(" else") || isLabel) &&
            (isLabel || line.size() <= 4))
            indent(caret);
    });
}

bool TypingAids::eventFilter(QObject*, QEvent* event)
{
    if (event->type() != QEvent::KeyPress || m_editor.isListActive())
        return false;
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->modifiers().testFlag(Qt::ControlModifier))
        return false;
    if (key->key() == Qt::Key_Return || key->key() == Qt::Key_Enter)
        return m_indents && breakLine();
    if (m_editor.hasSelectedText())
        return false;
    if (key->key() == Qt::Key_Backspace)
        return eraseBrackets();
    return key->text().size() == 1 && typeBracket(key->text().front().toLatin1());
}

bool TypingAids::isOurs(int position) const
{
    return m_editor.SendScintilla(Editor::SCI_INDICATORVALUEAT, closerIndicator,
                                  static_cast<long>(position)) != 0;
}

void TypingAids::indent(int position)
{
    const auto line = static_cast<int>(m_editor.SendScintilla(Editor::SCI_LINEFROMPOSITION, position));
    const auto start = static_cast<std::size_t>(m_editor.positionFromLineIndex(line, 0));
    m_editor.setIndentation(line, indentationAt(m_editor.contents(), start, m_editor.indentationWidth()));
    const auto code = static_cast<int>(m_editor.SendScintilla(Editor::SCI_GETLINEINDENTPOSITION, line));
    if (m_editor.caret() >= static_cast<int>(start) && m_editor.caret() < code)
        m_editor.setCaret(code);
}

bool TypingAids::breakLine()
{
    const auto caret = static_cast<std::size_t>(m_editor.caret());
    const bool opensBlock = caret > 0 && m_editor.contents().substr(caret - 1, 2) == "{}";
    m_editor.beginUndoAction();
    m_editor.replaceSelectedText("\n");
    if (opensBlock) {
        m_editor.insert("\n");
        indent(m_editor.caret() + 1);
    }
    indent(m_editor.caret());
    m_editor.endUndoAction();
    m_editor.setCaret(m_editor.caret());
    return true;
}

bool TypingAids::typeBracket(char typed)
{
    const std::string_view text = m_editor.contents();
    const auto caret = static_cast<std::size_t>(m_editor.caret());
    const std::size_t next = text.find_first_not_of(typed == '}' ? " \t\n" : "", caret);
    if (closers.find(typed) != std::string_view::npos && next < text.size() && text[next] == typed &&
        isOurs(static_cast<int>(next))) {
        // An empty line that was opened for a block's next statement goes again.
        const std::size_t kept = text.find_last_not_of(" \t", caret - 1);
        const std::size_t removed = next > caret && text[kept] == '\n' ? caret - kept : 0;
        m_editor.SendScintilla(Editor::SCI_SETINDICATORCURRENT, closerIndicator);
        m_editor.SendScintilla(Editor::SCI_INDICATORCLEARRANGE, next, 1L);
        m_editor.SendScintilla(Editor::SCI_DELETERANGE, caret - removed, static_cast<long>(removed));
        m_editor.setCaret(static_cast<int>(next + 1 - removed));
        return true;
    }
    const std::size_t kind = openers.find(typed);
    if (kind == std::string_view::npos ||
        (caret < text.size() && !contains(" \t\n)]};,", text.substr(caret, 1))))
        return false;
    const std::size_t last = text.substr(0, caret).find_last_not_of(" \t");
    const bool startsLine = last == std::string_view::npos || text[last] == '\n';
    m_editor.beginUndoAction();
    m_editor.insert(QString(QLatin1Char(typed)) + QLatin1Char(closers[kind]));
    m_editor.SendScintilla(Editor::SCI_SETINDICATORCURRENT, closerIndicator);
    m_editor.SendScintilla(Editor::SCI_INDICATORFILLRANGE, caret + 1, 1L);
    m_editor.setCaret(static_cast<int>(caret + 1));
    if (m_indents && typed == '{' && startsLine)
        indent(m_editor.caret());
    m_editor.endUndoAction();
    return true;
}

bool TypingAids::eraseBrackets()
{
    const auto caret = static_cast<std::size_t>(m_editor.caret());
    const std::string_view pair = caret > 0 ? m_editor.contents().substr(caret - 1, 2) : "";
    if ((pair != "()" && pair != "[]" && pair != "{}") || !isOurs(m_editor.caret()))
        return false;
    m_editor.SendScintilla(Editor::SCI_DELETERANGE, caret - 1, 2L);
    return true;
}

} // namespace ks
