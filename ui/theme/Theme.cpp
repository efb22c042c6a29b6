#include "ui/theme/Theme.h"

#include "engine/client/report/ChartData.h"
#include "ui/theme/FlatStyle.h"

#include <QApplication>
#include <QFontDatabase>
#include <QPalette>
#include <QToolTip>

namespace ks {
namespace {

QPalette paletteOf(const Colours& colours)
{
    QPalette palette(colours.surface, colours.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, blend(colours.window, colours.muted, 0.6));
    }
    for (const auto role : {QPalette::Base, QPalette::Button, QPalette::ToolTipBase, QPalette::Light})
        palette.setColor(role, colours.surface);
    for (const auto role : {QPalette::Mid, QPalette::Midlight, QPalette::Dark})
        palette.setColor(role, colours.border);
    palette.setColor(QPalette::AlternateBase, colours.stripe);
    palette.setColor(QPalette::PlaceholderText, colours.muted);
    palette.setColor(QPalette::Highlight, colours.selection);
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::LinkVisited, colours.accent);
    palette.setColor(QPalette::BrightText, colours.bad);
    return palette;
}

} // namespace

void Theme::apply(Mode mode)
{
    if (!m_installed) {
        m_systemIsDark = QApplication::palette().color(QPalette::Window).lightness() < 128;
        QApplication::setStyle(new FlatStyle);
        m_installed = true;
    }
    m_dark = mode == Mode::System ? m_systemIsDark : mode == Mode::Dark;
    QApplication::setPalette(paletteOf(colours()));
    QToolTip::setPalette(QApplication::palette());
    emit changed();
}

const Colours& Theme::colours() const
{
    static const Colours light = {.window = 0xf3f4f7,
                                  .surface = 0xffffff,
                                  .stripe = 0xf7f8fa,
                                  .border = 0xd9dce3,
                                  .text = 0x1c2029,
                                  .muted = 0x646c7a,
                                  .accent = 0x2563d9,
                                  .onAccent = 0xffffff,
                                  .selection = 0xd9e6fd,
                                  .good = 0x12794a,
                                  .warning = 0x9a6100,
                                  .bad = 0xc62f3b,
                                  .keyword = 0x8a35c2,
                                  .type = 0x0a7285,
                                  .number = 0xb04e00,
                                  .string = 0x1f7a3a,
                                  .comment = 0x6f7785,
                                  .builtin = 0x2358c4,
                                  .directive = 0xb42c72};
    static const Colours dark = {.window = 0x16181d,
                                 .surface = 0x1e2128,
                                 .stripe = 0x23272f,
                                 .border = 0x353a46,
                                 .text = 0xe2e5ec,
                                 .muted = 0x969eae,
                                 .accent = 0x6ba1ff,
                                 .onAccent = 0x0d1526,
                                 .selection = 0x2a3f66,
                                 .good = 0x52cc8f,
                                 .warning = 0xe8b34b,
                                 .bad = 0xff7b84,
                                 .keyword = 0xc9a0f5,
                                 .type = 0x5ccfdc,
                                 .number = 0xf2a66b,
                                 .string = 0x94d48a,
                                 .comment = 0x848d9e,
                                 .builtin = 0x86b3ff,
                                 .directive = 0xf590bd};
    return m_dark ? dark : light;
}

QColor Theme::series(std::size_t index) const
{
    return {seriesColour(index, m_dark)};
}

QFont Theme::codeFont() const
{
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setStyleHint(QFont::Monospace);
    font.setPointSizeF(QApplication::font().pointSizeF() + 0.5);
    if (!m_codeFont.isEmpty())
        font.fromString(m_codeFont);
    return font;
}

void Theme::setCodeFont(const QFont& font)
{
    m_codeFont = font.toString();
    emit changed();
}

Theme& theme()
{
    static Theme instance;
    return instance;
}

QColor blend(const QColor& under, const QColor& over, double share)
{
    const auto mix = [share](int a, int b) { return qRound(a + (b - a) * share); };
    return {mix(under.red(), over.red()), mix(under.green(), over.green()), mix(under.blue(), over.blue())};
}

} // namespace ks
