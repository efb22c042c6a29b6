#include "engine/backends/opencl/runtime/OpenClMemory.h"
#include "engine/backends/opencl/runtime/OpenClProgram.h"
#include "engine/backends/opencl/runtime/OpenClServices.h"
#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/Shape.h"
#include "engine/common/system/ThisProcess.h"
#include "engine/common/timing/Statistics.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace ks {
namespace {

constexpr int emptyKernelSamples = 51;

/// Reading leaves the cache full of clean lines; writing would make the timed kernel pay to evict them.
constexpr std::string_view flushSource = R"(
__kernel void flush(__global uint4* data) { uint4 v = data[get_global_id(0)]; if (v.x + v.y + v.z + v.w == 1) data[0] = v; })";

/// Left to the scheduler, PoCL's threads often wake on one core, and a short kernel then takes twice as long.
/// PoCL pins thread k to core k, so that is asked for only where every core is ours. It reads this as it
/// starts.
void pinPoclThreads()
{
    if (mayUseAllCores())
        setenv("POCL_AFFINITY", "1", 0);
}

class OpenClRuntime : public Runtime {
public:
    explicit OpenClRuntime(const DeviceAddress& address) : m_device(openClDevice(address))
    {
        cl_int code = CL_SUCCESS;
        m_context = ClContext(m_cl.clCreateContext(nullptr, 1, &m_device, nullptr, nullptr, &code));
        checkOpenCl(code, "creating a context");
        m_queue =
            ClQueue(m_cl.clCreateCommandQueue(m_context.get(), m_device, CL_QUEUE_PROFILING_ENABLE, &code));
        checkOpenCl(code, "creating a queue");
        m_compilesAtLaunch = contains(lowered(deviceText(m_device, CL_DEVICE_VERSION)), "pocl");
        m_isNvidia = number<cl_uint>(CL_DEVICE_VENDOR_ID) == 0x10de && !m_compilesAtLaunch;
    }

    Build load(const LoadProgram& request) override
    {
        OpenClProgram program(m_context.get(), m_device, request.program);
        Build build = program.build();
        if (build.succeeded && request.wantBinary)
            build.binary = program.binary();
        if (build.succeeded)
            m_programs.insert_or_assign(request.program.key, std::move(program));
        return build;
    }

    void unload(const std::string& key) override { m_programs.erase(key); }

    std::unique_ptr<DeviceBuffer> allocate(const BufferLayout& layout, bool guards) override
    {
        return std::make_unique<OpenClMemory>(m_context.get(), m_queue.get(), layout, guards);
    }

    // OpenCL gives a host no access to a program's variables.
    void resetVariables(const std::string&) override {}
    void assign(const Assignment&, const Buffers&) override
    {
        fail(Cause::Usage, "only CUDA variables can be set");
    }

