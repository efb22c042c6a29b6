#include "ui/editor/Assistant.h"

#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "ui/editor/Editor.h"
#include "ui/theme/Theme.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QToolTip>
#include <QTreeWidget>
#include <Qsci/qscilexercpp.h>

namespace ks {
namespace {

constexpr int shownRows = 9, shortestPrefix = 2;

} // namespace

Assistant::Assistant(Editor& editor, CodeHelp& help)
    : QObject(&editor), m_editor(editor), m_help(help), m_list(new QTreeWidget(&editor))
{
    m_list->setAccessibleName(tr("Completions"));
    m_list->setColumnCount(2);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setFrameShape(QFrame::StyledPanel);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->hide();
    connect(m_list, &QTreeWidget::itemClicked, this, &Assistant::accept);
    editor.installEventFilter(this);
    editor.viewport()->installEventFilter(this);
}

bool Assistant::eventFilter(QObject*, QEvent* event)
{
    switch (event->type()) {
    case QEvent::KeyPress: return takeKey(*static_cast<QKeyEvent*>(event));
    case QEvent::FocusIn: m_help.knows(m_editor.file()); break;
    case QEvent::FocusOut:
    case QEvent::Wheel:
    case QEvent::MouseButtonPress: dismiss(); break;
    case QEvent::MouseButtonRelease:
        if (static_cast<QMouseEvent*>(event)->modifiers() == Qt::ControlModifier &&
            !m_editor.hasSelectedText())
            emit definitionWanted();
        break;
    case QEvent::ToolTip:
        explain(m_editor.viewport()->mapFromGlobal(static_cast<QHelpEvent*>(event)->globalPos()));
        break;
    default: break;
    }
    return false;
}

bool Assistant::takeKey(const QKeyEvent& key)
{
    const int step = (key.key() == Qt::Key_Down) - (key.key() == Qt::Key_Up);
    if (m_list->isVisible() && step != 0) {
        const int count = m_list->topLevelItemCount();
        m_list->setCurrentItem(m_list->topLevelItem((m_list->currentIndex().row() + count + step) % count));
        return true;
    }
    if (m_list->isVisible() && key.modifiers() == Qt::NoModifier &&
        (key.key() == Qt::Key_Tab || key.key() == Qt::Key_Return)) {
        accept();
        return true;
    }
    if (key.key() == Qt::Key_Shift)
        return false;
    const bool isKnown = m_help.knows(m_editor.file());
    m_editor.setAutoCompletionThreshold(isKnown ? -1 : 3);
    const bool erases = key.key() == Qt::Key_Backspace && m_list->isVisible();
    const QString typed = key.modifiers().testFlag(Qt::ControlModifier) ? QString() : key.text();
    // Once the editor has the key, and only for the last of keys that come at once.
    QMetaObject::invokeMethod(
        this,
        [this, typed = erases ? "_" : typed, asked = ++m_asked] {
            if (asked == m_asked)
                followTyping(typed);
        },
        Qt::QueuedConnection);
    return false;
}

int Assistant::startOfWord() const
{
    return static_cast<int>(m_editor.SendScintilla(Editor::SCI_WORDSTARTPOSITION,
                                                   static_cast<unsigned long>(m_editor.caret()), 1L));
}

void Assistant::followTyping(const QString& typed)
{
    if (!m_help.knows(m_editor.file()))
        return dismiss();
    const int start = startOfWord(), caret = m_editor.caret();
    const std::string_view text = m_editor.contents(),
                           before = text.substr(0, static_cast<std::size_t>(start));
    m_editor.SendScintilla(Editor::SCI_COLOURISE, static_cast<unsigned long>(start),
                           static_cast<long>(caret));
    const auto style = m_editor.SendScintilla(Editor::SCI_GETSTYLEAT, std::max(caret - 1, 0));
    const bool isCode = style == QsciLexerCPP::Identifier || style == QsciLexerCPP::Operator ||
                        style == QsciLexerCPP::Keyword || style == QsciLexerCPP::KeywordSet2 ||
                        style == QsciLexerCPP::GlobalClass;
    const bool isMember = before.ends_with('.') || before.ends_with("->") || before.ends_with("::");
    const bool goesOn =
        typed.size() == 1 && (typed[0].isLetterOrNumber() || QStringLiteral("_.>:").contains(typed));
    if (isCode && goesOn && (isMember || caret - start >= shortestPrefix))
        return complete();
    m_list->hide();
    if (typed == "(" || typed == "," || (m_editor.isCallTipActive() && !typed.isEmpty() && typed != "\x1b"))
        showSignature();
}

void Assistant::complete()
{
    // clangd offers no reserved name, and most of CUDA's own are such.
    if (!m_help.knows(m_editor.file()) || m_editor.text(startOfWord(), m_editor.caret()).startsWith("__")) {
        m_list->hide();
        return m_editor.autoCompleteFromAll();
    }
    m_help.complete(m_editor.placeAt(m_editor.caret()),
                    {this, [this, asked = m_asked](const std::vector<Completion>& completions) {
                         if (asked == m_asked)
                             offer(completions);
                     }});
}

void Assistant::offer(const std::vector<Completion>& completions)
{
    const int start = startOfWord();
    const QString word = m_editor.text(start, m_editor.caret());
    // With the word complete, Enter should start a line.
    if (completions.empty() || std::ranges::count(completions, word, &Completion::text) > 0)
        return m_list->hide();
    m_list->clear();
    m_list->setFont(theme().codeFont());
    for (const Completion& completion : completions) {
        auto* item = new QTreeWidgetItem(m_list, {completion.label, completion.detail});
        item->setData(0, Qt::UserRole, completion.text);
        item->setForeground(1, theme().colours().muted);
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    }
    m_list->setCurrentItem(m_list->topLevelItem(0));
    const auto pointOf = [&](unsigned message) {
        return static_cast<int>(m_editor.SendScintilla(message, 0UL, static_cast<long>(start)));
    };
    const QSize size(std::min(480, m_editor.width() - 8),
                     std::min(shownRows, m_list->topLevelItemCount()) * m_list->sizeHintForRow(0) + 4);
    const int top = pointOf(Editor::SCI_POINTYFROMPOSITION), below = top + m_editor.textHeight(0);
    m_list->setGeometry(
        {{std::min(pointOf(Editor::SCI_POINTXFROMPOSITION) - 6, m_editor.width() - size.width() - 4),
          below + size.height() > m_editor.height() && top > size.height() ? top - size.height() : below},
         size});
    m_list->setColumnWidth(0, size.width() * 2 / 3);
    m_list->setColumnWidth(1, 1); // it stretches
    m_list->show();
}

void Assistant::accept()
{
    m_editor.SendScintilla(Editor::SCI_SETSEL, static_cast<unsigned long>(startOfWord()),
                           static_cast<long>(m_editor.caret()));
    m_editor.replaceSelectedText(m_list->currentItem()->data(0, Qt::UserRole).toString());
    dismiss();
}

void Assistant::dismiss()
{
    ++m_asked;
    m_list->hide();
}

void Assistant::showSignature()
{
    m_help.signature(
        m_editor.placeAt(m_editor.caret()),
        {this, [this, asked = m_asked](const SignatureHelp& help) {
             if (asked != m_asked)
                 return;
             if (help.text.isEmpty()) {
                 m_editor.SendScintilla(Editor::SCI_CALLTIPCANCEL);
                 return;
             }
             const Colours& colours = theme().colours();
             m_editor.setCallTipsBackgroundColor(colours.window);
             m_editor.setCallTipsForegroundColor(colours.muted);
             m_editor.setCallTipsHighlightColor(colours.accent);
             m_editor.SendScintilla(Editor::SCI_CALLTIPSETPOSITION, 1);
             const auto line = m_editor.SendScintilla(Editor::SCI_LINEFROMPOSITION, m_editor.caret());
             m_editor.SendScintilla(
                 Editor::SCI_CALLTIPSHOW,
                 static_cast<std::uintptr_t>(m_editor.SendScintilla(Editor::SCI_GETLINEINDENTPOSITION, line)),
                 help.text.toUtf8().constData());
             m_editor.SendScintilla(Editor::SCI_CALLTIPSETHLT, static_cast<unsigned long>(help.from),
                                    static_cast<long>(help.to));
         }});
}

void Assistant::explain(QPoint position)
{
    const auto at = static_cast<int>(m_editor.SendScintilla(Editor::SCI_CHARPOSITIONFROMPOINTCLOSE,
                                                            static_cast<unsigned long>(position.x()),
                                                            static_cast<long>(position.y())));
    if (at < 0 || !m_help.knows(m_editor.file()))
        return;
    m_help.hover(m_editor.placeAt(at),
                 {this, [this, position, asked = m_asked](const QString& text) {
                      if (asked == m_asked)
                          QToolTip::showText(m_editor.viewport()->mapToGlobal(position),
                                             plainToolTip(text.left(2000)), m_editor.viewport(),
                                             QRect(position - QPoint(24, 10), QSize(48, 20)));
                  }});
}

} // namespace ks
