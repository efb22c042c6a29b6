#include "model/results/History.h"

#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/timing/Statistics.h"
#include "model/QtText.h"
#include "model/files/StoredFile.h"

#include <QDir>

namespace ks {
namespace {

std::string folderOf(const std::string& experiment)
{
    return concat(dataDir(), "/history/", contentHash(experiment));
}
std::string fileOf(const RunRecord& record)
{
    return concat(folderOf(record.experiment), "/run-", record.started, ".json");
}
std::string baselineFileOf(const std::string& experiment)
{
    return folderOf(experiment) + "/baseline.json";
}

std::vector<RecordPointer> loadRecords(const std::string& experiment)
{
    std::vector<RecordPointer> records;
    for (const QFileInfo& file : QDir(qt(folderOf(experiment))).entryInfoList({"run-*.json"}, QDir::Files)) {
        std::optional<RunRecord> record = loadFile<RunRecord>(file.filePath().toStdString());
        if (record && !record->results.empty() && record->texts.contains(record->experiment))
            records.push_back(std::make_shared<RunRecord>(std::move(*record)));
    }
    return records;
}

} // namespace

History::History(Engine& engine) : m_disk(engine)
{
    connect(&m_disk, &BackgroundJob::failed, this, &History::failed);
}

int History::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_records.size());
}

QVariant History::data(const QModelIndex& index, int role) const
{
    if (!index.isValid() || role != Qt::DisplayRole)
        return {};
    const RunRecord& record = *m_records[static_cast<std::size_t>(index.row())];
    const RunResult& result = record.results[headlineOf(record)];
    return tr("Run %1: %2, %3").arg(record.number).arg(verdictText(result), qt(describe(result.time)));
}

void History::setExperiment(const std::string& path)
{
    beginResetModel();
    m_others[m_experiment] = std::move(m_records);
    m_experiment = path;
    m_records = std::exchange(m_others[path], {});
    m_baseline = 0;
    m_speedups.clear();
    endResetModel();
    show(m_records.empty() ? nullptr : m_records.front());
    if (path.empty())
        return;
    m_disk.insist([this, path, known = !m_records.empty()](const std::stop_token&) {
        const std::int64_t baseline = loadFile<std::int64_t>(baselineFileOf(path)).value_or(0);
        return [this, path, baseline, stored = known ? std::vector<RecordPointer>() : loadRecords(path)] {
            if (path == m_experiment)
                merge(stored, baseline);
        };
    });
}

void History::merge(std::vector<RecordPointer> stored, std::int64_t baseline)
{
    beginResetModel();
    std::ranges::move(stored, std::back_inserter(m_records));
    std::ranges::stable_sort(m_records, std::greater(), &RunRecord::started);
    m_records.erase(std::ranges::unique(m_records, {}, &RunRecord::started).begin(), m_records.end());
    m_baseline = baseline;
    m_speedups.clear();
    endResetModel();
    show(m_shown || m_records.empty() ? m_shown : m_records.front());
}

void History::moveExperiment(const std::string& path, const std::map<std::string, std::string>& movedSources)
{
    m_experiment = path;
    for (RecordPointer& record : m_records) {
        auto moved = std::make_shared<RunRecord>(*record);
        moved->texts[record->experiment] =
            relocatedExperiment(record->texts.at(record->experiment), record->experiment, path, movedSources);
        for (auto* texts : {&moved->texts, &moved->candidateTexts}) {
            for (auto& [file, text] : std::exchange(*texts, {}))
                (*texts)[file == record->experiment    ? path
                         : movedSources.contains(file) ? movedSources.at(file)
                                                       : file] = std::move(text);
        }
        moved->experiment = path;
        if (record == m_shown)
            m_shown = moved;
        store(record = moved);
    }
    setBaseline(baseline());
}

void History::store(const RecordPointer& record)
{
    m_disk.insist([record](const std::stop_token&) {
        storeFile(fileOf(*record), *record);
        return BackgroundJob::Delivery();
    });
}

void History::keep(RunRecord record, bool andShow)
{
    std::vector<RecordPointer>& records =
        record.experiment == m_experiment ? m_records : m_others[record.experiment];
    record.number = records.empty() ? 1 : records.front()->number + 1;
    if (record.experiment != m_experiment)
        return store(*records.insert(records.begin(), std::make_shared<RunRecord>(std::move(record))));
    beginInsertRows({}, 0, 0);
    m_records.insert(m_records.begin(), std::make_shared<RunRecord>(std::move(record)));
    endInsertRows();
    store(m_records.front());
    for (std::size_t row = m_records.size(); row-- > maxRuns;) {
        if (m_records[row]->started == m_baseline)
            continue;
        QFile::remove(qt(fileOf(*m_records[row])));
        beginRemoveRows({}, static_cast<int>(row), static_cast<int>(row));
        m_records.erase(m_records.begin() + static_cast<std::ptrdiff_t>(row));
        endRemoveRows();
    }
    if (andShow)
        show(m_records.front());
}

