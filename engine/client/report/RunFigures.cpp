#include "engine/client/report/RunFigures.h"

#include "engine/client/report/ResultText.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>

namespace ks {

double metricOf(const RunResult& result, Metric metric)
{
    if (metric == Metric::Time || result.time.median <= 0)
        return result.time.median;
    double amount = 0;
    for (const LaunchResult& launch : result.launches)
        amount += metric == Metric::Bandwidth ? launch.bytes : launch.flops;
    return amount / result.time.median * 1e9;
}

std::string throughputText(const RunResult& result, Metric metric)
{
    const double rate = metricOf(result, metric);
    const bool isBytes = metric == Metric::Bandwidth;
    const double peak = isBytes ? result.peakBytes : result.peakFlops;
    if (rate <= 0)
        return {};
    return rateWithShare(rate, isBytes ? "B/s" : "FLOP/s", peak,
                         isBytes && std::ranges::any_of(result.launches, &LaunchResult::bytesEstimated));
}

std::string labelOf(const RunResult& result, Results among)
{
    const std::string config = describe(result.config);
    return config.empty()        ? result.deviceName
           : spansDevices(among) ? concat(config, " on ", result.deviceName)
                                 : config;
}

std::vector<std::string> variedNames(Results results)
{
    std::vector<std::string> names;
    for (const Setting& setting : results.empty() ? Configuration() : results.front().config) {
        const auto differs = [&](const RunResult& result) {
            return !result.config.empty() &&
                   settingOf(result, setting.name) != settingOf(results.front(), setting.name);
        };
        if (std::ranges::any_of(results, differs))
            names.push_back(setting.name);
    }
    return names;
}

std::vector<std::pair<std::string, std::string>> timingFacts(const RunResult& result)
{
    const Timing& time = result.time;
    const Overheads& cost = result.overheads;
    std::vector<std::pair<std::string, std::string>> facts;
    if (!time.samples.empty())
        facts = {{"Median", concat(durationText(time.median), " (95%: ", durationText(time.low), " to ",
                                   durationText(time.high), ')')},
                 {"Minimum, spread",
                  concat(durationText(time.minimum), ", interquartile range ", durationText(time.spread))},
                 {"Samples", concat(groupedText(time.samples.size()), "; ", describe(time.ending))},
                 {"Method", methodText(result)},
                 {"Bandwidth", throughputText(result, Metric::Bandwidth)},
                 {"Arithmetic", throughputText(result, Metric::Arithmetic)},
                 {"Not counted",
                  concat("compile ", durationText(cost.compile), ", upload ", durationText(cost.upload),
                         ", download ", durationText(cost.download), ", launch ", durationText(cost.launch))},
                 {"Back to back", cost.backToBack ? durationText(*cost.backToBack) + " each" : ""}};
    for (const LaunchResult& launch : result.launches)
        facts.emplace_back(launch.kernel,
                           concat("global ", join(launch.global, " × "), ", local ",
                                  join(launch.local, " × "),
                                  launch.passes > 1 ? concat(", ", launch.passes, " passes") : "",
                                  result.launches.size() > 1 ? ": " + describe(launch.time) : ""));
    facts.emplace_back("Device", deviceOf(result));
    facts.emplace_back("Compiler", result.compiler);
    facts.emplace_back("Driver", result.driver);
    std::erase_if(facts, [](const auto& fact) { return trimmed(fact.second).empty(); });
    return facts;
}

std::string deviceOf(const RunResult& result)
{
    return concat(result.deviceId, ' ', result.deviceName, result.machine.empty() ? "" : " on ",
                  result.machine);
}

std::string settingOf(const RunResult& result, const std::string& name)
{
    const Value* value = findSetting(result.config, name);
    return !value ? "" : value->text() ? *value->text() : tomlText(*value);
}

bool spansDevices(Results results)
{
    return !results.empty() && deviceOf(results.front()) != deviceOf(results.back());
}

std::string methodText(const RunResult& result)
{
    const Overheads& overheads = result.overheads;
    std::string text = result.method;
    if (!overheads.timer && result.time.samples.size() > 1)
        text += " (the earlier method, which differs by microseconds on NVIDIA's cards)";
    if (overheads.timer > 0)
        text += concat(" (they read ", durationText(result.time.median + timerOverheadOf(result)), ')');
    if (overheads.emptyLaunch)
        text += concat(", in which an empty kernel reads ", durationText(*overheads.emptyLaunch));
    return concat(text, "; ", result.cold ? "cold" : "warm", " cache");
}

} // namespace ks
