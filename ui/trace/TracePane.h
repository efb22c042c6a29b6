// Walks the record of one work-item: its variables and calls at each step, and a value across its group.
#pragma once

#include "ui/results/Pane.h"

class QLineEdit;
class QSlider;
class QSpinBox;
class QToolButton;
class QTreeWidget;

namespace ks {

class GroupView;

class TracePane : public Pane {
    Q_OBJECT
public:
    TracePane(Workspace& workspace, QList<QAction*> steps);

private:
    QWidget* createContent() override;
    QWidget* createQuestion();
    QWidget* createVariables();
    QString advice() const override;
    void refresh() override;
    void ask();
    void showQuestion(const Trace& trace);
    void showStep(const Trace& trace, std::size_t step);
    void showSelection();
    const TraceValue* selected() const;

    QList<QAction*> m_steps;
    QLineEdit* m_item = nullptr;
    QComboBox* m_launch = nullptr;
    QSpinBox* m_iteration = nullptr;
    QToolButton* m_back = nullptr;
    Label* m_answer = nullptr;
    Label* m_position = nullptr;
    QSlider* m_visit = nullptr;
    QTreeWidget* m_variables = nullptr;
    QTreeWidget* m_calls = nullptr; ///< Or the writers, if there are several.
    QToolButton* m_origin = nullptr;
    QToolButton* m_acrossGroup = nullptr;
    GroupView* m_group = nullptr;
    QWidget* m_walk = nullptr;
    std::vector<const TraceValue*> m_values;
    std::shared_ptr<const Trace> m_shown;
    const TraceValue* m_fetched = nullptr;
};

} // namespace ks
