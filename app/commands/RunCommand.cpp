// kernelscope run: builds, runs, verifies and times a kernel on each chosen device, for each problem size.
#include "app/commands/KernelCommand.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/jobs/run/Batch.h"
#include "engine/client/jobs/survey/Selection.h"
#include "engine/client/report/ResultText.h"
#include "engine/common/plan/Configurations.h"

#include <algorithm>

namespace ks {
namespace {

class RunCommand : public KernelCommand {
public:
    std::vector<Option> options() override
    {
        return withRunOptions(
            {{"--baseline", &m_baseline, "Time this experiment interleaved with FILE, and compare them",
              "FILE"},
             {"--against", &m_against, "Expect what the same experiment gives on this device", "SEL"},
             {"--back-to-back", &m_run.backToBack,
              "Also measure launches queued with no wait between them"}});
    }

    int run(const Invocation& invocation) override
    {
        const Draft draft = loadDraft(m_file);
        Batch batch{{}, problemSizesOf(draft.experiment)};
        checkOutputs(batch.problemSizes.size());
        batch.targets = targetsFor(draft, invocation);
        checkOutputs(batch.size());
        if (savesBuffers())
            batch.maxKernels = 0;
        if (!m_baseline.empty())
            batch.baseline = loadDraft(m_baseline);
        if (!m_against.empty())
            m_run.against =
                findTargets(invocation.machines, {m_against, backendOf(draft.experiment)}, invocation.stop)
                    .at(0);

        std::vector<RunResult> results;
        Json json = Json::array();
        runBatch(batch, draft, m_run, invocation.stop, [&](const Target& target, RunResult result) {
            json.push_back(present(result, target, draft, invocation));
            results.push_back(std::move(result));
        });
        if (results.size() > 1 && !invocation.json)
            printText('\n' + resultsTable(results));
        finish(std::move(json), results, draft, invocation);
        const auto failed =
            std::ranges::find_if(results, [](const RunResult& result) { return exitCode(result) != 0; });
        return failed == results.end() ? 0 : exitCode(*failed);
    }

private:
    std::string m_baseline, m_against;
};

const Registration<RunCommand> runRegistration(50, "run", "Build, run, verify and time a kernel");

} // namespace
} // namespace ks
