// The doctor's examination of the catalog's live machines, off the window's thread.
#pragma once

#include "engine/client/doctor/Diagnosis.h"
#include "model/BackgroundJob.h"
#include "model/explorer/DeviceCatalog.h"

namespace ks {

class Examination : public QObject {
    Q_OBJECT

public:
    Examination(DeviceCatalog& catalog, QObject* parent);

    /// Ends in finished().
    void start();
    const std::vector<Finding>& findings() const { return m_findings; }

signals:
    void finished();

private:
    void finish(const std::vector<Finding>& findings);

    DeviceCatalog& m_catalog;
    std::vector<Finding> m_findings;
    bool m_underWay = false;
    BackgroundJob m_job;
};

} // namespace ks
