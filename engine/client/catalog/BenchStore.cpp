#include "engine/client/catalog/BenchStore.h"

#include "engine/client/files/Files.h"
#include "engine/client/files/Installation.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/Survey.h"

#include <filesystem>

namespace ks {
namespace {

/// Ids are left out: they change when another driver is installed.
std::string pathOf(const std::string& launcher, const Device& device)
{
    const std::string identity =
        concat(launcher, '\n', factsOf(device).key, '\n', driverName(device), '\n', driverVersion(device),
               '\n', computeUnits(device), '\n', device.address.device);
    return concat(dataDir(), "/benchmarks/", contentHash(identity), ".json");
}

} // namespace

BenchResults rememberedBenchmarks(const std::string& launcher, const Device& device)
{
    try {
        const std::string path = pathOf(launcher, device);
        const Json document = parseJson(readFile(path, 4 << 20), path);
        return document.contains("results") ? benchResultsFromJson(document["results"]) : BenchResults();
    } catch (const Failure&) {
        return {};
    }
}

void rememberBenchmarks(const std::string& launcher, const Device& device, const BenchResults& results)
{
    BenchResults all = rememberedBenchmarks(launcher, device);
    for (const BenchResult& result : results) {
        const BenchResult* old = findResult(all, result.benchmark->name);
        if (result.status != BenchResult::Status::Failed || !old || !old->ok())
            putResult(all, result);
    }
    Json document = newDocument();
    document["device"] = device.name;
    document["driver"] = driverVersion(device);
    document["results"] = benchResultsToJson(all, device);
    const std::filesystem::path path = pathOf(launcher, device);
    std::error_code toldByWriting;
    std::filesystem::create_directories(path.parent_path(), toldByWriting);
    writeFile(path, jsonText(document) + '\n');
}

void attachBenchmarks(Survey& survey, const std::string& launcher)
{
    for (Platform& platform : survey.platforms) {
        for (Device& device : platform.devices) {
            if (const BenchResults results = rememberedBenchmarks(launcher, device); !results.empty())
                device.derived[benchmarksKey] = benchResultsToJson(results, device);
        }
    }
}

} // namespace ks
