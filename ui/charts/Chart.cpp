#include "ui/charts/Chart.h"

#include "engine/client/files/Files.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "ui/FileDialogs.h"
#include "ui/charts/Plotting.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QApplication>
#include <QBuffer>
#include <QClipboard>
#include <QMenu>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <QToolButton>
#include <QToolTip>
#include <qcustomplot.h>

namespace ks {
namespace {

using Style = ChartSeries::Style;

void paintAsVectors(QCustomPlot* plot, QPaintDevice& device)
{
    QCPPainter painter;
    painter.begin(&device);
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
    plot->toPainter(&painter, plot->width(), plot->height());
}

} // namespace

Chart::Chart(QWidget* parent) : QWidget(parent)
{
    putOnSurface(this);
    newColumn(this);
    setMinimumSize(160, 110);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(&theme(), &Theme::changed, this, [this] { setData(m_data); });
}

void Chart::setData(ChartData data)
{
    m_zoomed = m_zoomed && data.x.label == m_data.x.label && data.y.label == m_data.y.label;
    m_data = std::move(data);
    if (!m_data.title.empty())
        setAccessibleName(qt(m_data.title));
    m_outdated = true;
    if (isVisible())
        redraw();
}

void Chart::setAdvice(const QString& advice)
{
    setAccessibleDescription(advice);
    update();
}

void Chart::createPlot()
{
    m_plot = newPlot();
    m_plot->setFocusPolicy(Qt::StrongFocus);
    m_plot->installEventFilter(this);

    QToolButton* button = newToolButton(Icon::More, tr("Export or reset the chart"));
    connect(button, &QToolButton::clicked, this, [this, button] {
        QMenu menu;
        fillMenu(menu);
        menu.exec(button->mapToGlobal(button->rect().bottomLeft()));
    });
    newColumn(m_plot, {}, 2)->addWidget(button, 0, Qt::AlignTop | Qt::AlignRight);
    layout()->addWidget(m_plot);
}

void Chart::redraw()
{
    m_outdated = false;
    if (!m_plot && !m_data.empty())
        createPlot();
    if (!m_plot)
        return;
    m_plot->setAccessibleName(tr("Chart: %1").arg(accessibleName()));
    m_plot->setVisible(!m_data.empty());
    fillPlot(m_plot, m_data);
    if (!m_zoomed) {
        const ChartRange x = horizontalRange(m_data);
        const ChartRange y = verticalRange(m_data);
        m_plot->xAxis->setRange(x.from, x.to);
        m_plot->yAxis->setRange(y.from, y.to);
    }
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void Chart::resetZoom()
{
    m_zoomed = false;
    redraw();
    emit zoomed();
}

ChartRange Chart::visibleRange() const
{
    return m_zoomed ? ChartRange{m_plot->xAxis->range().lower, m_plot->xAxis->range().upper}
                    : ChartRange{-HUGE_VAL, HUGE_VAL};
}

QPoint Chart::positionOf(double x, double y) const
{
    const auto pixel = [](const QCPAxis* axis, double value) {
        return qRound(std::fmax(-1e4, std::fmin(axis->coordToPixel(value), 1e4)));
    };
    return m_plot ? QPoint(pixel(m_plot->xAxis, x), pixel(m_plot->yAxis, y)) : QPoint();
}

std::pair<int, int> Chart::pointAt(QPoint position) const
{
    std::pair nearest(-1, -1);
    int least = 24;
    for (std::size_t s = 0; m_plot && s < m_data.series.size(); ++s) {
        const ChartSeries& series = m_data.series[s];
        for (std::size_t p = 0; p < series.points.size(); ++p) {
            const ChartPoint& point = series.points[p];
            QPoint at = positionOf(point.x, point.y);
            if (series.style == Style::Spans)
                at.setX(std::max(positionOf(point.low, 0).x(),
                                 std::min(position.x(), positionOf(point.high, 0).x())));
            if (series.style == Style::Bars || series.style == Style::Band)
                at.setY(std::max(positionOf(0, series.style == Style::Band ? point.high : point.y).y(),
                                 std::min(position.y(), positionOf(0, point.low).y())));
            if (const int distance = (at - position).manhattanLength(); distance < least) {
                least = distance;
                nearest = {static_cast<int>(s), static_cast<int>(p)};
            }
        }
    }
    return nearest;
}

QString Chart::valuesAt(QPoint position) const
{
    const auto line = [](const ChartAxis& axis, double value) {
        return concat(axis.label, axis.label.empty() ? "" : ": ", valueText(axis, value));
    };
    if (m_plot && m_data.heat && m_plot->axisRect()->rect().contains(position)) {
        const double x = std::round(m_plot->xAxis->pixelToCoord(position.x()));
        const double y = std::round(m_plot->yAxis->pixelToCoord(position.y()));
        if (valueText(m_data.x, x).empty() || valueText(m_data.y, y).empty())
            return {};
        const double cell = m_data.heat->cells.at(static_cast<std::size_t>(y) * m_data.x.categories.size() +
                                                  static_cast<std::size_t>(x));
        return qt(concat(line(m_data.x, x), '\n', line(m_data.y, y), '\n')) +
               (std::isnan(cell) ? tr("no result") : qt(line(m_data.heat->value, cell)));
    }
    const auto [s, p] = pointAt(position);
    if (s < 0)
        return {};
    const ChartSeries& series = m_data.series[static_cast<std::size_t>(s)];
    const ChartPoint& point = series.points[static_cast<std::size_t>(p)];
    std::vector<std::string> lines = {series.name, point.note, line(m_data.x, point.x),
                                      line(m_data.y, point.y)};
    if (series.style == Style::Spans)
        lines = {valueText(m_data.y, point.y), point.note, valueText(m_data.x, point.high - point.low)};
    else if (point.low != point.high)
        lines.back() +=
            concat(" (", valueText(m_data.y, point.low), " – ", valueText(m_data.y, point.high), ')');
    std::erase(lines, "");
    return qt(join(lines, "\n"));
}

void Chart::exportTo(const QString& path)
{
    const std::string file = path.toStdString();
    const std::string kind = extensionOf(file);
    if (kind == ".csv")
        return writeFile(file, chartCsv(m_data));
    redraw();
    if (!m_plot)
        fail(Cause::Usage, "the chart is empty", {file});
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (kind == ".png") {
        m_plot->toPixmap(0, 0, 2).save(&buffer, "PNG");
    } else if (kind == ".svg") {
        QSvgGenerator generator;
        generator.setOutputDevice(&buffer);
        generator.setViewBox(m_plot->rect());
        generator.setResolution(logicalDpiX());
        paintAsVectors(m_plot, generator);
    } else if (kind == ".pdf") {
        QPdfWriter writer(&buffer);
        writer.setResolution(logicalDpiX());
        writer.setPageSize(
            QPageSize(QSizeF(m_plot->size()) / logicalDpiX(), QPageSize::Inch, {}, QPageSize::ExactMatch));
        writer.setPageMargins({});
        paintAsVectors(m_plot, writer);
    } else {
        fail(Cause::Usage, "a chart is saved as .png, .svg, .pdf or .csv", {file});
    }
    writeFile(file, buffer.data().toStdString());
}

void Chart::askAndExport()
{
    const QString path =
        askSavePath(this, tr("Export Chart"), "chart",
                    tr("Picture (*.png);;Vector drawing (*.svg);;PDF (*.pdf);;Values (*.csv)"));
    if (path.isEmpty())
        return;
    try {
        exportTo(path);
    } catch (const Failure& failure) {
        QToolTip::showText(mapToGlobal(rect().center()), plainToolTip(QString::fromUtf8(failure.what())),
                           this, {}, 15000);
    }
}

void Chart::fillMenu(QMenu& menu)
{
    menu.addAction(icon(Icon::Fit), tr("Show Everything"), this, &Chart::resetZoom)->setEnabled(m_zoomed);
    menu.addAction(icon(Icon::Copy), tr("Copy Picture"), this,
                   [this] { QApplication::clipboard()->setPixmap(m_plot->toPixmap(0, 0, 2)); });
    menu.addAction(icon(Icon::Export), tr("Export…"), this, &Chart::askAndExport);
}

bool Chart::handleKey(int key)
{
    const auto pan = [](QCPAxis* axis, double pixels) {
        const auto moved = [&](double value) {
            return axis->pixelToCoord(axis->coordToPixel(value) + pixels);
        };
        axis->setRange(moved(axis->range().lower), moved(axis->range().upper));
    };
    if (key == Qt::Key_0) {
        resetZoom();
        return true;
    }
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        m_plot->xAxis->scaleRange(key == Qt::Key_Minus ? 1.5 : 1 / 1.5);
    else if (key == Qt::Key_Left || key == Qt::Key_Right)
        pan(m_plot->xAxis, key == Qt::Key_Left ? -40 : 40);
    else if (key == Qt::Key_Up || key == Qt::Key_Down)
        pan(m_plot->yAxis, key == Qt::Key_Up ? -40 : 40);
    else
        return false;
    m_zoomed = true;
    m_plot->replot(QCustomPlot::rpQueuedReplot);
    emit zoomed();
    return true;
}

bool Chart::eventFilter(QObject*, QEvent* event)
{
    const QEvent::Type type = event->type();
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (type == QEvent::Wheel || (type == QEvent::MouseMove && mouse->buttons() == Qt::LeftButton)) {
        m_zoomed = true;
        QMetaObject::invokeMethod(this, &Chart::zoomed, Qt::QueuedConnection); // once the plot has moved
    } else if (type == QEvent::MouseMove) {
        QToolTip::showText(mouse->globalPosition().toPoint(), plainToolTip(valuesAt(mouse->pos())), m_plot);
    } else if (type == QEvent::MouseButtonDblClick) {
        resetZoom();
    } else if (type == QEvent::MouseButtonPress) {
        m_pressedAt = mouse->pos();
    } else if (type == QEvent::MouseButtonRelease && mouse->button() == Qt::LeftButton &&
               (mouse->pos() - m_pressedAt).manhattanLength() < QApplication::startDragDistance()) {
        if (const auto [series, point] = pointAt(mouse->pos()); series >= 0)
            emit pointClicked(series, point);
    } else if (type == QEvent::ContextMenu) {
        QMenu menu;
        fillMenu(menu);
        menu.exec(static_cast<QContextMenuEvent*>(event)->globalPos());
        return true;
    }
    return type == QEvent::KeyPress && handleKey(static_cast<QKeyEvent*>(event)->key());
}

void Chart::showEvent(QShowEvent*)
{
    if (m_outdated)
        redraw();
}

void Chart::paintEvent(QPaintEvent*)
{
    if (!m_data.empty())
        return;
    QPainter painter(this);
    painter.setPen(theme().colours().muted);
    painter.drawText(rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap,
                     accessibleDescription());
}

} // namespace ks
