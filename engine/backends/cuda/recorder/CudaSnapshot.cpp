#include "engine/backends/cuda/recorder/CudaSnapshot.h"

#include "engine/backends/cuda/facts/CudaBinary.h"
#include "engine/common/base/Text.h"
#include "engine/common/base/Units.h"

#include <array>
#include <cstring>

namespace ks::capture::cuda {
namespace {

constexpr std::uint64_t maxVariableBytes = 4 << 20, maxTableBytes = 1024 * sizeof(Address);

struct ParameterPlace {
    std::size_t offset = 0, size = 0;
};

std::vector<ParameterPlace> parameterPlaces(const Function& function)
{
    std::vector<ParameterPlace> places;
    for (ParameterPlace next;
         api().parameterInfo(function.handle, places.size(), &next.offset, &next.size) == 0;)
        places.push_back(next);
    if (!places.empty() || !function.cubin)
        return places;
    // Drivers before CUDA 12.4 do not tell.
    for (const Kernel& kernel : readCubin(asBytes(function.cubin->bytes)).kernels) {
        for (std::size_t k = 0, end = 0; kernel.symbol == function.symbol && k < kernel.parameters.size();
             ++k) {
            const std::size_t size =
                kernel.parameters[k].type.size ? kernel.parameters[k].type.size : sizeof(Address);
            const std::size_t alignment = std::min(size & -size, sizeof(Address));
            places.push_back({(end + alignment - 1) / alignment * alignment, size});
            end = places.back().offset + size;
        }
    }
    return places;
}

/// `extra` lists keys and values, and ends with a null key.
ByteSpan packedArguments(void** extra)
{
    const std::byte* start = nullptr;
    std::size_t size = 0;
    for (; extra && *extra; extra += 2) {
        if (const auto key = reinterpret_cast<std::uintptr_t>(extra[0]); key == 1)
            start = static_cast<const std::byte*>(extra[1]);
        else if (key == 2)
            size = *static_cast<const std::size_t*>(extra[1]);
    }
    return {start, start ? size : 0};
}

std::string deviceName()
{
    int device = 0;
    std::array<char, 256> name{};
    api().contextDevice(&device);
    api().deviceName(name.data(), name.size() - 1, device);
    return name.data();
}

LaunchShape shapeOf(const KernelCall& call)
{
    LaunchShape shape{.cluster = call.cluster};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        shape.local.push_back(call.config.block[axis]);
        shape.global.push_back(shape.local.back() * call.config.grid[axis]);
    }
    return shape;
}

} // namespace

void KernelCall::takeAttribute(const cu::LaunchAttribute& attribute)
{
    const unsigned* value = attribute.value;
    if (attribute.id == cu::LaunchCooperative)
        cooperative = value[0] != 0;
    else if (attribute.id == cu::LaunchCluster && value[0] * value[1] * value[2] > 0)
        cluster.assign(value, value + 3);
}

std::vector<Bytes> KernelCall::argumentBytes() const
{
    std::vector<Bytes> all;
    const ByteSpan packed = packedArguments(extra);
    for (const auto [offset, size] : parameterPlaces(*function)) {
        Bytes& bytes = all.emplace_back(size);
        if (arguments)
            std::memcpy(bytes.data(), arguments[all.size() - 1], size);
        else if (offset < packed.size())
            std::ranges::copy(packed.subspan(offset, std::min(size, packed.size() - offset)), bytes.begin());
    }
    return all;
}

std::map<std::uint64_t, Address> wordsOf(ByteSpan bytes)
{
    std::map<std::uint64_t, Address> words;
    // What holds a pointer is aligned like one, and so is its size.
    for (std::uint64_t at = 0; bytes.size() % sizeof(Address) == 0 && at < bytes.size();
         at += sizeof(Address)) {
        Address word = 0;
        std::memcpy(&word, &bytes[at], sizeof word);
        if (word != 0)
            words[at] = word;
    }
    return words;
}

std::map<std::string, Allocation> variablesAt(const Function& function)
{
    std::map<std::string, Allocation> places;
    for (const CubinVariable& variable : variablesOf(asBytes(function.cubin->bytes))) {
        std::size_t size = 0;
        if (Address address = 0;
            !variable.relocated &&
            api().moduleGlobal(&address, &size, function.module, variable.symbol.c_str()) == 0 &&
            size == variable.size)
            places[variable.symbol] = {address, size};
    }
    return places;
}

Snapshot::Snapshot(const KernelCall& call, std::uint64_t number)
{
    const Function& function = *call.function;
    if (!function.cubin)
        fail(Cause::Usage, "the driver did not show its code");
    // Waiting for such a kernel could keep its partners from being launched.
    if (contains(function.symbol, "nccl") || contains(function.symbol, "nvshmem"))
        fail(Cause::Usage, "it communicates with other GPUs");
    require(api().synchronize(), "an earlier launch of the program had failed");
    m_launch = {.number = number,
                .device = deviceName(),
                .symbol = function.symbol,
                .shape = shapeOf(call),
                .sharedBytes = call.config.sharedBytes,
                .cooperative = call.cooperative,
                .binaryExtension = ".cubin"};
    for (const Bytes& bytes : call.argumentBytes()) {
        Datum& datum = m_launch.arguments.emplace_back(describe(bytes));
        if (bytes.size() == sizeof(Address))
            addTable(datum);
    }
    addVariables(function);
    std::uint64_t total = 0;
    for (const Memory& memory : m_launch.memories)
        total += memory.size;
    m_recorder.requireRoom(total);
    m_launch.binary = m_recorder.store(asBytes(function.cubin->bytes));
    for (std::size_t k = 0; k < m_places.size(); ++k)
        m_launch.memories[k].before = store(k);
}

