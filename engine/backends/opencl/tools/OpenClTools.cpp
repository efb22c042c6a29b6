// What the worker does for OpenCL: it finds the drivers, disassembles, and checks kernels in Oclgrind.
#include "engine/backends/opencl/tools/RememberedMultiple.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/system/Paths.h"
#include "engine/worker/BackendTools.h"
#include "engine/worker/HostFacts.h"
#include "engine/worker/Surveyor.h"
#include "engine/worker/execution/Disassembly.h"

#include <filesystem>

namespace ks::backends::opencl {
namespace {

/// Oclgrind runs some tens of thousands of work-items a second, and tracks races in 50 times the buffers'
/// memory.
constexpr std::uint64_t maxItemsInFull = 20'000, maxTrackedBytes = 64 << 20;
constexpr double secondsInFull = 3;

/// PoCL packs a shared object for each kernel into its binary, and Intel's CPU runtime one object for all.
std::string hostAssembly(std::string_view binary, const std::stop_token& stop)
{
    std::string text;
    for (std::size_t at = 4; (at = binary.find(elfMagic, at)) != std::string_view::npos;
         at += elfMagic.size()) {
        text +=
            disassemble({findProgram("objdump"), "-d", "--no-show-raw-insn", "-j", ".text", "-j", ".ltext"},
                        binary.substr(at), "Install binutils to see the assembly.", stop);
    }
    return text;
}

/// Oclgrind takes what its image functions give for uninitialised.
bool usesImages(const CheckSession& session)
{
    return std::ranges::any_of(session.request.runs.at(0).launches, [](const BuiltKernel& built) {
        return std::ranges::count(built.kernel.parameters, Parameter::Kind::Image, &Parameter::kind) > 0;
    });
}

void runInOclgrind(CheckSession& session, bool quick, bool tracks)
{
    const DeviceLimits& limits = session.request.site.limits;
    const auto flag = [](bool on) { return on ? std::optional<std::string>("1") : std::nullopt; };
    // With optimisation, it misses divergent barriers and reports struct padding as uninitialised.
    session.run({{},
                 {{"OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable"},
                  {"OCLGRIND_LOG", session.folder.path("log")},
                  {"OCLGRIND_QUICK", flag(quick)},
                  {"OCLGRIND_DATA_RACES", flag(tracks)},
                  {"OCLGRIND_UNINITIALIZED", flag(tracks && !usesImages(session))},
                  {"OCLGRIND_MAX_ERRORS", "5000"},
                  {"OCLGRIND_GLOBAL_MEM_SIZE", "4000000000"},
                  {"OCLGRIND_LOCAL_MEM_SIZE", concat(std::max<std::uint64_t>(limits.localMemory, 32768))},
                  {"OCLGRIND_MAX_WGSIZE", concat(std::max<std::uint64_t>(limits.maxGroupSize, 1024))}}},
                quick ? 6 * session.request.timeout : std::min(session.request.timeout, secondsInFull));
    session.checked.log += session.folder.read("log");
    // What Oclgrind cannot simulate is no fault of the kernel, and nothing that it logs afterwards holds.
    std::string& log = session.checked.log;
    if (const std::size_t fatal = log.find("OCLGRIND FATAL ERROR"); fatal != std::string::npos) {
        const std::vector<std::string> lines = split(log.substr(fatal) + '\n', '\n');
        log.resize(fatal);
        session.checked.result.status = RunStatus::DriverError;
        session.checked.result.error = {
            Cause::Driver,
            concat("Oclgrind cannot simulate this kernel, so it was not checked (", lines[1], ")")};
    }
}

class Tools final : public BackendTools {
    Program ownProgram(const std::string& code, const DeviceLimits&) const override
    {
        return {.backend = Backend::OpenCl,
                .content = toBytes("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                   "#pragma OPENCL FP_CONTRACT OFF\n"
                                   "#define FLOATS_ARE_WHOLE 0\n" +
                                   code)};
    }

