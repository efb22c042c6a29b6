// Answers the requests for a machine's devices, for the doctor's facts, and for its cards' sensors.
#include "engine/common/device/BackendFacts.h"
#include "engine/worker/HostFacts.h"
#include "engine/worker/Services.h"
#include "engine/worker/Surveyor.h"

namespace ks {
namespace {

/// A first build on a busy machine is far slower than any query.
constexpr double trialPatience = 4;

Survey surveyMachine(const SurveyMachine& request, Call& call)
{
    Surveyor::Listener listener;
    if (request.stream)
        listener = [&](const Survey& soFar) { call.report(soFar); };
    const Surveyor surveyor(request, call.stop(), listener);
    call.checkStop();
    return surveyor.survey();
}

struct Trial {
    std::string error; ///< Empty if the kernel ran.
    bool hung = false;
};

Trial tryKernel(DriverProcess& process, const DeviceAddress& address, double limit, const Call& call)
{
    try {
        process.call(TryDevice{address}, {call.stop(), {"loading", limit}});
        return {};
    } catch (const std::exception&) {
        return {currentError().message, currentErrorIsHang()};
    }
}

std::vector<FailedTrial> tryPlatform(const Platform& platform, double limit, const Call& call)
{
    std::vector<FailedTrial> failed;
    DriverProcess process(platform.driver);
    for (const Device& device : platform.devices) {
        if (numberIn(device.properties, "CL_DEVICE_COMPILER_AVAILABLE") == 0U)
            continue;
        const auto [error, hung] = tryKernel(process, device.address, limit, call);
        if (!error.empty())
            failed.push_back({device.address, error});
        if (hung)
            break;
    }
    return failed;
}

MachineFacts examineMachine(const ExamineMachine& request, Call& call)
{
    const Surveyor surveyor({.complete = true, .limit = request.limit}, call.stop());
    MachineFacts facts{surveyor.survey()};
    facts.registrations = surveyor.registrations();
    addSystemFacts(facts);

    const double limit = trialPatience * request.limit;
    const std::vector<Platform>& platforms = facts.survey.platforms;
    std::vector<std::vector<FailedTrial>> failures(platforms.size());
    {
        std::vector<std::jthread> threads;
        for (std::size_t k = 0; k < platforms.size(); ++k)
            threads.emplace_back([&, k] { failures[k] = tryPlatform(platforms[k], limit, call); });
        if (numberIn(facts.survey.host, "nvrtc_loaded") == 1U) {
            DriverProcess compiler(driversWith(DriverId::Role::Compiler).at(0));
            facts.nvrtcFailure = tryKernel(compiler, {}, limit, call).error;
        }
    }
    call.checkStop();
    for (const std::vector<FailedTrial>& failed : failures)
        facts.failedTrials.insert(facts.failedTrials.end(), failed.begin(), failed.end());
    return facts;
}

} // namespace

void serveSurveys(Server& server, DriverPool& drivers)
{
    server.on<SurveyMachine>(surveyMachine);
    server.on<ExamineMachine>(examineMachine);
    server.on<DescribeCards>([&drivers](const DescribeCards& request, Call& call) {
        return drivers.monitor()
            ->call(DescribeDriver(), {call.stop(), {"reading NVML", request.limit}, 1})
            .cards;
    });
    server.on<SampleCard>([&drivers](const SampleCard& request, Call& call) {
        // The grace period lets a sample end after a stop, so that the process is kept.
        return drivers.monitor()->call(request, {call.stop(), {"reading NVML", 10}, 1});
    });
}

} // namespace ks
