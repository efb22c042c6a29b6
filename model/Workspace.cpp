#include "model/Workspace.h"

#include "engine/client/files/Files.h"
#include "engine/client/report/ProfileReport.h"
#include "engine/client/report/ResultPage.h"
#include "engine/common/base/Text.h"
#include "model/QtText.h"

namespace ks {

Workspace::Workspace()
{
    const auto followPreferences = [this] {
        catalog.setDriverTimeout(preferences.value(Preferences::Key::DriverTimeout).toDouble());
    };
    followPreferences();
    connect(&preferences, &Preferences::changed, this, followPreferences);
    connect(&recovery, &Recovery::failed, this, &Workspace::failed);
    connect(&help, &CodeHelp::noted, this, &Workspace::noted);
    connect(&history, &History::failed, this, &Workspace::failed);
    connect(&m_exports, &BackgroundJob::failed, this, &Workspace::failed);
    connect(&buffers, &BufferReader::saveFailed, this, &Workspace::failed);
    connect(&buffers, &BufferReader::saved, this,
            [this](const QString& path) { emit noted(tr("Saved %1").arg(path)); });
    connect(&files, &OpenFiles::experimentMoved, &history, &History::moveExperiment);
    connect(&experiment, &CurrentExperiment::switched, this,
            [this] { history.setExperiment(experiment.document() ? experiment.document()->path() : ""); });
    connect(&runner, &Runner::stateChanged, this, [this] {
        inspector.setPaused(runner.isStarting() && runner.phase() != Activity::Running && !runner.isTuning());
    });
}

bool Workspace::attempt(const std::function<void()>& action)
{
    try {
        action();
        return true;
    } catch (const std::exception&) {
        emit failed(currentError());
        return false;
    }
}

void Workspace::open(const std::string& path)
{
    if (contains(" .json .txt .log ", concat(' ', extensionOf(path), ' ')))
        return catalog.openReport(absolutePath(path));
    if (!attempt([&] { files.open(path); }))
        return;
    if (!files.needsName(files.current()))
        preferences.addRecentFile(qt(absolutePath(path)));
    emit opened();
}

void Workspace::exportResult(const std::string& path)
{
    std::vector<RunResult> results = history.shown()->results;
    std::vector<HtmlSection> sections;
    if (const auto run = profiler.of(*history.shown(), *history.shownResult())) {
        results[history.shownResultIndex()] = run->subject.result;
        sections.push_back(
            profileSection(run->profile, run->subject.texts, run->subject.draft.experiment.folder));
        const RecordPointer other = history.reference();
        if (const auto before =
                other ? profiler.of(*other, counterpartIn(*other, run->subject.result)) : nullptr)
            sections.push_back({"changes", concat("Counts against run ", other->number),
                                htmlTable({"Count", "Before", "After", "Change"},
                                          profileChanges(before->profile, run->profile))});
    }
    m_exports.insist([this, path, record = history.shown(), results, sections](const std::stop_token&) {
        std::map<std::string, std::string> sources;
        for (const auto& [file, text] : record->texts)
            sources[fileNameOf(file).toStdString()] = text;
        writeFile(path, resultPage(results, sources, sections));
        return [this, path] { emit noted(tr("Exported %1").arg(qt(path))); };
    });
}

} // namespace ks
