// kernelscope report: writes a report of machines, or turns a saved one into another format.
#include "app/Command.h"
#include "engine/client/files/Files.h"
#include "engine/client/jobs/survey/ReportFiles.h"
#include "engine/client/jobs/survey/Surveying.h"
#include "engine/client/report/DeviceReport.h"
#include "engine/client/report/FleetReport.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

namespace ks {
namespace {

class ReportCommand : public Command {
public:
    std::vector<Option> options() override
    {
        return {{"-o,--output", &m_output, "The file to write: .html, .json, .md or .txt", "FILE"},
                {"--from", &m_from, "A saved report, or clinfo's output, instead of this machine; repeatable",
                 "REPORT"},
                {"--anonymous", &m_anonymous, "Leave out the host's name, UUIDs and serial numbers"},
                driverTimeoutOption(m_timeout)};
    }

    int run(const Invocation& invocation) override
    {
        if (m_output.empty() && !invocation.json)
            fail(Cause::Usage, "name the report's file with -o, as in -o report.html");
        const ReportFormat format = m_output.empty() ? ReportFormat::Json : reportFormatOf(m_output);
        if (!m_output.empty())
            checkWritable(m_output);
        std::vector<Survey> surveys = narrowed(gather(invocation), {invocation.selector});
        if (invocation.stop.stop_requested())
            fail(Cause::Cancelled, "stopped");
        if (m_anonymous)
            surveys = anonymised(std::move(surveys));
        if (!m_output.empty())
            writeFile(m_output, deviceReport(surveys, format));
        if (invocation.json)
            printText(deviceReport(surveys, ReportFormat::Json));
        else
            printNote((surveys.size() > 1 ? fleetText(surveyFleet(surveys), surveys) : "") + "Wrote " +
                      m_output);
        return 0;
    }

private:
    std::vector<Survey> gather(const Invocation& invocation) const
    {
        if (m_from.empty())
            return surveyMachines(invocation.machines, {true, m_timeout}, invocation.stop);
        std::vector<Survey> surveys;
        for (const std::string& file : m_from)
            std::ranges::move(readReport(file), std::back_inserter(surveys));
        return surveys;
    }

    std::string m_output;
    std::vector<std::string> m_from;
    bool m_anonymous = false;
    double m_timeout = 0;
};

const Registration<ReportCommand>
    reportRegistration(20, "report", "Write a report of the devices as HTML, JSON, Markdown or text");

} // namespace
} // namespace ks
