#include "ui/theme/FlatStyle.h"

#include "ui/theme/Icons.h"
#include "ui/theme/Theme.h"

#include <QAbstractSpinBox>
#include <QComboBox>
#include <QPainter>
#include <QStyleOption>

namespace ks {
namespace {

const Colours& colours()
{
    return theme().colours();
}
bool is(const QStyleOption* option, QStyle::State state)
{
    return (option->state & state) == state;
}
bool isHovered(const QStyleOption* option)
{
    return is(option, QStyle::State_MouseOver | QStyle::State_Enabled);
}
bool has(const QWidget* widget, const char* property)
{
    return widget && widget->property(property).toBool();
}
QColor shade(double share)
{
    return {colours().text.red(), colours().text.green(), colours().text.blue(), qRound(255 * share)};
}

void box(QPainter* painter, const QRect& rect, const QColor& fill, const QColor& edge, double radius = 5)
{
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(edge);
    painter->setBrush(fill);
    painter->drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter->restore();
}

void glyph(QPainter* painter, const QRect& around, Icon name, Tone tone = Tone::Muted)
{
    QRect rect(0, 0, 12, 12);
    rect.moveCenter(around.center());
    icon(name, tone).paint(painter, rect);
}

void bottomLine(QPainter* painter, const QRect& rect)
{
    painter->fillRect(rect.left(), rect.bottom(), rect.width(), 1, colours().border);
}

void field(QPainter* painter, const QStyleOption* option)
{
    const QColor edge = is(option, QStyle::State_HasFocus) ? colours().accent
                        : isHovered(option)                ? blend(colours().border, colours().text, 0.25)
                                                           : colours().border;
    box(painter, option->rect,
        is(option, QStyle::State_Enabled) ? option->palette.color(QPalette::Base) : colours().window, edge);
}

void button(QPainter* painter, const QStyleOption* option, const QWidget* widget, bool flat)
{
    const double pressure = is(option, QStyle::State_Sunken) ? 0.14 : isHovered(option) ? 0.07 : 0;
    if (has(widget, primaryProperty) && is(option, QStyle::State_Enabled)) {
        const QColor fill = blend(colours().accent, colours().text, 2 * pressure);
        box(painter, option->rect, fill, fill);
    } else if (is(option, QStyle::State_On)) {
        box(painter, option->rect, blend(colours().selection, colours().text, pressure / 2),
            flat ? Qt::transparent : colours().accent);
    } else if (flat && !has(widget, primaryProperty)) {
        box(painter, option->rect, shade(pressure), Qt::transparent);
    } else {
        box(painter, option->rect, blend(colours().surface, colours().text, pressure), colours().border);
    }
}

void checkMark(QPainter* painter, const QStyleOption* option)
{
    const bool on = is(option, QStyle::State_On);
    const QColor edge = blend(colours().border, colours().text, isHovered(option) ? 0.5 : 0.3);
    box(painter, option->rect, on ? colours().accent : colours().surface, on ? colours().accent : edge, 3);
    if (on)
        glyph(painter, option->rect, Icon::Tick, Tone::OnAccent);
}

} // namespace

FlatStyle::FlatStyle() : QProxyStyle(QStringLiteral("Fusion")) {}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const
{
    const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
    switch (element) {
    case PE_PanelButtonCommand: return button(painter, option, widget, false);
    case PE_PanelButtonTool: return button(painter, option, widget, is(option, State_AutoRaise));
    case PE_IndicatorCheckBox:
    case PE_IndicatorItemViewItemCheck: return checkMark(painter, option);
    case PE_IndicatorArrowDown: return glyph(painter, option->rect, Icon::Down);
    case PE_FrameTabBarBase: return bottomLine(painter, option->rect);
    case PE_PanelScrollAreaCorner: return painter->fillRect(option->rect, colours().surface);
    case PE_FrameLineEdit:
    case PE_FrameStatusBarItem:
    case PE_FrameTabWidget:
    case PE_PanelStatusBar: return;
    case PE_PanelMenu: return box(painter, option->rect, colours().surface, colours().border, 0);
    case PE_PanelLineEdit:
        if (frame && frame->lineWidth > 0)
            return field(painter, option);
        if (widget &&
            (qobject_cast<QComboBox*>(widget->parent()) || qobject_cast<QAbstractSpinBox*>(widget->parent())))
            return;
        break;
    case PE_Frame:
        return has(widget, cardProperty) ? box(painter, option->rect, colours().surface, colours().border, 8)
                                         : box(painter, option->rect, Qt::transparent, colours().border, 0);
    case PE_FrameFocusRect:
        if (is(option, State_KeyboardFocusChange))
            box(painter, option->rect, Qt::transparent,
                has(widget, primaryProperty) ? colours().onAccent : colours().accent, 3);
        return;
    case PE_IndicatorBranch:
        if (is(option, State_Children))
            glyph(painter, option->rect, is(option, State_Open) ? Icon::Down : Icon::Right);
        return;
    case PE_IndicatorTabClose:
        box(painter, option->rect, shade(is(option, State_Raised) ? 0.1 : 0), Qt::transparent, 4);
        return glyph(painter, option->rect, Icon::Close);
    case PE_IndicatorToolBarSeparator:
        return painter->fillRect(option->rect.center().x(), option->rect.top() + 5, 1,
                                 option->rect.height() - 10, colours().border);
    default: break;
    }
    QProxyStyle::drawPrimitive(element, option, painter, widget);
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const
{
    const QRect rect = option->rect;
    const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
    const auto* push = qstyleoption_cast<const QStyleOptionButton*>(option);
    const auto* tool = qstyleoption_cast<const QStyleOptionToolButton*>(option);
    const auto* choice = qstyleoption_cast<const QStyleOptionComboBox*>(option);
    const auto* progress = qstyleoption_cast<const QStyleOptionProgressBar*>(option);
    if (element == CE_TabBarTabShape) {
        if (is(option, State_Selected) || isHovered(option))
            painter->fillRect(rect.left() + 6, rect.bottom() - 1, rect.width() - 12, 2,
                              is(option, State_Selected) ? colours().accent : colours().border);
    } else if (element == CE_TabBarTabLabel && tab) {
        QStyleOptionTab label = *tab;
        label.palette.setColor(QPalette::Active, QPalette::WindowText,
                               is(option, State_Selected) ? colours().text : colours().muted);
        label.palette.setColor(QPalette::Inactive, QPalette::WindowText,
                               label.palette.color(QPalette::Active, QPalette::WindowText));
        QProxyStyle::drawControl(element, &label, painter, widget);
    } else if (element == CE_PushButtonLabel && push) {
        QStyleOptionButton label = *push;
        if (has(widget, primaryProperty) && is(option, State_Enabled))
            label.palette.setColor(QPalette::ButtonText, colours().onAccent);
        if (!label.icon.isNull() && !label.text.isEmpty())
            label.text.prepend(u' ');
        QProxyStyle::drawControl(element, &label, painter, widget);
    } else if (element == CE_ComboBoxLabel && choice) {
        QStyleOptionComboBox label = *choice;
        const int room = subControlRect(CC_ComboBox, choice, SC_ComboBoxEditField, widget).width() -
                         (label.currentIcon.isNull() ? 0 : label.iconSize.width() + 4);
        label.currentText = label.fontMetrics.elidedText(label.currentText, Qt::ElideMiddle, room);
        QProxyStyle::drawControl(element, &label, painter, widget);
    } else if (element == CE_HeaderSection || element == CE_HeaderEmptyArea) {
        painter->fillRect(rect, colours().stripe);
        if (is(option, State_Horizontal))
            bottomLine(painter, rect);
    } else if (element == CE_Splitter) {
        painter->fillRect(rect, colours().border);
    } else if (element == CE_ToolBar || element == CE_MenuBarEmptyArea || element == CE_MenuBarItem) {
        painter->fillRect(rect, element == CE_MenuBarItem && is(option, State_Selected) ? colours().selection
                                                                                        : colours().window);
        if (const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
            item && element == CE_MenuBarItem)
            drawItemText(painter, rect, Qt::AlignCenter | Qt::TextHideMnemonic, option->palette, true,
                         item->text, QPalette::WindowText);
    } else if (element == CE_ToolButtonLabel && tool &&
               tool->toolButtonStyle == Qt::ToolButtonTextBesideIcon) {
        QStyleOptionToolButton label = *tool;
        label.rect.adjust(4, 0, 0, 0);
        label.text.prepend(u' ');
        QProxyStyle::drawControl(element, &label, painter, widget);
    } else if (element == CE_ProgressBarGroove) {
        box(painter, rect, colours().border, Qt::transparent, 3);
    } else if (element == CE_ProgressBarContents && progress) {
        const double share = 1.0 * (progress->progress - progress->minimum) /
                             std::max(1, progress->maximum - progress->minimum);
        box(painter, {rect.topLeft(), QSize(qRound(rect.width() * std::max(share, 0.0)), rect.height())},
            colours().accent, Qt::transparent, 3);
    } else {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const
{
    const auto part = [&](SubControl which) { return subControlRect(control, option, which, widget); };
    if (control == CC_ComboBox) {
        field(painter, option);
        glyph(painter, part(SC_ComboBoxArrow), Icon::Down);
    } else if (control == CC_SpinBox) {
        field(painter, option);
        glyph(painter, part(SC_SpinBoxUp), Icon::Up);
        glyph(painter, part(SC_SpinBoxDown), Icon::Down);
    } else if (const auto* tool = qstyleoption_cast<const QStyleOptionToolButton*>(option)) {
        QStyleOptionToolButton plain = *tool; // the menu's arrow would lie over the icon
        plain.features.setFlag(QStyleOptionToolButton::HasMenu, false);
        QProxyStyle::drawComplexControl(control, &plain, painter, widget);
    } else if (control == CC_ScrollBar) {
        painter->fillRect(option->rect, colours().surface);
        const auto* slider = qstyleoption_cast<const QStyleOptionSlider*>(option);
        if (slider && slider->maximum > slider->minimum)
            box(painter, part(SC_ScrollBarSlider).adjusted(2, 2, -2, -2),
                shade(isHovered(option) ? 0.4 : 0.2), Qt::transparent, 3);
    } else {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
    }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                                  const QWidget* widget) const
{
    const QSize plain = QProxyStyle::sizeFromContents(type, option, size, widget);
    const int line = option ? option->fontMetrics.height() : 0;
    switch (type) {
    case CT_PushButton: return {size.width() + 26, std::max(size.height() + 8, line + 13)};
    case CT_ToolButton:
        return {plain.width() + (size.width() > 32 ? 8 : 4), std::max(plain.height(), line + 11)};
    case CT_ComboBox:
    case CT_SpinBox:
    case CT_LineEdit: return {plain.width() + 4, line + 11};
    case CT_TabBarTab: return {plain.width(), line + 17};
    case CT_ItemViewItem:
    case CT_HeaderSection: return {plain.width() + 6, std::max(plain.height(), line + 9)};
    default: return plain;
    }
}

QRect FlatStyle::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                const QWidget* widget) const
{
    const QRect rect = QProxyStyle::subControlRect(control, option, part, widget);
    return control == CC_ComboBox && part == SC_ComboBoxEditField ? rect.adjusted(3, 0, 0, 0) : rect;
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const
{
    switch (metric) {
    case PM_SplitterWidth: return 1;
    case PM_HeaderMargin: return 5;
    case PM_FocusFrameHMargin: return 4; // item views pad their text by one more than this
    case PM_ScrollBarExtent: return 11;
    case PM_ToolBarIconSize: return 16;
    case PM_TabCloseIndicatorWidth:
    case PM_TabCloseIndicatorHeight: return 16;
    case PM_TabBarTabShiftVertical: return 0;
    case PM_TabBarTabHSpace: return 22;
    default: return QProxyStyle::pixelMetric(metric, option, widget);
    }
}

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* result) const
{
    switch (hint) {
    case SH_Table_GridLineColor:
        return static_cast<int>(blend(colours().surface, colours().border, 0.5).rgba());
    case SH_ComboBox_Popup:
    case SH_DialogButtonBox_ButtonsHaveIcons:
    case SH_EtchDisabledText:
    case SH_UnderlineShortcut: return 0;
    default: return QProxyStyle::styleHint(hint, option, widget, result);
    }
}

QIcon FlatStyle::standardIcon(StandardPixmap pixmap, const QStyleOption* option, const QWidget* widget) const
{
    switch (pixmap) {
    case SP_LineEditClearButton: return icon(Icon::Close, Tone::Muted);
    case SP_ArrowBack: return icon(Icon::Left);
    case SP_ArrowForward: return icon(Icon::Right);
    case SP_FileDialogToParent: return icon(Icon::Up);
    case SP_FileDialogNewFolder: return icon(Icon::Add);
    case SP_FileDialogListView: return icon(Icon::More);
    case SP_FileDialogDetailedView: return icon(Icon::Table);
    case SP_MessageBoxQuestion:
    case SP_MessageBoxInformation: return icon(Icon::Info, Tone::Accent);
    case SP_MessageBoxWarning: return icon(Icon::Warning, Tone::Warning);
    default: return QProxyStyle::standardIcon(pixmap, option, widget);
    }
}

} // namespace ks
