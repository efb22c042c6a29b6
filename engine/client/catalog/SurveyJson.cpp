#include "engine/client/catalog/SurveyJson.h"

#include "engine/client/catalog/BenchResult.h"
#include "engine/client/catalog/ClinfoImport.h"
#include "engine/client/catalog/Selector.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Version.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace ks {
namespace {

/// Some tools save 13000 as 13000.0.
Json withIntegers(Json json, double below)
{
    if (json.is_structured()) {
        for (Json& item : json)
            item = withIntegers(std::move(item), below);
    }
    const double real = json.is_number_float() ? json.get<double>() : -1;
    return real >= 0 && real < below && real == std::floor(real) ? Json(static_cast<std::uint64_t>(real))
                                                                 : std::move(json);
}

/// Other tools save 24 as "24".
Json withNumbers(Json properties)
{
    for (auto entry = properties.begin(); entry != properties.end(); ++entry) {
        const Property* property = findProperty(entry.key());
        const bool isNumeric =
            property && ((property->form >= PropertyForm::Int && property->form <= PropertyForm::UInts) ||
                         property->unit != PropertyUnit::Plain);
        if (!isNumeric || entry->is_object())
            continue;
        // Iterating over a plain value gives that value.
        for (Json& item : entry.value()) {
            const Json number =
                item.is_string() ? Json::parse(item.get<std::string>(), nullptr, false) : Json();
            item = number.is_number() ? number : item;
        }
    }
    return properties;
}

/// A driver's warnings, or a bug report's text, may stand before it.
std::size_t startOfClinfoJson(std::string_view text)
{
    const std::size_t key = text.find("\"platforms\"");
    const std::string_view before = trimmed(text.substr(0, key));
    const bool isClinfo =
        key != std::string_view::npos && before.ends_with('{') && contains(text, "\"online\"");
    return isClinfo ? text.rfind('{', key) : text.find("{ \"platforms\" :");
}

/// With -d, the output has only lines such as "[NV/0]  CL_DEVICE_NAME  …".
bool isRawClinfo(std::string_view text)
{
    return contains(text, "#PLATFORMS") ||
           std::ranges::any_of(split(text, '\n'), [](const std::string& line) {
               const std::size_t key = line.find(" CL_DEVICE_");
               return key != std::string::npos &&
                      trimmed(std::string_view(line).substr(0, key)).ends_with(']');
           });
}

Json orNull(const std::optional<std::string>& text)
{
    return text ? Json(*text) : Json();
}

Json surveyToJson(const Survey& survey)
{
    const std::optional<Choice> choice = defaultDevice({&survey, 1});
    Json json = {{"machine", survey.machine},
                 {"default", choice ? Json(choice->device->id) : Json()},
                 {"host", survey.host},
                 {"host_errors", survey.hostErrors},
                 {"platforms", Json::array()}};
    if (survey.error)
        json["unreachable"] = *survey.error;
    for (const Platform& platform : survey.platforms)
        json["platforms"].push_back(platformToJson(platform));
    return json;
}

/// A JSON object of a report, with its path for error messages.
struct ReportNode {
    const Json& json;
    Place place;

