// Reads the property tables from one OpenCL driver.
#include "engine/backends/opencl/runtime/OpenClApi.h"
#include "engine/backends/opencl/runtime/OpenClDetails.h"
#include "engine/backends/opencl/runtime/OpenClServices.h"
#include "engine/common/base/Text.h"
#include "engine/common/device/PropertyDecoding.h"
#include "engine/common/system/SharedLibrary.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace ks {
namespace {

using Query = std::function<cl_int(cl_uint id, std::size_t room, void* value, std::size_t* size)>;

constexpr std::size_t longestAnswer = 1 << 20;

Bytes ask(const Query& query, cl_uint id)
{
    std::size_t size = 0;
    if (const cl_int code = query(id, 0, nullptr, &size))
        fail(Cause::Driver, concat("the driver answered ", openClErrorName(code)));
    if (size > longestAnswer)
        fail(Cause::Driver, concat("the driver claims an answer of ", size, " bytes"));
    if (size == 0)
        return {};
    // Room to spare, for drivers that write more than they announce.
    Bytes answer(size + 1024);
    if (const cl_int code = query(id, size, answer.data(), nullptr))
        fail(Cause::Driver, concat("the driver answered ", openClErrorName(code)));
    answer.resize(size);
    return answer;
}

class Reader {
public:
    Reader(const DescribeDriver& request, Call& call) : m_avoid(request.avoid), m_call(call) {}

    Platform platform(cl_platform_id handle, int index) const
    {
        Platform platform;
        read(openClPlatformProperties(), concat("platform ", index), platform,
             std::bind_front(openCl().clGetPlatformInfo, handle));
        platform.name = nameIn(platform.properties, "CL_PLATFORM_NAME", "Unnamed platform");
        std::vector<cl_device_id> devices;
        try {
            enter(concat("listing the devices of platform ", index), "devices");
            devices = openClDevices(handle);
        } catch (const Failure& failure) {
            platform.error = failure.error().message;
        }
        for (cl_device_id device : devices) {
            Device& described = platform.devices.emplace_back();
            described.address = {{}, index, static_cast<int>(platform.devices.size()) - 1};
            read(openClDeviceProperties(),
                 concat("device ", described.address.device, index ? concat(" of platform ", index) : ""),
                 described, std::bind_front(openCl().clGetDeviceInfo, device));
            described.name = nameIn(described.properties, "CL_DEVICE_NAME", "Unnamed device");
            described.type = openClDeviceType(described.properties);
        }
        return platform;
    }

private:
    static std::string nameIn(const Json& properties, const char* key, const char* fallback)
    {
        const std::string name(trimmed(textIn(properties, key)));
        return name.empty() ? fallback : name;
    }

    void enter(const std::string& phase, std::string_view key) const
    {
        for (const std::string& avoided : {phase, std::string(key)}) {
            if (const auto why = m_avoid.find(avoided); why != m_avoid.end())
                fail(Cause::Driver, why->second);
        }
        m_call.enter({.name = phase, .query = std::string(key)});
    }

    template <class Subject>
    void read(PropertyTable table, const std::string& whose, Subject& subject, const Query& query) const
    {
        // Queries with no precondition come first, because their answers decide which others are allowed.
        for (const bool basic : {true, false}) {
            for (const Property& property : table) {
                if (property.form == PropertyForm::Special || property.needs.empty() != basic ||
                    !mayQuery(property, subject.properties))
                    continue;
                try {
                    enter(concat("reading ", property.key, " of ", whose), property.key);
                    Json value = decodeProperty(property, ask(query, property.id));
                    subject.properties[property.key] = std::move(value);
                } catch (const Failure& failure) {
                    subject.errors[std::string(property.key)] = failure.error().message;
                }
            }
        }
    }

    const std::map<std::string, std::string>& m_avoid;
    Call& m_call;
};

void describeLoader(Json& host)
{
    host["opencl_loaded"] = true;
    using LoaderQuery = cl_int (*)(cl_uint, std::size_t, void*, std::size_t*);
    const auto lookUp = openCl().clGetExtensionFunctionAddress;
    const auto query = lookUp ? reinterpret_cast<LoaderQuery>(lookUp("clGetICDLoaderInfoOCLICD")) : nullptr;
    for (const Property& property : hostProperties()) {
        char text[256] = {};
        if (query && property.key.starts_with("CL_ICDL_") &&
            query(property.id, sizeof text - 1, text, nullptr) == CL_SUCCESS)
            host[property.key] = cleanText(text);
    }
}

DriverAnswer describeDriver(const DescribeDriver& request, Call& call)
{
    DriverAnswer answer;
    try {
        openCl();
    } catch (const LoadFailure& failure) {
        answer.host["opencl_loaded"] = false;
        answer.hostErrors["opencl_loaded"] = failure.reason;
        return answer;
    }
    const std::vector<cl_platform_id> handles = openClPlatforms();
    describeLoader(answer.host);
    // The loader keeps quiet about a library that it cannot load, so we try it too.
    const char* name = std::getenv("OCL_ICD_FILENAMES");
    const SharedLibrary library({name ? name : ""});
    std::error_code ignored;
    answer.path = std::filesystem::canonical(library.path(), ignored).string();
    if (handles.empty() && library)
        answer.platforms.push_back({.error = "the driver loads, but offers no platform",
                                    .failure = {DriverFailure::Kind::NoPlatform}});
    else if (handles.empty())
        answer.platforms.push_back({.error = "the driver cannot be loaded: " + library.error(),
                                    .failure = {DriverFailure::Kind::Unloadable, 0, library.error()}});
    const Reader reader(request, call);
    for (cl_platform_id handle : handles)
        answer.platforms.push_back(reader.platform(handle, static_cast<int>(answer.platforms.size())));
    return answer;
}

} // namespace

void serveOpenClQueries(Server& server)
{
    server.on<DescribeDriver>(describeDriver);
    server.on<DescribeDetails>(describeOpenClDetails);
    server.on<TryDevice>(tryOpenClDevice);
}

} // namespace ks
