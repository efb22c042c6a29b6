// The small widgets that every page is made of, so that they look and behave alike.
#pragma once

#include "model/QtText.h"
#include "ui/theme/Icons.h"

#include <QLabel>

class QAction;
class QBoxLayout;
class QPushButton;
class QToolButton;

namespace ks {

/// Always plain text, in a colour that follows the theme.
class Label : public QLabel {
    Q_OBJECT
public:
    enum class Size { Body, Strong, Caption, Heading, Figure };

    explicit Label(const QString& text = {}, Tone tone = Tone::Text, Size size = Size::Body);
    void setTone(Tone tone);
    void setTextOrHide(const QString& text);
    /// Lets it shrink, with an ellipsis and the whole text as its tooltip.
    void setElided(bool elided);
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    Tone m_tone;
    bool m_elided = false;
};

/// What a pane shows while it has nothing: what it is for, and what to do next.
class EmptyPane : public QWidget {
    Q_OBJECT
public:
    EmptyPane(Icon picture, const QString& advice);
    void setAdvice(const QString& advice);

private:
    Label* m_advice;
};

/// A rounded panel on the window's background.
QFrame* newCard();
/// A hairline across a column.
QWidget* newRule();
/// A flat button that shows only its icon; `name` is its tooltip and its accessible name.
QToolButton* newToolButton(Icon picture, const QString& name);
QToolButton* newToolButton(QAction* action, bool withText);
QPushButton* newPrimaryButton(Icon picture, const QString& text);

/// With no margin and no spacing, unless they are given. In a row, null stands for a stretch.
QBoxLayout* newColumn(QWidget* owner, std::initializer_list<QWidget*> widgets = {}, int margin = 0,
                      int spacing = 0);
QWidget* newRow(std::initializer_list<QWidget*> widgets, int margin = 6);

/// Gives a widget the background of content.
void putOnSurface(QWidget* widget);

} // namespace ks
