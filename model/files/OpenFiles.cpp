#include "model/files/OpenFiles.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"

#include "engine/common/device/BackendFacts.h"
#include "model/QtText.h"

#include <QDateTime>
#include <QFileInfo>
#include <QUuid>

#include <algorithm>
#include <filesystem>

namespace ks {
namespace fs = std::filesystem;
namespace {

using Home = Document::Home;

bool exists(const std::string& path)
{
    return QFileInfo::exists(qt(path));
}
qint64 changeTime(const std::string& path)
{
    return QFileInfo(qt(path)).lastModified().toMSecsSinceEpoch();
}
/// With its Python script. Of the saved text, while the one being typed cannot be read.
std::vector<std::string> sourcePaths(const Document& experiment)
{
    for (const std::string* text : {&experiment.text(), &experiment.state().saved}) {
        try {
            Experiment read = parseExperiment(*text, experiment.path());
            if (!read.python.empty())
                read.sources.push_back(read.python);
            return read.sources;
        } catch (const Failure&) {
            continue;
        }
    }
    return {};
}

/// Beside `partner` and named like it, where no file is.
std::string freePath(const std::string& partner, const std::string& extension)
{
    const std::string stem = fs::path(partner).replace_extension().string();
    std::string path = stem + extension;
    if (exists(path) && extension == ".toml")
        path = concat(stem, factsOf(backendOfFile(partner).value_or(defaultBackend)).experimentSuffix,
                      extension);
    for (int number = 2; exists(path); ++number)
        path = concat(stem, '-', number, extension);
    return path;
}

} // namespace

OpenFiles::OpenFiles()
{
    m_settling.setSingleShot(true);
    m_settling.setInterval(40);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_settling, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
        if (!m_settling.isActive())
            m_settling.start();
    });
    connect(&m_settling, &QTimer::timeout, this, &OpenFiles::followDisk);
}

std::vector<Document*> OpenFiles::documents() const
{
    std::vector<Document*> all;
    for (const auto& document : m_documents)
        all.push_back(document.get());
    return all;
}

Document* OpenFiles::find(const std::string& path) const
{
    const auto found = std::ranges::find(m_documents, path, &Document::path);
    return found == m_documents.end() ? nullptr : found->get();
}

std::vector<Document*> OpenFiles::sourcesOf(const Document* experiment) const
{
    std::vector<Document*> sources;
    for (const std::string& path : experiment ? sourcePaths(*experiment) : std::vector<std::string>()) {
        if (Document* source = find(path);
            source && source != experiment && std::ranges::count(sources, source) == 0)
            sources.push_back(source);
    }
    return sources;
}

Document* OpenFiles::experimentOf(Document* document) const
{
    if (!document || document->isExperiment())
        return document;
    std::vector<Document*> candidates = documents();
    candidates.insert(candidates.begin(), m_experiment);
    for (Document* candidate : candidates) {
        if (candidate && candidate->isExperiment() &&
            std::ranges::count(sourcePaths(*candidate), document->path()) > 0)
            return candidate;
    }
    return nullptr;
}

Document* OpenFiles::add(Document::State state)
{
    Document* document = m_documents.emplace_back(std::make_unique<Document>(std::move(state))).get();
    connect(document, &Document::textChanged, this, [this, document] { emit edited(document); });
    connect(document, &Document::textChanged, this, &OpenFiles::stateChanged);
    connect(document, &Document::stateChanged, this, &OpenFiles::stateChanged);
    watch();
    emit added(document);
    emit stateChanged();
    return document;
}

Document* OpenFiles::load(const std::string& path)
{
    if (Document* document = find(path))
        return document;
    Document::State state = Document::read(path);
    if (path.starts_with(absolutePath(resourceDir()) + '/'))
        state.home = Home::Unplaced;
    return add(std::move(state));
}

void OpenFiles::openExperiment(Document* experiment)
{
    Document* first = nullptr;
    for (const std::string& source : sourcePaths(*experiment)) {
        Document* document = !isBinaryFile(source) && exists(source) ? load(source) : find(source);
        first = first ? first : document;
    }
    m_experiment = experiment;
    setCurrent(first ? first : experiment);
}

void OpenFiles::open(const std::string& given)
{
    const std::string path = absolutePath(given);
    if (extensionOf(path) == ".toml")
        return openExperiment(load(path));
    if (!isKernelFile(path))
        return setCurrent(load(path));
    if (isBinaryFile(path) && !exists(path))
        fail(Cause::Usage, "cannot read the file: no such file or directory", {path});
    Document* source = isBinaryFile(path) ? nullptr : load(path);
    Document* experiment = experimentOf(source);
    std::string beside;
    try {
        beside = experiment ? "" : experimentBeside(path);
    } catch (const Failure& failure) {
        beside = failure.error().place.file; // it opens with its error marked
    }
    if (!beside.empty())
        experiment = load(beside);
    if (!experiment) {
        const std::string text =
            withSetting("format = 1\n", {"source"}, {fs::path(path).filename().string()});
        std::string place = freePath(path, ".toml");
        while (find(place) && find(place)->state().saved != text)
            place.insert(place.size() - 5, '-' + extensionOf(path).substr(1));
        experiment = find(place) ? find(place) : add({place, Home::Planned, text, text});
    }
    openExperiment(experiment);
    if (source)
        setCurrent(source);
}

std::string OpenFiles::freePathBeside(const Document& document, const std::string& extension) const
{
    std::string path = freePath(document.path(), extension);
    while (find(path) || exists(path))
        path.insert(path.size() - extension.size(), "_");
    return path;
}

