#include "model/files/Recovery.h"

#include "engine/client/files/Installation.h"
#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "model/files/StoredFile.h"

#include <QDir>
#include <QUuid>

namespace ks {

struct Recovery::Snapshot {
    std::vector<Document::State> documents; ///< One that is the same as its file has no text.
    std::string current, experiment;
    std::uint64_t serial = 0;

    KS_FIELDS(documents, current, experiment)
};

namespace {

std::string folder()
{
    return dataDir() + "/windows";
}
bool isEdited(const Document::State& state)
{
    return state.isModified();
}

} // namespace

Recovery::Recovery(Engine& engine, OpenFiles& files)
    : m_files(files),
      m_path(concat(folder(), '/', QUuid::createUuid().toString(QUuid::Id128).toStdString(), ".json")),
      m_lock(qt(m_path + ".lock")),
      m_writer(engine)
{
    QDir().mkpath(qt(folder()));
    m_lock.tryLock();
    m_due.setSingleShot(true);
    m_due.setInterval(500);
    connect(&files, &OpenFiles::stateChanged, this, [this] {
        if (!m_due.isActive())
            m_due.start();
    });
    connect(&m_due, &QTimer::timeout, this, [this] {
        const auto work = [this, taken = snapshot()](const std::stop_token&) {
            write(taken);
            return BackgroundJob::Delivery();
        };
        m_writer.start(work, Engine::Running::Finish);
    });
    connect(&m_writer, &BackgroundJob::failed, this, &Recovery::failed);
}

Recovery::~Recovery()
{
    flush();
}

Recovery::Snapshot Recovery::snapshot() const
{
    const auto pathOf = [](const Document* document) { return document ? document->path() : std::string(); };
    Snapshot taken{{}, pathOf(m_files.current()), pathOf(m_files.experiment()), ++m_taken};
    for (const Document* document : m_files.documents()) {
        const bool isOnDisk = document->home() == Document::Home::Disk && !document->isModified();
        taken.documents.push_back(isOnDisk ? Document::State{document->path()} : document->state());
    }
    return taken;
}

void Recovery::write(const Snapshot& snapshot)
{
    const std::scoped_lock lock(m_writing);
    if (snapshot.serial > m_written)
        storeFile(m_path, snapshot);
    m_written = std::max(m_written, snapshot.serial);
}

bool Recovery::flush()
{
    for (Document* document : m_files.documents())
        document->followDisk();
    m_due.stop();
    try {
        write(snapshot());
        return true;
    } catch (const Failure&) {
        return false;
    }
}

/// False if it holds edits to a file that has other edits here: it then waits for another window.
bool Recovery::adopt(const Snapshot& orphan, bool withCleanTabs)
{
    const auto clashes = [&](const Document::State& state) {
        const Document* open = m_files.find(state.path);
        return isEdited(state) && open && open->isModified() && open->text() != state.text;
    };
    if (std::ranges::any_of(orphan.documents, clashes))
        return false;
    if (!withCleanTabs && std::ranges::none_of(orphan.documents, isEdited))
        return true;
    for (const Document::State& state : orphan.documents) {
        if (Document* open = m_files.find(state.path); open && isEdited(state))
            m_files.close(open);
        if (m_files.find(state.path))
            continue;
        try {
            m_files
                .add(state.home == Document::Home::Disk && !isEdited(state) ? Document::read(state.path)
                                                                            : state)
                ->followDisk();
        } catch (const Failure&) {
            continue; // the file is gone, and held nothing of ours
        }
    }
    for (const std::string& path : {orphan.experiment, orphan.current}) {
        if (Document* document = m_files.find(path))
            m_files.setCurrent(document);
    }
    return true;
}

int Recovery::restore()
{
    bool isNewest = true;
    for (const QFileInfo& file : QDir(qt(folder())).entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        QLockFile lock(file.filePath() + ".lock");
        lock.setStaleLockTime(0);
        const auto orphan = lock.tryLock() ? loadFile<Snapshot>(file.filePath().toStdString()) : std::nullopt;
        if (orphan && adopt(*orphan, std::exchange(isNewest, false)) && flush())
            QFile::remove(file.filePath());
    }
    if (!m_files.current() && !m_files.documents().empty())
        m_files.setCurrent(m_files.documents().front());
    return static_cast<int>(std::ranges::count_if(m_files.documents(), &Document::isModified));
}

} // namespace ks
