// Records one CUDA launch: its code, its arguments, and its memory before and after.
#pragma once

#include "engine/backends/cuda/recorder/DeviceMemory.h"
#include "engine/backends/cuda/recorder/Modules.h"

namespace ks::capture::cuda {

/// A launch, whichever call or graph node makes it.
struct KernelCall {
    std::shared_ptr<const Function> function;
    cu::LaunchConfig config{}; ///< Without its attributes.
    std::vector<std::uint64_t> cluster;
    bool cooperative = false;
    void **arguments = nullptr, **extra = nullptr;

    void takeAttribute(const cu::LaunchAttribute& attribute);
    std::vector<Bytes> argumentBytes() const;
};

/// The numbers among the bytes that could be addresses, by their offset.
std::map<std::uint64_t, Address> wordsOf(ByteSpan bytes);
/// Where the variables of the function's module lie, by symbol.
std::map<std::string, Allocation> variablesAt(const Function& function);

/// Each step waits for the device, and fails with the reason if the launch cannot be saved.
class Snapshot {
public:
    Snapshot(const KernelCall& call, std::uint64_t number);

    Launch finish();

private:
    Datum describe(ByteSpan bytes);
    Pointer pointerTo(std::uint64_t at, Address address, const Allocation& allocation);
    void addTable(Datum& datum);
    void addVariables(const Function& function);
    std::string store(std::size_t memory) const;

    Recorder& m_recorder = *Recorder::instance();
    std::vector<std::variant<Allocation, Texture>> m_places; ///< One for each of the launch's memories.
    std::map<std::string, std::pair<Address, Bytes>> m_variables;
    Launch m_launch;
};

} // namespace ks::capture::cuda
