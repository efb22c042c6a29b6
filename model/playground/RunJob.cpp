#include "model/playground/RunJob.h"

#include "engine/client/experiment/ExperimentFile.h"
#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/client/jobs/run/Batch.h"
#include "engine/client/machines/Machine.h"
#include "engine/common/base/Clock.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/plan/Configurations.h"
#include "model/files/Document.h"

namespace ks {
namespace {

/// Throttles progress updates, because each one copies the whole record.
class ProgressThrottle {
public:
    ProgressThrottle(const RunRecord& record, const JobObserver& observer)
        : m_record(record), m_observer(observer)
    {
    }

    void tell(const RunResult* underWay = nullptr)
    {
        if (Clock::now() < m_next)
            return;
        RunRecord partial = m_record;
        if (underWay)
            partial.results.push_back(*underWay);
        m_next = timeIn(0.12 + 0.0005 * static_cast<double>(partial.results.size()));
        m_observer.partial(std::move(partial));
    }

private:
    const RunRecord& m_record;
    const JobObserver& m_observer;
    Clock::time_point m_next;
};

void runAll(RunJob& job, const std::stop_token& stop, const JobObserver& observer)
{
    if (job.firstOnly)
        job.record.targets.resize(1);
    Batch batch{job.record.targets, problemSizesOf(job.draft.experiment)};
    if (job.firstOnly) {
        batch.problemSizes.resize(1);
        batch.maxKernels = 1;
    }
    std::vector<RunResult>& results = job.record.results;
    ProgressThrottle throttle(job.record, observer);
    const Stopwatch stopwatch;
    const auto take = [&](const Target&, RunResult result) {
        if (!stop.stop_requested() || results.empty() || hasRun(result))
            results.push_back(std::move(result));
        const auto done = static_cast<double>(results.size()), total = static_cast<double>(batch.size());
        if (total > 1 && done <= total)
            observer.progress({results.size(), batch.size(), stopwatch.seconds() / done * (total - done)});
    };
    runBatch(batch, job.draft, job.options, stop, take,
             {observer.phase, [&](const RunResult& result) { throttle.tell(&result); }, observer.share});
}

void tune(RunJob& job, const std::stop_token& stop, const JobObserver& observer)
{
    ProgressThrottle throttle(job.record, observer);
    const auto take = [&](const RunResult& result) {
        job.record.results.push_back(result);
        throttle.tell();
    };
    observer.phase(Activity::Searching);
    std::vector<std::string> warnings;
    job.record.results = tuneExperiment(
        job.record.targets, job.draft, {job.options, job.tuningBudget, cacheDir() + "/tuning"}, stop,
        {take, observer.progress, [&](const std::string& warning) { warnings.push_back(warning); },
         [&](const std::string& conclusion) { job.record.conclusion = conclusion; }});
    for (RunResult& result : job.record.results)
        result.warnings.insert(result.warnings.end(), warnings.begin(), warnings.end());
}

/// Its files count as they are on the screen, if they have a tab.
Draft loadCandidate(RunJob& job)
{
    Draft candidate{loadExperiment(job.record.candidate), job.draft.openFiles};
    if (const std::string path = candidate.experiment.path; candidate.openFiles.contains(path))
        candidate.experiment = parseExperiment(candidate.openFiles.at(path), path);
    const auto keep = [&](const std::string& own, const std::string& path) {
        job.record.candidateTexts[own] = candidate.openFiles.contains(path)
                                             ? candidate.openFiles.at(path)
                                             : readText(path, maxDocumentBytes);
    };
    if (!candidate.experiment.path.empty())
        keep(job.record.experiment, candidate.experiment.path);
    if (!isPrecompiledFile(candidate.experiment.sources.front()))
        keep(job.draft.experiment.sources.front(), candidate.experiment.sources.front());
    return candidate;
}

void compare(RunJob& job, const std::stop_token& stop, const JobObserver& observer)
{
    observer.phase(Activity::Comparing);
    const Draft baseline = job.record.candidate.empty() ? draftOf(*job.baseline) : loadCandidate(job);
    job.record.results =
        runBesideBaseline(job.record.targets.front(), baseline, job.draft, job.options, stop);
}

/// The record must hold the text that ran, also of a source that has no tab.
void keepSources(RunJob& job)
{
    for (const std::string& path : job.draft.experiment.sources) {
        if (!job.record.texts.contains(path) && !isPrecompiledFile(path))
            job.record.texts[path] = readText(path, maxDocumentBytes);
    }
}

/// A baseline must be built from the headers that it ran with, whatever becomes of them.
void keepHeaders(RunRecord& record)
{
    for (std::size_t k = record.kind == RunRecord::Kind::Comparison ? 1 : 0; k < record.results.size(); ++k) {
        if (const auto sources = std::exchange(record.results[k].sources, nullptr))
            record.headers.insert(sources->begin(), sources->end());
    }
    std::erase_if(record.headers, [&](const auto& file) { return record.texts.contains(file.first); });
}

} // namespace

RunResult failedResult(const Error& error)
{
    return {statusOf(error.cause), error};
}

RunRecord performJob(RunJob job, const std::stop_token& stop, const JobObserver& observer)
{
    // A run that the user asks for connects again; one that typing starts does not.
    for (const Target& target : job.firstOnly ? std::vector<Target>() : job.record.targets)
        target.machine->retry();
    try {
        keepSources(job);
        if (job.record.kind == RunRecord::Kind::Tuning) {
            tune(job, stop, observer);
        } else if (job.record.kind == RunRecord::Kind::Comparison) {
            compare(job, stop, observer);
        } else {
            runAll(job, stop, observer);
        }
        if (job.record.results.empty())
            fail(stop.stop_requested() ? Cause::Cancelled : Cause::Usage, "no configuration was run");
    } catch (const std::exception&) {
        job.record.results.push_back(failedResult(currentError()));
    }
    keepHeaders(job.record);
    return std::move(job.record);
}

} // namespace ks
