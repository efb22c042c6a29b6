#include "ui/editor/FindBar.h"

#include "ui/theme/Parts.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>
#include <Qsci/qsciscintilla.h>

namespace ks {

FindBar::FindBar(std::function<QsciScintilla*()> editor)
    : m_editor(std::move(editor)),
      m_wanted(new QLineEdit),
      m_replacement(new QLineEdit),
      m_exactCase(newToolButton(Icon::Search, tr("Match case"))),
      m_wholeWords(newToolButton(Icon::Search, tr("Whole words"))),
      m_outcome(new Label({}, Tone::Muted))
{
    for (const auto& [field, name] : {std::pair(m_wanted, tr("Find")), {m_replacement, tr("Replace with")}}) {
        field->setPlaceholderText(name);
        field->setAccessibleName(name);
    }
    for (const auto& [option, text] : {std::pair(m_exactCase, tr("Aa")), {m_wholeWords, tr("Word")}}) {
        option->setCheckable(true);
        option->setText(text);
        option->setToolButtonStyle(Qt::ToolButtonTextOnly);
        connect(option, &QToolButton::toggled, this, [this] { find(false, true); });
    }
    QToolButton* previous = newToolButton(Icon::Up, tr("Find previous"));
    QToolButton* next = newToolButton(Icon::Down, tr("Find next"));
    QToolButton* close = newToolButton(Icon::Close, tr("Close the search"));
    auto* one = new QPushButton(tr("Replace"));
    auto* all = new QPushButton(tr("Replace All"));
    m_replaceRow = newRow({m_replacement, one, all}, 0);
    newColumn(
        this,
        {newRow({m_wanted, m_outcome, m_exactCase, m_wholeWords, previous, next, close}, 0), m_replaceRow}, 6,
        4);
    connect(m_wanted, &QLineEdit::textEdited, this, [this] { find(false, true); });
    connect(previous, &QToolButton::clicked, this, [this] { findNext(true); });
    connect(next, &QToolButton::clicked, this, [this] { findNext(false); });
    connect(close, &QToolButton::clicked, this, &FindBar::dismiss);
    connect(one, &QPushButton::clicked, this, &FindBar::replaceOne);
    connect(all, &QPushButton::clicked, this, &FindBar::replaceAll);
}

void FindBar::open(bool replacing)
{
    if (const QsciScintilla* editor = m_editor();
        editor && editor->hasSelectedText() && !editor->selectedText().contains('\n'))
        m_wanted->setText(editor->selectedText());
    m_replaceRow->setVisible(replacing);
    show();
    m_wanted->selectAll();
    m_wanted->setFocus();
}

void FindBar::findNext(bool backwards)
{
    find(backwards, backwards);
}

bool FindBar::find(bool backwards, bool fromSelectionStart, bool wrap)
{
    QsciScintilla* editor = m_editor();
    if (!editor)
        return false;
    int line = 0, index = 0;
    editor->lineIndexFromPosition(
        static_cast<int>(editor->SendScintilla(fromSelectionStart ? QsciScintilla::SCI_GETSELECTIONSTART
                                                                  : QsciScintilla::SCI_GETSELECTIONEND)),
        &line, &index);
    const bool found = editor->findFirst(m_wanted->text(), false, m_exactCase->isChecked(),
                                         m_wholeWords->isChecked(), wrap, !backwards, line, index);
    m_outcome->setText(found || m_wanted->text().isEmpty() ? QString() : tr("Not found"));
    return found;
}

void FindBar::replaceOne()
{
    if (!find(false, true))
        return;
    m_editor()->replaceSelectedText(m_replacement->text());
    findNext(false);
}

void FindBar::replaceAll()
{
    QsciScintilla* editor = m_editor();
    if (!find(false, true))
        return;
    editor->setCursorPosition(0, 0);
    editor->beginUndoAction();
    int count = 0;
    for (; find(false, false, false); ++count)
        editor->replaceSelectedText(m_replacement->text());
    editor->endUndoAction();
    m_outcome->setText(tr("%1 replaced").arg(count));
}

void FindBar::dismiss()
{
    hide();
    if (QsciScintilla* editor = m_editor())
        editor->setFocus();
}

void FindBar::keyPressEvent(QKeyEvent* event)
{
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (isEnter && m_replacement->hasFocus()) {
        replaceOne();
    } else if (isEnter) {
        findNext(event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (event->key() == Qt::Key_Escape) {
        dismiss();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace ks
