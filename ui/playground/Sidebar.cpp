#include "ui/playground/Sidebar.h"

#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/timing/Statistics.h"
#include "model/QtText.h"
#include "ui/editor/Picker.h"
#include "ui/playground/FileTree.h"
#include "ui/results/VerdictBar.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDateTime>
#include <QListWidget>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QTabWidget>
#include <QToolButton>

namespace ks {
namespace {

struct Entry {
    QIcon sign;
    QString title, figure, detail;
};

/// A title with a figure at its right, over a quieter detail.
class EntryDelegate : public QStyledItemDelegate {
public:
    /// In a list that wraps words, the detail takes as many lines as it needs.
    EntryDelegate(QListView* list, std::function<Entry(const QModelIndex&)> entry)
        : QStyledItemDelegate(list), m_list(*list), m_entry(std::move(entry))
    {
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const int line = option.fontMetrics.height(),
                  room = m_list.viewport()->width() - leftMargin - rightMargin;
        const int detail = !m_list.wordWrap()
                               ? line
                               : QFontMetrics(smaller(option.font))
                                         .boundingRect(0, 0, room, 0, Qt::TextWordWrap, m_entry(index).detail)
                                         .height() +
                                     2;
        return {0, line + detail + 10};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        const Colours& colours = theme().colours();
        const Entry entry = m_entry(index);
        const bool isFocused =
            option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(isFocused ? colours.accent : Qt::transparent);
        painter->setBrush(option.state & QStyle::State_Selected    ? colours.selection
                          : option.state & QStyle::State_MouseOver ? blend(colours.window, colours.text, 0.06)
                                                                   : Qt::transparent);
        painter->drawRoundedRect(QRectF(option.rect).adjusted(4.5, 1.5, -4.5, -0.5), 5, 5);
        const int line = option.fontMetrics.height();
        QRect area = option.rect.adjusted(leftMargin, 5, -rightMargin, -4);
        entry.sign.paint(painter, area.left(), area.top() + (line - 14) / 2, 14, 14);
        area.setLeft(area.left() + (entry.sign.isNull() ? 0 : 20));
        painter->setPen(colours.text);
        painter->drawText(area, Qt::AlignRight, entry.figure);
        painter->drawText(
            area, Qt::AlignLeft,
            option.fontMetrics.elidedText(entry.title, Qt::ElideRight,
                                          area.width() - option.fontMetrics.horizontalAdvance(entry.figure)));
        painter->setFont(smaller(option.font));
        painter->setPen(colours.muted);
        painter->drawText(area.adjusted(0, line + 1, 0, 0), Qt::TextWordWrap,
                          m_list.wordWrap() ? entry.detail
                                            : painter->fontMetrics().elidedText(entry.detail, Qt::ElideRight,
                                                                                area.width()));
        painter->restore();
    }

private:
    static constexpr int leftMargin = 12, rightMargin = 10;

    static QFont smaller(QFont font)
    {
        font.setPointSizeF(font.pointSizeF() * 0.9);
        return font;
    }

