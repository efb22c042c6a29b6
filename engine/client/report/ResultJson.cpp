#include "engine/client/report/ResultJson.h"

#include "engine/common/base/Text.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/timing/Statistics.h"

#include <array>

namespace ks {
namespace {

constexpr std::array endingNames = {"running", "precise", "budget", "once", "dropped", "cancelled"};

template <class Enum, std::size_t Size>
const char* nameIn(const std::array<const char*, Size>& names, Enum value)
{
    return names[std::min(static_cast<std::size_t>(value), Size - 1)];
}

/// "1 << 20" becomes its number; what needs other names stays text.
Json settingJson(const Value& value)
{
    Json json = value.list() ? Json::array() : Json::object();
    for (const Value& item : value.list() ? *value.list() : Value::List())
        json.push_back(settingJson(item));
    for (const Setting& member : value.table() ? *value.table() : Value::Table())
        json[member.name] = settingJson(member.value);
    if (!value.text())
        return json;
    if (*value.text() == "true" || *value.text() == "false")
        return *value.text() == "true";
    try {
        const Number number = evaluate(value, {});
        if (!contains(*value.text(), "rand"))
            return std::holds_alternative<double>(number)
                       ? doubleToJson(toDouble(number))
                       : std::visit([](auto integer) { return Json(integer); }, number);
    } catch (const Failure&) {
        return *value.text();
    }
    return *value.text();
}

/// `subtracted` is the timer's overhead in each sample.
Json timingJson(const Timing& timing, double subtracted)
{
    if (timing.samples.empty())
        return nullptr;
    Json samples = Json::array();
    for (const double sample : timing.samples)
        samples.push_back(std::round(sample));
    return {{"median_ns", timing.median},
            {"ci95_ns", {timing.low, timing.high}},
            {"samples", timing.samples.size()},
            {"min_ns", timing.minimum},
            {"iqr_ns", timing.spread},
            {"ended", nameIn(endingNames, timing.ending)},
            {"raw_median_ns", timing.median + subtracted},
            {"samples_ns", std::move(samples)}};
}

Json resourcesJson(const KernelResources& resources)
{
    Json json = Json::object();
    for (const auto& [key, value] : {std::pair("registers", resources.registers),
                                     {"shared_bytes", resources.sharedBytes},
                                     {"private_bytes", resources.privateBytes},
                                     {"constant_bytes", resources.constantBytes},
                                     {"spill_bytes", resources.spillBytes}}) {
        if (value)
            json[key] = *value;
    }
    if (resources.maxGroupSize > 0)
        json["max_group_size"] = resources.maxGroupSize;
    if (!resources.requiredGroup.empty())
        json["required_group"] = resources.requiredGroup;
    return json;
}

Json launchJson(const LaunchResult& launch, const RunResult& result)
{
    Json json = {{"kernel", launch.kernel},
                 {"global", launch.global},
                 {"local", launch.local},
                 {"passes", launch.passes},
                 {"time", timingJson(launch.time, result.overheads.timer.value_or(0) *
                                                      static_cast<double>(launch.passes))},
                 {"resources", resourcesJson(launch.resources)}};
    const auto addRate = [&](const std::string& key, double amount, double peak) {
        if (!(amount > 0 && launch.time.median > 0))
            return;
        json[key] = doubleToJson(amount);
        json[key + "_per_second"] = doubleToJson(amount / launch.time.median * 1e9);
        if (peak > 0)
            json[key + "_share_of_peak"] = doubleToJson(amount / launch.time.median * 1e9 / peak);
    };
    addRate("bytes", launch.bytes, result.peakBytes);
    json["bytes_estimated"] = launch.bytesEstimated;
    addRate("flops", launch.flops, result.peakFlops);
    return json;
}

Json numberJson(const std::string& text)
{
    return Json::accept(text) ? Json::parse(text) : Json(text);
}

Json bufferJson(const BufferResult& buffer)
{
    const Verdict verdict = buffer.verdict.value_or(Verdict());
    Json json = {{"type", buffer.type.name},        {"count", buffer.count}, {"shape", buffer.shape},
                 {"changed", buffer.changed},       {"nans", buffer.nans},   {"checked", verdict.checked},
                 {"mismatches", verdict.mismatches}};
    if (!buffer.verdict)
        return json;
    json["sampled"] = verdict.sampled;
    json["against"] =
        nameIn(std::array{"experiment", "reference", "second-device", "first-configuration"}, verdict.oracle);
    if (!verdict.passingTolerance.empty())
        json["passing_tolerance"] = verdict.passingTolerance;
    json["worst_error"] = {{"absolute", doubleToJson(verdict.worstAbsolute)},
                           {"relative", doubleToJson(verdict.worstRelative)},
                           {"ulp", doubleToJson(verdict.worstUlp)}};
    json["first_mismatches"] = Json::array();
    for (const Mismatch& mismatch : verdict.first) {
        Json& entry =
            json["first_mismatches"].emplace_back(Json{{"index", mismatch.index},
                                                       {"actual", numberJson(mismatch.actual)},
                                                       {"expected", numberJson(mismatch.expected)}});
        if (!mismatch.field.empty())
            entry["field"] = mismatch.field;
    }
    return json;
}

Json variationJson(const Variation& variation)
{
    Json trials = Json::array();
    for (const Trial& trial : variation.trials)
        trials.push_back({{"value", trial.value},
                          {"seed", trial.seed},
                          {"status", nameOf(trial.status)},
                          {"message", trial.message}});
    return {{"name", variation.name},
            {"holds", variation.holds},
            {"pattern", variation.pattern},
            {"trials", std::move(trials)}};
}

void addLayout(Json& json, const Type& type)
{
    if (type.form == Type::Form::Array)
        return addLayout(json, type.element());
    if (type.form != Type::Form::Struct)
        return;
    json["size"] = type.size;
    json["fields"] = Json::array();
    for (const Field& field : type.fields)
        addLayout(json["fields"].emplace_back(
                      Json{{"name", field.name}, {"type", field.type.name}, {"offset", field.offset}}),
                  field.type);
}

} // namespace

Json resultJson(const RunResult& result, const std::string& folder)
{
    Value::Table guessed = result.guessed;
    if (!result.guessedMacros.empty())
        guessed.push_back({"defines", {result.guessedMacros}});
    const Overheads& costs = result.overheads;
    Json json = {{"status", nameOf(result.status)},
                 {"verified", isVerified(result)},
                 {"coverage", coverageOf(result)},
                 {"device",
                  {{"id", result.deviceId},
                   {"name", result.deviceName},
                   {"backend", result.backend},
                   {"driver", result.driver}}},
                 {"compiler", result.compiler},
                 {"config", settingJson({result.config})},
                 {"guessed", settingJson({guessed})},
                 {"unresolved", result.unresolved},
                 {"output", result.output},
                 {"diagnostics", diagnosticsJson(result.diagnostics, folder)},
                 {"warnings", result.warnings},
                 {"launches", Json::array()},
                 {"buffers", Json::object()},
                 {"checks", Json::array()},
                 {"time", timingJson(result.time, timerOverheadOf(result))},
                 {"method", result.method},
                 {"cache", result.cold ? "cold" : "warm"},
                 {"overheads",
                  {{"compile_ns", costs.compile},
                   {"fill_ns", costs.fill},
                   {"upload_ns", costs.upload},
                   {"download_ns", costs.download},
                   {"verify_ns", costs.verify},
                   {"launch_ns", costs.launch}}}};
    if (!result.machine.empty())
        json["device"]["via"] = result.machine;
    if (costs.timer)
        json["overheads"]["timer_ns"] = *costs.timer;
    if (costs.emptyLaunch)
        json["overheads"]["empty_launch_ns"] = *costs.emptyLaunch;
    if (costs.backToBack)
        json["back_to_back_ns"] = *costs.backToBack;
    if (result.error) {
        Error error = *result.error;
        error.place.file = relativeTo(error.place.file, folder);
        json["error"] = {{"message", describe(error)}};
    }
    for (const LaunchResult& launch : result.launches)
        json["launches"].push_back(launchJson(launch, result));
    for (const BufferResult& buffer : result.buffers)
        json["buffers"][buffer.name] = bufferJson(buffer);
    for (const CheckResult& check : result.checks)
        json["checks"].push_back({{"condition", check.condition}, {"holds", check.holds}});
    for (const Variation& variation : result.variations)
        json["vary"].push_back(variationJson(variation));
    if (result.speedup)
        json["speedup"] = speedupJson(*result.speedup);
    if (result.best)
        json["best"] = true;
    return json;
}

Json speedupJson(const Speedup& speedup)
{
    return {{"ratio", doubleToJson(speedup.ratio)},
            {"ci95", {doubleToJson(speedup.low), doubleToJson(speedup.high)}},
            {"measurable", speedup.measurable},
            {"too_few_samples", speedup.tooFewSamples}};
}

Json diagnosticsJson(const std::vector<Diagnostic>& diagnostics, const std::string& folder)
{
    Json list = Json::array();
    for (const auto& [severity, place, message] : diagnostics) {
        list.push_back({{"severity", nameIn(std::array{"error", "warning", "note"}, severity)},
                        {"file", relativeTo(place.file, folder)},
                        {"line", place.line},
                        {"column", place.column},
                        {"message", message}});
    }
    return list;
}

Json parameterJson(const Parameter& parameter)
{
    Json json = {
        {"name", parameter.name},
        {"type", parameter.type.name},
        {"kind", nameIn(std::array{"scalar", "buffer", "local", "image", "sampler"}, parameter.kind)}};
    if (parameter.kind == Parameter::Kind::Buffer || parameter.kind == Parameter::Kind::Image)
        json["read_only"] = parameter.readOnly;
    addLayout(json, parameter.type);
    return json;
}

Json kernelJson(const Kernel& kernel)
{
    Json json = {{"name", kernel.name},
                 {"symbol", kernel.symbol},
                 {"args", Json::array()},
                 {"resources", resourcesJson(kernel.resources)}};
    for (const Parameter& parameter : kernel.parameters)
        json["args"].push_back(parameterJson(parameter));
    for (const OccupancyPoint& point : kernel.occupancy)
        json["occupancy"].push_back(
            {{"group_size", point.groupSize}, {"occupancy", point.occupancy}, {"limit", point.limit}});
    return json;
}

std::string relativeTo(const std::string& path, const std::string& folder)
{
    return path.starts_with(folder + '/') ? path.substr(folder.size() + 1) : path;
}

} // namespace ks
