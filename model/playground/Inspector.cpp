#include "model/playground/Inspector.h"

#include "engine/client/arguments/Guess.h"

namespace ks {

Inspector::Inspector(Engine& engine, CurrentExperiment& experiment, const DeviceChoice& devices)
    : m_experiment(experiment), m_devices(devices), m_job(engine)
{
    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &Inspector::inspect);
    connect(&experiment, &CurrentExperiment::edited, this, [this] { schedule(300); });
    connect(&devices, &DeviceChoice::changed, this, [this] { schedule(0); });
    connect(&experiment, &CurrentExperiment::switched, this, [this] {
        m_inspection = m_foreign = {};
        m_architecture.clear();
        schedule(0);
        emit changed();
    });
}

void Inspector::schedule(int delay)
{
    m_due = true;
    m_pause.start(delay);
}

void Inspector::setArchitecture(std::string architecture)
{
    m_architecture = std::move(architecture);
    m_foreign = {};
    schedule(0);
    emit changed();
}

void Inspector::setPaused(bool paused)
{
    if (std::exchange(m_paused, paused) && !m_pause.isActive())
        m_pause.start(0);
}

void Inspector::inspect()
{
    if (!m_due || m_working || m_paused || !m_devices.isSettled())
        return;
    m_due = false;
    const std::optional<Draft> draft = m_experiment.draft();
    const std::optional<Target> target = m_devices.compiler();
    if (!draft || !target) {
        emit changed();
        return;
    }
    m_working = true;
    m_job.start([this, draft, target, document = m_experiment.document(),
                 architecture = m_architecture](const std::stop_token& stop) {
        const Inspection foreign = architecture.empty()
                                       ? Inspection()
                                       : inspectExperiment(*target, *draft, {{}, false, architecture}, stop);
        return [this, document, architecture, foreign,
                inspection = inspectExperiment(*target, *draft, {}, stop)] {
            m_working = false;
            m_foreign = architecture == m_architecture ? foreign : m_foreign;
            if (document == m_experiment.document())
                accept(inspection);
            if (!m_pause.isActive())
                inspect();
        };
    });
}

void Inspector::accept(Inspection inspection)
{
    if (!inspection.built) {
        inspection.kernels = std::move(m_inspection.kernels);
        inspection.constants = std::move(m_inspection.constants);
        inspection.guessed = std::move(m_inspection.guessed);
    }
    if (inspection.files.empty())
        inspection.files = std::move(m_inspection.files);
    m_inspection = std::move(inspection);
    Value::Table arguments = m_inspection.guessed;
    std::erase_if(arguments, isLaunchKey);
    m_experiment.learn(m_inspection.files, std::move(arguments));
    emit changed();
}

} // namespace ks
