#include "ui/editor/Picker.h"

#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QBoxLayout>
#include <QGraphicsDropShadowEffect>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QTreeWidget>

#include <map>

namespace ks {
namespace {

constexpr int maxChoices = 500, visibleChoices = 12;

/// Lower is closer. Nothing if the letters are not there.
std::optional<int> distanceOf(const QString& typed, const Picker::Choice& choice)
{
    if (const qsizetype at = choice.title.indexOf(typed, 0, Qt::CaseInsensitive); at >= 0)
        return at > 0;
    const QString all = choice.title + ' ' + choice.detail;
    if (all.contains(typed, Qt::CaseInsensitive))
        return 2;
    qsizetype at = 0;
    for (const QChar letter : typed) {
        if ((at = all.indexOf(letter, at, Qt::CaseInsensitive) + 1) == 0)
            return std::nullopt;
    }
    return 3;
}

} // namespace

Picker::Picker(QWidget* window, const QString& prompt, Source source, const QString& typed)
    : QFrame(window),
      m_source(std::move(source)),
      m_typed(new QLineEdit(typed)),
      m_list(new QTreeWidget),
      m_formerFocus(window->focusWidget())
{
    setFrameShape(QFrame::StyledPanel);
    putOnSurface(this);
    auto* shadow = new QGraphicsDropShadowEffect(this);
    shadow->setBlurRadius(28);
    shadow->setOffset(0, 6);
    shadow->setColor(QColor(0, 0, 0, 110));
    setGraphicsEffect(shadow);
    m_typed->setPlaceholderText(prompt);
    m_typed->setAccessibleName(prompt);
    m_typed->setObjectName("picker");
    m_typed->setTextMargins(4, 2, 0, 2);
    m_typed->installEventFilter(this);
    m_list->setObjectName("choices");
    m_list->setColumnCount(2);
    m_list->setHeaderHidden(true);
    m_list->setRootIsDecorated(false);
    m_list->setUniformRowHeights(true);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    newColumn(this, {m_typed, m_list}, 8, 6);
    connect(m_typed, &QLineEdit::textEdited, this, &Picker::refresh);
    connect(m_list, &QTreeWidget::itemClicked, this, [this] { finish(true); });
    refresh();
    show();
    m_typed->selectAll();
    m_typed->setFocus();
}

Picker::Source Picker::matching(std::vector<Choice> choices)
{
    return [choices = std::move(choices)](const QString& typed) {
        std::multimap<int, const Choice*> ranked;
        for (const Choice& choice : choices) {
            if (const std::optional<int> distance = distanceOf(typed.trimmed(), choice))
                ranked.emplace(*distance, &choice);
        }
        std::vector<Choice> found;
        for (const auto& [distance, choice] : ranked)
            found.push_back(*choice);
        return found;
    };
}

void Picker::refresh()
{
    m_choices = m_source(m_typed->text());
    m_choices.resize(std::min<std::size_t>(m_choices.size(), maxChoices));
    if (m_choices.empty())
        m_choices.push_back({tr("Nothing matches")});
    m_list->clear();
    for (const Choice& choice : m_choices) {
        auto* item = new QTreeWidgetItem(m_list, {choice.title, choice.detail});
        item->setForeground(1, theme().colours().muted);
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
        item->setDisabled(!choice.act);
    }
    m_list->setCurrentItem(m_list->topLevelItem(0));
    const int wide = std::min(640, parentWidget()->width() - 40);
    m_list->setColumnWidth(0, wide * 3 / 5);
    m_list->setFixedHeight(std::min(visibleChoices, m_list->topLevelItemCount()) * m_list->sizeHintForRow(0) +
                           2);
    layout()->activate();
    setGeometry((parentWidget()->width() - wide) / 2, 72, wide, sizeHint().height());
}

void Picker::finish(bool chooses)
{
    const int row = m_list->currentIndex().row();
    const std::function<void()> act =
        chooses && row >= 0 ? m_choices.at(static_cast<std::size_t>(row)).act : nullptr;
    if (chooses && !act)
        return;
    m_typed->removeEventFilter(this);
    if (m_formerFocus && m_typed->hasFocus())
        m_formerFocus->setFocus();
    hide();
    deleteLater();
    if (act)
        act();
}

bool Picker::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::FocusOut &&
        static_cast<QFocusEvent*>(event)->reason() != Qt::PopupFocusReason)
        finish(false);
    if (event->type() != QEvent::KeyPress)
        return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown)
        QCoreApplication::sendEvent(m_list, event);
    else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Escape)
        finish(key != Qt::Key_Escape);
    else
        return false;
    return true;
}

} // namespace ks
