#include "engine/client/jobs/survey/Doctor.h"

#include "engine/client/jobs/survey/Surveying.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/protocol/SurveyRequests.h"

#include <future>

namespace ks {

std::vector<Finding> examineMachines(const std::vector<std::shared_ptr<Machine>>& machines, double timeout,
                                     const std::stop_token& stop)
{
    const ExamineMachine request{driverTimeout(timeout)};
    std::vector<std::future<MachineFacts>> answers;
    for (const std::shared_ptr<Machine>& machine : machines)
        answers.push_back(std::async(std::launch::async, [&] { return machine->call(request, {stop}); }));

    std::vector<Finding> findings;
    for (std::size_t k = 0; k < machines.size(); ++k) {
        try {
            MachineFacts facts = answers[k].get();
            finishSurvey(facts.survey, *machines[k]);
            for (Finding& finding : diagnose(facts)) {
                finding.machine = machines.size() == 1      ? ""
                                  : machines[k]->isRemote() ? machines[k]->launcher()
                                                            : facts.survey.machine;
                findings.push_back(std::move(finding));
            }
        } catch (const Failure& failure) {
            if (machines.size() == 1 || failure.error().cause == Cause::Cancelled)
                throw;
            findings.push_back({Finding::Severity::Error, "unreachable", failure.error().message,
                                machines[k]->launcher() + " true", machines[k]->launcher()});
        }
    }
    return findings;
}

} // namespace ks
