// The doctor's findings, each with its command ready to copy.
#pragma once

#include <QWidget>

class QPushButton;
class QScrollArea;

namespace ks {

class ExplorerJobs;
class Label;

class DoctorPane : public QWidget {
    Q_OBJECT

public:
    explicit DoctorPane(ExplorerJobs& jobs);

    void examine();

private:
    void showFindings();

    ExplorerJobs& m_jobs;
    Label* m_verdict;
    QPushButton* m_again;
    QScrollArea* m_scroll;
};

} // namespace ks
