#include "model/bench/BenchModel.h"

#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "model/bench/BenchSession.h"

#include <cmath>

namespace ks {

BenchModel::BenchModel(BenchSession& session, QObject* parent) : OutlineModel(parent), m_session(session)
{
    connect(&session, &BenchSession::changed, this, &BenchModel::follow);
    follow();
}

const Benchmark* BenchModel::benchmarkAt(const QModelIndex& index)
{
    return index.parent().isValid() ? findBenchmark(index.data(KeyRole).toString().toStdString()) : nullptr;
}

QModelIndex BenchModel::indexOf(const Benchmark& benchmark) const
{
    return child(qt(benchmark.name), child(qt(benchmark.group)));
}

std::vector<BenchModel::Bar> BenchModel::barsAt(const QModelIndex& index) const
{
    std::vector<Bar> bars;
    const Benchmark* benchmark = benchmarkAt(index);
    const double longest = benchmark ? longestBar(*benchmark, m_columns) : 0;
    for (std::size_t column = 0; longest > 0 && column < m_columns.size(); ++column) {
        if (const BenchResult* result = findResult(m_columns[column].results, benchmark->name);
            result && result->ok())
            bars.push_back({column, result->value / longest,
                            theoreticalPeakOf(*result, m_columns[column].device).value_or(0) / longest});
    }
    return bars;
}

void BenchModel::follow()
{
    m_columns = m_session.columns();
    std::vector<Outline> groups;
    for (const Benchmark& benchmark : m_columns.empty() ? std::span<const Benchmark>() : benchmarks()) {
        if (groups.empty() || groups.back().key != qt(benchmark.group))
            groups.push_back({qt(benchmark.group), OutlineKind::Group, {{qt(benchmark.group)}}});
        groups.back().children.push_back(rowOf(benchmark));
    }
    setOutline({tr("Benchmark"), tr("Measured"), QString(), tr("Of peak"), tr("Of fp32")}, groups);
}

Outline BenchModel::rowOf(const Benchmark& benchmark) const
{
    Outline row{qt(benchmark.name),
                OutlineKind::Plain,
                {{qt(benchmark.title), qt(benchmark.meaning)}, {}, {}, {}, {}}};
    const BenchColumn& own = m_columns.front();
    const BenchResult* result = findResult(own.results, benchmark.name);
    const std::string reason = result ? result->reason : whyUnsupported(benchmark, own.device);
    const bool failed = result && result->status == BenchResult::Status::Failed;
    if (result && result->ok()) {
        row.cells[FigureColumn] = {qt(figureText(benchmark, result->value)),
                                   {},
                                   m_session.isWaiting(benchmark) ? Emphasis::Muted : Emphasis::Normal};
        if (const auto theoreticalPeak = theoreticalPeakOf(*result, own.device))
            row.cells[TheoreticalPeakColumn] = {
                tr("%1%").arg(std::lround(100 * result->value / *theoreticalPeak)),
                qt(theoreticalPeakText(*result, own.device))};
        if (const auto ratio = ratioOfFp32(*result, own.results))
            row.cells[RatioColumn] = {qt(ratioText(*ratio)), {}, Emphasis::Muted};
    } else {
        const Emphasis emphasis = failed ? Emphasis::Bad : Emphasis::Muted;
        row.cells[FigureColumn] = {failed           ? tr("Failed")
                                   : reason.empty() ? "–"
                                                    : tr("Unsupported"),
                                   sentence(reason), emphasis};
    }
    if (m_session.measuring() == &benchmark)
        row.cells[FigureColumn] = {tr("Measuring…"), {}, Emphasis::Muted};

    QStringList figures;
    for (const BenchColumn& column : m_columns) {
        if (const BenchResult* other = findResult(column.results, benchmark.name); other && other->ok())
            figures << qt(concat(column.title, ": ", figureText(benchmark, other->value)));
    }
    row.cells[BarColumn] = figures.isEmpty() ? OutlineCell{sentence(reason).section('\n', 0, 0),
                                                           sentence(reason), Emphasis::Muted}
                                             : OutlineCell{{}, figures.join('\n')};
    return row;
}

} // namespace ks
