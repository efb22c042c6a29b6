// Asks all of a machine's drivers at once, each in a fresh process, and puts their answers together.
#pragma once

#include "engine/common/protocol/SurveyRequests.h"
#include "engine/worker/DriverProcess.h"

namespace ks {

/// With this in place of a driver, the loader loads none and can still be asked about itself.
inline constexpr const char* noDriver = "/dev/null";

/// The seconds that one driver gets to answer.
double driverLimit(const SurveyMachine& request);

class Surveyor {
public:
    using Listener = std::function<void(const Survey&)>;

    /// Blocks until every driver has answered or failed. The listener is called from several threads in turn.
    Surveyor(const SurveyMachine& request, std::stop_token stop, Listener listener = {});

    Survey survey() const;
    /// With the real paths of those that loaded.
    std::vector<IcdRegistration> registrations() const;

private:
    struct Source {
        DriverId driver;
        DriverAnswer answer;
    };

    void ask(Source& source);
    DriverAnswer describe(const DriverId& driver, std::optional<DriverProcess>& process) const;

    void publish(Source& source, const DriverAnswer& answer);

    SurveyMachine m_request;
    std::stop_token m_stop;
    Listener m_listener;
    Json m_host;

    std::mutex m_mutex;
    std::vector<Source> m_sources;
};

} // namespace ks
