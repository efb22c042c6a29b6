// kernelscope check: looks for bad accesses, races, uninitialised values and divergent barriers.
#include "app/commands/KernelCommand.h"
#include "engine/client/jobs/check/Check.h"
#include "engine/client/report/ResultJson.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Configurations.h"

namespace ks {
namespace {

class CheckCommand : public KernelCommand {
public:
    std::vector<Option> options() override { return withKernelOptions({}); }

    int run(const Invocation& invocation) override
    {
        const Draft draft = loadDraft(m_file);
        m_run.config = problemSizesOf(draft.experiment).at(0);
        const RunResult result =
            checkExperiment(targetsFor(draft, invocation).at(0), draft, m_run, invocation.stop);
        printNotes(result, draft);
        if (!invocation.json && !result.method.empty())
            printText(concat(result.error ? "✗ " + result.error->message : "✓ no errors found", "\n  ",
                             result.method, '\n'));
        finish(Json::array({resultJson(result, draft.experiment.folder)}), {result}, draft, invocation);
        return exitCode(result);
    }
};

const Registration<CheckCommand> checkRegistration(80, "check",
                                                   "Look for bad accesses, races and barrier divergence");

} // namespace
} // namespace ks
