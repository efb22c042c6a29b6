// kernelscope compare: two devices or reports side by side, or two files of results.
#include "app/Command.h"
#include "app/commands/CompareResults.h"
#include "engine/client/catalog/Comparison.h"
#include "engine/client/catalog/Selector.h"
#include "engine/client/jobs/survey/ReportFiles.h"
#include "engine/client/jobs/survey/Surveying.h"
#include "engine/client/machines/Machine.h"
#include "engine/client/report/SheetFormats.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"

#include <filesystem>

namespace ks {
namespace {

/// "1:0" is a live device, "old.json" a report, and "old.json#cuda" a device in one.
struct Operand {
    std::string file, selector;
};

Operand parseOperand(const std::string& text)
{
    const auto isFile = [](const std::string& path) {
        std::error_code ignored;
        const std::string name = lowered(path);
        return name.ends_with(".json") || name.ends_with(".txt") ||
               (std::filesystem::exists(path, ignored) && !std::filesystem::is_directory(path, ignored));
    };
    if (isFile(text))
        return {text, ""};
    if (const std::size_t mark = text.rfind('#'); mark != std::string::npos && isFile(text.substr(0, mark)))
        return {text.substr(0, mark), text.substr(mark + 1)};
    return {"", text};
}

bool holdsResults(const Operand& operand)
{
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(operand.file, ignored))
        return false;
    const std::string text = readReportText(operand.file);
    return trimmed(text).starts_with('{') && parseJson(text, operand.file).contains("results");
}

/// "ssh gpu1" or "gpu1#cuda" leaves only that machine its devices. Gives the selector that remains.
std::string keepNamedMachine(std::vector<Survey>& surveys, const std::string& text,
                             const Invocation& invocation)
{
    const std::size_t mark = std::min(text.rfind('#'), text.size());
    const std::string name = text.substr(0, mark);
    for (std::size_t k = 0; k < surveys.size(); ++k) {
        const Machine& machine = *invocation.machines[k];
        if (name != surveys[k].machine && name != (machine.isRemote() ? machine.launcher() : "local"))
            continue;
        if (surveys[k].error)
            fail(Cause::Driver, *surveys[k].error);
        for (Survey& other : surveys) {
            if (&other != &surveys[k])
                other.platforms.clear();
        }
        return text.substr(std::min(mark + 1, text.size()));
    }
    return text;
}

class CompareCommand : public Command {
public:
    std::vector<Option> options() override
    {
        return {{"A", &m_a, "A device (SEL), a report, a device in a report (FILE#SEL), or a file of results",
                 "", true},
                {"B", &m_b, "What to compare it with", "", true},
                {"--all", &m_all, "Show the properties that are equal too"},
                {"--fail-slower", &m_failSlower,
                 "For results: exit code 1 if B is slower than A by more than this", "5%"},
                driverTimeoutOption(m_timeout)};
    }

    int run(const Invocation& invocation) override
    {
        const Operand a = parseOperand(m_a), b = parseOperand(m_b);
        if (const bool resultsA = holdsResults(a), resultsB = holdsResults(b); resultsA || resultsB) {
            if (resultsA != resultsB)
                fail(Cause::Usage, concat("'", resultsA ? m_a : m_b, "' holds results, but '",
                                          resultsA ? m_b : m_a, "' does not"));
            return compareResultFiles(m_a, m_b, m_failSlower, invocation.json);
        }
        if (!m_failSlower.empty())
            fail(Cause::Usage, "--fail-slower needs two files of results, as 'run -o FILE.json' writes them");
        if (a.file.empty() || b.file.empty())
            m_live = surveyMachines(invocation.machines, {true, m_timeout}, invocation.stop);

        const std::vector<Sheet> sheets = pairUp(devicesIn(a, invocation), devicesIn(b, invocation));
        Json document = newDocument();
        document["comparisons"] = Json::array();
        std::vector<std::string> texts;
        for (const Sheet& whole : sheets) {
            const Sheet sheet = filtered(whole, {.differencesOnly = !m_all});
            document["comparisons"].push_back(sheetJson(sheet));
            texts.push_back(sheet.groups.empty()
                                ? concat("No differences between ", join(sheet.columns, " and "), ".\n")
                                : sheetText(sheet));
        }
        if (invocation.json)
            printJson(document);
        else
            printText(join(texts, "\n"));
        return 0;
    }

private:
    std::vector<Subject> devicesIn(Operand operand, const Invocation& invocation) const
    {
        std::vector<Survey> surveys = operand.file.empty() ? m_live : readReport(operand.file);
        if (operand.file.empty() && surveys.size() > 1)
            operand.selector = keepNamedMachine(surveys, operand.selector, invocation);
        const std::string file = std::filesystem::path(operand.file).filename();
        std::vector<Subject> subjects;
        for (const Choice& choice :
             listDevices(surveys, {operand.selector.empty() ? invocation.selector : operand.selector}))
            subjects.push_back(
                subjectOf(*choice.device, surveys.size() > 1 ? surveys[choice.machine].machine : file));
        return subjects;
    }

    std::string m_a, m_b, m_failSlower;
    bool m_all = false;
    double m_timeout = 0;
    std::vector<Survey> m_live;
};

const Registration<CompareCommand>
    compareRegistration(40, "compare", "Show the differences between two devices, reports or result files");

} // namespace
} // namespace ks
