// A session's results as a tree: a row for each benchmark under its group, with the bars that it shows.
#pragma once

#include "engine/client/report/BenchReport.h"
#include "model/explorer/OutlineModel.h"

namespace ks {

class BenchSession;

class BenchModel : public OutlineModel {
    Q_OBJECT

public:
    enum Column { NameColumn, FigureColumn, BarColumn, TheoreticalPeakColumn, RatioColumn };

    /// Lengths are shares of the row's longest.
    struct Bar {
        std::size_t column = 0; ///< Of the session; 0 is the current device.
        double length = 0;
        double theoreticalPeak = 0; ///< 0 if unknown.
    };

    explicit BenchModel(BenchSession& session, QObject* parent = nullptr);

    /// Null for a group.
    static const Benchmark* benchmarkAt(const QModelIndex& index);
    QModelIndex indexOf(const Benchmark& benchmark) const;
    std::vector<Bar> barsAt(const QModelIndex& index) const;
    const std::vector<BenchColumn>& columns() const { return m_columns; }

private:
    void follow();
    Outline rowOf(const Benchmark& benchmark) const;

    BenchSession& m_session;
    std::vector<BenchColumn> m_columns;
};

} // namespace ks
