#include "model/explorer/CardMonitor.h"

#include "engine/client/Engine.h"
#include "engine/client/jobs/survey/Surveying.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/DeviceFacts.h"
#include "model/QtText.h"

namespace ks {
namespace {

constexpr int pollMilliseconds = 500;
constexpr double keptSeconds = 120;

} // namespace

CardMonitor::CardMonitor(Engine& engine, QObject* parent)
    : QObject(parent), m_engine(engine), m_view(concat("monitor ", reinterpret_cast<std::uintptr_t>(this)))
{
    m_timer.setInterval(pollMilliseconds);
    connect(&m_timer, &QTimer::timeout, this, &CardMonitor::poll);
    m_clock.start();
}

CardMonitor::~CardMonitor()
{
    m_engine.stop(m_view);
    m_engine.wait(m_view);
}

void CardMonitor::setTarget(const std::optional<Target>& target)
{
    const bool same = target && m_target && target->machine == m_target->machine &&
                      isSameCard(target->device, m_target->device);
    if (same || (!target && !m_target))
        return;
    m_target = target;
    ++m_round;
    m_history.clear();
    m_error.clear();
    emit changed();
}

void CardMonitor::setActive(bool active)
{
    if (!active) {
        m_timer.stop();
    } else if (!m_timer.isActive()) {
        m_timer.start();
        poll();
    }
}

std::vector<ChartData> CardMonitor::charts() const
{
    const double now = m_history.empty() ? 0 : m_history.back().seconds;
    const double memory = m_history.empty() ? 0 : m_history.back().sample.memoryTotal.value_or(0);
    using Reading = std::optional<double> CardSample::*;
    const auto line = [&](const QString& name, Reading reading, double scale) {
        ChartSeries series{name.toStdString()};
        for (const Moment& moment : m_history) {
            if (const std::optional<double>& value = moment.sample.*reading)
                series.points.push_back({moment.seconds - now, *value * scale});
        }
        return series;
    };
    const auto chart = [&](const QString& title, const char* unit, std::optional<double> top,
                           std::vector<ChartSeries> series) {
        const std::vector<ChartPoint>& points = series.front().points;
        const std::string latest =
            points.empty() ? "" : concat(": ", significantText(points.back().y), ' ', unit);
        const double span = m_history.empty() ? 0 : now - m_history.front().seconds;
        return ChartData{title.toStdString() + latest,
                         {.label = tr("Seconds").toStdString(), .from = -std::max(span, 10.0), .to = 0},
                         {.label = unit, .from = 0, .to = top},
                         std::move(series)};
    };
    const auto headroom = [&](const char* key, double scale) {
        const auto limit = m_target ? numberIn(m_target->device.properties, key) : std::nullopt;
        return limit ? std::optional(1.1 * scale * static_cast<double>(*limit)) : std::nullopt;
    };
    constexpr double gib = 1.0 / (1 << 30);
    const auto topClock = std::max(headroom("NVML_MAX_SM_CLOCK", 1), headroom("NVML_MAX_MEMORY_CLOCK", 1));
    return {
        chart(tr("Load"), "%", 105,
              {line(tr("Kernels"), &CardSample::load, 1), line(tr("Memory"), &CardSample::memoryLoad, 1)}),
        chart(tr("Memory in use"), "GiB", memory > 0 ? std::optional(memory * gib) : std::nullopt,
              {line(tr("In use"), &CardSample::memoryUsed, gib)}),
        chart(tr("Clock"), "MHz", topClock,
              {line(tr("SM"), &CardSample::clock, 1e-6), line(tr("Memory"), &CardSample::memoryClock, 1e-6)}),
        chart(tr("Temperature"), "°C", headroom("NVML_SLOWDOWN_TEMPERATURE", 1),
              {line(tr("Chip"), &CardSample::temperature, 1)}),
        chart(tr("Power"), "W", headroom("NVML_POWER_LIMIT", 1e-3),
              {line(tr("Board"), &CardSample::power, 1)})};
}

void CardMonitor::poll()
{
    if (!m_target || std::exchange(m_waiting, true))
        return;
    m_engine.submit(m_view, [this, round = m_round, target = *m_target](const std::stop_token& stop) {
        CardSample sample;
        QString error;
        try {
            sample = sampleCard(*target.machine, target.device, stop);
        } catch (const std::exception&) {
            error = qt(currentError().message);
        }
        QMetaObject::invokeMethod(this, [=, this] { accept(round, sample, error); });
    });
}

void CardMonitor::accept(int round, const CardSample& sample, const QString& error)
{
    m_waiting = false;
    if (round != m_round)
        return;
    m_error = error;
    const double now = static_cast<double>(m_clock.elapsed()) / 1000;
    // A line across a gap in polling would suggest readings that were never taken.
    if (!m_history.empty() && now - m_history.back().seconds > 10)
        m_history.clear();
    if (error.isEmpty())
        m_history.push_back({now, sample});
    while (!m_history.empty() && now - m_history.front().seconds > keptSeconds)
        m_history.pop_front();
    emit changed();
}

} // namespace ks
