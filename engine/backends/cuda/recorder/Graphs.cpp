#include "engine/backends/cuda/recorder/Graphs.h"

#include "engine/backends/cuda/recorder/CudaSnapshot.h"

#include <cstring>
#include <mutex>
#include <set>

namespace ks::capture::cuda {
namespace {

/// Holds the reason for a node that only the graph itself can run.
using Node = std::variant<KernelCall, cu::Copy3D, FillNodeParameters, std::string>;

struct Graph {
    Object copy = nullptr;
    std::optional<std::vector<Node>>
        nodes; ///< Each after those that it depends on. They point into the copy.
    bool changed = false;
};

struct Graphs {
    std::mutex mutex;
    std::map<Object, Graph> byExecutable;
    std::mutex streamsMutex;
    std::set<std::uint32_t> ownStreams;
};

Graphs& graphs()
{
    static auto* const state = new Graphs;
    return *state;
}

std::vector<Object> sortedNodes(Object graph)
{
    const std::string what = "its graph could not be read";
    std::size_t count = 0, edgeCount = 0;
    require(api().graphNodes(graph, nullptr, &count), what);
    require(api().graphEdges(graph, nullptr, nullptr, nullptr, &edgeCount), what);
    std::vector<Object> nodes(count), from(edgeCount), to(edgeCount), sorted;
    std::vector<std::uint64_t> edgeData(edgeCount);
    require(count ? api().graphNodes(graph, nodes.data(), &count) : 0, what);
    require(edgeCount ? api().graphEdges(graph, from.data(), to.data(), edgeData.data(), &edgeCount) : 0,
            what);
    std::map<Object, std::size_t> waiting;
    std::map<Object, std::vector<Object>> followers;
    for (std::size_t k = 0; k < edgeCount; ++k) {
        ++waiting[to[k]];
        followers[from[k]].push_back(to[k]);
    }
    std::ranges::copy_if(nodes, std::back_inserter(sorted), [&](Object node) { return waiting[node] == 0; });
    for (std::size_t k = 0; k < sorted.size(); ++k) {
        for (Object follower : followers[sorted[k]]) {
            if (--waiting[follower] == 0)
                sorted.push_back(follower);
        }
    }
    return sorted;
}

KernelCall kernelCallOf(Object node, Object context)
{
    KernelNodeParameters given{};
    require(api().kernelNode(node, &given), "its graph could not be read");
    KernelCall call{functionOf(given.function ? given.function : given.kernel, context, nullptr)};
    std::ranges::copy(given.grid, call.config.grid);
    std::ranges::copy(given.block, call.config.block);
    call.config.sharedBytes = given.sharedBytes;
    call.arguments = given.arguments;
    call.extra = given.extra;
    for (const int id : {cu::LaunchCooperative, cu::LaunchCluster}) {
        if (cu::LaunchAttribute attribute{id}; api().kernelNodeAttribute(node, id, attribute.value) == 0)
            call.takeAttribute(attribute);
    }
    return call;
}

void appendNodes(Object graph, Object context, std::vector<Node>& nodes)
{
    for (Object node : sortedNodes(graph)) {
        int type = -1;
        api().nodeType(node, &type);
        if (Object child = nullptr; type == ChildGraphNode && api().childGraph(node, &child) == 0)
            appendNodes(child, context, nodes);
        else if (type == KernelNode)
            nodes.emplace_back(kernelCallOf(node, context));
        else if (cu::Copy3D copy{}; type == CopyNode && api().copyNode(node, &copy) == 0 &&
                                    copy.to.memoryType != cu::ArrayMemory)
            nodes.emplace_back(copy);
        else if (FillNodeParameters fill{}; type == FillNode && api().fillNode(node, &fill) == 0)
            nodes.emplace_back(fill);
        else if (type != EmptyNode && type != EventWaitNode && type != EventRecordNode)
            nodes.emplace_back(
                "in its graph it follows a host function, or another node that cannot be run twice");
    }
}

/// Holds the contents of all memory that some nodes can change.
class Backup {
public:
    explicit Backup(std::span<const Node> nodes)
    {
        for (const Node& node : nodes) {
            if (const auto* call = std::get_if<KernelCall>(&node))
                addReachOf(*call);
            else if (const auto* fill = std::get_if<FillNodeParameters>(&node))
                add(fill->to);
            else if (const auto* copy = std::get_if<cu::Copy3D>(&node))
                addEnds(*copy);
        }
        while (!m_unread.empty()) {
            const Allocation allocation = m_unread.extract(m_unread.begin()).value();
            Recorder::instance()->requireRoom(m_total += allocation.size);
            Bytes& content = m_contents[allocation] = Bytes(allocation.size);
            readMemory(allocation.base, content);
            addPointersIn(content);
        }
    }

