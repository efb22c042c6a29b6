#include "model/playground/CurrentExperiment.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/Overrides.h"
#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/experiment/TomlReader.h"

#include <algorithm>
#include <filesystem>

namespace ks {
namespace {

std::string conflictingKeyOf(const KeyPath& path)
{
    static const std::map<std::string, std::string> shapes = {
        {"global", "grid"}, {"grid", "global"}, {"local", "block"}, {"block", "local"}};
    if (path.front() == "args")
        return path.size() > 2 ? conflictingKey(path.back()) : "";
    return (path.front() == "launch" || path.front() == "reference") && shapes.contains(path.back())
               ? shapes.at(path.back())
               : "";
}

std::string patched(std::string toml, KeyPath path, const std::optional<Value>& value)
{
    if (!value)
        return withoutSetting(std::move(toml), path);
    toml = withSetting(toml, path, *value);
    path.back() = conflictingKeyOf(path);
    return path.back().empty() ? toml : withoutSetting(toml, path);
}

} // namespace

CurrentExperiment::CurrentExperiment(OpenFiles& files) : m_files(files)
{
    connect(&files, &OpenFiles::currentChanged, this, &CurrentExperiment::follow);
    connect(&files, &OpenFiles::experimentMoved, this, [this] {
        read();
        emit edited();
    });
    connect(&files, &OpenFiles::edited, this, [this](const Document* document) {
        if (document && document == m_document)
            read();
        if (m_document && (!document || document == m_document || !document->isExperiment()))
            emit edited();
    });
}

void CurrentExperiment::follow()
{
    if (m_files.experiment() == m_document)
        return;
    m_document = m_files.experiment();
    m_experiment.reset();
    learn({}, {});
    read();
    emit switched();
}

void CurrentExperiment::read()
{
    m_root.reset();
    m_error.reset();
    if (!m_document)
        return;
    try {
        m_root = readToml(m_document->text(), m_document->path());
        m_experiment = parseExperiment(m_document->text(), m_document->path());
    } catch (const Failure& failure) {
        m_error = failure.error();
    }
}

const Value* CurrentExperiment::value(const KeyPath& path) const
{
    return m_root ? findValue(*m_root, path) : nullptr;
}
bool CurrentExperiment::isBare() const
{
    return m_document->home() == Document::Home::Planned && !m_document->isModified();
}

bool CurrentExperiment::uses(const std::string& path) const
{
    const auto has = [&](const std::vector<std::string>& paths) {
        return std::ranges::count(paths, path) > 0;
    };
    return m_experiment && (has(m_experiment->sources) || has(m_included) ||
                            std::ranges::any_of(m_experiment->references, has, &LaunchSpec::sources));
}

std::optional<Draft> CurrentExperiment::draft() const
{
    if (m_error || !m_experiment)
        return std::nullopt;
    Draft draft{*m_experiment};
    if (isBare())
        draft.experiment.path.clear();
    for (const Document* document : m_files.documents()) {
        if (!document->isExperiment())
            draft.openFiles[document->path()] = document->text();
    }
    return draft;
}

std::map<std::string, std::string> CurrentExperiment::texts() const
{
    std::map<std::string, std::string> texts;
    for (const Document* document : m_files.documents()) {
        if (document == m_document || uses(document->path()))
            texts[document->path()] = document == m_document ? textWithGuesses() : document->text();
    }
    return texts;
}

std::map<std::string, std::string> CurrentExperiment::openExperiments() const
{
    std::map<std::string, std::string> texts;
    for (const Document* document : m_files.documents()) {
        if (document->isExperiment())
            texts[document->path()] = document->text();
    }
    return texts;
}

void CurrentExperiment::learn(const std::vector<std::string>& files, Value::Table guessed)
{
    m_included = files;
    m_guessed = std::move(guessed);
    m_files.watchAlso(files);
}

/// A bare kernel's arguments are written down with the first change, which then changes nothing else.
std::string CurrentExperiment::textWithGuesses() const
{
    std::string toml = m_document->text();
    for (const Setting& guess : isBare() ? m_guessed : Value::Table())
        toml = withSetting(toml, {"args", guess.name}, guess.value);
    return toml;
}

void CurrentExperiment::set(const KeyPath& path, const std::optional<Value>& value,
                            const std::string& gesture)
{
    if (m_root)
        m_document->change(patched(textWithGuesses(), path, value), gesture);
}

std::string CurrentExperiment::relativePath(const std::string& path) const
{
    const std::string relative =
        std::filesystem::path(path)
            .lexically_relative(std::filesystem::path(m_document->path()).parent_path())
            .string();
    return relative.empty() || relative.starts_with("..") ? path : relative;
}

void CurrentExperiment::setInputFile(const std::string& buffer, const std::string& path)
{
    if (!m_root)
        return;
    std::string toml = patched(textWithGuesses(), {"args", buffer, "file"}, Value{relativePath(path)});
    for (const char* key : {"count", "shape"})
        toml = withoutSetting(toml, {"args", buffer, key});
    m_document->change(toml);
}

void CurrentExperiment::applyWinner(const Configuration& winner)
{
    if (m_root)
        m_document->change(withWinner(m_document->text(), winner));
}

void CurrentExperiment::restore(const std::map<std::string, std::string>& texts)
{
    for (const auto& [path, text] : texts) {
        Document* document = m_files.find(path);
        if (!document && std::filesystem::exists(path))
            document = m_files.show(path);
        (document ? document : m_files.add({path, Document::Home::Planned}))->change(text);
    }
}

} // namespace ks
