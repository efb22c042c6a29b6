// kernelscope doctor: says why a device is missing or broken, and what fixes it.
#include "app/Command.h"
#include "engine/client/jobs/survey/Doctor.h"
#include "engine/common/base/Text.h"

namespace ks {
namespace {

class DoctorCommand : public Command {
public:
    std::vector<Option> options() override { return {driverTimeoutOption(m_timeout)}; }

    int run(const Invocation& invocation) override
    {
        const std::vector<Finding> findings =
            examineMachines(invocation.machines, m_timeout, invocation.stop);
        if (invocation.json) {
            Json document = newDocument();
            document["findings"] = findingsToJson(findings);
            printJson(document);
        } else {
            printText(findingsText(findings));
        }
        return std::ranges::find(findings, Finding::Severity::Error, &Finding::severity) == findings.end()
                   ? 0
                   : 1;
    }

private:
    double m_timeout = 0;
};

const Registration<DoctorCommand>
    doctorRegistration(30, "doctor", "Say why a device is missing or broken, and what fixes it");

} // namespace
} // namespace ks
