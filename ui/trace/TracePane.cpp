#include "ui/trace/TracePane.h"

#include "engine/client/report/TraceReport.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "ui/theme/Theme.h"
#include "ui/trace/GroupView.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QSlider>
#include <QSpinBox>
#include <QSplitter>
#include <QToolButton>
#include <QTreeWidget>

namespace ks {
namespace {

QToolButton* newTextButton(Icon picture, const QString& text, const QString& tip)
{
    QToolButton* button = newToolButton(picture, tip);
    button->setText(text);
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return button;
}

} // namespace

TracePane::TracePane(Workspace& workspace, QList<QAction*> steps)
    : Pane(workspace, Icon::Trace), m_steps(std::move(steps))
{
    connect(&workspace.debugger, &Debugger::changed, this, &TracePane::invalidate);
}

QString TracePane::advice() const
{
    const Debugger& debugger = m_workspace.debugger;
    if (debugger.trace())
        return {};
    return debugger.isOn() ? tr("Recording…")
                           : tr("Trace (Ctrl+J) records one work-item, so that you can step through its "
                                "lines and values. "
                                "Or right-click a value under Data, and choose Debug This Value.");
}

QWidget* TracePane::createQuestion()
{
    m_item = new QLineEdit;
    m_item->setAccessibleName(tr("Work-item or element"));
    m_item->setToolTip(
        tr("A global id, such as 21 or 3, 4; or an element, such as y[21], for the work-item that wrote it"));
    m_item->setFixedWidth(fontMetrics().horizontalAdvance("00000, 00000"));
    m_launch = new QComboBox;
    m_launch->setAccessibleName(tr("Launch"));
    m_iteration = new QSpinBox;
    m_iteration->setAccessibleName(tr("Iteration"));
    m_iteration->setPrefix(tr("Iteration "));
    m_iteration->setKeyboardTracking(false);
    m_back = newToolButton(Icon::Left, tr("Back to the previous work-item"));
    connect(m_item, &QLineEdit::returnPressed, this, &TracePane::ask);
    connect(m_launch, &QComboBox::activated, this, &TracePane::ask);
    connect(m_iteration, &QSpinBox::valueChanged, this, &TracePane::ask);
    connect(m_back, &QToolButton::clicked, &m_workspace.debugger, &Debugger::goBack);
    return newRow({m_back, new Label(tr("Work-item"), Tone::Muted), m_item, m_launch, m_iteration, nullptr});
}

QWidget* TracePane::createVariables()
{
    m_variables = new QTreeWidget;
    m_variables->setAccessibleName(tr("Variables"));
    m_variables->setHeaderLabels({tr("Name"), tr("Value")});
    m_variables->setFrameShape(QFrame::NoFrame);
    m_variables->setRootIsDecorated(false);
    m_variables->setUniformRowHeights(true);
    m_variables->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    m_origin = newTextButton(Icon::Search, tr("Who Wrote It"),
                             tr("Trace the work-item that wrote the selected value before it was read"));
    m_acrossGroup = newTextButton(Icon::Table, tr("Across the Group"),
                                  tr("Show the selected value for every work-item of the group"));
    m_acrossGroup->setCheckable(true);
    connect(m_variables, &QTreeWidget::currentItemChanged, this, &TracePane::showSelection);
    connect(m_variables, &QTreeWidget::itemActivated, m_origin, &QToolButton::click);
    connect(m_acrossGroup, &QToolButton::toggled, this, &TracePane::showSelection);
    connect(m_origin, &QToolButton::clicked, this, [this] {
        if (const auto question = selected() ? originOf(*m_shown, *selected()) : std::nullopt)
            m_workspace.debugger.ask(*question);
    });
    auto* variables = new QWidget;
    newColumn(variables, {m_variables, newRule(), newRow({m_origin, m_acrossGroup, nullptr}, 2)});
    return variables;
}

QWidget* TracePane::createContent()
{
    Debugger& debugger = m_workspace.debugger;
    QWidget* bar = createQuestion();
    m_answer = new Label;
    m_answer->setObjectName("answer");
    m_answer->setWordWrap(true);
    m_answer->setContentsMargins(12, 0, 12, 6);
    m_position = new Label({}, Tone::Muted);
    m_position->setObjectName("position");
    m_visit = new QSlider(Qt::Horizontal);
    m_visit->setAccessibleName(tr("Executions of this line"));
    m_visit->setToolTip(m_visit->accessibleName());
    connect(m_visit, &QSlider::valueChanged, this, [this, &debugger](int visit) {
        debugger.goTo(
            m_shown->stepsByLine.at(m_shown->lineOf(debugger.step())).at(static_cast<std::size_t>(visit)));
    });
    m_walk = newRow({}, 4);
    m_walk->layout()->setSpacing(0);
    for (QAction* action : m_steps)
        m_walk->layout()->addWidget(newToolButton(action, false));
    m_walk->layout()->addWidget(newRow({m_visit, m_position}));
    m_calls = new QTreeWidget;
    m_calls->setRootIsDecorated(false);
    m_calls->setAccessibleName(tr("Call stack"));
    m_calls->setFrameShape(QFrame::NoFrame);
    const auto choose = [this, &debugger](QTreeWidgetItem* item) {
        const auto row = static_cast<std::size_t>(m_calls->indexOfTopLevelItem(item));
        if (!item)
            return; // the click before has replaced it
        debugger.hasSteps() ? debugger.goTo(callStackAt(*m_shown, debugger.step()).at(row))
                            : debugger.ask(questionFor(m_shown->writers.at(row).item));
    };
    connect(m_calls, &QTreeWidget::itemClicked, this, choose);
    connect(m_calls, &QTreeWidget::itemActivated, this, choose);
    auto* across = new QSplitter;
    across->addWidget(createVariables());
    across->addWidget(m_calls);
    across->setSizes({6800, 3200});
    auto* down = new QSplitter(Qt::Vertical);
    down->addWidget(across);
    down->addWidget(m_group = new GroupView(debugger));
    down->setSizes({5000, 5000});
    connect(m_group, &GroupView::closed, m_acrossGroup, &QToolButton::toggle);
    auto* content = new QWidget;
    newColumn(content, {bar, m_answer, newRule(), m_walk, newRule(), down})->setStretchFactor(down, 1);
    return content;
}

void TracePane::ask()
{
    const std::string text = m_item->text().toStdString();
    if (contains(text, "["))
        return m_workspace.debugger.ask(WriterQuestion{text});
    ItemQuestion question{{},
                          concat(std::max(m_launch->currentIndex(), 0) + 1),
                          static_cast<std::uint64_t>(m_iteration->value())};
    for (const std::string& part : split(replaced(replaced(text, "(", ""), ")", ""), ','))
        question.id.push_back(parseInteger(trimmed(part)).value_or(-1));
    m_workspace.debugger.ask(question);
}

void TracePane::showQuestion(const Trace& trace)
{
    const QSignalBlocker blocker(m_iteration);
    const std::vector<LaunchResult>& launches = m_workspace.debugger.subject().result.launches;
    QStringList names;
    for (const LaunchResult& launch : launches)
        names << QStringLiteral("%1. %2").arg(names.size() + 1).arg(qt(launch.kernel));
    setItems(m_launch, names);
    m_launch->setCurrentIndex(static_cast<int>(trace.item.launch));
    m_iteration->setRange(0, static_cast<int>(std::max(launches.at(0).passes - 1, trace.item.iteration)));
    m_iteration->setValue(static_cast<int>(trace.item.iteration));
    m_item->setText(qt(describe(trace.item.id, trace.groupShape.size())).remove('(').remove(')'));
}

void TracePane::refresh()
{
    const Debugger& debugger = m_workspace.debugger;
    const Trace& trace = *debugger.trace();
    if (std::exchange(m_shown, debugger.trace()) != debugger.trace()) {
        m_fetched = nullptr;
        if (debugger.hasSteps())
            showQuestion(trace);
    }
    m_launch->setVisible(m_launch->count() > 1);
    m_iteration->setVisible(m_iteration->maximum() > 0);
    m_back->setEnabled(debugger.canGoBack());
    QStringList words = {trace.error ? sentence(trace.error->message) + '.' : qt(trace.answer)};
    for (const std::string& note : trace.notes)
        words << sentence(note) + '.';
    m_answer->setTextOrHide(words.join(' ').trimmed());
    m_answer->setTone(debugger.isWorking() ? Tone::Muted : trace.error ? Tone::Bad : Tone::Text);
    m_walk->setVisible(debugger.hasSteps());
    m_variables->parentWidget()->setVisible(debugger.hasSteps());
    m_calls->clear();
    m_values.clear();
    if (debugger.hasSteps())
        showStep(trace, debugger.step());
    for (const Writer& writer : debugger.hasSteps() ? std::vector<Writer>() : trace.writers)
        new QTreeWidgetItem(m_calls, {tr("Work-item %1, at %2:%3")
                                          .arg(qt(describe(writer.item.id, trace.groupShape.size())),
                                               fileNameOf(writer.place.file))
                                          .arg(writer.place.line)});
    m_calls->setHeaderLabel(debugger.hasSteps() ? tr("Call stack") : tr("Click a writer to trace it"));
    m_calls->setVisible(m_calls->topLevelItemCount() > 0);
    showSelection();
}

void TracePane::showStep(const Trace& trace, std::size_t step)
{
    const QSignalBlocker sliderBlocker(m_visit), tableBlocker(m_variables);
    const std::vector<std::uint32_t>& visits = trace.stepsByLine.at(trace.lineOf(step));
    m_visit->setRange(0, static_cast<int>(visits.size() - 1));
    m_visit->setValue(static_cast<int>(std::ranges::lower_bound(visits, step) - visits.begin()));
    m_visit->setEnabled(visits.size() > 1);
    m_position->setText(
        tr("Step %1 of %2").arg(qt(groupedText(step + 1)), qt(groupedText(trace.steps.size()))));
    m_position->setMinimumWidth(
        fontMetrics().horizontalAdvance(tr("Step %1 of %1").arg(qt(groupedText(trace.steps.size())))) + 4);
    for (const std::size_t call : callStackAt(trace, step))
        new QTreeWidgetItem(
            m_calls, {tr("%1, line %2").arg(qt(trace.functionOf(call))).arg(trace.lineOf(call).second)});

    const QString chosen = m_variables->currentItem() ? m_variables->currentItem()->text(0) : QString();
    m_values = variablesAt(trace, step);
    // A pointer to the buffer of its own name says nothing.
    std::erase_if(m_values,
                  [&](const TraceValue* value) { return trace.nameOf(*value) == valueText(trace, *value); });
    m_variables->clear();
    QTreeWidgetItem* current = nullptr;
    for (const TraceValue* value : m_values) {
        auto* item =
            new QTreeWidgetItem(m_variables, {qt(trace.nameOf(*value)), qt(valueText(trace, *value))});
        item->setToolTip(1, plainToolTip(item->text(1)));
        if (trace.isLoad(*value))
            item->setIcon(0, icon(Icon::Left, Tone::Muted));
        for (const int column : {0, 1}) {
            item->setFont(column, theme().codeFont());
            item->setForeground(column, value->isWild         ? theme().colours().bad
                                        : value->step == step ? theme().colours().accent
                                                              : theme().colours().text);
        }
        if (value->step == step && (!current || item->text(0) == chosen))
            current = item;
    }
    m_variables->setCurrentItem(current);
}

const TraceValue* TracePane::selected() const
{
    const auto row = static_cast<std::size_t>(m_variables->indexOfTopLevelItem(m_variables->currentItem()));
    return row < m_values.size() && m_shown == m_workspace.debugger.trace() ? m_values[row] : nullptr;
}

void TracePane::showSelection()
{
    const TraceValue* value = selected();
    m_origin->setEnabled(value && originOf(*m_shown, *value));
    m_group->setVisible(m_acrossGroup->isChecked() && m_workspace.debugger.hasSteps());
    if (m_acrossGroup->isChecked() && value && value->hasValue && std::exchange(m_fetched, value) != value)
        m_workspace.debugger.fetchGroup(*value);
}

} // namespace ks
