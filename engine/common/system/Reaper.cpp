#include "engine/common/system/Reaper.h"

#include "engine/common/base/Clock.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Stream.h"
#include "engine/common/system/ThisProcess.h"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>

#include <unistd.h>

namespace ks {
namespace {

constexpr auto markVariable = "KERNELSCOPE_LAUNCH";
constexpr double reapingGrace = 2; ///< Seconds for a launcher to give back what it holds.

/// Those of the session that bear the mark or were found before, and their descendants.
std::set<int> findLaunched(std::string_view mark, int session, const std::set<int>& known)
{
    const std::string entry = concat(markVariable, '=', mark, '\0');
    std::map<int, int> parents;
    std::set<int> found;
    std::error_code gone;
    for (std::filesystem::directory_iterator folder("/proc", gone), end; folder != end;
         folder.increment(gone)) {
        const auto id = static_cast<int>(parseInteger(folder->path().filename().string()).value_or(0));
        if (id == 0 || getsid(id) != session)
            continue;
        std::string status, environment, state;
        std::getline(std::ifstream(folder->path() / "stat"), status, '\0');
        std::istringstream(status.substr(status.rfind(')') + 1)) >> state >> parents[id];
        std::ifstream variables(folder->path() / "environ");
        for (std::string variable; std::getline(variables, variable, '\0');)
            environment += variable + '\0';
        if (state == "Z" || state.empty())
            parents.erase(id);
        else if (known.contains(id) || contains(environment, entry))
            found.insert(id);
    }
    for (std::size_t before = 0; std::exchange(before, found.size()) != found.size();) {
        for (const auto& [id, parent] : parents) {
            if (found.contains(parent))
                found.insert(id);
        }
    }
    return found;
}

} // namespace

Reaper::Reaper(const std::string& program, ProcessSpec& spec)
    : m_mark(concat(getpid(), '-', randomSeed())),
      m_process({.command = {program, std::string(flag), m_mark},
                 .link = ProcessSpec::Link::Stdio,
                 .ownSession = true})
{
    spec.environment[markVariable] = m_mark;
}

Reaper::~Reaper()
{
    stream::endWriting(m_process.socket());
    m_process.waitForExit(reapingGrace + 1);
}

void Reaper::follow(const Process& launcher)
{
    stream::writeAll(m_process.socket(), asBytes(concat(getsid(launcher.id()), '\n')));
}

int runReaper(std::string_view mark)
{
    // In a container, a session that began outside it has the id 0.
    int session = 0;
    if (!(std::cin >> session) || session < 0)
        return 0;
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
    std::set<int> launched = findLaunched(mark, session, {});
    for (const int id : launched) {
        kill(id, SIGTERM);
        kill(id, SIGCONT);
    }
    for (const Stopwatch watch; !launched.empty() && watch.seconds() < reapingGrace;
         launched = findLaunched(mark, session, launched))
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    for (const int id : launched)
        kill(id, SIGKILL);
    return 0;
}

} // namespace ks
