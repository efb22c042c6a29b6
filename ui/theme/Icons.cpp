#include "ui/theme/Icons.h"

#include "ui/theme/Theme.h"

#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace ks {
namespace {

/// Strokes on a grid of 16, as SVG paths. One that starts with "F" is filled too; with "O", it has a ring.
const char* pathOf(Icon name)
{
    switch (name) {
    case Icon::Logo: return "M7 1.6a5.4 5.4 0 1 0 .01 0M11 11l3.5 3.5M3.8 7.2h1.4l1-2.4 1.6 4.4 1-2h1.4";
    case Icon::Run: return "FM4.5 3v10l8.5-5z";
    case Icon::Stop: return "FM4 4h8v8H4z";
    case Icon::Pause: return "FM4.5 3.5h1.5v9H4.5zM10 3.5h1.5v9H10z";
    case Icon::Step: return "FM3.5 3.5v9L10 8zM12.5 3.5v9";
    case Icon::Rewind: return "FM12.5 3.5v9L6 8zM3.5 3.5v9";
    case Icon::Maximise: return "M9.5 2.5h4v4M13.5 2.5L9.3 6.7M6.5 13.5h-4v-4M2.5 13.5l4.2-4.2";
    case Icon::Folder: return "M1.5 13V3H6l1.5 2h7v8z";
    case Icon::File: return "M3.5 1.5h6l3 3v10h-9zM9.5 1.5v3h3";
    case Icon::Live: return "M9 1.5L3.5 9h4L7 14.5 12.5 7h-4z";
    case Icon::Tune: return "M2 4h6m3 0h3M2 8h2m3 0h7M2 12h7m3 0h2M9.5 2.5v3M5.5 6.5v3M10.5 10.5v3";
    case Icon::Check: return "M8 1.5l5.5 2v4c0 3.5-2.5 5.8-5.5 7-3-1.2-5.5-3.5-5.5-7v-4zM5.6 8l1.8 1.8 3-3.5";
    case Icon::Benchmark: return "M3 13a6.3 6.3 0 1 1 10 0zM8 10l2.8-4";
    case Icon::Compare: return "M2.5 5h10M10 2.5L12.5 5 10 7.5M13.5 11h-10M6 8.5L3.5 11 6 13.5";
    case Icon::Refresh: return "M13.5 8a5.5 5.5 0 1 1-1.8-4.1L13.5 5.5M13.5 2v3.5H10";
    case Icon::New: return "M3.5 1.5h6l3 3v10h-9zM8 6.5v5M5.5 9h5";
    case Icon::Open: return "M1.5 13V3h4.5l1.5 2h5.5v2M1.5 13l2.5-6h11l-2.5 6z";
    case Icon::Save: return "M2.5 2.5h9l2 2v9h-11zM5 13.5V9h6v4.5M5.5 2.5v3h4";
    case Icon::Export: return "M2.5 10v3.5h11V10M8 10V2M5 5l3-3 3 3";
    case Icon::Copy: return "M5.5 5.5h8v8h-8zM3 10.5h-.5v-8h8V3";
    case Icon::Search: return "M7 2.5a4.5 4.5 0 1 0 .01 0M10.4 10.4L14 14";
    case Icon::Settings: return "M8 1.5l5.6 3.25v6.5L8 14.5l-5.6-3.25v-6.5zM8 5.8a2.2 2.2 0 1 0 .01 0";
    case Icon::Terminal: return "M1.5 2.5h13v11h-13zM4.5 6l2 2-2 2M8.5 10.5h3";
    case Icon::Machine: return "M1.5 2.5h13v8.5h-13zM5 14h6M8 11v3";
    case Icon::Platform: return "M8 2l6.5 3.3L8 8.6 1.5 5.3zM1.5 8.2L8 11.5l6.5-3.3M1.5 11L8 14.3l6.5-3.3";
    case Icon::Gpu:
        return "M1.5 2v12M1.5 3.5h13v8h-13M4.5 11.5v2h5v-2M10.5 5.7a1.8 1.8 0 1 0 .01 0M4.5 6v3M6.3 6v3";
    case Icon::Cpu:
        return "M3.5 3.5h9v9h-9zM6.5 6.5h3v3h-3zM6 1.5v2M10 1.5v2M6 12.5v2M10 12.5v2M1.5 6h2M1.5 10h2M12.5 "
               "6h2M12.5 10h2";
    case Icon::Doctor: return "M1.5 8.5h3l2-5.5 3 10 2-4.5h3";
    case Icon::Code: return "M5 4.5L1.5 8 5 11.5M11 4.5L14.5 8 11 11.5M9.2 3L6.8 13";
    case Icon::Picture: return "M2 2.5h12v11H2zM2 11.5L6 7.5l5.5 6M10.5 5a1 1 0 1 0 .01 0";
    case Icon::Table: return "M2 2.5h12v11H2zM2 6.2h12M2 9.9h12M6.5 2.5v11";
    case Icon::Chart: return "M2 2v12h12M4.5 10.5L7.5 6.5l2.2 2L13.5 4";
    case Icon::Histogram: return "M1.5 14h13M3 14V9h3.3v5M6.3 9V2.5h3.4V14M9.7 6.5H13V14";
    case Icon::Star: return "FM8 2l1.8 3.9 4.2.5-3.1 2.9.8 4.2L8 11.4l-3.7 2.1.8-4.2L2 6.4l4.2-.5z";
    case Icon::Restore: return "M2.5 8a5.5 5.5 0 1 0 1.8-4.1L2.5 5.5M2.5 2v3.5H6";
    case Icon::Fit: return "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
    case Icon::Success: return "OM5.2 8.2l2 2 3.6-4.2";
    case Icon::Warning: return "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01";
    case Icon::Error: return "OM5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4";
    case Icon::Info: return "OM8 7.5V11M8 5v.01";
    case Icon::Pending: return "OM5 8h.01M8 8h.01M11 8h.01";
    case Icon::Add: return "M8 3v10M3 8h10";
    case Icon::Close: return "M4 4l8 8M12 4l-8 8";
    case Icon::Tick: return "M3 8.5l3.5 3.5L13 4.5";
    case Icon::Up: return "M3.5 10.5L8 6l4.5 4.5";
    case Icon::Down: return "M3.5 6L8 10.5 12.5 6";
    case Icon::Left: return "M10 3.5L5.5 8l4.5 4.5";
    case Icon::Right: return "M6 3.5L10.5 8 6 12.5";
    case Icon::Profile: return "M2.5 2v12M2.5 3.5h5M2.5 6.5H14M2.5 9.5h8M2.5 12.5h3";
    case Icon::Trace:
        return "M5 6.5a3 3 0 0 1 6 0V10a3 3 0 0 1-6 0zM5 7h6M2 8.5h3M11 8.5h3M2.8 4L5 5.5M13.2 4L11 5.5M2.8 "
               "13l2.4-1.6M13.2 13l-2.4-1.6";
    case Icon::StepOver: return "M2 8.5c2-5.5 9.5-5.5 11.5 0M14 4.8l-.5 3.7-3.6-.9M8 11a1.2 1.2 0 1 0 .01 0";
    case Icon::StepInto: return "M3 2.5h3a3 3 0 0 1 3 3V9M6.3 6.5L9 9.2l2.7-2.7M9 11.8a1.2 1.2 0 1 0 .01 0";
    case Icon::StepOut: return "M6 9V7a3 3 0 0 1 3-3h4M10.5 1.5L13 4l-2.5 2.5M6 11.8a1.2 1.2 0 1 0 .01 0";
    case Icon::StepOverBack: return "M14 8.5C12 3 4.5 3 2.5 8.5M2 4.8l.5 3.7 3.6-.9M8 11a1.2 1.2 0 1 0 .01 0";
    case Icon::StepIntoBack:
        return "M13 2.5h-3a3 3 0 0 0-3 3V9M9.7 6.5L7 9.2 4.3 6.5M7 11.8a1.2 1.2 0 1 0 .01 0";
    case Icon::StepOutBack: return "M10 9V7a3 3 0 0 0-3-3H3M5.5 1.5L3 4l2.5 2.5M10 11.8a1.2 1.2 0 1 0 .01 0";
    case Icon::RunToLine: return "M2 8h8.5M7.5 5l3 3-3 3M13.5 3v10";
    case Icon::More: return "FM3 7.5a.5.5 0 1 0 .01 0M8 7.5a.5.5 0 1 0 .01 0M13 7.5a.5.5 0 1 0 .01 0";
    }
    return "";
}

QByteArray svgOf(Icon name, const QColor& colour, int pixels)
{
    QString path = QLatin1String(pathOf(name));
    const bool filled = path.startsWith(u'F');
    const QString ring =
        path.startsWith(u'O') ? QStringLiteral("<circle cx='8' cy='8' r='6.3'/>") : QString();
    path.remove(0, path.indexOf(u'M'));
    return QStringLiteral(
               "<svg viewBox='0 0 16 16'><g stroke='%1' fill='%2' stroke-width='%3' stroke-linecap='round' "
               "stroke-linejoin='round'>%4<path d='%5'/></g></svg>")
        .arg(colour.name(), filled ? colour.name() : "none", pixels < 16 ? "1.8" : "1.3", ring, path)
        .toUtf8();
}

class ThemedIcon : public QIconEngine {
public:
    ThemedIcon(Icon name, Tone tone) : m_name(name), m_tone(tone) {}

