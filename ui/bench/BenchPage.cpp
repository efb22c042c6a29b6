#include "ui/bench/BenchPage.h"

#include "engine/client/jobs/bench/Bench.h"
#include "model/CommandText.h"
#include "model/QtText.h"
#include "model/bench/BenchModel.h"
#include "model/bench/BenchSession.h"
#include "ui/FileDialogs.h"
#include "ui/bench/BenchDetail.h"
#include "ui/bench/BenchLegend.h"
#include "ui/bench/BenchView.h"
#include "ui/theme/Parts.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

#include <algorithm>

namespace ks {

BenchPage::BenchPage(DeviceCatalog& catalog, QWidget* parent)
    : QWidget(parent),
      m_catalog(catalog),
      m_session(new BenchSession(catalog, this)),
      m_model(new BenchModel(*m_session, this)),
      m_view(new BenchView(*m_model)),
      m_legend(new BenchLegend(*m_model)),
      m_detail(new BenchDetail),
      m_empty(new EmptyPane(Icon::Benchmark, {})),
      m_stack(new QStackedWidget),
      m_devices(new QComboBox),
      m_run(newPrimaryButton(Icon::Run, tr("Run all"))),
      m_stop(new QPushButton(icon(Icon::Stop), tr("Stop"))),
      m_progress(new QProgressBar),
      m_status(new Label({}, Tone::Muted))
{
    auto* list = new QWidget;
    putOnSurface(list);
    newColumn(list, {m_view, newRule(), m_legend});
    auto* splitter = new QSplitter;
    splitter->addWidget(list);
    splitter->addWidget(m_detail);
    splitter->setChildrenCollapsible(false);
    m_splitters = {{splitter, {6000, 4000}}};
    splitter->setSizes(m_splitters[0].second);
    m_stack->addWidget(splitter);
    m_stack->addWidget(m_empty);
    newColumn(this, {m_tools = createTools()})->addWidget(m_stack, 1);

    connect(m_session, &BenchSession::changed, this, &BenchPage::follow);
    connect(m_view->selectionModel(), &QItemSelectionModel::currentChanged, this, &BenchPage::showDetail);
    connect(m_detail, &BenchDetail::runRequested, this, [this] { m_session->run({&selected()}); });
    connect(m_detail, &BenchDetail::openRequested, this, [this] {
        emit experimentRequested(qt(experimentPath()),
                                 {m_session->current()->machine, m_session->current()->device});
    });
    connect(&catalog, &DeviceCatalog::reportOpened, this, [this](int key) {
        const auto holdsResults = [&](const DeviceCatalog::Entry& entry) {
            return entry.file == m_catalog.entry(key)->file &&
                   std::ranges::any_of(devicesOf(entry.survey),
                                       [](const Device* device) { return !resultsOf(*device).empty(); });
        };
        if (std::ranges::none_of(m_catalog.entries(), holdsResults))
            m_status->setText(tr("That report holds no benchmark results."));
    });
    follow();
}

QString BenchPage::command() const
{
    const BenchSession::Subject* current = m_session->current();
    return current && current->machine ? benchCommand({current->machine, current->device}) : QString();
}

void BenchPage::runAll()
{
    m_session->run(chooseBenchmarks({}));
}

void BenchPage::stop()
{
    m_session->stop();
}

QWidget* BenchPage::createTools()
{
    m_devices->setAccessibleName(tr("The device to measure"));
    m_devices->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_devices->setMaximumWidth(420);
    m_run->setObjectName("benchRun");
    m_stop->setObjectName("benchStop");
    m_progress->setAccessibleName(tr("Benchmarks done"));
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(140, 6);
    m_status->setObjectName("benchStatus");
    m_status->setElided(true);
    m_status->setContentsMargins(6, 0, 0, 0);
    m_status->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    auto* compare = new QPushButton(icon(Icon::Compare), tr("Compare with"));
    auto* menu = new QMenu(compare);
    compare->setMenu(menu);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillComparisons(*menu); });
    connect(m_run, &QPushButton::clicked, this, &BenchPage::runAll);
    connect(m_stop, &QPushButton::clicked, this, &BenchPage::stop);
    connect(m_devices, &QComboBox::activated, this,
            [this] { m_session->choose(m_devices->currentData().toString().toStdString()); });
    return newRow({m_devices, m_run, m_stop, m_progress, m_status, compare}, 0);
}

