// The shown run's findings, over its counts by line, one warp's addresses, or the roofline.
#pragma once

#include "ui/results/Pane.h"

class QButtonGroup;
class QListWidget;
class QStackedWidget;
class QTreeWidget;

namespace ks {

class Chart;
class WarpView;

class ProfilePane : public Pane {
    Q_OBJECT
public:
    explicit ProfilePane(Workspace& workspace);

    /// Selects the line, and its worst access.
    void select(const Place& place);

signals:
    void placeChosen(const ks::Place& place);

private:
    enum View { Lines, Warp, Roofline };

    QWidget* createContent() override;
    QWidget* createViews();
    QString advice() const override;
    void refresh() override;
    void showFindings();
    void showLines();
    void showView();
    const Profile& profile() const { return m_workspace.profiler.shown()->profile; }
    std::vector<const AccessProfile*> accesses() const;

    Label* m_summary = nullptr;
    Label* m_facts = nullptr;
    Label* m_caption = nullptr;
    Label* m_notes = nullptr;
    QListWidget* m_findings = nullptr;
    QTreeWidget* m_lines = nullptr;
    QComboBox* m_access = nullptr;
    QButtonGroup* m_views = nullptr;
    QStackedWidget* m_stack = nullptr;
    WarpView* m_warp = nullptr;
    Chart* m_roofline = nullptr;
};

} // namespace ks
