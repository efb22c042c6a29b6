#include "engine/client/report/SavedResults.h"

#include "engine/common/base/Text.h"
#include "engine/common/base/Version.h"

namespace ks {
namespace {

Timing timingFrom(const Json& json)
{
    if (json.is_null())
        return {};
    // The summary is used, because people edit it. The samples only give their count.
    Timing timing{json.value("samples_ns", std::vector<double>()), json.at("median_ns").get<double>()};
    if (timing.samples.empty())
        timing.samples.assign(std::min<std::size_t>(json.value("samples", std::size_t(0)), 100),
                              timing.median);
    const std::vector<double> interval = json.value("ci95_ns", std::vector{timing.median, timing.median});
    timing.low = interval.at(0);
    timing.high = interval.at(1);
    timing.spread = json.value("iqr_ns", 0.0);
    return timing;
}

RunResult resultFrom(const Json& json)
{
    RunResult result;
    const auto status = json.at("status").get<std::string>();
    while (nameOf(result.status) != status) {
        if (result.status == RunStatus::DriverError)
            throw std::invalid_argument(concat("the status '", status, "' is unknown"));
        result.status = static_cast<RunStatus>(static_cast<int>(result.status) + 1);
    }
    result.deviceId = json.at("device").value("id", "");
    result.deviceName = json.at("device").value("name", "");
    result.method = json.value("method", "");
    result.cold = json.value("cache", "") == "cold";
    const Json buffers = json.value("buffers", Json::object());
    for (const auto& [name, buffer] : buffers.items())
        result.buffers.push_back({.name = name, .count = buffer.value("count", std::uint64_t(0))});
    result.best = json.value("best", false);
    const Json config = json.value("config", Json::object());
    for (const auto& [name, value] : config.items())
        result.config.push_back({name, {value.is_string() ? value.get<std::string>() : jsonText(value, -1)}});
    for (const Json& launch : json.value("launches", Json::array()))
        result.launches.push_back({.kernel = launch.at("kernel").get<std::string>(),
                                   .global = launch.value("global", std::vector<std::uint64_t>()),
                                   .passes = launch.value("passes", std::uint64_t(1)),
                                   .time = timingFrom(launch.value("time", Json()))});
    return result;
}

} // namespace

std::vector<RunResult> resultsFromJson(const Json& document, const std::string& file)
{
    std::vector<RunResult> results;
    try {
        if (const int format = document.value("format", formatVersion); format > formatVersion)
            fail(Cause::Usage, concat("the file has format ", format, ", which needs a newer Kernelscope"),
                 {file});
        for (const Json& result : document.at("results"))
            results.push_back(resultFrom(result));
    } catch (const std::invalid_argument& error) {
        fail(Cause::Usage, concat("in result ", results.size() + 1, ", ", error.what()), {file});
    } catch (const std::logic_error&) {
        fail(Cause::Usage, concat("the interval of result ", results.size() + 1, " needs two numbers"),
             {file});
    } catch (const Json::exception& error) {
        const std::string_view what = error.what(); // "[json.exception.…] key 'status' not found"
        fail(Cause::Usage,
             concat("result ", results.size() + 1,
                    " is not as 'run' writes it:", what.substr(what.find(']') + 1)),
             {file});
    }
    return results;
}

} // namespace ks
