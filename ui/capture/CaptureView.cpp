#include "ui/capture/CaptureView.h"

#include "engine/client/capture/Timeline.h"
#include "model/capture/CaptureModel.h"
#include "ui/theme/Icons.h"
#include "ui/theme/Theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTreeView>

namespace ks {
namespace {

class CaptureDelegate : public QStyledItemDelegate {
public:
    CaptureDelegate(const CaptureModel& model, QObject* parent) : QStyledItemDelegate(parent), m_model(model)
    {
        connect(&model, &QAbstractItemModel::modelReset, this, [this] { m_shares.clear(); });
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        return QStyledItemDelegate::sizeHint(option, index)
                   .expandedTo({0, option.fontMetrics.height() + 10}) +
               QSize(12, 0);
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::paint(painter, option, index);
        if (index.column() != CaptureModel::Timeline)
            return;
        constexpr int pitch = 2;
        const QRect room = option.rect.adjusted(8, 6, -8, -6);
        const auto slices = static_cast<std::size_t>(std::max(room.width() / pitch, 1));
        if (m_shares.empty() || m_shares.front().size() != slices)
            m_shares = busyShares(m_model.listing(), slices);
        const Colours& colours = theme().colours();
        painter->fillRect(room.left(), room.center().y(), room.width(), 1, colours.border);
        for (int left = room.left();
             const double share : m_shares.at(static_cast<std::size_t>(index.row()))) {
            if (share > 0)
                painter->fillRect(
                    left, room.top(), pitch, room.height(),
                    blend(colours.surface, theme().series(0), 0.6 + 0.4 * std::min(share, 1.0)));
            left += pitch;
        }
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        const KernelCapture* capture = m_model.captureAt(index.row());
        if (index.column() != CaptureModel::Outcome || option->text.isEmpty())
            return;
        option->features |= QStyleOptionViewItem::HasDecoration;
        option->icon = !capture                                         ? icon(Icon::Pending, Tone::Muted)
                       : capture->file.empty()                          ? icon(Icon::Error, Tone::Bad)
                       : capture->verified && capture->warnings.empty() ? icon(Icon::Success, Tone::Good)
                                                                        : icon(Icon::Warning, Tone::Warning);
    }

private:
    const CaptureModel& m_model;
    mutable std::vector<std::vector<double>> m_shares;
};

} // namespace

QTreeView* newCaptureView(CaptureModel& model)
{
    auto* view = new QTreeView;
    view->setAccessibleName(CaptureModel::tr("Kernels"));
    view->setModel(&model);
    view->setItemDelegate(new CaptureDelegate(model, view));
    view->setRootIsDecorated(false);
    view->setUniformRowHeights(true);
    view->setAllColumnsShowFocus(true);
    view->setIconSize({16, 16});
    view->setFrameShape(QFrame::NoFrame);
    QHeaderView* header = view->header();
    header->setStretchLastSection(false);
    header->setSectionResizeMode(QHeaderView::ResizeToContents);
    header->setSectionResizeMode(CaptureModel::Kernel, QHeaderView::Interactive);
    header->setSectionResizeMode(CaptureModel::Timeline, QHeaderView::Stretch);
    header->setSectionResizeMode(CaptureModel::Outcome, QHeaderView::Fixed);
    header->resizeSection(CaptureModel::Kernel, 220);
    header->resizeSection(CaptureModel::Outcome,
                          view->fontMetrics().horizontalAdvance(CaptureModel::tr("Not fully verified")) + 44);
    return view;
}

} // namespace ks
