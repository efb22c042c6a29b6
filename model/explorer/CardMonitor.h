// The last two minutes of a card's load, memory, clocks, temperature and power.
#pragma once

#include "engine/client/machines/Target.h"
#include "engine/client/report/ChartData.h"
#include "engine/common/base/Error.h"
#include "engine/common/device/CardSample.h"

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>

#include <deque>

namespace ks {

class Engine;

class CardMonitor : public QObject {
    Q_OBJECT

public:
    explicit CardMonitor(Engine& engine, QObject* parent = nullptr);
    ~CardMonitor() override;

    /// Another card starts a new history.
    void setTarget(const std::optional<Target>& target);
    /// NVML is asked only while this is on.
    void setActive(bool active);

    std::size_t sampleCount() const { return m_history.size(); }
    /// Always the same five, each titled with its latest value.
    std::vector<ChartData> charts() const;
    const QString& error() const { return m_error; }

signals:
    void changed();

private:
    struct Moment {
        double seconds = 0;
        CardSample sample;
    };

    void poll();
    void accept(int round, const CardSample& sample, const QString& error);

    Engine& m_engine;
    std::string m_view;
    std::optional<Target> m_target;
    QTimer m_timer;
    QElapsedTimer m_clock;
    std::deque<Moment> m_history;
    QString m_error;
    int m_round = 0;
    bool m_waiting = false;
};

} // namespace ks
