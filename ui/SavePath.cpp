#include "ui/SavePath.h"

#include <QFileDialog>

namespace ks {

QString askSavePath(QWidget* parent, const QString& title, const QString& name, const QString& filters)
{
    // The dialog adds the ending itself, so that it asks before it replaces that file.
    QFileDialog dialog(parent, title, {}, filters);
    const auto takeEnding = [&](const QString& filter) {
        dialog.setDefaultSuffix(filter.section("*.", 1, 1).section(')', 0, 0));
    };
    takeEnding(filters);
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, takeEnding);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.selectFile(name);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

} // namespace ks
