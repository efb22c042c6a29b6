#include "engine/client/machines/ReplyValidation.h"

#include "engine/common/base/Text.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/protocol/ResolveRequests.h"

#include <algorithm>

namespace ks {
namespace {

constexpr std::uint64_t largestBuffer = 1ULL << 46;

void demand(bool holds, std::string_view otherwise)
{
    if (!holds)
        fail(Cause::Driver, concat("malformed data from the worker: ", otherwise));
}

template <class Enum>
bool isUpTo(Enum value, Enum last)
{
    return static_cast<unsigned>(value) <= static_cast<unsigned>(last);
}

/// Gives how many parts a walk over the type visits.
std::uint64_t validateType(const Type& type)
{
    constexpr std::uint64_t maxParts = 1 << 20;
    demand(isUpTo(type.form, Type::Form::Opaque) && isUpTo(type.scalar, Scalar::E5m2), "a type of no kind");
    const bool hasElement = type.form == Type::Form::Array || type.form == Type::Form::Pointer;
    demand(type.size <= 1ULL << 32 && type.length <= maxParts && (!hasElement || type.fields.size() == 1),
           "a type of no shape");
    std::uint64_t parts = 1;
    for (const Field& field : type.fields) {
        parts += validateType(field.type) * (type.form == Type::Form::Array ? type.length : 1);
        demand(parts <= maxParts, "a type of too many parts");
    }
    return parts;
}

void validateTiming(const Timing& time)
{
    demand(isUpTo(time.ending, Timing::Ending::Cancelled), "a timing with no end");
    const auto isTime = [](double nanoseconds) { return nanoseconds >= 0 && nanoseconds < 1e18; };
    demand(std::ranges::all_of(time.samples, isTime) && isTime(time.median), "a time that cannot be");
}

void validateProperties(const Json& properties, const std::map<std::string, std::string>& errors)
{
    demand(properties.is_object() && properties.size() <= maxProperties && errors.size() <= maxProperties,
           "properties that are no table, or too many");
}

template <class Problem>
void confinePlace(Problem& problem, const std::vector<std::string>& files)
{
    if (problem.place.file.empty() || std::ranges::count(files, problem.place.file) > 0)
        return;
    problem.message += concat(" (in ", describe(problem.place), ')');
    problem.place = {.key = problem.place.key};
}

bool holdsFileKey(const Value::Table& table, const std::string& name);

bool holdsFileKey(const Value& value, const std::string& name)
{
    if (value.list())
        return std::ranges::any_of(*value.list(),
                                   [&](const Value& item) { return holdsFileKey(item, name); });
    return value.table() && holdsFileKey(*value.table(), name);
}

bool holdsFileKey(const Value::Table& table, const std::string& name)
{
    return std::ranges::any_of(table, [&](const Setting& key) {
        return key.value.text()
                   ? (key.name == "file" || key.name == "expect_file") && *key.value.text() == name
                   : holdsFileKey(key.value, name);
    });
}

bool isKnown(Backend backend)
{
    return std::ranges::count(allBackends, backend) > 0;
}

bool isKnown(const DriverId& driver)
{
    return isKnown(driver.backend) && isUpTo(driver.role, DriverId::Role::Monitor);
}

} // namespace

void validateReply(const Survey& survey)
{
    validateProperties(survey.host, survey.hostErrors);
    demand(survey.machine.size() <= 255, "a host's name past all limits");
    demand(survey.platforms.size() <= maxDevices && devicesOf(survey).size() <= maxDevices,
           "too many devices");
    for (const Platform& platform : survey.platforms) {
        demand(isKnown(platform.backend) && isKnown(platform.driver), "a platform of no kind");
        validateProperties(platform.properties, platform.errors);
        for (const Device& device : platform.devices) {
            demand(isUpTo(device.type, DeviceType::Other) && isKnown(device.address.driver),
                   "a device of no kind");
            validateProperties(device.properties, device.errors);
        }
    }
}

void validateReply(const Build& build)
{
    for (const Kernel& kernel : build.kernels) {
        demand(kernel.resources.requiredGroup.size() <= 3, "a group of more than three axes");
        for (const Parameter& parameter : kernel.parameters) {
            demand(isUpTo(parameter.kind, Parameter::Kind::Sampler) && parameter.dimensions >= 0 &&
                       parameter.dimensions <= (parameter.indexBytes ? 32 : 3) &&
                       (parameter.indexBytes == 0 || parameter.indexBytes == 4 || parameter.indexBytes == 8),
                   "a parameter of no kind");
            validateType(parameter.type);
        }
    }
}

void validateReply(const RunResult& result)
{
    demand(isUpTo(result.status, RunStatus::DriverError) &&
               (!result.error || isUpTo(result.error->cause, Cause::Cancelled)),
           "a result with no status");
    demand(result.error || result.status == RunStatus::Ok || result.status == RunStatus::Mismatch,
           "a failure with no cause");
    validateTiming(result.time);
    for (const Diagnostic& diagnostic : result.diagnostics)
        demand(isUpTo(diagnostic.severity, Severity::Note), "a message of no severity");
    for (const LaunchResult& launch : result.launches) {
        validateTiming(launch.time);
        demand(launch.global.size() <= 3 && launch.local.size() <= 3, "a launch of more than three axes");
    }
    for (const BufferResult& buffer : result.buffers) {
        validateType(buffer.type);
        demand(!buffer.shape.empty() && buffer.type.size > 0 &&
                   buffer.count <= largestBuffer / buffer.type.size,
               "a buffer has no shape");
        columnsOf(buffer.type);
    }
}

void validateReply(const Resolved& resolved)
{
    for (const ResolvedValue& value : resolved.values) {
        validateType(value.type);
        columnsOf(value.type);
        const std::uint64_t size = product({product(value.shape), value.type.size});
        demand(size > 0 && size <= largestBuffer &&
                   (value.bytes.size() == size || (value.bytes.empty() && !value.shape.empty())) &&
                   (value.expected.size() == size || value.expected.empty()),
               "a value of another size than its type");
    }
}

void confinePlaces(RunResult& result, const Experiment& experiment, const std::vector<std::string>& sources)
{
    std::vector<std::string> files = sources;
    files.insert(files.end(), {experiment.path, experiment.python});
    std::ranges::copy(experiment.sources, std::back_inserter(files));
    for (const LaunchSpec& reference : experiment.references)
        std::ranges::copy(reference.sources, std::back_inserter(files));
    for (Diagnostic& diagnostic : result.diagnostics)
        confinePlace(diagnostic, files);
    if (result.error)
        confinePlace(*result.error, files);
}

Error confined(Error error)
{
    if (!isUpTo(error.cause, Cause::Cancelled))
        error.cause = Cause::Driver;
    confinePlace(error, {});
    return error;
}

bool namesDataFile(const Experiment& experiment, const std::string& name)
{
    const auto inLaunch = [&](const LaunchSpec& launch) { return holdsFileKey(launch.args, name); };
    return holdsFileKey(experiment.args, name) || std::ranges::any_of(experiment.launches, inLaunch) ||
           std::ranges::any_of(experiment.references, inLaunch);
}

} // namespace ks
