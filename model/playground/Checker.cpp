#include "model/playground/Checker.h"

#include "engine/client/jobs/check/Check.h"
#include "model/QtText.h"
#include "model/Workspace.h"

namespace ks {

Checker::Checker(Workspace& workspace) : m_workspace(workspace), m_job(workspace.engine)
{
    // Findings would point at the lines of a text that is gone.
    connect(&workspace.experiment, &CurrentExperiment::edited, this, [this] { setRunning(false); });
    connect(&workspace.experiment, &CurrentExperiment::switched, this, [this] { setRunning(false); });
}

void Checker::setRunning(bool running)
{
    m_job.stop();
    const std::vector<Target> targets = running ? m_workspace.devices.targets() : std::vector<Target>();
    const bool starts = !targets.empty() && m_workspace.experiment.draft() && !m_workspace.experiment.error();
    emit runningChanged(starts);
    if (running)
        emit m_workspace.noted(starts ? tr("Checking…")
                                      : tr("Checking needs a device and an experiment with no errors."));
    if (!starts)
        return;
    m_job.start([this, target = targets[0], draft = *m_workspace.experiment.draft(),
                 options = m_workspace.preferences.runOptions()](const std::stop_token& stop) {
        return [this, result = checkExperiment(target, draft, options, stop)] {
            std::vector<Diagnostic> findings = result.diagnostics;
            const QString verdict =
                result.error ? sentence(result.error->message) : tr("The check found no errors");
            findings.push_back(
                {result.error && result.diagnostics.empty() ? Severity::Error : Severity::Note,
                 {},
                 (result.method.empty() ? verdict : verdict + ". " + qt(result.method)).toStdString()});
            m_workspace.problems.setFindings(std::move(findings));
            emit m_workspace.noted(verdict);
            emit runningChanged(false);
        };
    });
}

} // namespace ks
