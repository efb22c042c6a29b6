#include "ui/forms/GroupRow.h"

#include "engine/client/files/Files.h"
#include "engine/client/files/ImageFile.h"
#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "ui/forms/FieldEdit.h"
#include "ui/forms/Scrubber.h"
#include "ui/theme/Parts.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDropEvent>
#include <QMimeData>
#include <QToolButton>

namespace ks {

GroupRow::GroupRow(Workspace& workspace, const FormGroup& group)
    : m_workspace(workspace),
      m_group(group),
      m_fields(group.fields.size()),
      m_lines(new QVBoxLayout),
      m_title(new Label(group.title, Tone::Text, Label::Size::Strong)),
      m_subtitle(new Label({}, Tone::Muted)),
      m_problem(new Label({}, Tone::Bad)),
      m_note(new Label({}, Tone::Muted)),
      m_more(newToolButton(Icon::More, tr("All settings of %1").arg(group.title.toHtmlEscaped())))
{
    setAcceptDrops(group.takesFile);
    m_title->setElided(true);
    m_subtitle->setElided(true);
    m_subtitle->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QWidget* heading = newRow({m_title, m_subtitle}, 0);
    static_cast<QBoxLayout*>(heading->layout())->setStretch(1, 1);
    heading->setFixedWidth(fontMetrics().averageCharWidth() * 19);
    m_problem->setWordWrap(true);
    m_note->setWordWrap(true);
    m_more->setCheckable(true);
    m_lines->setSpacing(4);

    auto* middle = new QVBoxLayout;
    middle->addLayout(m_lines);
    middle->addWidget(m_problem);
    middle->addWidget(m_note);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 3, 6, 3);
    row->setSpacing(4);
    row->addWidget(heading, 0, Qt::AlignTop);
    row->addLayout(middle, 1);
    if (!group.removable.empty()) {
        m_remove = newToolButton(Icon::Close, tr("Remove %1").arg(group.title.toHtmlEscaped()));
        connect(m_remove, &QToolButton::clicked, this,
                [this] { m_workspace.experiment.set(m_group.removable, std::nullopt); });
        row->addWidget(m_remove, 0, Qt::AlignTop);
    }
    row->addWidget(m_more, 0, Qt::AlignTop);
    QSizePolicy policy = m_more->sizePolicy();
    policy.setRetainSizeWhenHidden(group.removable.empty());
    m_more->setSizePolicy(policy);
    m_more->setVisible(!std::ranges::all_of(group.fields, &FormField::primary));
    connect(m_more, &QToolButton::toggled, this, &GroupRow::refresh);
    refresh();
}

bool GroupRow::follow(const FormGroup& group)
{
    const auto identity = [](const FormField& field) {
        return std::tie(field.path, field.kind, field.choices, field.real);
    };
    if (group.title != m_group.title || group.removable != m_group.removable ||
        !std::ranges::equal(group.fields, m_group.fields, {}, identity, identity))
        return false;
    m_group = group;
    refresh();
    return true;
}

bool GroupRow::isSet(const FormField& field) const
{
    const Value* value = m_workspace.experiment.value(field.path);
    return value && (field.kind != FormField::Kind::Flag ||
                     (value->text() && qt(*value->text()) == field.choices.first()));
}

QWidget* GroupRow::createField(const FormField& field)
{
    const QString name = (m_group.title + ' ' + field.label).trimmed();
    if (field.kind == FormField::Kind::Flag) {
        auto* box = new QCheckBox(field.label, this);
        box->setAccessibleName(name);
        connect(box, &QCheckBox::clicked, this, [this, field](bool on) {
            m_workspace.experiment.set(
                field.path, on ? std::optional(Value{field.choices.first().toStdString()}) : std::nullopt);
        });
        return box;
    }
    auto* edit = new FieldEdit(m_workspace, field, name);
    edit->follow(field);
    connect(edit, &FieldEdit::problemChanged, this, &GroupRow::refresh);
    QWidget* holder = newRow({edit}, 0);
    holder->setParent(this);
    if (field.kind == FormField::Kind::Number) {
        auto* scrubber = new Scrubber(name);
        holder->layout()->addWidget(scrubber);
        edit->attach(scrubber);
    }
    return holder;
}