void BenchPage::follow()
{
    const BenchSession::Subject* current = m_session->current();
    const auto [done, all] = m_session->progress();
    listDevices();
    m_stack->setCurrentIndex(current ? 0 : 1);
    m_empty->setAdvice(m_catalog.isSurveying()
                           ? tr("Looking for devices…")
                           : tr("There is no device to measure. The Devices page says why."));
    m_run->setEnabled(m_session->canRun());
    m_stop->setEnabled(m_session->isRunning());
    m_progress->setVisible(all > 1);
    m_progress->setRange(0, all);
    m_progress->setValue(done);
    QString status = m_session->isRunning() ? tr("%1 of %2").arg(done).arg(all) : m_session->outcome();
    if (status.isEmpty() && current)
        status = !current->machine ? tr("From a saved report.")
                 : current->device.type == DeviceType::Simulator
                     ? tr("A simulator's figures say nothing of real hardware.")
                 : current->results.empty() ? tr("Measures the device at its limit, in a few seconds.")
                                            : tr("Remembered for this device and driver.");
    m_status->setText(status);
    m_legend->follow();
    m_view->doItemsLayout();
    if (current && !m_view->currentIndex().isValid())
        m_view->setCurrentIndex(m_model->indexOf(benchmarks().front()));
    showDetail();
}

void BenchPage::listDevices()
{
    // Entries are changed in place, since the list may be open while results come.
    int row = 0;
    for (const BenchSession::Subject& subject : m_session->subjects()) {
        if (row == m_devices->count())
            m_devices->addItem({});
        m_devices->setItemText(row, qt(subject.title));
        m_devices->setItemData(row, qt(subject.key));
        m_devices->setItemIcon(row, icon(!subject.machine                         ? Icon::Table
                                         : subject.device.type == DeviceType::Gpu ? Icon::Gpu
                                                                                  : Icon::Cpu));
        if (&subject == m_session->current())
            m_devices->setCurrentIndex(row);
        ++row;
    }
    while (m_devices->count() > row)
        m_devices->removeItem(row);
    m_devices->setVisible(row > 0);
}

void BenchPage::showDetail()
{
    if (m_model->columns().empty())
        return;
    const BenchSession::Subject& current = *m_session->current();
    const bool supported = whyUnsupported(selected(), current.device).empty();
    m_detail->present(selected(), m_model->columns());
    m_detail->setAbilities(m_session->canRun() && supported, !experimentPath().empty(),
                           current.machine != nullptr);
}

void BenchPage::fillComparisons(QMenu& menu)
{
    menu.clear();
    std::size_t columns = 1;
    for (const BenchSession::Subject& subject : m_session->subjects()) {
        if (&subject == m_session->current())
            continue;
        const QString title = qt(subject.title).replace('&', "&&");
        QAction* action =
            menu.addAction(subject.results.empty() ? tr("%1 (not measured)").arg(title)
                           : m_session->isCompared(subject) && ++columns > BenchSession::maxColumns
                               ? tr("%1 (no room; untick another)").arg(title)
                               : title);
        action->setCheckable(true);
        action->setChecked(m_session->isCompared(subject));
        action->setEnabled(!subject.results.empty());
        connect(action, &QAction::toggled, this,
                [this, key = subject.key](bool on) { m_session->setCompared(key, on); });
    }
    menu.addSeparator();
    menu.addAction(icon(Icon::Open), tr("A Saved Report…"), this, [this] {
        askOpenPath(this, tr("Compare with a Report"), tr("Reports (*.json)"),
                    [this](const QString& path) { m_catalog.openReport(path.toStdString()); });
    });
}

const Benchmark& BenchPage::selected() const
{
    const QModelIndex index = m_view->currentIndex().siblingAtColumn(0);
    const Benchmark* benchmark =
        BenchModel::benchmarkAt(index.parent().isValid() ? index : m_model->index(0, 0, index));
    return benchmark ? *benchmark : benchmarks().front();
}

std::string BenchPage::experimentPath() const
{
    return experimentPathOf(selected(), m_session->current()->device.address.backend());
}

} // namespace ks
