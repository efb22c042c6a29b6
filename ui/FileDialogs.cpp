#include "ui/FileDialogs.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"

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

void askOpenPath(QWidget* parent, const QString& title, const QString& filters,
                 const std::function<void(const QString&)>& chosen)
{
    auto* dialog = new QFileDialog(parent, title, {}, filters);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

QString kernelPatterns()
{
    return QString::fromStdString("*.toml *" + join(kernelExtensions(), " *"));
}

} // namespace ks
