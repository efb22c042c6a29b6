// The splitters of a page, whose positions the window remembers.
#pragma once

#include <QList>

class QSplitter;

namespace ks {

/// Each with the shares that its panes have at first.
using SplitterShares = QList<std::pair<QSplitter*, QList<int>>>;

} // namespace ks
