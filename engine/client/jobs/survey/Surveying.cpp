#include "engine/client/jobs/survey/Surveying.h"

#include "engine/client/catalog/BenchStore.h"
#include "engine/client/machines/Launchers.h"
#include "engine/client/machines/Machine.h"
#include "engine/client/machines/ReplyValidation.h"
#include "engine/common/base/Text.h"
#include "engine/common/protocol/SurveyRequests.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace ks {

double driverTimeout(double chosen)
{
    constexpr double longest = 86400;
    const char* text = std::getenv("KERNELSCOPE_DRIVER_TIMEOUT");
    if (chosen > 0 || !text || !*text)
        return chosen > 0 ? std::min(chosen, longest) : SurveyMachine().limit;
    const std::optional<double> seconds = parseDouble(text);
    if (!seconds || !(*seconds > 0))
        fail(Cause::Usage,
             concat("KERNELSCOPE_DRIVER_TIMEOUT must be a number of seconds above 0, not '", text, "'"));
    return std::min(*seconds, longest);
}

void finishSurvey(Survey& survey, const Machine& machine)
{
    validateReply(survey);
    if (survey.machine.empty())
        survey.machine = machine.launcher();
    numberPlatforms(survey);
    deriveValues(survey);
    attachBenchmarks(survey, machine.launcher());
}

Survey surveyMachine(Machine& machine, const SurveyOptions& options, const std::stop_token& stop,
                     const std::function<void(Survey)>& onProgress)
{
    const SurveyMachine request{options.complete, onProgress != nullptr,
                                driverTimeout(options.driverTimeout)};
    Survey survey = machine.call(request, {stop}, [&](Survey soFar) {
        finishSurvey(soFar, machine);
        if (onProgress)
            onProgress(std::move(soFar));
    });
    finishSurvey(survey, machine);
    return survey;
}

std::vector<Survey> surveyMachines(const std::vector<std::shared_ptr<Machine>>& machines,
                                   const SurveyOptions& options, const std::stop_token& stop)
{
    std::vector<Survey> surveys(machines.size());
    std::vector<Error> errors(machines.size());
    const auto ask = [&](std::size_t k) {
        try {
            surveys[k] = surveyMachine(*machines[k], options, stop);
        } catch (const std::exception&) {
            errors[k] = currentError();
            surveys[k].machine = machines[k]->launcher();
            surveys[k].error = errors[k].message;
        }
    };
    {
        std::vector<std::jthread> threads;
        for (std::size_t k = 0; k < machines.size(); ++k)
            threads.emplace_back(ask, k);
    }
    if (stop.stop_requested())
        fail(Cause::Cancelled, "stopped");
    if (!surveys.empty() &&
        std::ranges::all_of(surveys, [](const Survey& survey) { return survey.error.has_value(); }))
        throw Failure(errors.front());
    std::vector<std::string> launchers;
    for (const std::shared_ptr<Machine>& machine : machines)
        launchers.push_back(machine->launcher());
    nameApart(surveys, launchers);
    return surveys;
}

bool canSample(const Device& device)
{
    return !textIn(device.properties, "NVML_UUID").empty();
}

CardSample sampleCard(Machine& machine, const Device& device, const std::stop_token& stop)
{
    return machine.call(SampleCard{textIn(device.properties, "NVML_UUID")}, {stop});
}

} // namespace ks
