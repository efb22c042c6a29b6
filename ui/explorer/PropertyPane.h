// A searchable table of properties, of one subject or of several side by side.
#pragma once

#include "model/explorer/SheetModel.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;
class QStackedLayout;

namespace ks {

class EmptyPane;
class Label;
class OutlineView;

class PropertyPane : public QWidget {
    Q_OBJECT

public:
    PropertyPane();

    /// A search that finds nothing in the sheet shows what it finds in `within`.
    void setSheet(Sheet sheet, Sheet within = {});
    /// Scrolls to the group or the property with that key.
    void reveal(const QString& key);
    void startSearch();
    /// As text, as Markdown and as JSON.
    const QList<QAction*>& copyActions() const { return m_copyActions; }

private:
    void applyFilter();
    void widenSearch();
    void showState();
    void sizeColumns();
    void showCurrentRow();

    Sheet m_own, m_within;
    bool m_showsWithin = false;
    SheetModel* m_model;
    OutlineView* m_view;
    QLineEdit* m_search;
    QCheckBox* m_differences;
    EmptyPane* m_empty;
    QStackedLayout* m_stack;
    Label* m_wholeRow;
    QList<QAction*> m_copyActions;
};

} // namespace ks
