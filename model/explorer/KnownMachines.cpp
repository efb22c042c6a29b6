#include "model/explorer/KnownMachines.h"

#include "engine/client/machines/Launchers.h"
#include "model/QtText.h"

#include <QSettings>
#include <QStandardPaths>

#include <algorithm>

namespace ks {
namespace {

QSettings machineSettings()
{
    return {QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) +
                "/kernelscope/machines.ini",
            QSettings::IniFormat};
}

bool storeMachines(const std::vector<KnownMachine>& machines)
{
    QSettings settings = machineSettings();
    settings.setValue("format", 1);
    settings.remove("machines");
    settings.beginWriteArray("machines");
    for (int index = 0; const KnownMachine& machine : machines) {
        settings.setArrayIndex(index++);
        settings.setValue("launcher", qt(machine.launcher));
        settings.setValue("connectAtStart", machine.connectsAtStart);
    }
    settings.endArray();
    settings.sync();
    return settings.status() == QSettings::NoError;
}

} // namespace

std::vector<KnownMachine> knownMachines()
{
    QSettings settings = machineSettings();
    std::vector<KnownMachine> machines;
    const int count = std::min(settings.beginReadArray("machines"), static_cast<int>(maxMachines));
    for (int index = 0; index < count; ++index) {
        settings.setArrayIndex(index);
        // In a file that was edited by hand, commas without quotes make a list.
        const QString launcher = settings.value("launcher").toStringList().join(',').trimmed();
        if (!launcher.isEmpty())
            machines.push_back({launcher.toStdString(), settings.value("connectAtStart").toBool()});
    }
    return machines;
}

bool keepMachine(const KnownMachine& machine)
{
    std::vector<KnownMachine> machines = knownMachines();
    const auto known = std::ranges::find(machines, machine.launcher, &KnownMachine::launcher);
    (known == machines.end() ? machines.emplace_back() : *known) = machine;
    return storeMachines(machines);
}

void forgetMachine(const std::string& launcher)
{
    std::vector<KnownMachine> machines = knownMachines();
    if (std::erase_if(machines, [&](const KnownMachine& machine) { return machine.launcher == launcher; }) >
        0)
        storeMachines(machines);
}

} // namespace ks