    void restore() const
    {
        for (const auto& [allocation, content] : m_contents)
            writeMemory(allocation.base, content);
        require(api().synchronize(), "memory could not be restored");
    }

private:
    void add(const Allocation& allocation)
    {
        m_regions.insert(allocation.base >> regionBits);
        if (!m_contents.contains(allocation))
            m_unread.insert(allocation);
    }

    bool add(Address address)
    {
        const std::optional<Allocation> allocation = allocationAt(address);
        if (allocation)
            add(*allocation);
        return allocation.has_value();
    }

    /// The source too, since it may hold pointers that a kernel then follows.
    void addEnds(const cu::Copy3D& copy)
    {
        const auto addressOf = [](const cu::CopySide& side) {
            return side.memoryType == cu::HostMemory ? reinterpret_cast<Address>(side.host) : side.device;
        };
        add(addressOf(copy.from));
        if (!add(addressOf(copy.to)))
            fail(Cause::Usage, "its graph copies to pageable host memory, which could not be restored");
    }

    void addReachOf(const KernelCall& call)
    {
        if (!call.function->cubin || call.function->symbol.find("nccl") != std::string::npos)
            fail(Cause::Usage, "in its graph it follows a kernel that cannot be run twice");
        for (const Bytes& argument : call.argumentBytes()) {
            for (const auto& [at, word] : wordsOf(argument)) {
                if (const auto texture = add(word) ? std::nullopt : textureOf(word);
                    texture && !texture->sampler)
                    fail(Cause::Usage, "its graph may write a surface, which could not be restored");
            }
        }
        if (m_modules.insert(call.function->module).second) {
            for (const auto& [symbol, place] : variablesAt(*call.function))
                add(place);
        }
    }

    /// Asking the driver about each word would be slow, so only those near known memory are tried.
    void addPointersIn(ByteSpan content)
    {
        for (std::size_t at = 0; at + sizeof(Address) <= content.size(); at += sizeof(Address)) {
            Address word = 0;
            std::memcpy(&word, &content[at], sizeof word);
            if (word >> 32 == 0 || word >> 57 != 0 || !m_regions.contains(word >> regionBits) ||
                !m_tried.insert(word >> 8).second)
                continue;
            if (m_tried.size() > maxTries)
                fail(Cause::Usage, "its graph's memory holds too many values that could be pointers");
            add(word);
        }
    }

    static constexpr int regionBits = 38;
    static constexpr std::size_t maxTries = 1 << 21;

