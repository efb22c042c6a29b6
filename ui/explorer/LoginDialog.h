// Puts a launcher's question to the user: a password, or whether to trust a host's key.
#pragma once

#include "model/explorer/DeviceCatalog.h"

#include <QDialog>

namespace ks {

/// It is not modal, and goes when its question does. Declining ends the login.
class LoginDialog : public QDialog {
    Q_OBJECT

public:
    /// From now on, shows one for each question that comes up.
    static void watch(DeviceCatalog& catalog, QWidget* parent);

private:
    LoginDialog(DeviceCatalog& catalog, const DeviceCatalog::Entry& entry, QWidget* parent);

    int m_key;
    LinkState m_question;
};

} // namespace ks
