#include "engine/client/catalog/BenchResult.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/PropertyDecoding.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ks {
namespace {

constexpr std::array<std::string_view, 3> statusNames = {"ok", "unsupported", "failed"};
constexpr std::size_t maxPoints = 256;

/// 0 unless it is a number that could have been measured.
double figureOf(const Json& json)
{
    const double value = json.is_number() ? json.get<double>() : 0;
    return value > 1e-15 && value < 1e24 ? value : 0;
}

const Json& memberOf(const Json& object, const char* key, Json::value_t type = Json::value_t::null)
{
    static const Json none;
    const auto found = object.find(key);
    const bool fits = found != object.end() && (type == Json::value_t::null || found->type() == type);
    return fits && found->size() <= maxPoints ? *found : none;
}

void addMeasurement(Json& json, const BenchResult& result)
{
    json["ci95"] = {result.low, result.high};
    json["samples"] = result.samples;
    json["method"] = result.method;
    if (result.clock > 0)
        json["clock_hz"] = result.clock;
    if (!result.config.empty())
        json["config"] = result.config;
    for (const CurvePoint& point : result.curve)
        json["curve"].push_back({{"bytes", point.bytes}, {"value", point.value}});
    for (const CacheLevel& level : result.levels)
        json["levels"].push_back({{"name", level.name},
                                  {"bytes", level.bytes ? Json(level.bytes) : Json()},
                                  {"value", level.value}});
}

void readMeasurement(const Json& json, BenchResult& result)
{
    using enum Json::value_t;
    const Json& interval = memberOf(json, "ci95", array);
    result.low = interval.size() == 2 ? figureOf(interval[0]) : result.value;
    result.high = interval.size() == 2 ? figureOf(interval[1]) : result.value;
    result.samples = numberIn(json, "samples").value_or(0);
    result.clock = figureOf(memberOf(json, "clock_hz"));
    result.method = cleanText(textIn(json, "method"));
    for (const auto& [name, value] : memberOf(json, "config", object).items()) {
        if (value.is_number_integer())
            result.config[cleanText(name)] = value.get<std::int64_t>();
    }
    for (const Json& point : memberOf(json, "curve", array)) {
        const CurvePoint read{numberIn(point, "bytes").value_or(0), figureOf(memberOf(point, "value"))};
        if (read.value > 0 && read.bytes > (result.curve.empty() ? 0 : result.curve.back().bytes))
            result.curve.push_back(read);
    }
    for (const Json& level : memberOf(json, "levels", array))
        result.levels.push_back({cleanText(textIn(level, "name")), numberIn(level, "bytes").value_or(0),
                                 figureOf(memberOf(level, "value"))});
}

/// An entry that makes no sense counts as failed, and says why.
BenchResult readResult(const Json& json, const Benchmark& benchmark)
{
    const std::string word = textIn(json, "status");
    const auto* status = std::ranges::find(statusNames, lowered(word));
    BenchResult result{&benchmark};
    result.status = BenchResult::Status::Failed;
    result.date = cleanText(textIn(json, "date"));
    const double value = figureOf(memberOf(json, "value"));
    if (status == statusNames.end()) {
        result.reason =
            concat("the file gives its status as '", cleanText(word), "', not as ok, unsupported or failed");
    } else if (*status != "ok") {
        result.status = static_cast<BenchResult::Status>(status - statusNames.begin());
        result.reason = cleanText(textIn(json, "reason"));
    } else if (value > 0) {
        result.status = BenchResult::Status::Ok;
        result.value = value;
        readMeasurement(json, result);
    } else {
        result.reason = "the file gives no positive number as its value";
    }
    return result;
}

} // namespace

const BenchResult* findResult(const BenchResults& results, std::string_view name)
{
    const auto found = std::ranges::find(results, findBenchmark(name), &BenchResult::benchmark);
    return found == results.end() ? nullptr : &*found;
}

void putResult(BenchResults& results, BenchResult result)
{
    std::erase_if(results, [&](const BenchResult& old) { return old.benchmark == result.benchmark; });
    const auto place = std::ranges::lower_bound(results, result.benchmark, {}, &BenchResult::benchmark);
    results.insert(place, std::move(result));
}

std::optional<double> theoreticalPeakOf(const BenchResult& result, const Device& device)
{
    const auto theoreticalPeak = result.ok() ? theoreticalPeakOf(*result.benchmark, device) : std::nullopt;
    const double stated = clockHertz(device);
    return theoreticalPeak && stated > 0 && result.clock > stated ? *theoreticalPeak * result.clock / stated
                                                                  : theoreticalPeak;
}

std::optional<double> ratioOfFp32(const BenchResult& result, const BenchResults& all)
{
    const BenchResult* fp32 = findResult(all, "fp32");
    if (!result.ok() || !result.benchmark->isArithmetic() || !fp32 || !fp32->ok())
        return std::nullopt;
    return result.value / fp32->value;
}

std::string ratioText(double ratio)
{
    return ratio < 0.1 ? "1/" + fixedText(1 / ratio, 0) : significantText(ratio, ratio < 1 ? 2 : 3) + "×";
}

std::string configText(const BenchResult& result)
{
    std::vector<std::string> parts;
    for (const auto& [name, value] : result.config)
        parts.push_back(concat(name, '=', value));
    return join(parts, " ");
}

std::string levelText(const Benchmark& benchmark, const CacheLevel& level)
{
    return concat(level.name, level.bytes ? " " + sizeText(level.bytes) : "", ": ",
                  figureText(benchmark, level.value));
}

Json benchResultsToJson(const BenchResults& results, const Device& device)
{
    Json entries = Json::array();
    for (const BenchResult& result : results) {
        Json json = {{"name", result.benchmark->name},
                     {"value", result.ok() ? Json(result.value) : Json()},
                     {"unit", result.benchmark->unit},
                     {"status", statusNames.at(static_cast<std::size_t>(result.status))}};
        if (const auto theoreticalPeak = theoreticalPeakOf(result, device))
            json["theory"] = *theoreticalPeak;
        if (const auto ratio = ratioOfFp32(result, results))
            json["ratio_of_fp32"] = *ratio;
        if (result.ok())
            addMeasurement(json, result);
        else
            json["reason"] = result.reason;
        json["date"] = result.date;
        entries.push_back(std::move(json));
    }
    return entries;
}

BenchResults benchResultsFromJson(const Json& entries)
{
    BenchResults results;
    for (const Json& json : entries) {
        if (const Benchmark* benchmark = findBenchmark(lowered(textIn(json, "name"))))
            putResult(results, readResult(json, *benchmark));
    }
    return results;
}

BenchResults resultsOf(const Device& device)
{
    return benchResultsFromJson(memberOf(device.derived, benchmarksKey));
}

std::optional<double> measuredPeak(const Device& device, std::initializer_list<std::string_view> names)
{
    std::optional<double> peak;
    for (const Json& json : memberOf(device.derived, benchmarksKey)) {
        const double value = figureOf(memberOf(json, "value"));
        if (value > peak.value_or(0) && std::ranges::count(names, textIn(json, "name")) > 0)
            peak = value;
    }
    return peak;
}

} // namespace ks
