// A real sshd and a real one-node Slurm on loopback, with their own keys, ports and user in a temporary
// folder.
#pragma once

#include "engine/common/system/Process.h"

#include <QTemporaryDir>

#include <functional>
#include <memory>

namespace ks::test {

/// The servers are those that installer/test unpacks into build/servers. They run as the tester, or as nobody
/// for root, and know only their own accounts: "tester", whose shell is bash, and "cshuser".
class Cluster {
public:
    /// Empty if the servers are there.
    static std::string whyMissing();

    /// Starts sshd. Throws, with the server's log, if it does not come up.
    Cluster();
    ~Cluster();
    void startSlurm();

    std::string path(const std::string& name) const;
    /// Written so that the servers' user owns it.
    std::string write(const std::string& name, const std::string& content, bool executable = false) const;

    /// The host is "node" (known, with a key), "csh" (the same for cshuser), "stranger" (its host key is not
    /// known), "locked" (the key has the passphrase "sesame") or "impostor" (another host key is known).
    std::string ssh(const std::string& host = "node") const;
    /// The path of one of Slurm's commands, set up for this cluster.
    std::string slurm(const std::string& command) const { return path("bin/" + command); }
    /// The states of the jobs that wait or run, a line for each.
    std::string queue() const;

    int logins() const;
    /// The processes of logins and jobs that are still there, as their command lines.
    std::vector<std::string> leftovers() const;
    std::vector<int> processesNamed(const std::string& part) const;

private:
    void configureSsh();
    void configureSlurm();
    void handOver() const;
    std::string wrap(const std::string& name, const std::string& environment) const;
    void serve(const std::vector<std::string>& command, const std::function<bool()>& isReady);

    QTemporaryDir m_folder;
    int m_sshPort;
    std::vector<std::unique_ptr<Process>> m_servers;
};

} // namespace ks::test
