#include "ui/explorer/DoctorPane.h"

#include "model/QtText.h"
#include "model/explorer/Examination.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

namespace ks {
namespace {

Label* verdictLabel(const Finding& finding)
{
    const auto [word, tone] =
        finding.severity == Finding::Severity::Error     ? std::pair(DoctorPane::tr("Error"), Tone::Bad)
        : finding.severity == Finding::Severity::Warning ? std::pair(DoctorPane::tr("Warning"), Tone::Warning)
        : finding.fix.empty()                            ? std::pair(DoctorPane::tr("Works"), Tone::Good)
                                                         : std::pair(DoctorPane::tr("Note"), Tone::Muted);
    return new Label(finding.machine.empty() ? word : word + " · " + qt(finding.machine), tone,
                     Label::Size::Strong);
}

QWidget* findingCard(const Finding& finding)
{
    auto* message = new Label(qt(finding.message));
    message->setWordWrap(true);
    message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QFrame* card = newCard();
    QBoxLayout* column = newColumn(card, {verdictLabel(finding), message}, 12, 6);
    if (finding.fix.empty())
        return card;
    auto* command = new QLineEdit(qt(finding.fix));
    command->setAccessibleName(DoctorPane::tr("The command that fixes it"));
    command->setReadOnly(true);
    command->setFont(theme().codeFont());
    command->setCursorPosition(0);
    QToolButton* copy = newToolButton(Icon::Copy, DoctorPane::tr("Copy the command"));
    QObject::connect(copy, &QToolButton::clicked, command,
                     [command] { QApplication::clipboard()->setText(command->text()); });
    column->addWidget(newRow({command, copy}, 0));
    return card;
}

} // namespace

DoctorPane::DoctorPane(Examination& examination)
    : m_examination(examination),
      m_verdict(new Label({}, Tone::Muted)),
      m_again(new QPushButton(tr("Check again"))),
      m_scroll(new QScrollArea)
{
    m_verdict->setObjectName("doctorVerdict");
    m_verdict->setElided(true);
    m_again->setIcon(icon(Icon::Refresh));
    m_scroll->setAccessibleName(tr("Findings"));
    m_scroll->setFrameShape(QFrame::NoFrame);
    m_scroll->setWidgetResizable(true);
    auto* titles = new QWidget;
    titles->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    newColumn(titles,
              {new Label(tr("Why is my GPU not listed?"), Tone::Text, Label::Size::Heading), m_verdict}, 0,
              2);
    auto* copy = new QPushButton(icon(Icon::Copy), tr("Copy all"));
    copy->setToolTip(tr("Copy the findings as text, for a bug ticket"));
    newColumn(this, {newRow({titles, copy, m_again}, 14), m_scroll});
    connect(copy, &QPushButton::clicked, this,
            [this] { QApplication::clipboard()->setText(qt(findingsText(m_examination.findings()))); });
    connect(m_again, &QPushButton::clicked, this, &DoctorPane::examine);
    connect(&examination, &Examination::finished, this, &DoctorPane::showFindings);
}

void DoctorPane::examine()
{
    m_verdict->setText(tr("Looking at the drivers, and trying a small kernel on each device…"));
    m_again->setEnabled(false);
    m_examination.start();
}

void DoctorPane::showFindings()
{
    auto* list = new QWidget;
    QBoxLayout* column = newColumn(list, {}, 0, 8);
    column->setContentsMargins(14, 0, 14, 14);
    for (const Finding& finding : m_examination.findings())
        column->addWidget(findingCard(finding));
    column->addStretch(1);
    m_scroll->setWidget(list);

    const auto count = [&](Finding::Severity severity) {
        return std::ranges::count(m_examination.findings(), severity, &Finding::severity);
    };
    const auto errors = count(Finding::Severity::Error), warnings = count(Finding::Severity::Warning);
    m_verdict->setText(
        errors + warnings == 0
            ? tr("Nothing is wrong.")
            : tr("Errors: %1. Warnings: %2. Nothing was changed: each command is yours to run.")
                  .arg(errors)
                  .arg(warnings));
    m_again->setEnabled(true);
}

} // namespace ks
