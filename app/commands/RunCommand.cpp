// kernelscope run: builds, runs, verifies and times a kernel on each chosen device, for each problem.
#include "app/commands/KernelCommand.h"
#include "engine/client/jobs/survey/Selection.h"
#include "engine/client/report/ResultText.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>

namespace ks {
namespace {

class RunCommand : public KernelCommand {
public:
    std::vector<Option> options() override
    {
        return withRunOptions(
            {{"--baseline", &m_baseline, "Time this experiment in turns with FILE, and compare them", "FILE"},
             {"--against", &m_against, "Expect what the same experiment gives on this device", "SEL"},
             {"--back-to-back", &m_run.backToBack,
              "Also measure launches queued with no wait between them"}});
    }

    int run(const Invocation& invocation) override
    {
        const Draft draft = loadDraft(m_file);
        const std::vector<Configuration> problems = problemSizesOf(draft.experiment);
        checkOutputs(problems.size());
        const std::vector<Target> targets = targetsFor(draft, invocation);
        checkOutputs(problems.size() * targets.size());
        if (!m_against.empty())
            m_run.against =
                findTargets(invocation.machines, {m_against, backendOf(draft.experiment)}, invocation.stop)
                    .at(0);

        std::vector<RunResult> results;
        Json json = Json::array();
        for (const Target& target : targets) {
            for (std::size_t k = 0;
                 k < problems.size() && (results.empty() || !invocation.stop.stop_requested()); ++k) {
                m_run.config = problems[k];
                RunResult result = runOne(target, draft, invocation);
                // Other devices are held against the first.
                if (!result.speedup && results.size() >= problems.size() && !result.error &&
                    !results[k].error)
                    result.speedup = compareTimings(results[k].time, result.time);
                json.push_back(present(result, target, draft, invocation));
                results.push_back(std::move(result));
            }
        }
        if (results.size() > 1 && !invocation.json)
            printText('\n' + resultsTable(results));
        finish(std::move(json), results, draft, invocation);
        const auto failed =
            std::ranges::find_if(results, [](const RunResult& result) { return exitCode(result) != 0; });
        return failed == results.end() ? 0 : exitCode(*failed);
    }

private:
    RunResult runOne(const Target& target, const Draft& draft, const Invocation& invocation) const
    {
        if (m_baseline.empty())
            return runExperiment(target, draft, m_run, invocation.stop);
        return runBesideBaseline(target, loadDraft(m_baseline), draft, m_run, invocation.stop).at(1);
    }

    std::string m_baseline, m_against;
};

const Registration<RunCommand> runRegistration(50, "run", "Build, run, verify and time a kernel");

} // namespace
} // namespace ks
