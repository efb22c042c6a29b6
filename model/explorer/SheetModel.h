// A sheet of properties as rows under their groups, with the items of a list below its row.
#pragma once

#include "engine/client/catalog/Sheet.h"
#include "model/explorer/OutlineModel.h"

namespace ks {

class SheetModel : public OutlineModel {
    Q_OBJECT

public:
    enum class CopyFormat { Text, Markdown, Json };

    using OutlineModel::OutlineModel;

    void setSheet(Sheet sheet);
    void setFilter(const SheetFilter& filter);
    bool isComparing() const { return m_whole.columns.size() > 1; }
    int shownRows() const;

    /// The rows of those indexes, a group standing for all its rows; with none, all that is shown.
    QString copyText(const QModelIndexList& indexes, CopyFormat format) const;

private:
    void update();

    Sheet m_whole, m_shown;
    SheetFilter m_filter;
};

} // namespace ks
