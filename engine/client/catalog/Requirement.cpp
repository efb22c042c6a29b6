#include "engine/client/catalog/Requirement.h"

#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/common/device/DeviceFacts.h"
#include "engine/common/device/Property.h"

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

struct Condition {
    std::string text;
    std::string name;
    std::string relation; ///< Empty for a feature.
    double limit = 0;
};

/// What a device has of some quantity: 0 if it lacks it.
struct Amount {
    double value = 0;
    std::string text;
};

const std::vector<std::string> featureNames = {"fp64", "fp16", "images", "svm", "subgroups", "gpu", "cpu"};
const std::vector<std::string> quantityNames = {"opencl",       "cuda",  "cc",        "memory",
                                                "local-memory", "units", "group-size"};

bool isOneOf(const std::vector<std::string>& names, const std::string& name)
{
    return std::ranges::find(names, name) != names.end();
}

bool isVersion(const std::string& name)
{
    return name == "opencl" || name == "cuda" || name == "cc";
}

double ordinal(Release release)
{
    return 1000.0 * release.major + release.minor;
}

std::optional<double> parseAmount(std::string_view text)
{
    const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::optional<double> number = parseDouble(text.substr(0, end));
    const std::string unit = lowered(trimmed(text.substr(end)));
    if (!number || unit.empty() || unit == "b")
        return number;
    const std::size_t power = std::string_view("kmgt").find(unit[0]);
    const std::string rest = unit.substr(1);
    if (power == std::string_view::npos || (rest != "ib" && rest != "b" && !rest.empty()))
        return std::nullopt;
    return *number * std::pow(rest == "b" ? 1000.0 : 1024.0, static_cast<double>(power + 1));
}

double parseLimit(const Condition& condition, std::string_view text)
{
    if (isVersion(condition.name)) {
        const std::vector<std::string> parts = split(text, '.');
        if (parts.size() > 2 ||
            !std::ranges::all_of(parts, [](auto& part) { return parseInteger(part).has_value(); }))
            fail(Cause::Usage,
                 concat("'", condition.text, "' needs a version, as in ", condition.name, ">=2.0"));
        return ordinal(parseRelease(text));
    }
    const std::optional<double> amount = parseAmount(text);
    if (!amount)
        fail(Cause::Usage,
             concat("'", condition.text, "' needs a number, perhaps with a unit such as MiB or GiB"));
    return *amount;
}

Condition parseCondition(std::string_view text)
{
    Condition condition{std::string(text)};
    const std::size_t start = std::min(text.find_first_of("<>=!"), text.size());
    const std::size_t end = std::min(text.find_first_not_of("<>=!", start), text.size());
    const std::string name(trimmed(text.substr(0, start)));
    const bool isProperty = (name.starts_with("CL_") || name.starts_with("CU")) && findProperty(name);
    const bool isExtension =
        name.starts_with("cl_") || name.starts_with("cles_") || name.starts_with("__opencl_c_");
    condition.name = isProperty || isExtension ? name : lowered(name);
    condition.relation = text.substr(start, end - start);

    const bool isFeature = isExtension || isOneOf(featureNames, condition.name);
    if (!isFeature && !isProperty && !isOneOf(quantityNames, condition.name)) {
        std::vector<std::string> names = featureNames;
        names.insert(names.end(), quantityNames.begin(), quantityNames.end());
        fail(Cause::Usage, concat("unknown condition '", text, "' (known are ", join(names, ", "),
                                  ", extensions and property constants)", didYouMean(condition.name, names)));
    }
    if (condition.relation.empty())
        return condition;
    if (isFeature)
        fail(Cause::Usage,
             concat("'", condition.name, "' is present or not, and cannot be compared in '", text, "'"));
    if (!isOneOf({">=", "<=", ">", "<", "=", "==", "!="}, condition.relation))
        fail(Cause::Usage, concat("'", text, "' must compare with >=, >, <=, <, == or !="));
    condition.limit = parseLimit(condition, trimmed(text.substr(end)));
    return condition;
}

std::vector<Condition> parseConditions(std::string_view conditions)
{
    std::vector<Condition> parsed;
    for (const std::string& part : split(conditions, ',')) {
        if (!trimmed(part).empty())
            parsed.push_back(parseCondition(trimmed(part)));
    }
    return parsed;
}

std::optional<Amount> amountOf(const Device& device, const std::string& name)
{
    if (isVersion(name)) {
        const Release release =
            name == "opencl" ? openClVersion(device)
            : name == "cc"   ? computeCapability(device)
                             : cudaRelease(numberIn(device.properties, "CUDA_DRIVER_VERSION").value_or(0));
        return release ? std::optional(Amount{ordinal(release), releaseText(release)}) : std::nullopt;
    }
    if (name == "memory" || name == "local-memory") {
        const std::uint64_t bytes = name == "memory" ? globalMemory(device) : localMemory(device);
        return Amount{static_cast<double>(bytes), sizeText(bytes)};
    }
    const std::optional<std::uint64_t> count = name == "units"        ? computeUnits(device)
                                               : name == "group-size" ? maxGroupSize(device)
                                                                      : numberIn(device.properties, name);
    return count ? std::optional(Amount{static_cast<double>(*count), concat(*count)}) : std::nullopt;
}

bool holds(double value, const Condition& condition)
{
    if (condition.relation.empty())
        return value != 0;
    if (condition.relation == "!=")
        return value != condition.limit;
    const char sign = value < condition.limit ? '<' : value > condition.limit ? '>' : '=';
    return condition.relation.find(sign) != std::string::npos;
}

} // namespace

void checkRequirement(std::string_view conditions)
{
    parseConditions(conditions);
}

std::string unmetRequirement(const Device& device, std::string_view conditions)
{
    for (const Condition& condition : parseConditions(conditions)) {
        if (!isOneOf(quantityNames, condition.name) && !findProperty(condition.name)) {
            if (deviceTypeKey(device.type) != condition.name && !hasFeature(device, condition.name))
                return condition.text;
            continue;
        }
        const std::optional<Amount> amount = amountOf(device, condition.name);
        if (!amount)
            return condition.text;
        if (!holds(amount->value, condition))
            return concat(condition.text, " (it has ", amount->text, ")");
    }
    return {};
}

} // namespace ks
