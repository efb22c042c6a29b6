#include "ui/results/ArchitectureBox.h"

#include "ui/results/Pane.h"

#include <QComboBox>

namespace ks {

QComboBox* newArchitectureBox(Workspace& workspace)
{
    auto* box = new QComboBox;
    box->setAccessibleName(Pane::tr("Architecture"));
    box->setToolTip(Pane::tr("Compile for this architecture, which needs no such card"));
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    const auto show = [box, &workspace] {
        const std::optional<Target> target = workspace.devices.compiler();
        QStringList names = {target && target->device.address.onlyCompiles()
                                 ? Pane::tr("Default architecture")
                                 : Pane::tr("This device")};
        for (const DeviceCatalog::Entry& entry : workspace.catalog.entries()) {
            if (!target || entry.machine != target->machine)
                continue;
            for (const std::string& name : architecturesFor(workspace.devices.backend(), entry.survey.host))
                names << qt(name);
        }
        setItems(box, names);
        box->setCurrentIndex(std::max(box->findText(qt(workspace.inspector.architecture())), 0));
    };
    show();
    QObject::connect(&workspace.inspector, &Inspector::changed, box, show);
    QObject::connect(&workspace.catalog, &DeviceCatalog::changed, box, show);
    QObject::connect(box, &QComboBox::activated, box, [box, &workspace](int index) {
        workspace.inspector.setArchitecture(index > 0 ? box->currentText().toStdString() : "");
    });
    return box;
}

} // namespace ks
