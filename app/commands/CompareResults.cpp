#include "app/commands/CompareResults.h"

#include "app/Command.h"
#include "engine/client/files/Files.h"
#include "engine/client/report/ResultJson.h"
#include "engine/client/report/ResultText.h"
#include "engine/client/report/SavedResults.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/VerdictText.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>
#include <map>
#include <set>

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

/// Finds the result of the same configuration, on the same device if there is a choice.
class Partners {
public:
    explicit Partners(const std::vector<RunResult>& results)
    {
        for (const RunResult& result : results) {
            for (const std::string& key : keysOf(result))
                m_results.emplace(key, &result);
        }
    }

    const RunResult* of(const RunResult& result) const
    {
        for (const std::string& key : keysOf(result)) {
            if (const auto found = m_results.find(key); found != m_results.end())
                return found->second;
        }
        return nullptr;
    }

private:
    /// The closest likeness first.
    static std::array<std::string, 4> keysOf(const RunResult& result)
    {
        const std::string config = describe(result.config), name = "\nname " + result.deviceName,
                          id = "\nid " + result.deviceId;
        return {config + name + id, config + name, config + id, config};
    }

    std::map<std::string, const RunResult*> m_results;
};

/// Several launches count as one only where the two runs differ in their number.
std::vector<LaunchResult> comparable(const RunResult& result, bool summed)
{
    if (!summed || result.launches.empty())
        return result.launches;
    LaunchResult total{"all launches"};
    for (const LaunchResult& launch : result.launches) {
        for (double Timing::* figure : {&Timing::median, &Timing::low, &Timing::high, &Timing::spread})
            total.time.*figure += launch.time.*figure;
        if (total.time.samples.empty() || launch.time.samples.size() < total.time.samples.size())
            total.time.samples = launch.time.samples; // only their number counts
    }
    return {total};
}

struct Comparisons {
    std::optional<double> allowed;
    std::vector<std::vector<std::string>> rows = {{"Kernel", "Configuration", "A", "B", "B against A"}};
    Json json = Json::array();
    bool failed = false;
    std::set<std::string> warned;
    Json warnings = Json::array();

    void warn(const std::string& text)
    {
        if (!warned.insert(text).second)
            return;
        warnings.push_back(text);
        printNote("warning: " + text);
    }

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
        for (const std::string& difference : differencesBetween(before, now))
            warn(difference);
        const bool summed = before.launches.size() != now.launches.size();
        const std::vector<LaunchResult> old = comparable(before, summed), fresh = comparable(now, summed);
        for (std::size_t k = 0; k < std::min(old.size(), fresh.size()); ++k) {
            const Timing &a = old[k].time, &b = fresh[k].time;
            const Speedup speedup = compareTimings(a, b);
            // Too few samples can show no difference, so there the medians decide.
            const bool credible = speedup.measurable || speedup.tooFewSamples;
            const bool slower = allowed && credible && a.median > 0 && b.median > a.median * (1 + *allowed);
            failed = failed || slower;
            rows.push_back({fresh[k].kernel, describe(now.config), durationText(a.median),
                            durationText(b.median),
                            describe(speedup) + (!slower              ? ""
                                                 : speedup.measurable ? ": too slow"
                                                                      : ": too slow by the medians")});
            json.push_back({{"kernel", fresh[k].kernel},
                            {"config", describe(now.config)},
                            {"a", {{"status", "ok"}, {"median_ns", a.median}}},
                            {"b", {{"status", "ok"}, {"median_ns", b.median}}},
                            {"speedup", speedupJson(speedup)},
                            {"too_slow", slower}});
        }
    }
};

} // namespace

int compareResultFiles(const std::string& a, const std::string& b, const std::string& failSlower, bool json)
{
    Comparisons comparisons{allowance(failSlower)};
    const std::vector<RunResult> older = readResults(a), newer = readResults(b);
    const Partners partners(older);
    std::set<const RunResult*> matched;
    const auto warnOfMissing = [&](const std::string& file, const RunResult& result) {
        comparisons.warn(concat(file, " has no result for ", describe(result.config),
                                result.config.empty() ? "" : " on ", result.deviceName));
    };
    for (const RunResult& result : newer) {
        const bool areAlone = older.size() == 1 && newer.size() == 1;
        const RunResult* partner = areAlone ? older.data() : partners.of(result);
        matched.insert(partner);
        if (areAlone && describe(partner->config) != describe(result.config))
            comparisons.warn(concat("the runs differ in their configuration: '", describe(partner->config),
                                    "' and '", describe(result.config), "'"));
        if (!partner)
            warnOfMissing(a, result);
        else if (partner->status != RunStatus::Ok || result.status != RunStatus::Ok)
            comparisons.addFailure(*partner, result);
        else
            comparisons.add(*partner, result);
    }
    for (const RunResult& result : older) {
        if (!matched.contains(&result))
            warnOfMissing(b, result);
    }
    if (comparisons.json.empty())
        fail(Cause::Usage, concat(a, " and ", b, " have no configuration in common"));
    Json document = newDocument();
    document["comparisons"] = std::move(comparisons.json);
    document["warnings"] = std::move(comparisons.warnings);
    if (json)
        printJson(document);
    else
        printText(tableText(comparisons.rows, 2));
    return comparisons.failed ? 1 : 0;
}

} // namespace ks
