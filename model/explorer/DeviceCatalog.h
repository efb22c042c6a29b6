// The machines that the window knows, live or saved, and their devices.
#pragma once

#include "engine/Target.h"
#include "engine/core/Error.h"
#include "engine/core/device/Selector.h"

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
    std::optional<Target> defaultTarget(std::optional<Backend> backend = {}) const;
    /// By the rules of --device; nothing if no device matches.
    std::optional<Target> findTarget(const DeviceNeed& need) const;

    /// Surveys every live machine again, in new driver processes. What was known stays until then.
    void refresh();
    void addMachine(const std::string& launcher);
    /// Our JSON report or clinfo's output. Ends in reportOpened() or failed().
    void openReport(const std::string& path);
    void remove(int key);

Q_SIGNALS:
    void changed();
    void reportOpened(int key);
    void failed(const QString& message);

private:
    void survey(Entry& entry);
    void accept(int key, int round, Survey survey, bool finished);
    void addReport(const std::string& path, std::vector<Survey> surveys);
    std::string viewOf(int key) const;

    Engine& m_engine;
    std::vector<Entry> m_entries;
    std::map<int, int> m_rounds; ///< By key: answers to an earlier survey are dropped.
    std::vector<std::string> m_views;
    int m_lastKey = 0;
};

} // namespace ks
