#include "engine/client/jobs/trace/TraceSession.h"

#include "engine/client/jobs/trace/TracedProgram.h"
#include "engine/common/base/Text.h"
#include "engine/common/expression/Evaluator.h"
#include "engine/common/plan/Shape.h"

#include <algorithm>
#include <numeric>

namespace ks {
namespace {

ItemId threeSizes(const std::vector<std::uint64_t>& sizes)
{
    ItemId all = {1, 1, 1};
    for (std::size_t axis = 0; axis < sizes.size() && axis < all.size(); ++axis)
        all.at(axis) = std::max<std::uint64_t>(sizes[axis], 1);
    return all;
}

} // namespace

TraceSession::TraceSession(const Target& target, const Draft& draft, const RunOptions& options,
                           const RunResult& plain, const std::stop_token& stop)
    : m_plain(plain),
      m_run(target, draft, options, plain, stop),
      m_buffers(findBuffers(m_run.prepared().spec, target.device.address.backend()))
{
    for (const BufferResult& buffer : plain.buffers) {
        const auto spec = std::ranges::find(m_buffers, buffer.name, &BufferSpec::name);
        if (spec != m_buffers.end() && spec->isImage && buffer.changed)
            m_writtenImages.push_back(buffer.name);
    }
    std::erase_if(m_buffers, [](const BufferSpec& buffer) { return !buffer.launched || buffer.isImage; });
    std::uint64_t groupSize = 1;
    for (const LaunchResult& launch : plain.launches)
        groupSize = std::max(groupSize, product(launch.local));
    m_probed = tracedProgram(m_run.prepared().program, m_run.kernels(), m_buffers.size(), groupSize,
                             m_run.compiler());
}

LoggedRun TraceSession::execute(TraceSettings settings, std::uint64_t words, bool comparesOutputs) const
{
    settings[tracelog::Guards] = hasFaulted();
    LogRequest request{
        m_probed->program, {}, tracelog::recordsAt(m_buffers.size()) + words, {}, comparesOutputs};
    for (const std::uint64_t setting : settings)
        request.settings.push_back({concat("ulong(", static_cast<std::int64_t>(setting), ')')});
    for (const BufferSpec& buffer : m_buffers) {
        request.settings.push_back({concat(buffer.name, ".count * ", buffer.type.size)});
        request.buffers.push_back(buffer.name);
    }
    return m_run.execute(request);
}

ItemId TraceSession::offsetOf(std::size_t launch) const
{
    const RunSpec& spec = m_run.prepared().spec;
    const Value::List& stated = spec.experiment.launches.at(launch).offset;
    Names names(spec.experiment, spec.config, m_run.compiler().site().limits);
    ItemId offset{};
    for (std::size_t axis = 0; axis < stated.size(); ++axis)
        offset.at(axis) = evaluateCount(stated[axis], names.scope(), 0);
    return offset;
}

TraceSettings TraceSession::settingsFor(const WorkItem& item) const
{
    const LaunchResult& launch = m_plain.launches.at(item.launch);
    const ItemId global = threeSizes(launch.global), local = threeSizes(launch.local),
                 first = offsetOf(item.launch);
    ItemId last{};
    TraceSettings settings{};
    bool isInside = true;
    for (std::size_t axis = last.size(); axis-- > 0;) {
        const std::uint64_t id = item.id.at(axis) - first.at(axis), size = local.at(axis);
        last.at(axis) = first.at(axis) + global.at(axis) - 1;
        isInside = isInside && id < global.at(axis);
        settings[tracelog::Group] =
            settings[tracelog::Group] * ((global.at(axis) + size - 1) / size) + id / size;
        settings[tracelog::Item] = settings[tracelog::Item] * size + id % size;
    }
    if (!isInside)
        fail(Cause::Usage,
             concat("the launch of '", launch.kernel, "' has no such work-item; its global ids run from ",
                    describe(first, launch.global.size()), " to ", describe(last, launch.global.size())));
    if (item.iteration >= launch.passes && !hasFaulted())
        fail(Cause::Usage,
             concat("there is no iteration ", item.iteration, "; they run from 0 to ", launch.passes - 1));
    settings[tracelog::WantedLaunch] = item.iteration * m_plain.launches.size() + item.launch + 1;
    return settings;
}

WorkItem TraceSession::itemAt(std::uint64_t launchNumber, std::uint64_t group, std::uint64_t local) const
{
    WorkItem item{
        {}, (launchNumber - 1) % m_plain.launches.size(), (launchNumber - 1) / m_plain.launches.size()};
    const LaunchResult& launch = m_plain.launches[item.launch];
    const ItemId global = threeSizes(launch.global), sizes = threeSizes(launch.local);
    item.id = offsetOf(item.launch);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        const std::uint64_t size = sizes.at(axis), groups = (global.at(axis) + size - 1) / size;
        item.id.at(axis) += group % groups * size + local % size;
        group /= groups;
        local /= size;
    }
    return item;
}

Writer TraceSession::writerAt(LogWords words) const
{
    codec::expectShape(words[3] < m_probed->probes.size());
    const Probe& probe = m_probed->probes[words[3]];
    return {itemAt(words[0], words[1], words[2]),
            {m_run.prepared().program.source.files.at(probe.file), probe.line},
            words[4]};
}

std::size_t TraceSession::holderOf(const std::string& name, std::uint64_t iteration) const
{
    const Experiment& experiment = m_run.prepared().spec.experiment;
    const auto indexOf = [&](const std::string& wanted) {
        const Setting* entry = namedEntry(experiment, {wanted});
        return static_cast<std::size_t>(
            std::ranges::find(m_buffers, entry ? entry->name : wanted, &BufferSpec::name) -
            m_buffers.begin());
    };
    if (indexOf(name) == m_buffers.size()) {
        std::vector<std::string> names;
        std::ranges::transform(m_buffers, std::back_inserter(names), &BufferSpec::name);
        fail(Cause::Usage, std::ranges::count(m_plain.buffers, name, &BufferResult::name) > 0
                               ? concat("'", name,
                                        "' goes to no launch, or is not the one image that is written, so "
                                        "its writers cannot be found; choose a work-item by its id")
                               : concat("there is no buffer '", name, "'; there are ", join(names, ", ")));
    }
    std::vector<std::size_t> holders(m_buffers.size() + 1);
    std::iota(holders.begin(), holders.end(), 0);
    for (std::uint64_t pass = 0; experiment.loop && pass < iteration; ++pass) {
        for (const std::vector<std::string>& pair : experiment.loop->swap)
            std::swap(holders[indexOf(pair.at(0))], holders[indexOf(pair.at(1))]);
    }
    return std::min(holders[indexOf(name)], m_buffers.size() - 1);
}

Trace TraceSession::emptyTrace(const WorkItem& item, LogWords log) const
{
    const LaunchResult& launch = m_plain.launches.at(item.launch);
    Trace trace{.item = item,
                .kernel = launch.kernel,
                .groupShape = launch.local,
                .files = m_run.prepared().program.source.files,
                .probes = m_probed->probes,
                .skipped = m_probed->skipped};
    for (const BufferSpec& buffer : m_buffers) {
        const std::size_t holder = holderOf(buffer.name, item.iteration);
        const LogWords entry = log.subspan(tracelog::buffersAt + 2 * holder);
        trace.arrays.push_back(
            {buffer.name, buffer.type, {}, AddressSpace::Global, entry[0], entry[1], holder});
    }
    return trace;
}

} // namespace ks
