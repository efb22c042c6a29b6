// Keeps a window's tabs and unsaved edits on the disk, and brings them back after a crash or an exit.
#pragma once

#include "model/BackgroundJob.h"
#include "model/files/OpenFiles.h"

#include <QLockFile>

namespace ks {

/// Each window writes a file of its own and holds a lock on it. A file whose lock is free is an orphan, which
/// the next window takes over.
class Recovery : public QObject {
    Q_OBJECT
public:
    Recovery(Engine& engine, OpenFiles& files);
    ~Recovery() override;

    /// Gives the number of documents that came back with unsaved edits.
    int restore();
    /// Writes now. False if that fails: the edits would not survive an exit.
    bool flush();

signals:
    void failed(const ks::Error& error);

private:
    struct Snapshot;

    Snapshot snapshot() const;
    void write(const Snapshot& snapshot);
    bool adopt(const Snapshot& orphan, bool withCleanTabs);

    OpenFiles& m_files;
    std::string m_path;
    QLockFile m_lock;
    QTimer m_due;
    std::mutex m_writing;
    mutable std::uint64_t m_taken = 0;
    std::uint64_t m_written = 0; ///< Counts snapshots, so that an older never replaces a newer.
    BackgroundJob m_writer;
};

} // namespace ks
