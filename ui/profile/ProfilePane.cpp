#include "ui/profile/ProfilePane.h"

#include "engine/client/report/RunCharts.h"
#include "engine/common/base/Text.h"
#include "ui/charts/Chart.h"
#include "ui/editor/LineOverlay.h"
#include "ui/profile/WarpView.h"
#include "ui/theme/Theme.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QComboBox>
#include <QHeaderView>
#include <QListWidget>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>
#include <QTreeWidget>

namespace ks {
namespace {

QString shortPlace(const Place& place)
{
    return QStringLiteral("%1:%2").arg(fileNameOf(place.file)).arg(place.line);
}

} // namespace

ProfilePane::ProfilePane(Workspace& workspace) : Pane(workspace, Icon::Profile)
{
    connect(&workspace.profiler, &Profiler::changed, this, &ProfilePane::invalidate);
}

QString ProfilePane::advice() const
{
    const Profiler& profiler = m_workspace.profiler;
    if (!profiler.isOn())
        return tr("Profile (Ctrl+I) counts what each line does, and says why the kernel is slow. It stays on "
                  "for later runs.");
    if (!profiler.shown())
        return profiler.isWorking() ? tr("Counting…") : tr("The profile follows the next run.");
    return profile().error ? sentence(profile().error->message) : QString();
}

QWidget* ProfilePane::createViews()
{
    m_lines = new QTreeWidget;
    m_lines->setAccessibleName(tr("Counts by line"));
    m_lines->setFrameShape(QFrame::NoFrame);
    m_lines->setRootIsDecorated(false);
    m_lines->setUniformRowHeights(true);
    m_lines->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_lines->header()->setStretchLastSection(false);
    connect(m_lines, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        if (!item || !m_lines->hasFocus())
            return;
        const Place place =
            profile().lines.at(static_cast<std::size_t>(m_lines->indexOfTopLevelItem(item))).place;
        select(place);
        emit placeChosen(place);
    });
    m_access = newChoice(tr("Access"));
    m_access->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_caption = new Label({}, Tone::Muted);
    m_caption->setWordWrap(true);
    m_caption->setContentsMargins(6, 0, 6, 0);
    auto* warp = new QWidget;
    newColumn(warp, {newRow({m_access}), m_warp = new WarpView, newRow({m_caption})});
    m_roofline = new Chart;
    m_roofline->setAdvice(
        tr("A kernel is on the roofline if it moves bytes and computes in floating point."));
    m_stack = new QStackedWidget;
    for (QWidget* view : std::initializer_list<QWidget*>{m_lines, warp, m_roofline})
        m_stack->addWidget(view);

    m_facts = new Label({}, Tone::Muted);
    m_facts->setWordWrap(true);
    m_facts->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_facts->setContentsMargins(6, 0, 0, 0);
    QWidget* bar = newRow({m_facts}, 4);
    m_views = new QButtonGroup(this);
    for (const auto& [picture, name] : {std::pair(Icon::Table, tr("Lines")),
                                        {Icon::Picture, tr("One warp")},
                                        {Icon::Chart, tr("Roofline")}}) {
        QToolButton* button = newToolButton(picture, name);
        button->setCheckable(true);
        m_views->addButton(button, static_cast<int>(m_views->buttons().size()));
        bar->layout()->addWidget(button);
    }
    m_views->button(Lines)->setChecked(true);
    connect(m_views, &QButtonGroup::idClicked, this, &ProfilePane::showView);
    auto* views = new QWidget;
    newColumn(views, {bar, newRule(), m_stack})->setStretchFactor(m_stack, 1);
    return views;
}

QWidget* ProfilePane::createContent()
{
    m_summary = new Label({}, Tone::Text, Label::Size::Strong);
    m_summary->setObjectName("profileSummary");
    m_summary->setWordWrap(true);
    m_summary->setContentsMargins(12, 8, 12, 8);
    m_findings = new QListWidget;
    m_findings->setAccessibleName(tr("Findings"));
    m_findings->setFrameShape(QFrame::NoFrame);
    m_findings->setWordWrap(true);
    m_findings->setSpacing(4);
    m_findings->setIconSize({14, 14});
    m_findings->setResizeMode(QListView::Adjust);
    m_findings->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_findings->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    connect(m_findings, &QListWidget::currentRowChanged, this, [this](int row) {
        if (row < 0)
            return;
        const ProfileFinding& finding = profile().findings.at(static_cast<std::size_t>(row));
        m_views->button(contains("uncoalesced bank-conflict atomic-contention", finding.kind) ? Warp : Lines)
            ->setChecked(true);
        select(finding.place);
        emit placeChosen(finding.place);
    });
    m_notes = new Label({}, Tone::Muted);
    m_notes->setWordWrap(true);
    m_notes->setContentsMargins(10, 4, 10, 4);
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(m_findings);
    splitter->addWidget(createViews());
    splitter->setSizes({3000, 7000});
    auto* content = new QWidget;
    newColumn(content, {m_summary, splitter, newRule(), m_notes})->setStretchFactor(splitter, 1);
    return content;
}

