// kernelscope tune: searches for the fastest correct configuration of each problem size.
#include "app/commands/KernelCommand.h"
#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/experiment/TomlPatch.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/client/files/TextFormat.h"
#include "engine/client/jobs/survey/Selection.h"
#include "engine/client/jobs/tune/Tune.h"
#include "engine/client/machines/Machine.h"
#include "engine/client/report/ResultJson.h"
#include "engine/client/report/ResultText.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/plan/VerdictText.h"

#include <algorithm>
#include <set>

namespace ks {
namespace {

/// Null if every link is lost.
const Target* firstConnected(const std::vector<Target>& group)
{
    const auto found =
        std::ranges::find_if(group, [](const Target& target) { return target.machine->state().isUp(); });
    return found == group.end() ? nullptr : &*found;
}

class TuneCommand : public KernelCommand {
public:
    std::vector<Option> options() override
    {
        return withRunOptions(
            {{"--budget", &m_budget, "Search for this long, guided by what it has seen; otherwise try all",
              "SECONDS"},
             {"--apply", &m_apply,
              "Move the winner's values to the front of their lists in the experiment file"},
             {"--restart", &m_restart, "Ignore what an interrupted search had found"}});
    }

    int run(const Invocation& invocation) override
    {
        const Draft draft = loadDraft(m_file);
        readSeed();
        checkOutputs(1);
        const std::vector<Target> targets = findTargetsToShare(
            invocation.machines,
            {invocation.selector, backendOf(draft.experiment), draft.experiment.requirement},
            invocation.stop);
        const std::size_t winners =
            identicalDevices(targets).size() * problemSizesOf(draft.experiment).size();
        checkOutputs(winners);
        if (m_apply && (winners > 1 || draft.experiment.path.empty()))
            fail(Cause::Usage, "--apply needs an experiment file and a single winner; choose one device, and "
                               "one problem size with --set");

        if (m_apply)
            checkWritable(draft.experiment.path);
        checkBufferNames(targets.at(0), draft, invocation);
        search(targets, draft, invocation);
        if (m_cutShort && !invocation.stop.stop_requested()) {
            printNote("kernelscope: the search ended early, since no machine was left; the same command "
                      "resumes it");
            return exitCode(Cause::Driver);
        }
        if (std::ranges::any_of(m_results, &RunResult::best))
            return 0;
        printNote("kernelscope: no configuration gave a correct result; --restart tries them all again");
        const bool alike =
            !m_results.empty() &&
            std::ranges::count(m_results, m_results[0].status, &RunResult::status) == std::ssize(m_results);
        return alike ? std::max(exitCode(m_results[0]), 1) : 1;
    }

private:
    void search(const std::vector<Target>& targets, const Draft& draft, const Invocation& invocation)
    {
        TuneObserver observer;
        observer.progress = [this](const TuneProgress& progress) { show(progress); };
        observer.warning = [](const std::string& text) { printNote("warning: " + text); };
        observer.conclusion = [this](const std::string& text) { m_appendix += text + '\n'; };
        observer.groupStarted = [](const std::vector<Target>& group) {
            if (group.size() > 1)
                printNote(concat("sharing the search among ", group.size(), " × ", group[0].device.name));
        };
        observer.groupEnded = [&](const std::vector<Target>& group, const std::vector<RunResult>& results) {
            const Target* connected = firstConnected(group);
            m_cutShort = m_cutShort || !connected;
            take(results, connected ? *connected : group[0], draft, invocation);
        };
        observer.ended = [&](const std::vector<RunResult>&) {
            const auto winner = std::ranges::find_if(m_results, &RunResult::best);
            const bool succeeded =
                winner != m_results.end() && !m_cutShort && !invocation.stop.stop_requested();
            if (!invocation.json)
                printText(m_appendix);
            if (m_apply && succeeded)
                apply(draft.experiment.path, winner->config);
            finish(m_json, m_results, draft, invocation, succeeded);
        };
        tuneExperiment(targets, draft, {m_run, m_budget, cacheDir() + "/tuning", m_restart}, invocation.stop,
                       observer);
    }

    void show(const TuneProgress& progress)
    {
        if (m_sinceProgress.seconds() < 2)
            return;
        m_sinceProgress = {};
        printNote(
            concat(progress.phase == Activity::Confirming ? "confirming: " : "searching: ", progress.done,
                   " of ", progress.total, ", about ", fixedText(progress.secondsLeft, 0), " s left"));
    }

    /// Of a tie, only the fastest is "best" in JSON, so that a script finds one winner for each problem size.
    void take(const std::vector<RunResult>& results, const Target& target, const Draft& draft,
              const Invocation& invocation)
    {
        if (!invocation.json)
            printText(resultsTable(results) + '\n');
        const auto problemOf = [&](const RunResult& result) {
            return describe(Configuration(result.config.begin(),
                                          result.config.begin() + std::ssize(draft.experiment.sweep)));
        };
        std::map<std::string, int> winners;
        for (const RunResult& result : results)
            winners[problemOf(result)] += result.best;
        for (std::set<std::string> named; const RunResult& result : results) {
            const bool wins = result.best && named.insert(problemOf(result)).second;
            if (result.error)
                printNote(concat(describe(result.config), ": ",
                                 replaced(describe(*result.error), draft.experiment.folder + '/', "")));
            else if (result.status == RunStatus::Mismatch)
                printNote(concat(describe(result.config), ": ", failureText(result)));
            Json json =
                wins ? present(withBuffers(result, target, draft, invocation), target, draft, invocation)
                     : resultJson(result, draft.experiment.folder);
            json["best"] = wins;
            json["tie"] = result.best && winners[problemOf(result)] > 1;
            if (wins && json["tie"] == true && !invocation.json)
                printText(concat("  It ties with ",
                                 counted(static_cast<std::uint64_t>(winners[problemOf(result)] - 1),
                                         "other configuration"),
                                 ".\n"));
            m_json.push_back(std::move(json));
            m_results.push_back(result);
        }
    }

    /// A search keeps no buffers, so the winner runs once more for --print and --save.
    RunResult withBuffers(RunResult winner, const Target& target, const Draft& draft,
                          const Invocation& invocation) const
    {
        if (wantsBuffers() && !m_cutShort)
            winner.dataId =
                runExperiment(
                    target, draft,
                    {.config = winner.config, .once = true, .timeout = m_run.timeout, .seed = m_run.seed},
                    invocation.stop)
                    .dataId;
        return winner;
    }

    static void apply(const std::string& path, const Configuration& winner)
    {
        const auto decoded = decodeText(readFile(path, maxExperimentBytes));
        writeFile(path, encodeText(withWinner(decoded.text, winner), decoded.format));
        printNote(concat("applied ", describe(winner), " to ", path));
    }

    double m_budget = 0;
    bool m_apply = false, m_restart = false, m_cutShort = false;
    Stopwatch m_sinceProgress;
    std::vector<RunResult> m_results;
    Json m_json = Json::array();
};

const Registration<TuneCommand> tuneRegistration(70, "tune", "Search for the fastest correct configuration");

} // namespace
} // namespace ks
