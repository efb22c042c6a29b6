#include "ui/bench/BenchLegend.h"

#include "model/QtText.h"
#include "model/bench/BenchModel.h"
#include "ui/theme/Theme.h"

#include <QPainter>
#include <algorithm>

namespace ks {
namespace {

constexpr int margin = 10, swatch = 16;

} // namespace

QColor theoreticalPeakColour()
{
    return blend(theme().colours().surface, theme().colours().muted, 0.3);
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
    bool hasTheoreticalPeak = false;
    for (const BenchColumn& column : m_model.columns()) {
        texts << qt(column.title);
        hasTheoreticalPeak =
            hasTheoreticalPeak || std::ranges::any_of(column.results, [&](const BenchResult& result) {
                return theoreticalPeakOf(*result.benchmark, column.device).has_value();
            });
    }
    if (hasTheoreticalPeak)
        texts << tr("Theoretical peak");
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
        painter.setBrush(k < m_model.columns().size() ? theme().series(k) : theoreticalPeakColour());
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
