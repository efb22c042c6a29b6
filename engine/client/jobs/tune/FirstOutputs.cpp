#include "engine/client/jobs/tune/FirstOutputs.h"

#include "engine/client/jobs/run/PythonReference.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::size_t maxStandardTries = 8;

bool hasExpectation(const Value::Table& table)
{
    return std::ranges::any_of(table, [](const Setting& key) {
        return key.name == "expect" || key.name == "expect_file" ||
               (key.value.table() && hasExpectation(*key.value.table()));
    });
}

bool expectsSomething(const Experiment& experiment)
{
    return !experiment.checks.empty() || !experiment.references.empty() || hasExpectation(experiment.args) ||
           std::ranges::any_of(experiment.launches, hasExpectation, &LaunchSpec::args);
}

} // namespace

PeerOutputs firstOutputs(Tuning& tuning, const Space& space)
{
    const Target& target = tuning.firstLive()->target;
    if (space.points().size() < 2 || expectsSomething(tuning.draft.experiment) ||
        hasPythonExpectation(tuning.dataFiles))
        return {};
    PeerOutputs outputs;
    RunOptions options = tuning.options.run;
    options.size = tuning.size;
    options.budget = std::min(options.budget, 0.05);
    for (std::size_t point = 0; point < std::min(space.points().size(), maxStandardTries); ++point) {
        options.config = space.configuration(space.points()[point]);
        const RunResult first = runExperiment(target, tuning.draft, options, tuning.stop);
        if (first.error)
            continue;
        for (const BufferResult& buffer : first.buffers) {
            if (buffer.writable && !buffer.intermediate && !buffer.varies)
                outputs.add(target, first, buffer, Oracle::FirstConfiguration, tuning.stop);
        }
        break;
    }
    if (outputs.empty() && tuning.observer.warning && !tuning.stop.stop_requested())
        tuning.observer.warning("nothing is expected, and there is no steady output to compare, so a wrong "
                                "configuration may win");
    return outputs;
}

} // namespace ks
