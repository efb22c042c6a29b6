#include "ui/forms/FormPane.h"

#include "ui/forms/GroupRow.h"
#include "ui/theme/Parts.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpressionValidator>

namespace ks {

FormPane::FormPane(Workspace& workspace, Subject subject)
    : m_workspace(workspace),
      m_subject(subject),
      m_advice(new Label({}, Tone::Muted)),
      m_adders(createAdders())
{
    auto* content = new QWidget;
    putOnSurface(content);
    m_advice->setWordWrap(true);
    m_advice->setMargin(12);
    m_column = newColumn(content, {m_advice, m_adders, nullptr});
    m_column->setContentsMargins(0, 6, 0, 0);
    setWidget(content);
    setWidgetResizable(true);
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    connect(&workspace.experiment, &CurrentExperiment::edited, this, &FormPane::refresh);
    connect(&workspace.inspector, &Inspector::changed, this, &FormPane::refresh);
    connect(&workspace.problems, &Problems::changed, this, &FormPane::refresh);
}

QWidget* FormPane::createAdders()
{
    CurrentExperiment& experiment = m_workspace.experiment;
    QWidget* row = newRow({}, 0);
    row->layout()->setContentsMargins(12, 8, 12, 8);
    auto* name = new QLineEdit;
    name->setPlaceholderText(tr("New name"));
    name->setTextMargins(4, 0, 0, 0);
    name->setAccessibleName(tr("New name"));
    name->setValidator(new QRegularExpressionValidator(QRegularExpression("[A-Za-z_][A-Za-z0-9_]*"), name));
    name->setMaximumWidth(fontMetrics().averageCharWidth() * 19 - 2);
    row->layout()->addWidget(name);
    const auto offer = [&](const QString& text, const std::function<void()>& add) {
        auto* button = new QPushButton(icon(Icon::Add, Tone::Muted), text);
        button->setAccessibleName(tr("Add %1").arg(text));
        button->setFlat(true);
        connect(button, &QPushButton::clicked, this, add);
        row->layout()->addWidget(button);
    };
    const auto named = [&experiment, name](const std::string& section, const Value& fresh) {
        return [&experiment, name, section, fresh] {
            const std::string key = name->text().toStdString();
            if (key.empty() || experiment.value({section, key}))
                return name->setFocus();
            // An argument that becomes tunable or swept takes its value along.
            const Value* argument =
                section == "args" || section == "defines" ? nullptr : experiment.value({"args", key});
            const bool moves = argument && argument->text();
            experiment.set({section, key}, moves ? Value{Value::List{*argument}} : fresh, "add " + key);
            if (moves)
                experiment.set({"args", key}, std::nullopt, "add " + key);
            name->clear();
        };
    };
    const auto appended = [this, &experiment](const std::string& section) {
        return [this, &experiment, section] {
            const Value* present = experiment.value({section});
            const std::vector<Kernel>& kernels = m_workspace.inspector.inspection().kernels;
            const std::size_t index = present && present->list() ? present->list()->size() : 0;
            if (!present || present->list())
                experiment.set(
                    {section, std::to_string(index), "kernel"},
                    Value{kernels.empty() ? "" : kernels[std::min(index, kernels.size() - 1)].name});
        };
    };
    if (m_subject == Subject::Arguments) {
        offer(tr("Variable"), named("args", {"1"}));
        offer(tr("Buffer"), named("args", {Value::Table{{"count", {"1"}}}}));
        offer(tr("Python Reference"), [this] { m_workspace.actions.addPythonReference(); });
    } else if (m_subject == Subject::Tuning) {
        offer(tr("Macro"), named("defines", {"1"}));
        offer(tr("Tunable"), named("tune", {Value::List{{"64"}, {"128"}, {"256"}}}));
        offer(tr("Sweep"), named("sweep", {Value::List{{"1 << 16"}, {"1 << 18"}, {"1 << 20"}}}));
    } else {
        name->hide();
        offer(tr("Launch"), appended("launch"));
        offer(tr("Reference"), appended("reference"));
    }
    static_cast<QBoxLayout*>(row->layout())->addStretch(1);
    return row;
}

std::vector<FormGroup> FormPane::groups() const
{
    const CurrentExperiment& experiment = m_workspace.experiment;
    if (!experiment.root())
        return {};
    if (m_subject == Subject::Tuning)
        return tuningForm(experiment, m_workspace.inspector.inspection());
    return (m_subject == Subject::Arguments ? argumentsForm : launchForm)(experiment,
                                                                          m_workspace.inspector.inspection());
}

/// Rows that are still right stay, so that the one being typed in keeps the focus.
void FormPane::refresh()
{
    if (!isVisible())
        return;
    const std::vector<GroupRow*> before = m_rows;
    std::vector<GroupRow*> spare = std::exchange(m_rows, {});
    for (const FormGroup& group : groups()) {
        const auto same =
            std::ranges::find_if(spare, [&](GroupRow* row) { return row && row->follow(group); });
        m_rows.push_back(same == spare.end() ? new GroupRow(m_workspace, group)
                                             : std::exchange(*same, nullptr));
    }
    std::erase(spare, nullptr);
    for (GroupRow* row : spare) {
        m_column->removeWidget(row);
        row->hide();
        row->deleteLater();
    }
    for (std::size_t k = 0; k < m_rows.size() && m_rows != before; ++k) {
        m_column->removeWidget(m_rows[k]);
        m_column->insertWidget(static_cast<int>(k), m_rows[k]);
        m_rows[k]->show();
    }
    const CurrentExperiment& experiment = m_workspace.experiment;
    m_advice->setText(
        !experiment.document() ? tr("Open a kernel, and its settings appear here.")
        : !experiment.root()
            ? tr("The experiment's text has an error. Fix it or undo, and the form comes back.")
        : m_subject == Subject::Tuning
            ? tr("Add a macro or a tunable with several values, and Tune finds the fastest. A sweep runs the "
                 "kernel once for each of its values.")
            : tr("The kernel's arguments appear here once it compiles."));
    m_advice->setVisible(m_rows.empty());
    m_adders->setVisible(experiment.root().has_value());
}

void FormPane::showEvent(QShowEvent* event)
{
    QScrollArea::showEvent(event);
    refresh();
}

} // namespace ks