    const Json& member(const char* key, const Json& absent) const
    {
        if (!json.is_object())
            fail(Cause::Usage, "must be an object", place);
        const auto found = json.find(key);
        if (found == json.end() || found->is_null())
            return absent;
        if (found->type() != absent.type())
            fail(Cause::Usage, concat("must be of type ", absent.type_name(), ", not ", found->type_name()),
                 below(key));
        return *found;
    }
    Place below(const std::string& key) const
    {
        return {.file = place.file, .key = place.key.empty() ? key : concat(place.key, '.', key)};
    }
    std::string text(const char* key) const { return member(key, "").get<std::string>(); }
    Json object(const char* key) const
    {
        const Json none = Json::object();
        const Json& found = member(key, none);
        if (found.size() > maxProperties)
            fail(Cause::Usage, concat("has more than ", maxProperties, " properties"), below(key));
        return withIntegers(withNumbers(found), std::string_view(key) == "derived"
                                                    ? 1e9
                                                    : 1e18); // rates are floating-point values
    }
    std::optional<std::string> error(const char* key) const
    {
        return text(key).empty() ? std::nullopt : std::optional(text(key));
    }
    std::map<std::string, std::string> errors(const char* key) const
    {
        std::map<std::string, std::string> messages;
        const Json all = object(key);
        for (const auto& [name, message] : all.items())
            messages[name] = message.is_string() ? message.get<std::string>() : jsonText(message, -1);
        return messages;
    }
    std::vector<ReportNode> list(const char* key) const
    {
        static const Json none = Json::array();
        const Json& items = member(key, none);
        if (items.size() > maxDevices)
            fail(Cause::Usage, concat("has more than ", maxDevices, " entries"), below(key));
        std::vector<ReportNode> nodes;
        for (const Json& item : items)
            nodes.push_back({item, below(concat(key, '.', nodes.size()))});
        return nodes;
    }
    int index(std::size_t fallback) const
    {
        return static_cast<int>(numberIn(json, "index").value_or(fallback));
    }
};

Device readDevice(const ReportNode& node, const Platform& platform, std::size_t flatIndex)
{
    Device device{.id = node.text("id"), .index = node.index(flatIndex), .name = node.text("name")};
    if (device.id.empty())
        device.id = concat(platform.index, ':', platform.devices.size());
    for (const DeviceType type :
         {DeviceType::Gpu, DeviceType::Cpu, DeviceType::Accelerator, DeviceType::Simulator}) {
        if (node.text("type") == deviceTypeKey(type))
            device.type = type;
    }
    device.address = {platform.driver, platform.index, static_cast<int>(platform.devices.size())};
    device.properties = node.object("properties");
    device.name = displayName(device);
    device.derived = node.object("derived");
    device.errors = node.errors("errors");
    for (const ReportNode& entry : node.list(benchmarksKey))
        device.derived[benchmarksKey].push_back(entry.json);
    return device;
}

Survey readSurvey(const ReportNode& node)
{
    Survey survey{node.text("machine"), node.object("host"), node.errors("host_errors"),
                  node.error("unreachable")};
    if (!node.json.contains("platforms"))
        fail(Cause::Usage, "this is no report of devices: it has no \"platforms\"", node.place);
    std::size_t flatIndex = 0;
    for (const ReportNode& entry : node.list("platforms")) {
        Platform platform{entry.index(survey.platforms.size()),
                          backendWithKey(entry.text("backend")).value_or(defaultBackend),
                          entry.text("name"),
                          entry.error("error"),
                          entry.object("properties"),
                          entry.errors("errors")};
        platform.driver.backend = platform.backend;
        for (const ReportNode& device : entry.list("devices"))
            platform.devices.push_back(readDevice(device, platform, flatIndex++));
        survey.platforms.push_back(std::move(platform));
    }
    return survey;
}

Json deviceToJson(const Device& device)
{
    Json json = {{"id", device.id},
                 {"index", device.index},
                 {"name", device.name},
                 {"type", deviceTypeKey(device.type)},
                 {"properties", device.properties},
                 {"derived", device.derived},
                 {"errors", device.errors}};
    if (device.derived.contains(benchmarksKey)) {
        json[benchmarksKey] = device.derived[benchmarksKey];
        json["derived"].erase(benchmarksKey);
    }
    return json;
}

std::vector<Survey> surveysFromJson(const Json& document, const std::string& file)
{
    const ReportNode root{document, {file}};
    if (const auto format = numberIn(document, "format"); format > static_cast<std::uint64_t>(formatVersion))
        fail(Cause::Usage, concat("this report has format ", *format, ", which needs a newer Kernelscope"),
             {file});
    std::vector<Survey> surveys;
    for (const ReportNode& machine : root.list("machines"))
        surveys.push_back(readSurvey(machine));
    if (surveys.empty())
        surveys.push_back(readSurvey(root));
    return surveys;
}

} // namespace

Json platformToJson(const Platform& platform)
{
    Json json = {{"index", platform.index},
                 {"backend", factsOf(platform.backend).key},
                 {"name", platform.name},
                 {"error", orNull(platform.error)},
                 {"properties", platform.properties},
                 {"errors", platform.errors},
                 {"devices", Json::array()}};
    for (const Device& device : platform.devices)
        json["devices"].push_back(deviceToJson(device));
    return json;
}

Json surveysToJson(std::span<const Survey> surveys)
{
    Json document = newDocument();
    if (surveys.size() == 1) {
        document.update(surveyToJson(surveys.front()));
        return document;
    }
    document["machines"] = Json::array();
    for (const Survey& survey : surveys)
        document["machines"].push_back(surveyToJson(survey));
    return document;
}

std::vector<Survey> parseReport(std::string_view text, const std::string& file)
{
    std::vector<Survey> surveys;
    const bool isJson = trimmed(text).starts_with('{');
    const std::size_t clinfoJson = startOfClinfoJson(text);
    if (isJson && (clinfoJson == std::string_view::npos || Json::accept(text))) {
        const Json document = parseJson(text, file);
        if (!document.contains("format") && document.contains("platforms") && document.contains("devices"))
            surveys.push_back(parseClinfoJson(text, file));
        else
            surveys = surveysFromJson(document, file);
    } else if (clinfoJson != std::string_view::npos) {
        surveys.push_back(parseClinfoJson(text.substr(clinfoJson), file));
    } else if (isRawClinfo(text)) {
        surveys.push_back(parseClinfoRaw(text, file));
    } else if (std::optional<Survey> survey = parseClinfoText(text, file)) {
        surveys.push_back(std::move(*survey));
    } else {
        fail(Cause::Usage, "this is neither a JSON report nor the output of clinfo", {file});
    }
    for (Survey& survey : surveys) {
        if (survey.machine.empty())
            survey.machine = std::filesystem::path(file).filename().string();
    }
    return surveys;
}

} // namespace ks
