#include "model/CommandText.h"

#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/experiment/TomlReader.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "model/QtText.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace ks {
namespace {

QString quoted(QString word)
{
    static const QRegularExpression plain(R"(\A[A-Za-z0-9_./:=,+-]+\z)");
    return plain.match(word).hasMatch() ? word : '\'' + word.replace('\'', R"('\'')") + '\'';
}

QString commandLine(QStringList words)
{
    std::ranges::transform(words, words.begin(), quoted);
    return "kernelscope " + words.join(' ');
}

QString launcherOf(const Machine& machine)
{
    return machine.launcher().empty() ? "local" : qt(machine.launcher());
}

QStringList viaFlags(QStringList launchers)
{
    launchers.removeDuplicates();
    QStringList flags;
    for (const QString& launcher : launchers == QStringList{"local"} ? QStringList() : launchers)
        flags << "--via" << launcher;
    return flags;
}

QString compareCommand(std::span<const TreePlace> devices)
{
    QStringList words = {"compare"}, launchers;
    for (const TreePlace& place : devices) {
        if (place.entry->machine)
            launchers << launcherOf(*place.entry->machine);
    }
    const QStringList via = viaFlags(launchers);
    for (const TreePlace& place : devices) {
        const DeviceCatalog::Entry& entry = *place.entry;
        words << (!entry.machine  ? qt(entry.file) + '#'
                  : via.isEmpty() ? QString()
                                  : launcherOf(*entry.machine) + '#') +
                     qt(place.device->id);
    }
    return commandLine(words + via);
}

/// False if more than [args] has changed.
bool appendChanges(QStringList& words, const CurrentExperiment& experiment)
{
    const Document& document = *experiment.document();
    try {
        std::string patched = document.state().saved;
        const Value saved = readToml(patched, "");
        for (const auto& [name, value] : experiment.experiment()->args) {
            const Value* before = findValue(saved, {"args", name});
            if (before && tomlText(*before) == tomlText(value))
                continue;
            words << "--set" << qt(concat(name, '=', value.text() ? *value.text() : tomlText(value)));
            patched = withSetting(patched, {"args", name}, value);
        }
        return tomlText(readToml(patched, "")) == tomlText(*experiment.root());
    } catch (const Failure&) {
        return false;
    }
}

} // namespace

CommandText playgroundCommand(const Workspace& workspace)
{
    const RecordPointer& shown = workspace.history.shown();
    const bool isPlainRun =
        shown && shown->kind == RunRecord::Kind::Run && workspace.history.shownResult()->variations.empty();
    const QString verb = shown && shown->kind == RunRecord::Kind::Tuning           ? "tune"
                         : workspace.debugger.hasSteps() && (!shown || isPlainRun) ? "trace"
                         : workspace.profiler.isOn() && isPlainRun                 ? "profile"
                                                                                   : "run";
    const CurrentExperiment& experiment = workspace.experiment;
    if (!experiment.draft())
        return {{}, false};
    const Document& document = *experiment.document();
    const QString file =
        qt(document.home() == Document::Home::Planned ? experiment.experiment()->sources.front()
                                                      : document.path());
    QStringList words = {verb, file};
    if (verb == "trace") {
        const WorkItem& item = workspace.debugger.trace()->item;
        words << "--item" << qt(join(item.id, ","));
        if (item.launch > 0 || item.iteration > 0)
            words << "--launch" << QString::number(item.launch + 1) << "--iteration"
                  << QString::number(item.iteration);
    }
    if (const std::vector<Target> targets = workspace.devices.targets(); !targets.empty()) {
        words << "--device" << (workspace.devices.isAll() ? "all" : qt(targets.front().device.id));
        words << viaFlags({launcherOf(*targets.front().machine)});
    }
    const RunOptions options = workspace.preferences.runOptions();
    for (const auto& [flag, member] : {std::pair("--timeout", &RunOptions::timeout),
                                       {"--sample-time", &RunOptions::budget},
                                       {"--precision", &RunOptions::precision}}) {
        if (options.*member != RunOptions().*member)
            words << flag << QString::number(options.*member);
    }
    if (shown && !shown->candidate.empty())
        words << "--baseline" << qt(shown->candidate);
    for (const Variation& variation :
         shown ? workspace.history.shownResult()->variations : std::vector<Variation>())
        words << "--vary" << qt(variation.name);
    if (options.cold)
        words << "--cold";
    if (options.backToBack && verb == "run")
        words << "--back-to-back";
    const bool complete = appendChanges(words, experiment) && QFileInfo::exists(file) &&
                          std::ranges::none_of(workspace.files.sourcesOf(&document), &Document::isModified);
    if (!shown || shown->kind != RunRecord::Kind::Comparison)
        return {commandLine(words), complete};
    // A pinned run is no file, and --set would change the baseline too.
    return {commandLine(words), complete && !shown->candidate.empty() &&
                                    std::ranges::none_of(workspace.files.documents(), &Document::isModified)};
}

QString devicesCommand(std::vector<TreePlace> places)
{
    if (std::ranges::any_of(places, &TreePlace::device))
        std::erase_if(places, [](const TreePlace& place) { return !place.device; });
    if (places.size() > 1 && places[0].device)
        return compareCommand(std::span(places).first(2));
    QStringList words = {"devices"};
    if (!places.empty()) {
        const DeviceCatalog::Entry& entry = *places[0].entry;
        if (places[0].device)
            words << "--device" << qt(places[0].device->id);
        words << (entry.machine ? viaFlags({launcherOf(*entry.machine)})
                                : QStringList{"--from", qt(entry.file)});
    }
    return commandLine(words);
}

QString doctorCommand(const DeviceCatalog& catalog)
{
    QStringList launchers;
    for (const DeviceCatalog::Entry& entry : catalog.entries()) {
        if (entry.machine)
            launchers << launcherOf(*entry.machine);
    }
    return commandLine(QStringList{"doctor"} + viaFlags(launchers));
}

QString benchCommand(const Target& target)
{
    return commandLine(QStringList{"bench", "--device", qt(target.device.id)} +
                       viaFlags({launcherOf(*target.machine)}));
}

} // namespace ks
