// Asks for the launcher of a machine to add, and offers the hosts of the user's SSH configuration.
#pragma once

#include <QDialog>

class QCheckBox;
class QLineEdit;

namespace ks {

class Label;

class MachineDialog : public QDialog {
    Q_OBJECT

public:
    explicit MachineDialog(QWidget* parent);

    void accept() override;

signals:
    void chosen(const std::string& launcher, bool connectsAtStart);

private:
    QWidget* createOffers();

    QLineEdit* m_launcher;
    QCheckBox* m_atStart;
    Label* m_problem;
    bool m_atStartWasChosen = false;
};

} // namespace ks