    void flushCache() override
    {
        // NVIDIA reports its first-level caches here, so a generous minimum stands in for the size of the L2
        // cache.
        const std::size_t bytes =
            std::min(std::max<cl_ulong>(2 * number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 128 << 20),
                     number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) / 8) /
            4096 * 4096;
        if (!m_flusher) {
            m_flushed = std::make_unique<OpenClMemory>(m_context.get(), m_queue.get(),
                                                       BufferLayout{"", "the cache flush", bytes}, false);
            m_flushed->upload(Bytes(bytes));
            m_flusher.emplace(m_context.get(), m_device, Program{.content = toBytes(flushSource)});
        }
        cl_kernel kernel = m_flusher->kernel("flush");
        const std::size_t items = bytes / 16;
        m_cl.clSetKernelArg(kernel, 0, sizeof(cl_mem), &m_flushed->handle());
        checkOpenCl(m_cl.clEnqueueNDRangeKernel(m_queue.get(), kernel, 1, nullptr, &items, nullptr, 0,
                                                nullptr, nullptr),
                    "flushing the cache");
    }

    void enqueue(const Launch& launch, const Buffers& buffers, Pace pace) override
    {
        if (m_events.empty())
            m_overhead = pace == Pace::Timed && m_isNvidia && !usesHostClock()
                             ? std::max(emptyKernelTime() - usualEmptyKernel, 0.0)
                             : 0;
        const auto program = m_programs.find(launch.program);
        if (program == m_programs.end())
            fail(Cause::Driver, "the driver's process was replaced in the middle of the run");
        cl_kernel kernel = program->second.kernel(launch.symbol);
        for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
            if (const cl_int code = setArgument(kernel, index, launch.arguments[index], buffers))
                fail(Cause::Usage, concat("the driver refuses argument ", index + 1, " of '", launch.name,
                                          "': ", openClErrorName(code)));
        }
        if (m_events.empty())
            m_host = {};
        const LaunchShape& shape = launch.shape;
        ClEvent event;
        const cl_int code =
            m_cl.clEnqueueNDRangeKernel(m_queue.get(), kernel, static_cast<cl_uint>(shape.global.size()),
                                        shape.offset.empty() ? nullptr : shape.offset.data(),
                                        shape.global.data(), shape.local.data(), 0, nullptr, event.receive());
        if (code != CL_SUCCESS) {
            m_cl.clFinish(m_queue.get());
            m_events.clear();
            if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES)
                fail(Cause::Usage,
                     concat("groups of ", shapeText(shape.local),
                            " need more registers or local memory than the device has for '", launch.name,
                            "'; try a smaller local size (", openClErrorName(code), ")"));
            checkOpenCl(code, concat("launching '", launch.name, "'"));
        }
        m_events.push_back(std::move(event));
    }

    /// NVIDIA's driver blocks there for a kernel that calls printf.
    bool waitsInEnqueue() const override { return m_isNvidia; }

    /// PoCL compiles for each new local size after the launch is queued, and only then calls it running.
    bool isPreparing() override
    {
        const auto has = [&](auto test) {
            return std::ranges::any_of(m_events, [&](const ClEvent& event) { return test(statusOf(event)); });
        };
        return m_compilesAtLaunch && m_cl.clFlush(m_queue.get()) == CL_SUCCESS &&
               has([](cl_int status) { return status > CL_RUNNING; }) &&
               !has([](cl_int status) { return status == CL_RUNNING || status < 0; });
    }

    std::vector<double> collect() override
    {
        cl_int code = m_cl.clFinish(m_queue.get());
        const double hostTime = m_host.nanoseconds() / static_cast<double>(m_events.size());
        std::vector<double> times;
        for (const ClEvent& event : std::exchange(m_events, {})) {
            code = code != CL_SUCCESS ? code : std::min(statusOf(event), CL_SUCCESS);
            const std::optional<double> known = durationOf(event);
            m_badEvents = usesHostClock() ? m_badEvents : known ? 0 : m_badEvents + 1;
            times.push_back(usesHostClock() ? hostTime
                            : known         ? std::max(*known - m_overhead, 1.0)
                                            : std::nan(""));
        }
        m_samplers.clear();
        // OpenCL has no code for it, so the time must tell.
        constexpr cl_device_info hasWatchdog = 0x4005;
        const bool mayBeReset = m_isNvidia ? number<cl_bool>(hasWatchdog) != 0
                                           : number<cl_device_type>(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
        if (code != CL_SUCCESS && mayBeReset && m_host.seconds() > 2)
            fail(Cause::Fault, concat("the kernel failed after ", fixedText(m_host.seconds(), 0), " s (",
                                      openClErrorName(code), "), perhaps through ", watchdogAdvice));
        if (code != CL_SUCCESS)
            fail(Cause::Fault, concat("the kernel faulted on the device, most likely through a null or wild "
                                      "pointer or an index far out of bounds (",
                                      openClErrorName(code), ")"));
        return times;
    }

    std::string timingMethod() const override
    {
        return usesHostClock() ? "the host's clock, launch overhead included, because the driver's profiling "
                                 "events are invalid"
               : m_overhead > 0 ? "OpenCL profiling events, less what the events add to the kernel's duration"
                                : "OpenCL profiling events";
    }

    double timerOverhead() const override { return m_overhead; }

    std::optional<double> emptyLaunchTime() override
    {
        return m_overhead == 0 && emptyKernelTime() > 0 ? m_emptyKernel : std::nullopt;
    }

    double timerResolution() const override
    {
        return static_cast<double>(number<std::size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION));
    }

