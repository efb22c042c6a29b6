#include "app/Machines.h"

#include "engine/client/machines/Machine.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/ThisProcess.h"

namespace ks {
namespace {

/// Empty for a state that need not be printed. A lone machine's failure is the command's error anyway.
std::string noteOn(const LinkState& state, const std::string& launcher, bool inFleet)
{
    using Kind = LinkState::Kind;
    switch (state.kind) {
    case Kind::Waiting:
        return concat(launcher, ": still connecting", state.text.empty() ? "" : ": ", state.text);
    case Kind::Queued:
        return concat(launcher, ": waiting in Slurm's queue (", state.text, "); Ctrl+C gives up");
    case Kind::Sending: return concat(launcher, ": sending the worker (", state.text, ")");
    case Kind::Silent: return launcher + ": not answering";
    default: return inFleet && state.isBroken() ? "warning: " + state.text : "";
    }
}

} // namespace

std::vector<std::shared_ptr<Machine>> machinesFor(Engine& engine, const CommandLine& line)
{
    if (line.launchers.empty())
        return {engine.machine()};
    raiseDescriptorLimit(4096); // each link takes several
    std::vector<std::shared_ptr<Machine>> machines;
    std::map<std::string, int> copies;
    for (const std::string& launcher : line.launchers) {
        machines.push_back(engine.machine(launcher, copies[launcher]++));
        machines.back()->configure({.connectLimit = line.connectLimit},
                                   [launcher, inFleet = line.launchers.size() > 1](const LinkState& state) {
                                       if (const std::string note = noteOn(state, launcher, inFleet);
                                           !note.empty())
                                           printNote(note);
                                   });
    }
    return machines;
}

} // namespace ks
