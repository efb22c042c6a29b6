#include "model/capture/CaptureModel.h"

#include "engine/client/capture/Timeline.h"
#include "engine/common/base/Units.h"
#include "model/QtText.h"

namespace ks {

CaptureModel::CaptureModel(Engine& engine) : m_engine(engine), m_job(engine)
{
    connect(&m_job, &BackgroundJob::failed, this, [this](const Error& error) {
        m_error = error;
        enter(State::Idle);
    });
}

void CaptureModel::start(const RecordingOptions& options, const std::string& source)
{
    showListing({});
    m_error.reset();
    m_stopProgram = {};
    m_stopSaving = {};
    m_hasRun = true;
    enter(State::Running);
    m_job.start([this, options, replay = ReplayOptions{{m_engine.machine()}, "", source},
                 program = m_stopProgram, saving = m_stopSaving](const std::stop_token& stop) mutable {
        const std::stop_callback closing(stop, [&] {
            saving.request_stop();
            program.request_stop();
        });
        if (!replay.source.empty())
            checkAttachedSource(replay.source);
        const Recording recording(options, program.get_token(), [this](const std::string& text) {
            m_job.post([this, text] { emit printed(qt(text)); });
        });
        m_job.post([this, listing = recording.listing()] {
            showListing(listing);
            enter(State::Saving);
        });
        saveCaptures(
            recording, replay, saving.get_token(), [this](std::size_t, const KernelCapture& capture) {
                m_job.post([this, capture] {
                    const auto row = static_cast<int>(m_captures.size());
                    m_captures.push_back(capture);
                    emit dataChanged(index(row, Outcome), index(std::min(row + 1, rowCount() - 1), Outcome));
                    emit stateChanged();
                });
            });
        return [this] { enter(State::Idle); };
    });
}

void CaptureModel::stop()
{
    (m_state == State::Running ? m_stopProgram : m_stopSaving).request_stop();
}

void CaptureModel::enter(State state)
{
    m_state = state;
    emit stateChanged();
}

void CaptureModel::showListing(ProgramListing listing)
{
    beginResetModel();
    m_listing = std::move(listing);
    m_captures.clear();
    endResetModel();
}

const KernelCapture* CaptureModel::captureAt(int row) const
{
    return row >= 0 && row < std::ssize(m_captures) ? &m_captures[static_cast<std::size_t>(row)] : nullptr;
}

QString CaptureModel::summary() const
{
    if (m_error)
        return sentence(describe(*m_error)) + '.';
    if (m_state == State::Running)
        return tr("The program is running. Stop ends it, and keeps the launches so far.");
    if (m_state == State::Saving)
        return tr("Replaying kernel %1 of %2…")
            .arg(std::min(m_captures.size() + 1, m_listing.kernels.size()))
            .arg(m_listing.kernels.size());
    if (!m_hasRun)
        return {};
    QStringList sentences = {
        m_listing.exitCode == 0 ? tr("The program ran for %1.").arg(qt(durationText(m_listing.seconds * 1e9)))
                                : tr("The program %1.").arg(qt(m_listing.ending))};
    if (!m_captures.empty())
        sentences << tr("Saved: %1 of %2.")
                         .arg(std::ranges::count_if(
                             m_captures, [](const KernelCapture& one) { return !one.file.empty(); }))
                         .arg(m_captures.size());
    for (const std::string& note : m_listing.notes)
        sentences << sentence(note) + '.';
    return sentences.join(' ');
}

QString CaptureModel::detailsAt(int row) const
{
    const KernelCapture* capture = captureAt(row);
    if (!capture)
        return {};
    QStringList lines;
    if (!capture->file.empty())
        lines << (capture->hasSource
                      ? tr("Launch %1 is in %2, with its source.")
                      : tr("Launch %1 is in %2, as a binary; File → Attach Source gives it its source."))
                     .arg(QString::number(capture->launch), fileNameOf(capture->file));
    else if (!capture->reason.empty())
        lines << tr("Not saved: %1.").arg(qt(capture->reason));
    for (const std::string& warning : capture->warnings)
        lines << tr("Warning: %1.").arg(qt(warning));
    return lines.join('\n');
}

int CaptureModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_listing.kernels.size());
}

int CaptureModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QString CaptureModel::textAt(int row, int column) const
{
    const ListedKernel& kernel = m_listing.kernels.at(static_cast<std::size_t>(row));
    const KernelCapture* capture = captureAt(row);
    const auto timed = static_cast<double>(kernel.timedLaunches);
    switch (column) {
    case Kernel: return qt(kernel.name);
    case Launches: return qt(groupedText(kernel.launches));
    case Total: return timed > 0 ? qt(durationText(kernel.total)) : tr("unknown");
    case Mean: return timed > 0 ? qt(durationText(kernel.total / timed)) : QString();
    case Outcome:
        if (!capture)
            return row == std::ssize(m_captures) ? tr("Replaying…") : QString();
        return capture->verified         ? tr("Verified")
               : !capture->file.empty()  ? tr("Not fully verified")
               : capture->reason.empty() ? QString()
                                         : tr("Not saved");
    default: return {};
    }
}

QVariant CaptureModel::data(const QModelIndex& index, int role) const
{
    if (role == Qt::DisplayRole)
        return textAt(index.row(), index.column());
    if (role == Qt::ToolTipRole)
        return plainToolTip(index.column() == Kernel ? textAt(index.row(), Kernel).left(2000)
                                                     : detailsAt(index.row()));
    return role == Qt::TextAlignmentRole ? headerData(index.column(), Qt::Horizontal, role) : QVariant();
}

QVariant CaptureModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (role == Qt::TextAlignmentRole)
        return int(Qt::AlignVCenter |
                   (section >= Launches && section <= Mean ? Qt::AlignRight : Qt::AlignLeft));
    if (role != Qt::DisplayRole || orientation != Qt::Horizontal)
        return {};
    const auto [first, last] = timelineBounds(m_listing);
    const QString timeline =
        last > first ? tr("Timeline, %1").arg(qt(durationText(last - first))) : tr("Timeline");
    return QStringList{tr("Kernel"), tr("Launches"), tr("Total"), tr("Mean"), timeline, tr("Capture")}.value(
        section);
}

} // namespace ks
