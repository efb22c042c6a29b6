// The numbers that an experiment's names stand for, each evaluated when it is first needed.
#pragma once

#include "engine/common/expression/Scope.h"
#include "engine/common/plan/DeviceLimits.h"
#include "engine/common/plan/Experiment.h"
#include "engine/common/plan/Frame.h"

#include <set>

namespace ks {

class Names {
public:
    /// The experiment must outlive this.
    Names(const Experiment& experiment, const Configuration& config, const DeviceLimits& limits);
    Names(const Names&) = delete;

    /// What the configuration, [defines] or [args] states under that name; null if none does.
    const Value* stated(const std::string& name) const;
    /// Takes "n", "compute_units", a struct's "p.scale", a vector's "v.x" and a buffer's "x.count".
    std::optional<Number> number(const std::string& name);
    /// Sets `iteration`, the number of a loop's pass, from 0.
    void setIteration(std::uint64_t iteration);
    /// A name of the user's own hides an input, except in its own value: `time = "time"`.
    void setInputs(const FrameInputs& inputs);
    /// Valid while this lives.
    Scope scope();

    /// A number that a kernel takes has that parameter's type in expressions too, so `a` is the float that
    /// the kernel sees.
    std::map<std::string, Type> types;
    /// Gives "count", "width", "height" or "depth" if the name is a buffer's.
    std::function<std::optional<Number>(const std::string& name, const std::string& measure)> measure;
    decltype(Scope::buffer) buffer;
    decltype(Scope::checkpoint) checkpoint;

private:
    std::optional<Number> compute(const std::string& name);

    const Experiment& m_experiment;
    Configuration m_config;
    std::map<std::string, std::uint64_t> m_builtIn;
    std::map<std::string, Number> m_inputs, m_known;
    std::set<std::string> m_pending;
};

/// Whether the experiment's expressions use `time` or the mouse.
bool usesInputs(const Experiment& experiment);

/// Replaces each "{expression}" of a kernel's name by its value; a name that is no number gives its text.
std::string expandBraces(const std::string& text, Names& names, const Place& place);

/// Each macro with the text that the compiler gets for it.
std::vector<std::pair<std::string, std::string>> macrosOf(const Experiment& experiment, Names& names);

} // namespace ks
