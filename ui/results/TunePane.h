// Starts and follows a search, and shows the many results of a search or a sweep.
#pragma once

#include "model/results/ResultTable.h"
#include "ui/results/Pane.h"

class QProgressBar;
class QPushButton;
class QSortFilterProxyModel;
class QSpinBox;
class QTreeView;

namespace ks {

class Chart;

class TunePane : public Pane {
    Q_OBJECT
public:
    explicit TunePane(Workspace& workspace);

    void startTuning();

private:
    enum Kind { Ranking, Time, Bandwidth, Arithmetic, Heat };

    QWidget* createContent() override;
    QWidget* createTable();
    QString advice() const override;
    void refresh() override;
    void showProgress();
    void showChart();

    ResultTable m_results;
    QSortFilterProxyModel* m_sorted = nullptr;
    QTreeView* m_table = nullptr;
    QPushButton* m_start = nullptr;
    QPushButton* m_apply = nullptr;
    QSpinBox* m_budget = nullptr;
    QProgressBar* m_progress = nullptr;
    Label* m_status = nullptr;
    QComboBox* m_kind = nullptr;
    QComboBox* m_across = nullptr;
    QComboBox* m_up = nullptr;
    Chart* m_chart = nullptr;
    bool m_selecting = false;
};

} // namespace ks
