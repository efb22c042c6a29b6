#include "model/explorer/ReportExports.h"

#include "engine/client/files/Files.h"
#include "engine/client/machines/Launchers.h"
#include "engine/client/report/DeviceReport.h"
#include "model/QtText.h"

namespace ks {

ReportExports::ReportExports(DeviceCatalog& catalog, QObject* parent)
    : QObject(parent), m_catalog(catalog), m_job(catalog.engine())
{
    connect(&catalog, &DeviceCatalog::changed, this, &ReportExports::writeWaiting);
    connect(&m_job, &BackgroundJob::failed, this,
            [this](const Error& error) { emit failed(qt(describe(error))); });
}

void ReportExports::write(const std::vector<int>& keys, const QString& path, bool anonymous)
{
    m_waiting.push_back({keys, path, anonymous});
    writeWaiting();
}

void ReportExports::writeWaiting()
{
    if (m_waiting.empty())
        return;
    const Export next = m_waiting.front();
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
    m_waiting.erase(m_waiting.begin());
    m_job.insist([this, next, surveys](const std::stop_token&) {
        const std::string path = next.path.toStdString();
        writeFile(path, deviceReport(next.anonymous ? anonymised(surveys) : surveys, reportFormatOf(path)));
        return [this, next] { emit exported(next.path); };
    });
    writeWaiting();
}

} // namespace ks
