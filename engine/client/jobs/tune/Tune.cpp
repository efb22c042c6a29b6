#include "engine/client/jobs/tune/Tune.h"

#include "engine/client/jobs/run/Preparation.h"
#include "engine/client/jobs/survey/Selection.h"
#include "engine/client/jobs/tune/GroupSizes.h"
#include "engine/client/jobs/tune/Search.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/plan/Configurations.h"
#include "engine/common/protocol/Message.h"

#include <algorithm>
#include <iterator>
#include <list>

namespace ks {
namespace {

/// The sources with their includes, the data, the settings and the device.
std::string identityOf(const Tuning& tuning, const Preparation& first)
{
    const RunOptions& run = tuning.options.run;
    return concat(first.program.source.text, first.program.key, first.result.deviceName, first.result.driver,
                  run.timeout, int(run.cold), int(run.once), run.seed,
                  jsonText(pack(Message::Kind::Event, first.spec).body, -1));
}

std::vector<RunResult> tuneOnGroup(const std::vector<Target>& targets, std::list<Journal>& finished,
                                   const Draft& draft, const TuneOptions& options,
                                   const std::stop_token& stop, const TuneObserver& observer)
{
    Tuning tuning{draft, options, stop, observer};
    std::vector<Space> spaces;
    for (Configuration& problem : problemSizesOf(draft.experiment)) {
        tuning.progress.total +=
            spaces.emplace_back(draft.experiment, std::move(problem), limitsOf(targets.at(0).device))
                .points()
                .size();
        if (tuning.progress.total > maxConfigurations)
            fail(
                Cause::Usage,
                concat("over all problem sizes, there may be at most ", maxConfigurations, " configurations"),
                {draft.experiment.path});
    }
    openDevices(tuning, targets);
    tuning.report(Activity::Searching);
    const Preparation first = prepareRun(draft, {.seed = options.run.seed, .timeout = options.run.timeout},
                                         Compiler(tuning.firstLive()->target, tuning.stop, 1));
    tuning.size = first.guesses.size;
    tuning.dataFiles = first.spec.files;
    std::list<Journal> journal;
    // Where a macro names a header, other configurations may include files that the first does not.
    tuning.journal =
        &journal.emplace_back(options.journalDir, options.journalDir.empty() ? "" : identityOf(tuning, first),
                              options.restart || !first.program.program.aliases.empty());

    std::vector<RunResult> results;
    for (std::size_t k = 0; k < spaces.size() && !stop.stop_requested() && tuning.firstLive(); ++k) {
        const double share =
            std::max(options.budget - tuning.watch.seconds(), 1e-3) / static_cast<double>(spaces.size() - k);
        std::ranges::move(searchProblemSize(tuning, spaces[k], options.budget > 0 ? share : 0),
                          std::back_inserter(results));
    }
    if (!stop.stop_requested() && tuning.firstLive())
        finished.splice(finished.end(), journal);
    closeDevices(tuning);
    return results;
}

} // namespace

std::vector<std::vector<Target>> identicalDevices(const std::vector<Target>& targets)
{
    std::vector<std::vector<Target>> groups;
    for (const Target& target : targets) {
        const auto same = std::ranges::find_if(groups, [&](const std::vector<Target>& group) {
            return areIdentical(group[0].device, target.device);
        });
        std::vector<Target>& group = same == groups.end() ? groups.emplace_back() : *same;
        const std::string uuid = target.device.type == DeviceType::Gpu ? cardUuid(target.device) : "";
        if (uuid.empty() || std::ranges::none_of(group, [&](const Target& other) {
                return other.machine != target.machine && cardUuid(other.device) == uuid;
            }))
            group.push_back(target);
    }
    return groups;
}

std::vector<RunResult> tuneExperiment(const std::vector<Target>& targets, const Draft& draft,
                                      TuneOptions options, const std::stop_token& stop,
                                      const TuneObserver& observer)
{
    const std::vector<std::vector<Target>> groups = identicalDevices(targets);
    options.budget /= static_cast<double>(groups.size());
    std::vector<RunResult> all;
    std::list<Journal> finished;
    for (std::size_t k = 0; k < groups.size() && !stop.stop_requested(); ++k) {
        if (observer.groupStarted)
            observer.groupStarted(groups[k]);
        const std::vector<RunResult> results =
            tuneOnGroup(groups[k], finished, withGroupSizes(draft, groups[k][0], options.run, stop), options,
                        stop, observer);
        if (observer.groupEnded)
            observer.groupEnded(groups[k], results);
        all.insert(all.end(), results.begin(), results.end());
    }
    if (observer.ended)
        observer.ended(all);
    if (finished.size() == groups.size() && !stop.stop_requested() &&
        std::ranges::any_of(all, &RunResult::best))
        std::ranges::for_each(finished, &Journal::discard);
    return all;
}

} // namespace ks
