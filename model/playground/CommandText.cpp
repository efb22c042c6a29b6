#include "model/playground/CommandText.h"

#include "engine/Machine.h"
#include "engine/core/Text.h"
#include "engine/experiment/TomlPatch.h"
#include "engine/experiment/TomlReader.h"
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

CommandText commandText(const Workspace& workspace, const QString& verb)
{
    const CurrentExperiment& experiment = workspace.experiment;
    if (!experiment.draft())
        return {{}, false};
    const Document& document = *experiment.document();
    const QString file =
        qt(document.home() == Document::Home::Planned ? experiment.experiment()->sources.front()
                                                      : document.path());
    QStringList words = {"kernelscope", verb, file};
    if (const std::vector<Target> targets = workspace.devices.targets(); !targets.empty()) {
        words << "--device" << (workspace.devices.isAll() ? "all" : qt(targets.front().device.id));
        if (!targets.front().machine->launcher().empty())
            words << "--via" << qt(targets.front().machine->launcher());
    }
    const RunOptions options = workspace.preferences.runOptions();
    if (options.timeout != RunOptions().timeout)
        words << "--timeout" << QString::number(options.timeout);
    if (options.cold)
        words << "--cold";
    if (options.backToBack && verb == "run")
        words << "--back-to-back";
    const bool complete = appendChanges(words, experiment) && QFileInfo::exists(file) &&
                          std::ranges::none_of(workspace.files.sourcesOf(&document), &Document::isModified);
    std::ranges::transform(words, words.begin(), quoted);
    return {words.join(' '), complete};
}

} // namespace ks
