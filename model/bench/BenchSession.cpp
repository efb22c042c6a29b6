#include "model/bench/BenchSession.h"

#include "engine/client/Engine.h"
#include "engine/client/compile/Compiler.h"
#include "engine/client/jobs/bench/Bench.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/PropertyDecoding.h"
#include "model/QtText.h"

#include <algorithm>
#include <filesystem>

namespace ks {

BenchSession::BenchSession(DeviceCatalog& catalog, QObject* parent)
    : QObject(parent), m_catalog(catalog), m_view(concat("bench ", reinterpret_cast<std::uintptr_t>(this)))
{
    connect(&catalog, &DeviceCatalog::changed, this, &BenchSession::followCatalog);
    followCatalog();
}

BenchSession::~BenchSession()
{
    stop();
    m_catalog.engine().wait(m_view);
}

void BenchSession::followCatalog()
{
    const std::optional<Target> best = m_catalog.defaultTarget();
    m_subjects.clear();
    for (const DeviceCatalog::Entry& entry : m_catalog.entries()) {
        const std::string where = &entry == &m_catalog.entries().front() ? ""
                                  : entry.machine
                                      ? " · " + entry.launcher()
                                      : " · " + std::filesystem::path(entry.file).filename().string();
        for (const Device* device : devicesOf(entry.survey)) {
            const DeviceAddress& address = device->address;
            const std::string_view backend = factsOf(address.backend()).title;
            Subject subject{
                {cleanText(concat(device->name, " · ", backend, where)), *device, resultsOf(*device)},
                concat(entry.key, ' ', backend, address.driver.library, ' ', address.platform, ':',
                       address.device, ' ', device->name, ' ', driverVersion(*device)),
                entry.machine};
            if (std::ranges::count(m_subjects, subject.title, &Subject::title) > 0)
                subject.title += concat(" (", device->id, ')');
            if (best && best->machine == entry.machine && best->device.address == address)
                m_default = subject.key;
            for (const BenchResult& result : m_fresh[subject.key])
                putResult(subject.results, result);
            if (subject.machine || !subject.results.empty())
                m_subjects.push_back(std::move(subject));
        }
    }
    emit changed();
}

const BenchSession::Subject* BenchSession::current() const
{
    for (const std::string& key : {m_chosen, m_default}) {
        if (const auto found = std::ranges::find(m_subjects, key, &Subject::key); found != m_subjects.end())
            return &*found;
    }
    return m_subjects.empty() ? nullptr : &m_subjects.front();
}

void BenchSession::choose(const std::string& key)
{
    m_chosen = key;
    m_outcome.clear();
    emit changed();
}

bool BenchSession::isCompared(const Subject& subject) const
{
    return &subject != current() && !subject.results.empty() && !m_leftOut.contains(subject.key);
}

void BenchSession::setCompared(const std::string& key, bool compared)
{
    if (compared)
        m_leftOut.erase(key);
    else
        m_leftOut.insert(key);
    emit changed();
}

std::vector<BenchColumn> BenchSession::columns() const
{
    std::vector<BenchColumn> columns;
    if (const BenchColumn* first = current())
        columns.push_back(*first);
    for (const Subject& subject : m_subjects) {
        if (isCompared(subject) && columns.size() < maxColumns)
            columns.push_back(static_cast<const BenchColumn&>(subject));
    }
    return columns;
}

bool BenchSession::canRun() const
{
    return !m_run && current() && current()->machine;
}

void BenchSession::run(const std::vector<const Benchmark*>& chosen)
{
    if (!canRun())
        return;
    m_chosen = current()->key;
    current()->machine->retry();
    m_run = Run{m_chosen, {current()->machine, current()->device}, chosen};
    m_catalog.engine().submit(m_view, [this, target = m_run->target, chosen](const std::stop_token& stop) {
        const Stopwatch watch;
        const auto finished = [this](const BenchResult& result) {
            QMetaObject::invokeMethod(this, [this, result] { accept(result); });
        };
        const auto warning = [this](const std::string& text) {
            QMetaObject::invokeMethod(this, [this, text] { m_run->warning = qt(text); });
        };
        runBenchmarks(target, chosen, stop, {finished, warning});
        QMetaObject::invokeMethod(this, [this, seconds = watch.seconds()] { finish(seconds); });
    });
    emit changed();
}

void BenchSession::stop()
{
    m_catalog.engine().stop(m_view);
}

const Benchmark* BenchSession::measuring() const
{
    const bool shown = m_run && current() && current()->key == m_run->key;
    return shown && m_run->results.size() < m_run->chosen.size() ? m_run->chosen[m_run->results.size()]
                                                                 : nullptr;
}

bool BenchSession::isWaiting(const Benchmark& benchmark) const
{
    return measuring() && &benchmark > measuring() && std::ranges::count(m_run->chosen, &benchmark) > 0;
}

std::pair<int, int> BenchSession::progress() const
{
    return m_run ? std::pair<int, int>(m_run->results.size(), m_run->chosen.size()) : std::pair(0, 0);
}

void BenchSession::accept(const BenchResult& result)
{
    m_run->results.push_back(result);
    putResult(m_fresh[m_run->key], result);
    followCatalog();
}

void BenchSession::finish(double seconds)
{
    const Run run = *std::exchange(m_run, std::nullopt);
    const auto failed = std::ranges::count(run.results, BenchResult::Status::Failed, &BenchResult::status);
    m_outcome = run.results.size() < run.chosen.size()
                    ? tr("Stopped after %1 of %2.").arg(run.results.size()).arg(run.chosen.size())
                    : tr("Measured in %1 s.").arg(seconds, 0, 'f', 1);
    if (failed > 0)
        m_outcome += ' ' + tr("Failed: %1.").arg(failed);
    if (!run.warning.isEmpty())
        m_outcome += ' ' + tr("But %1.").arg(run.warning);
    // A survey brings what was remembered to the explorer, the reports and the roofline.
    if (!run.results.empty())
        m_catalog.refresh();
    emit changed();
}

} // namespace ks
