#include "engine/worker/run/Checking.h"

#include "engine/core/Text.h"
#include "engine/core/Units.h"
#include "engine/core/run/Shape.h"
#include "engine/drivers/cuda/NvrtcApi.h"
#include "engine/system/Paths.h"
#include "engine/system/ScratchFolder.h"

#include <filesystem>

namespace ks {
namespace {

/// Oclgrind runs some tens of thousands of work-items a second, and tracks races in 50 times the buffers'
/// memory.
constexpr std::uint64_t mostItemsInFull = 20'000, mostTrackedBytes = 64 << 20;
constexpr double secondsInFull = 3;

class Checker {
public:
    Checker(const Execute& request, Programs& programs, DataStores& stores, const DataFiles& files,
            Call& call)
        : m_request(request), m_programs(programs), m_stores(stores), m_files(files), m_call(call)
    {
    }

    Checked withOclgrind()
    {
        // Only planned, to learn the launch's size.
        DeviceLease plain(m_programs.runner(m_request.site), m_request, m_programs, m_call);
        Execution planned(m_request.runs.at(0), m_request, plain, m_stores, m_files, m_call);
        planned.prepare();
        std::uint64_t items = 0;
        for (const LaunchResult& launch : planned.result().launches)
            items += product(launch.global);
        std::uint64_t bytes = 0;
        for (const RunData::Buffer& buffer : planned.buffers())
            bytes += buffer.bytes();
        const bool tracks = bytes <= mostTrackedBytes;

        bool quick = items > mostItemsInFull;
        if (!quick)
            runInOclgrind(false, tracks);
        if ((quick = quick || m_checked.result.status == RunStatus::Timeout))
            runInOclgrind(true, tracks);
        m_checked.coverage =
            concat("Oclgrind looked for bad accesses", tracks ? ", races, uninitialised values" : "",
                   " and divergent barriers in ",
                   quick ? "the first and the last group of each launch"
                         : concat("all ", groupedText(items), " work-items"),
                   tracks ? "" : "; with buffers of up to 64 MiB it looks for races too");
        return m_checked;
    }

    Checked withSanitizer()
    {
        std::vector<std::string> tools;
        // After a bad access, the other tools would only fault as well.
        for (const char* tool : {"memcheck", "synccheck", "racecheck", "initcheck"}) {
            const std::string log = m_folder.path(tool);
            run({{findChecker(Backend::Cuda), "--tool", tool, "--log-file", log, "--print-limit", "200",
                  "--show-backtrace", "no", "--report-api-errors", "no", "--padding", "4096"}},
                m_request.timeout);
            m_checked.log += m_folder.read(tool);
            tools.emplace_back(tool);
            if (m_checked.result.status == RunStatus::Timeout || contains(m_checked.log, "= Invalid "))
                break;
        }
        m_checked.coverage = concat("compute-sanitizer ran ", join(tools, ", "),
                                    " over the whole launch; it sees races in shared memory only");
        return m_checked;
    }

private:
    void runInOclgrind(bool quick, bool tracks)
    {
        const DeviceLimits& limits = m_request.site.limits;
        const auto flag = [](bool on) { return on ? std::optional<std::string>("1") : std::nullopt; };
        // Optimised, it misses divergent barriers and accuses the padding of structs.
        run({{},
             {{"OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable"},
              {"OCLGRIND_LOG", m_folder.path("log")},
              {"OCLGRIND_QUICK", flag(quick)},
              {"OCLGRIND_DATA_RACES", flag(tracks)},
              {"OCLGRIND_UNINITIALIZED", flag(tracks)},
              {"OCLGRIND_MAX_ERRORS", "5000"},
              {"OCLGRIND_GLOBAL_MEM_SIZE", "4000000000"},
              {"OCLGRIND_LOCAL_MEM_SIZE", concat(std::max<std::uint64_t>(limits.localMemory, 32768))},
              {"OCLGRIND_MAX_WGSIZE", concat(std::max<std::uint64_t>(limits.maxGroupSize, 1024))}}},
            quick ? 6 * m_request.timeout : std::min(m_request.timeout, secondsInFull));
        m_checked.log += m_folder.read("log");
    }

    /// The process is new and gets its buffers before its program, so Oclgrind numbers them from 1 in order.
    void run(DriverProcess::Wrapping wrapping, double timeout)
    {
        Execute request = m_request;
        request.timeout = timeout;
        const auto process =
            std::make_shared<DriverProcess>(request.site.address.driver, std::move(wrapping));
        DeviceLease device(process, request, m_programs, m_call);
        device.dropGuards();
        Execution execution(request.runs.at(0), request, device, m_stores, m_files, m_call);
        execution.attempt([&] { execution.prepare(); });
        execution.attempt([&] { execution.execute(); });
        m_checked.result = execution.result();
        m_checked.buffers.clear();
        for (const RunData::Buffer& buffer : execution.buffers()) {
            if (buffer.spec.taken)
                m_checked.buffers.push_back({buffer.spec.name, buffer.spec.type.size, buffer.count});
        }
        process->replace(5); // the sanitizer writes the last of its log as it exits
        m_call.checkStop();
    }

    const Execute& m_request;
    Programs& m_programs;
    DataStores& m_stores;
    const DataFiles& m_files;
    Call& m_call;
    ScratchFolder m_folder;
    Checked m_checked;
};

} // namespace

std::string findChecker(Backend backend)
{
    if (backend == Backend::Cuda) {
        std::string sanitizer = findCudaTool("compute-sanitizer");
        if (sanitizer.empty())
            fail(Cause::NoDevice, "checking CUDA needs compute-sanitizer; install the CUDA toolkit, or "
                                  "conda-forge's cuda-sanitizer-api");
        return sanitizer;
    }
    const std::string prefix = std::filesystem::path(findProgram("oclgrind")).parent_path().parent_path();
    for (const char* folder : {"/lib/oclgrind/", "/lib/", "/lib64/"}) {
        if (std::string library = concat(prefix, folder, "liboclgrind-rt-icd.so");
            !prefix.empty() && std::filesystem::exists(library))
            return library;
    }
    fail(Cause::NoDevice,
         "checking OpenCL needs Oclgrind; install it, on Debian with 'sudo apt-get install oclgrind'");
}

Checked checkRun(const Execute& request, Programs& programs, DataStores& stores, const DataFiles& files,
                 Call& call)
{
    Checker checker(request, programs, stores, files, call);
    return request.site.limits.backend == Backend::Cuda ? checker.withSanitizer() : checker.withOclgrind();
}

} // namespace ks
