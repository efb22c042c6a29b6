#include "model/explorer/DeviceCatalog.h"

#include "engine/client/Engine.h"
#include "engine/client/files/Installation.h"
#include "engine/client/jobs/survey/ReportFiles.h"
#include "engine/client/jobs/survey/Surveying.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "model/QtText.h"
#include "model/explorer/KnownMachines.h"

#include <algorithm>

namespace ks {

bool DeviceCatalog::Entry::isRemote() const
{
    return machine && machine->isRemote();
}

std::string DeviceCatalog::Entry::launcher() const
{
    return machine ? machine->launcher() : "";
}

DeviceCatalog::DeviceCatalog(Engine& engine, QObject* parent) : QObject(parent), m_engine(engine)
{
    m_entries.push_back({.key = ++m_lastKey, .machine = engine.machine(), .surveying = true});
    QMetaObject::invokeMethod(
        this,
        [this] {
            if (m_rounds[m_entries.front().key] == 0)
                survey(m_entries.front());
        },
        Qt::QueuedConnection);
}

DeviceCatalog::~DeviceCatalog()
{
    for (const Entry& entry : m_entries) {
        if (entry.isRemote())
            entry.machine->configure({}, {});
    }
    for (const std::string& view : m_views)
        m_engine.stop(view);
    for (const std::string& view : m_views)
        m_engine.wait(view);
}

const DeviceCatalog::Entry* DeviceCatalog::entry(int key) const
{
    const auto found = std::ranges::find(m_entries, key, &Entry::key);
    return found == m_entries.end() ? nullptr : &*found;
}

bool DeviceCatalog::isSurveying() const
{
    return std::ranges::any_of(m_entries, &Entry::surveying);
}

std::vector<Target> DeviceCatalog::targets() const
{
    std::vector<Target> targets;
    for (const Entry& entry : m_entries) {
        for (const Device* device : devicesOf(entry.survey)) {
            if (entry.machine)
                targets.push_back({entry.machine, *device});
        }
    }
    return targets;
}

std::optional<Target> DeviceCatalog::targetAt(const Machine* machine, const DeviceAddress& address) const
{
    for (const Entry& entry : m_entries) {
        for (const Device* device : devicesOf(entry.survey)) {
            if (entry.machine.get() == machine && device->address == address)
                return Target{entry.machine, *device};
        }
    }
    return std::nullopt;
}

std::optional<Target> DeviceCatalog::defaultTarget(std::optional<Backend> backend) const
{
    return findTarget({.backend = backend});
}

std::optional<Target> DeviceCatalog::findTarget(const DeviceNeed& need) const
{
    const Survey none; // a report's devices cannot run anything
    std::vector<const Survey*> surveys;
    surveys.reserve(m_entries.size());
    for (const Entry& entry : m_entries)
        surveys.push_back(entry.machine ? &entry.survey : &none);
    try {
        const Choice choice = chooseDevices(surveys, need).front();
        return Target{m_entries[choice.machine].machine, *choice.device};
    } catch (const Failure&) {
        return std::nullopt;
    }
}

void DeviceCatalog::refresh()
{
    for (Entry& entry : m_entries) {
        if (entry.machine && entry.link.isUp())
            survey(entry);
    }
    emit changed();
}

int DeviceCatalog::addMachine(const std::string& launcher)
{
    const int key = listMachine(launcher).key;
    connectMachine(key);
    return key;
}

int DeviceCatalog::rememberMachine(const std::string& launcher, bool connectsAtStart)
{
    if (!launcher.empty() && !keepMachine({launcher, connectsAtStart}))
        emit failed(tr("The machine is not remembered, since the settings cannot be written."));
    return addMachine(launcher);
}

void DeviceCatalog::restoreMachines()
{
    for (const KnownMachine& known : knownMachines()) {
        const int key = listMachine(known.launcher).key;
        if (known.connectsAtStart)
            connectMachine(key);
    }
    emit changed();
}

void DeviceCatalog::connectMachine(int key)
{
    Entry* found = find(key);
    if (!found || !found->link.isDown())
        return;
    found->machine->retry();
    found->link = {LinkState::Kind::Connecting};
    found->survey.error.reset();
    survey(*found);
    emit changed();
}

void DeviceCatalog::disconnectMachine(int key)
{
    Entry* found = find(key);
    if (!found || !found->isRemote())
        return;
    found->machine->disconnect();
    followLink(key, {});
}

void DeviceCatalog::answer(int key, const std::string& text)
{
    if (const Entry* found = entry(key); found && found->isRemote())
        found->machine->answer(text);
}

void DeviceCatalog::openReport(const std::string& path)
{
    loadReport(path, [path] { return readReport(path); });
}

void DeviceCatalog::openPastedReport(std::string text)
{
    const std::string path = concat(cacheDir(), "/pasted-", contentHash(text).substr(0, 6), ".txt");
    loadReport(path, [path, text = std::move(text)] { return keepPastedReport(text, path); });
}

void DeviceCatalog::loadReport(const std::string& path, std::function<std::vector<Survey>()> read)
{
    m_views.push_back(viewOf(++m_lastKey));
    m_engine.submit(m_views.back(), [this, path, read = std::move(read)](const std::stop_token&) {
        try {
            QMetaObject::invokeMethod(this, [this, path, surveys = read()] { addReport(path, surveys); });
        } catch (const std::exception&) {
            const QString message = qt(describe(currentError()));
            QMetaObject::invokeMethod(this, [this, message] { emit failed(message); });
        }
    });
}

void DeviceCatalog::remove(int key)
{
    const Entry* found = entry(key);
    if (!found || found == &m_entries.front())
        return;
    const std::string launcher = found->launcher();
    if (found->isRemote()) {
        found->machine->configure({}, {});
        forgetMachine(launcher);
    }
    m_engine.stop(viewOf(key));
    std::erase_if(m_entries, [&](const Entry& entry) { return entry.key == key; });
    if (!launcher.empty())
        m_engine.forget(launcher);
    emit changed();
}

DeviceCatalog::Entry* DeviceCatalog::find(int key)
{
    return const_cast<Entry*>(entry(key));
}

DeviceCatalog::Entry& DeviceCatalog::listMachine(const std::string& launcher)
{
    const std::shared_ptr<Machine> machine = m_engine.machine(launcher);
    if (const auto known = std::ranges::find(m_entries, machine, &Entry::machine); known != m_entries.end())
        return *known;
    const int key = ++m_lastKey;
    machine->configure({.relaysQuestions = true}, [this, key](const LinkState& state) {
        QMetaObject::invokeMethod(this, [this, key, state] { followLink(key, state); }, Qt::QueuedConnection);
    });
    return m_entries.emplace_back(Entry{.key = key, .machine = machine, .link = {}});
}

void DeviceCatalog::followLink(int key, const LinkState& state)
{
    Entry* found = find(key);
    if (!found)
        return;
    const LinkState before = std::exchange(found->link, state);
    // A run has connected again, and a scheduler may have given it another node.
    if (state.isUp() && !before.isUp() && !found->surveying)
        survey(*found);
    if (state.isBroken())
        emit linkBroke(qt(state.text).simplified());
    emit changed();
}

void DeviceCatalog::survey(Entry& entry)
{
    entry.surveying = true;
    const int round = ++m_rounds[entry.key];
    if (round == 1)
        m_views.push_back(viewOf(entry.key));
    // On a refresh, devices would vanish and return as each driver answers; the old list serves till the end.
    const bool showProgress = entry.survey.platforms.empty();
    m_engine.submit(viewOf(entry.key), [this, key = entry.key, round, showProgress, timeout = m_driverTimeout,
                                        machine = entry.machine](const std::stop_token& stop) {
        const auto post = [&](Survey survey, bool finished) {
            QMetaObject::invokeMethod(this,
                                      [this, key, round, finished, survey = std::move(survey)]() mutable {
                                          accept(key, round, std::move(survey), finished);
                                      });
        };
        try {
            std::function<void(Survey)> onProgress;
            if (showProgress)
                onProgress = [&](Survey soFar) { post(std::move(soFar), false); };
            post(surveyMachine(*machine, {true, timeout}, stop, onProgress), true);
        } catch (const std::exception&) {
            post({.error = currentError().message}, true);
        }
    });
}

void DeviceCatalog::accept(int key, int round, Survey survey, bool finished)
{
    Entry* found = find(key);
    if (!found || m_rounds[key] != round)
        return;
    // The devices of a machine that is down stay, so that a run is not moved to another in silence.
    if (!survey.error || !found->isRemote() || !found->machine->state().isDown())
        found->survey = std::move(survey);
    found->surveying = !finished;
    emit changed();
}

void DeviceCatalog::addReport(const std::string& path, std::vector<Survey> surveys)
{
    std::erase_if(m_entries, [&](const Entry& entry) { return !entry.machine && entry.file == path; });
    const int first = m_lastKey + 1;
    for (Survey& survey : surveys)
        m_entries.push_back({.key = ++m_lastKey, .file = path, .survey = std::move(survey)});
    emit changed();
    emit reportOpened(first);
}

std::string DeviceCatalog::viewOf(int key) const
{
    return concat("catalog ", reinterpret_cast<std::uintptr_t>(this), ' ', key);
}

} // namespace ks
