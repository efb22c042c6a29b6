#include "engine/client/jobs/draft/Drafting.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/experiment/TomlReader.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/run/Preparation.h"
#include "engine/common/base/Text.h"

#include <algorithm>
#include <filesystem>

namespace ks {
namespace {

/// Names come from a kernel's source, and must not end the comment that they stand in.
std::string commentLine(std::string text)
{
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
    return concat("# ", text, '\n');
}

class DraftWriter {
public:
    DraftWriter(const Draft& draft, const Preparation& prepared)
        : m_experiment(prepared.spec.experiment), m_prepared(prepared)
    {
        m_toml = draft.experiment.path.empty() ? "format = 1\n"
                                               : readText(draft.experiment.path, maxExperimentBytes);
        m_original = readToml(m_toml, draft.experiment.path);
    }

    /// Its paths start from the experiment's folder.
    std::string write()
    {
        writeBuild();
        for (const Setting& entry : m_experiment.args)
            put({"args", entry.name}, entry.value, commentOn(entry.name));
        for (std::size_t k = 0; k < m_experiment.launches.size(); ++k)
            writeLaunch("launch", k, m_experiment.launches[k], m_prepared.spec.launches.at(k).kernel.name);
        for (std::size_t k = 0; k < m_experiment.references.size(); ++k)
            writeLaunch("reference", k, m_experiment.references[k], "");
        std::vector<TomlItem> items = outlineToml(m_toml, "");
        for (auto item = items.rbegin(); item != items.rend(); ++item) {
            const auto comment = m_comments.find(item->path);
            if (comment != m_comments.end() && item->kind != TomlItem::Kind::Member)
                m_toml.insert(item->begin, commentLine(comment->second));
        }
        return m_toml;
    }

private:
    std::string relative(const std::string& path) const
    {
        const std::string near = std::filesystem::path(path).lexically_relative(m_experiment.folder);
        return near.empty() ? path : near;
    }

    void put(const KeyPath& path, const Value& value, const std::string& comment = {})
    {
        const Value* stated = findValue(m_original, path);
        if (stated && tomlText(*stated) == tomlText(value))
            return;
        m_toml = withSetting(m_toml, path, value);
        if (!comment.empty())
            m_comments[path] = comment;
    }

    std::string commentOn(const std::string& name) const
    {
        const Guesses& guesses = m_prepared.guesses;
        if (const auto doubt = std::ranges::find(guesses.unresolved, name, &Doubt::name);
            doubt != guesses.unresolved.end())
            return concat("Unresolved: ", doubt->reason, '.');
        const auto reason = guesses.reasons.find(name);
        return reason == guesses.reasons.end() ? "" : concat("Guessed: ", reason->second, '.');
    }

    void writeBuild()
    {
        if (!findValue(m_original, {"source"}))
            put({"source"}, {relative(m_experiment.sources.at(0))});
        std::string options = m_experiment.options;
        for (const std::string& folder : m_experiment.includeDirs)
            options += concat(options.empty() ? "" : " ", "-I '", replaced(folder, "'", "'\\''"), '\'');
        if (!options.empty())
            put({"options"}, {options});
        for (const auto& [section, table] :
             {std::pair("defines", &m_experiment.defines), std::pair("tune", &m_experiment.tunables),
              std::pair("sweep", &m_experiment.sweep)}) {
            for (const Setting& setting : *table)
                put({section, setting.name}, setting.value);
        }
        for (const Setting& macro : m_prepared.result.guessedMacros) {
            const bool isUnresolved = std::ranges::count(m_prepared.result.unresolved, macro.name) > 0;
            put({"defines", macro.name}, macro.value,
                concat(isUnresolved ? "Unresolved" : "Guessed",
                       ": the source needs this macro, and nothing defines it."));
        }
    }

    void writeLaunch(const std::string& section, std::size_t index, const LaunchSpec& launch,
                     const std::string& kernel)
    {
        const Value* stated = findValue(m_original, {section});
        const auto pathOf = [&](const std::string& key) {
            return stated && stated->table() ? KeyPath{section, key} : KeyPath{section, concat(index), key};
        };
        const auto putKey = [&](const std::string& key, const Value& value) {
            put(pathOf(key), value, commentOn(concat(section, '.', index, '.', key)));
        };
        if (!launch.kernel.empty() || !kernel.empty())
            putKey("kernel", {launch.kernel.empty() ? kernel : launch.kernel});
        for (const auto& [key, sizes] :
             {std::pair("global", &launch.global), std::pair("grid", &launch.grid),
              std::pair("local", &launch.local), std::pair("block", &launch.block)}) {
            if (sizes->empty())
                m_toml = withoutSetting(m_toml, pathOf(key));
            else
                putKey(key, sizes->size() == 1 ? sizes->front() : Value{*sizes});
        }
        if (launch.shared)
            putKey("shared", *launch.shared);
        if (launch.cooperative)
            putKey("cooperative", {"true"});
        if (!launch.args.empty())
            putKey("args", {launch.args});
    }

    const Experiment& m_experiment;
    const Preparation& m_prepared;
    std::string m_toml;
    Value m_original;
    std::map<KeyPath, std::string> m_comments;
};

} // namespace

DraftedExperiment draftExperiment(const Target& target, Draft draft, const std::string& path,
                                  const std::stop_token& stop)
{
    const Compiler compiler(target, stop);
    const auto prepare = [&] { return prepareRun(draft, {.readsFiles = false}, compiler); };
    Preparation prepared = prepare();
    std::string heading;
    if (const std::vector<std::string> kernels = prepared.result.kernelChoices; !kernels.empty()) {
        draft.experiment.launches.resize(1);
        draft.experiment.launches[0].kernel = kernels[0];
        heading = commentLine(concat("This is for the first kernel. The others are ",
                                     join(std::span(kernels).subspan(1), ", "), '.'));
        prepared = prepare();
    }
    if (prepared.result.error)
        return {"", prepared.result};
    const std::string toml = DraftWriter(draft, prepared).write();
    return {heading + relocatedExperiment(toml, draft.experiment.folder + "/draft.toml", path, {}),
            prepared.result};
}

} // namespace ks
