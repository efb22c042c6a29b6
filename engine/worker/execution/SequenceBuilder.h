// Turns launches and their loop into the steps that a device takes, one pass at a time.
#pragma once

#include "engine/worker/execution/RunData.h"

namespace ks {

class SequenceBuilder {
public:
    /// All references must outlive it.
    SequenceBuilder(const RunSpec& spec, bool reference, RunData& data, const DeviceLimits& limits,
                    bool cold);

    /// Where a loop stands.
    struct Position {
        std::uint64_t passes = 0;
        std::map<std::string, std::string> holders;
    };
    Position position() const { return {m_passes, m_holders}; }
    /// Before the first addPass(), goes on from there.
    void resume(const Position& position);

    /// Appends the next pass. Before any but the first, the loop's buffers are swapped and reset.
    void addPass();
    std::uint64_t passes() const { return m_passes; }

    const Sequence& sequence() const { return m_sequence; }
    /// The steps from that position of the order on.
    Sequence tail(std::size_t first) const;

    /// The buffer that goes by this one's name after the swaps so far.
    RunData::Buffer& holder(const std::string& name, const Place& place = {}) const;
    /// Their shapes and throughput figures are those of the first pass.
    const std::vector<LaunchResult>& launches() const { return m_results; }

private:
    void append(const std::string& identity, const std::function<Step()>& make);
    Launch launchStep(std::size_t slot);
    Argument argument(const Parameter& parameter, const LaunchSpec& launch, const Scope& scope);
    BufferArgument pointerTo(const Value& name) const;
    ValueArgument valueArgument(const Value& value, const Type& type, const Scope& scope);
    const Value& statedValue(const Value& bound) const;
    Step assignment(const Variable& variable);
    void describe(const Launch& launch, const Scope& scope);

    const RunSpec& m_spec;
    const std::vector<LaunchSpec>& m_launches;
    const std::vector<BuiltKernel>& m_kernels;
    RunData& m_data;
    const DeviceLimits& m_limits;
    bool m_cold, m_varies = false;
    std::uint64_t m_passes = 0;
    std::map<std::string, std::string> m_holders;
    std::map<std::string, std::size_t> m_known; ///< The index of each distinct step, by its content.
    Sequence m_sequence;
    std::vector<LaunchResult> m_results;
};

} // namespace ks