private:
    template <class T>
    T number(cl_device_info property) const
    {
        T value = 0;
        m_cl.clGetDeviceInfo(m_device, property, sizeof value, &value, nullptr);
        return value;
    }

    std::optional<double> durationOf(const ClEvent& event) const
    {
        cl_ulong start = 0, end = 0;
        const auto read = [&](cl_profiling_info what, cl_ulong& value) {
            return m_cl.clGetEventProfilingInfo(event.get(), what, sizeof value, &value, nullptr) ==
                   CL_SUCCESS;
        };
        return read(CL_PROFILING_COMMAND_START, start) && read(CL_PROFILING_COMMAND_END, end) &&
                       end >= start && end > 0
                   ? std::optional(static_cast<double>(end - start))
                   : std::nullopt;
    }

    /// 0 if it cannot be measured.
    double emptyKernelTime()
    {
        if (m_emptyKernel)
            return *m_emptyKernel;
        // On NVIDIA's driver, a kernel with no parameter would take a second build.
        const OpenClProgram program(m_context.get(), m_device,
                                    Program{.content = toBytes("__kernel void empty(uint unused) {}")});
        std::vector<double> times;
        for (int sample = 0; sample < emptyKernelSamples && !program.build().kernels.empty(); ++sample) {
            const std::size_t one = 1;
            const cl_uint unused = 0;
            cl_kernel kernel = program.kernel("empty");
            ClEvent event;
            if (m_cl.clSetKernelArg(kernel, 0, sizeof unused, &unused) != CL_SUCCESS ||
                m_cl.clEnqueueNDRangeKernel(m_queue.get(), kernel, 1, nullptr, &one, &one, 0, nullptr,
                                            event.receive()) != CL_SUCCESS ||
                m_cl.clFinish(m_queue.get()) != CL_SUCCESS)
                break;
            if (const std::optional<double> time = durationOf(event))
                times.push_back(*time);
        }
        return *(m_emptyKernel = median(times));
    }

    bool usesHostClock() const { return m_badEvents >= 3; }

    cl_int statusOf(const ClEvent& event) const
    {
        cl_int status = CL_COMPLETE;
        m_cl.clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
        return status;
    }

    cl_int setArgument(cl_kernel kernel, cl_uint index, const Argument& argument, const Buffers& buffers)
    {
        if (const auto* value = std::get_if<ValueArgument>(&argument))
            return m_cl.clSetKernelArg(kernel, index, value->bytes.size(), value->bytes.data());
        if (const auto* local = std::get_if<LocalArgument>(&argument))
            return m_cl.clSetKernelArg(kernel, index, local->bytes, nullptr);
        if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
            cl_mem memory = buffer->buffer.empty()
                                ? nullptr
                                : static_cast<OpenClMemory&>(buffers(buffer->buffer)).from(buffer->start);
            return m_cl.clSetKernelArg(kernel, index, sizeof(cl_mem), &memory);
        }
        constexpr std::array<cl_addressing_mode, 5> modes = {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                             CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                             CL_ADDRESS_MIRRORED_REPEAT};
        const auto& sampler = std::get<Sampler>(argument);
        cl_int code = CL_SUCCESS;
        m_samplers.emplace_back(m_cl.clCreateSampler(
            m_context.get(), sampler.normalized, modes.at(static_cast<std::size_t>(sampler.address)),
            sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &code));
        return code != CL_SUCCESS
                   ? code
                   : m_cl.clSetKernelArg(kernel, index, sizeof(cl_sampler), &m_samplers.back().get());
    }

    const OpenClApi& m_cl = openCl();
    cl_device_id m_device;
    ClContext m_context;
    ClQueue m_queue;
    std::map<std::string, OpenClProgram> m_programs;
    std::optional<OpenClProgram> m_flusher;
    std::unique_ptr<OpenClMemory> m_flushed;
    std::vector<ClEvent> m_events;
    std::vector<ClSampler> m_samplers;
    Stopwatch m_host;
    int m_badEvents = 0; ///< In a row.
    bool m_compilesAtLaunch = false, m_isNvidia = false;
    std::optional<double> m_emptyKernel;
    double m_overhead = 0; ///< Of the launches that are queued, or were last.
};

} // namespace

void serveOpenClRuns(Server& server)
{
    serveRuntimes(server, [](const DeviceAddress& address) {
        pinPoclThreads();
        return std::make_unique<OpenClRuntime>(address);
    });
}

} // namespace ks
