#include "ui/editor/FindBar.h"

#include "ui/editor/Editor.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

namespace ks {
namespace {

constexpr int matchIndicator = 11;
constexpr std::size_t maxMarked = 2000;

} // namespace

FindBar::FindBar(std::function<Editor*()> editor)
    : m_editor(std::move(editor)),
      m_wanted(new QLineEdit),
      m_replacement(new QLineEdit),
      m_exactCase(newToolButton(Icon::Search, tr("Match case"))),
      m_wholeWords(newToolButton(Icon::Search, tr("Whole words"))),
      m_pattern(newToolButton(Icon::Search, tr("Regular expression"))),
      m_outcome(new Label({}, Tone::Muted))
{
    for (const auto& [field, name] : {std::pair(m_wanted, tr("Find")), {m_replacement, tr("Replace with")}}) {
        field->setPlaceholderText(name);
        field->setAccessibleName(name);
    }
    for (const auto& [option, text] :
         {std::pair(m_exactCase, tr("Aa")), {m_wholeWords, tr("Word")}, {m_pattern, QStringLiteral(".*")}}) {
        option->setCheckable(true);
        option->setText(text);
        option->setToolButtonStyle(Qt::ToolButtonTextOnly);
        connect(option, &QToolButton::toggled, this, [this] { find(false, true); });
    }
    QToolButton* previous = newToolButton(Icon::Up, tr("Find previous"));
    QToolButton* next = newToolButton(Icon::Down, tr("Find next"));
    QToolButton* close = newToolButton(Icon::Close, tr("Close the search"));
    QToolButton* everywhere = newToolButton(Icon::Folder, tr("Find in all files"));
    connect(everywhere, &QToolButton::clicked, this, &FindBar::allFilesWanted);
    m_outcome->setObjectName("found");
    auto* one = new QPushButton(tr("Replace"));
    auto* all = new QPushButton(tr("Replace All"));
    m_replaceRow = newRow({m_replacement, one, all}, 0);
    newColumn(this,
              {newRow({m_wanted, m_outcome, m_exactCase, m_wholeWords, m_pattern, previous, next, everywhere,
                       close},
                      0),
               m_replaceRow},
              6, 4);
    connect(m_wanted, &QLineEdit::textEdited, this, [this] { find(false, true); });
    connect(previous, &QToolButton::clicked, this, [this] { findNext(true); });
    connect(next, &QToolButton::clicked, this, [this] { findNext(false); });
    connect(close, &QToolButton::clicked, this, &FindBar::dismiss);
    connect(one, &QPushButton::clicked, this, &FindBar::replaceOne);
    connect(all, &QPushButton::clicked, this, &FindBar::replaceAll);
}

void FindBar::open(bool replacing)
{
    if (const Editor* editor = m_editor();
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

TextQuery FindBar::query() const
{
    return {m_wanted->text(), m_exactCase->isChecked(), m_wholeWords->isChecked(), m_pattern->isChecked()};
}

void FindBar::mark(const std::vector<TextMatch>& matches)
{
    Editor* editor = m_editor();
    editor->indicatorDefine(Editor::StraightBoxIndicator, matchIndicator);
    QColor colour = theme().colours().warning;
    colour.setAlpha(50);
    editor->setIndicatorForegroundColor(colour, matchIndicator);
    editor->setIndicatorOutlineColor(colour, matchIndicator);
    editor->clearIndicatorRange(0, 0, editor->lines(), 0, matchIndicator);
    editor->SendScintilla(Editor::SCI_SETINDICATORCURRENT, matchIndicator);
    for (const TextMatch& match : std::span(matches).first(std::min(matches.size(), maxMarked)))
        editor->SendScintilla(Editor::SCI_INDICATORFILLRANGE, match.from,
                              static_cast<long>(match.to - match.from));
}

std::optional<TextMatch> FindBar::find(bool backwards, bool fromSelectionStart)
{
    Editor* editor = m_editor();
    if (!editor)
        return std::nullopt;
    const std::vector<TextMatch> matches = findAll(editor->contents(), query());
    mark(isVisible() ? matches : std::vector<TextMatch>());
    if (matches.empty()) {
        const QRegularExpression expression = query().expression();
        m_outcome->setText(m_wanted->text().isEmpty() ? QString()
                           : expression.isValid()     ? tr("Not found")
                                                      : tr("Not a pattern"));
        m_outcome->setToolTip(plainToolTip(expression.isValid() ? QString() : expression.errorString()));
        return std::nullopt;
    }
    const auto from = static_cast<std::size_t>(editor->SendScintilla(
        fromSelectionStart ? Editor::SCI_GETSELECTIONSTART : Editor::SCI_GETSELECTIONEND));
    const auto next = static_cast<std::size_t>(std::ranges::lower_bound(matches, from, {}, &TextMatch::from) -
                                               matches.begin());
    const std::size_t chosen = (next + matches.size() - backwards) % matches.size();
    editor->SendScintilla(Editor::SCI_SETSEL, matches[chosen].from, static_cast<long>(matches[chosen].to));
    m_outcome->setText(
        tr("%L1 of %L2%3").arg(chosen + 1).arg(matches.size()).arg(matches.size() == maxMatches ? "+" : ""));
    return matches[chosen];
}

void FindBar::replaceOne()
{
    if (const std::optional<TextMatch> match = find(false, true)) {
        m_editor()->replaceSelectedText(replacementFor(*match, query(), m_replacement->text()));
        findNext(false);
    }
}

void FindBar::replaceAll()
{
    Editor* editor = m_editor();
    if (!find(false, true))
        return;
    const std::vector<TextMatch> matches = findAll(editor->contents(), query());
    editor->beginUndoAction();
    for (auto match = matches.rbegin(); match != matches.rend(); ++match) {
        editor->SendScintilla(Editor::SCI_SETSELECTION, match->from, static_cast<long>(match->to));
        editor->replaceSelectedText(replacementFor(*match, query(), m_replacement->text()));
    }
    editor->endUndoAction();
    m_outcome->setText(tr("%1 replaced").arg(matches.size()));
}

void FindBar::dismiss()
{
    hide();
    if (Editor* editor = m_editor()) {
        mark({});
        editor->setFocus();
    }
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