Launch Snapshot::finish()
{
    require(api().synchronize(), "the launch failed in the program");
    for (std::size_t k = 0; k < m_places.size(); ++k)
        m_launch.memories[k].after = store(k);
    for (const auto& [symbol, variable] : m_variables) {
        Bytes now(variable.second.size());
        readMemory(variable.first, now);
        if (now != variable.second)
            m_launch.warnings.push_back(
                concat("the launch writes the variable '", plainName(symbol), "', which is not compared"));
    }
    return m_launch;
}

Pointer Snapshot::pointerTo(std::uint64_t at, Address address, const Allocation& allocation)
{
    const auto known = std::ranges::find_if(m_places, [&](const auto& place) {
        return std::holds_alternative<Allocation>(place) && std::get<Allocation>(place) == allocation;
    });
    const auto index = static_cast<std::size_t>(known - m_places.begin());
    if (known == m_places.end()) {
        m_places.emplace_back(allocation);
        m_launch.memories.push_back({.size = allocation.size, .isPool = true});
    }
    return {at, index, address - allocation.base};
}

/// No type is known here, so any word that is an address counts as a pointer, and a lone word that is a
/// texture's handle as a texture. The app sorts them out where it knows the types.
Datum Snapshot::describe(ByteSpan bytes)
{
    Datum datum;
    std::ranges::transform(bytes, std::back_inserter(datum.bytes),
                           [](std::byte byte) { return std::to_integer<std::uint8_t>(byte); });
    for (const auto& [at, word] : wordsOf(bytes)) {
        try {
            if (const std::optional<Allocation> allocation = allocationAt(word)) {
                datum.pointers.push_back(pointerTo(at, word, *allocation));
            } else if (const auto texture = bytes.size() == sizeof word ? textureOf(word) : std::nullopt) {
                datum.pointers.push_back({at, m_places.size(), 0, texture->sampler});
                m_places.emplace_back(*texture);
                m_launch.memories.push_back({.size = texture->bytes(), .image = texture->layout});
            }
        } catch (const Failure& failure) {
            m_launch.warnings.push_back("unless the handle is a plain number, " + failure.error().message);
        }
    }
    return datum;
}

void Snapshot::addTable(Datum& datum)
{
    const auto* place =
        datum.pointers.empty() ? nullptr : std::get_if<Allocation>(&m_places[datum.pointers[0].memory]);
    if (!place)
        return;
    const std::uint64_t offset = datum.pointers[0].offset;
    Bytes start(std::min(maxTableBytes, place->size - offset) / sizeof(Address) * sizeof(Address));
    if (!start.empty())
        readMemory(place->base + offset, start);
    for (const auto& [at, word] : wordsOf(start)) {
        const std::optional<Allocation> allocation =
            at == datum.table.size() * sizeof word ? allocationAt(word) : std::nullopt;
        if (!allocation)
            break;
        datum.table.push_back(pointerTo(at, word, *allocation));
    }
}

void Snapshot::addVariables(const Function& function)
{
    const std::map<std::string, Allocation> places = variablesAt(function);
    for (const CubinVariable& variable : variablesOf(asBytes(function.cubin->bytes))) {
        const auto place = places.find(variable.symbol);
        if (place == places.end())
            continue;
        Bytes now(variable.size), first(variable.initial.begin(), variable.initial.end());
        first.resize(variable.size);
        readMemory(place->second.base, now);
        if (now != first && variable.size > maxVariableBytes)
            m_launch.warnings.push_back(concat("the variable '", plainName(variable.symbol),
                                               "' is not saved, since it has more than ",
                                               sizeText(maxVariableBytes)));
        else if (now != first)
            m_launch.variables[variable.symbol] =
                variable.size <= maxTableBytes
                    ? describe(now)
                    : Datum{{reinterpret_cast<std::uint8_t*>(now.data()),
                             reinterpret_cast<std::uint8_t*>(now.data()) + now.size()}};
        m_variables[variable.symbol] = {place->second.base, std::move(now)};
    }
}

std::string Snapshot::store(std::size_t memory) const
{
    const std::uint64_t size = m_launch.memories[memory].size;
    return m_recorder.store(size, [&](std::byte* to) {
        if (const auto* allocation = std::get_if<Allocation>(&m_places[memory]))
            readMemory(allocation->base, {to, size});
        else
            readTexture(std::get<Texture>(m_places[memory]), to);
    });
}

} // namespace ks::capture::cuda
