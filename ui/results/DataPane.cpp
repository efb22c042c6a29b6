#include "ui/results/DataPane.h"

#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "model/results/BufferCharts.h"
#include "ui/FileDialogs.h"
#include "ui/charts/Chart.h"
#include "ui/results/BufferTableView.h"
#include "ui/results/PictureView.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QStackedWidget>
#include <QToolButton>

namespace ks {
namespace {

constexpr int wipeChoice = 2;

/// What an output is set beside: the input that it was made from, or else its own first contents.
const BufferResult& originOf(const RunResult& result, const BufferResult& output)
{
    const auto input = std::ranges::find_if(result.buffers, [&](const BufferResult& other) {
        return !other.writable && other.shape == output.shape && other.name != output.name;
    });
    const auto first = std::ranges::find(result.buffers, output.shape, &BufferResult::shape);
    return input != result.buffers.end() ? *input : *first;
}

bool hasMismatches(const BufferResult& buffer)
{
    return buffer.verdict && buffer.verdict->mismatches > 0;
}

} // namespace

DataPane::DataPane(Workspace& workspace, QAction* maximise)
    : Pane(workspace, Icon::Table), m_maximise(maximise)
{
    connect(&workspace.buffers, &BufferReader::readFailed, this, &DataPane::showFailure);
    connect(&workspace.buffers, &BufferReader::summarised, this, &DataPane::showSummary);
    m_summaryPause.setSingleShot(true);
    connect(&m_summaryPause, &QTimer::timeout, this, &DataPane::summarise);
}

QString DataPane::advice() const
{
    const RunResult* result = m_workspace.history.shownResult();
    if (!result)
        return tr("Run the kernel, and its buffers appear here.");
    if (result->buffers.empty())
        return tr("This run left no buffers.");
    if (!machineOf(*m_workspace.history.shown(), *result))
        return tr("The buffers of this run are no longer kept. Run again to see them.");
    return result->dataId == m_lostData ? m_whyLost : QString();
}

QWidget* DataPane::createTableTools()
{
    auto* index = new QLineEdit;
    index->setPlaceholderText(tr("Go to index"));
    index->setAccessibleName(tr("Go to index"));
    index->setTextMargins(4, 0, 0, 0);
    index->setFixedWidth(fontMetrics().horizontalAdvance(index->placeholderText()) + 22);
    connect(index, &QLineEdit::returnPressed, this, [this, index] {
        const QString text = index->text().remove(',').remove(' ');
        m_table->goTo(text.toULongLong(nullptr, text.startsWith("0x") ? 16 : 10), 0);
    });
    QToolButton* hexadecimal = newToolButton(Icon::Code, tr("Hexadecimal"));
    hexadecimal->setText(tr("Hex"));
    hexadecimal->setToolButtonStyle(Qt::ToolButtonTextOnly);
    hexadecimal->setCheckable(true);
    connect(hexadecimal, &QToolButton::toggled, &m_table->model(), &BufferTable::setHexadecimal);
    QToolButton* previous = newToolButton(Icon::Up, tr("Previous mismatch"));
    QToolButton* next = newToolButton(Icon::Down, tr("Next mismatch"));
    connect(previous, &QToolButton::clicked, this, [this] { m_table->goToMismatch(true); });
    connect(next, &QToolButton::clicked, this, [this] { m_table->goToMismatch(false); });
    m_mismatchTools = newRow({new Label(tr("Mismatch"), Tone::Bad), previous, next}, 0);
    return newRow({hexadecimal, index}, 0);
}

QWidget* DataPane::createContent()
{
    m_buffer = newChoice(tr("Buffer"));
    m_moment = newChoice(tr("Before or after the kernel"), {tr("After"), tr("Before"), tr("Wipe")});
    m_column = newChoice(tr("Field or component"));
    m_style = newChoice(tr("Kind of picture"), {tr("Automatic"), tr("Colour or grey"), tr("Heat map"),
                                                tr("Packed RGB"), tr("Error map")});
    m_stack = new QStackedWidget;
    m_stack->addWidget(m_table = new BufferTableView(m_workspace.bufferTable));
    m_stack->addWidget(m_chart = new Chart);
    m_stack->addWidget(m_picture = new PictureView(m_workspace.buffers));
    m_summary = new Label({}, Tone::Muted);
    m_summary->setObjectName("summary");
    m_summary->setElided(true);
    m_summary->setContentsMargins(6, 0, 0, 0);
    m_tableTools = createTableTools();

    QWidget* bar = newRow({m_buffer, m_moment, m_column, m_mismatchTools, nullptr});
    m_views = new QButtonGroup(this);
    for (const auto& [picture, name] : {std::pair(Icon::Table, tr("Table")),
                                        {Icon::Chart, tr("Plot")},
                                        {Icon::Histogram, tr("Histogram")},
                                        {Icon::Picture, tr("Picture")}}) {
        QToolButton* button = newToolButton(picture, name);
        button->setCheckable(true);
        m_views->addButton(button, static_cast<int>(m_views->buttons().size()));
        bar->layout()->addWidget(button);
    }
    QToolButton* save = newToolButton(Icon::Save, tr("Save the buffer"));
    bar->layout()->addWidget(save);
    bar->layout()->addWidget(newToolButton(m_maximise, false));
    connect(save, &QToolButton::clicked, this, [this] {
        const QString path =
            askSavePath(this, tr("Save Buffer"), qt(m_source.buffer.name),
                        tr("NumPy (*.npy);;Table (*.csv);;Picture (*.png);;Raw bytes (*.bin)"));
        if (!path.isEmpty())
            saveTo(path);
    });
    const auto offerDebugging = [this](std::uint64_t element, std::size_t column, QPoint position) {
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        menu->addAction(icon(Icon::Trace), tr("Debug This Value"), this,
                        [this, question = writerOf(m_source.buffer, element, column)] {
                            m_workspace.debugger.ask(question);
                        });
        menu->popup(position);
    };
    connect(m_table, &BufferTableView::menuWanted, this, offerDebugging);
    connect(m_picture, &PictureView::menuWanted, this, offerDebugging);
    connect(m_views, &QButtonGroup::idClicked, this, &DataPane::invalidate);
    connect(m_chart, &Chart::zoomed, this, &DataPane::summarise);
    connect(m_picture, &PictureView::pointedAt, this,
            [this](const QString& values) { m_summary->setText(values.isEmpty() ? m_summaryText : values); });
    connect(m_picture, &PictureView::mouseChanged, &m_workspace.player, &Player::setMouse);
    connect(&m_workspace.player, &Player::stateChanged, m_picture,
            [this] { m_picture->setInteractive(m_workspace.player.isPlaying()); });
    connect(m_moment, &QComboBox::currentIndexChanged, this, [this](int moment) {
        if (moment == wipeChoice)
            m_views->button(Picture)->setChecked(true);
    });

    auto* content = new QWidget;
    newColumn(content,
              {bar, newRule(), m_stack, newRule(), newRow({m_summary, nullptr, m_tableTools, m_style}, 4)})
        ->setStretchFactor(m_stack, 1);
    return content;
}

/// A new experiment starts at the buffer that matters most, in the view that suits it.
void DataPane::offerBuffers(const RunResult& result)
{
    QStringList names;
    for (const BufferResult& buffer : result.buffers)
        names << qt(buffer.name);
    const std::string& experiment = m_workspace.history.shown()->experiment;
    const bool isNew =
        std::exchange(m_experiment, experiment) != experiment || !names.contains(m_buffer->currentText());
    setItems(m_buffer, names);
    if (!isNew)
        return;
    const auto weight = [](const BufferResult& buffer) {
        return std::tuple(hasMismatches(buffer), buffer.changed, buffer.verdict.has_value(), buffer.writable,
                          buffer.count);
    };
    const BufferResult& best = *std::ranges::max_element(result.buffers, {}, weight);
    m_buffer->setCurrentText(qt(best.name));
    m_moment->setCurrentIndex(0);
    m_style->setCurrentIndex(0);
    m_views->button(best.shape.size() > 1 || pictureWidth(result, best) > 0 ? Picture : Table)
        ->setChecked(true);
}

int DataPane::column() const
{
    return m_views->checkedId() == Table ? -1 : m_column->currentIndex() - 1;
}

void DataPane::refresh()
{
    const RunResult& result = *m_workspace.history.shownResult();
    offerBuffers(result);
    const BufferResult& buffer = result.buffers[static_cast<std::size_t>(m_buffer->currentIndex())];
    QStringList columns = {tr("All")};
    for (const Column& one : columnsOf(buffer.type))
        columns << qt(one.name);
    setItems(m_column, columns.mid(0, 257));
    const int view = m_views->checkedId();
    const QString choices = qt(concat(result.dataId, ' ', buffer.name, ' ', m_moment->currentIndex(), ' ',
                                      column(), ' ', m_style->currentIndex(), ' ', view));
    if (std::exchange(m_shown, choices) == choices)
        return;

    m_source = {machineOf(*m_workspace.history.shown(), result), result.dataId, buffer,
                m_moment->currentIndex() == 1 ? Moment::Before : Moment::After};
    m_column->setVisible(columns.size() > 2 && view != Table);
    m_style->setVisible(view == Picture);
    m_tableTools->setVisible(view == Table);
    m_mismatchTools->setVisible(hasMismatches(buffer) && view == Table && m_source.moment == Moment::After);
    m_stack->setCurrentWidget(view == Table     ? static_cast<QWidget*>(m_table)
                              : view == Picture ? static_cast<QWidget*>(m_picture)
                                                : m_chart);
    if (view == Table)
        m_table->setSource(m_source);
    if (view == Picture) {
        std::optional<BufferSource> origin;
        if (m_moment->currentIndex() == wipeChoice)
            origin = {m_source.machine, result.dataId, originOf(result, buffer), Moment::Before};
        m_picture->setSource(m_source,
                             {m_source.moment, static_cast<PictureQuery::Style>(m_style->currentIndex()),
                              column(), pictureWidth(result, buffer)},
                             origin);
    }
    // Summing up every frame would take more time than drawing it.
    if (view == Picture && m_workspace.history.shown()->kind == RunRecord::Kind::Preview) {
        if (!m_summaryPause.isActive())
            m_summaryPause.start(150);
    } else {
        summarise();
    }
}

void DataPane::summarise()
{
    const int view = m_views->checkedId();
    SummaryQuery query{m_source.moment, column()};
    if (const ChartRange range = m_chart->visibleRange();
        view == Plot && m_chart->data().x.unit == ChartAxis::Unit::Count && range.to < 1e15) {
        query.first = static_cast<std::uint64_t>(
            std::clamp(range.from, 0.0, static_cast<double>(m_source.buffer.count - 1)));
        query.count = static_cast<std::uint64_t>(range.to - range.from) + 3;
    }
    m_workspace.buffers.summarise(m_source, query);
}

void DataPane::showSummary(const BufferResult& buffer, const BufferSummary& summary)
{
    m_summaryText =
        qt(concat(buffer.type.name, '[', join(buffer.shape, "]["), "]   ")) + summaryText(summary);
    m_summary->setText(m_summaryText);
    if (const int view = m_views->checkedId(); view == Plot || view == Histogram)
        m_chart->setData((view == Plot ? valuesChart : histogramChart)(buffer.name, summary));
}

void DataPane::showFailure(const Error& error)
{
    if (error.cause == Cause::Cancelled)
        return;
    m_lostData = m_source.dataId;
    m_whyLost = sentence(error.message);
    invalidate();
}

void DataPane::saveTo(const QString& path)
{
    if (advice().isEmpty())
        m_workspace.buffers.save(m_source, *m_workspace.history.shownResult(), path);
}

} // namespace ks
