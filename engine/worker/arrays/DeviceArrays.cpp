#include "engine/worker/arrays/DeviceArrays.h"

#include "engine/common/base/Hash.h"
#include "engine/common/base/Text.h"
#include "engine/common/buffers/BufferKernels.h"
#include "engine/common/buffers/DeviceFunctions.h"
#include "engine/common/device/BackendFacts.h"
#include "engine/worker/arrays/OwnPrograms.h"

#include <algorithm>

namespace ks {
namespace {

/// A desktop's watchdog ends a launch that takes seconds.
constexpr std::uint64_t longestRange = 1 << 28;
constexpr std::uint64_t groupsOfUnit = 8, maxKept = 32;

Argument numberArgument(std::uint64_t number)
{
    const auto bytes = std::as_bytes(std::span(&number, 1));
    return ValueArgument{{bytes.begin(), bytes.end()}};
}

} // namespace

ArrayPointer arrayOf(ByteSpan bytes)
{
    const auto memory = std::make_shared<SharedMemory>(bytes.size());
    std::ranges::copy(bytes, memory->bytes().begin());
    return std::make_shared<Array>(memory);
}

DeviceArrays::DeviceArrays(DeviceStore& store, std::shared_ptr<DriverProcess> process, const Site& site,
                           Programs& programs, Call& call)
    : m_store(store), m_process(std::move(process)), m_site(site), m_programs(programs), m_call(call)
{
    ++m_store.request;
}

bool DeviceArrays::works()
{
    if (!m_store.works) {
        bool agrees = m_site.limits.doubles && m_site.limits.maxGroupSize >= groupSize() &&
                      !program(commonKernels()).empty();
        if (agrees) {
            const ArrayPointer trial = arrayOf(std::as_bytes(std::span(commonKernels())));
            allocate(trial, {.path = trial->host().path()});
            agrees = digest(trial->key(), trial->size()) == trial->digest();
        }
        m_store.works = agrees;
    }
    return *m_store.works;
}

void DeviceArrays::makeRoom(std::uint64_t bytes)
{
    sweep();
    std::multimap<std::uint64_t, std::string> byAge;
    for (const auto& [key, placed] : m_store.placed) {
        bytes += placed.size;
        if (placed.request != m_store.request)
            byAge.emplace(placed.request, key);
    }
    for (auto old = byAge.begin(); old != byAge.end() && bytes > m_site.limits.globalMemory / 4 * 3; ++old) {
        bytes -= m_store.placed.at(old->second).size;
        release(old->second);
    }
    if (bytes > m_site.limits.globalMemory / 2 && !m_store.releases.empty())
        compute({});
}

void DeviceArrays::noteFailure(const Error& error)
{
    m_ranOutOfRoom = m_ranOutOfRoom || (error.cause == Cause::Usage && !m_store.placed.empty());
}

ArrayPointer DeviceArrays::make(std::uint64_t size, const std::string& name, const Array::Recipe& first,
                                Array::Recipe again)
{
    const auto array = std::make_shared<const Array>(size, m_process, std::move(again));
    allocate(array, {.name = name});
    if (!first(*this, *array))
        return nullptr;
    array->acceptDigest(digest(array->key(), size));
    return array;
}

ArrayPointer DeviceArrays::copyOf(const BufferLayout& buffer, std::uint64_t digest,
                                  const std::vector<ArrayPointer>& known)
{
    if (const auto same = std::ranges::find(known, digest, &Array::digest); same != known.end())
        return *same;
    const auto array = std::make_shared<const Array>(buffer.bytes, m_process);
    allocate(array, {.name = buffer.name, .source = buffer.key});
    array->acceptDigest(digest);
    return array;
}

std::string DeviceArrays::place(const ArrayPointer& array, const std::string& name)
{
    if (holds(array))
        return array->key();
    const bool isMadeAgain = !array->isOnHost() && array->recipe();
    allocate(array, {.name = name, .path = isMadeAgain ? "" : array->host(m_call.stop()).path()});
    if ((isMadeAgain && !array->recipe()(*this, *array)) ||
        !array->acceptDigest(digest(array->key(), array->size()))) {
        release(array->key());
        fail(Cause::Driver, concat("the device did not keep the values of '", name, "' as they were given"));
    }
    return array->key();
}

std::optional<std::vector<std::uint64_t>>
DeviceArrays::digestsIfIntact(const std::vector<BufferLayout>& buffers)
{
    sweep();
    std::vector<BufferLayout> all = buffers;
    std::vector<ArrayPointer> used;
    for (const auto& [key, placed] : m_store.placed) {
        if (ArrayPointer array = placed.array.lock(); array && placed.request == m_store.request) {
            all.push_back({.key = key, .bytes = array->size()});
            used.push_back(std::move(array));
        }
    }
    std::vector<std::uint64_t> found = digests(all);
    if (!std::ranges::equal(std::span(found).subspan(buffers.size()), used, {}, {}, &Array::digest))
        return std::nullopt;
    for (const ArrayPointer& array : used)
        m_store.placed.at(array->key()).isDoubtful = false;
    found.resize(buffers.size());
    return found;
}

void DeviceArrays::doubtAll()
{
    for (auto& [key, placed] : m_store.placed)
        placed.isDoubtful = true;
}

std::shared_ptr<const BufferValues> DeviceArrays::find(const std::string& key)
{
    auto values = m_store.made.find(key);
    return values && (values->array->isOnHost() || holds(values->array)) ? values : nullptr;
}

std::shared_ptr<const BufferValues> DeviceArrays::keep(const std::string& key, BufferValues values)
{
    const std::uint64_t weight = std::max(values.array->size(), m_store.capacity / maxKept);
    return m_store.made.put(key, std::move(values), weight);
}

std::string DeviceArrays::program(std::string_view kernels)
{
    const std::string key = contentHash(concat(m_site.card, factsOf(m_site.limits.backend).key, kernels));
    if (!m_programs.find(key) && !m_store.refusedPrograms.contains(key)) {
        buildOwnProgram(key, concat("#define GROUP ", groupSize(), deviceFunctions(), kernels), m_site,
                        m_programs, m_call);
        if (!m_programs.find(key))
            m_store.refusedPrograms.insert(key);
    }
    return m_store.refusedPrograms.contains(key) ? "" : key;
}

std::vector<Launch> DeviceArrays::launchesOf(const std::string& program, const std::string& kernel,
                                             std::uint64_t first, std::uint64_t end,
                                             const Arguments& arguments) const
{
    std::vector<Launch> launches;
    for (const std::uint64_t group = groupSize(); first < end; first += longestRange) {
        const std::uint64_t count = std::min(end - first, longestRange);
        const std::uint64_t items =
            group *
            std::clamp<std::uint64_t>(groupsOfUnit * m_site.limits.computeUnits, 1, (count - 1) / group + 1);
        const std::uint64_t each = (count - 1) / items + 1;
        Launch launch{.program = program, .symbol = kernel, .name = kernel, .shape = {{items}, {group}}};
        // A GPU wants neighbours to read neighbouring elements, and a CPU wants each to read a run of them.
        const bool isCpu = m_site.limits.isCpu;
        for (const std::uint64_t number : {first, first + count, isCpu ? each : 1, isCpu ? 1 : items, each})
            launch.arguments.push_back(numberArgument(number));
        for (const std::uint64_t number : arguments.numbers)
            launch.arguments.push_back(numberArgument(number));
        for (const std::string& key : arguments.keys)
            launch.arguments.emplace_back(BufferArgument{key});
        launches.push_back(std::move(launch));
    }
    return launches;
}

Tally DeviceArrays::run(const std::string& program, const std::string& kernel, std::uint64_t first,
                        std::uint64_t end, const Arguments& arguments)
{
    Tally tally;
    for (Launch& launch : launchesOf(program, kernel, first, end, arguments))
        tally.add(compute({.launches = {std::move(launch)}}).at(0));
    return tally;
}

Tally DeviceArrays::run(const std::string& kernel, std::uint64_t count, const Arguments& arguments)
{
    return run(commonProgram(), kernel, 0, count, arguments);
}

const std::string& DeviceArrays::commonProgram()
{
    if (m_commonProgram.empty())
        m_commonProgram = program(commonKernels());
    return m_commonProgram;
}

std::vector<Tally> DeviceArrays::compute(Compute request)
{
    sweep();
    request.address = m_site.address;
    // The driver's process uses a released array's room again, if it comes with the new array.
    if (request.launches.empty())
        request.releases = m_store.releases;
    const CallOptions options{m_call.stop(), {"filling or verifying on the device", 120}, 5};
    Computed computed = m_process->call(request, options);
    if (computed.lacksProgram) {
        m_programs.load(request.launches.at(0).program, m_site, *m_process, m_call);
        computed = m_process->call(request, options);
    }
    if (request.launches.empty())
        m_store.releases.clear();
    return computed.tallies;
}

void DeviceArrays::allocate(const ArrayPointer& array, BufferLayout layout)
{
    layout.key = array->key();
    layout.bytes = array->size();
    try {
        compute({.array = std::move(layout)});
    } catch (const Failure& failure) {
        m_ranOutOfRoom = failure.error().cause == Cause::Usage;
        m_store.releases.push_back(array->key());
        throw;
    }
    m_store.placed[array->key()] = {array, array->size(), m_store.request};
}

std::uint64_t DeviceArrays::digest(const std::string& key, std::uint64_t size)
{
    return digests({{.key = key, .bytes = size}}).at(0);
}

std::vector<std::uint64_t> DeviceArrays::digests(const std::vector<BufferLayout>& buffers)
{
    std::vector<Launch> launches;
    std::vector<std::size_t> owners; // of each launch
    for (std::size_t k = 0; k < buffers.size(); ++k) {
        const std::uint64_t size = buffers[k].bytes;
        std::ranges::move(
            launchesOf(commonProgram(), "digest", 0, (size + 3) / 4, {{size}, {buffers[k].key}}),
            std::back_inserter(launches));
        owners.resize(launches.size(), k);
    }
    std::vector<std::uint64_t> sums(buffers.size());
    if (!launches.empty()) {
        const std::vector<Tally> tallies = compute({.launches = std::move(launches)});
        for (std::size_t k = 0; k < owners.size(); ++k)
            sums[owners[k]] += tallies.at(k).sum;
    }
    return sums;
}

bool DeviceArrays::holds(const ArrayPointer& array)
{
    sweep();
    if (!m_store.placed.contains(array->key()))
        return false;
    if (m_store.placed.at(array->key()).request != m_store.request) {
        if (m_store.placed.at(array->key()).isDoubtful &&
            digest(array->key(), array->size()) != array->digest()) {
            release(array->key());
            return false;
        }
        m_store.placed.at(array->key()).request = m_store.request;
    }
    return true;
}

void DeviceArrays::release(const std::string& key)
{
    m_store.releases.push_back(key);
    m_store.placed.erase(key);
}

void DeviceArrays::sweep()
{
    if (std::exchange(m_store.generation, m_process->generation()) != m_process->generation()) {
        m_store.placed.clear();
        m_store.releases.clear();
    }
    std::erase_if(m_store.placed, [&](const auto& entry) {
        const bool isUnused = entry.second.array.expired();
        if (isUnused)
            m_store.releases.push_back(entry.first);
        return isUnused;
    });
}

std::uint64_t DeviceArrays::groupSize() const
{
    return m_site.limits.isCpu ? 16 : 256;
}

} // namespace ks
