#include "ui/charts/Plotting.h"

#include "engine/common/buffers/HeatColour.h"
#include "model/QtText.h"
#include "ui/theme/Theme.h"

#include <QApplication>
#include <qcustomplot.h>

namespace ks {
namespace {

using Style = ChartSeries::Style;
using Values = QVector<double>;

class Ticker : public QCPAxisTicker {
public:
    Ticker(ChartAxis description, const QCPAxis* axis) : m_description(std::move(description)), m_axis(axis)
    {
    }

    void generate(const QCPRange& range, const QLocale&, QChar, int, Values& ticks, Values* subTicks,
                  QVector<QString>* labels) override
    {
        const QSize room = m_axis->parentPlot()->viewport().size();
        const int wanted = m_axis->orientation() == Qt::Horizontal ? room.width() / 110 : room.height() / 55;
        const std::vector<double> values = axisTicks(m_description, {range.lower, range.upper}, wanted);
        ticks = Values(values.begin(), values.end());
        if (subTicks)
            subTicks->clear();
        if (!labels)
            return;
        labels->clear();
        const double step = values.size() > 1 && !m_description.logarithmic ? values[1] - values[0] : 0;
        for (const double value : values)
            labels->append(qt(valueText(m_description, value, step)));
    }

private:
    ChartAxis m_description;
    const QCPAxis* m_axis;
};

QFont smallFont()
{
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * 0.9);
    return font;
}

void styleAxis(QCPAxis* axis, const ChartAxis& description)
{
    const Colours& colours = theme().colours();
    axis->setTicker(QSharedPointer<Ticker>::create(description, axis));
    axis->setScaleType(description.logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis->setLabel(qt(description.label));
    axis->setLabelFont(smallFont());
    axis->setTickLabelFont(smallFont());
    axis->setLabelColor(colours.muted);
    axis->setTickLabelColor(colours.muted);
    axis->setBasePen(QPen(colours.border));
    axis->setTickPen(Qt::NoPen);
    axis->grid()->setPen(description.categories.empty() ? QPen(blend(colours.surface, colours.border, 0.55))
                                                        : QPen(Qt::NoPen));
    axis->grid()->setZeroLinePen(Qt::NoPen);
}

template <class Pick>
Values valuesOf(const ChartSeries& series, Pick pick)
{
    Values values;
    for (const ChartPoint& point : series.points) {
        const double value = std::invoke(pick, point);
        values.append(std::isfinite(value) ? value : qQNaN());
    }
    return values;
}

QCPGraph* addGraph(QCustomPlot* plot, const ChartSeries& series, double ChartPoint::* value, const QPen& pen)
{
    QCPGraph* graph = plot->addGraph();
    graph->setData(valuesOf(series, &ChartPoint::x), valuesOf(series, value), true);
    graph->setPen(pen);
    return graph;
}

QCPAbstractPlottable* addBars(QCustomPlot* plot, const ChartSeries& series, const QColor& colour)
{
    QCPBars* bars = nullptr;
    const auto add = [&](QCPAxis* key, QCPAxis* value, double width) {
        bars = new QCPBars(key, value);
        bars->setWidth(width);
        bars->setPen(Qt::NoPen);
        bars->setBrush(colour);
    };
    if (series.style == Style::Bars) {
        add(plot->xAxis, plot->yAxis, barWidth(series));
        bars->setData(valuesOf(series, &ChartPoint::x), valuesOf(series, &ChartPoint::y), true);
        return bars;
    }
    for (const ChartPoint& point : series.points) {
        add(plot->yAxis, plot->xAxis, 0.6);
        bars->setPen(QPen(colour)); // so that the briefest still shows
        bars->setBaseValue(point.low);
        bars->addData(point.y, point.high);
    }
    return bars;
}

QCPAbstractPlottable* addSeries(QCustomPlot* plot, const ChartSeries& series, std::size_t index)
{
    const QColor colour = theme().series(index);
    if (series.style == Style::Bars || series.style == Style::Spans)
        return addBars(plot, series, colour);
    if (series.style == Style::Guide)
        return addGraph(plot, series, &ChartPoint::y, QPen(theme().colours().muted, 1, Qt::DashLine));
    if (series.style == Style::Band) {
        QCPGraph* upper = addGraph(plot, series, &ChartPoint::high, QPen(colour));
        upper->setBrush(QColor(colour.red(), colour.green(), colour.blue(), 110));
        upper->setChannelFillGraph(addGraph(plot, series, &ChartPoint::low, QPen(colour)));
        return upper;
    }
    const bool crowded = series.points.size() > 100; // wide pens are slow
    QCPGraph* graph = addGraph(plot, series, &ChartPoint::y, QPen(colour, crowded ? 1 : 1.8));
    graph->setLineStyle(series.style == Style::Points ? QCPGraph::lsNone : QCPGraph::lsLine);
    constexpr std::array shapes = {QCPScatterStyle::ssCircle, QCPScatterStyle::ssSquare,
                                   QCPScatterStyle::ssTriangle, QCPScatterStyle::ssDiamond,
                                   QCPScatterStyle::ssTriangleInverted};
    if (series.style != Style::Line)
        graph->setScatterStyle({shapes[index % shapes.size()], crowded ? QPen(Qt::NoPen) : QPen(colour),
                                QBrush(colour), crowded ? 3.5 : 6});
    if (std::ranges::any_of(series.points, [](const ChartPoint& point) { return point.low != point.high; })) {
        auto* errors = new QCPErrorBars(plot->xAxis, plot->yAxis);
        errors->setDataPlottable(graph);
        errors->setSymbolGap(0);
        errors->setPen(QPen(colour));
        errors->setData(
            valuesOf(series, [](const ChartPoint& p) { return p.low == p.high ? 0 : p.y - p.low; }),
            valuesOf(series, [](const ChartPoint& p) { return p.low == p.high ? 0 : p.high - p.y; }));
    }
    return graph;
}

void addHeatMap(QCustomPlot* plot, const ChartData& data)
{
    const auto width = static_cast<int>(data.x.categories.size());
    const auto height = static_cast<int>(data.y.categories.size());
    auto* map = new QCPColorMap(plot->xAxis, plot->yAxis);
    map->data()->setSize(width, height);
    map->data()->setRange(QCPRange(0, width - 1), QCPRange(0, height - 1));
    for (int k = 0; k < width * height; ++k)
        map->data()->setCell(k % width, k / width, data.heat->cells.at(static_cast<std::size_t>(k)));
    QCPColorGradient gradient;
    for (int stop = 0; stop <= 12; ++stop)
        gradient.setColorStopAt(stop / 12.0,
                                QColor(heatColour(1 - stop / 12.0))); // the least is the brightest
    gradient.setNanHandling(QCPColorGradient::nhTransparent);

    auto* scale = new QCPColorScale(plot);
    plot->plotLayout()->addElement(1, 1, scale);
    plot->plotLayout()->setColumnStretchFactor(1, 0.001);
    scale->setBarWidth(10);
    scale->setRangeDrag(false);
    scale->setRangeZoom(false);
    styleAxis(scale->axis(), data.heat->value);
    map->setColorScale(scale);
    map->setInterpolate(false);
    map->setGradient(gradient);
    map->setDataScaleType(scale->axis()->scaleType());
    const ChartRange range = heatRange(*data.heat);
    map->setDataRange(QCPRange(range.from, range.to));
    scale->setMarginGroup(QCP::msTop | QCP::msBottom, plot->axisRect()->marginGroup(QCP::msTop));
}

} // namespace

QCustomPlot* newPlot()
{
    auto* plot = new QCustomPlot;
    plot->setAutoAddPlottableToLegend(false);
    plot->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    plot->axisRect()->setMinimumMargins({8, 6, 16, 4});
    plot->axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, new QCPMarginGroup(plot));