    const QListView& m_list;
    std::function<Entry(const QModelIndex&)> m_entry;
};

QWidget* newSection(const QString& title, QListView* list, std::initializer_list<QWidget*> tools)
{
    list->setAccessibleName(title);
    list->setFrameShape(QFrame::NoFrame);
    list->setUniformItemSizes(!list->wordWrap());
    list->setResizeMode(QListView::Adjust);
    list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    list->viewport()->setAutoFillBackground(false);
    list->viewport()->setAttribute(Qt::WA_Hover);
    QWidget* heading = newRow({new Label(title, Tone::Muted, Label::Size::Caption), nullptr});
    heading->layout()->setContentsMargins(12, 4, 6, 2);
    for (QWidget* tool : tools)
        heading->layout()->addWidget(tool);
    auto* section = new QWidget;
    newColumn(section, {heading, list});
    return section;
}

Entry entryOf(const History& history, const RecordPointer& record)
{
    const RunResult& result = record->results[headlineOf(*record)];
    const std::optional<Speedup> speedup = history.speedupOf(*record, result);
    const QDateTime time = QDateTime::fromMSecsSinceEpoch(record->started / 1000);
    const QString kind = record->kind == RunRecord::Kind::Tuning       ? Sidebar::tr("Tune %1")
                         : record->kind == RunRecord::Kind::Comparison ? Sidebar::tr("A/B %1")
                         : record->results.size() > 1                  ? Sidebar::tr("Sweep %1")
                                                                       : Sidebar::tr("Run %1");
    const RunRecord& newest = *history.records().front();
    const bool ranElsewhere = result.deviceName != newest.results[headlineOf(newest)].deviceName;
    const bool isBaseline = record == history.baseline();
    return {icon(signOf(result).first, signOf(result).second),
            record->name.empty() ? kind.arg(record->number) : qt(record->name),
            result.time.samples.empty() ? QString() : qt(durationText(result.time.median)),
            isBaseline                       ? Sidebar::tr("★ baseline")
            : result.status != RunStatus::Ok ? verdictText(result)
            : speedup                        ? qt(describe(*speedup))
                      : time.toString(time.date() == QDate::currentDate() ? "HH:mm" : "d MMM") +
                            (ranElsewhere ? " · " + qt(result.deviceName) : "")};
}

} // namespace

Sidebar::Sidebar(Workspace& workspace, QAction* pin, QAction* restore, QAction* clear)
    : QSplitter(Qt::Vertical), m_workspace(workspace)
{
    auto* tabs = new QTabWidget;
    tabs->setAccessibleName(tr("Files or examples"));
    tabs->setDocumentMode(true);
    tabs->addTab(new FileTree(workspace), tr("Files"));
    tabs->addTab(createExamples(), tr("Examples"));
    // The examples stay in sight for as long as the user browses them.
    const auto follow = [this, tabs] {
        const Document* document = m_workspace.experiment.document();
        if (!document || !document->path().starts_with(absolutePath(resourceDir())))
            tabs->setCurrentIndex(document ? 0 : 1);
    };
    tabs->setCurrentIndex(1);
    follow();
    connect(&workspace.experiment, &CurrentExperiment::switched, this, follow);
    setFocusProxy(tabs);
    addWidget(tabs);
    addWidget(createHistory(pin, restore, clear));
}

QWidget* Sidebar::createExamples()
{
    const std::vector<Example> all = examples();
    auto* list = new QListWidget;
    for (const Example& example : all)
        (new QListWidgetItem(example.name, list))->setToolTip(plainToolTip(example.description));
    list->setWordWrap(true);
    list->setItemDelegate(new EntryDelegate(list, [all](const QModelIndex& index) {
        const Example& example = all[static_cast<std::size_t>(index.row())];
        return Entry{{}, example.name, {}, example.description};
    }));
    auto* language = new QComboBox;
    language->setAccessibleName(tr("Language of examples and new kernels"));
    for (const Backend backend : allBackends)
        language->addItem(qt(factsOf(backend).title));
    const auto open = [this, all, list, language] {
        if (list->currentRow() < 0)
            return;
        const Example& example = all[static_cast<std::size_t>(list->currentRow())];
        OpenFiles& files = m_workspace.files;
        Document* before = files.experiment();
        m_workspace.open(example.pathFor(allBackends[language->currentIndex()]));
        // Browsing the examples closes the previous one if it is unchanged.
        const auto isUntouched = [&](const Document* document) {
            return files.needsName(document) && !document->isModified();
        };
        if (before && before != files.experiment() &&
            std::ranges::all_of(files.closingWith(before), isUntouched)) {
            for (Document* document : files.closingWith(before))
                files.close(document);
        }
    };
    connect(list, &QListWidget::itemClicked, this, open);
    connect(list, &QListWidget::itemActivated, this, open);
    connect(language, &QComboBox::activated, this, open);
    connect(language, &QComboBox::currentIndexChanged, this,
            [this](int index) { m_workspace.language = allBackends[index]; });
    connect(&m_workspace.experiment, &CurrentExperiment::switched, this, [this, all, list, language] {
        const Document* document = m_workspace.experiment.document();
        const auto found = std::ranges::find_if(all, [&](const Example& example) {
            return document && example.pathFor(m_workspace.devices.backend()) == document->path();
        });
        list->setCurrentRow(found == all.end() ? -1 : static_cast<int>(found - all.begin()));
        language->setCurrentIndex(static_cast<int>(m_workspace.devices.backend()));
    });
    QWidget* section = newSection(tr("Language"), list, {language});
    list->setAccessibleName(tr("Examples"));
    return section;
}

QWidget* Sidebar::createHistory(QAction* pin, QAction* restore, QAction* clear)
{
    History& history = m_workspace.history;
    auto* list = new QListView;
    list->setModel(&history);
    list->setItemDelegate(new EntryDelegate(list, [&history](const QModelIndex& index) {
        return entryOf(history, history.records()[static_cast<std::size_t>(index.row())]);
    }));
    list->setContextMenuPolicy(Qt::ActionsContextMenu);
    auto* name = new QAction(tr("&Name This Run…"), list);
    const auto askForName = [this, &history] {
        const RecordPointer record = history.shown();
        if (!record || record->number == 0)
            return;
        const auto source = [&history, record](const QString& typed) -> std::vector<Picker::Choice> {
            return {{typed.isEmpty() ? tr("Leave it with its number") : tr("Call it %1").arg(typed),
                     {},
                     [&history, record, typed] { history.setName(record->started, typed.toStdString()); }}};
        };
        new Picker(window(), tr("Name of run %1").arg(record->number), source, qt(record->name));
    };
    connect(name, &QAction::triggered, this, askForName);
    connect(list, &QListView::doubleClicked, this, askForName);
    list->addActions({pin, name, restore, clear});
    auto* advice = new Label(tr("Each run is kept here, with its source."), Tone::Muted);
    advice->setWordWrap(true);
    newColumn(list->viewport(), {advice, nullptr}, 12);
    connect(list->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this, &history](const QItemSelection& selected) {
                if (selected.isEmpty() ||
                    history.records()[static_cast<std::size_t>(selected.first().top())] == history.shown())
                    return;
                m_workspace.runner.forgetFailure();
                history.show(history.records()[static_cast<std::size_t>(selected.first().top())]);
            });
    connect(&history, &History::shownChanged, this, [&history, list, advice] {
        const auto found = std::ranges::find(history.records(), history.shown());
        list->setCurrentIndex(history.index(static_cast<int>(found - history.records().begin())));
        advice->setVisible(history.records().empty());
    });
    connect(&history, &History::rowsInserted, advice, &QWidget::hide);
    return newSection(tr("History"), list, {newToolButton(pin, false), newToolButton(restore, false)});
}

} // namespace ks
