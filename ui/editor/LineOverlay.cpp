#include "ui/editor/LineOverlay.h"

#include "ui/editor/CodeView.h"
#include "ui/theme/Theme.h"

#include <QEvent>
#include <QPainter>

namespace ks {
namespace {

constexpr int heatMargin = 2;

} // namespace

QColor heatBackground(double heat)
{
    return blend(theme().colours().surface, theme().isDark() ? QColor(0xe8710a) : QColor(0xf57c1f),
                 0.75 * std::sqrt(heat));
}

LineOverlay& LineOverlay::of(CodeView& view)
{
    auto* overlay = view.findChild<LineOverlay*>();
    return overlay ? *overlay : *new LineOverlay(view);
}

LineOverlay::LineOverlay(CodeView& view) : QWidget(view.viewport()), m_view(view)
{
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setGeometry(view.viewport()->rect());
    view.viewport()->installEventFilter(this);
    view.setMarginMarkerMask(heatMargin, 0);
    connect(&view, &CodeView::textChanged, this, qOverload<>(&QWidget::update));
    show();
}

bool LineOverlay::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        setGeometry(m_view.viewport()->rect());
    return false;
}

void LineOverlay::setMarks(std::map<int, LineMark> marks, int lineCount)
{
    m_marks = std::move(marks);
    m_lineCount = lineCount;
    const bool hasHeat =
        std::ranges::any_of(m_marks, [](const auto& entry) { return entry.second.heat >= 0; });
    m_view.setMarginWidth(heatMargin, hasHeat ? fontMetrics().horizontalAdvance("100%") + 4 : 0);
    update();
}

void LineOverlay::paintEvent(QPaintEvent*)
{
    if (m_view.lines() != m_lineCount)
        return;
    QPainter painter(this);
    const auto lineAt = [&](long row) {
        return static_cast<int>(
            m_view.SendScintilla(CodeView::SCI_DOCLINEFROMVISIBLE, m_view.firstVisibleLine() + row));
    };
    const int last = lineAt(m_view.SendScintilla(CodeView::SCI_LINESONSCREEN) + 1);
    for (auto mark = m_marks.lower_bound(lineAt(0)); mark != m_marks.end() && mark->first <= last; ++mark)
        paintLine(painter, mark->first, mark->second);
}

void LineOverlay::paintLine(QPainter& painter, int line, const LineMark& mark) const
{
    using Emphasis = LineMark::Emphasis;
    const Colours& colours = theme().colours();
    const auto pointAt = [&](int message) {
        const long position = m_view.SendScintilla(static_cast<unsigned>(message), line);
        return QPoint(
            static_cast<int>(m_view.SendScintilla(CodeView::SCI_POINTXFROMPOSITION, 0UL, position)),
            static_cast<int>(m_view.SendScintilla(CodeView::SCI_POINTYFROMPOSITION, 0UL, position)));
    };
    const QPoint start = pointAt(CodeView::SCI_POSITIONFROMLINE),
                 end = pointAt(CodeView::SCI_GETLINEENDPOSITION);
    const int rowHeight = m_view.textHeight(line), left = m_view.marginWidth(0) + m_view.marginWidth(1);
    const QRect margin(left, start.y(), m_view.marginWidth(heatMargin), end.y() + rowHeight - start.y());
    const QRect code(margin.right() + 1, margin.top(), width(), margin.height());
    const auto faded = [](QColor colour, float alpha) {
        colour.setAlphaF(alpha);
        return colour;
    };
    if (mark.heat >= 0.005) {
        QFont small = font();
        small.setPointSizeF(0.85 * small.pointSizeF());
        painter.fillRect(margin, heatBackground(mark.heat));
        painter.setFont(small);
        painter.setPen(colours.text);
        if (mark.showsHeat)
            painter.drawText(QRect(left, start.y(), margin.width() - 3, rowHeight),
                             Qt::AlignRight | Qt::AlignVCenter,
                             QStringLiteral("%1%").arg(qRound(100 * mark.heat)));
    }
    if (mark.emphasis == Emphasis::Dimmed)
        painter.fillRect(code, faded(colours.surface, 0.62F));
    if (mark.emphasis == Emphasis::Current) {
        painter.fillRect(code, faded(colours.accent, 0.14F));
        painter.fillRect(QRect(code.topLeft(), QSize(3, code.height())), colours.accent);
    }
    QFont noteFont = theme().codeFont();
    noteFont.setPointSizeF(
        0.9 * (noteFont.pointSizeF() + static_cast<double>(m_view.SendScintilla(CodeView::SCI_GETZOOM))));
    painter.setFont(noteFont);
    const QString note = painter.fontMetrics().elidedText(mark.note, Qt::ElideRight, width() - end.x() - 24);
    if (note.isEmpty())
        return;
    const QRect box(end.x() + 12, end.y() + 1, painter.fontMetrics().horizontalAdvance(note) + 10,
                    rowHeight - 2);
    const QColor ink = mark.emphasis == Emphasis::Normal || mark.emphasis == Emphasis::Current
                           ? colours.accent
                           : colours.muted;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(blend(colours.surface, ink, 0.09));
    painter.drawRoundedRect(box, 3, 3);
    painter.setPen(ink);
    painter.drawText(box, Qt::AlignCenter, note);
    painter.setRenderHint(QPainter::Antialiasing, false);
}

} // namespace ks
