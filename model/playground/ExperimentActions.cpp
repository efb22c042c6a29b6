#include "model/playground/ExperimentActions.h"

#include "engine/client/arguments/Guess.h"
#include "engine/client/jobs/capture/Attaching.h"
#include "engine/client/jobs/export/Export.h"
#include "engine/client/python/Skeleton.h"
#include "engine/common/device/BackendFacts.h"
#include "model/QtText.h"
#include "model/Workspace.h"

#include <filesystem>

namespace ks {

ExperimentActions::ExperimentActions(Workspace& workspace) : m_workspace(workspace), m_job(workspace.engine)
{
    connect(&m_job, &BackgroundJob::failed, &workspace, &Workspace::failed);
}

bool ExperimentActions::isReady()
{
    const bool ready = m_workspace.experiment.draft() && m_workspace.devices.compiler();
    if (!ready)
        emit m_workspace.noted(tr("That needs a device and an experiment with no errors."));
    return ready;
}

void ExperimentActions::addPythonReference()
{
    if (!isReady())
        return;
    const Draft draft = *m_workspace.experiment.draft();
    const std::string stated = draft.experiment.python;
    std::error_code absent;
    if (!stated.empty() && (m_workspace.files.find(stated) || std::filesystem::exists(stated, absent))) {
        m_workspace.attempt([&] { m_workspace.files.show(stated); });
        return;
    }
    Draft without = draft;
    without.experiment.python.clear();
    m_job.start([this, without, stated, target = *m_workspace.devices.compiler(),
                 owner = m_workspace.experiment.document()](const std::stop_token& stop) {
        const Inspection inspection = inspectExperiment(target, without, {}, stop);
        Value::Table guessed = inspection.guessed;
        std::erase_if(guessed, isLaunchKey);
        return [this, stated, owner,
                text = python::skeletonFor(without.experiment, inspection.kernels, guessed)] {
            if (owner != m_workspace.experiment.document())
                return;
            OpenFiles& files = m_workspace.files;
            const std::string path = stated.empty() ? files.freePathBeside(*owner, ".py") : stated;
            Document* script = files.add(
                {path, files.needsName(owner) ? Document::Home::Unplaced : Document::Home::Planned, text});
            m_workspace.experiment.set({"python"}, Value{m_workspace.experiment.relativePath(path)});
            files.setCurrent(script);
        };
    });
}

bool ExperimentActions::isBinary() const
{
    const std::optional<Experiment>& experiment = m_workspace.experiment.experiment();
    return m_workspace.experiment.document() && experiment && isPrecompiledFile(experiment->sources.at(0));
}

void ExperimentActions::attachSource(const std::string& path)
{
    if (!isReady())
        return;
    Document* owner = m_workspace.experiment.document();
    m_job.start([this, owner, path, draft = *m_workspace.experiment.draft(), before = owner->text(),
                 target = *m_workspace.devices.compiler(),
                 stated = m_workspace.experiment.relativePath(path)](const std::stop_token& stop) {
        return [this, owner, path, before, after = withAttachedSource(target, draft, before, stated, stop)] {
            if (owner != m_workspace.experiment.document() || owner->text() != before)
                return emit m_workspace.noted(
                    tr("The experiment was edited meanwhile, so the source is not attached."));
            owner->change(after);
            m_workspace.attempt([&] { m_workspace.files.show(path); });
            emit m_workspace.noted(
                tr("Attached %1; Run shows whether it gives the same results.").arg(fileNameOf(path)));
        };
    });
}

void ExperimentActions::exportProgram(const std::string& path)
{
    if (!isReady())
        return;
    const Draft draft = *m_workspace.experiment.draft();
    RunOptions options = m_workspace.preferences.runOptions();
    const History& history = m_workspace.history;
    if (history.shown() && ranWith(*history.shown(), m_workspace.experiment.texts()))
        options.config = history.shownResult()->config;
    emit m_workspace.noted(tr("Exporting…"));
    m_job.start([this, path, draft, options,
                 target = *m_workspace.devices.compiler()](const std::stop_token& stop) {
        const ExportedProgram exported = ks::exportProgram(target, draft, options, path, stop);
        if (exported.findings.error)
            throw Failure(*exported.findings.error);
        return [this, path, exported] {
            emit m_workspace.noted((exported.verifies
                                        ? tr("Exported %1, with the function %2")
                                        : tr("Exported %1, with the function %2; it has nothing to verify"))
                                       .arg(qt(path), qt(exported.function)));
        };
    });
}

} // namespace ks