    QFont bold = QApplication::font();
    bold.setBold(true);
    auto* title = new QCPTextElement(plot, QString(), bold);
    title->setTextFlags(Qt::AlignLeft | Qt::AlignVCenter);
    title->setMargins({12, 8, 0, 0});
    QCPLayoutGrid* grid = plot->plotLayout();
    grid->insertRow(0);
    grid->addElement(0, 0, title);
    grid->addElement(2, 0, plot->legend);
    grid->setRowStretchFactor(2, 0.001);
    grid->setRowSpacing(2);
    QCPLegend* legend = plot->legend;
    legend->setVisible(true);
    legend->setWrap(3);
    legend->setFillOrder(QCPLegend::foColumnsFirst);
    legend->setBorderPen(Qt::NoPen);
    legend->setBrush(Qt::NoBrush);
    legend->setFont(smallFont());
    legend->setIconSize(18, 10);
    legend->setRowSpacing(0);
    legend->setMargins({40, 0, 8, 6});
    return plot;
}

void fillPlot(QCustomPlot* plot, const ChartData& data)
{
    plot->clearPlottables();
    plot->legend->clearItems();
    QCPLayoutGrid* layout = plot->plotLayout();
    if (layout->hasElement(1, 1))
        layout->remove(layout->element(1, 1));
    layout->simplify();
    plot->setBackground(theme().colours().surface);
    styleAxis(plot->xAxis, data.x);
    styleAxis(plot->yAxis, data.y);
    auto* title = static_cast<QCPTextElement*>(layout->element(0, 0));
    title->setText(qt(data.title));
    title->setTextColor(theme().colours().text);
    plot->legend->setTextColor(theme().colours().text);
    if (data.heat)
        addHeatMap(plot, data);
    for (std::size_t index = 0; index < data.series.size(); ++index) {
        const ChartSeries& series = data.series[index];
        QCPAbstractPlottable* plottable = addSeries(plot, series, index);
        if (plottable && !series.name.empty()) {
            plottable->setName(qt(series.name));
            plottable->addToLegend();
        }
    }
    // With no width of its own, an empty legend would narrow the whole chart to its title.
    plot->legend->setMaximumSize(QWIDGETSIZE_MAX / 2, plot->legend->itemCount() > 0 ? QWIDGETSIZE_MAX : 0);
}

} // namespace ks
