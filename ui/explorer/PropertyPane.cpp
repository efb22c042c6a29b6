#include "ui/explorer/PropertyPane.h"

#include "ui/explorer/OutlineView.h"
#include "ui/theme/Parts.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QCheckBox>
#include <QClipboard>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QStackedLayout>
#include <QToolButton>

namespace ks {

PropertyPane::PropertyPane()
    : m_model(new SheetModel(this)),
      m_view(new OutlineView(*m_model, tr("Properties"))),
      m_search(new QLineEdit),
      m_differences(new QCheckBox(tr("Differences only"))),
      m_empty(new EmptyPane(Icon::Search, {})),
      m_stack(new QStackedLayout),
      m_wholeRow(new Label)
{
    putOnSurface(this);
    m_view->setObjectName("properties");
    m_view->wrapText();
    m_search->setObjectName("propertySearch");
    m_search->setAccessibleName(tr("Search properties"));
    m_search->setPlaceholderText(tr("Search names, constants and values"));
    m_search->setClearButtonEnabled(true);
    m_search->addAction(icon(Icon::Search, Tone::Muted), QLineEdit::LeadingPosition);
    m_differences->setObjectName("differencesOnly");

    using Format = SheetModel::CopyFormat;
    for (const auto& [text, format] :
         {std::pair(tr("Copy as Text"), Format::Text), std::pair(tr("Copy as Markdown"), Format::Markdown),
          std::pair(tr("Copy as JSON"), Format::Json)}) {
        auto* action = new QAction(icon(Icon::Copy), text, this);
        connect(action, &QAction::triggered, this, [this, chosen = format] {
            QApplication::clipboard()->setText(
                m_model->copyText(m_view->selectionModel()->selectedRows(), chosen));
        });
        m_copyActions << action;
    }
    m_copyActions.front()->setShortcut(QKeySequence::Copy);
    m_copyActions.front()->setShortcutContext(Qt::WidgetShortcut);
    m_view->addActions(m_copyActions);
    QToolButton* copy = newToolButton(Icon::Copy, tr("Copy the selected rows, or all"));
    copy->setMenu(new QMenu(copy));
    copy->menu()->addActions(m_copyActions);
    copy->setPopupMode(QToolButton::InstantPopup);

    m_stack->addWidget(m_view);
    m_stack->addWidget(m_empty);
    m_wholeRow->setObjectName("wholeRow");
    m_wholeRow->setWordWrap(true);
    m_wholeRow->setContentsMargins(10, 6, 10, 6);
    m_wholeRow->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_wholeRow->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_wholeRow->setBackgroundRole(QPalette::Window);
    m_wholeRow->setAutoFillBackground(true);
    m_wholeRow->hide();
    newColumn(this, {newRow({m_search, m_differences, copy}, 8), m_wholeRow})->insertLayout(1, m_stack, 1);
    connect(m_view->selectionModel(), &QItemSelectionModel::currentChanged, this,
            &PropertyPane::showCurrentRow);
    connect(m_search, &QLineEdit::textChanged, this, &PropertyPane::applyFilter);
    connect(m_differences, &QCheckBox::toggled, this, &PropertyPane::applyFilter);
    connect(m_model, &SheetModel::modelReset, this, &PropertyPane::sizeColumns);
}

void PropertyPane::setSheet(Sheet sheet, Sheet within)
{
    m_own = std::move(sheet);
    m_within = std::move(within);
    m_showsWithin = false;
    m_model->setSheet(m_own);
    widenSearch();
    showState();
}

void PropertyPane::widenSearch()
{
    m_showsWithin = m_model->shownRows() == 0 && !m_within.columns.empty() && !m_search->text().isEmpty();
    if (m_showsWithin)
        m_model->setSheet(m_within);
}

void PropertyPane::reveal(const QString& key)
{
    QModelIndex found = m_model->child(key);
    for (int group = 0; group < m_model->rowCount() && !found.isValid(); ++group)
        found = m_model->child(key, m_model->index(group, 0));
    if (!found.isValid())
        return;
    m_view->setCurrentIndex(found);
    m_view->scrollTo(found,
                     found.parent().isValid() ? QTreeView::PositionAtCenter : QTreeView::PositionAtTop);
}

void PropertyPane::startSearch()
{
    m_search->setFocus();
    m_search->selectAll();
}

void PropertyPane::applyFilter()
{
    m_model->setFilter({m_search->text().toStdString(), m_differences->isChecked()});
    if (m_showsWithin)
        m_model->setSheet(m_own);
    widenSearch();
    showState();
}

void PropertyPane::showState()
{
    m_differences->setVisible(m_model->isComparing());
    if (!m_search->text().trimmed().isEmpty())
        m_empty->setAdvice(tr("No property matches “%1”.").arg(m_search->text()));
    else
        m_empty->setAdvice(m_model->isComparing() && m_differences->isChecked()
                               ? tr("They agree in every property.")
                               : tr("There are no properties to show."));
    m_stack->setCurrentIndex(m_model->shownRows() > 0 ? 0 : 1);
    showCurrentRow();
}

/// Below the table, the current row has more room, and its text can be selected.
void PropertyPane::showCurrentRow()
{
    const QModelIndex current = m_view->currentIndex();
    QStringList texts;
    for (int column = 0; current.parent().isValid() && column < m_model->columnCount(); ++column)
        texts << current.siblingAtColumn(column).data().toString();
    texts.removeAll(QString());
    m_wholeRow->setTextOrHide(texts.join("  ·  "));
}

void PropertyPane::sizeColumns()
{
    const int letter = fontMetrics().averageCharWidth();
    constexpr int meaningColumn = 3;
    const std::vector<int> single = {36, 32, 19, 62, 34};
    m_view->header()->setSectionResizeMode(QHeaderView::Interactive);
    m_view->header()->setStretchLastSection(m_model->isComparing());
    for (int column = 0; column < m_model->columnCount(); ++column)
        m_view->setColumnWidth(column, letter * (m_model->isComparing()
                                                     ? (column > 0 && m_model->columnCount() == 3 ? 55 : 42)
                                                     : single.at(static_cast<std::size_t>(column))));
    if (!m_model->isComparing() && m_model->columnCount() > meaningColumn)
        m_view->header()->setSectionResizeMode(meaningColumn, QHeaderView::Stretch);
    m_view->header()->setTextElideMode(Qt::ElideRight);
}

} // namespace ks
