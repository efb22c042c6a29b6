// What the experiment already says about one launch, with numbers where they can be worked out.
#pragma once

#include "engine/common/plan/Names.h"
#include "engine/common/source/Kernel.h"

namespace ks::guessing {

/// The size of a buffer that the experiment gives.
struct StatedSize {
    std::string name;     ///< Of its entry in [args].
    std::size_t rank = 0; ///< 0 if only its file can tell.
    std::optional<double> count;
};

class StatedValues {
public:
    /// All must outlive this.
    StatedValues(const Experiment& experiment, const Configuration& config, const LaunchSpec& launch,
                 const DeviceLimits& limits);

    const LaunchSpec& launch() const { return m_launch; }
    const Value::List& group() const { return m_launch.block.empty() ? m_launch.local : m_launch.block; }
    const Value::List& outer() const { return m_launch.grid.empty() ? m_launch.global : m_launch.grid; }

    /// Whether [args], [defines], [tune] or [sweep] has that name.
    bool has(const std::string& name) const;
    /// How an expression refers to an argument such as "n" or "p.rows"; nothing if it is not stated.
    std::optional<std::string> reference(const std::string& argument) const;
    /// Nothing if the value needs a data file, or a name that is yet to be guessed.
    std::optional<double> number(const Value& value);
    /// Whether it needs no name that is yet to be guessed.
    bool isSettled(const Value& value, int depth = 0) const;
    /// Nothing if the size is not stated, or depends on a name that is yet to be guessed.
    std::optional<StatedSize> sizeOf(const std::string& parameter);

private:
    std::optional<StatedSize> sizeOfEntry(const Setting* entry);

    const Experiment& m_experiment;
    const LaunchSpec& m_launch;
    Names m_names;
};

/// Whether a buffer's entry has a count, a shape, a file or a list of values.
bool statesSize(const Value& buffer);

} // namespace ks::guessing
