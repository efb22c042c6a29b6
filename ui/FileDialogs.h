// Asks which file to read or write.
#pragma once

#include <QString>
#include <functional>

class QWidget;

namespace ks {

/// Empty if the user cancels. A name with no ending gets that of the chosen filter, as in "Table (*.csv)".
QString askSavePath(QWidget* parent, const QString& title, const QString& name, const QString& filters);

/// Returns at once; `chosen` is not called if the user cancels.
void askOpenPath(QWidget* parent, const QString& title, const QString& filters,
                 const std::function<void(const QString&)>& chosen);

/// "*.toml *.cl *.cu …", for a dialog's filter.
QString kernelPatterns();

} // namespace ks
