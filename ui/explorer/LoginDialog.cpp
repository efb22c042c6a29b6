#include "ui/explorer/LoginDialog.h"

#include "model/QtText.h"
#include "ui/theme/Parts.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPointer>
#include <QPushButton>

#include <algorithm>

namespace ks {

/// One at a time, so that a password is not typed into another machine's dialog as that comes up.
void LoginDialog::watch(DeviceCatalog& catalog, QWidget* parent)
{
    connect(&catalog, &DeviceCatalog::changed, parent,
            [&catalog, parent, shown = QPointer<LoginDialog>()]() mutable {
                if (shown) {
                    const DeviceCatalog::Entry* entry = catalog.entry(shown->m_key);
                    if (entry && entry->link == shown->m_question)
                        return;
                    shown->hide();
                    std::exchange(shown, nullptr)->deleteLater();
                }
                const auto asking =
                    std::ranges::find_if(catalog.entries(), &LinkState::asks, &DeviceCatalog::Entry::link);
                if (asking != catalog.entries().end())
                    (shown = new LoginDialog(catalog, *asking, parent))->show();
            });
}

LoginDialog::LoginDialog(DeviceCatalog& catalog, const DeviceCatalog::Entry& entry, QWidget* parent)
    : QDialog(parent), m_key(entry.key), m_question(entry.link)
{
    const bool wantsSecret = m_question.kind == LinkState::Kind::AsksSecret;
    setWindowTitle(wantsSecret ? tr("Log In") : tr("Confirm the Login"));
    auto* title = new Label(qt(entry.launcher()), Tone::Text, Label::Size::Strong);
    title->setElided(true);
    auto* question = new Label(qt(m_question.text));
    question->setObjectName("loginQuestion");
    question->setWordWrap(true);
    question->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* secret = new QLineEdit;
    secret->setAccessibleName(tr("Password"));
    secret->setEchoMode(QLineEdit::Password);
    auto* note = new Label(wantsSecret ? tr("It goes to the launcher, and is not kept.")
                                       : tr("Say yes only if the fingerprint is one that you know."),
                           Tone::Muted);
    auto* buttons = new QDialogButtonBox;
    QPushButton* yes =
        buttons->addButton(wantsSecret ? tr("Log In") : tr("Yes"), QDialogButtonBox::AcceptRole);
    QPushButton* no = buttons->addButton(wantsSecret ? tr("Cancel") : tr("No"), QDialogButtonBox::RejectRole);
    newColumn(this, {title, question, secret, note, buttons}, 18, 10);
    secret->setVisible(wantsSecret);
    for (QWidget* answer : QWidgetList{secret, yes, no})
        answer->setAccessibleDescription(question->text());
    // A key that was meant for the editor must not accept a host.
    yes->setAutoDefault(wantsSecret);
    (wantsSecret ? yes : no)->setDefault(true);
    (wantsSecret ? static_cast<QWidget*>(secret) : no)->setFocus();
    setMinimumWidth(wantsSecret ? 460 : 620);
    resize(minimumWidth(), heightForWidth(minimumWidth()));

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(this, &QDialog::accepted, this, [this, &catalog, secret, wantsSecret] {
        catalog.answer(m_key, wantsSecret ? secret->text().toStdString() : "yes");
    });
    connect(this, &QDialog::rejected, this, [this, &catalog] { catalog.disconnectMachine(m_key); });
}

} // namespace ks
