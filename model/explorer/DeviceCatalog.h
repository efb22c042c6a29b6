// The machines that the window knows, live or saved, and their devices.
#pragma once

#include "engine/client/catalog/Selector.h"
#include "engine/client/machines/LinkState.h"
#include "engine/client/machines/Target.h"
#include "engine/common/base/Error.h"

#include <QObject>

namespace ks {

class Engine;

/// Nothing here blocks: surveys and files are read by Engine jobs, and changed() follows each answer.
class DeviceCatalog : public QObject {
    Q_OBJECT

public:
    struct Entry {
        int key = 0;                      ///< Never used again for another entry.
        std::shared_ptr<Machine> machine; ///< Null for a saved report.
        std::string file;                 ///< Of a saved report.
        Survey survey;
        bool surveying = false;
        LinkState link{LinkState::Kind::Connected};

        bool isRemote() const;
        std::string launcher() const;
    };

    /// Holds this machine, and starts to survey it once the event loop runs.
    explicit DeviceCatalog(Engine& engine, QObject* parent = nullptr);
    ~DeviceCatalog() override;

    Engine& engine() const { return m_engine; }
    const std::vector<Entry>& entries() const { return m_entries; }
    const Entry* entry(int key) const;
    bool isSurveying() const;

    /// The devices of live machines. Ids may change until the survey ends; addresses do not.
    std::vector<Target> targets() const;
    std::optional<Target> targetAt(const Machine* machine, const DeviceAddress& address) const;
    std::optional<Target> defaultTarget(std::optional<Backend> backend = {}) const;
    /// By the rules of --device; nothing if no device matches.
    std::optional<Target> findTarget(const DeviceNeed& need) const;

    /// Seconds that a driver may take to answer, from the next survey on; 0 is the default.
    void setDriverTimeout(double seconds) { m_driverTimeout = seconds; }
    double driverTimeout() const { return m_driverTimeout; }

    /// Surveys every connected machine again, in new driver processes. What was known stays until then.
    void refresh();
    /// Lists it, if it is new, and connects. Gives its key.
    int addMachine(const std::string& launcher);
    /// The same, and the next window lists it too.
    int rememberMachine(const std::string& launcher, bool connectsAtStart);
    /// Lists the machines that were remembered.
    void restoreMachines();
    /// Does nothing unless its link is down.
    void connectMachine(int key);
    /// Ends the login or the allocation. Its devices stay listed, and a run on one connects again.
    void disconnectMachine(int key);
    /// To the question that its link's state holds.
    void answer(int key, const std::string& text);
    /// Our JSON report or clinfo's output. Ends in reportOpened() or failed().
    void openReport(const std::string& path);
    /// The text is kept as a file, so that the commands that the window shows can name it.
    void openPastedReport(std::string text);
    /// A machine is forgotten too.
    void remove(int key);

signals:
    void changed();
    void reportOpened(int key);
    void failed(const QString& message);
    void linkBroke(const QString& message);

private:
    Entry* find(int key);
    Entry& listMachine(const std::string& launcher);
    void followLink(int key, const LinkState& state);
    void survey(Entry& entry);
    void accept(int key, int round, Survey survey, bool finished);
    void loadReport(const std::string& path, std::function<std::vector<Survey>()> read);
    void addReport(const std::string& path, std::vector<Survey> surveys);
    std::string viewOf(int key) const;

    Engine& m_engine;
    std::vector<Entry> m_entries;
    std::map<int, int> m_rounds; ///< By key: answers to an earlier survey are dropped.
    std::vector<std::string> m_views;
    int m_lastKey = 0;
    double m_driverTimeout = 0;
};

} // namespace ks