Document* OpenFiles::show(const std::string& path)
{
    setCurrent(load(path));
    return m_current;
}

void OpenFiles::createFrom(const std::string& templatePath)
{
    const std::string source = loadExperiment(templatePath).sources.front();
    const std::string folder =
        concat(dataDir(), "/untitled/", QUuid::createUuid().toString(QUuid::Id128).toStdString(), '/');
    std::string name = "untitled";
    const auto isTaken = [&](const auto& document) { return fs::path(document->path()).stem() == name; };
    for (int number = 2; std::ranges::any_of(m_documents, isTaken); ++number)
        name = concat("untitled-", number);
    const std::string code = Document::read(source).text;
    const std::string settings = Document::read(templatePath).text;
    const std::string toml =
        withSetting(settings.substr(settings.find('\n') + 1), {"source"}, {name + extensionOf(source)});
    add({concat(folder, name, extensionOf(source)), Home::Unplaced, code, code});
    openExperiment(add({concat(folder, name, ".toml"), Home::Unplaced, toml, toml}));
}

void OpenFiles::setCurrent(Document* document)
{
    m_current = document;
    if (Document* experiment = experimentOf(document))
        m_experiment = experiment;
    emit currentChanged();
    emit stateChanged();
}

std::vector<Document*> OpenFiles::closingWith(Document* document) const
{
    Document* experiment = experimentOf(document);
    std::vector<Document*> group = sourcesOf(experiment);
    if (!experiment || (document != experiment && group.size() > 1))
        return {document};
    std::erase_if(group, [&](Document* source) {
        return source != document && std::ranges::any_of(m_documents, [&](const auto& other) {
                   return other.get() != experiment && other->isExperiment() &&
                          std::ranges::count(sourcesOf(other.get()), source) > 0;
               });
    });
    group.push_back(experiment);
    return group;
}

void OpenFiles::close(Document* document)
{
    auto position = std::ranges::find(m_documents, document, &std::unique_ptr<Document>::get);
    const std::unique_ptr<Document> closed = std::move(*position);
    position = m_documents.erase(position);
    if (m_experiment == document)
        m_experiment = nullptr;
    if (m_current == document)
        m_current =
            m_documents.empty() ? nullptr : (position == m_documents.end() ? position - 1 : position)->get();
    emit closing(document);
    watch();
    setCurrent(m_current);
}

void OpenFiles::save(Document* document)
{
    Document* experiment = experimentOf(document);
    document->save();
    std::vector<Document*> partners = sourcesOf(experiment);
    partners.push_back(experiment);
    for (Document* partner : partners) {
        if (partner && partner->isModified() && !needsName(partner))
            partner->save();
    }
    watch();
}

void OpenFiles::saveAs(Document* document, const std::string& given)
{
    const std::string path = absolutePath(given);
    if (find(path) && find(path) != document)
        fail(Cause::Usage, "that file is open in another tab; close it first", {path});
    Document* experiment = experimentOf(document);
    std::map<std::string, std::string> moved;
    for (Document* source : experiment ? sourcesOf(experiment) : std::vector{document}) {
        if (source != document && !needsName(source))
            continue;
        const std::string from = source->path();
        source->saveAs(source == document ? path : freePath(path, extensionOf(from)));
        moved[from] = source->path();
    }
    if (experiment) {
        const bool stays = !needsName(experiment) && moved.contains(path);
        moveExperiment(experiment,
                       experiment == document ? path
                       : stays                ? experiment->path()
                                              : freePath(path, ".toml"),
                       moved);
    }
    watch();
    setCurrent(m_current);
}

void OpenFiles::moveExperiment(Document* experiment, const std::string& path,
                               const std::map<std::string, std::string>& movedSources)
{
    const std::string toml = relocatedExperiment(experiment->text(), experiment->path(), path, movedSources);
    // First as seen from where it is, so that it still finds its kernels if it cannot be written.
    experiment->change(
        relocatedExperiment(experiment->text(), experiment->path(), experiment->path(), movedSources),
        "move");
    writeFile(path, encodeText(toml, experiment->state().format));
    experiment->change(toml, "move");
    experiment->saveAs(path);
    if (experiment == m_experiment)
        emit experimentMoved(path, movedSources);
}

void OpenFiles::watchAlso(const std::vector<std::string>& paths)
{
    std::map<std::string, qint64> watched;
    for (const std::string& path : paths)
        watched[path] = m_alsoWatched.contains(path) ? m_alsoWatched[path] : changeTime(path);
    if (std::exchange(m_alsoWatched, watched) != watched)
        watch();
}

/// Folders too: an editor that saves by renaming leaves the file's watch behind.
void OpenFiles::watch()
{
    QSet<QString> wanted;
    const auto want = [&](const std::string& path) { wanted << qt(path) << QFileInfo(qt(path)).path(); };
    for (const auto& document : m_documents) {
        if (!needsName(document.get()))
            want(document->path());
    }
    for (const auto& [path, time] : m_alsoWatched)
        want(path);
    for (const QString& path : m_watcher.files() + m_watcher.directories()) {
        if (!wanted.remove(path))
            m_watcher.removePath(path);
    }
    for (const QString& path : wanted) {
        if (QFileInfo::exists(path))
            m_watcher.addPath(path);
    }
}

void OpenFiles::followDisk()
{
    watch();
    for (Document* document : documents())
        document->followDisk();
    bool anyChanged = false;
    for (auto& [path, time] : m_alsoWatched) {
        const qint64 now = changeTime(path);
        anyChanged = (std::exchange(time, now) != now && !find(path)) || anyChanged;
    }
    if (anyChanged)
        emit edited(nullptr);
}

} // namespace ks
