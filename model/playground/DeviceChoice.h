// Which device the current experiment runs on: the user's choice for its back end, or the default.
#pragma once

#include "model/explorer/DeviceCatalog.h"
#include "model/playground/CurrentExperiment.h"

namespace ks {

class DeviceChoice : public QObject {
    Q_OBJECT
public:
    DeviceChoice(DeviceCatalog& catalog, const CurrentExperiment& experiment);

    Backend backend() const;
    /// Every device of that back end.
    std::vector<Target> candidates() const;
    /// Several if all are chosen; none if no device can run the experiment.
    std::vector<Target> targets() const;
    /// The first of them; for CUDA with no device, one that only compiles.
    std::optional<Target> compiler() const;
    /// False while a better default may still turn up.
    bool isSettled() const;
    bool isAll() const { return m_all; }

    void choose(const Target& target);
    void chooseAll();
    /// As --device: it holds until the user chooses.
    void setSelector(const std::string& selector);
    const std::string& selector() const { return m_selector; }

signals:
    void changed();

private:
    DeviceCatalog& m_catalog;
    const CurrentExperiment& m_experiment;
    std::map<Backend, Target> m_chosen;
    std::string m_selector;
    bool m_all = false;
    QTimer m_patience; ///< A driver that hangs must not hold up a run on another.
};

bool isSameTarget(const Target& a, const Target& b);
/// "NVIDIA H100 · CUDA", with its machine if that is another.
QString targetTitle(const Target& target);

} // namespace ks
