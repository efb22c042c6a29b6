#include "model/editor/CodeHelp.h"

#include "engine/client/compile/EditorArguments.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/source/Tokens.h"
#include "model/QtText.h"

#include <QPointer>
#include <QUrl>

namespace ks {
namespace {

/// clangd parses each file that it is told of, and finds references only in those.
constexpr std::size_t maxToldFiles = 24;

std::string uriOf(const std::string& path)
{
    return QUrl::fromLocalFile(qt(path)).toString(QUrl::FullyEncoded).toStdString();
}

Place placeOf(const std::string& uri, const Json& position)
{
    return {QUrl(qt(uri)).toLocalFile().toStdString(), position.at("line").get<int>() + 1,
            position.at("character").get<int>() + 1};
}

std::size_t offsetOf(const std::string& text, const Json& position)
{
    std::size_t offset = 0;
    for (int line = position.at("line"); line > 0; --line)
        offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
    return std::min(offset + position.at("character").get<std::size_t>(), text.size());
}

bool isCode(const std::string& path)
{
    return !contains(" .toml .py ", concat(' ', extensionOf(path), ' ')) && !isPrecompiledFile(path);
}

} // namespace

CodeHelp::CodeHelp(OpenFiles& files, const CurrentExperiment& experiment, const DeviceChoice& devices,
                   const Inspector& inspector)
    : m_files(files), m_experiment(experiment), m_devices(devices), m_inspector(inspector)
{
    connect(&m_server, &LanguageServer::readyChanged, this, [this] {
        m_told.clear();
        synchronise();
    });
}

bool CodeHelp::knows(const Document& document)
{
    if (!isCode(document.path()) || !m_experiment.experiment())
        return false;
    m_server.start();
    return m_server.isReady();
}

void CodeHelp::synchronise()
{
    if (!m_server.isReady() || !m_experiment.experiment())
        return;
    const Inspection& inspection = m_inspector.inspection();
    std::vector<std::string> arguments = m_arguments;
    try {
        const std::optional<Target> target = m_devices.compiler();
        arguments =
            editorArguments(*m_experiment.experiment(), target ? limitsOf(target->device) : DeviceLimits(),
                            inspection.files, inspection.guessedMacros);
    } catch (const Failure&) {
        // Problems names the mistake in the experiment, and the last arguments serve meanwhile.
        if (arguments.empty())
            return;
    }
    std::map<std::string, std::string> texts = m_experiment.texts();
    if (const Document* current = m_files.current())
        texts[current->path()] = current->text();
    for (const std::string& path : inspection.files) {
        try {
            if (!texts.contains(path) && texts.size() < maxToldFiles)
                texts[path] = readText(path, maxDocumentBytes);
        } catch (const Failure&) {
            continue; // it has gone since the build
        }
    }
    const bool differs = std::exchange(m_arguments, arguments) != arguments;
    std::erase_if(m_told, [&](const auto& file) {
        const bool closes = differs || !texts.contains(file.first);
        if (closes)
            m_server.notify("textDocument/didClose", {{"textDocument", {{"uri", uriOf(file.first)}}}});
        return closes;
    });
    for (const auto& [path, text] : texts) {
        if (isCode(path))
            tell(path, text);
    }
}

void CodeHelp::tell(const std::string& path, const std::string& text)
{
    Json document = {{"uri", uriOf(path)}, {"version", ++m_version}};
    if (!m_told.contains(path)) {
        Json command = {{"workingDirectory", "/"}, {"compilationCommand", m_arguments}};
        command["compilationCommand"].push_back(path);
        m_server.notify("workspace/didChangeConfiguration",
                        {{"settings", {{"compilationDatabaseChanges", {{path, command}}}}}});
        document.update({{"languageId", "cpp"}, {"text", text}});
        m_server.notify("textDocument/didOpen", {{"textDocument", document}});
    } else if (m_told[path] != text) {
        m_server.notify("textDocument/didChange", {{"textDocument", document},
                                                   {"contentChanges", Json::array({Json{{"text", text}}})}});
    }
    m_told[path] = text;
}

void CodeHelp::ask(const std::string& method, const Place& place, Json parameters, QObject* asker,
                   const LanguageServer::Answer& answer)
{
    synchronise();
    parameters["textDocument"] = {{"uri", uriOf(place.file)}};
    parameters["position"] = {{"line", place.line - 1}, {"character", place.column - 1}};
    m_server.request("textDocument/" + method, parameters,
                     [asker = QPointer(asker), answer](const Json& result, const QString& problem) {
                         if (asker)
                             answer(result, problem);
                     });
}

void CodeHelp::complete(const Place& place, const Reply<std::vector<Completion>>& reply)
{
    ask("completion", place, {}, reply.asker, [reply](const Json& result, const QString&) {
        std::multimap<std::string, Completion> ranked;
        for (const Json& item : result.is_object() ? result.at("items") : Json::array()) {
            const QString label = qt(item.value("label", "")).trimmed().remove("__private ");
            ranked.emplace(item.value("sortText", ""),
                           Completion{qt(item.value("insertText", "")), label, qt(item.value("detail", ""))});
        }
        std::vector<Completion> completions;
        for (const auto& [rank, completion] : ranked) {
            if (std::ranges::count(completions, completion.text, &Completion::text) == 0)
                completions.push_back(completion);
        }
        reply.take(completions);
    });
}

void CodeHelp::signature(const Place& place, const Reply<SignatureHelp>& reply)
{
    ask("signatureHelp", place, {}, reply.asker, [reply](const Json& result, const QString&) {
        if (!result.is_object() || result.at("signatures").empty())
            return reply.take({});
        const Json& best = result.at("signatures").at(result.value("activeSignature", 0U));
        const std::string label = best.at("label");
        const Json parameters = best.value("parameters", Json::array());
        const std::size_t active = result.value("activeParameter", 0U);
        std::size_t from = 0, to = active < parameters.size() ? label.find('(') : 0;
        for (std::size_t k = 0; k <= active && active < parameters.size(); ++k) {
            const std::string parameter = parameters[k].at("label");
            from = std::min(label.find(parameter, to), label.size());
            to = from + parameter.size();
        }
        reply.take({qt(label), static_cast<int>(from), static_cast<int>(to)});
    });
}

void CodeHelp::hover(const Place& place, const Reply<QString>& reply)
{
    ask("hover", place, {}, reply.asker, [reply](const Json& result, const QString&) {
        reply.take(result.is_object() ? qt(result.at("contents").value("value", "")).trimmed() : QString());
    });
}

void CodeHelp::askForPlaces(const std::string& method, const Place& place,
                            const Reply<std::vector<Place>>& reply)
{
    ask(method, place, {{"context", {{"includeDeclaration", true}}}}, reply.asker,
        [this, reply](const Json& result, const QString& problem) {
            std::vector<Place> places;
            for (const Json& location : result)
                places.push_back(placeOf(location.at("uri"), location.at("range").at("start")));
            if (places.empty())
                emit noted(problem.isEmpty() ? tr("There is no name here that clangd knows.") : problem);
            else
                reply.take(places);
        });
}

void CodeHelp::definition(const Place& place, const Reply<std::vector<Place>>& reply)
{
    askForPlaces("definition", place, reply);
}

void CodeHelp::references(const Place& place, const Reply<std::vector<Place>>& reply)
{
    whenAllAreParsed([this, place, reply, asker = QPointer(reply.asker)] {
        if (asker)
            askForPlaces("references", place, reply);
    });
}

/// Until then clangd would leave out, with no word, the files that it has not read.
void CodeHelp::whenAllAreParsed(const std::function<void()>& act)
{
    synchronise();
    const auto left = std::make_shared<std::size_t>(m_told.size());
    if (m_told.empty())
        act();
    for (const auto& [path, text] : std::map(m_told)) {
        m_server.request("textDocument/documentSymbol", {{"textDocument", {{"uri", uriOf(path)}}}},
                         [left, act](const Json&, const QString&) {
                             if (--*left == 0)
                                 act();
                         });
    }
}

void CodeHelp::rename(const Place& place, const QString& old, const QString& name)
{
    synchronise();
    const auto take = [this, old, asked = m_told](const Json& result, const QString& problem) {
        const bool isStale = std::ranges::any_of(asked, [this](const auto& file) {
            return m_files.find(file.first) && m_files.find(file.first)->text() != file.second;
        });
        if (isStale || !result.contains("changes"))
            emit noted(isStale ? tr("Nothing was renamed, since the text changed meanwhile.") : problem);
        else
            applyEdits(result.at("changes"), old.toStdString());
    };
    whenAllAreParsed(
        [this, place, name, take] { ask("rename", place, {{"newName", name.toStdString()}}, this, take); });
}

void CodeHelp::applyEdits(const Json& changes, const std::string& old)
{
    Document* current = m_files.current();
    std::map<Document*, std::string> texts;
    std::size_t count = 0;
    try {
        for (const auto& [uri, edits] : changes.items()) {
            Document* document = m_files.show(QUrl(qt(uri)).toLocalFile().toStdString());
            std::string& text = texts[document] = document->text();
            std::map<std::size_t, Json, std::greater<>> lastFirst;
            for (const Json& edit : edits)
                lastFirst[offsetOf(text, edit.at("range").at("start"))] = edit;
            for (const auto& [from, edit] : lastFirst)
                text.replace(from, offsetOf(text, edit.at("range").at("end")) - from,
                             edit.at("newText").get<std::string>());
            count += edits.size();
        }
        for (const auto& [document, text] : texts)
            document->change(text);
        std::map<std::string, std::string> all = m_experiment.texts();
        for (const auto& [path, text] : m_told)
            all.emplace(path, m_files.find(path) ? m_files.find(path)->text() : text);
        QStringList others;
        for (const auto& [path, text] : all)
            others += mentions(text, old) ? QStringList(fileNameOf(path)) : QStringList();
        emit noted(
            tr("Renamed in %1 of %2.").arg(qt(counted(count, "place")), qt(counted(texts.size(), "file"))) +
            (others.empty() ? "" : tr(" The word %1 is still in %2.").arg(qt(old), others.join(", "))));
    } catch (const Failure& failure) {
        emit noted(tr("Nothing was renamed: %1").arg(qt(describe(failure.error()))));
    }
    m_files.setCurrent(current);
}

} // namespace ks
