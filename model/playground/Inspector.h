// Compiles the current experiment as it is typed, without running it: errors, signatures and generated code.
#pragma once

#include "engine/client/jobs/run/Inspect.h"
#include "model/BackgroundJob.h"
#include "model/playground/DeviceChoice.h"

namespace ks {

class Inspector : public QObject {
    Q_OBJECT
public:
    Inspector(Engine& engine, CurrentExperiment& experiment, const DeviceChoice& devices);

    /// The errors are those of the latest text; the kernels, those of the latest that compiled.
    const Inspection& inspection() const { return m_inspection; }
    /// The same for the chosen architecture, which Resources and Code show.
    const Inspection& forArchitecture() const { return m_architecture.empty() ? m_inspection : m_foreign; }
    /// Empty for the device's own.
    void setArchitecture(std::string architecture);
    const std::string& architecture() const { return m_architecture; }
    /// Whether it is of the text as it stands.
    bool isCurrent() const { return !m_due && !m_working; }

    /// While a run compiles the same text, a second compiler would only slow it.
    void setPaused(bool paused);

signals:
    void changed();

private:
    void schedule(int delay);
    void inspect();
    void accept(Inspection inspection);

    CurrentExperiment& m_experiment;
    const DeviceChoice& m_devices;
    Inspection m_inspection, m_foreign;
    std::string m_architecture;
    QTimer m_pause;
    bool m_due = false, m_working = false, m_paused = false;
    BackgroundJob m_job;
};

} // namespace ks
