// The explorer's slow work, off the window's thread: the doctor's examination, and writing reports.
#pragma once

#include "engine/core/doctor/Diagnosis.h"
#include "model/explorer/DeviceCatalog.h"

namespace ks {

class ExplorerJobs : public QObject {
    Q_OBJECT

public:
    explicit ExplorerJobs(DeviceCatalog& catalog, QObject* parent = nullptr);
    ~ExplorerJobs() override;

    /// Examines the catalog's live machines; ends in examined().
    void examine();
    const std::vector<Finding>& findings() const { return m_findings; }

    /// Writes those entries, once their surveys have ended; ends in exported() or failed().
    void exportReport(const std::vector<int>& keys, const QString& path, bool anonymous);

Q_SIGNALS:
    void examined();
    void exported(const QString& path);
    void failed(const QString& message);

private:
    struct Export {
        std::vector<int> keys;
        QString path;
        bool anonymous = false;
    };

    void writeNext();

    DeviceCatalog& m_catalog;
    Engine& m_engine;
    std::string m_view;
    std::vector<Finding> m_findings;
    std::vector<Export> m_exports;
    bool m_examining = false, m_writing = false;
};

} // namespace ks
