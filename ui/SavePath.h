// Asks where to write a file.
#pragma once

#include <QString>

class QWidget;

namespace ks {

/// Empty if the user cancels. A name with no ending gets that of the chosen filter, as in "Table (*.csv)".
QString askSavePath(QWidget* parent, const QString& title, const QString& name, const QString& filters);

} // namespace ks
