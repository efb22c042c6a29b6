#include "ui/bench/BenchView.h"

#include "model/QtText.h"
#include "model/bench/BenchModel.h"
#include "ui/theme/Theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>

namespace ks {
namespace {

constexpr int margin = 10, swatch = 16;

QColor theoryColour()
{
    return blend(theme().colours().surface, theme().colours().muted, 0.3);
}

class BarDelegate : public QStyledItemDelegate {
public:
    BarDelegate(const BenchModel& model, QAbstractItemDelegate& plain, QObject* parent)
        : QStyledItemDelegate(parent), m_model(model), m_plain(plain)
    {
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const int lanes = BenchModel::benchmarkAt(index) ? static_cast<int>(m_model.columns().size()) : 0;
        return m_plain.sizeHint(option, index).expandedTo({0, 7 * lanes + 10});
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        m_plain.paint(painter, option, index);
        const auto lanes = static_cast<double>(m_model.columns().size());
        const QRectF room = option.rect.adjusted(4, 0, -margin, 0);
        const double pitch = std::min(11.0, (room.height() - 8) / lanes);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        for (const BenchModel::Bar& bar : m_model.barsAt(index)) {
            const double top = room.center().y() + pitch * (static_cast<double>(bar.column) - lanes / 2);
            const auto draw = [&](double share, const QColor& colour) {
                painter->setBrush(colour);
                painter->drawRoundedRect(
                    QRectF(room.left(), top, std::max(2.0, share * room.width()), pitch - 1.5), 2, 2);
            };
            if (bar.theory > 0)
                draw(bar.theory, theoryColour());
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
    fit(BenchModel::TheoryColumn, tr("Of theory"), 26);
    fit(BenchModel::RatioColumn, tr("Of fp32"), 26);
}

BenchLegend::BenchLegend(const BenchModel& model) : m_model(model)
{
    setAccessibleName(tr("Legend"));
}

void BenchLegend::follow()
{
    const auto entries = arranged();
    setFixedHeight(entries.empty() ? 0 : entries.back().second.bottom() + 6);
    update();
}

std::vector<std::pair<QString, QRect>> BenchLegend::arranged() const
{
    QStringList texts;
    bool hasTheory = false;
    for (const BenchColumn& column : m_model.columns()) {
        texts << qt(column.title);
        hasTheory = hasTheory || std::ranges::any_of(column.results, [&](const BenchResult& result) {
                        return theoryOf(*result.benchmark, column.device).has_value();
                    });
    }
    if (hasTheory)
        texts << tr("Theory");
    std::vector<std::pair<QString, QRect>> entries;
    QRect place(margin, 5, 0, fontMetrics().height() + 4);
    for (const QString& text : texts) {
        place.setWidth(swatch + fontMetrics().horizontalAdvance(text) + 2 * margin);
        if (place.left() > margin && place.right() > width())
            place.moveTo(margin, place.bottom() + 1);
        entries.emplace_back(text, place);
        place.moveLeft(place.right());
    }
    return entries;
}

void BenchLegend::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t k = 0; const auto& [text, place] : arranged()) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(k < m_model.columns().size() ? theme().series(k) : theoryColour());
        painter.drawRoundedRect(place.left(), place.center().y() - 4, 10, 10, 2, 2);
        painter.setPen(theme().colours().muted);
        painter.drawText(place.adjusted(swatch, 0, 0, 0), Qt::AlignVCenter, text);
        ++k;
    }
}

void BenchLegend::resizeEvent(QResizeEvent*)
{
    follow();
}

} // namespace ks
