#include "model/explorer/ExplorerJobs.h"

#include "engine/Engine.h"
#include "engine/Files.h"
#include "engine/core/Text.h"
#include "engine/remote/Launchers.h"
#include "engine/report/DeviceReport.h"
#include "engine/survey/Doctor.h"

namespace ks {

ExplorerJobs::ExplorerJobs(DeviceCatalog& catalog, QObject* parent)
    : QObject(parent),
      m_catalog(catalog),
      m_engine(catalog.engine()),
      m_view(concat("explorer ", reinterpret_cast<std::uintptr_t>(this)))
{
    connect(&catalog, &DeviceCatalog::changed, this, &ExplorerJobs::writeNext);
}

ExplorerJobs::~ExplorerJobs()
{
    m_engine.stop(m_view);
    m_engine.wait(m_view);
    m_engine.wait(m_view + " export");
}

void ExplorerJobs::examine()
{
    if (std::exchange(m_examining, true))
        return;
    std::vector<std::shared_ptr<Machine>> machines;
    for (const DeviceCatalog::Entry& entry : m_catalog.entries()) {
        if (entry.machine && (entry.link.isUp() || entry.link.isBroken()))
            machines.push_back(entry.machine);
    }
    m_engine.submit(m_view,
                    [this, machines, timeout = m_catalog.driverTimeout()](const std::stop_token& stop) {
                        std::vector<Finding> findings;
                        try {
                            findings = examineMachines(machines, timeout, stop);
                        } catch (const std::exception&) {
                            findings = {{Finding::Severity::Error, "unreachable", currentError().message}};
                        }
                        QMetaObject::invokeMethod(this, [this, findings] {
                            m_findings = findings;
                            m_examining = false;
                            Q_EMIT examined();
                        });
                    });
}

void ExplorerJobs::exportReport(const std::vector<int>& keys, const QString& path, bool anonymous)
{
    m_exports.push_back({keys, path, anonymous});
    writeNext();
}

void ExplorerJobs::writeNext()
{
    if (m_writing || m_exports.empty())
        return;
    const Export next = m_exports.front();
    std::vector<Survey> surveys;
    std::vector<std::string> launchers;
    for (const int key : next.keys) {
        const DeviceCatalog::Entry* entry = m_catalog.entry(key);
        if (!entry || (entry->link.kind == LinkState::Kind::Idle && entry->survey.machine.empty()))
            continue;
        if (entry->surveying && entry->link.isUp())
            return;
        Survey& survey = surveys.emplace_back(entry->survey);
        launchers.push_back(entry->launcher());
        if (survey.machine.empty() && entry->isRemote())
            survey = {.machine = entry->launcher(),
                      .error = entry->link.isBroken() ? entry->link.text : "it is not connected yet"};
    }
    nameApart(surveys, launchers);
    m_exports.erase(m_exports.begin());
    m_writing = true;
    m_engine.submit(m_view + " export", [this, next, surveys](const std::stop_token&) {
        QString error;
        try {
            const std::string path = next.path.toStdString();
            writeFile(path,
                      deviceReport(next.anonymous ? anonymised(surveys) : surveys, reportFormatOf(path)));
        } catch (const std::exception&) {
            error = QString::fromStdString(describe(currentError()));
        }
        QMetaObject::invokeMethod(this, [this, next, error] {
            m_writing = false;
            if (error.isEmpty())
                Q_EMIT exported(next.path);
            else
                Q_EMIT failed(error);
            writeNext();
        });
    });
}

} // namespace ks
