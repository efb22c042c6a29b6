// Replays a captured launch, and settles what can be expected of outputs that differ from run to run.
#pragma once

#include "engine/client/capture/CapturedArguments.h"
#include "engine/client/machines/Target.h"

namespace ks {

class Replay {
public:
    struct Options {
        double timeout = 10;
        bool mayRace = false; ///< The kernel has atomics, or it is not known whether it has.
    };

    Replay(const Recording& recording, const capture::Launch& launch, CapturedArguments arguments,
           CaptureFolder& folder)
        : m_recording(recording), m_launch(launch), m_arguments(std::move(arguments)), m_folder(folder)
    {
    }

    /// Fails unless the replay gives what the program's launch gave, as far as that is the same in each run.
    /// False if nothing is left to compare.
    bool prove(const Target& target, const std::function<Draft(const Value::Table&)>& draftOf,
               const Options& options, std::vector<std::string>& warnings, const std::stop_token& stop);
    /// With the tolerances that prove() has found.
    const Value::Table& args() const { return m_arguments.args; }

private:
    /// Gives the warning, or nothing if the outputs are plainly not the program's.
    std::string settle(CapturedBuffer& buffer, const std::vector<Bytes>& outputs, bool mayRace);
    Bytes contentOf(const CapturedBuffer& buffer, bool after) const;
    void retype(CapturedBuffer& buffer, Scalar scalar);
    Value::Table& keysOf(const std::string& name);

    const Recording& m_recording;
    const capture::Launch& m_launch;
    CapturedArguments m_arguments;
    CaptureFolder& m_folder;
};

} // namespace ks
