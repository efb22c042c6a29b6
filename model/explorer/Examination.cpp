#include "model/explorer/Examination.h"

#include "engine/client/jobs/survey/Doctor.h"

namespace ks {

Examination::Examination(DeviceCatalog& catalog, QObject* parent)
    : QObject(parent), m_catalog(catalog), m_job(catalog.engine())
{
    connect(&m_job, &BackgroundJob::failed, this, [this](const Error& error) {
        finish({{Finding::Severity::Error, "unreachable", error.message}});
    });
}

void Examination::start()
{
    if (std::exchange(m_underWay, true))
        return;
    std::vector<std::shared_ptr<Machine>> machines;
    for (const DeviceCatalog::Entry& entry : m_catalog.entries()) {
        if (entry.machine && (entry.link.isUp() || entry.link.isBroken()))
            machines.push_back(entry.machine);
    }
    m_job.start([this, machines, timeout = m_catalog.driverTimeout()](const std::stop_token& stop) {
        return [this, findings = examineMachines(machines, timeout, stop)] { finish(findings); };
    });
}

void Examination::finish(const std::vector<Finding>& findings)
{
    m_findings = findings;
    m_underWay = false;
    emit finished();
}

} // namespace ks
