// How the shown run differs from the baseline, or from the run before it: in time, and in its text.
#pragma once

#include "ui/results/Pane.h"

namespace ks {

class CodeView;

class ComparePane : public Pane {
    Q_OBJECT
public:
    ComparePane(Workspace& workspace, QAction* interleave)
        : Pane(workspace, Icon::Compare), m_interleave(interleave)
    {
        connect(&workspace.profiler, &Profiler::changed, this, &ComparePane::invalidate);
    }

private:
    QWidget* createContent() override;
    QString advice() const override;
    void refresh() override;

    QAction* m_interleave;
    Label* m_heading = nullptr;
    Label* m_times = nullptr;
    QLabel* m_counts = nullptr;
    CodeView* m_diff = nullptr;
};

} // namespace ks