/// Two fields share a line, unless one tends to be long.
void GroupRow::arrange(const std::vector<std::size_t>& shown)
{
    m_shown = shown;
    while (QLayoutItem* line = m_lines->takeAt(0))
        delete line;
    for (std::size_t k = 0; k < m_fields.size(); ++k) {
        if (m_fields[k] && std::ranges::count(shown, k) == 0)
            m_fields[k]->hide();
    }
    QHBoxLayout* line = nullptr;
    QWidget* previous = m_more;
    for (const std::size_t k : shown) {
        const FormField& field = m_group.fields[k];
        const bool isLong = field.label == "expect" || field.label == "options" || field.label == "args" ||
                            field.kind == FormField::Kind::File || field.kind == FormField::Kind::Number;
        if (!line || line->count() == 2 || isLong)
            m_lines->addLayout(line = new QHBoxLayout);
        m_fields[k] = m_fields[k] ? m_fields[k] : createField(field);
        line->addWidget(m_fields[k], 1);
        m_fields[k]->show();
        QWidget* edit = m_fields[k]->findChild<FieldEdit*>();
        setTabOrder(previous, edit ? edit : m_fields[k]);
        previous = edit ? edit : m_fields[k];
        line = isLong ? nullptr : line;
    }
}

/// A type that does not fit beside its name goes below it.
void GroupRow::showHeading()
{
    m_subtitle->setText(m_group.subtitle);
    const QWidget* heading = m_title->parentWidget();
    const bool fits =
        m_title->sizeHint().width() + 6 + m_subtitle->sizeHint().width() <= heading->maximumWidth();
    auto* layout = static_cast<QBoxLayout*>(heading->layout());
    layout->setDirection(fits ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    layout->setSpacing(fits ? 6 : 0);
    m_title->setMinimumHeight(fits ? m_more->sizeHint().height() : 0);
}

void GroupRow::refresh()
{
    std::vector<std::size_t> shown;
    for (std::size_t k = 0; k < m_fields.size(); ++k) {
        const bool isShownBySlider = k > 0 && m_group.fields[0].most;
        const bool isInUse = m_fields[k] && m_fields[k]->isAncestorOf(window()->focusWidget());
        if (m_group.fields[k].primary || m_more->isChecked() || isInUse ||
            (isSet(m_group.fields[k]) && !isShownBySlider))
            shown.push_back(k);
    }
    if (shown != m_shown)
        arrange(shown);
    QString problem;
    for (const std::size_t k : shown) {
        if (auto* box = qobject_cast<QCheckBox*>(m_fields[k])) {
            box->setChecked(isSet(m_group.fields[k]));
            continue;
        }
        auto* edit = m_fields[k]->findChild<FieldEdit*>();
        edit->follow(m_group.fields[k]);
        edit->refresh();
        problem = problem.isEmpty() ? edit->problem() : problem;
    }
    if (const Diagnostic* general =
            problem.isEmpty() ? m_workspace.problems.at("args." + m_group.title.toStdString()) : nullptr)
        problem = sentence(general->message);
    showHeading();
    m_problem->setTextOrHide(problem);
    m_note->setTextOrHide(problem.isEmpty() ? m_group.note : QString());
    // A row that only shows a guess has nothing to remove yet.
    if (m_remove)
        m_remove->setEnabled(m_workspace.experiment.value(m_group.removable) != nullptr);
}

void GroupRow::dragEnterEvent(QDragEnterEvent* event)
{
    event->setAccepted(!draggedDataFile(*event).empty());
}
void GroupRow::dropEvent(QDropEvent* event)
{
    m_workspace.experiment.setInputFile(m_group.title.toStdString(), draggedDataFile(*event));
}

std::string draggedDataFile(const QDropEvent& event)
{
    const std::string path = event.mimeData()->urls().value(0).toLocalFile().toStdString();
    return isImageFile(path) || contains(" .npy .npz .safetensors .csv .tsv .bin .raw ",
                                         concat(' ', extensionOf(path), ' '))
               ? path
               : "";
}

} // namespace ks
