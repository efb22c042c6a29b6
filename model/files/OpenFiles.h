// The documents in the window's tabs, and which experiment each kernel belongs to.
#pragma once

#include "model/files/Document.h"

#include <QFileSystemWatcher>
#include <QTimer>

#include <map>
#include <memory>
#include <vector>

namespace ks {

/// What opens or saves fails if a file cannot be read or written. Nothing here runs a kernel.
class OpenFiles : public QObject {
    Q_OBJECT
public:
    OpenFiles();

    std::vector<Document*> documents() const;
    Document* find(const std::string& path) const;
    Document* current() const { return m_current; }
    /// That of the current tab; under a header's tab, the one that was current before.
    Document* experiment() const { return m_experiment; }
    /// The open documents that an experiment names as its source.
    std::vector<Document*> sourcesOf(const Document* experiment) const;

    /// A kernel brings its experiment along, and an experiment its kernels.
    void open(const std::string& path);
    /// Opens just this file, or shows it if it is open.
    Document* show(const std::string& path);
    /// Opens an untitled copy of an experiment and its kernel.
    void createFrom(const std::string& templatePath);
    /// Named like the document, where there is no file and no tab.
    std::string freePathBeside(const Document& document, const std::string& extension) const;
    Document* add(Document::State state);
    void setCurrent(Document* document);
    /// What closing the document closes: an experiment and its kernels go together.
    std::vector<Document*> closingWith(Document* document) const;
    void close(Document* document);

    /// Whether saving it, and its experiment with it, must ask for a name.
    bool needsName(const Document* document) const { return document->home() == Document::Home::Unplaced; }
    /// Saves the current experiment's other changed files too.
    void save(Document* document);
    /// Partners that have no place yet are saved beside it, and `source` follows.
    void saveAs(Document* document, const std::string& path);

    /// Files that are not open, such as headers, whose changes also count as edits.
    void watchAlso(const std::vector<std::string>& paths);

signals:
    void added(ks::Document* document);
    void closing(ks::Document* document);
    void currentChanged();
    void experimentMoved(const std::string& path, const std::map<std::string, std::string>& movedSources);
    /// Null for a file that is not open.
    void edited(ks::Document* document);
    /// Anything that a crash would lose.
    void stateChanged();

private:
    Document* load(const std::string& path);
    void openExperiment(Document* experiment);
    Document* experimentOf(Document* document) const;
    void moveExperiment(Document* experiment, const std::string& path,
                        const std::map<std::string, std::string>& movedSources);
    void watch();
    void followDisk();

    std::vector<std::unique_ptr<Document>> m_documents;
    Document* m_current = nullptr;
    Document* m_experiment = nullptr;
    std::map<std::string, qint64> m_alsoWatched; ///< With the time of their last change.
    QFileSystemWatcher m_watcher;
    QTimer m_settling; ///< A save by another program comes as several events.
};

} // namespace ks
