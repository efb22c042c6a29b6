#include "ui/bench/BenchView.h"

#include "model/QtText.h"
#include "model/bench/BenchModel.h"
#include "ui/bench/BenchLegend.h"
#include "ui/theme/Theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>

namespace ks {
namespace {

constexpr int barMargin = 10;

class BarDelegate : public QStyledItemDelegate {
public:
    BarDelegate(const BenchModel& model, QAbstractItemDelegate& plain, QObject* parent)
        : QStyledItemDelegate(parent), m_model(model), m_plain(plain)
    {
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const int bars = BenchModel::benchmarkAt(index) ? static_cast<int>(m_model.columns().size()) : 0;
        return m_plain.sizeHint(option, index).expandedTo({0, 7 * bars + 10});
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        m_plain.paint(painter, option, index);
        const auto bars = static_cast<double>(m_model.columns().size());
        const QRectF room = option.rect.adjusted(4, 0, -barMargin, 0);
        const double pitch = std::min(11.0, (room.height() - 8) / bars);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        for (const BenchModel::Bar& bar : m_model.barsAt(index)) {
            const double top = room.center().y() + pitch * (static_cast<double>(bar.column) - bars / 2);
            const auto draw = [&](double share, const QColor& colour) {
                painter->setBrush(colour);
                painter->drawRoundedRect(
                    QRectF(room.left(), top, std::max(2.0, share * room.width()), pitch - 1.5), 2, 2);
            };
            if (bar.theoreticalPeak > 0)
                draw(bar.theoreticalPeak, theoreticalPeakColour());
            draw(bar.length, theme().series(bar.column));
        }
        painter->restore();
    }

private:
    const BenchModel& m_model;
    QAbstractItemDelegate& m_plain;
};

} // namespace

BenchView::BenchView(BenchModel& model) : OutlineView(model, tr("Benchmarks"))
{
    setSelectionMode(SingleSelection);
    setUniformRowHeights(false);
    setItemDelegateForColumn(BenchModel::BarColumn, new BarDelegate(model, *itemDelegate(), this));
    const auto fit = [this](int column, const QString& longest, int extra) {
        header()->resizeSection(column, fontMetrics().horizontalAdvance(longest) + extra);
    };
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(BenchModel::BarColumn, QHeaderView::Stretch);
    fit(BenchModel::NameColumn, qt(findBenchmark("host-to-device-pageable")->title), 2 * indentation() + 20);
    fit(BenchModel::FigureColumn, QStringLiteral("1.00 MFLOP/s"), 24);
    fit(BenchModel::TheoreticalPeakColumn, tr("Of peak"), 26);
    fit(BenchModel::RatioColumn, tr("Of fp32"), 26);
}

} // namespace ks
