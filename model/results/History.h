// The runs of the current experiment, newest first, kept across restarts; and which of them is shown.
#pragma once

#include "engine/client/report/ChartData.h"
#include "model/BackgroundJob.h"
#include "model/results/RunRecord.h"

#include <QAbstractListModel>

namespace ks {

/// Each run is a file of its own, so that two windows can add to one history.
class History : public QAbstractListModel {
    Q_OBJECT
public:
    static constexpr std::size_t maxRuns = 1000; ///< Of one experiment, besides its baseline.

    explicit History(Engine& engine);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

    void setExperiment(const std::string& path);
    /// After Save As, the runs go along.
    void moveExperiment(const std::string& path, const std::map<std::string, std::string>& movedSources);
    const std::vector<RecordPointer>& records() const { return m_records; }
    /// Numbers it and stores it. It may be of an experiment that was current before.
    void keep(RunRecord record, bool andShow);
    void setName(std::int64_t started, const std::string& name);
    void clear();

    /// The run that drives every pane; it may be under way, and not in the list. Null if there is none.
    const RecordPointer& shown() const { return m_shown; }
    const RunResult* shownResult() const { return m_shown ? &m_shown->results[m_result] : nullptr; }
    std::size_t shownResultIndex() const { return m_result; }
    void show(RecordPointer record, std::optional<std::size_t> result = {});

    RecordPointer baseline() const;
    void setBaseline(const RecordPointer& record);
    /// The baseline, or else the run before the one shown.
    RecordPointer reference() const;
    /// Over the baseline; nothing for the baseline itself, or where a time is missing.
    std::optional<Speedup> speedupOf(const RunRecord& record, const RunResult& result) const;

    ChartData chart() const;

signals:
    void shownChanged();
    void failed(const ks::Error& error);

private:
    void store(const RecordPointer& record);
    void merge(std::vector<RecordPointer> stored, std::int64_t baseline);

    std::string m_experiment;
    std::vector<RecordPointer> m_records;
    std::map<std::string, std::vector<RecordPointer>> m_others; ///< Of experiments that were current before.
    RecordPointer m_shown;
    std::size_t m_result = 0;
    std::int64_t m_baseline = 0;
    mutable std::map<std::int64_t, std::optional<Speedup>> m_speedups; ///< Of kept records' headlines.
    BackgroundJob m_disk;
};

} // namespace ks
