// Captures a program in the background, and lists its kernels as a table.
#pragma once

#include "engine/client/jobs/capture/Capture.h"
#include "model/BackgroundJob.h"

#include <QAbstractTableModel>

namespace ks {

class CaptureModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum class State { Idle, Running, Saving };
    enum Column { Kernel, Launches, Total, Mean, Timeline, Outcome, ColumnCount };

    explicit CaptureModel(Engine& engine);

    void start(const RecordingOptions& options, const std::string& source);
    /// Ends the program, whose launches so far are then saved; or while they are, ends that.
    void stop();

    State state() const { return m_state; }
    const ProgramListing& listing() const { return m_listing; }
    /// Null until that kernel has been dealt with.
    const KernelCapture* captureAt(int row) const;
    /// How it went, in a sentence or a few.
    QString summary() const;
    bool hasFailed() const { return m_error.has_value(); }
    /// Where the kernel was saved or why not, and its warnings.
    QString detailsAt(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

signals:
    void stateChanged();
    void printed(const QString& text);

private:
    void enter(State state);
    void showListing(ProgramListing listing);
    QString textAt(int row, int column) const;

    Engine& m_engine;
    State m_state = State::Idle;
    bool m_hasRun = false;
    ProgramListing m_listing;
    std::vector<KernelCapture> m_captures;
    std::optional<Error> m_error;
    std::stop_source m_stopProgram, m_stopSaving;
    BackgroundJob m_job;
};

} // namespace ks