    std::map<Allocation, Bytes> m_contents;
    std::set<Allocation> m_unread;
    std::set<Address> m_regions, m_tried;
    std::set<Object> m_modules;
    std::uint64_t m_total = 0;
};

void launchAlone(const KernelCall& call, Object stream)
{
    std::vector<cu::LaunchAttribute> attributes;
    if (call.cooperative)
        attributes.push_back({cu::LaunchCooperative, {1}});
    if (!call.cluster.empty())
        std::ranges::transform(call.cluster,
                               attributes.emplace_back(cu::LaunchAttribute{cu::LaunchCluster}).value,
                               [](std::uint64_t size) { return static_cast<unsigned>(size); });
    cu::LaunchConfig config = call.config;
    config.stream = stream;
    config.attributes = attributes.data();
    config.attributeCount = static_cast<unsigned>(attributes.size());
    require(api().launchConfigured(&config, call.function->handle, call.arguments,
                                   call.arguments ? nullptr : call.extra),
            "a kernel of its graph could not be launched alone");
}

void runNode(const Node& node, Object stream)
{
    const std::string what = "a node of its graph failed";
    if (const auto* call = std::get_if<KernelCall>(&node)) {
        launchAlone(*call, stream);
    } else if (const auto* copy = std::get_if<cu::Copy3D>(&node)) {
        require(api().copy3D(copy), what);
    } else {
        const auto& [to, givenPitch, value, size, width, height] = std::get<FillNodeParameters>(node);
        const std::size_t pitch = height > 1 ? givenPitch : width * size;
        require(size == 1   ? api().fill8(to, pitch, static_cast<unsigned char>(value), width, height)
                : size == 2 ? api().fill16(to, pitch, static_cast<unsigned short>(value), width, height)
                            : api().fill32(to, pitch, value, width, height),
                what);
    }
    require(api().synchronize(), what);
}

Object newOwnStream(Object context)
{
    Object stream = nullptr;
    std::uint32_t id = 0;
    require(api().createStream(&stream, NonBlocking), "no stream could be made for its graph");
    if (api().streamId(context, stream, 0, &id) == 0) {
        const std::scoped_lock lock(graphs().streamsMutex);
        graphs().ownStreams.insert(id);
    }
    return stream;
}

/// `wanted` has the number of each launch to save, by its node; those that are dealt with are removed.
void saveNodes(std::span<const Node> nodes, std::map<std::size_t, std::uint64_t>& wanted, Object context)
{
    const Recorder& recorder = *Recorder::instance();
    const auto obstacle = std::ranges::find_if(
        nodes, [](const Node& node) { return std::holds_alternative<std::string>(node); });
    const auto reachable = wanted.lower_bound(static_cast<std::size_t>(obstacle - nodes.begin()));
    if (reachable != wanted.begin()) {
        nodes = nodes.first(std::prev(reachable)->first + 1);
        require(api().synchronize(), "an earlier launch of the program had failed");
        const Backup backup(nodes);
        const std::shared_ptr<void> stream(newOwnStream(context), [&](Object own) {
            quietly([&] { backup.restore(); });
            api().destroyStream(own);
        });
        for (std::size_t k = 0; k < nodes.size(); ++k) {
            const auto* call = wanted.contains(k) ? &std::get<KernelCall>(nodes[k]) : nullptr;
            std::optional<Snapshot> snapshot;
            if (call)
                recorder.attempt(call->function->recorded, [&] { snapshot.emplace(*call, wanted[k]); });
            runNode(nodes[k], stream.get());
            if (snapshot)
                recorder.attempt(call->function->recorded,
                                 [&] { recorder.save(call->function->recorded, snapshot->finish()); });
            wanted.erase(k);
        }
    }
    if (!wanted.empty())
        fail(Cause::Usage, std::get<std::string>(*obstacle));
}

} // namespace

void noteGraph(Object executable, Object graph)
{
    forgetGraph(executable);
    // Programs destroy the graph once it is instantiated. One that allocates memory cannot be copied.
    if (Object copy = nullptr; api().cloneGraph(&copy, graph) == 0) {
        const std::scoped_lock lock(graphs().mutex);
        graphs().byExecutable[executable] = {copy};
    }
}

void noteGraphChanged(Object executable)
{
    const std::scoped_lock lock(graphs().mutex);
    if (const auto found = graphs().byExecutable.find(executable); found != graphs().byExecutable.end())
        found->second.changed = true;
}

void forgetGraph(Object executable)
{
    const std::scoped_lock lock(graphs().mutex);
    if (const auto entry = graphs().byExecutable.extract(executable))
        api().destroyGraph(entry.mapped().copy);
}

void beforeGraphLaunch(Object executable, Object context, std::shared_mutex& saving, bool (*mayWait)())
{
    const Recorder& recorder = *Recorder::instance();
    const std::scoped_lock lock(graphs().mutex);
    const auto found = graphs().byExecutable.find(executable);
    if (found == graphs().byExecutable.end())
        return;
    Graph& graph = found->second;
    if (!graph.nodes)
        appendNodes(graph.copy, context, graph.nodes.emplace());
    const std::vector<Node>& nodes = *graph.nodes;
    std::map<std::size_t, std::uint64_t> wanted;
    for (std::size_t k = 0; k < nodes.size(); ++k) {
        const auto* call = std::get_if<KernelCall>(&nodes[k]);
        if (const std::uint64_t number = call ? recorder.countLaunch(call->function->recorded) : 0;
            number && Recorder::claim(call->function->recorded))
            wanted[k] = number;
    }
    if (wanted.empty())
        return;
    const std::scoped_lock alone(saving);
    const bool isFree = mayWait();
    try {
        if (!isFree)
            fail(Cause::Usage, "it ran only while the program was capturing a graph");
        if (graph.changed)
            fail(Cause::Usage, "the program changes nodes of its graph after instantiating it");
        saveNodes(nodes, wanted, context);
    } catch (const std::exception&) {
        for (const auto& [k, number] : wanted) {
            const RecordedKernel& kernel = std::get<KernelCall>(nodes[k]).function->recorded;
            isFree ? recorder.save(kernel, {currentError().message})
                   : recorder.postpone(kernel, currentError().message);
        }
    }
}

bool isOwnStream(std::uint32_t id)
{
    const std::scoped_lock lock(graphs().streamsMutex);
    return graphs().ownStreams.contains(id);
}

} // namespace ks::capture::cuda
