// kernelscope profile: counts what each source line does, and says what limits the kernel.
#include "app/commands/KernelCommand.h"
#include "engine/client/jobs/profile/HardwareCounters.h"
#include "engine/client/jobs/profile/Profiling.h"
#include "engine/client/jobs/run/Batch.h"
#include "engine/client/report/ProfileReport.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Configurations.h"

namespace ks {
namespace {

class ProfileCommand : public KernelCommand {
public:
    std::vector<Option> options() override
    {
        return withRunOptions({{"--no-counters", &m_withoutCounters,
                                "Leave out the hardware counters, which take a second or two to start"}});
    }

    int run(const Invocation& invocation) override
    {
        const Draft draft = loadDraft(m_file);
        readSeed();
        const Batch batch{targetsFor(draft, invocation), problemSizesOf(draft.experiment)};
        checkOutputs(batch.size());
        std::vector<RunResult> results;
        Json json = Json::array();
        int code = 0;
        runBatch(batch, draft, m_run, invocation.stop, [&](const Target& target, RunResult result) {
            Profile profile = profileRun(target, draft, m_run, result, invocation.stop);
            if (!m_withoutCounters)
                addHardwareCounters(profile, target, draft, m_run, result, invocation.stop);
            applyCounts(profile, result);
            json.push_back(present(result, target, draft, invocation));
            if (!result.error)
                json.back()["profile"] = report(profile, result, draft.experiment.folder, invocation);
            code = code != 0                                 ? code
                   : exitCode(result) != 0 || !profile.error ? exitCode(result)
                                                             : exitCode(profile.error->cause);
            results.push_back(std::move(result));
        });
        finish(std::move(json), results, draft, invocation, code == 0);
        return code;
    }

private:
    Json report(const Profile& profile, const RunResult& result, const std::string& folder,
                const Invocation& invocation)
    {
        m_sections.push_back(profileSection(profile, *result.sources, folder));
        m_sections.back().id += concat('-', m_sections.size());
        const std::string text = profile.error ? "" : profileText(profile, *result.sources, folder);
        m_appendix += text;
        if (profile.error)
            printNote("kernelscope: " + describe(*profile.error));
        else if (!invocation.json)
            printText(text);
        return profileJson(profile, folder);
    }

    bool m_withoutCounters = false;
};

const Registration<ProfileCommand>
    profileRegistration(82, "profile", "Count what each line does, and say why a kernel is slow");

} // namespace
} // namespace ks
