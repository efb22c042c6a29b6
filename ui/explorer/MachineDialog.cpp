#include "ui/explorer/MachineDialog.h"

#include "engine/client/machines/Bootstrap.h"
#include "engine/client/machines/Launchers.h"
#include "engine/common/base/Error.h"
#include "model/QtText.h"
#include "ui/theme/Parts.h"
#include "ui/theme/Theme.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

namespace ks {

MachineDialog::MachineDialog(QWidget* parent)
    : QDialog(parent),
      m_launcher(new QLineEdit),
      m_atStart(new QCheckBox(tr("Connect when the window &opens"))),
      m_problem(new Label({}, Tone::Bad))
{
    setWindowTitle(tr("Add Machine"));
    setAttribute(Qt::WA_DeleteOnClose);
    m_launcher->setAccessibleName(tr("Launcher"));
    m_launcher->setPlaceholderText("ssh gpu1");
    m_launcher->setFont(theme().codeFont());
    m_atStart->setChecked(true);
    m_problem->setObjectName("launcherProblem");
    m_problem->setWordWrap(true);
    m_problem->hide();
    auto* about =
        new Label(tr("A command that runs a program on the other machine. Nothing needs installing there."),
                  Tone::Muted);
    about->setWordWrap(true);
    auto* examples =
        new Label("ssh login srun --gres=gpu:1\ndocker run -i --rm --gpus all IMAGE\nkubectl exec -i POD --",
                  Tone::Muted);
    examples->setFont(theme().codeFont());
    examples->setIndent(8);
    examples->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* add = buttons->addButton(tr("Add"), QDialogButtonBox::AcceptRole);
    add->setDefault(true);
    add->setEnabled(false);

    QBoxLayout* column = newColumn(
        this,
        {new Label(tr("Hosts of your SSH configuration"), Tone::Text, Label::Size::Strong), createOffers()},
        18, 8);
    column->addSpacing(6);
    for (QWidget* widget :
         std::initializer_list<QWidget*>{new Label(tr("Launcher"), Tone::Text, Label::Size::Strong),
                                         m_launcher, m_problem, about, examples})
        column->addWidget(widget);
    column->addSpacing(6);
    column->addWidget(m_atStart);
    column->addWidget(buttons);
    setMinimumWidth(500);
    m_launcher->setFocus();

    connect(buttons, &QDialogButtonBox::accepted, this, &MachineDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(m_atStart, &QCheckBox::clicked, this, [this] { m_atStartWasChosen = true; });
    connect(m_launcher, &QLineEdit::textChanged, this, [this, add](const QString& text) {
        add->setEnabled(!text.trimmed().isEmpty());
        m_problem->hide();
        // Opening a window should not take an allocation unasked.
        if (!m_atStartWasChosen)
            m_atStart->setChecked(!text.contains("srun"));
    });
}

QWidget* MachineDialog::createOffers()
{
    const std::vector<std::string> hosts = sshHosts();
    if (hosts.empty())
        return new Label(tr("~/.ssh/config names none."), Tone::Muted);
    auto* list = new QListWidget;
    list->setAccessibleName(tr("SSH hosts"));
    list->setIconSize({16, 16});
    list->setSpacing(2);
    list->setMaximumHeight(170);
    for (const std::string& host : hosts)
        new QListWidgetItem(icon(Icon::Machine), qt(host), list);
    connect(list, &QListWidget::itemSelectionChanged, this, [this, list] {
        for (const QListWidgetItem* item : list->selectedItems())
            m_launcher->setText("ssh " + qt(shellWord(item->text().toStdString())));
    });
    connect(list, &QListWidget::itemDoubleClicked, this, &MachineDialog::accept);
    return list;
}

void MachineDialog::accept()
{
    try {
        emit chosen(checkedLauncher(m_launcher->text().toStdString()), m_atStart->isChecked());
        QDialog::accept();
    } catch (const Failure& failure) {
        m_problem->setText(qt(failure.error().message));
        m_problem->show();
    }
}

} // namespace ks
