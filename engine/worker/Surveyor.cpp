#include "engine/worker/Surveyor.h"

#include "engine/core/Text.h"
#include "engine/core/device/Property.h"
#include "engine/drivers/Driver.h"
#include "engine/worker/HostFacts.h"
#include "engine/worker/RememberedMultiple.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <set>

namespace ks {
namespace {

using Kind = DriverId::Kind;

/// A driver is given up after this share of the limit; the rest serves to ask again without the fatal query.
constexpr double patience = 0.9;
constexpr int mostAttempts = 12;
/// With this in place of a driver, the loader loads none and can still be asked about itself.
constexpr const char* noDriver = "/dev/null";

double roundedSeconds(double seconds)
{
    return std::max(0.01, std::floor(seconds * 100 + 0.2) / 100);
}

DriverAnswer failedAnswer(const DriverId& driver, const std::string& message)
{
    DriverAnswer answer;
    if (driver.kind == Kind::OpenCl) {
        answer.platforms.push_back({.error = message});
    } else if (driver.kind == Kind::Cuda) {
        answer.platforms.push_back({.backend = Backend::Cuda, .name = "CUDA", .error = message});
    } else {
        const std::string key = concat(nameOf(driver.kind), "_loaded");
        answer.host[key] = false;
        answer.hostErrors[key] = message;
    }
    return answer;
}

/// False if asking again cannot help. A query that hung, or was fatal twice, is put to no other device.
bool avoidNextTime(DescribeDriver& request, const std::string& phase, const std::string& message)
{
    if (!phase.starts_with("reading ") && !phase.starts_with("listing "))
        return false;
    const std::string key = split(phase, ' ').at(1);
    const bool repeated = std::ranges::any_of(
        request.avoid, [&](const auto& entry) { return contains(entry.first, key + " of"); });
    if (findProperty(key) && (repeated || contains(message, " hung")))
        request.avoid[key] = "not asked, since " + message;
    return request.avoid.emplace(phase, message).second;
}

} // namespace

Surveyor::Surveyor(const SurveyMachine& request, std::stop_token stop, Listener listener)
    : m_request(request),
      m_stop(std::move(stop)),
      m_listener(std::move(listener)),
      m_host(describeHost()),
      m_registrations(registeredIcds())
{
    m_sources.push_back({{Kind::Cuda}});
    std::set<std::string> libraries = {""};
    for (const IcdRegistration& registration : m_registrations) {
        if (libraries.insert(registration.library).second)
            m_sources.push_back({{Kind::OpenCl, registration.library}});
    }
    m_host["opencl_drivers"] = libraries.size() - 1;
    if (libraries.size() == 1)
        m_sources.push_back({{Kind::OpenCl, noDriver}});
    if (request.complete)
        m_sources.insert(m_sources.end(), {{{Kind::Nvml}}, {{Kind::Nvrtc}}});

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
    for (Platform& platform : survey.platforms) {
        for (const char* key : {"NVRTC_VERSION", "NVRTC_SUPPORTED_ARCHS"}) {
            if (platform.backend == Backend::Cuda && survey.host.contains(key))
                platform.properties[key] = survey.host[key];
        }
    }
    return survey;
}

std::vector<IcdRegistration> Surveyor::registrations() const
{
    std::vector<IcdRegistration> registrations = m_registrations;
    for (IcdRegistration& registration : registrations) {
        const auto source =
            std::ranges::find(m_sources, DriverId{Kind::OpenCl, registration.library}, &Source::driver);
        if (source != m_sources.end())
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
            platform.name = std::filesystem::path(source.driver.library).filename();
        for (Device& device : platform.devices)
            device.address.driver = source.driver;
        hasDevices = hasDevices || !platform.devices.empty();
    }
    publish(source, answer);
    if (m_request.complete && hasDevices && source.driver.kind == Kind::OpenCl) {
        addDetails(answer, *process);
        publish(source, answer);
    }
}

DriverAnswer Surveyor::describe(const DriverId& driver, std::optional<DriverProcess>& process) const
{
    const auto start = std::chrono::steady_clock::now();
    DescribeDriver request;
    std::string firstFailure;
    double seconds = patience * m_request.limit;
    for (int attempt = 0; attempt < mostAttempts && seconds > 0; ++attempt) {
        std::string phase = "loading";
        try {
            return process.emplace(driver).call(
                request,
                {m_stop, {phase, roundedSeconds(seconds)}, 0, [&](const Phase& next) { phase = next.name; }});
        } catch (const std::exception&) {
            const Error error = currentError();
            if (firstFailure.empty())
                firstFailure = error.message;
            if (error.cause == Cause::Cancelled || !avoidNextTime(request, phase, error.message))
                break;
        }
        seconds = 0.98 * m_request.limit -
                  std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    return failedAnswer(driver, firstFailure);
}

void Surveyor::addDetails(DriverAnswer& answer, DriverProcess& process) const
{
    const auto hung = [](const auto& error) { return contains(error.second, " hung"); };
    std::string reason; // why nothing more is asked: one hang is all that a driver may cost
    for (Platform& platform : answer.platforms) {
        for (Device& device : platform.devices) {
            if (reason.empty() &&
                (std::ranges::any_of(device.errors, hung) || std::ranges::any_of(platform.errors, hung)))
                reason = "not asked, since the driver hung before";
            const auto has = [&](const char* key) {
                return numberIn(device.properties, key).value_or(0) != 0;
            };
            const Release version = openClVersion(device);
            // One who watches the answers come need not wait for the compile, so the driver is asked afresh.
            const RememberedMultiple remembered(answer.path, platform, device);
            const auto multiple = m_request.stream ? std::nullopt : remembered.read();
            if (multiple)
                device.properties[multipleKey] = *multiple;
            const DescribeDetails request{device.address, version, has("CL_DEVICE_IMAGE_SUPPORT"),
                                          !multiple && has("CL_DEVICE_COMPILER_AVAILABLE") &&
                                              version >= Release{1, 1}};
            if (!request.images && !request.compiler)
                continue;
            try {
                if (!reason.empty())
                    fail(Cause::Driver, reason);
                const Device details =
                    process.call(request, {m_stop, {"loading", roundedSeconds(patience * m_request.limit)}});
                device.properties.update(details.properties);
                device.errors.insert(details.errors.begin(), details.errors.end());
                if (const auto found = numberIn(details.properties, multipleKey))
                    remembered.write(*found);
            } catch (const std::exception&) {
                const std::string message = currentError().message;
                if (request.compiler)
                    device.errors[multipleKey] = message;
                if (request.images)
                    device.errors["CL_MEM_OBJECT_IMAGE2D"] = message;
                if (contains(message, " hung"))
                    reason = "not asked, since the driver hung before";
            }
        }
    }
}

void Surveyor::publish(Source& source, const DriverAnswer& answer)
{
    const std::scoped_lock lock(m_mutex);
    source.answer = answer;
    if (m_listener && !m_stop.stop_requested())
        m_listener(survey());
}

} // namespace ks
