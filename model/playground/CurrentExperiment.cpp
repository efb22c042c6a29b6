#include "model/playground/CurrentExperiment.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/Overrides.h"
#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/experiment/TomlReader.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "engine/common/source/Tokens.h"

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
        else if (document && m_document)
            leaveTemplate(*document);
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
    return m_experiment && (has(m_experiment->sources) || has(m_included) || path == m_experiment->python ||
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
            texts[document->path()] = document->text();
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

/// A template's settings are for its own kernel, and give way to guesses once the user writes another.
void CurrentExperiment::leaveTemplate(const Document& source)
{
    const bool isUntouched = m_document->home() == Document::Home::Unplaced && !m_document->isModified() &&
                             m_document->path().starts_with(dataDir() + "/untitled/");
    if (!isUntouched || !m_experiment || !source.isModified() || !uses(source.path()))
        return;
    // One that shows tuning keeps them for as long as the kernel uses its macros.
    const auto isUsed = [&](const Setting& define) { return mentions(source.text(), define.name); };
    if (std::ranges::any_of(m_experiment->defines, isUsed))
        return;
    m_document->change(withSetting("format = 1\n", {"source"}, *value({"source"})));
}

/// Setting one part of an argument states the argument, so its other parts are written down as they were
/// guessed. A buffer's size is not: it goes on following the kernel.
std::string CurrentExperiment::textWithGuessFor(const KeyPath& path) const
{
    const Value* guess = path.size() > 2 && path[0] == "args" ? findSetting(m_guessed, path[1]) : nullptr;
    if (!guess || !guess->table() || (value({"args", path[1]}) && !isBare()))
        return m_document->text();
    Value::Table keys = *guess->table();
    std::erase_if(keys, [&](const Setting& key) {
        return key.value.place.key == concat("args.", path[1], '.', key.name) &&
               (key.name == "count" || key.name == "shape");
    });
    std::string toml = withSetting(m_document->text(), {"args", path[1]}, {keys});
    // The buffers that a struct's pointers name go with it.
    for (const Setting& key : keys) {
        const Value* buffer = key.value.text() ? findSetting(m_guessed, *key.value.text()) : nullptr;
        if (buffer && buffer->table())
            toml = withSetting(toml, {"args", *key.value.text()}, *buffer);
    }
    return toml;
}

void CurrentExperiment::set(const KeyPath& path, const std::optional<Value>& value,
                            const std::string& gesture)
{
    if (!m_root)
        return;
    // Only typing in a field starts again from the earlier text. The steps of other gestures add up.
    const std::string typing = gesture == join(path, ".") ? gesture : "";
    const std::string before =
        m_document->textBefore(typing, value ? textWithGuessFor(path) : m_document->text());
    m_document->change(patched(before, path, value), gesture);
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
    std::string toml = patched(m_document->text(), {"args", buffer, "file"}, Value{relativePath(path)});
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
