// A view of the shown run, which does its work only while it is in sight.
#pragma once

#include "model/Workspace.h"
#include "ui/theme/Parts.h"

class QComboBox;
class QStackedLayout;

namespace ks {

class Pane : public QWidget {
    Q_OBJECT
public:
    Pane(Workspace& workspace, Icon picture);

protected:
    /// Called once, when there is first something to show.
    virtual QWidget* createContent() = 0;
    /// What to do next, while there is nothing to show; otherwise empty.
    virtual QString advice() const = 0;
    virtual void refresh() = 0;

    void invalidate();
    void showEvent(QShowEvent* event) override;
    /// A choice that refreshes the pane when the user makes it.
    QComboBox* newChoice(const QString& name, const QStringList& items = {});

    Workspace& m_workspace;

private:
    QStackedLayout* m_stack;
    EmptyPane* m_empty;
};

/// Keeps the current item if it is still there. True if the items changed.
bool setItems(QComboBox* box, const QStringList& items);
/// Names and values in two columns, which can be selected and copied.
QLabel* newFactsLabel();
void showFacts(QLabel* label, const std::vector<std::pair<std::string, std::string>>& facts);

} // namespace ks
