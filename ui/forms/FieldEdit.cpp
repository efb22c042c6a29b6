#include "ui/forms/FieldEdit.h"

#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "ui/forms/Scrubber.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QFileDialog>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScopedValueRollback>

namespace ks {

FieldEdit::FieldEdit(Workspace& workspace, FormField field, const QString& name)
    : m_workspace(workspace), m_field(std::move(field))
{
    setObjectName(qt(join(m_field.path, ".")));
    setAccessibleName(name);
    setAcceptDrops(false);
    setMaxLength(1 << 24);
    setTextMargins(m_field.label.isEmpty() ? 4 : fontMetrics().horizontalAdvance(m_field.label) + 12, 0, 0,
                   0);
    if (m_field.kind == FormField::Kind::File)
        connect(addAction(icon(Icon::Open, Tone::Muted), TrailingPosition), &QAction::triggered, this,
                &FieldEdit::chooseFile);
    if (!m_field.choices.isEmpty())
        connect(addAction(icon(Icon::Down, Tone::Muted), TrailingPosition), &QAction::triggered, this,
                &FieldEdit::chooseFromMenu);
    connect(this, &QLineEdit::textEdited, this, &FieldEdit::commit);
    connect(this, &QLineEdit::editingFinished, this, [this] {
        if (Document* document = m_workspace.experiment.document())
            document->endGesture();
    });
    refresh();
}

void FieldEdit::refresh()
{
    const QString stored = fieldText(m_field, m_workspace.experiment.value(m_field.path));
    if (std::exchange(m_stored, stored) != stored && !m_committing) {
        m_typingProblem.clear();
        setText(stored);
        setCursorPosition(0);
    }
    setToolTip(plainToolTip(problem().isEmpty() ? stored.left(1000) : problem()));
    setAccessibleDescription(problem());
    update();
}

void FieldEdit::follow(const FormField& field)
{
    m_field = field;
    setPlaceholderText(field.hintKind == FormField::Hint::Example ? tr("e.g. %1").arg(field.hint)
                                                                  : field.hint);
    emit followed();
}

QString FieldEdit::problem() const
{
    const Diagnostic* found = m_workspace.problems.at(join(m_field.path, "."));
    return !m_typingProblem.isEmpty() || !found ? m_typingProblem : sentence(found->message);
}

void FieldEdit::commit(const QString& text)
{
    const QScopedValueRollback guard(m_committing, true);
    try {
        const std::optional<Value> value = fieldValue(m_field, text);
        m_typingProblem = value ? syntaxProblem(m_field, *value) : QString();
        m_workspace.experiment.set(m_field.path, value, join(m_field.path, "."));
    } catch (const Failure& failure) {
        m_typingProblem = sentence(failure.error().message);
    }
    emit problemChanged();
}

void FieldEdit::attach(Scrubber* scrubber)
{
    const auto start = std::make_shared<QString>();
    const auto shown = [this] { return text().isEmpty() ? m_field.hint : text(); };
    connect(scrubber, &Scrubber::began, this, [this, start, shown] {
        *start = shown();
        emit editingFinished();
        m_workspace.runner.setDragging(true);
        setFocus();
    });
    connect(scrubber, &Scrubber::moved, this, [this, start](int steps) {
        setText(nudged(*start, steps, m_field));
        commit(text());
    });
    connect(scrubber, &Scrubber::ended, this, [this] {
        emit editingFinished();
        m_workspace.runner.setDragging(false);
    });
    const auto offer = [this, scrubber, shown] {
        scrubber->setVisible(!nudged(shown(), 0, m_field).isEmpty());
        std::optional<double> share;
        if (m_field.least && m_field.most > m_field.least)
            share = (shown().toDouble() - *m_field.least) / (*m_field.most - *m_field.least);
        scrubber->setShare(share);
    };
    connect(this, &QLineEdit::textChanged, scrubber, offer);
    connect(this, &FieldEdit::followed, scrubber, offer);
    offer();
}

void FieldEdit::chooseFromMenu()
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const QString& choice : m_field.choices)
        menu->addAction(QString(choice).replace("&", "&&"), this, [this, choice] {
            m_workspace.experiment.set(m_field.path, Value{choice.toStdString()});
        });
    menu->popup(mapToGlobal(rect().bottomLeft()));
}

/// The form may be rebuilt, and this field gone, while the dialog is open.
void FieldEdit::chooseFile()
{
    CurrentExperiment& experiment = m_workspace.experiment;
    const KeyPath path = m_field.path;
    const std::string file = QFileDialog::getOpenFileName(window(), tr("Choose a File")).toStdString();
    if (!file.empty() && path.back() == "file")
        experiment.setInputFile(path[1], file);
    else if (!file.empty())
        experiment.set(path, Value{experiment.relativePath(file)});
}

/// Undo and redo are the experiment's, not this field's.
bool FieldEdit::event(QEvent* event)
{
    const auto* key = event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
    return key && (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo))
               ? false
               : QLineEdit::event(event);
}

void FieldEdit::keyPressEvent(QKeyEvent* event)
{
    const int direction = (event->key() == Qt::Key_Up) - (event->key() == Qt::Key_Down);
    const QString moved =
        nudged(text(), direction * (event->modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1), m_field);
    if (direction != 0 && !moved.isEmpty()) {
        setText(moved);
        commit(moved);
    } else if (direction < 0 && !m_field.choices.isEmpty()) {
        chooseFromMenu();
    } else {
        QLineEdit::keyPressEvent(event);
    }
}

void FieldEdit::paintEvent(QPaintEvent* event)
{
    const Colours& colours = theme().colours();
    const bool isGuess = text().isEmpty() && m_field.hintKind == FormField::Hint::Guess;
    const QColor hint = isGuess ? colours.warning
                        : m_field.hintKind == FormField::Hint::Example
                            ? blend(colours.surface, colours.muted, 0.7)
                            : colours.muted;
    if (QPalette own = palette(); own.color(QPalette::PlaceholderText) != hint) {
        own.setColor(QPalette::PlaceholderText, hint);
        setPalette(own);
    }
    QLineEdit::paintEvent(event);
    QPainter painter(this);
    const QRect free =
        rect().adjusted(textMargins().left() + fontMetrics().horizontalAdvance(m_field.hint) + 16, 0,
                        actions().isEmpty() ? -8 : -28, 0);
    if (const QString tag = tr("guess"); isGuess && fontMetrics().horizontalAdvance(tag) < free.width()) {
        painter.setPen(blend(colours.surface, colours.warning, 0.75));
        painter.drawText(free, Qt::AlignVCenter | Qt::AlignRight, tag);
    }
    painter.setPen(blend(theme().colours().muted, theme().colours().accent, 0.45));
    painter.drawText(rect().adjusted(7, 0, 0, 0), Qt::AlignVCenter, m_field.label);
    if (accessibleDescription().isEmpty())
        return;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme().colours().bad, 1.5));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.75, 0.75, -0.75, -0.75), 5, 5);
}

} // namespace ks
