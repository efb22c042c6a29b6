#include "engine/client/machines/Launchers.h"

#include "engine/client/files/Files.h"
#include "engine/common/base/Error.h"
#include "engine/common/base/Text.h"
#include "engine/common/system/Glob.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

namespace ks {
namespace {

struct SshConfiguration {
    std::string home;
    std::vector<std::string> hosts;
    std::set<std::string> seen;

    void read(const std::string& path)
    {
        std::error_code unreadable;
        if (!std::filesystem::is_regular_file(path, unreadable) ||
            !seen.insert(std::filesystem::canonical(path, unreadable)).second)
            return;
        try {
            for (const std::string& line : split(readText(path, 4 << 20), '\n'))
                readLine(std::string(trimmed(line)));
        } catch (const Failure&) {
            return; // ssh will say what is wrong with it
        }
    }

    void readLine(const std::string& line)
    {
        const std::size_t end = line.find_first_of(" \t="), start = line.find_first_not_of(" \t=", end);
        const std::string keyword = lowered(line.substr(0, end));
        if (start == std::string::npos || (keyword != "host" && keyword != "include"))
            return;
        for (const std::string& word : splitWords(line.substr(start))) {
            if (word.empty() || word.starts_with('#'))
                return;
            if (keyword == "include") {
                const std::string pattern = word.starts_with("~/") ? home + word.substr(1) : word;
                for (const std::string& path : filesMatching(absolutePath(pattern, home + "/.ssh")))
                    read(path);
            } else if (word.find_first_of("*?!") == std::string::npos && !word.starts_with('-') &&
                       std::ranges::count(hosts, word) == 0) {
                hosts.push_back(word);
            }
        }
    }
};

} // namespace

std::string checkedLauncher(const std::string& text)
{
    const std::string launcher(trimmed(text));
    if (launcher.empty() || launcher == "local")
        return {};
    const std::vector<std::string> words = splitWords(launcher);
    if (words.empty() || words[0].empty() || words[0].starts_with('-') ||
        launcher.find('\0') != std::string::npos)
        fail(Cause::Usage,
             concat("'", launcher.substr(0, 200), "' is no launcher; write one as \"ssh gpu1\""));
    if (words.size() == 1 && words[0] == "ssh")
        fail(Cause::Usage, "the launcher 'ssh' names no host; put both in quotes, as \"ssh gpu1\"");
    return launcher;
}

std::vector<std::string> readLaunchers(const std::string& path)
{
    std::vector<std::string> launchers;
    int number = 0;
    for (const std::string& line : split(readText(path, 1 << 20), '\n')) {
        ++number;
        if (trimmed(line).empty() || trimmed(line).starts_with('#'))
            continue;
        try {
            launchers.push_back(checkedLauncher(line));
        } catch (const Failure& failure) {
            fail(Cause::Usage, failure.error().message, {path, number});
        }
        if (launchers.size() > maxMachines)
            fail(Cause::Usage, concat("a fleet may have at most ", maxMachines, " machines"), {path, number});
    }
    if (launchers.empty())
        fail(Cause::Usage, "the file names no launcher; write one on each line, as: ssh gpu1", {path});
    return launchers;
}

void nameApart(std::vector<Survey>& surveys, const std::vector<std::string>& launchers)
{
    std::map<std::string, int> hosts, copies;
    for (const Survey& survey : surveys)
        ++hosts[survey.machine];
    for (std::size_t k = 0; k < surveys.size(); ++k) {
        std::string& name = surveys[k].machine;
        if (hosts[name] > 1 && !launchers.at(k).empty() && name != launchers[k])
            name += concat(" (", launchers[k], ')');
        if (const int copy = ++copies[name]; copy > 1)
            name += concat(" #", copy);
    }
}

std::vector<std::string> sshHosts()
{
    const char* home = std::getenv("HOME");
    SshConfiguration configuration{home ? home : ""};
    configuration.read(configuration.home + "/.ssh/config");
    return configuration.hosts;
}

} // namespace ks