std::vector<const AccessProfile*> ProfilePane::accesses() const
{
    std::vector<const AccessProfile*> all;
    for (const LaunchProfile& launch : profile().launches) {
        for (const AccessProfile& access : launch.accesses)
            all.push_back(&access);
    }
    return all;
}

void ProfilePane::refresh()
{
    m_summary->setTextOrHide(qt(profile().summary));
    QStringList facts, notes, titles;
    for (const auto& [name, value] : profileFacts(profile()))
        facts << qt(concat(name, ' ', value));
    m_facts->setText(facts.join("  ·  "));
    for (const std::string& note : profile().notes)
        notes << sentence(note);
    notes << sentence(profile().method);
    m_notes->setText(notes.join(". ") + '.');
    for (const AccessProfile* access : accesses())
        titles << tr("Line %1 · %2").arg(access->place.line).arg(qt(accessTitle(*access)));
    setItems(m_access, titles);
    showFindings();
    showLines();
    showView();
}

void ProfilePane::showFindings()
{
    const QSignalBlocker blocker(m_findings);
    m_findings->clear();
    m_findings->setVisible(!profile().findings.empty());
    for (const ProfileFinding& finding : profile().findings)
        new QListWidgetItem(
            icon(Icon::Warning, Tone::Warning),
            QStringLiteral("%1: %2.\n%3 (%4)")
                .arg(shortPlace(finding.place), qt(finding.message), qt(finding.fix), qt(gainText(finding))),
            m_findings);
}

void ProfilePane::showLines()
{
    const QSignalBlocker blocker(m_lines);
    QStringList headings = {tr("Line")};
    for (const std::string& heading : profileHeadings(profile()))
        headings << qt(heading);
    m_lines->clear();
    m_lines->setColumnCount(static_cast<int>(headings.size()));
    m_lines->setHeaderLabels(headings);
    std::set<int> used = {0};
    for (const LineProfile& line : profile().lines) {
        auto* item = new QTreeWidgetItem(m_lines, {shortPlace(line.place)});
        item->setToolTip(
            0,
            plainToolTip(qt(trimmed(sourceLine(m_workspace.profiler.shown()->subject.texts, line.place)))));
        item->setBackground(1, heatBackground(line.costShare));
        for (int column = 1; const std::string& cell : profileCells(profile(), line)) {
            item->setText(column, qt(cell));
            item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
            m_lines->headerItem()->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
            if (cell.ends_with(')'))
                item->setForeground(column, theme().colours().warning);
            used.insert(cell.empty() ? 0 : column);
            ++column;
        }
    }
    for (int column = 0; column < m_lines->columnCount(); ++column)
        m_lines->setColumnHidden(column, !used.contains(column));
}

void ProfilePane::showView()
{
    m_stack->setCurrentIndex(m_views->checkedId());
    const auto index = static_cast<std::size_t>(m_access->currentIndex());
    m_warp->setPicture(index < accesses().size() ? warpPictureOf(*accesses()[index]) : WarpPicture());
    m_caption->setText(m_access->count() == 0 ? tr("The kernel reaches neither global nor shared memory.")
                                              : qt(m_warp->picture().caption));
    if (m_views->checkedId() == Roofline)
        m_roofline->setData(rooflineChart({&m_workspace.profiler.shown()->subject.result, 1}));
}

void ProfilePane::select(const Place& place)
{
    if (!isVisible() || !m_lines || !advice().isEmpty())
        return;
    const Place wanted{place.file, place.line};
    const QSignalBlocker blocker(m_lines);
    const auto line = std::ranges::find(profile().lines, wanted, &LineProfile::place);
    m_lines->setCurrentItem(m_lines->topLevelItem(static_cast<int>(line - profile().lines.begin())));
    const std::vector<const AccessProfile*> all = accesses();
    const auto worst = std::ranges::max_element(all, {}, [&](const AccessProfile* access) {
        return access->place != wanted ? 0
                                       : access->counts.transactions / access->counts.ideal +
                                             (access->kind == AccessKind::Atomic);
    });
    if (worst != all.end() && (*worst)->place == wanted)
        m_access->setCurrentIndex(static_cast<int>(worst - all.begin()));
    showView();
}

} // namespace ks
