#include "model/playground/DeviceChoice.h"

#include "engine/client/Engine.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/jobs/run/Inspect.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/plan/Configurations.h"
#include "model/QtText.h"

namespace ks {

DeviceChoice::DeviceChoice(DeviceCatalog& catalog, const CurrentExperiment& experiment)
    : m_catalog(catalog), m_experiment(experiment)
{
    connect(&catalog, &DeviceCatalog::changed, this, &DeviceChoice::changed);
    connect(&experiment, &CurrentExperiment::switched, this, &DeviceChoice::changed);
    connect(&experiment, &CurrentExperiment::edited, this, [this, known = defaultBackend]() mutable {
        if (std::exchange(known, backend()) != backend())
            emit changed();
    });
    connect(&m_patience, &QTimer::timeout, this, &DeviceChoice::changed);
    m_patience.setSingleShot(true);
    m_patience.start(3000);
}

Backend DeviceChoice::backend() const
{
    return m_experiment.experiment() ? backendOf(*m_experiment.experiment()) : defaultBackend;
}

std::vector<Target> DeviceChoice::candidates() const
{
    std::vector<Target> targets = m_catalog.targets();
    std::erase_if(targets, [wanted = backend()](const Target& target) {
        return target.device.address.backend() != wanted;
    });
    return targets;
}

std::vector<Target> DeviceChoice::targets() const
{
    if (m_all) {
        std::vector<Target> all = candidates();
        std::erase_if(all, [](const Target& target) { return target.device.type == DeviceType::Simulator; });
        if (!all.empty())
            return all;
    }
    if (const auto chosen = m_chosen.find(backend()); chosen != m_chosen.end()) {
        if (const auto target =
                m_catalog.targetAt(chosen->second.machine.get(), chosen->second.device.address))
            return {*target};
    }
    // A device that is unfit still gets the run, which then says what it lacks.
    for (const std::string& requirement :
         {m_experiment.experiment() ? m_experiment.experiment()->requirement : "", std::string()}) {
        if (const auto target = m_catalog.findTarget({m_selector, backend(), requirement}))
            return {*target};
    }
    return {};
}

std::optional<Target> DeviceChoice::compiler() const
{
    if (std::vector<Target> chosen = targets(); !chosen.empty())
        return std::move(chosen.front());
    if (factsOf(backend()).has(DriverId::Role::Compiler))
        return compileOnlyTarget(m_catalog.engine().machine(), backend());
    return std::nullopt;
}

bool DeviceChoice::isSettled() const
{
    return !m_catalog.isSurveying() ||
           ((m_chosen.contains(backend()) || !m_patience.isActive()) && !targets().empty());
}

void DeviceChoice::choose(const Target& target)
{
    m_all = false;
    m_chosen.insert_or_assign(target.device.address.backend(), target);
    emit changed();
}

void DeviceChoice::chooseAll()
{
    m_all = true;
    emit changed();
}

void DeviceChoice::setSelector(const std::string& selector)
{
    m_all = selector == "all";
    m_selector = m_all ? "" : selector;
    emit changed();
}

bool isSameTarget(const Target& a, const Target& b)
{
    return a.machine == b.machine && a.device.address == b.device.address;
}

QString targetTitle(const Target& target)
{
    const QString title = qt(target.device.name) + " · " + qt(factsOf(target.device).title);
    return target.machine->launcher().empty() ? title : qt(target.machine->launcher()) + " · " + title;
}

} // namespace ks
