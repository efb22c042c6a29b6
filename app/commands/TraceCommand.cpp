// kernelscope trace: records one work-item's lines, with the values that they assign.
#include "app/commands/KernelCommand.h"
#include "engine/client/jobs/trace/Tracing.h"
#include "engine/client/report/TraceReport.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Configurations.h"

namespace ks {
namespace {

class TraceCommand : public KernelCommand {
public:
    std::vector<Option> options() override
    {
        return withRunOptions(
            {{"--item", &m_item, "Record the work-item with this global id", "X[,Y[,Z]]"},
             {"--writes", &m_writes, "Record the work-item that last writes this element", "y[21]"},
             {"--launch", &m_launch, "With --item: which launch, by its number from 1 or its kernel",
              "LAUNCH"},
             {"--iteration", &m_iteration, "With --item: which pass of the loop, from 0", "NUMBER"},
             {"--steps", &m_steps, "List up to this many steps; 200 by default, and 250,000 in JSON",
              "NUMBER"}});
    }

    int run(const Invocation& invocation) override
    {
        const TraceQuestion question = readQuestion();
        const std::uint64_t maxSteps = m_steps.empty() ? 200 : wholeNumber("--steps", m_steps);
        const Draft draft = loadDraft(m_file);
        readSeed();
        checkOutputs(1);
        m_run.config = problemSizesOf(draft.experiment).at(0);
        m_run.once = true;
        const Target target = targetsFor(draft, invocation).at(0);
        const RunResult result = runExperiment(target, draft, m_run, invocation.stop);
        const Trace trace = traceRun(target, draft, m_run, result, question, invocation.stop);
        if (trace.error && !result.error)
            throw Failure(*trace.error);
        Json json = present(result, target, draft, invocation);
        if (trace.error && trace.error->message != result.error->message)
            printNote("kernelscope: " + describe(*trace.error));
        if (!trace.error)
            m_appendix = traceText(trace, *result.sources, draft.experiment.folder, maxSteps);
        m_sections = {{"trace", "Trace", htmlText("pre", m_appendix, "scroll")}};
        if (invocation.json || writesFile())
            json["trace"] = m_steps.empty() ? traceJson(trace, draft.experiment.folder)
                                            : traceJson(trace, draft.experiment.folder, maxSteps);
        if (!invocation.json)
            printText(m_appendix);
        Json results = Json::array();
        results.push_back(std::move(json));
        finish(std::move(results), {result}, draft, invocation, !trace.error);
        return exitCode(result);
    }

private:
    static std::uint64_t wholeNumber(const char* flag, const std::string& text)
    {
        const std::optional<std::int64_t> number = parseInteger(text);
        if (!(number >= 0))
            fail(Cause::Usage, concat(flag, " needs a whole number from 0, not '", text, "'"));
        return static_cast<std::uint64_t>(*number);
    }

    TraceQuestion readQuestion() const
    {
        if (!m_item.empty() && !m_writes.empty())
            fail(Cause::Usage, "give one of --item and --writes");
        if (m_item.empty() && (!m_launch.empty() || !m_iteration.empty()))
            fail(Cause::Usage, "--launch and --iteration go with --item");
        if (m_item.empty())
            return m_writes.empty() ? TraceQuestion(FailureQuestion()) : WriterQuestion{m_writes};
        ItemQuestion question{
            {}, m_launch, m_iteration.empty() ? 0 : wholeNumber("--iteration", m_iteration)};
        for (const std::string& part : split(m_item, ',')) {
            const std::optional<std::int64_t> id = parseInteger(trimmed(part));
            if (!id)
                fail(Cause::Usage,
                     concat("--item needs one to three whole numbers, as in 3,4, not '", m_item, "'"));
            question.id.push_back(*id);
        }
        return question;
    }

    std::string m_item, m_writes, m_launch, m_iteration, m_steps;
};

const Registration<TraceCommand> traceRegistration(84, "trace", "Record one work-item's lines and values");

} // namespace
} // namespace ks
