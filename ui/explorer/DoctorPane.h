// The doctor's findings, each with its command ready to copy.
#pragma once

#include <QWidget>

class QPushButton;
class QScrollArea;

namespace ks {

class Examination;
class Label;

class DoctorPane : public QWidget {
    Q_OBJECT

public:
    explicit DoctorPane(Examination& examination);

    void examine();

private:
    void showFindings();

    Examination& m_examination;
    Label* m_verdict;
    QPushButton* m_again;
    QScrollArea* m_scroll;
};

} // namespace ks
