// What a kernel takes of the device: registers, memory and spills, and the occupancy that they allow.
#pragma once

#include "ui/results/Pane.h"

namespace ks {

class Chart;

class ResourcesPane : public Pane {
    Q_OBJECT
public:
    explicit ResourcesPane(Workspace& workspace);

private:
    QWidget* createContent() override;
    QString advice() const override;
    void refresh() override;

    QComboBox* m_kernel = nullptr;
    QLabel* m_facts = nullptr;
    Chart* m_chart = nullptr;
};

} // namespace ks