void History::setName(std::int64_t started, const std::string& name)
{
    const auto found = std::ranges::find(m_records, started, &RunRecord::started);
    if (found == m_records.end())
        return;
    auto named = std::make_shared<RunRecord>(**found);
    named->name = name;
    if (*found == m_shown)
        m_shown = named;
    store(*found = named);
    emit dataChanged(index(0), index(rowCount() - 1));
    emit shownChanged();
}

void History::clear()
{
    m_disk.insist([folder = folderOf(m_experiment)](const std::stop_token&) {
        QDir(qt(folder)).removeRecursively();
        return BackgroundJob::Delivery();
    });
    beginResetModel();
    m_records.clear();
    endResetModel();
    show(nullptr);
}

void History::show(RecordPointer record, std::optional<std::size_t> result)
{
    m_shown = std::move(record);
    m_result = m_shown ? std::min(result.value_or(headlineOf(*m_shown)), m_shown->results.size() - 1) : 0;
    emit shownChanged();
}

RecordPointer History::baseline() const
{
    const auto found = std::ranges::find(m_records, m_baseline, &RunRecord::started);
    return found == m_records.end() ? nullptr : *found;
}

void History::setBaseline(const RecordPointer& record)
{
    m_baseline = record ? record->started : 0;
    m_speedups.clear();
    m_disk.insist([file = baselineFileOf(m_experiment), started = m_baseline](const std::stop_token&) {
        storeFile(file, started);
        return BackgroundJob::Delivery();
    });
    if (!m_records.empty())
        emit dataChanged(index(0), index(rowCount() - 1));
    emit shownChanged();
}

RecordPointer History::reference() const
{
    if (RecordPointer pinned = baseline(); pinned && pinned != m_shown)
        return pinned;
    const auto earlier = std::ranges::find_if(m_records, [&](const RecordPointer& record) {
        return m_shown && record->started < m_shown->started;
    });
    return earlier == m_records.end() ? nullptr : *earlier;
}

std::optional<Speedup> History::speedupOf(const RunRecord& record, const RunResult& result) const
{
    const RecordPointer pinned = baseline();
    if (record.kind == RunRecord::Kind::Comparison || (record.kind == RunRecord::Kind::Tuning && !pinned))
        return result.speedup;
    if (!pinned || pinned->started == record.started || result.time.samples.size() < 2 ||
        result.status == RunStatus::Mismatch)
        return std::nullopt;
    const bool isRemembered = record.number > 0 && record.results.size() == 1;
    if (isRemembered && m_speedups.contains(record.started))
        return m_speedups[record.started];
    const RunResult& earlier = counterpartIn(*pinned, result);
    if (!whyIncomparable(earlier, result).empty())
        return std::nullopt;
    const Timing& before = earlier.time;
    const std::optional<Speedup> speedup =
        before.samples.size() < 2 ? std::nullopt : std::optional(compareTimings(before, result.time));
    if (isRemembered)
        m_speedups[record.started] = speedup;
    return speedup;
}

ChartData History::chart() const
{
    ChartData chart{tr("Median time of each run, with its 95% interval").toStdString(),
                    {tr("Run").toStdString(), ChartAxis::Unit::Count},
                    {tr("Time").toStdString(), ChartAxis::Unit::Nanoseconds, false, 0}};
    double last = 0;
    for (auto record = m_records.rbegin(); record != m_records.rend() && m_shown; ++record) {
        const RunResult& result = counterpartIn(**record, *shownResult());
        if (result.time.samples.empty() || !hasRun(result))
            continue;
        auto series = std::ranges::find(chart.series, result.deviceName, &ChartSeries::name);
        if (series == chart.series.end())
            series = chart.series.insert(series, {result.deviceName, ChartSeries::Style::LinePoints});
        last = (*record)->number;
        series->points.push_back(
            {last, result.time.median, result.time.low, result.time.high, verdictText(result).toStdString()});
    }
    if (const RecordPointer pinned = baseline(); pinned && !chart.series.empty()) {
        const double time = counterpartIn(*pinned, *shownResult()).time.median;
        chart.series.push_back({tr("Baseline").toStdString(),
                                ChartSeries::Style::Guide,
                                {{chart.series[0].points[0].x, time}, {last, time}}});
    }
    return chart;
}

} // namespace ks
