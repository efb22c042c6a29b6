// The window's colours and fonts, in light and in dark.
#pragma once

#include <QColor>
#include <QFont>
#include <QObject>

namespace ks {

struct Colours {
    QColor window;  ///< Behind bars and between panes.
    QColor surface; ///< Behind content: editors, tables, charts, cards.
    QColor stripe;  ///< A shade off the surface.
    QColor border, text, muted;
    QColor accent, onAccent, selection;
    QColor good, warning, bad;
    QColor keyword, type, number, string, comment, builtin, directive;
};

class Theme : public QObject {
    Q_OBJECT
public:
    enum class Mode { System, Light, Dark };

    /// Sets the application's style and palette.
    void apply(Mode mode);
    bool isDark() const { return m_dark; }

    const Colours& colours() const;
    /// For the lines of a chart; people with any colour vision tell them apart.
    QColor series(std::size_t index) const;

    QFont codeFont() const;
    void setCodeFont(const QFont& font);

signals:
    void changed();

private:
    bool m_dark = false;
    bool m_installed = false;
    bool m_systemIsDark = false;
    QString m_codeFont;
};

Theme& theme();

/// `share` of `over` on top of `under`.
QColor blend(const QColor& under, const QColor& over, double share);

} // namespace ks
