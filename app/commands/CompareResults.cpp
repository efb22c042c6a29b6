#include "app/commands/CompareResults.h"

#include "app/Command.h"
#include "engine/client/files/Files.h"
#include "engine/client/report/ResultText.h"
#include "engine/client/report/SavedResults.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>

namespace ks {
namespace {

std::vector<RunResult> readResults(const std::string& file)
{
    return resultsFromJson(parseJson(readText(file, 256 << 20), file), file);
}

std::optional<double> allowance(const std::string& text)
{
    const auto percent = parseDouble(trimmed(replaced(replaced(text, "%", ""), ",", ".")));
    if (!text.empty() && !(percent >= 0))
        fail(Cause::Usage, concat("--fail-slower needs a percentage such as 5%, not '", text, "'"));
    return percent ? std::optional(*percent / 100) : std::nullopt;
}

/// The same configuration, on the same device if there is a choice; two files with one result each are always
/// compared.
const RunResult* partnerOf(const RunResult& result, const std::vector<RunResult>& others, bool alone)
{
    const RunResult* partner = alone && others.size() == 1 ? others.data() : nullptr;
    const auto likeness = [&](const RunResult& other) {
        return 2 * (other.deviceName == result.deviceName) + (other.deviceId == result.deviceId);
    };
    for (const RunResult& other : others) {
        if (describe(other.config) == describe(result.config) &&
            (!partner || likeness(other) > likeness(*partner)))
            partner = &other;
    }
    return partner;
}

/// Several launches count as one only where the two runs differ in their number.
std::vector<LaunchResult> comparable(const RunResult& result, bool summed)
{
    if (!summed || result.launches.empty())
        return result.launches;
    LaunchResult total{"all launches"};
    for (const LaunchResult& launch : result.launches) {
        for (double Timing::* figure : {&Timing::median, &Timing::low, &Timing::high, &Timing::spread})
            total.time.*figure += launch.time.*figure;
    }
    return {total};
}

struct Comparisons {
    std::optional<double> allowed;
    std::vector<std::vector<std::string>> rows = {{"Kernel", "Configuration", "A", "B", "B against A"}};
    Json json = Json::array();
    bool failed = false;

    void addFailure(const RunResult& before, const RunResult& now)
    {
        failed = failed || (allowed && now.status != RunStatus::Ok);
        rows.push_back({"", describe(now.config), std::string(nameOf(before.status)),
                        std::string(nameOf(now.status)), "not comparable"});
        json.push_back({{"config", describe(now.config)},
                        {"a", {{"status", nameOf(before.status)}}},
                        {"b", {{"status", nameOf(now.status)}}}});
    }

    void add(const RunResult& before, const RunResult& now)
    {
        const bool summed = before.launches.size() != now.launches.size();
        const std::vector<LaunchResult> old = comparable(before, summed), fresh = comparable(now, summed);
        for (std::size_t k = 0; k < std::min(old.size(), fresh.size()); ++k) {
            const Timing &a = old[k].time, &b = fresh[k].time;
            const Speedup speedup = compareTimings(a, b);
            // Too few samples can show no difference, so there the medians decide.
            const bool credible = speedup.measurable || std::min(a.samples.size(), b.samples.size()) < 6;
            const bool slower = allowed && credible && a.median > 0 && b.median > a.median * (1 + *allowed);
            failed = failed || slower;
            rows.push_back({fresh[k].kernel, describe(now.config), durationText(a.median),
                            durationText(b.median), describe(speedup) + (slower ? ": too slow" : "")});
            json.push_back({{"kernel", fresh[k].kernel},
                            {"config", describe(now.config)},
                            {"a", {{"status", "ok"}, {"median_ns", a.median}}},
                            {"b", {{"status", "ok"}, {"median_ns", b.median}}},
                            {"speedup",
                             {{"ratio", speedup.ratio},
                              {"ci95", {speedup.low, speedup.high}},
                              {"measurable", speedup.measurable}}},
                            {"too_slow", slower}});
        }
    }
};

} // namespace

int compareResultFiles(const std::string& a, const std::string& b, const std::string& failSlower, bool json)
{
    Comparisons comparisons{allowance(failSlower)};
    const std::vector<RunResult> older = readResults(a), newer = readResults(b);
    for (const RunResult& result : newer) {
        const RunResult* partner = partnerOf(result, older, newer.size() == 1);
        if (!partner)
            printNote(concat("warning: ", a, " has no result for ", describe(result.config)));
        else if (partner->status != RunStatus::Ok || result.status != RunStatus::Ok)
            comparisons.addFailure(*partner, result);
        else
            comparisons.add(*partner, result);
    }
    if (comparisons.json.empty())
        fail(Cause::Usage, concat(a, " and ", b, " have no configuration in common"));
    Json document = newDocument();
    document["comparisons"] = comparisons.json;
    if (json)
        printJson(document);
    else
        printText(tableText(comparisons.rows, 2));
    return comparisons.failed ? 1 : 0;
}

} // namespace ks
