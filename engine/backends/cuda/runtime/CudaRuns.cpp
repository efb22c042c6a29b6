#include "engine/backends/cuda/runtime/CudaArguments.h"
#include "engine/backends/cuda/runtime/CudaContext.h"
#include "engine/backends/cuda/runtime/CudaMemory.h"
#include "engine/backends/cuda/runtime/CudaServices.h"
#include "engine/backends/cuda/runtime/CudaTimer.h"
#include "engine/backends/cuda/runtime/CuptiCounters.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"
#include "engine/common/plan/Shape.h"

namespace ks {
namespace {

[[noreturn]] void reportFault(int code)
{
    if (code == cu::AssertionFailed)
        fail(Cause::Fault, "an assertion failed in the kernel");
    if (code == cu::LaunchTimeout)
        fail(Cause::Fault, concat("the kernel was ended by ", watchdogAdvice));
    const char* hint =
        code == cu::IllegalAddress ? "; it used a null or wild pointer, or an index far out of bounds" : "";
    fail(Cause::Fault, concat("the kernel faulted: ", describeCudaError(code), hint));
}

class CudaRuntime : public Runtime {
public:
    explicit CudaRuntime(const DeviceAddress& address)
        : m_context(address.device), m_timer(m_context.device())
    {
    }

    Build load(const LoadProgram& request) override
    {
        CudaProgram program(m_context.device(), request.program.content, request.variables);
        Build build = program.build();
        m_programs.erase(request.program.key);
        if (build.succeeded)
            m_programs.emplace(request.program.key, std::move(program));
        return build;
    }

    void unload(const std::string& key) override { m_programs.erase(key); }
    std::unique_ptr<DeviceBuffer> allocate(const BufferLayout& layout, bool guards) override
    {
        m_arguments.trim();
        return std::make_unique<CudaMemory>(layout, guards);
    }
    void resetVariables(const std::string& key) override { program(key).resetVariables(); }

    void assign(const Assignment& assignment, const Buffers& buffers) override
    {
        program(assignment.program).assign(assignment.symbol, m_arguments.bytesOf(assignment.value, buffers));
    }

    void flushCache() override { m_timer.flushCache(); }

    void enqueue(const Launch& launch, const Buffers& buffers, Pace pace) override
    {
        cu::Object function = program(launch.program).function(launch.symbol);
        if (pace == Pace::First)
            prepare(function, launch);
        std::vector<Bytes> values;
        for (const Argument& argument : launch.arguments)
            values.push_back(m_arguments.bytesOf(argument, buffers));
        std::vector<void*> parameters;
        for (Bytes& value : values)
            parameters.push_back(value.data());
        m_timer.time([&] { check(start(function, launch, parameters.data()), launch); }, pace == Pace::Timed);
    }

    bool isPreparing() override { return false; }

    std::vector<double> collect() override
    {
        auto [code, times] = m_timer.collect();
        if (code != 0)
            reportFault(code);
        return times;
    }

    void readCounters(const ReadCounters& request, const Replay& replay, HardwareCounts& counts) override
    {
        counts = readCupti(m_context, request, replay);
    }

    std::string timingMethod() const override { return m_timer.method(); }
    double timerOverhead() const override { return m_timer.overhead(); }
    double timerResolution() const override { return CudaTimer::resolution; }

private:
    CudaProgram& program(const std::string& key)
    {
        const auto found = m_programs.find(key);
        if (found == m_programs.end())
            fail(Cause::Driver, "the driver's process was replaced in the middle of the run");
        return found->second;
    }

    void prepare(cu::Object function, const Launch& launch) const
    {
        const CudaApi& api = cuda();
        // Static and dynamic shared memory together pass 48 KiB only on request.
        if (int allowed = 0; api.functionAttribute(&allowed, cu::MostDynamicShared, function) == 0 &&
                             launch.sharedBytes > static_cast<std::uint64_t>(allowed))
            checkCuda(api.setFunctionAttribute(function, cu::MostDynamicShared,
                                               static_cast<int>(launch.sharedBytes)),
                      concat("asking for ", sizeText(launch.sharedBytes), " of shared memory"), Cause::Usage);
        if (product(launch.shape.cluster) > 8)
            api.setFunctionAttribute(function, cu::LargeClusters, 1);
        if (!launch.cooperative)
            return;
        const std::uint64_t threads = product(launch.shape.local),
                            blocks = product(launch.shape.global) / threads;
        int each = 0;
        checkCuda(api.activeBlocks(&each, function, static_cast<int>(threads), launch.sharedBytes),
                  "asking for the occupancy");
        if (const int most = each * cudaAttribute(m_context.device(), cu::Multiprocessors);
            blocks > static_cast<std::uint64_t>(most))
            fail(Cause::Usage, concat("a cooperative launch needs all its ", blocks,
                                      " blocks on the device at once, but at most ", most,
                                      " fit; try grid = \"", each, " * compute_units\""));
    }

    static int start(cu::Object function, const Launch& launch, void** parameters)
    {
        const LaunchShape& shape = launch.shape;
        cu::LaunchAttribute attributes[] = {{cu::LaunchCluster, {1, 1, 1}},
                                            {cu::LaunchCooperative, {launch.cooperative}}};
        cu::LaunchConfig config{{1, 1, 1}, {1, 1, 1},  static_cast<unsigned>(launch.sharedBytes),
                                nullptr,   attributes, 2};
        for (std::size_t axis = 0; axis < shape.global.size(); ++axis) {
            config.grid[axis] = static_cast<unsigned>(shape.global[axis] / shape.local[axis]);
            config.block[axis] = static_cast<unsigned>(shape.local[axis]);
            attributes[0].value[axis] =
                shape.cluster.empty() ? 1 : static_cast<unsigned>(shape.cluster[axis]);
        }
        const unsigned *grid = config.grid, *block = config.block;
        if (!shape.cluster.empty())
            return cuda().launchConfigured(&config, function, parameters, nullptr);
        if (launch.cooperative)
            return cuda().launchCooperative(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                            config.sharedBytes, nullptr, parameters);
        return cuda().launch(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                             config.sharedBytes, nullptr, parameters, nullptr);
    }

    static void check(int code, const Launch& launch)
    {
        if (code == 0)
            return;
        if (code == cu::InvalidClusterSize)
            fail(Cause::Usage,
                 concat("the cluster size does not suit '", launch.name,
                        "': it must divide the grid, match any __cluster_dims__, and fit the device"));
        if (code == cu::OutOfResources || code == cu::InvalidValue || code == cu::OutOfMemory)
            fail(Cause::Usage, concat("the device cannot launch '", launch.name, "' in blocks of ",
                                      shapeText(launch.shape.local), ": ", describeCudaError(code)));
        reportFault(code); // an earlier launch's
    }

    PrimaryContext m_context;
    std::map<std::string, CudaProgram> m_programs;
    CudaArguments m_arguments;
    CudaTimer m_timer;
};

} // namespace

void serveCudaRuns(Server& server)
{
    serveRuntimes(server,
                  [](const DeviceAddress& address) { return std::make_unique<CudaRuntime>(address); });
}

} // namespace ks
