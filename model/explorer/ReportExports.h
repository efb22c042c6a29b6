// Writes reports of the catalog's entries, off the window's thread.
#pragma once

#include "model/BackgroundJob.h"
#include "model/explorer/DeviceCatalog.h"

namespace ks {

class ReportExports : public QObject {
    Q_OBJECT

public:
    ReportExports(DeviceCatalog& catalog, QObject* parent);

    /// Writes those entries, once their surveys have ended; ends in exported() or failed().
    void write(const std::vector<int>& keys, const QString& path, bool anonymous);

signals:
    void exported(const QString& path);
    void failed(const QString& message);

private:
    struct Export {
        std::vector<int> keys;
        QString path;
        bool anonymous = false;
    };

    void writeWaiting();

    DeviceCatalog& m_catalog;
    std::vector<Export> m_waiting;
    BackgroundJob m_job;
};

} // namespace ks
