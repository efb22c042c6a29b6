#include "ui/results/TunePane.h"

#include "engine/client/report/RunCharts.h"
#include "model/QtText.h"
#include "ui/charts/Chart.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QProgressBar>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSortFilterProxyModel>
#include <QSpinBox>
#include <QSplitter>
#include <QTreeView>

namespace ks {

TunePane::TunePane(Workspace& workspace) : Pane(workspace, Icon::Tune)
{
    connect(&workspace.experiment, &CurrentExperiment::edited, this, &TunePane::invalidate);
    connect(&workspace.runner, &Runner::stateChanged, this, &TunePane::showProgress);
}

void TunePane::startTuning()
{
    m_workspace.runner.tune(m_budget ? m_budget->value() : 0);
}

QString TunePane::advice() const
{
    return m_workspace.experiment.document()
               ? QString()
               : tr("Open a kernel, and Tune finds its fastest correct configuration.");
}

QWidget* TunePane::createTable()
{
    m_sorted = new QSortFilterProxyModel(this);
    m_sorted->setSourceModel(&m_results);
    m_sorted->setSortRole(ResultTable::sortRole);
    m_table = new QTreeView;
    m_table->setAccessibleName(tr("Results"));
    m_table->setModel(m_sorted);
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->setRootIsDecorated(false);
    m_table->setUniformRowHeights(true);
    m_table->setSortingEnabled(true);
    QHeaderView* header = m_table->header();
    header->setStretchLastSection(false);
    header->setDefaultSectionSize(fontMetrics().horizontalAdvance("00.0 ms ± 0.00%") + 14);
    header->setSectionResizeMode(0, QHeaderView::Stretch);
    for (const int column : {1, 3})
        header->resizeSection(column, fontMetrics().horizontalAdvance("00.0 GFLOP/s") + 10);
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& current) {
                if (current.isValid() && !m_selecting)
                    m_workspace.history.show(m_results.record(),
                                             static_cast<std::size_t>(m_sorted->mapToSource(current).row()));
            });
    return m_table;
}

QWidget* TunePane::createContent()
{
    m_start = new QPushButton;
    m_start->setAccessibleName(tr("Start or stop tuning"));
    m_apply = new QPushButton(icon(Icon::Tick), tr("Apply"));
    m_apply->setToolTip(tr("Puts the selected configuration first in the experiment, so that Run uses it"));
    m_budget = new QSpinBox;
    m_budget->setAccessibleName(tr("Time for the search"));
    m_budget->setToolTip(tr("Time for the search"));
    m_budget->setRange(0, 86400);
    m_budget->setSingleStep(10);
    m_budget->setSuffix(tr(" s"));
    m_budget->setSpecialValueText(tr("Try all"));
    m_progress = new QProgressBar;
    m_progress->setAccessibleName(tr("Progress"));
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(90, 6);
    m_status = new Label({}, Tone::Muted);
    m_status->setElided(true);
    m_kind = newChoice(tr("Chart of the results"),
                       {tr("Ranking"), tr("Time"), tr("Bandwidth"), tr("Arithmetic"), tr("Heat map")});
    m_across = newChoice(tr("Along the horizontal axis"));
    m_up = newChoice(tr("Along the vertical axis"));
    m_chart = new Chart;
    m_chart->setAdvice(tr("Tune tries each configuration under Tunables, or else each group size; it checks "
                          "and times them. Run goes through a sweep."));
    connect(m_start, &QPushButton::clicked, this,
            [this] { m_workspace.runner.isTuning() ? m_workspace.runner.stop() : startTuning(); });
    connect(m_apply, &QPushButton::clicked, this, [this] {
        const Configuration winner = m_workspace.history.shownResult()->config;
        m_workspace.experiment.applyWinner(winner);
        emit m_workspace.noted(tr("Applied %1").arg(qt(describe(winner))));
    });

    auto* charted = new QWidget;
    newColumn(charted, {newRow({m_kind, m_across, m_up, nullptr}), m_chart});
    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(charted);
    splitter->addWidget(createTable());
    splitter->setSizes({2000, 1100});
    auto* content = new QWidget;
    newColumn(content,
              {newRow({m_start, m_budget, m_progress, m_status, nullptr, m_apply}), newRule(), splitter})
        ->setStretchFactor(splitter, 1);
    return content;
}