    QIconEngine* clone() const override { return new ThemedIcon(m_name, m_tone); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State) override
    {
        const Colours& colours = theme().colours();
        const QColor colour =
            mode == QIcon::Disabled ? blend(colours.window, colours.muted, 0.55) : colourOf(m_tone);
        const int side = std::min(size.width(), size.height());
        const QString key =
            QStringLiteral("icon %1 %2 %3").arg(static_cast<int>(m_name)).arg(side).arg(colour.rgb());
        QPixmap result;
        if (side > 0 && !QPixmapCache::find(key, &result)) {
            result = QPixmap(side, side);
            result.fill(Qt::transparent);
            QPainter painter(&result);
            QSvgRenderer(svgOf(m_name, colour, side)).render(&painter);
            painter.end();
            QPixmapCache::insert(key, result);
        }
        return result;
    }

private:
    Icon m_name;
    Tone m_tone;
};

} // namespace

QIcon icon(Icon name, Tone tone)
{
    return QIcon(new ThemedIcon(name, tone));
}

QColor colourOf(Tone tone)
{
    const Colours& colours = theme().colours();
    switch (tone) {
    case Tone::Muted: return colours.muted;
    case Tone::Accent: return colours.accent;
    case Tone::OnAccent: return colours.onAccent;
    case Tone::Good: return colours.good;
    case Tone::Warning: return colours.warning;
    case Tone::Bad: return colours.bad;
    default: return colours.text;
    }
}

} // namespace ks
