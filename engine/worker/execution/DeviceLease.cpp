#include "engine/worker/execution/DeviceLease.h"

#include "engine/common/base/Clock.h"

#include <algorithm>

namespace ks {
namespace {

/// After a stop, a kernel gets this long to end before its process is killed.
constexpr double kernelGrace = 0.1;
constexpr double transferLimit = 120;

} // namespace

DeviceLease::DeviceLease(std::shared_ptr<DriverProcess> process, const Execute& request, Programs& programs,
                         Call& call, DeviceStore* store)
    : m_process(std::move(process)),
      m_request(request),
      m_programs(programs),
      m_call(call),
      m_stage{request.site.address}
{
    if (store)
        m_arrays.emplace(*store, m_process, request.site, programs, call);
}

Kernel DeviceLease::describe(const BuiltKernel& built)
{
    auto stored = m_programs.find(built.program);
    if (!stored || !stored->described)
        stored = m_programs.load(built.program, site(), *m_process, m_call);
    if (std::ranges::count(m_stage.programs, built.program) == 0)
        m_stage.programs.push_back(built.program);
    Kernel kernel = built.kernel;
    if (const auto found = std::ranges::find(stored->build.kernels, kernel.symbol, &Kernel::symbol);
        found != stored->build.kernels.end())
        kernel.resources = found->resources;
    return kernel;
}

void DeviceLease::add(const BufferLayout& buffer, const ArrayPointer& source)
{
    if (std::ranges::count(m_stage.buffers, buffer.key, &BufferLayout::key) > 0)
        return;
    m_stage.buffers.push_back(buffer);
    if (!buffer.source.empty())
        m_sources.emplace(buffer.name, source);
}

double DeviceLease::stage()
{
    const Stopwatch placing;
    for (const auto& [name, source] : m_sources)
        m_arrays->place(source, name);
    const double placed = m_sources.empty() ? 0 : placing.nanoseconds();
    Staged staged;
    try {
        staged = m_process->call(m_stage, {m_call.stop(), {"uploading", transferLimit}, 1});
    } catch (const Failure& failure) {
        if (m_arrays)
            m_arrays->noteFailure(failure.error());
        throw;
    }
    for (const std::string& program : staged.missingPrograms)
        m_programs.load(program, site(), *m_process, m_call);
    return placed + staged.uploadTime;
}

void DeviceLease::noteKernels()
{
    m_hasUncheckedGuards = true;
    if (m_arrays)
        m_arrays->doubtAll();
}

Performed DeviceLease::perform(Perform request)
{
    request.address = site().address;
    request.limit = m_request.timeout;
    noteKernels();
    Performed performed =
        m_process->call(request, {m_call.stop(), {"restoring the buffers", transferLimit}, kernelGrace});
    m_hasUncheckedGuards = !performed.damage.empty();
    return performed;
}

Samples DeviceLease::takeSamples(TakeSamples request)
{
    request.address = site().address;
    noteKernels();
    const double executions =
        static_cast<double>(request.sequences.size()) * (1 + (request.warmUp > 0) + 2 * request.backToBack);
    // The margin is for restoring buffers, and for loading the kernels that time and flush.
    return m_process->call(request, {m_call.stop(),
                                     {"timing the kernel", executions * m_request.timeout + 10, Cause::Fault},
                                     kernelGrace});
}

} // namespace ks
