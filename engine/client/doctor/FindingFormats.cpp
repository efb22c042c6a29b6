// The findings of Diagnosis.h as text and as JSON.
#include "engine/client/doctor/Diagnosis.h"
#include "engine/common/base/Text.h"

#include <algorithm>

namespace ks {
namespace {

std::string_view severityKey(Finding::Severity severity)
{
    switch (severity) {
    case Finding::Severity::Error: return "error";
    case Finding::Severity::Warning: return "warning";
    case Finding::Severity::Info: break;
    }
    return "info";
}

} // namespace

std::string findingsText(const std::vector<Finding>& findings)
{
    std::string text;
    for (const Finding& finding : findings) {
        text += concat(finding.fix.empty() ? "ok" : severityKey(finding.severity), ": ", finding.machine,
                       finding.machine.empty() ? "" : ": ", finding.message, '\n');
        if (!finding.fix.empty())
            text += concat("    ", finding.fix, '\n');
    }
    const auto count = [&](Finding::Severity severity) {
        return static_cast<std::uint64_t>(std::ranges::count(findings, severity, &Finding::severity));
    };
    return concat(text, '\n', counted(count(Finding::Severity::Error), "error"), ", ",
                  counted(count(Finding::Severity::Warning), "warning"), ". Nothing was changed.\n");
}

Json findingsToJson(const std::vector<Finding>& findings)
{
    Json list = Json::array();
    for (const Finding& finding : findings) {
        list.push_back({{"severity", severityKey(finding.severity)},
                        {"check", finding.check},
                        {"message", finding.message},
                        {"fix", finding.fix}});
        if (!finding.machine.empty())
            list.back()["machine"] = finding.machine;
    }
    return list;
}

} // namespace ks
