#include "ui/theme/Parts.h"

#include "ui/theme/FlatStyle.h"
#include "ui/theme/Theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QHelpEvent>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>
#include <QToolTip>

namespace ks {
namespace {

class IconView : public QWidget {
public:
    explicit IconView(Icon picture) : m_icon(icon(picture, Tone::Muted)) { setFixedHeight(28); }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        m_icon.paint(&painter, (width() - height()) / 2, 0, height(), height());
    }

private:
    QIcon m_icon;
};

} // namespace

Label::Label(const QString& text, Tone tone, Size size) : m_tone(tone)
{
    setTextFormat(Qt::PlainText);
    setText(text);
    if (size != Size::Body) {
        QFont styled = font();
        styled.setBold(true);
        styled.setPointSizeF(styled.pointSizeF() * (size == Size::Figure    ? 1.7
                                                    : size == Size::Heading ? 1.25
                                                    : size == Size::Caption ? 0.85
                                                                            : 1));
        styled.setCapitalization(size == Size::Caption ? QFont::AllUppercase : QFont::MixedCase);
        setFont(styled);
    }
    setTone(tone);
    connect(&theme(), &Theme::changed, this, [this] { setTone(m_tone); });
}

void Label::setTone(Tone tone)
{
    m_tone = tone;
    QPalette toned;
    toned.setColor(QPalette::WindowText, colourOf(tone));
    toned.setColor(QPalette::Text, colourOf(tone));
    setPalette(toned);
}

void Label::setTextOrHide(const QString& text)
{
    setText(text);
    setVisible(!text.isEmpty());
}

void Label::setElided(bool elided)
{
    m_elided = elided;
    updateGeometry();
}

QSize Label::minimumSizeHint() const
{
    return m_elided ? QSize(0, fontMetrics().height()) : QLabel::minimumSizeHint();
}

void Label::paintEvent(QPaintEvent* event)
{
    if (!m_elided)
        return QLabel::paintEvent(event);
    QPainter painter(this);
    painter.setPen(colourOf(m_tone));
    painter.drawText(
        contentsRect(), static_cast<int>(alignment()),
        fontMetrics().elidedText(text().section(u'\n', 0, 0), Qt::ElideRight, contentsRect().width() + 1));
}

bool Label::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip || !m_elided || !toolTip().isEmpty() ||
        sizeHint().width() <= width())
        return QLabel::event(event);
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), plainToolTip(text()), this);
    return true;
}

EmptyPane::EmptyPane(Icon picture, const QString& advice) : m_advice(new Label(advice, Tone::Muted))
{
    putOnSurface(this);
    m_advice->setAlignment(Qt::AlignCenter);
    m_advice->setWordWrap(true);
    newColumn(this, {nullptr, new IconView(picture), m_advice, nullptr}, 0, 8)
        ->setContentsMargins(32, 4, 32, 4);
}

void EmptyPane::setAdvice(const QString& advice)
{
    m_advice->setText(advice);
}

QFrame* newCard()
{
    auto* card = new QFrame;
    card->setFrameShape(QFrame::StyledPanel);
    card->setProperty(cardProperty, true);
    return card;
}

QWidget* newRule()
{
    auto* rule = new QWidget;
    rule->setFixedHeight(1);
    rule->setBackgroundRole(QPalette::Mid);
    rule->setAutoFillBackground(true);
    return rule;
}

QToolButton* newToolButton(Icon picture, const QString& name)
{
    auto* button = new QToolButton;
    button->setAutoRaise(true);
    button->setIcon(icon(picture));
    button->setToolTip(name);
    button->setAccessibleName(name);
    return button;
}

QToolButton* newToolButton(QAction* action, bool withText)
{
    auto* button = new QToolButton;
    button->setAutoRaise(true);
    button->setDefaultAction(action);
    button->setAccessibleName(action->iconText());
    button->setToolButtonStyle(withText ? Qt::ToolButtonTextBesideIcon : Qt::ToolButtonIconOnly);
    return button;
}

QPushButton* newPrimaryButton(Icon picture, const QString& text)
{
    auto* button = new QPushButton(icon(picture, Tone::OnAccent), text);
    button->setProperty(primaryProperty, true);
    return button;
}

QBoxLayout* newColumn(QWidget* owner, std::initializer_list<QWidget*> widgets, int margin, int spacing)
{
    auto* layout = new QBoxLayout(QBoxLayout::TopToBottom, owner);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(spacing);
    for (QWidget* widget : widgets) {
        if (widget)
            layout->addWidget(widget);
        else
            layout->addStretch(1);
    }
    return layout;
}

QWidget* newRow(std::initializer_list<QWidget*> widgets, int margin)
{
    auto* row = new QWidget;
    row->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    newColumn(row, widgets, margin, 6)->setDirection(QBoxLayout::LeftToRight);
    return row;
}

void putOnSurface(QWidget* widget)
{
    widget->setBackgroundRole(QPalette::Base);
    widget->setAutoFillBackground(true);
}

} // namespace ks
