// kernelscope run: builds, runs, verifies and times a kernel on each chosen device, for each problem size.
#include "app/commands/KernelCommand.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/jobs/run/Batch.h"
#include "engine/client/jobs/survey/Selection.h"
#include "engine/client/report/ResultText.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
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
             {"--vary", &m_run.vary,
              "Also verify at awkward values of this size and with other seeds; repeatable", "NAME"},
             {"--back-to-back", &m_run.backToBack,
              "Also measure launches queued with no wait between them"}});
    }

    int run(const Invocation& invocation) override
    {
        const Draft draft = loadDraft(m_file);
        readSeed();
        Batch batch{{}, problemSizesOf(draft.experiment)};
        checkOutputs(batch.problemSizes.size());
        batch.targets = targetsFor(draft, invocation);
        checkOutputs(batch.size());
        if (savesBuffers())
            batch.maxKernels = 0;
        checkBufferNames(batch.targets.at(0), draft, invocation);
        if (!m_baseline.empty())
            batch.baseline = loadDraft(m_baseline);
        if (!m_against.empty())
            m_run.against =
                findTargets(invocation.machines, {m_against, backendOf(draft.experiment)}, invocation.stop)
                    .at(0);

        std::vector<RunResult> results;
        Json json = Json::array();
        const auto take = [&](const Target& target, RunResult result) {
            json.push_back(present(result, target, draft, invocation));
            results.push_back(std::move(result));
        };
        runBatch(batch, draft, m_run, invocation.stop, take,
                 {.share = std::bind_front(&RunCommand::showShare, this)});
        if (results.size() > 1 && !invocation.json)
            printText('\n' + resultsTable(results));
        const auto failed =
            std::ranges::find_if(results, [](const RunResult& result) { return exitCode(result) != 0; });
        finish(std::move(json), results, draft, invocation, failed == results.end());
        return failed == results.end() ? 0 : exitCode(*failed);
    }

private:
    void showShare(Activity activity, double share)
    {
        if (m_sinceProgress.seconds() < 2)
            return;
        m_sinceProgress = {};
        printNote(concat(activity == Activity::Filling ? "filling" : "verifying",
                         " a buffer: ", fixedText(100 * share, 0), '%'));
    }

    std::string m_baseline, m_against;
    Stopwatch m_sinceProgress;
};

const Registration<RunCommand> runRegistration(50, "run", "Build, run, verify and time a kernel");

} // namespace
} // namespace ks
