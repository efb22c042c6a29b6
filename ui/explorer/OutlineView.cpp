#include "ui/explorer/OutlineView.h"

#include "model/explorer/OutlineModel.h"
#include "ui/theme/Icons.h"
#include "ui/theme/Theme.h"

#include <QHeaderView>
#include <QRegularExpression>
#include <QStyledItemDelegate>
#include <algorithm>

namespace ks {
namespace {

QIcon iconOf(OutlineKind kind)
{
    switch (kind) {
    case OutlineKind::Machine: return icon(Icon::Machine);
    case OutlineKind::Report: return icon(Icon::Table);
    case OutlineKind::Platform: return icon(Icon::Platform, Tone::Muted);
    case OutlineKind::Gpu: return icon(Icon::Gpu, Tone::Accent);
    case OutlineKind::Cpu: return icon(Icon::Cpu, Tone::Accent);
    case OutlineKind::Waiting: return icon(Icon::Pending, Tone::Muted);
    case OutlineKind::Note: return icon(Icon::Info, Tone::Muted);
    case OutlineKind::Problem: return icon(Icon::Error, Tone::Bad);
    default: return {};
    }
}

class OutlineDelegate : public QStyledItemDelegate {
public:
    explicit OutlineDelegate(QTreeView* view) : QStyledItemDelegate(view), m_view(*view) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        return {QStyledItemDelegate::sizeHint(option, index).width(),
                option.fontMetrics.lineSpacing() * linesOf(option, index) + 10};
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        const OutlineKind kind = OutlineModel::kindOf(index);
        const Colours& colours = theme().colours();
        if (const QIcon picture = iconOf(kind); !picture.isNull() && index.column() == 0) {
            option->icon = picture;
            option->features |= QStyleOptionViewItem::HasDecoration;
        }
        static const QRegularExpression joint(R"((\w[_-]))");
        if (m_view.wordWrap()) // a constant or a UUID may break after each of its parts
            option->text.replace(joint, QStringLiteral("\\1\u200b"));
        option->font.setBold(kind == OutlineKind::Group || kind == OutlineKind::Machine ||
                             kind == OutlineKind::Report);
        if (kind == OutlineKind::Machine)
            option->textElideMode = Qt::ElideMiddle; // launchers differ at their ends
        const auto emphasis = static_cast<Emphasis>(index.data(OutlineModel::EmphasisRole).toInt());
        if (emphasis == Emphasis::Differs)
            option->backgroundBrush = blend(colours.surface, colours.warning, 0.09);
        else if (emphasis != Emphasis::Normal)
            option->palette.setColor(QPalette::Text, emphasis == Emphasis::Bad ? colours.bad : colours.muted);
        if (kind == OutlineKind::Group)
            option->palette.setColor(QPalette::Text, colours.accent);
    }

private:
    int linesOf(QStyleOptionViewItem option, const QModelIndex& index) const
    {
        constexpr int maxLines = 3, margins = 8;
        if (!m_view.wordWrap() || !index.parent().isValid())
            return 1;
        initStyleOption(&option, index);
        const int room = m_view.columnWidth(index.column()) - margins -
                         (index.column() == 0 ? 2 * m_view.indentation() : 0);
        const int height =
            option.fontMetrics.boundingRect(0, 0, room, 0, Qt::TextWordWrap, option.text).height();
        return std::clamp((height + 2) / option.fontMetrics.lineSpacing(), 1, maxLines);
    }

    const QTreeView& m_view;
};

} // namespace

OutlineView::OutlineView(OutlineModel& model, const QString& accessibleName)
{
    setAccessibleName(accessibleName);
    setItemDelegate(new OutlineDelegate(this));
    setFrameShape(QFrame::NoFrame);
    setUniformRowHeights(true);
    setIndentation(16);
    setIconSize({16, 16});
    setSelectionMode(ExtendedSelection);
    setHorizontalScrollMode(ScrollPerPixel);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    setModel(&model);
}

void OutlineView::wrapText()
{
    setUniformRowHeights(false);
    setWordWrap(true);
    connect(header(), &QHeaderView::sectionResized, this, [this] { scheduleDelayedItemsLayout(); });
}

void OutlineView::reset()
{
    QTreeView::reset();
    open({}, 0, model()->rowCount() - 1);
}

void OutlineView::rowsInserted(const QModelIndex& parent, int first, int last)
{
    QTreeView::rowsInserted(parent, first, last);
    open(parent, first, last);
}

void OutlineView::open(const QModelIndex& parent, int first, int last)
{
    for (int row = first; row <= last; ++row) {
        const QModelIndex index = model()->index(row, 0, parent);
        const OutlineKind kind = OutlineModel::kindOf(index);
        if (kind == OutlineKind::Group)
            setFirstColumnSpanned(row, parent, true);
        if (kind == OutlineKind::Plain || kind == OutlineKind::Gpu || kind == OutlineKind::Cpu)
            continue;
        expand(index);
        open(index, 0, model()->rowCount(index) - 1);
    }
}

} // namespace ks
