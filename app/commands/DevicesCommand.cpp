// kernelscope devices: lists platforms and devices, or all their properties.
#include "app/Command.h"
#include "engine/client/catalog/Requirement.h"
#include "engine/client/catalog/SurveyJson.h"
#include "engine/client/jobs/survey/ReportFiles.h"
#include "engine/client/jobs/survey/Surveying.h"
#include "engine/client/report/DeviceReport.h"

namespace ks {
namespace {

class DevicesCommand : public Command {
public:
    std::vector<Option> options() override
    {
        return {{"--require", &m_conditions,
                 "Only devices that meet these, as in \"fp64,memory>=8GiB\"; exit code 3 if none does",
                 "COND"},
                {"--from", &m_from, "A saved report, or clinfo's output, instead of this machine", "REPORT"},
                driverTimeoutOption(m_timeout)};
    }

    int run(const Invocation& invocation) override
    {
        DeviceNeed need{invocation.selector};
        for (const std::string& condition : m_conditions)
            need.requirement += (need.requirement.empty() ? "" : ",") + condition;
        checkRequirement(need.requirement);
        const bool complete = invocation.json || !need.selector.empty();
        const std::vector<Survey> all =
            m_from.empty() ? surveyMachines(invocation.machines, {complete, m_timeout}, invocation.stop)
                           : readReport(m_from);
        const std::vector<Survey> shown = narrowed(all, need);
        if (invocation.json)
            printJson(surveysToJson(shown));
        else
            printText(complete ? deviceReport(shown, ReportFormat::Text) : deviceListText(shown));
        return 0;
    }

private:
    std::vector<std::string> m_conditions;
    std::string m_from;
    double m_timeout = 0;
};

const Registration<DevicesCommand>
    devicesRegistration(10, "devices",
                        "List platforms and devices; with --device or --json, all their properties");

} // namespace
} // namespace ks
