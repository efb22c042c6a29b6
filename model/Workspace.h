// All that one window works with. Widgets ask it, and show what it holds.
#pragma once

#include "model/editor/CodeHelp.h"
#include "model/files/Recovery.h"
#include "model/playground/Debugger.h"
#include "model/playground/ExperimentActions.h"
#include "model/playground/Player.h"
#include "model/playground/Problems.h"
#include "model/playground/Profiler.h"
#include "model/results/BufferReader.h"

namespace ks {

class Workspace : public QObject {
    Q_OBJECT
public:
    Workspace();

    /// A kernel, an experiment, a header or a saved report. Never runs anything.
    void open(const std::string& path);
    /// Runs `action`; if that fails, says so through failed() and gives false.
    bool attempt(const std::function<void()>& action);
    /// The shown run as one self-contained page.
    void exportResult(const std::string& path);

    Backend language = defaultBackend; ///< Of a new kernel.
    Engine engine;
    Preferences preferences;
    DeviceCatalog catalog{engine};
    OpenFiles files;
    Recovery recovery{engine, files};
    CurrentExperiment experiment{files};
    History history{engine};
    DeviceChoice devices{catalog, experiment};
    Inspector inspector{engine, experiment, devices};
    Runner runner{engine, experiment, devices, history, preferences};
    Player player{engine, experiment, devices, history, runner, preferences};
    Problems problems{experiment, inspector, runner, history};
    LatestRun latestRun{experiment, runner, history};
    Profiler profiler{engine, experiment, latestRun, history, preferences};
    Debugger debugger{engine, experiment, latestRun, preferences};
    CodeHelp help{files, experiment, devices, inspector};
    BufferReader buffers{engine};
    BufferTable bufferTable{engine};
    ExperimentActions actions{*this};

signals:
    void opened();
    void failed(const ks::Error& error);
    /// A success to report in the status bar.
    void noted(const QString& message);

private:
    BackgroundJob m_exports{engine};
};

} // namespace ks