void TunePane::showProgress()
{
    if (!m_start)
        return;
    const Runner& runner = m_workspace.runner;
    const TuneProgress& progress = runner.progress();
    const RunResult* result = m_workspace.history.shownResult();
    const bool isUnderWay = runner.isBusy() && progress.total > 0;
    m_start->setText(runner.isTuning() ? tr("Stop") : tr("Tune"));
    m_start->setIcon(icon(runner.isTuning() ? Icon::Stop : Icon::Tune));
    m_apply->setEnabled(!runner.isBusy() && result && result->status == RunStatus::Ok &&
                        m_workspace.history.shown()->kind == RunRecord::Kind::Tuning);
    m_progress->setVisible(isUnderWay);
    m_progress->setRange(0, static_cast<int>(std::max<std::uint64_t>(progress.total, 1)));
    m_progress->setValue(static_cast<int>(progress.done));
    const Results results = result ? Results(m_workspace.history.shown()->results) : Results();
    m_status->setText(isUnderWay && progress.phase == Activity::Confirming ? tr("Timing the finalists again")
                      : isUnderWay                                         ? tr("%1 of %2, about %3 s left")
                                         .arg(progress.done)
                                         .arg(progress.total)
                                         .arg(qRound(progress.secondsLeft))
                      : result && !m_workspace.history.shown()->conclusion.empty()
                          ? qt(m_workspace.history.shown()->conclusion)
                      : results.size() > 1
                          ? tr("%1 results, %2 correct")
                                .arg(results.size())
                                .arg(std::ranges::count(results, RunStatus::Ok, &RunResult::status))
                          : QString());
}

void TunePane::refresh()
{
    const RecordPointer& record = m_workspace.history.shown();
    const QScopedValueRollback guard(m_selecting, true);
    if (record != m_results.record()) {
        const bool isTuning = record && record->kind == RunRecord::Kind::Tuning;
        if (record && (!m_results.record() || m_results.record()->kind != record->kind ||
                       m_results.record()->experiment != record->experiment)) {
            m_table->sortByColumn(isTuning ? 2 : 0, Qt::AscendingOrder);
            m_kind->setCurrentIndex(isTuning ? Ranking : Time);
        }
        m_results.setRecord(record);
    }
    m_table->setCurrentIndex(m_sorted->mapFromSource(
        m_results.index(static_cast<int>(m_workspace.history.shownResultIndex()), 0)));
    showProgress();
    showChart();
}

void TunePane::showChart()
{
    const Results results = m_results.record() ? Results(m_results.record()->results) : Results();
    QStringList names;
    for (const std::string& name : variedNames(results))
        names << qt(name);
    const int kind = names.isEmpty() ? Ranking : m_kind->currentIndex();
    setItems(m_across, names);
    names.removeAll(m_across->currentText());
    setItems(m_up, names);
    m_kind->setEnabled(m_across->count() > 0);
    m_across->setVisible(kind != Ranking);
    m_up->setVisible(kind == Heat && !names.isEmpty());
    const std::string across = m_across->currentText().toStdString();
    const std::string up = kind == Heat ? m_up->currentText().toStdString() : "";
    if (results.size() < 2 || (kind != Ranking && kind != Heat))
        return m_chart->setData(results.size() < 2
                                    ? ChartData()
                                    : scalingChart(results, across, static_cast<Metric>(kind - Time)));

    // Times of different problem sizes cannot be ranked together, so the selected row's problem size is
    // charted.
    std::vector<RunResult> alike(results.begin(), results.end());
    Configuration fixed;
    for (const Setting& setting : m_workspace.history.shownResult()->config) {
        const bool isAnAxis = kind == Heat && (setting.name == across || setting.name == up);
        if (isAnAxis || !m_workspace.experiment.value({"sweep", setting.name}))
            continue;
        fixed.push_back(setting);
        std::erase_if(alike, [&](const RunResult& result) {
            const Value* value = findSetting(result.config, setting.name);
            return !value || tomlText(*value) != tomlText(setting.value);
        });
    }
    ChartData chart = kind == Heat ? heatChart(alike, across, up) : rankingChart(alike);
    chart.title += fixed.empty() ? "" : ", " + describe(fixed);
    m_chart->setData(std::move(chart));
}

} // namespace ks
