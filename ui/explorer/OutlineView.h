// Shows an OutlineModel with the theme's icons and colours.
#pragma once

#include <QTreeView>

namespace ks {

class OutlineModel;

class OutlineView : public QTreeView {
    Q_OBJECT

public:
    /// Groups, machines and platforms open as they appear.
    OutlineView(OutlineModel& model, const QString& accessibleName);

    /// Rows then grow to a few lines, where their text needs that.
    void wrapText();
    void reset() override;

protected:
    void rowsInserted(const QModelIndex& parent, int first, int last) override;

private:
    void open(const QModelIndex& parent, int first, int last);
};

} // namespace ks