    std::vector<DriverId> drivers(Json& host) const override
    {
        std::vector<DriverId> found;
        for (const IcdRegistration& registration : registeredIcds()) {
            if (!registration.library.empty() &&
                std::ranges::count(found, registration.library, &DriverId::library) == 0)
                found.push_back({Backend::OpenCl, registration.library});
        }
        host["opencl_drivers"] = found.size();
        if (found.empty())
            found.push_back({Backend::OpenCl, noDriver});
        return found;
    }

    void addDetails(DriverAnswer& answer, DriverProcess& process, const SurveyMachine& survey,
                    const std::stop_token& stop) const override
    {
        bool hung = answer.hung; // A driver may cost one hang, and no more.
        for (Platform& platform : answer.platforms) {
            for (Device& device : platform.devices) {
                const auto has = [&](const char* key) {
                    return numberIn(device.properties, key).value_or(0) != 0;
                };
                const Release version = openClVersion(device);
                // A streaming survey does not wait for this compile, so it skips the cache.
                const RememberedMultiple remembered(answer.path, platform, device);
                const auto multiple = survey.stream ? std::nullopt : remembered.read();
                if (multiple)
                    device.properties[multipleKey] = *multiple;
                const DescribeDetails request{device.address, version, has("CL_DEVICE_IMAGE_SUPPORT"),
                                              !multiple && has("CL_DEVICE_COMPILER_AVAILABLE") &&
                                                  version >= Release{1, 1}};
                if (!request.images && !request.compiler)
                    continue;
                try {
                    if (hung)
                        fail(Cause::Driver, "not asked, since the driver hung before");
                    const Device details = process.call(request, {stop, {"loading", driverLimit(survey)}});
                    device.properties.update(details.properties);
                    device.errors.insert(details.errors.begin(), details.errors.end());
                    if (const auto found = numberIn(details.properties, multipleKey))
                        remembered.write(*found);
                } catch (const std::exception&) {
                    const std::string message = currentError().message;
                    if (request.compiler)
                        device.errors[multipleKey] = message;
                    if (request.images)
                        device.errors["CL_MEM_OBJECT_IMAGE2D"] = message;
                    if (!hung)
                        device.fatalErrors.push_back(message);
                    hung = hung || currentErrorIsHang();
                }
            }
        }
    }

    std::vector<GeneratedCode> generatedCode(const StoredProgram& stored,
                                             const std::stop_token& stop) const override
    {
        const std::string_view binary = asText(stored.build.binary);
        if (binary.empty())
            return {};
        if (auto text = asAssembly(binary))
            return {std::move(*text)};
        if (std::string assembly = hostAssembly(binary, stop); !assembly.empty())
            return {{"Assembly", std::move(assembly)}};
        return {
            {"Binary", concat("// The driver gives ", sizeText(binary.size()), " in a format of its own.")}};
    }

    std::optional<DriverId> findChecker() const override
    {
        const std::string prefix = std::filesystem::path(findProgram("oclgrind")).parent_path().parent_path();
        for (const char* folder : {"/lib/oclgrind/", "/lib/", "/lib64/"}) {
            if (const std::string library = concat(prefix, folder, "liboclgrind-rt-icd.so");
                !prefix.empty() && std::filesystem::exists(library))
                return DriverId{Backend::OpenCl, library};
        }
        fail(Cause::NoDevice,
             "finding races and uninitialised values in OpenCL needs Oclgrind (Debian 12: oclgrind)");
    }

    void check(CheckSession& session) const override
    {
        const auto [items, bytes] = session.size();
        const bool tracks = bytes <= maxTrackedBytes;

        bool quick = items > maxItemsInFull;
        if (!quick)
            runInOclgrind(session, false, tracks);
        if ((quick = quick || session.checked.result.status == RunStatus::Timeout))
            runInOclgrind(session, true, tracks);
        session.checked.coverage = concat(
            "Oclgrind looked for bad accesses", tracks ? ", races" : "",
            tracks && !usesImages(session) ? ", uninitialised values" : "", " and divergent barriers in ",
            quick ? "the first and the last group of each launch"
                  : concat("all ", groupedText(items), " work-items"),
            tracks ? "" : "; with buffers of up to 64 MiB it looks for races too");
    }
};

} // namespace

const BackendTools& tools()
{
    static const Tools row;
    return row;
}

} // namespace ks::backends::opencl
