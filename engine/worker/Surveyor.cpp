#include "engine/worker/Surveyor.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/Property.h"
#include "engine/worker/BackendTools.h"
#include "engine/worker/HostFacts.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <set>

namespace ks {
namespace {

/// A driver is given up after this share of the limit; the rest serves to ask again without the fatal query.
constexpr double patience = 0.9;
constexpr int maxAttempts = 12;
double roundedSeconds(double seconds)
{
    return std::max(0.01, std::floor(seconds * 100 + 0.2) / 100);
}

DriverAnswer failedAnswer(const DriverId& driver, const std::string& message)
{
    DriverAnswer answer;
    if (driver.role == DriverId::Role::Devices) {
        answer.platforms.push_back({.backend = driver.backend, .error = message});
    } else {
        const std::string key = concat(nameOf(driver), "_loaded");
        answer.host[key] = false;
        answer.hostErrors[key] = message;
    }
    return answer;
}

/// False if asking again cannot help. A query that hung, or was fatal twice, is not tried on other devices.
bool avoidNextTime(DescribeDriver& request, std::set<std::string>& fatalQueries, const Phase& phase,
                   const std::string& message, bool hung)
{
    if (phase.query.empty())
        return false;
    if ((!fatalQueries.insert(phase.query).second || hung) && findProperty(phase.query))
        request.avoid[phase.query] = "not asked, since " + message;
    return request.avoid.emplace(phase.name, message).second;
}

/// Marks the errors that are among the messages of failed attempts.
void markFailures(DriverAnswer& answer, const std::map<std::string, bool>& hangsByMessage)
{
    const auto mark = [&](auto& subject) {
        for (const auto& [key, message] : subject.errors) {
            if (hangsByMessage.contains(message))
                subject.fatalErrors.push_back(message);
        }
    };
    for (Platform& platform : answer.platforms) {
        mark(platform);
        std::ranges::for_each(platform.devices, mark);
        if (const auto found = hangsByMessage.find(platform.error.value_or(""));
            found != hangsByMessage.end() && found->second)
            platform.failure.kind = DriverFailure::Kind::Hung;
    }
    answer.hung = std::ranges::any_of(hangsByMessage, [](const auto& entry) { return entry.second; });
}

} // namespace

double driverLimit(const SurveyMachine& request)
{
    return roundedSeconds(patience * request.limit);
}

Surveyor::Surveyor(const SurveyMachine& request, std::stop_token stop, Listener listener)
    : m_request(request), m_stop(std::move(stop)), m_listener(std::move(listener)), m_host(describeHost())
{
    for (const Backend backend : allBackends) {
        for (const DriverId& driver : toolsOf(backend).drivers(m_host))
            m_sources.push_back({driver});
    }
    for (const DriverId::Role role : {DriverId::Role::Monitor, DriverId::Role::Compiler}) {
        for (const DriverId& driver : request.complete ? driversWith(role) : std::vector<DriverId>())
            m_sources.push_back({driver});
    }
    // A vendor's own back end comes first among platforms of equal rank.
    std::ranges::stable_partition(m_sources,
                                  [](const Source& source) { return source.driver.library.empty(); });

    std::vector<std::jthread> threads;
    for (Source& source : m_sources)
        threads.emplace_back([this, &source] { ask(source); });
}

Survey Surveyor::survey() const
{
    Survey survey{textIn(m_host, "host_name"), m_host};
    std::set<std::string> paths;
    for (const Source& source : m_sources) {
        const DriverAnswer& answer = source.answer;
        survey.host.update(answer.host);
        survey.hostErrors.insert(answer.hostErrors.begin(), answer.hostErrors.end());
        // A driver that is registered under two names is still one driver.
        if (source.driver.library != noDriver && (answer.path.empty() || paths.insert(answer.path).second))
            survey.platforms.insert(survey.platforms.end(), answer.platforms.begin(), answer.platforms.end());
    }
    for (const Source& source : m_sources) {
        for (const Json& card : source.answer.cards)
            attachCard(survey, card);
    }
    for (Platform& platform : survey.platforms)
        toolsOf(platform.backend).completePlatform(platform, survey.host);
    return survey;
}

std::vector<IcdRegistration> Surveyor::registrations() const
{
    std::vector<IcdRegistration> registrations = registeredIcds();
    for (IcdRegistration& registration : registrations) {
        const auto source = std::ranges::find(m_sources, registration.library,
                                              [](const Source& each) { return each.driver.library; });
        if (source != m_sources.end() && !registration.library.empty())
            registration.path = source->answer.path;
    }
    return registrations;
}

void Surveyor::ask(Source& source)
{
    std::optional<DriverProcess> process;
    DriverAnswer answer = describe(source.driver, process);
    bool hasDevices = false;
    for (Platform& platform : answer.platforms) {
        platform.driver = source.driver;
        if (platform.name.empty())
            platform.name = source.driver.library.empty()
                                ? std::string(factsOf(platform.backend).title)
                                : std::filesystem::path(source.driver.library).filename().string();
        for (Device& device : platform.devices)
            device.address.driver = source.driver;
        hasDevices = hasDevices || !platform.devices.empty();
    }
    publish(source, answer);
    if (m_request.complete && hasDevices) {
        toolsOf(source.driver.backend).addDetails(answer, *process, m_request, m_stop);
        publish(source, answer);
    }
}

DriverAnswer Surveyor::describe(const DriverId& driver, std::optional<DriverProcess>& process) const
{
    const Stopwatch watch;
    DescribeDriver request;
    std::optional<DriverAnswer> answer;
    std::string firstFailure;
    std::set<std::string> fatalQueries;
    std::map<std::string, bool> hangsByMessage;
    double seconds = patience * m_request.limit;
    for (int attempt = 0; !answer && attempt < maxAttempts && seconds > 0; ++attempt) {
        Phase phase{"loading", roundedSeconds(seconds)};
        try {
            answer = process.emplace(driver).call(
                request, {m_stop, phase, 0, [&](const Phase& next) { phase = next; }});
        } catch (const std::exception&) {
            const Error error = currentError();
            const bool hung = hangsByMessage[error.message] = currentErrorIsHang();
            if (firstFailure.empty())
                firstFailure = error.message;
            if (error.cause == Cause::Cancelled ||
                !avoidNextTime(request, fatalQueries, phase, error.message, hung))
                break;
        }
        seconds = 0.98 * m_request.limit - watch.seconds();
    }
    if (!answer)
        answer = failedAnswer(driver, firstFailure);
    markFailures(*answer, hangsByMessage);
    return std::move(*answer);
}

void Surveyor::publish(Source& source, const DriverAnswer& answer)
{
    const std::scoped_lock lock(m_mutex);
    source.answer = answer;
    if (m_listener && !m_stop.stop_requested())
        m_listener(survey());
}

} // namespace ks
